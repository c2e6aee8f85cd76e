//! Makes a `while` loop cost its rounds, and not its `max`.
//!
//! The recorder writes a chunk of about as many rounds as the loop took last time, and pauses. The runtime submits
//! that, reads the chunk's arguments back, and hands them to [`Recorder::resume`]. The next recording then starts with
//! another chunk, or with what follows the loop. The GPU still decides where the loop ends, so the size of a chunk
//! changes only the time.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Plan;
use super::recorder::{Recorder, StageRecorder};
use crate::diagnostic::Problems;
use crate::ids::IdVec;
use crate::model::{BindingSource, DispatchSize, Env, Expr, Formula, LoopId, Model, Pass, PassKind, ResourceId, Var};
use crate::platform::IS_BROWSER;
use crate::syntax::pipeline::Stage;

/// A pause takes about as long as this many skipped commands. In a browser it is a trip to another process.
const COMMANDS_PER_PAUSE: usize = if IS_BROWSER { 1024 } else { 64 };

/// How `while` loops are recorded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WhileLoops {
    /// With all the rounds that `max` allows.
    Whole,
    /// With pauses, where those save time.
    InChunks,
    /// With only as many rounds as it takes to find their mistakes. Such a recording is never run.
    Rehearsed,
}

/// A round of a loop.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub id: LoopId,
    pub round: u32,
}

/// A run of a stage that has stopped after a chunk.
#[derive(Debug)]
pub struct Pause {
    stage: Stage,
    /// The first round of the chunk.
    chunk: Position,
    /// The argument of the control dispatch after each of its rounds.
    gates: Vec<usize>,
    /// The rounds of the loops around it, the innermost first.
    outer: Vec<Position>,
    written: FxHashSet<ResourceId>,
}

/// Where a run of a stage goes on after a pause.
#[derive(Debug)]
pub struct Resumption {
    pub stage: Stage,
    /// The round to go on with in the loop that paused, and then in each loop around it.
    pub path: Vec<Position>,
    /// As [`StageRecorder::written`].
    pub written: FxHashSet<ResourceId>,
}

impl Recorder {
    pub fn pause_in_long_loops(&mut self, pauses: bool) {
        self.while_loops = if pauses { WhileLoops::InChunks } else { WhileLoops::Whole };
    }

    /// Whether the last recording stopped in a loop. The run of the stage is then unfinished.
    pub fn is_paused(&self) -> bool {
        self.pause.is_some()
    }

    /// Takes the arguments of a paused recording as the GPU left them. The next [`Self::record`] goes on from there.
    pub fn resume(&mut self, arguments: &[[u32; 4]]) {
        let Some(Pause { stage, chunk, gates, outer, written }) = self.pause.take() else { return };
        let rounds_run = chunk.round + gates.iter().filter(|&&gate| arguments[gate][0] != 0).count() as u32;
        self.expected_rounds[chunk.id] = rounds_run;
        let goes_on = gates.last().is_some_and(|&gate| arguments[gate][3] != 0);
        let next = Position { id: chunk.id, round: if goes_on { rounds_run } else { u32::MAX } };
        self.resumption = Some(Resumption { stage, path: [&[next], &outer[..]].concat(), written });
    }

    /// Reports the mistakes of a whole run of the stage. A run that has one must change nothing, so they have to be
    /// known before its first chunk is submitted.
    pub(super) fn rehearse(&self, model: &Model, plan: &Plan, stage: Stage, env: &mut Env, problems: &mut Problems) {
        let mut rehearsal = Self::new(model, plan, self.limits);
        rehearsal.disabled.clone_from(&self.disabled);
        rehearsal.while_loops = WhileLoops::Rehearsed;
        rehearsal.record(model, plan, stage, env, problems);
    }
}

