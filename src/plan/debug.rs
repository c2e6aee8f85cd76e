//! Records what a checked pass needs around it: its uniform block, the zeroing of its shadows before it, and after it
//! a search for the cells that it promised to write.

use std::ops::Range;
use std::sync::Arc;

use super::SlotId;
use super::command::{Internal, Place, Side};
use super::loops::LoopCount;
use super::recorder::{Recorder, StageRecorder};
use crate::ids::IdVec;
use crate::model::{
    BindingSource, DispatchSize, DrawCounts, LoopId, Model, Pass, PassId, PassKind, Program, Subresource, Use, UseKind,
};
use crate::shader::debug::memory::{self, Parameters, RegionPlace};
use crate::shader::debug::{Instrumented, Overwritten, PassFacts, Reach, Region, Storage};
use crate::syntax::resource::Edges;

/// How many workgroups of an indirect dispatch get a shadow for a large workgroup variable.
const INDIRECT_GROUPS: u64 = 1024;

/// What a recording holds for the debugger.
#[derive(Debug, Default)]
pub struct DebugRecording {
    /// By [`Parameters::dispatch`].
    pub dispatches: Vec<CheckedDispatch>,
    /// Where each run of a stage begins.
    pub stage_starts: Vec<StageStart>,
    /// The size that [`Place::Debug`] must have.
    pub bytes: usize,
}

/// A dispatch or draw with checks, or the search that follows one.
#[derive(Clone, Debug)]
pub struct CheckedDispatch {
    pub pass: PassId,
    /// An index into [`DebugRecording::stage_starts`].
    pub stage_run: usize,
    /// All of the pass's commands, up to the end of this dispatch.
    pub commands: Range<usize>,
    /// Before the pass.
    pub sides: IdVec<SlotId, Side>,
    /// By use.
    pub parts: Vec<Subresource>,
    /// The threads along each axis, if the CPU knows them.
    pub threads: Option<[u32; 3]>,
    pub parameters: Parameters,
    /// Where those lie in [`Recording::values`](super::Recording::values).
    pub block: usize,
    /// For a search, the region that it looks through.
    pub searched_region: Option<usize>,
    /// The regions whose shadows did not all fit in the buffer.
    pub short_regions: Vec<usize>,
}

/// The recorder's state before a run of a stage.
#[derive(Clone, Debug)]
pub struct StageStart {
    pub command: usize,
    pub sides: IdVec<SlotId, Side>,
    pub counts: IdVec<LoopId, LoopCount>,
    pub serials: [u32; 4],
}

/// The adapter's limits are still to be filled in.
pub fn pass_facts(model: &Model, pass: &Pass, program: &Program) -> PassFacts {
    let mut facts = PassFacts { bindings: program.bindings.len() as u32, ..PassFacts::default() };
    for (number, binding) in (0..).zip(&program.bindings) {
        let BindingSource::Use(index) = binding.source else { continue };
        let used = &pass.uses[index];
        let reads_old_side =
            |other: &Use| other.view.resource == used.view.resource && !other.writes && other.how != UseKind::Indirect;
        let is_double_buffered = pass.uses.iter().any(reads_old_side);
        // What a pass updates in place is kept or zeroed for it, whatever it promises.
        if used.overwrites && used.writes && (is_double_buffered || !used.reads) {
            let is_stale = is_double_buffered && used.replaces_resource();
            facts.overwritten.push(Overwritten { binding: number, is_stale });
        }
    }
    facts.reach = promised_reach(model, pass, program);
    if let PassKind::Render(_, draw) = &pass.kind {
        for &index in &draw.targets {
            let target = &pass.uses[index];
            facts.covers_targets |= target.overwrites && draw.clear.is_none();
            facts.targets.extend(model.resources[target.view.resource].texture.map(|texture| texture.format));
        }
    }
    facts
}

fn promised_reach(model: &Model, pass: &Pass, program: &Program) -> Option<Reach> {
    let map = pass.map.as_ref()?;
    let mut reach =
        Reach { bindings: Vec::new(), distance: map.reach?, wraps: model.resources[map.over].edges == Edges::Wrap };
    for (number, binding) in (0..).zip(&program.bindings) {
        if let BindingSource::Use(index) = binding.source
            && pass.uses[index].view.resource == map.over
        {
            reach.bindings.push(number);
        }
    }
    Some(reach)
}

