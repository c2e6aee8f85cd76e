//! Records loops.
//!
//! Every round of a `while` loop is recorded, as indirect dispatches that each have an argument of their own. After a
//! round, a control dispatch looks at the field, and to end the loop it zeroes the arguments of all that is left.
//! An inner loop's control dispatches have arguments too, only to tell whether they were zeroed, so loops nest.
//!
//! The recorder assumes that every round ran. If the loop ended with a resource on the other side, the control
//! dispatch leaves standing one of the copies that follow the last round, which moves it across.

use std::collections::BTreeSet;

use super::SlotId;
use super::command::*;
use super::recorder::StageRecorder;
use crate::graph::flow;
use crate::limits;
use crate::model::{Loop, LoopId, Part, Step, Words};

/// [`Place::Control`] has a vector for each loop after a first one for faults: rounds, hits of `max`, and the
/// serial of the run that each of those two was last counted in.
pub const CONTROL_WORDS_PER_LOOP: usize = 4;

/// The rounds of a fixed loop that the GPU cannot skip, which the CPU counts.
#[derive(Clone, Copy, Debug, Default)]
pub struct LoopCount {
    pub rounds: u32,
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
}

/// Where the words that are known only after the last round lie in a control dispatch's parameters.
const ENDING_OFFSET: usize = 32;

impl StageRecorder<'_> {
    pub fn repeat(&mut self, id: LoopId) -> Option<()> {
        let it = &self.model.loops[id];
        let rounds = it.max.whole(self.env, "`max`", [0, limits::ROUNDS], self.problems)?;
        if let Some(flag) = it.flag {
            return self.repeat_while(id, flag, rounds);
        }
        if self.gated {
            // An inner fixed loop has no field, so the history stands in for its buffer.
            self.control(id, Control::Count, Place::History, rounds);
        } else {
            let (serial, count) = (self.recorder.serials[it.stage as usize], &mut self.recorder.counts[id]);
            *count = LoopCount { rounds: rounds + if count.serial == serial { count.rounds } else { 0 }, serial };
        }
        (0..rounds).try_for_each(|round| self.round(id, round))
    }

    fn round(&mut self, id: LoopId, round: u32) -> Option<()> {
        let errors = self.problems.errors();
        self.count_work()?;
        self.env.rounds.push(round);
        self.steps(&self.model.loops[id].steps);
        self.env.rounds.pop();
        self.owner = Some(Step::Loop(id));
        (errors == self.problems.errors()).then_some(())
    }

    fn repeat_while(&mut self, id: LoopId, flag: Words, rounds: u32) -> Option<()> {
        if rounds == 0 {
            return Some(());
        }
        self.prepare_transients(id, flag);
        let end = |run: &mut Self, control| {
            run.control(id, control, run.place(flag.buffer, Part::default()), flag.offset as u32 / 4)
        };
        end(self, Control::Begin);
        let was_gated = std::mem::replace(&mut self.gated, true);
        let swappable = self.swappable_slots(&self.model.loops[id]);
        let mut endings = Vec::new();
        let outcome = (0..rounds).try_for_each(|round| {
            self.round(id, round)?;
            let parameters = end(self, if round + 1 == rounds { Control::EndLastRound } else { Control::EndRound });
            endings.push((parameters, self.sides_of(&swappable)));
            Some(())
        });
        let outcome = outcome.and_then(|()| self.settle_sides(id, &swappable, &endings));
        self.gated = was_gated;
        outcome
    }

    /// Zeroing at first use would be skipped with the round that it is in, so it is done before the loop, unless the
    /// first round is sure to replace the transient.
    fn prepare_transients(&mut self, id: LoopId, flag: Words) {
        self.zero_if_first_use(flag.buffer, false);
        for (step, access) in flow::touches(self.model, &self.model.loops[id].steps) {
            let is_sure = self.model.parent(step) == Some(id)
                && self.recorder.disabled.is_empty()
                && matches!(step, Step::Pass(id) if self.model.passes[id].when.is_none());
            self.zero_if_first_use(access.resource, is_sure && access.replaces && !access.reads);
        }
    }

    /// The slots whose side a round may change, which only a pass that replaces a resource does.
    fn swappable_slots(&self, it: &Loop) -> Vec<SlotId> {
        let replaced = flow::touches(self.model, &it.steps).filter(|(_, access)| access.replaces);
        let slots: BTreeSet<_> = replaced.map(|(_, access)| self.plan.slot_of[access.resource]).collect();
        slots.into_iter().collect()
    }

    fn sides_of(&self, slots: &[SlotId]) -> Vec<Side> {
        slots.iter().map(|&slot| self.recorder.sides[slot]).collect()
    }

    /// `endings` has each round's control parameters, and the sides of the `swappable` slots after that round.
    fn settle_sides(&mut self, id: LoopId, swappable: &[SlotId], endings: &[(usize, Vec<Side>)]) -> Option<()> {
        let last = self.sides_of(swappable);
        let moving: Vec<_> =
            (0..last.len()).filter(|&index| endings.iter().any(|(_, sides)| sides[index] != last[index])).collect();
        if moving.len() > limits::SWAPS_PER_LOOP {
            let message = format!("the loop swaps more than the limit of {} resources", limits::SWAPS_PER_LOOP);
            return self.problems.error(self.model.loops[id].span, message).none();
        }
        let first_copy = self.recorder.recording.arguments.len();
        for (bit, &index) in moving.iter().enumerate() {
            let slot = swappable[index];
            let (first, resource) = (self.recorder.recording.arguments.len(), self.plan.slots[slot].resource);
            let sides = [last[index].other(), last[index]];
            self.copy([resource; 2], sides.map(|side| Place::Slot(slot, side, Part::default())));
            self.recorder.recording.arguments[first..].iter_mut().for_each(|argument| argument[3] = 1 << bit);
        }
        let end = self.recorder.recording.arguments.len();
        for (parameters, sides) in endings {
            let misplaced =
                moving.iter().enumerate().map(|(bit, &index)| u32::from(sides[index] != last[index]) << bit).sum();
            self.patch(parameters + ENDING_OFFSET, &[first_copy as u32, end as u32, misplaced]);
        }
        Some(())
    }

    /// `value` is the index of the field's word, or the rounds to count. Returns where its parameters start.
    fn control(&mut self, id: LoopId, control: Control, flag: Place, value: u32) -> usize {
        let (gate, serial) = (self.argument([1; 3]) as u32, self.recorder.serials[self.model.loops[id].stage as usize]);
        let words = [control as u32, gate, id.0 as u32 + 1, serial, value];
        let (call, parameters) = self.internal(Internal::Control, &words, &[flag, Place::Arguments, Place::Control]);
        self.push(Action::Dispatch(call, Groups::Direct([1; 3])));
        parameters
    }
}