impl StageRecorder<'_> {
    /// The round before which to pause, for a loop that has these `rounds` left.
    pub fn end_of_chunk(&mut self, id: LoopId, rounds: Range<u32>, commands_per_round: usize) -> u32 {
        let expected = &mut self.recorder.expected_rounds[id];
        let end = if rounds.start == 0 {
            // A few rounds too many cost less than a second pause.
            *expected + *expected / 8 + 1
        } else {
            rounds.start + (rounds.start / 2).max(COMMANDS_PER_PAUSE.div_ceil(2 * commands_per_round) as u32)
        };
        if rounds.end.saturating_sub(end) as usize * commands_per_round > COMMANDS_PER_PAUSE {
            return end;
        }
        // With no pause, nothing is learnt. So the guess shrinks, until a pause seems worth trying again.
        *expected = if rounds.start == 0 { *expected - expected.div_ceil(16) } else { rounds.end };
        rounds.end
    }

    /// The round before which a rehearsal can stop, once it has recorded the first. Two rounds show what the loop
    /// swaps. The work of the others is only counted.
    pub fn end_of_rehearsal(&mut self, id: LoopId, max: u32, work_per_round: usize) -> Option<u32> {
        let end = if self.plan.rounds_differ[id] { max } else { max.min(2) };
        self.count_more_work(work_per_round.saturating_mul((max - end) as usize))?;
        Some(end)
    }

    /// Stops the recording after a chunk of the loop, which began with `first_round`.
    pub fn pause(&mut self, id: LoopId, first_round: u32, gates: Vec<usize>) {
        let around = std::iter::successors(self.model.loops[id].parent, |&id| self.model.loops[id].parent);
        let outer = around.zip(self.env.rounds.iter().rev()).map(|(id, &round)| Position { id, round }).collect();
        let written = std::mem::take(&mut self.written);
        self.recorder.pause =
            Some(Pause { stage: self.stage, chunk: Position { id, round: first_round }, gates, outer, written });
    }
}

/// For each loop, whether its `round` goes into anything that may be a mistake, or that decides what runs.
pub fn loops_whose_rounds_differ(model: &Model) -> IdVec<LoopId, bool> {
    let mut differ: IdVec<LoopId, _> = vec![false; model.loops.len()].into();
    let mut note = |parent: Option<LoopId>, formula: &Formula| {
        for var in formula.expr.vars() {
            if let Var::Round(depth) = *var {
                let outwards: Vec<_> = std::iter::successors(parent, |&id| model.loops[id].parent).collect();
                if let Some(&id) = outwards.iter().rev().nth(depth) {
                    differ[id] = true;
                }
            }
        }
    };
    for the_loop in &model.loops {
        for formula in the_loop.when.iter().chain([&the_loop.max]) {
            note(the_loop.parent, formula);
        }
    }
    for pass in model.passes.iter().filter(|pass| pass.parent.is_some()) {
        for formula in fallible_formulas(pass) {
            note(pass.parent, formula);
        }
    }
    differ
}

/// Those of a pass that a `while` loop may hold, which a render is not.
fn fallible_formulas(pass: &Pass) -> Vec<&Formula> {
    let mut formulas: Vec<_> = pass.when.iter().collect();
    let mut views: Vec<_> = pass.uses.iter().map(|used| &used.view).collect();
    match &pass.kind {
        PassKind::Compute(_, DispatchSize::Over(view)) => views.push(view),
        PassKind::Compute(_, DispatchSize::Threads(axes) | DispatchSize::Workgroups(axes)) => formulas.extend(axes),
        PassKind::Clear(fill) => formulas.extend(&fill.pattern),
        _ => {}
    }
    formulas.extend(views.into_iter().flat_map(|view| view.mip.iter().chain(&view.layer)));
    for binding in pass.kind.program().iter().flat_map(|program| &program.bindings) {
        if let BindingSource::Values { slots, .. } = &binding.source {
            // The round itself fits in any field.
            let values = slots.iter().map(|scalar| &scalar.value);
            formulas.extend(values.filter(|value| !matches!(value.expr, Expr::Var(Var::Round(_)))));
        }
    }
    formulas
}
