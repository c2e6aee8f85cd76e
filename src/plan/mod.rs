//! The schedule: which passes run, in which memory, and as which commands. All of it is plain data.

mod command;
mod cubes;
mod export;
mod loops;
mod passes;
mod placement;
mod recorder;
mod reuse;
mod sharing;
mod transfer;

use std::collections::HashSet;

pub use command::*;
pub use cubes::check_cubes;
pub use export::{GraphFormat, export};
pub use loops::{CONTROL_WORDS_PER_LOOP, LoopCount};
pub use recorder::{DeviceLimits, Probes, Recorder};
use wgpu::{BufferUsages, TextureUsages};

use crate::diagnostic::Problems;
use crate::graph::{self, Dag, flow};
use crate::ids::id;
use crate::limits;
use crate::model::{Env, How, Model, PassId, PassKind, ResourceId, Role, SCREEN};
use crate::syntax::pipeline::Stage;

id!(
    /// The memory of one resource, or of several transients that are never in use together.
    SlotId
);

#[derive(Clone, Debug)]
pub struct Slot {
    /// One of its resources; they all have the same size and format.
    pub resource: ResourceId,
    pub texture_usage: TextureUsages,
    pub buffer_usage: BufferUsages,
    /// Whether it has a second side.
    pub doubled: bool,
}

#[derive(Debug)]
pub struct Plan {
    /// By stage.
    pub dags: [Dag; 4],
    pub dead: HashSet<PassId>,
    /// By pass: whether its dispatch can be used again.
    pub reusable: Vec<bool>,
    /// By pass: the caches to zero after it.
    pub outdated: Vec<Vec<ResourceId>>,
    /// By resource.
    pub slot_of: Vec<SlotId>,
    pub slots: Vec<Slot>,
    /// The run's state: what lasts from tick to tick and does not depend on frames.
    pub state: Vec<ResourceId>,
}

impl Plan {
    pub fn new(model: &Model, problems: &mut Problems) -> Self {
        flow::check(model, problems);
        check_cubes(model, &model.env, problems);
        let drawn = flow::touches(model, model.stage(Stage::Frame)).filter(|(_, access)| access.writes);
        let drawn: HashSet<_> = drawn.map(|(_, access)| access.resource).collect();
        let is_state = |id: &ResourceId| {
            let resource = &model.resources[*id];
            resource.role == Role::Kept && !resource.window_sized && !resource.is_depth() && !drawn.contains(id)
        };
        let mut plan = Self {
            dags: Stage::ALL.map(|stage| graph::dag(model, stage)),
            dead: Stage::ALL.into_iter().flat_map(|stage| flow::dead_passes(model, stage)).collect(),
            reusable: model.passes.iter().map(|pass| reuse::is_reusable(model, pass)).collect(),
            outdated: flow::outdated_caches(model),
            slot_of: Vec::new(),
            slots: Vec::new(),
            state: model.resource_ids().filter(is_state).collect(),
        };
        plan.assign_slots(model);
        plan.infer_usage(model);

        // A dry run finds what is wrong only for these values, and what needs a second side.
        let mut recorder = Recorder::new(model, &plan, DeviceLimits::default());
        recorder.keep_dead = true;
        for stage in Stage::ALL {
            recorder.record(model, &plan, stage, &mut model.env.clone(), problems);
        }
        let mut doubled: Vec<_> = recorder.recording.places.iter().filter_map(Place::back_slot).collect();
        for pass in model.passes.iter().filter(|pass| pass.uses.iter().all(|it| it.view.is_whole())) {
            let old = placement::old_uses(model, pass, &vec![Default::default(); pass.uses.len()], problems);
            doubled.extend(old.into_iter().flatten().map(|index| plan.slot_of[pass.uses[index].view.resource]));
        }
        doubled.into_iter().for_each(|slot| plan.slots[slot].doubled = true);
        plan.check_memory(model, problems);
        plan
    }

