//! Decides when work has taken too long, and which work is to blame.
//!
//! The queue runs submissions in order, so whatever call is blocked, it is the oldest unfinished one that is running.
//! Its time is added up in small steps, at each check. A long gap between two checks means that the
//! process was stopped or the machine asleep, and counts as one step.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use super::Gpu;
use super::errors::Fault;
use crate::error::Result;
use crate::platform::Instant;
use crate::threads::lock;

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
pub struct Watchdog {
    /// The oldest first.
    unfinished: VecDeque<Arc<Submission>>,
    /// How many calls into the driver are under way.
    calls: usize,
    /// What the latest of them is for. It is blamed if nothing is unfinished.
    call: String,
    /// The time counted against what is running.
    spent: Duration,
    last_check: Option<Instant>,
}

impl Watchdog {
    pub fn add(&mut self, submission: Arc<Submission>) {
        self.forget_finished();
        self.unfinished.push_back(submission);
    }

    pub fn begin_call(&mut self, what: &str, now: Instant) {
        self.forget_finished();
        if self.calls == 0 {
            self.last_check = Some(now);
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

    /// Counts the time since the last check, and says what has passed its deadline, if anything has.
    pub fn check(&mut self, now: Instant, deadline: Duration) -> Option<String> {
        if self.calls == 0 {
            return None;
        }
        let gap = now.saturating_duration_since(self.last_check.replace(now).unwrap_or(now));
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

/// The watchdog counts time until this is dropped.
pub(super) struct TimedCall<'a>(&'a Mutex<Watchdog>);

impl Drop for TimedCall<'_> {
    fn drop(&mut self) {
        lock(self.0).end_call();
    }
}

impl Gpu {
    /// Holds a submission to the deadline, until it is marked as done.
    pub(super) fn watch(&self, submission: Arc<Submission>) {
        lock(&self.watchdog).add(submission);
    }

    pub(super) fn begin_timed_call(&self, what: &str) -> TimedCall<'_> {
        lock(&self.watchdog).begin_call(what, Instant::now());
        TimedCall(&self.watchdog)
    }

    /// Fails if work has passed the deadline. Another thread should call it every 50 ms, since some drivers block in
    /// calls that have no timeout.
    pub(crate) fn check_deadline(&self) -> Result<()> {
        let Some(message) = lock(&self.watchdog).check(Instant::now(), self.deadline) else { return Ok(()) };
        // Dropping the device would wait for the work, so it is never dropped.
        std::mem::forget(self.clone());
        _ = self.fault.set(Fault::Blamed(message));
        self.health()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DEADLINE: Duration = Duration::from_secs(1);
    const CHECK_EVERY: Duration = Duration::from_millis(50);

    /// A blocked call, on a clock that moves only when it is told to.
    struct Blocked {
        watchdog: Watchdog,
        now: Instant,
    }

    impl Blocked {
        fn behind(submissions: &[(&str, u32)]) -> Self {
            let mut watchdog = Watchdog::default();
            for &(what, ticks) in submissions {
                watchdog.add(Arc::new(Submission { what: what.into(), ticks, done: OnceLock::new() }));
            }
            let now = Instant::now();
            watchdog.begin_call("an upload", now);
            Self { watchdog, now }
        }

        fn run_for(&mut self, milliseconds: u128) -> Option<String> {
            (0..milliseconds / CHECK_EVERY.as_millis()).find_map(|_| {
                self.now += CHECK_EVERY;
                self.watchdog.check(self.now, DEADLINE)
            })
        }
    }

    #[test]
    fn the_oldest_unfinished_submission_is_blamed_with_its_own_time() {
        let mut blocked = Blocked::behind(&[("tick 0", 1), ("tick 1", 1), ("tick 2", 1)]);
        assert_eq!(blocked.run_for(900), None);
        blocked.watchdog.unfinished[0].done.set(blocked.now).unwrap();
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