/// The use behind a region: that of its binding, or the first target that the pass promises to cover.
pub fn use_of_region(pass: &Pass, region: &Region) -> Option<usize> {
    match (region.storage, &pass.kind) {
        (Storage::Buffer { binding } | Storage::Texture { binding }, _) => use_of_binding(pass, binding),
        (Storage::Targets, PassKind::Render(_, draw)) => {
            draw.targets.iter().copied().find(|&index| pass.uses[index].overwrites)
        }
        _ => None,
    }
}

pub fn use_of_binding(pass: &Pass, binding: u32) -> Option<usize> {
    match pass.kind.program()?.bindings.get(binding as usize)?.source {
        BindingSource::Use(index) => Some(index),
        _ => None,
    }
}

/// Hands out the words of [`Place::Debug`] that follow its log.
struct Shadows {
    end: u64,
    limit: u64,
}

impl Shadows {
    /// Room for as many of the cells as fit, at so many bits each. Returns the first word and how many cells that is.
    fn take(&mut self, cells: u64, bits: u64) -> (u32, u32) {
        let start = self.end;
        let fitting = cells.min(self.limit.saturating_sub(start) * 32 / bits).min(u32::MAX.into());
        self.end += (fitting * bits).div_ceil(32);
        (start as u32, fitting as u32)
    }
}

impl Recorder {
    /// Whether the pipeline was loaded for debugging, even if none of its passes could be checked.
    pub fn is_debugging(&self) -> bool {
        self.checked.is_some()
    }

    pub fn instrumented(&self, pass: PassId) -> Option<&Arc<Instrumented>> {
        self.checked.as_ref()?[pass].as_ref()
    }

    pub(super) fn note_stage_start(&mut self) {
        if self.is_debugging() {
            let command = self.recording.commands.len();
            let start =
                StageStart { command, sides: self.sides.clone(), counts: self.counts.clone(), serials: self.serials };
            self.recording.debug.stage_starts.push(start);
            self.recording.debug.bytes = self.recording.debug.bytes.max(4 * memory::SHADOWS);
        }
    }

    /// Writes a dispatch's parameters into its uniform block again, after they have been changed.
    pub fn store_parameters(&mut self, dispatch: usize) {
        let dispatch = &self.recording.debug.dispatches[dispatch];
        if dispatch.searched_region.is_none() {
            let words = dispatch.parameters.words();
            self.recording.values[dispatch.block..][..4 * words.len()].copy_from_slice(bytemuck::cast_slice(&words));
        }
    }
}

