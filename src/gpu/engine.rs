//! The device's side of one running pipeline.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use wgpu::{BindingResource, BindingType, BufferUsages};

use super::context_lock::LockOnDrop;
use super::encoder::{EncodeResult, Encoder};
use super::image::Image;
use super::kernels::{GpuPipeline, Kernels};
use super::memory::{self, Memory, Object};
use super::multisample::Samples;
use super::opengl::{StandIn, StandIns};
use super::submissions::Submissions;
use super::uniform_layout::may_bind_as_storage;
use super::waiting::yield_once;
use super::{Gpu, internal};
use crate::diagnostic::Problems;
use crate::error::{Error, Result};
use crate::ids::IdVec;
use crate::model::{Env, Model, PassKind, SamplerId, Step, Subresource};
use crate::plan::{
    Action, CONTROL_WORDS_PER_LOOP, Call, DeviceLimits, DrawCall, Kernel, Place, Plan, Recording, Side, SlotId,
};
use crate::platform::Instant;
use crate::syntax::resource::ScreenColor;

/// Encoding this many commands takes several times as long as a submission does.
const COMMANDS_PER_PIECE: usize = 32;
const MOST_PIECES: usize = 4;

/// A kernel, with a bind group for each set of places that it has been called with.
pub(super) struct BoundKernel {
    pub built: Arc<GpuPipeline>,
    pub groups: FxHashMap<Box<[Place]>, BindGroup>,
}

pub(super) struct BindGroup {
    pub raw: LockOnDrop<wgpu::BindGroup>,
    pub stand_ins: Vec<StandIn>,
}

pub struct Engine {
    pub gpu: Gpu,
    pub(super) submissions: Submissions,
    memory: IdVec<SlotId, Memory>,
    samplers: IdVec<SamplerId, LockOnDrop<wgpu::Sampler>>,
    pub(super) kernels: Kernels,
    pub(super) bound_kernels: FxHashMap<Kernel, BoundKernel>,
    /// Group 1 of a dispatch that is split.
    pub(super) part_group: Option<LockOnDrop<wgpu::BindGroup>>,
    values: Object,
    arguments: Object,
    control: Object,
    history: Object,
    debug: Object,
    pub(super) picture: Option<Image>,
    pub(super) stand_ins: StandIns,
    pub(super) samples: Samples,
    pub(super) screen_color: ScreenColor,
}

fn scratch(gpu: &Gpu, label: &str, size: usize, usage: BufferUsages) -> Object {
    let size = (size.next_power_of_two().max(256) as u64).min(gpu.device.limits().max_buffer_size / 4 * 4);
    Object::Buffer(memory::buffer(gpu, label, size, usage | BufferUsages::COPY_SRC | BufferUsages::COPY_DST), size)
}

