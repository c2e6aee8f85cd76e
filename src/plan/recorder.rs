//! Walks a stage with the current values, and writes down the commands that run it.

use std::collections::HashSet;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::command::*;
use super::loops::LoopCount;
use super::{Plan, SlotId};
use crate::diagnostic::Problems;
use crate::limits;
use crate::model::{Env, Model, Part, PassId, ResourceId, Role, SCREEN, Step};
use crate::syntax::pipeline::Stage;

/// The adapter's limits that shape a recording.
#[derive(Clone, Copy, Debug)]
pub struct DeviceLimits {
    pub workgroups: u32,
    pub uniform_alignment: usize,
}

impl Default for DeviceLimits {
    fn default() -> Self {
        Self { workgroups: 65_535, uniform_alignment: 256 }
    }
}

#[derive(Debug)]
pub struct Recorder {
    pub recording: Recording,
    /// By slot: where its contents will be once the recording has run.
    pub sides: Vec<Side>,
    pub disabled: HashSet<Step>,
    /// Dead passes also run while any step is disabled, since that may be the one that hid their writes.
    pub keep_dead: bool,
    pub probes: Probes,
    /// Whether something changed from outside, so that the next stage starts by zeroing the caches.
    pub caches_are_stale: bool,
    /// By loop.
    pub counts: Vec<LoopCount>,
    /// By stage: tells one run from the next.
    pub serials: [u32; 4],
    limits: DeviceLimits,
}

/// Where to put [`Action::Probe`]s.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probes {
    None,
    /// On everything that each pass writes.
    Outputs,
    /// On one resource, after one pass.
    After(PassId, ResourceId),
}

/// One run of a stage being recorded.
pub(super) struct StageRecorder<'a> {
    pub model: &'a Model,
    pub plan: &'a Plan,
    pub env: &'a mut Env,
    pub problems: &'a mut Problems,
    pub recorder: &'a mut Recorder,
    pub owner: Option<Step>,
    /// Whether the GPU may skip what is recorded now.
    pub gated: bool,
    /// The transients that hold something.
    pub written: FxHashSet<ResourceId>,
    /// Dispatches, draws and rounds so far, for [`limits::WORK_PER_STAGE`].
    work: usize,
    /// Passes and loops reached so far, whether they ran or not, for [`limits::STEPS_PER_STAGE`].
    steps_reached: usize,
    /// Where its uniform blocks begin, for [`limits::VALUE_BYTES`].
    first_value: usize,
}

impl Recorder {
    pub fn new(model: &Model, plan: &Plan, limits: DeviceLimits) -> Self {
        Self {
            recording: Recording::default(),
            sides: vec![Side::Front; plan.slots.len()],
            disabled: HashSet::new(),
            keep_dead: false,
            probes: Probes::None,
            caches_are_stale: true,
            counts: vec![LoopCount::default(); model.loops.len()],
            serials: [0; 4],
            limits,
        }
    }

    pub fn place(&self, plan: &Plan, resource: ResourceId) -> Place {
        let slot = plan.slot_of[resource];
        Place::Slot(slot, self.sides[slot], Part::default())
    }

    /// Adds one run of `stage`. If that reports an error, it adds nothing.
    pub fn record(&mut self, model: &Model, plan: &Plan, stage: Stage, env: &mut Env, problems: &mut Problems) {
        let (errors, commands, sides) = (problems.errors(), self.recording.commands.len(), self.sides.clone());
        self.serials[stage as usize] = self.serials[stage as usize].wrapping_add(1);
        env.rounds.clear();
        let mut run = self.run(model, plan, env, problems);
        if run.recorder.caches_are_stale {
            model.resource_ids().filter(|&id| model.resources[id].role == Role::Cache).for_each(|id| run.zero(id));
        }
        if stage == Stage::Frame {
            run.zero(SCREEN);
        }
        run.steps(model.stage(stage));
        if problems.errors() > errors {
            self.recording.commands.truncate(commands);
            self.sides = sides;
        } else {
            self.caches_are_stale = false;
        }
    }

    /// Appends `bytes` of a buffer to the history.
    pub fn append_to_history(
        &mut self,
        model: &Model,
        plan: &Plan,
        env: &mut Env,
        buffer: ResourceId,
        bytes: Range<usize>,
    ) {
        let (from, at) = (self.place(plan, buffer), self.recording.history_bytes);
        self.recording.history_bytes += bytes.len();
        self.run(model, plan, env, &mut Problems::default()).copy_words(
            [from, Place::History],
            [bytes.start, at],
            bytes.len(),
        );
    }

    fn run<'a>(
        &'a mut self,
        model: &'a Model,
        plan: &'a Plan,
        env: &'a mut Env,
        problems: &'a mut Problems,
    ) -> StageRecorder<'a> {
        StageRecorder {
            model,
            plan,
            env,
            problems,
            first_value: self.recording.values.len(),
            recorder: self,
            owner: None,
            gated: false,
            written: FxHashSet::default(),
            work: 0,
            steps_reached: 0,
        }
    }
}

