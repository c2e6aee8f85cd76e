//! How many ticks are due, and how many there is time for.

use std::time::Duration;

use crate::platform::Instant;

/// The rate that is shown is averaged over at least this long.
const AVERAGING_TIME: Duration = Duration::from_millis(500);
/// A frame runs at most this many times the ticks of the last, since a few ticks tell little about the time of many.
const MOST_GROWTH: u64 = 4;

pub struct Clock {
    last_frame: Instant,
    /// The part of the next tick that is due already.
    fraction: f64,
    is_behind: bool,
    /// The ticks that last ran together, and how long they took.
    last_ticks: u64,
    last_time: Duration,
    /// The ticks that have run since the rate was last worked out.
    counted_ticks: u64,
    counting_since: Instant,
    ticks_per_second: f64,
}

impl Default for Clock {
    fn default() -> Self {
        Self {
            last_frame: Instant::now(),
            fraction: 0.0,
            is_behind: false,
            last_ticks: 0,
            last_time: Duration::ZERO,
            counted_ticks: 0,
            counting_since: Instant::now(),
            ticks_per_second: 0.0,
        }
    }
}

impl Clock {
    /// The ticks to run now. Those that do not fit in `budget` are dropped, not saved up.
    pub fn due(&mut self, rate: f64, budget: Duration) -> u64 {
        let now = Instant::now();
        let elapsed = now - std::mem::replace(&mut self.last_frame, now);
        let counting_time = now - self.counting_since;
        if counting_time > AVERAGING_TIME && (self.counted_ticks > 0 || rate == 0.0) {
            self.ticks_per_second = self.counted_ticks as f64 / counting_time.as_secs_f64();
            self.counted_ticks = 0;
            self.counting_since = now;
        }
        let estimate = self.last_ticks as f64 * budget.div_duration_f64(self.last_time);
        let fitting = (estimate as u64).clamp(1, MOST_GROWTH * self.last_ticks + 1);
        let wanted = if rate.is_finite() { rate * elapsed.as_secs_f64() } else { fitting as f64 + 1.0 };
        let owed = self.fraction + wanted;
        self.fraction = owed.fract();
        self.is_behind = owed as u64 > fitting;
        (owed as u64).min(fitting)
    }

    /// Takes in that `ticks` ticks have run in `time`.
    pub fn record(&mut self, ticks: u64, time: Duration) {
        self.last_ticks = ticks;
        self.last_time = time;
        self.counted_ticks += ticks;
    }

    pub fn is_behind(&self) -> bool {
        self.is_behind
    }

    pub fn ticks_per_second(&self) -> f64 {
        self.ticks_per_second
    }
}
