//! How many ticks are due, and how many there is time for.

use std::time::{Duration, Instant};

/// The rate shown is averaged over at least this long.
const WINDOW: Duration = Duration::from_millis(500);

pub struct Clock {
    last: Instant,
    /// Ticks that are due and have not run, with the fraction of the next.
    owed: f64,
    behind: bool,
    /// The ticks that last ran together, and how long they took.
    last_run: (u64, Duration),
    counted: (Instant, u64),
    ticks_per_second: f64,
}

impl Default for Clock {
    fn default() -> Self {
        let now = Instant::now();
        Self {
            last: now,
            owed: 0.0,
            behind: false,
            last_run: (0, Duration::ZERO),
            counted: (now, 0),
            ticks_per_second: 0.0,
        }
    }
}

impl Clock {
    /// The ticks to run now. Those that do not fit in `budget` are dropped, not saved up.
    pub fn due(&mut self, rate: f64, budget: Duration) -> u64 {
        let now = Instant::now();
        let elapsed = now - std::mem::replace(&mut self.last, now);
        let ((ticks, took), (since, counted)) = (self.last_run, self.counted);
        if now - since > WINDOW && (counted > 0 || rate == 0.0) {
            (self.ticks_per_second, self.counted) = (counted as f64 / (now - since).as_secs_f64(), (now, 0));
        }
        let fitting = ((ticks as f64 * budget.div_duration_f64(took)) as u64).clamp(1, 4 * ticks + 1);
        self.owed += if rate.is_finite() { rate * elapsed.as_secs_f64() } else { fitting as f64 + 1.0 };
        let due = self.owed as u64;
        (self.owed, self.behind) = (self.owed.fract(), due > fitting);
        due.min(fitting)
    }

    pub fn ran(&mut self, ticks: u64, took: Duration) {
        self.last_run = (ticks, took);
        self.counted.1 += ticks;
    }

    pub fn is_behind(&self) -> bool {
        self.behind
    }

    pub fn ticks_per_second(&self) -> f64 {
        self.ticks_per_second
    }
}
