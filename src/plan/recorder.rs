//! Walks a stage with the current values, and writes down the commands that run it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::command::*;
use super::loops::LoopCount;
use super::pause::{Pause, Position, Resumption, WhileLoops};
use super::{Plan, SlotId};
use crate::diagnostic::Problems;
use crate::ids::IdVec;
use crate::limits;
use crate::model::{Env, Fusion, LoopId, Model, PassId, ResourceId, Role, SCREEN, Step, Subresource};
use crate::shader::debug::Instrumented;
use crate::syntax::pipeline::Stage;

/// The rounds to plan for in a `while` loop that has not run yet.
const FIRST_GUESS_OF_ROUNDS: u32 = 8;

/// The adapter's limits that shape a recording.
#[derive(Clone, Copy, Debug)]
pub struct DeviceLimits {
    /// Along one axis of a dispatch.
    pub workgroups: u32,
    pub uniform_alignment: usize,
    /// The most that [`Place::Debug`] can hold.
    pub debug_bytes: u64,
}

impl Default for DeviceLimits {
    fn default() -> Self {
        Self { workgroups: 65_535, uniform_alignment: 256, debug_bytes: 128 << 20 }
    }
}

/// Makes recordings, and keeps what must be known from one to the next.
#[derive(Debug)]
pub struct Recorder {
    pub recording: Recording,
    /// Where each slot's contents will be once the recording has run.
    pub sides: IdVec<SlotId, Side>,
    pub disabled: HashSet<Step>,
    /// Whether to record dead passes. They also run while any step is disabled, since that may be the one that hid
    /// their writes.
    pub keep_dead: bool,
    pub probes: Probes,
    /// More probes: each on a resource, after a pass.
    pub captures: Vec<(PassId, ResourceId)>,
    /// Whether something changed from outside, so that the next stage starts by zeroing the caches.
    pub caches_are_stale: bool,
    pub counts: IdVec<LoopId, LoopCount>,
    /// By stage: tells one run from the next.
    pub serials: [u32; 4],
    /// In a checked run, the checks that each pass's shaders have.
    pub checked: Option<IdVec<PassId, Option<Arc<Instrumented>>>>,
    /// The loops that this adapter runs several rounds at a time.
    pub fusions: HashMap<LoopId, Arc<Fusion>>,
    /// Whether steps run in the plan's order, and not the file's.
    pub(super) reorders: bool,
    pub(super) while_loops: WhileLoops,
    /// The attachments whose samples are up to date, in this run of the stage.
    pub(super) sampled: Vec<(ResourceId, Place)>,
    /// How many rounds each `while` loop is likely to take.
    pub(super) expected_rounds: IdVec<LoopId, u32>,
    pub(super) pause: Option<Pause>,
    pub(super) resumption: Option<Resumption>,
    pub(super) limits: DeviceLimits,
}

/// Where to put [`Action::Probe`]s. With any, a stage is recorded just as its file has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probes {
    None,
    /// On everything that each pass writes.
    Outputs,
    /// On one resource, after one pass.
    After(PassId, ResourceId),
}

impl Probes {
    /// What [`Self::Outputs`] probes after a step.
    pub fn outputs(model: &Model, step: Step) -> Vec<ResourceId> {
        let accesses = crate::graph::accesses(model, step);
        let written = accesses.iter().filter(|access| access.writes).map(|access| access.resource);
        written.filter(|&id| model.resources[id].role != Role::Cache).collect()
    }
}

/// Records one run of a stage. Its methods return `None` when they cannot go on, and have then reported why.
pub(super) struct StageRecorder<'a> {
    pub model: &'a Model,
    pub plan: &'a Plan,
    pub stage: Stage,
    pub env: &'a mut Env,
    pub problems: &'a mut Problems,
    pub recorder: &'a mut Recorder,
    /// The step that is being recorded.
    pub owner: Option<Step>,
    /// Whether that is inside a `while` loop.
    pub in_while: bool,
    /// Whether the GPU may skip what is recorded now.
    pub gated: bool,
    /// The transients that hold something.
    pub written: FxHashSet<ResourceId>,
    /// After a pause, the loops that are still to be entered again, the outermost last.
    pub resume_path: Vec<Position>,
    /// Dispatches, draws and rounds so far, for [`limits::WORK_PER_STAGE`].
    pub work: usize,
    /// Passes and loops reached so far, whether they ran or not, for [`limits::STEPS_PER_STAGE`].
    steps_reached: usize,
    /// Where its uniform blocks begin, for [`limits::VALUE_BYTES`].
    first_value: usize,
}

