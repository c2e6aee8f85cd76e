//! Records loops.
//!
//! The rounds of a `while` loop are recorded as gated dispatches: indirect ones, each with an argument of its own.
//! After a round, a control dispatch looks at the field, and to end the loop it zeroes the arguments of all that is
//! left. An inner loop's control dispatches have arguments too, only to tell whether they were zeroed, so loops nest.
//!
//! The recorder assumes that every round ran. If the loop ended with a resource on the other side, the control
//! dispatch leaves standing one of the copies that follow the last round, which moves it across.
//!
//! A skipped dispatch costs nearly as much as a small one that runs. So a long loop is recorded a chunk of rounds at a
//! time, as `pause.rs` explains.

use std::collections::BTreeSet;
use std::ops::Range;

use super::SlotId;
use super::command::*;
use super::pause::WhileLoops;
use super::recorder::StageRecorder;
use crate::graph::flow;
use crate::limits;
use crate::model::{LoopId, Step, Subresource, Words};

/// [`Place::Control`] has a vector for each loop after a first one for faults: rounds, hits of `max`, and the
/// serial of the run that each of those two was last counted in.
pub const CONTROL_WORDS_PER_LOOP: usize = 4;

/// Where the words that are known only after the last round lie in a control dispatch's parameters.
const ENDING_OFFSET: usize = 32;

/// The rounds of a fixed loop that the GPU cannot skip, which the CPU counts.
#[derive(Clone, Copy, Debug, Default)]
pub struct LoopCount {
    pub rounds: u32,
    /// The run of the stage that they were counted in.
    pub serial: u32,
}

/// What a control dispatch does; `control.wgsl` has the same numbers.
#[derive(Clone, Copy)]
enum Control {
    /// Counts the rounds of a fixed loop.
    Count = 0,
    Begin = 1,
    EndRound = 2,
    EndLastRound = 3,
    /// Ends the last round before a pause, and leaves word for the CPU if the loop goes on.
    EndChunk = 4,
}

/// A control dispatch that has been recorded.
struct ControlDispatch {
    /// The index of its own argument.
    gate: usize,
    /// Where its parameters start.
    parameters: usize,
}

/// The end of a round, at which the loop may end.
struct Ending {
    control: ControlDispatch,
    /// The side that each slot which the loop may swap is on.
    sides: Vec<Side>,
}