impl StageRecorder<'_> {
    /// Comes just before a pass's own dispatch or draw. The pass's commands begin at `first_command`.
    pub fn begin_checks(&mut self, id: PassId, first_command: usize, parts: &[Subresource], groups: [u32; 3]) {
        let Some(instrumented) = self.recorder.instrumented(id).cloned() else { return };
        let pass = &self.model.passes[id];
        let debug = &self.recorder.recording.debug;
        let mut dispatch = CheckedDispatch {
            pass: id,
            stage_run: debug.stage_starts.len() - 1,
            commands: first_command..first_command,
            sides: self.recorder.sides.clone(),
            parts: parts.to_vec(),
            threads: None,
            parameters: Parameters::new(debug.dispatches.len() as u32),
            block: 0,
            searched_region: None,
            short_regions: Vec::new(),
        };
        let mut group_count = None;
        match &pass.kind {
            PassKind::Compute(_, DispatchSize::Indirect(_)) => {}
            PassKind::Compute(program, launch) => {
                let size = program.code[0].entry().workgroup_size;
                dispatch.threads = Some([0, 1, 2].map(|axis| groups[axis].saturating_mul(size[axis])));
                group_count = Some(groups.iter().fold(1, |count: u64, &along| count.saturating_mul(along.into())));
                if let DispatchSize::Over(view) = launch {
                    dispatch.parameters.grid = self.size_of(view.resource, Subresource::default());
                }
            }
            PassKind::Render(_, draw) => {
                if let Some(index) = draw.attachments().next() {
                    dispatch.parameters.width = self.size_of(pass.uses[index].view.resource, parts[index])[0];
                }
                if let DrawCounts::Direct([vertices, _]) = &draw.counts {
                    dispatch.parameters.vertices = vertices.value(self.env) as u32;
                }
            }
            _ => {}
        }

        let end = self.place_shadows(&instrumented.regions, group_count, &mut dispatch);
        if end > memory::SHADOWS {
            self.zero_range(Place::Debug, memory::SHADOWS..end);
        }
        let debug = &mut self.recorder.recording.debug;
        debug.bytes = debug.bytes.max(4 * end);
        debug.dispatches.push(dispatch);
    }

    /// Returns the word at which the shadows end.
    fn place_shadows(&self, regions: &[Region], groups: Option<u64>, dispatch: &mut CheckedDispatch) -> usize {
        let pass = &self.model.passes[dispatch.pass];
        let mut shadows = Shadows { end: memory::SHADOWS as u64, limit: self.limits().debug_bytes / 4 };
        let mut places = vec![RegionPlace::default(); regions.len()];
        let cells = |region: &Region| match (region.storage, use_of_region(pass, region)) {
            (Storage::Workgroup { shadow: None }, _) => {
                region.cell_count(0).saturating_mul(groups.unwrap_or(INDIRECT_GROUPS))
            }
            (Storage::Buffer { .. }, Some(index)) => {
                let resource = pass.uses[index].view.resource;
                region.cell_count(self.model.resources[resource].bytes(self.env.shapes[resource]))
            }
            (_, Some(index)) => {
                self.size_of(pass.uses[index].view.resource, dispatch.parts[index]).map(u64::from).iter().product()
            }
            (_, None) => 0,
        };
        // The bits for `overwrites` take little room, so they go first.
        for (region, place) in regions.iter().zip(&mut places) {
            if region.is_overwritten {
                (place.written_start, place.written_cells) = shadows.take(cells(region), 1);
            }
        }
        let mut short_regions = Vec::new();
        for (number, (region, place)) in regions.iter().zip(&mut places).enumerate() {
            // One thread cannot race.
            if region.races && dispatch.threads != Some([1; 3]) {
                (place.race_start, place.race_cells) = shadows.take(cells(region), 32 * region.race_words());
                let is_sampled = groups.is_none() && region.storage == Storage::Workgroup { shadow: None };
                if is_sampled || u64::from(place.race_cells) < cells(region) {
                    short_regions.push(number);
                }
            }
        }
        dispatch.short_regions = short_regions;
        dispatch.parameters.regions = places;
        shadows.end as usize
    }

    /// Adds the uniform block of the pass that is being recorded, and returns what it binds after its own bindings.
    pub fn debug_bindings(&mut self, id: PassId) -> &'static [Place] {
        let Some(instrumented) = self.recorder.instrumented(id) else { return &[] };
        let block = self.block(Parameters::bytes(instrumented.regions.len()));
        let dispatches = &mut self.recorder.recording.debug.dispatches;
        let last = dispatches.len() - 1;
        dispatches[last].block = block;
        self.recorder.store_parameters(last);
        &[Place::Values, Place::Debug]
    }

    /// Comes just after a pass's own dispatch or draw.
    pub fn end_checks(&mut self, id: PassId) {
        if self.recorder.instrumented(id).is_none() {
            return;
        }
        let recording = &mut self.recorder.recording;
        let Some(dispatch) = recording.debug.dispatches.last_mut() else { return };
        dispatch.commands.end = recording.commands.len();
        let dispatch = dispatch.clone();
        for (region, place) in dispatch.parameters.regions.iter().enumerate() {
            if place.written_cells == 0 {
                continue;
            }
            let number = self.recorder.recording.debug.dispatches.len() as u32;
            let words = [number, place.written_start, place.written_cells];
            let (call, _) = self.internal(Internal::FindUnwritten, &words, &[Place::Debug]);
            self.dispatch(call, self.groups_for(place.written_cells.div_ceil(32) as usize));
            let recording = &mut self.recorder.recording;
            let commands = dispatch.commands.start..recording.commands.len();
            recording.debug.dispatches.push(CheckedDispatch {
                commands,
                searched_region: Some(region),
                ..dispatch.clone()
            });
        }
    }
}