impl Engine {
    /// Its slots have no memory until [`Self::allocate`] or [`Self::set_memory`].
    pub fn new(gpu: &Gpu, model: &Model, plan: &Plan, env: &Env, kernels: Kernels) -> Result<Self> {
        let sampler = |it: &crate::syntax::resource::Sampler| {
            let [address_mode_u, address_mode_v, address_mode_w] = it.address;
            let linear = it.mip_filter == wgpu::FilterMode::Linear;
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u,
                address_mode_v,
                address_mode_w,
                mag_filter: it.mag_filter,
                min_filter: it.min_filter,
                anisotropy_clamp: it.anisotropy.into(),
                lod_min_clamp: it.lod[0],
                lod_max_clamp: it.lod[1],
                mipmap_filter: if linear { wgpu::MipmapFilterMode::Linear } else { wgpu::MipmapFilterMode::Nearest },
                compare: it.compare,
                ..Default::default()
            })
        };
        let submissions = Submissions::new(gpu, model.passes.len())?;
        let mut values_usage = BufferUsages::UNIFORM;
        values_usage.set(BufferUsages::STORAGE, may_bind_as_storage(gpu.backend));
        gpu.guarded("start-up", || Self {
            gpu: gpu.clone(),
            submissions,
            memory: plan.slots.iter().map(|slot| Memory::describe(model, env, slot)).collect(),
            samplers: model.samplers.iter().map(|it| gpu.context_lock.wrap(sampler(it))).collect(),
            kernels,
            bound_kernels: FxHashMap::default(),
            part_group: None,
            values: scratch(gpu, "values", 0, values_usage),
            arguments: scratch(gpu, "arguments", 0, BufferUsages::STORAGE | BufferUsages::INDIRECT),
            control: scratch(
                gpu,
                "control",
                4 * CONTROL_WORDS_PER_LOOP * (model.loops.len() + 1),
                BufferUsages::STORAGE,
            ),
            history: scratch(gpu, "history", 0, BufferUsages::STORAGE),
            debug: scratch(gpu, "debug", 0, BufferUsages::STORAGE),
            picture: None,
            stand_ins: StandIns::default(),
            samples: Samples::default(),
            screen_color: model.screen_color,
        })
    }

    pub fn limits(&self) -> DeviceLimits {
        let limits = self.gpu.device.limits();
        let mut alignment = limits.min_uniform_buffer_offset_alignment;
        if may_bind_as_storage(self.gpu.backend) {
            alignment = alignment.max(limits.min_storage_buffer_offset_alignment);
        }
        // Scratch buffers grow by doubling, and are bound whole.
        let debug_bytes = 1 << limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31).ilog2();
        DeviceLimits {
            workgroups: limits.max_compute_workgroups_per_dimension,
            uniform_alignment: alignment as usize,
            debug_bytes,
        }
    }

    pub fn kernels(&self) -> &Kernels {
        &self.kernels
    }

    pub fn memory(&self, slot: SlotId) -> &Memory {
        &self.memory[slot]
    }

    /// Gives a slot other memory.
    pub fn set_memory(&mut self, slot: SlotId, memory: Memory) {
        self.memory[slot] = memory;
        self.samples = Samples::default();
        self.forget_groups();
    }

    /// Exchanges the memory of some slots, and the loops' counts, with another engine for the same plan.
    pub fn swap_memory(&mut self, other: &mut Self, slots: impl IntoIterator<Item = SlotId>) {
        for slot in slots {
            std::mem::swap(&mut self.memory[slot], &mut other.memory[slot]);
        }
        std::mem::swap(&mut self.control, &mut other.control);
        self.forget_groups();
        other.forget_groups();
    }

    /// Gives memory to each slot that has none. What is sized from the screen waits until a frame is drawn.
    pub async fn allocate(&mut self, model: &Model, plan: &Plan, problems: &mut Problems) {
        for (slot, memory) in plan.slots.iter().zip(&mut self.memory) {
            let resource = &model.resources[slot.resource];
            if resource.window_sized {
                continue;
            }
            let sides: &[Side] = if slot.doubled { &[Side::Front, Side::Back] } else { &[Side::Front] };
            for &side in sides {
                if let Err(cause) = self.gpu.checked(|| memory.allocate(&self.gpu, side)).await.flatten() {
                    problems.error(resource.span, format!("cannot allocate `{}`: {cause}", resource.name));
                    return;
                }
            }
        }
    }

    /// How many ticks one submission should hold.
    pub fn batch(&self) -> u32 {
        if self.gpu.has_short_deadline() { 1 } else { self.submissions.batch() }
    }

    /// Takes in the tick that is recorded from command `first` on, and says whether it may be much slower than those
    /// before. If so, call [`Self::restart_pacing`], and then submit it alone.
    pub fn is_new_work(&mut self, recording: &Recording, first: usize) -> bool {
        self.submissions.pacing.is_new_work(recording, first)
    }

    /// Makes the next tick count as new work, after a change that its commands may not show.
    pub fn forget_work(&mut self) {
        self.submissions.pacing.forget_work();
    }

    /// Submits one tick at a time, until it is known again how long a tick takes.
    pub fn restart_pacing(&mut self) {
        self.submissions.restart_pacing();
    }

    /// All the time so far in which the CPU waited for the GPU.
    pub fn waited(&self) -> std::time::Duration {
        self.submissions.waited
    }

    pub fn is_slow(&self) -> bool {
        self.submissions.pacing.is_slow()
    }

    /// Waits until the GPU has done all that was submitted.
    pub async fn finish(&mut self) -> Result<()> {
        self.submissions.wait_until(&self.gpu, 0).await
    }

    /// Uploads a recording's values, and makes all that its commands need.
    pub fn upload(&mut self, model: &Model, recording: &Recording) -> Result<()> {
        let gpu = self.gpu.clone();
        let outcome = gpu.guarded("an upload", || {
            let arguments = bytemuck::cast_slice(&recording.arguments);
            self.write_scratch(Place::Values, recording.values.len(), &recording.values);
            self.write_scratch(Place::Arguments, arguments.len(), arguments);
            self.write_scratch(Place::History, recording.history_bytes, &[]);
            self.write_scratch(Place::Debug, recording.debug.bytes, &[]);
            for command in &recording.commands {
                match &command.action {
                    Action::Dispatch(call, _) => self.prepare_call(model, recording, call)?,
                    Action::Draw(draw) => self.prepare_draw(model, recording, draw)?,
                    Action::ClearTexture { place, .. } | Action::Probe { place, .. } => self.ensure(&[*place])?,
                    Action::CopyTexture { from, to, .. } => self.ensure(&[*from, *to])?,
                }
            }
            Ok(())
        });
        outcome?.map_err(|cause: String| Error::Gpu(format!("the GPU failed: {cause}")))
    }

    /// Submits some commands of an uploaded recording. `ticks` counts the ticks that end among them.
    pub async fn submit(
        &mut self,
        model: &Model,
        recording: &Recording,
        commands: Range<usize>,
        what: String,
        ticks: u32,
    ) -> Result<()> {
        self.submit_with(what, ticks, |engine, encoder| engine.encode(model, recording, commands, encoder, None)).await
    }

    /// Submits an uploaded recording whose end the CPU is about to wait for. It goes in a few pieces, so that the GPU
    /// works on one while the next is encoded.
    pub async fn submit_in_pieces(&mut self, model: &Model, recording: &Recording, what: &str) -> Result<()> {
        let count = recording.commands.len();
        let pieces = (count / COMMANDS_PER_PIECE).clamp(1, MOST_PIECES);
        for piece in 0..pieces {
            let commands = count * piece / pieces..count * (piece + 1) / pieces;
            self.submit(model, recording, commands, what.into(), 0).await?;
        }
        Ok(())
    }

    /// Takes in the time of ticks that were submitted as none, and waited for.
    pub fn note_time(&mut self, ticks: u32, time: std::time::Duration) {
        self.submissions.pacing.note(ticks, time);
    }

    /// Submits each step on its own and waits for it, so that a hang or a loss can be blamed on one.
    pub async fn submit_stepwise(
        &mut self,
        model: &Model,
        recording: &Recording,
        what: &str,
        ticks: u32,
    ) -> Result<()> {
        let outermost =
            |step: Option<Step>| std::iter::successors(step, |&step| model.parent(step).map(Step::Loop)).last();
        self.finish().await?;
        let started = Instant::now();
        let mut start = 0;
        for group in recording.commands.chunk_by(|a, b| outermost(a.owner) == outermost(b.owner)) {
            let what = outermost(group[0].owner)
                .map_or(what.into(), |step| format!("pass \"{}\" in {what}", model.step_name(step)));
            let end = start + group.len();
            self.submit(model, recording, start..end, what, 0).await?;
            self.finish().await?;
            start = end;
        }
        if ticks > 0 {
            self.submissions.pacing.note(ticks, started.elapsed());
        }
        Ok(())
    }

    /// Submits all of an uploaded recording of `frame`, and does not wait afterwards. What follows it does, so that a
    /// canvas's texture, which expires when a page yields, can be drawn into first.
    pub async fn submit_frame(&mut self, model: &Model, recording: &Recording) -> Result<()> {
        let all = 0..recording.commands.len();
        self.submissions.wait_to_submit(&self.gpu).await?;
        self.submit_now("`frame`".into(), 0, |engine, encoder| engine.encode(model, recording, all, encoder, None))?;
        self.submissions.flush(&self.gpu)
    }

    /// Submits what `encode` records, and then waits if too much is in flight.
    pub(super) async fn submit_with(
        &mut self,
        what: String,
        ticks: u32,
        encode: impl FnOnce(&Self, &mut Encoder) -> EncodeResult,
    ) -> Result<()> {
        self.submissions.wait_to_submit(&self.gpu).await?;
        self.submit_now(what, ticks, encode)?;
        if self.submissions.awaits_flush() {
            yield_once().await;
            self.submissions.flush(&self.gpu)?;
        }
        self.submissions.throttle(&self.gpu).await
    }

    fn submit_now(
        &mut self,
        what: String,
        ticks: u32,
        encode: impl FnOnce(&Self, &mut Encoder) -> EncodeResult,
    ) -> Result<()> {
        // They are taken out so that `encode` can borrow the rest of the engine.
        let mut submissions = std::mem::take(&mut self.submissions);
        let outcome = submissions.submit(&self.gpu, what, ticks, |encoder| encode(self, encoder));
        self.submissions = submissions;
        outcome
    }

    /// The buffer at a place that holds one.
    pub fn raw_buffer(&mut self, place: Place) -> Result<&wgpu::Buffer> {
        self.ensure(&[place]).map_err(Error::Gpu)?;
        Ok(self.object(place).buffer())
    }

    /// The texture at a place that holds one.
    pub fn raw_texture(&mut self, place: Place) -> Result<&wgpu::Texture> {
        self.ensure(&[place]).map_err(Error::Gpu)?;
        Ok(&self.object(place).image().raw)
    }

    pub(super) fn object(&self, place: Place) -> &Object {
        match place {
            Place::Slot(slot, side, _) => self.memory[slot].object(side),
            Place::Values => &self.values,
            Place::Arguments => &self.arguments,
            Place::Control => &self.control,
            Place::History => &self.history,
            Place::Debug => &self.debug,
            Place::Sampler(_) => unreachable!("a sampler has no memory"),
        }
    }

    pub(super) fn ensure(&mut self, places: &[Place]) -> std::result::Result<(), String> {
        places.iter().try_for_each(|place| match *place {
            Place::Slot(slot, side, _) => self.memory[slot].allocate(&self.gpu, side),
            _ => Ok(()),
        })
    }

    fn forget_groups(&mut self) {
        for ready in self.bound_kernels.values_mut() {
            ready.groups.clear();
        }
        self.stand_ins = StandIns::default();
        self.part_group = None;
    }

    /// Grows a scratch buffer to `size` if need be, and writes `bytes` at its start.
    fn write_scratch(&mut self, place: Place, size: usize, bytes: &[u8]) {
        let object = match place {
            Place::Values => &mut self.values,
            Place::Arguments => &mut self.arguments,
            Place::Debug => &mut self.debug,
            _ => &mut self.history,
        };
        let usage = object.buffer().usage();
        let grows = object.buffer().size() < size as u64;
        if grows {
            *object = scratch(&self.gpu, &format!("{place:?}"), size, usage);
        }
        if !bytes.is_empty() {
            self.gpu.queue.write_buffer(object.buffer(), 0, bytes);
        }
        if grows {
            self.forget_groups();
        }
    }

    fn prepare_draw(&mut self, model: &Model, recording: &Recording, call: &DrawCall) -> EncodeResult {
        let attachments = &recording.places[call.attachments.clone()];
        self.prepare_call(model, recording, &call.call)?;
        self.ensure(attachments)?;
        self.ensure(&recording.places[call.geometry.clone()])?;
        if let PassKind::Render(_, draw) = &model.passes[call.pass].kind
            && draw.is_multisampled()
        {
            for &place in attachments {
                let image = self.object(place).image().clone();
                self.samples.ensure(&self.gpu, place, &image, draw.multisample.count);
            }
        }
        Ok(())
    }

    fn prepare_call(&mut self, model: &Model, recording: &Recording, call: &Call) -> std::result::Result<(), String> {
        let places = &recording.places[call.places.clone()];
        if call.repeated || self.bound_kernels.get(&call.kernel).is_some_and(|ready| ready.groups.contains_key(places))
        {
            return Ok(());
        }
        self.ensure(places)?;
        let built = match (self.bound_kernels.get(&call.kernel), call.kernel) {
            (Some(ready), _) => Some(Ok(ready.built.clone())),
            (_, Kernel::Pass(id)) => self.kernels.passes[id].clone().map(Ok),
            (_, Kernel::SplitPass(id)) => self.split_job(model, id).map(|job| job.run(&self.gpu)),
            (_, Kernel::FusedPass(id)) => self.kernels.fused.pipelines.get(&id).cloned().map(Ok),
            (_, Kernel::Internal(kernel)) => Some(internal::compile(&self.gpu, kernel)),
        };
        let built = built.expect("only passes with shaders are called")?;
        if matches!(call.kernel, Kernel::SplitPass(_)) {
            let layout = internal::parameters_layout(&self.gpu);
            self.part_group = Some(self.bind_group(&layout, &[internal::PARAMETERS], &[Place::Values]).raw);
        }
        let group = self.bind_group(&built.layout, &built.bindings, places);
        self.bound_kernels
            .entry(call.kernel)
            .or_insert(BoundKernel { built, groups: FxHashMap::default() })
            .groups
            .insert(places.into(), group);
        Ok(())
    }

    fn bind_group(&mut self, layout: &wgpu::BindGroupLayout, types: &[BindingType], places: &[Place]) -> BindGroup {
        let mut stand_ins = Vec::new();
        let mut views = Vec::new();
        for (&ty, &place) in types.iter().zip(places) {
            views.push(self.view(ty, place, places, &mut stand_ins));
        }
        let mut entries = Vec::new();
        for (binding, view) in views.iter().enumerate() {
            let resource = match view {
                Some(view) => BindingResource::TextureView(view),
                None => self.buffer_or_sampler(types[binding], places[binding]),
            };
            entries.push(wgpu::BindGroupEntry { binding: binding as u32, resource });
        }
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
        BindGroup { raw: self.gpu.context_lock.wrap(self.gpu.device.create_bind_group(&descriptor)), stand_ins }
    }

    /// `None` for a binding that is no texture. `places` is all that the call binds.
    fn view(
        &mut self,
        ty: BindingType,
        place: Place,
        places: &[Place],
        stand_ins: &mut Vec<StandIn>,
    ) -> Option<wgpu::TextureView> {
        let (BindingType::Texture { view_dimension, .. } | BindingType::StorageTexture { view_dimension, .. }) = ty
        else {
            return None;
        };
        let image = self.object(place).image().clone();
        if self.gpu.is_gl()
            && let Some(stand_in) = self.stand_ins.find(&self.gpu, ty, place, &image, places)
        {
            return Some(stand_ins.push_mut(stand_in).image.bound_view(Subresource::default(), view_dimension));
        }
        Some(image.bound_view(place.part(), view_dimension))
    }

    fn buffer_or_sampler(&self, ty: BindingType, place: Place) -> BindingResource<'_> {
        if let Place::Sampler(id) = place {
            return BindingResource::Sampler(&self.samplers[id]);
        }
        let object = self.object(place);
        let size = match ty {
            BindingType::Buffer { min_binding_size: Some(declared), .. } => Some(declared),
            _ => std::num::NonZeroU64::new(object.buffer_bytes()),
        };
        BindingResource::Buffer(wgpu::BufferBinding { buffer: object.buffer(), offset: 0, size })
    }
}