impl StageRecorder<'_> {
    /// It returns `None` after an error or at a pause.
    pub fn repeat(&mut self, id: LoopId) -> Option<()> {
        let the_loop = &self.model.loops[id];
        let max = the_loop.max.whole(self.env, "`max`", [0, limits::ROUNDS], self.problems)?;
        let resumed_round = self.resume_path.pop().map(|position| position.round);
        let rounds = resumed_round.unwrap_or(0)..max;
        let Some(flag) = the_loop.flag else {
            if resumed_round.is_none() {
                self.count_fixed_rounds(id, max);
            }
            if let Some(fusion) = self.fusion_of(id) {
                return self.fused_rounds(&fusion, max);
            }
            for round in rounds {
                self.round(id, round)?;
            }
            return Some(());
        };
        if rounds.is_empty() {
            return Some(());
        }
        if resumed_round.is_none() {
            self.zero_transients_of(id, flag);
            self.control_while(id, flag, Control::Begin);
        }
        let was_gated = self.gated;
        let was_in_while = std::mem::replace(&mut self.in_while, true);
        let outcome = self.chunk(id, flag, rounds);
        self.gated = was_gated;
        self.in_while = was_in_while;
        outcome
    }

    fn count_fixed_rounds(&mut self, id: LoopId, rounds: u32) {
        if self.gated {
            // A fixed loop has no field, so the history stands in for its buffer.
            self.control(id, Control::Count, Place::History, rounds);
            return;
        }
        let serial = self.recorder.serials[self.stage as usize];
        let count = &mut self.recorder.counts[id];
        let earlier = if count.serial == serial { count.rounds } else { 0 };
        *count = LoopCount { rounds: earlier + rounds, serial };
    }

    fn round(&mut self, id: LoopId, round: u32) -> Option<()> {
        let errors = self.problems.errors();
        self.count_work()?;
        self.env.rounds.push(round);
        self.steps(Some(id));
        self.env.rounds.pop();
        self.owner = Some(Step::Loop(id));
        (errors == self.problems.errors() && !self.recorder.is_paused()).then_some(())
    }

    /// Records the `rounds` that a `while` loop has left, or the first of them and then a pause.
    fn chunk(&mut self, id: LoopId, flag: Words, rounds: Range<u32>) -> Option<()> {
        // The first round is sure to run, so it needs no gates. That lets a loop inside it pause.
        let may_pause = !self.gated && self.recorder.while_loops == WhileLoops::InChunks && !self.recorder.has_probes();
        self.gated = !may_pause;
        let inner_loop_paused = !self.resume_path.is_empty();
        let commands_before = self.recorder.recording.commands.len();
        let work_before = self.work;
        self.round(id, rounds.start)?;
        self.gated = true;

        let end = if inner_loop_paused {
            // It is as long in the next round, and can pause there only if that is the first of a chunk.
            rounds.start + 1
        } else if may_pause {
            let commands_per_round = self.recorder.recording.commands.len() - commands_before + 1;
            self.end_of_chunk(id, rounds.clone(), commands_per_round)
        } else if self.recorder.while_loops == WhileLoops::Rehearsed {
            self.end_of_rehearsal(id, rounds.end, self.work - work_before)?
        } else {
            rounds.end
        };

        let swappable = self.swappable_slots(id);
        let mut endings = Vec::new();
        for round in rounds.start..end {
            if round > rounds.start {
                self.round(id, round)?;
            }
            let control = match round + 1 {
                next if next == rounds.end => Control::EndLastRound,
                next if next == end => Control::EndChunk,
                _ => Control::EndRound,
            };
            let control = self.control_while(id, flag, control);
            endings.push(Ending { control, sides: self.sides_of(&swappable) });
        }
        self.settle_sides(id, &swappable, &endings)?;
        if may_pause && end < rounds.end {
            self.pause(id, rounds.start, endings.iter().map(|ending| ending.control.gate).collect());
            return None;
        }
        Some(())
    }

    /// Zeroing at first use would be skipped with the round that it is in, so it is done before the loop, unless the
    /// first round is sure to replace the transient.
    fn zero_transients_of(&mut self, id: LoopId, flag: Words) {
        self.zero_if_first_use(flag.buffer, false);
        for (step, access) in flow::touches(self.model, &self.model.loops[id].steps) {
            let is_sure = self.model.parent(step) == Some(id)
                && self.recorder.disabled.is_empty()
                && matches!(step, Step::Pass(id) if self.model.passes[id].when.is_none());
            self.zero_if_first_use(access.resource, is_sure && access.replaces && !access.reads);
        }
    }

    /// The slots whose side a round may change, which only a pass that replaces a resource does.
    fn swappable_slots(&self, id: LoopId) -> Vec<SlotId> {
        let replaced = flow::touches(self.model, &self.model.loops[id].steps).filter(|(_, access)| access.replaces);
        let slots: BTreeSet<_> = replaced.map(|(_, access)| self.plan.slot_of[access.resource]).collect();
        slots.into_iter().collect()
    }

    fn sides_of(&self, slots: &[SlotId]) -> Vec<Side> {
        slots.iter().map(|&slot| self.recorder.sides[slot]).collect()
    }

    /// Records a copy for each slot that some ending leaves on the wrong side, and tells each ending which it needs.
    fn settle_sides(&mut self, id: LoopId, swappable: &[SlotId], endings: &[Ending]) -> Option<()> {
        let last = self.sides_of(swappable);
        let is_misplaced = |ending: &Ending, index: usize| ending.sides[index] != last[index];
        let moving: Vec<_> =
            (0..last.len()).filter(|&index| endings.iter().any(|ending| is_misplaced(ending, index))).collect();
        if moving.len() > limits::SWAPS_PER_LOOP {
            let message = format!("the loop swaps more than the limit of {} resources", limits::SWAPS_PER_LOOP);
            return self.problems.error(self.model.loops[id].span, message).none();
        }
        let first_copy = self.recorder.recording.arguments.len();
        for (bit, &index) in moving.iter().enumerate() {
            let slot = swappable[index];
            let first_argument = self.recorder.recording.arguments.len();
            let places = [last[index].other(), last[index]].map(|side| Place::Slot(slot, side, Subresource::default()));
            self.copy([self.plan.slots[slot].resource; 2], places);
            for argument in &mut self.recorder.recording.arguments[first_argument..] {
                argument[3] = 1 << bit;
            }
        }
        let end = self.recorder.recording.arguments.len();
        for ending in endings {
            let mut misplaced = 0;
            for (bit, &index) in moving.iter().enumerate() {
                misplaced |= u32::from(is_misplaced(ending, index)) << bit;
            }
            self.patch(ending.control.parameters + ENDING_OFFSET, &[first_copy as u32, end as u32, misplaced]);
        }
        Some(())
    }

    fn control_while(&mut self, id: LoopId, flag: Words, control: Control) -> ControlDispatch {
        self.control(id, control, self.place(flag.buffer, Subresource::default()), flag.offset as u32 / 4)
    }

    /// `value` is the index of the field's word in `flag`, or the rounds to count.
    fn control(&mut self, id: LoopId, control: Control, flag: Place, value: u32) -> ControlDispatch {
        let gate = self.argument([1; 3]);
        let serial = self.recorder.serials[self.stage as usize];
        let words = [control as u32, gate as u32, id.0 as u32 + 1, serial, value];
        let (call, parameters) = self.internal(Internal::Control, &words, &[flag, Place::Arguments, Place::Control]);
        self.push(Action::Dispatch(call, Groups::Direct([1; 3])));
        ControlDispatch { gate, parameters }
    }
}