    pub fn bytes(&self, model: &Model, env: &Env) -> u64 {
        self.slots.iter().map(|slot| slot.bytes(model, env)).fold(0, u64::saturating_add)
    }

    /// Whether its `Clear`s and `Copy`s are dispatches, which neither split a pass nor escape a `while` loop.
    fn is_storage(&self, resource: ResourceId) -> bool {
        self.slots[self.slot_of[resource]].texture_usage.contains(TextureUsages::STORAGE_BINDING)
    }

    fn assign_slots(&mut self, model: &Model) {
        for (id, owner) in model.resource_ids().zip(sharing::memory_owners(model)) {
            if owner != id {
                self.slot_of.push(self.slot_of[owner]);
                continue;
            }
            self.slot_of.push(SlotId(self.slots.len()));
            // Any resource can be loaded, dumped and inspected.
            let texture_usage = TextureUsages::COPY_SRC | TextureUsages::COPY_DST | TextureUsages::TEXTURE_BINDING;
            let buffer_usage = BufferUsages::COPY_SRC | BufferUsages::COPY_DST | BufferUsages::STORAGE;
            self.slots.push(Slot { resource: id, texture_usage, buffer_usage, doubled: false });
        }
    }

    fn infer_usage(&mut self, model: &Model) {
        self.slots[self.slot_of[SCREEN]].texture_usage |= TextureUsages::RENDER_ATTACHMENT;
        let by_mip = model
            .passes
            .iter()
            .flat_map(|pass| &pass.uses)
            .filter(|it| it.how == How::Sampled && it.view.mip.is_some());
        let sampled_by_mip: HashSet<_> = by_mip.map(|it| it.view.resource).collect();
        for pass in &model.passes {
            let gated = model.is_gated(pass);
            for used in &pass.uses {
                let (slot, resource) =
                    (&mut self.slots[self.slot_of[used.view.resource]], &model.resources[used.view.resource]);
                let Some(texture) = resource.texture else {
                    slot.buffer_usage |= match used.how {
                        How::Uniform => BufferUsages::UNIFORM,
                        How::Indirect => BufferUsages::INDIRECT,
                        _ => BufferUsages::empty(),
                    };
                    continue;
                };
                let needs_clearing = matches!(pass.kind, PassKind::Clear(_)) || resource.role == Role::Transient;
                // OpenGL ES cannot store to formats of two channels, nor OpenGL to one mip after sampling another.
                let is_plain = texture.format.components() != 2 && !sampled_by_mip.contains(&used.view.resource);
                let dispatchable = texture.is_storable() && (gated || is_plain);
                slot.texture_usage |= match used.how {
                    How::Storage => TextureUsages::STORAGE_BINDING,
                    How::Attachment => TextureUsages::RENDER_ATTACHMENT,
                    How::Transfer if used.writes && dispatchable => TextureUsages::STORAGE_BINDING,
                    How::Transfer if used.writes && needs_clearing => TextureUsages::RENDER_ATTACHMENT,
                    _ => TextureUsages::empty(),
                };
            }
        }
    }

    fn check_memory(&self, model: &Model, problems: &mut Problems) {
        let total = self.bytes(model, &model.env);
        let largest = self.slots.iter().max_by_key(|slot| slot.bytes(model, &model.env));
        if let Some(largest) = largest.filter(|_| total > limits::GPU_BYTES && problems.errors() == 0) {
            let (resource, limit) = (&model.resources[largest.resource], limits::GPU_BYTES >> 20);
            let message =
                format!("the pipeline takes {} MiB of GPU memory, over the limit of {limit} MiB", total >> 20);
            problems.error(resource.span, message).here(format!("`{}` is the largest", resource.name));
        }
    }
}

impl Slot {
    pub fn bytes(&self, model: &Model, env: &Env) -> u64 {
        model.resources[self.resource].bytes(env.shapes[self.resource]).saturating_mul(1 + u64::from(self.doubled))
    }
}
