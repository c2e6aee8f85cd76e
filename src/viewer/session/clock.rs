//! How many ticks are due, and how many there is time for.

use std::time::Duration;

use crate::platform::{IS_BROWSER, Instant};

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
    /// Only in a browser.
    latency: Option<Latency>,
    /// The ticks that have run since the rate was last worked out.
    counted_ticks: u64,
    counting_since: Instant,
    ticks_per_second: f64,
}

/// A browser may take several frames to say that the GPU is done, however little it had to do.
#[derive(Default)]
struct Latency {
    /// The most that it can be: the time of the latest single tick, or of a quicker batch since.
    time: Duration,
    /// The part of a tick that there was also time for. With it, a batch can grow by less than a tick a frame.
    spare_ticks: f64,
}

impl Default for Clock {
    fn default() -> Self {
        Self {
            last_frame: Instant::now(),
            fraction: 0.0,
            is_behind: false,
            last_ticks: 0,
            last_time: Duration::ZERO,
            latency: IS_BROWSER.then(Latency::default),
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
        let fitting = self.fitting(budget);
        let wanted = if rate.is_finite() { rate * elapsed.as_secs_f64() } else { fitting as f64 + 1.0 };
        let owed = self.fraction + wanted;
        self.fraction = owed.fract();
        self.is_behind = owed as u64 > fitting;
        (owed as u64).min(fitting)
    }

    /// How many ticks there is time for, going by the last batch.
    fn fitting(&mut self, budget: Duration) -> u64 {
        let estimate = match &mut self.latency {
            Some(latency) if !self.last_time.is_zero() => {
                let ticks = self.last_ticks as f64 + latency.spare_ticks;
                let estimate = ticks * (budget + latency.time).div_duration_f64(self.last_time);
                latency.spare_ticks = estimate.fract();
                estimate
            }
            _ => self.last_ticks as f64 * budget.div_duration_f64(self.last_time),
        };
        (estimate as u64).clamp(1, MOST_GROWTH * self.last_ticks + 1)
    }

    /// Takes in that `ticks` ticks have run in `time`.
    pub fn record(&mut self, ticks: u64, time: Duration) {
        self.last_ticks = ticks;
        self.last_time = time;
        self.counted_ticks += ticks;
        if let Some(latency) = &mut self.latency {
            latency.time = if ticks == 1 { time } else { latency.time.min(time) };
        }
    }

    pub fn is_behind(&self) -> bool {
        self.is_behind
    }

    pub fn ticks_per_second(&self) -> f64 {
        self.ticks_per_second
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUDGET: Duration = Duration::from_millis(14);

    /// The batches of a browser that is always behind, where each takes `wait` besides its ticks.
    fn batches(wait: Duration, tick: Duration) -> Vec<u64> {
        let mut clock = Clock { latency: Some(Latency::default()), ..Clock::default() };
        let mut batches = Vec::new();
        for _ in 0..100 {
            let ticks = clock.fitting(BUDGET);
            clock.record(ticks, wait + tick * ticks as u32);
            batches.push(ticks);
        }
        batches
    }

    #[test]
    fn quick_ticks_fill_the_budget_however_long_a_browser_takes_to_answer() {
        let batches = batches(Duration::from_millis(100), Duration::from_micros(100));
        assert!((130..=142).contains(&batches[99]), "{batches:?}");
    }

    #[test]
    fn slow_ticks_run_one_at_a_time_but_for_a_trial_of_two() {
        let batches = batches(Duration::ZERO, Duration::from_millis(300));
        assert!(batches.iter().all(|&ticks| ticks <= 2), "{batches:?}");
        assert!(batches.iter().sum::<u64>() <= 115, "{batches:?}");
    }
}