impl StageRecorder<'_> {
    pub fn steps(&mut self, steps: &[Step]) {
        for &step in steps {
            let (when, dead) = match step {
                Step::Pass(id) => {
                    (&self.model.passes[id].when, !self.plan.dead.is_empty() && self.plan.dead.contains(&id))
                }
                Step::Loop(id) => (&self.model.loops[id].when, false),
            };
            let Recorder { disabled, keep_dead, probes, .. } = &*self.recorder;
            let skipped = if disabled.is_empty() {
                dead && !keep_dead && *probes == Probes::None
            } else {
                disabled.contains(&step)
            };
            self.owner = Some(step);
            if self.reach_step().is_none() {
                return;
            }
            if !skipped && when.as_ref().is_none_or(|when| when.is_true(self.env)) {
                match step {
                    Step::Pass(id) => _ = self.count_work().and_then(|()| self.pass(id)),
                    Step::Loop(id) => _ = self.repeat(id),
                }
            }
        }
    }

    /// Counts one piece of work against the limit. Only the first failure is reported.
    pub fn count_work(&mut self) -> Option<()> {
        self.work += 1;
        if self.work == limits::WORK_PER_STAGE + 1 {
            self.refuse(format!("takes more than the limit of {} dispatches and rounds", limits::WORK_PER_STAGE));
        }
        if self.work <= limits::WORK_PER_STAGE
            && self.recorder.recording.values.len() - self.first_value > limits::VALUE_BYTES
        {
            self.refuse(format!("takes more than the limit of {} MiB of uniform values", limits::VALUE_BYTES >> 20));
            // Nothing more is recorded or reported.
            self.work = limits::WORK_PER_STAGE + 1;
        }
        (self.work <= limits::WORK_PER_STAGE).then_some(())
    }

    /// Counts a step even if it is then skipped, since deciding that takes time too.
    fn reach_step(&mut self) -> Option<()> {
        self.steps_reached += 1;
        if self.steps_reached == limits::STEPS_PER_STAGE + 1 {
            self.refuse(format!(
                "reaches more than the limit of {} passes and loops, counting those that it skips",
                limits::STEPS_PER_STAGE
            ));
        }
        (self.steps_reached <= limits::STEPS_PER_STAGE).then_some(())
    }

    fn refuse(&mut self, excess: String) {
        let span = self.owner.map(|step| self.model.step_span(step));
        let problem = self.problems.error(span, format!("one run of the stage {excess}"));
        problem.help("lower the `max` of the loops around it, or spread the work over several ticks");
    }

    pub fn limits(&self) -> DeviceLimits {
        self.recorder.limits
    }

    pub fn slot(&self, resource: ResourceId) -> (SlotId, Side) {
        let slot = self.plan.slot_of[resource];
        (slot, self.recorder.sides[slot])
    }

    pub fn place(&self, resource: ResourceId, part: Part) -> Place {
        let (slot, side) = self.slot(resource);
        Place::Slot(slot, side, part)
    }

    /// A transient may share memory, so unless it is about to be replaced whole, it is zeroed at its first use.
    pub fn zero_if_first_use(&mut self, resource: ResourceId, replaced: bool) {
        if self.model.resources[resource].role == Role::Transient && self.written.insert(resource) && !replaced {
            self.zero(resource);
        }
    }

    pub fn push(&mut self, action: Action) {
        self.recorder.recording.commands.push(Command { owner: self.owner, action });
    }

    pub fn places(&mut self, places: impl IntoIterator<Item = Place>) -> Range<usize> {
        let list = &mut self.recorder.recording.places;
        let start = list.len();
        list.extend(places);
        start..list.len()
    }

    /// Adds a zeroed uniform block and its dynamic offset, and returns where it starts.
    pub fn block(&mut self, size: usize) -> usize {
        let Recorder { recording, limits, .. } = self.recorder;
        let start = recording.values.len().next_multiple_of(limits.uniform_alignment);
        recording.values.resize(start + size, 0);
        recording.offsets.push(start as u32);
        start
    }

    pub fn parameters(&mut self, words: &[u32]) -> usize {
        let start = self.block(4 * PARAMETER_WORDS);
        self.patch(start, words);
        start
    }

    pub fn patch(&mut self, at: usize, words: &[u32]) {
        self.recorder.recording.values[at..at + 4 * words.len()].copy_from_slice(bytemuck::cast_slice(words));
    }

    /// A call of an internal kernel, and where its parameters start.
    pub fn internal(&mut self, kernel: Internal, words: &[u32], places: &[Place]) -> (Call, usize) {
        let (offset, start) = (self.recorder.recording.offsets.len(), self.parameters(words));
        let places = self.places([Place::Values].into_iter().chain(places.iter().copied()));
        (Call { kernel: Kernel::Internal(kernel), places, offsets: offset..offset + 1, repeated: false }, start)
    }

    pub fn argument(&mut self, [x, y, z]: [u32; 3]) -> usize {
        self.recorder.recording.arguments.push([x, y, z, 0]);
        self.recorder.recording.arguments.len() - 1
    }

    pub fn dispatch(&mut self, call: Call, groups: [u32; 3]) {
        let groups = if self.gated { Groups::Indirect(self.argument(groups)) } else { Groups::Direct(groups) };
        self.push(Action::Dispatch(call, groups));
    }
}
