//! Decides when work has taken too long, and which work is to blame.
//!
//! The queue runs submissions in order, so whatever call is blocked, it is the oldest unfinished one that is running.
//! Its time is added up in small steps, each time that someone looks. A long gap between two looks means that the
//! process was stopped or the machine asleep, and counts as one step.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

const LONGEST_STEP: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub struct Submission {
    /// Its name in messages.
    pub what: String,
    /// The ticks that end in it. It may take a deadline for each.
    pub ticks: u32,
    /// When it was seen to have finished.
    pub done: OnceLock<Instant>,
}

#[derive(Debug, Default)]
pub struct Progress {
    /// The oldest first.
    unfinished: VecDeque<Arc<Submission>>,
    /// How many calls into the driver are under way.
    calls: usize,
    /// What the latest of them is for. It is blamed if nothing is unfinished.
    call: String,
    /// The time counted against what is running.
    spent: Duration,
    last_look: Option<Instant>,
}

impl Progress {
    pub fn add(&mut self, submission: Arc<Submission>) {
        self.forget_finished();
        self.unfinished.push_back(submission);
    }

    pub fn begin_call(&mut self, what: &str, now: Instant) {
        self.forget_finished();
        if self.calls == 0 {
            self.last_look = Some(now);
        }
        if self.unfinished.is_empty() {
            self.spent = Duration::ZERO;
        }
        self.calls += 1;
        what.clone_into(&mut self.call);
    }

    pub fn end_call(&mut self) {
        self.calls -= 1;
    }

    /// Counts the time since the last look, and says what has passed its deadline, if anything has.
    pub fn look(&mut self, now: Instant, deadline: Duration) -> Option<String> {
        if self.calls == 0 {
            return None;
        }
        let gap = now.saturating_duration_since(self.last_look.replace(now).unwrap_or(now));
        self.spent += gap.min(LONGEST_STEP).min(deadline / 2);
        self.forget_finished();
        let (what, ticks) = match self.unfinished.front() {
            Some(oldest) => (&oldest.what, oldest.ticks.max(1)),
            None => (&self.call, 1),
        };
        if self.spent <= deadline.saturating_mul(ticks) {
            return None;
        }
        let each = if ticks > 1 { " a tick" } else { "" };
        Some(format!("{what} took longer than the deadline of {} s{each}", deadline.as_secs_f64()))
    }

    fn forget_finished(&mut self) {
        while self.unfinished.pop_front_if(|oldest| oldest.done.get().is_some()).is_some() {
            self.spent = Duration::ZERO;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DEADLINE: Duration = Duration::from_secs(1);
    const LOOK_EVERY: Duration = Duration::from_millis(50);

    /// A blocked call, on a clock that moves only when it is told to.
    struct Blocked {
        progress: Progress,
        now: Instant,
    }

    impl Blocked {
        fn behind(submissions: &[(&str, u32)]) -> Self {
            let mut progress = Progress::default();
            for &(what, ticks) in submissions {
                progress.add(Arc::new(Submission { what: what.into(), ticks, done: OnceLock::new() }));
            }
            let now = Instant::now();
            progress.begin_call("an upload", now);
            Self { progress, now }
        }

        fn run_for(&mut self, milliseconds: u128) -> Option<String> {
            (0..milliseconds / LOOK_EVERY.as_millis()).find_map(|_| {
                self.now += LOOK_EVERY;
                self.progress.look(self.now, DEADLINE)
            })
        }
    }

    #[test]
    fn the_oldest_unfinished_submission_is_blamed_with_its_own_time() {
        let mut blocked = Blocked::behind(&[("tick 0", 1), ("tick 1", 1), ("tick 2", 1)]);
        assert_eq!(blocked.run_for(900), None);
        blocked.progress.unfinished[0].done.set(blocked.now).unwrap();
        assert_eq!(blocked.run_for(900), None);
        assert_eq!(blocked.run_for(300).unwrap(), "tick 1 took longer than the deadline of 1 s");
    }

    #[test]
    fn a_batch_has_a_deadline_for_each_tick() {
        let mut blocked = Blocked::behind(&[("ticks 4 to 6", 3)]);
        assert_eq!(blocked.run_for(2900), None);
        assert_eq!(blocked.run_for(200).unwrap(), "ticks 4 to 6 took longer than the deadline of 1 s a tick");
    }

    #[test]
    fn time_in_which_the_process_was_stopped_does_not_count() {
        let mut blocked = Blocked::behind(&[]);
        blocked.now += Duration::from_secs(3600);
        assert_eq!(blocked.run_for(800), None);
        assert_eq!(blocked.run_for(400).unwrap(), "an upload took longer than the deadline of 1 s");
    }
}