impl Recorder {
    /// One that records each stage whole, in the file's order.
    pub fn new(model: &Model, plan: &Plan, limits: DeviceLimits) -> Self {
        Self {
            recording: Recording::default(),
            sides: vec![Side::Front; plan.slots.len()].into(),
            disabled: HashSet::new(),
            keep_dead: false,
            probes: Probes::None,
            captures: Vec::new(),
            caches_are_stale: true,
            counts: vec![LoopCount::default(); model.loops.len()].into(),
            serials: [0; 4],
            checked: None,
            fusions: HashMap::new(),
            reorders: false,
            while_loops: WhileLoops::Whole,
            sampled: Vec::new(),
            expected_rounds: vec![FIRST_GUESS_OF_ROUNDS; model.loops.len()].into(),
            pause: None,
            resumption: None,
            limits,
        }
    }

    /// One that reorders steps and [pauses](Self::is_paused) in long loops, unless the model is to run unoptimised.
    pub fn optimising(model: &Model, plan: &Plan, limits: DeviceLimits) -> Self {
        let plain = Self::new(model, plan, limits);
        if model.unoptimised { plain } else { Self { reorders: true, while_loops: WhileLoops::InChunks, ..plain } }
    }

    /// Whether anything is looked at between passes.
    pub(super) fn has_probes(&self) -> bool {
        self.probes != Probes::None || !self.captures.is_empty()
    }

    pub fn place(&self, plan: &Plan, resource: ResourceId) -> Place {
        let slot = plan.slot_of[resource];
        Place::Slot(slot, self.sides[slot], Subresource::default())
    }

    /// Adds one run of `stage`, or after [`Self::resume`] more of the run that paused. If that reports an error, it
    /// adds nothing.
    pub fn record(&mut self, model: &Model, plan: &Plan, stage: Stage, env: &mut Env, problems: &mut Problems) {
        let errors_before = problems.errors();
        let commands_before = self.recording.commands.len();
        let sides_before = self.sides.clone();
        self.pause = None;
        env.rounds.clear();
        self.note_stage_start();
        if let Some(Resumption { path, written, .. }) = self.resumption.take().filter(|paused| paused.stage == stage) {
            let mut rest =
                StageRecorder { resume_path: path, written, ..self.begin(model, plan, stage, env, problems) };
            rest.steps(None);
        } else {
            self.serials[stage as usize] = self.serials[stage as usize].wrapping_add(1);
            self.begin(model, plan, stage, env, problems).whole_stage();
            if self.is_paused() && problems.errors() == errors_before {
                self.rehearse(model, plan, stage, env, problems);
            }
        }
        if problems.errors() > errors_before {
            self.recording.commands.truncate(commands_before);
            self.sides = sides_before;
            self.pause = None;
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
        let places = [self.place(plan, buffer), Place::History];
        let offsets = [bytes.start, self.recording.history_bytes];
        self.recording.history_bytes += bytes.len();
        self.begin(model, plan, Stage::Tick, env, &mut Problems::default()).copy_words(places, offsets, bytes.len());
    }

    pub(super) fn begin<'a>(
        &'a mut self,
        model: &'a Model,
        plan: &'a Plan,
        stage: Stage,
        env: &'a mut Env,
        problems: &'a mut Problems,
    ) -> StageRecorder<'a> {
        StageRecorder {
            model,
            plan,
            stage,
            env,
            problems,
            first_value: self.recording.values.len(),
            recorder: self,
            owner: None,
            in_while: false,
            gated: false,
            written: FxHashSet::default(),
            resume_path: Vec::new(),
            work: 0,
            steps_reached: 0,
        }
    }
}

impl<'a> StageRecorder<'a> {
    fn whole_stage(&mut self) {
        self.recorder.sampled.clear();
        if self.recorder.caches_are_stale {
            for id in self.model.resource_ids() {
                if self.model.resources[id].role == Role::Cache {
                    self.zero(id);
                }
            }
        }
        if self.stage == Stage::Frame {
            self.zero(SCREEN);
        }
        self.steps(None);
    }

    /// Records one round of a loop, or with `None` the stage's own steps. It goes on after an error, to find more.
    pub fn steps(&mut self, parent: Option<LoopId>) {
        let mut steps = self.ordered_steps(parent).iter().copied();
        if let Some(&Position { id, .. }) = self.resume_path.last() {
            // The steps before the loop were recorded before the pause.
            self.owner = steps.find(|&step| step == Step::Loop(id));
            self.repeat(id);
        }
        for step in steps {
            self.owner = Some(step);
            if self.recorder.is_paused() || self.count_step().is_none() {
                return;
            }
            if !self.should_run(step) {
                continue;
            }
            match step {
                Step::Pass(id) => self.count_work().and_then(|()| self.pass(id)),
                Step::Loop(id) => self.repeat(id),
            };
        }
    }

