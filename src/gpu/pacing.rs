//! How many ticks to put in one submission.
//!
//! The time that ticks took says how many fit, but only for ticks that do the same work. So the workgroups and vertices
//! of each pass are counted as a tick is recorded, and a tick with much more of them than before starts the count again.

use std::time::Duration;

use crate::ids::IdVec;
use crate::model::{PassId, Step};
use crate::plan::{Action, Command, Groups, Primitives, Recording};

/// Long enough to hide the cost of submitting, and short enough to stay responsive.
const SUBMISSION_TIME: Duration = Duration::from_millis(8);
const MOST_TICKS: u32 = 256;
/// An idle GPU gets this many at first, and then half as many again each time, so that it works while the CPU records.
const FIRST_TICKS: u32 = 8;
/// A tick this slow is submitted pass by pass, which costs nothing and tells which pass hangs.
const SLOW_TICK: Duration = Duration::from_millis(250);
/// Work that has been seen in ticks no slower than this may come back at any time, even in a full batch.
const HARMLESS_TICK: Duration = Duration::from_millis(2);

#[derive(Default)]
pub struct Pacing {
    per_tick: Option<Duration>,
    /// Four times the largest batch that has been timed since the last restart.
    most_ticks: u32,
    /// By pass: its work in the tick that was recorded last.
    latest: IdVec<PassId, u64>,
    /// By pass: the work that the timings cover.
    familiar: IdVec<PassId, u64>,
}

impl Pacing {
    pub fn new(passes: usize) -> Self {
        Self { per_tick: None, most_ticks: 0, latest: vec![0; passes].into(), familiar: vec![0; passes].into() }
    }

    /// `in_flight` is the size of the largest batch that the GPU has not finished.
    pub fn batch(&self, in_flight: u32) -> u32 {
        let fitting = self.per_tick.map_or(1.0, |per_tick| SUBMISSION_TIME.div_duration_f64(per_tick));
        (fitting as u32).clamp(1, self.most_ticks.clamp(1, MOST_TICKS)).min(FIRST_TICKS.max(in_flight * 3 / 2))
    }

    pub fn is_slow(&self) -> bool {
        self.per_tick.is_some_and(|per_tick| per_tick > SLOW_TICK)
    }

    pub fn restart(&mut self) {
        self.most_ticks = 0;
    }

    /// Makes the next tick count as new work, whatever it dispatches.
    pub fn forget_work(&mut self) {
        self.familiar.fill(0);
    }

    /// Takes in the tick that is recorded from command `first` on, and says whether some pass in it does over twice the
    /// work that has been timed.
    pub fn is_new_work(&mut self, recording: &Recording, first: usize) -> bool {
        self.latest.fill(0);
        for command in &recording.commands[first..] {
            if let Some(Step::Pass(id)) = command.owner {
                self.latest[id] = self.latest[id].saturating_add(work(recording, command));
            }
        }
        let mut is_new = false;
        for (&latest, familiar) in self.latest.iter().zip(&mut self.familiar) {
            if latest > familiar.saturating_mul(2) {
                *familiar = latest;
                is_new = true;
            }
        }
        is_new
    }

    /// Takes in that `ticks` ticks took `time`, with nothing else in flight.
    pub fn note(&mut self, ticks: u32, time: Duration) {
        let per_tick = (time / ticks).max(Duration::from_nanos(1));
        self.per_tick = Some(per_tick);
        self.most_ticks = self.most_ticks.max(ticks * 4);
        if per_tick > HARMLESS_TICK {
            // Any pass may be the slow one, so one that has stopped counts as new when it comes back.
            self.familiar.clone_from(&self.latest);
        }
    }

    /// As [`Self::note`]. Two submissions may be seen to finish at once, so one fast reading is not trusted in full.
    pub fn note_overlapped(&mut self, ticks: u32, time: Duration) {
        self.note(ticks, time.max(self.per_tick.unwrap_or_default() / 2 * ticks));
    }
}

/// Workgroups or vertices, and 1 where only the GPU knows.
fn work(recording: &Recording, command: &Command) -> u64 {
    let product = |counts: &[u32]| counts.iter().fold(1u64, |all, &count| all.saturating_mul(count.into()));
    match command.action {
        Action::Dispatch(_, Groups::Direct(groups)) => product(&groups),
        Action::Dispatch(_, Groups::Indirect(index)) => product(&recording.arguments[index][..3]),
        Action::Draw(ref draw) if let Primitives::Direct { vertices, instances } = draw.primitives => {
            product(&[vertices, instances])
        }
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::PassId;
    use crate::plan::{Call, Kernel};

    /// A tick in which each pass dispatches so many workgroups.
    fn is_new(pacing: &mut Pacing, workgroups: [u32; 2]) -> bool {
        let mut recording = Recording::default();
        for (id, count) in [PassId(0), PassId(1)].into_iter().zip(workgroups) {
            let call = Call { kernel: Kernel::Pass(id), places: 0..0, offsets: 0..0, repeated: false };
            let action = Action::Dispatch(call, Groups::Direct([count, 1, 1]));
            recording.commands.push(Command { owner: Some(Step::Pass(id)), action });
        }
        pacing.is_new_work(&recording, 0)
    }

    #[test]
    fn a_pass_is_new_when_it_starts_or_doubles() {
        let mut pacing = Pacing::new(2);
        let ticks = [[100, 0], [100, 0], [100, 1], [100, 0], [200, 1], [201, 1]];
        assert_eq!(ticks.map(|tick| is_new(&mut pacing, tick)), [true, false, true, false, false, true]);
    }

    #[test]
    fn a_slow_pass_is_new_each_time_that_it_comes_back() {
        let mut pacing = Pacing::new(2);
        is_new(&mut pacing, [1, 1]);
        is_new(&mut pacing, [1, 0]);
        pacing.note(1, Duration::from_millis(100));
        assert!(!is_new(&mut pacing, [1, 0]));
        assert!(is_new(&mut pacing, [1, 1]));
    }

    #[test]
    fn batches_grow_from_one_tick_again_after_a_restart() {
        let mut pacing = Pacing::new(0);
        pacing.note(256, Duration::from_millis(1));
        assert_eq!(pacing.batch(256), 256);
        pacing.restart();
        assert_eq!(pacing.batch(256), 1);
        pacing.note(1, Duration::from_micros(10));
        assert_eq!(pacing.batch(256), 4);
    }
}