    fn ordered_steps(&self, parent: Option<LoopId>) -> &'a [Step] {
        if self.recorder.reorders && !self.recorder.has_probes() {
            self.plan.order.steps(self.model, self.stage, parent)
        } else {
            parent.map_or(self.model.stage(self.stage), |id| &self.model.loops[id].steps)
        }
    }

    pub fn should_run(&self, step: Step) -> bool {
        let Recorder { disabled, keep_dead, .. } = &*self.recorder;
        let is_skipped = match step {
            _ if !disabled.is_empty() => disabled.contains(&step),
            Step::Pass(id) => !keep_dead && !self.recorder.has_probes() && self.plan.dead.contains(&id),
            Step::Loop(_) => false,
        };
        let when = match step {
            Step::Pass(id) => &self.model.passes[id].when,
            Step::Loop(id) => &self.model.loops[id].when,
        };
        !is_skipped && when.as_ref().is_none_or(|when| when.is_true(self.env))
    }

    /// Counts one piece of work against the limit.
    pub fn count_work(&mut self) -> Option<()> {
        self.count_more_work(1)
    }

    /// Only the first time that a limit is passed is reported.
    pub fn count_more_work(&mut self, pieces: usize) -> Option<()> {
        if self.work > limits::WORK_PER_STAGE {
            return None;
        }
        self.work = self.work.saturating_add(pieces);
        if self.work > limits::WORK_PER_STAGE {
            self.refuse(format!("takes more than the limit of {} dispatches and rounds", limits::WORK_PER_STAGE));
            return None;
        }
        if self.recorder.recording.values.len() - self.first_value > limits::VALUE_BYTES {
            self.refuse(format!("takes more than the limit of {} MiB of uniform values", limits::VALUE_BYTES >> 20));
            // Nothing more is recorded or reported.
            self.work = usize::MAX;
            return None;
        }
        Some(())
    }

    /// Counts a step even if it is then skipped, since deciding that takes time too.
    fn count_step(&mut self) -> Option<()> {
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

    /// A resource's slot, and the side that holds its contents now.
    pub fn slot(&self, resource: ResourceId) -> (SlotId, Side) {
        let slot = self.plan.slot_of[resource];
        (slot, self.recorder.sides[slot])
    }

    pub fn place(&self, resource: ResourceId, part: Subresource) -> Place {
        let (slot, side) = self.slot(resource);
        Place::Slot(slot, side, part)
    }

    /// A transient may share memory, so unless it is about to be replaced whole, it is zeroed at its first use.
    pub fn zero_if_first_use(&mut self, resource: ResourceId, is_replaced: bool) {
        let is_first_use = self.model.resources[resource].role == Role::Transient && self.written.insert(resource);
        if is_first_use && !is_replaced {
            self.zero(resource);
        }
    }

    pub fn push(&mut self, action: Action) {
        self.recorder.recording.commands.push(Command { owner: self.owner, action });
    }

    /// Adds to [`Recording::places`], and returns where they lie there.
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

    /// As [`Self::block`], for an internal kernel's parameters.
    pub fn parameters(&mut self, words: &[u32]) -> usize {
        let start = self.block(4 * PARAMETER_WORDS);
        self.patch(start, words);
        start
    }

    /// Overwrites [`Recording::values`] from the byte `at` on.
    pub fn patch(&mut self, at: usize, words: &[u32]) {
        self.recorder.recording.values[at..at + 4 * words.len()].copy_from_slice(bytemuck::cast_slice(words));
    }

    /// A call of an internal kernel, and where its parameters start.
    pub fn internal(&mut self, kernel: Internal, words: &[u32], places: &[Place]) -> (Call, usize) {
        let offset = self.recorder.recording.offsets.len();
        let start = self.parameters(words);
        let places = self.places([Place::Values].into_iter().chain(places.iter().copied()));
        (Call { kernel: Kernel::Internal(kernel), places, offsets: offset..offset + 1, repeated: false }, start)
    }

    /// Adds to [`Recording::arguments`], and returns the index.
    pub fn argument(&mut self, [x, y, z]: [u32; 3]) -> usize {
        self.recorder.recording.arguments.push([x, y, z, 0]);
        self.recorder.recording.arguments.len() - 1
    }

    pub fn dispatch(&mut self, call: Call, groups: [u32; 3]) {
        let groups = if self.gated { Groups::Indirect(self.argument(groups)) } else { Groups::Direct(groups) };
        self.push(Action::Dispatch(call, groups));
    }
}
