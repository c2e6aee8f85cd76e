//! Submissions that the GPU has not finished, and how many ticks to put in the next.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::Gpu;
use crate::error::Result;

/// Enough to keep the GPU busy while the next one is recorded, where each batch of ticks is followed by a download.
const MOST_IN_FLIGHT: usize = 4;
/// Long enough to hide the cost of submitting, and short enough to stay responsive.
const SUBMISSION_TIME: Duration = Duration::from_millis(8);
const MOST_TICKS: u32 = 256;
/// An idle GPU gets this many at first, and then half as many again each time, so that it works while the CPU records.
const FIRST_TICKS: u32 = 8;
/// A tick this slow is submitted pass by pass, which costs nothing and tells which pass hangs.
const SLOW_TICK: Duration = Duration::from_millis(250);

struct Flight {
    index: wgpu::SubmissionIndex,
    what: String,
    ticks: u32,
    submitted: Instant,
    done: Arc<OnceLock<Instant>>,
}

#[derive(Default)]
pub struct Flights {
    list: VecDeque<Flight>,
    /// When the last submission with ticks in it was seen to have finished.
    landed: Option<Instant>,
    per_tick: Option<Duration>,
    most_ticks: u32,
    pub waited: Duration,
}

impl Flights {
    pub fn batch(&self) -> u32 {
        let fitting = self.per_tick.map_or(1.0, |per_tick| SUBMISSION_TIME.div_duration_f64(per_tick));
        let in_flight = self.list.iter().map(|flight| flight.ticks).max().unwrap_or(0);
        (fitting as u32).clamp(1, self.most_ticks.clamp(1, MOST_TICKS)).min(FIRST_TICKS.max(in_flight * 3 / 2))
    }

    pub fn is_slow(&self) -> bool {
        self.per_tick.is_some_and(|per_tick| per_tick > SLOW_TICK)
    }

    /// `ticks` counts those that end in this submission.
    pub fn submit(
        &mut self,
        gpu: &Gpu,
        what: String,
        ticks: u32,
        encode: impl FnOnce(&mut wgpu::CommandEncoder),
    ) -> Result<()> {
        let (submitted, done) = (Instant::now(), Arc::new(OnceLock::new()));
        let index = gpu.guarded(&what, || {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            encode(&mut encoder);
            let done = done.clone();
            encoder.on_submitted_work_done(move || _ = done.set(Instant::now()));
            gpu.queue.submit([encoder.finish()])
        })?;
        self.list.push_back(Flight { index, what, ticks, submitted, done });
        self.wait_until(gpu, MOST_IN_FLIGHT)
    }

    /// Waits until at most `left` submissions are in flight.
    pub fn wait_until(&mut self, gpu: &Gpu, left: usize) -> Result<()> {
        while let Some(flight) = self.list.front() {
            if flight.done.get().is_none() && self.list.len() <= left {
                break;
            } else if flight.done.get().is_none() {
                let since = Instant::now();
                gpu.wait(Some(flight.index.clone()), &flight.what)?;
                self.waited += since.elapsed();
            }
            let (done, ticks) = (flight.done.get().copied().unwrap_or_else(Instant::now), flight.ticks);
            if ticks > 0 {
                let start = flight.submitted.max(self.landed.unwrap_or(flight.submitted));
                // Two submissions may be seen to finish at once, so one fast reading is not trusted in full.
                self.note(
                    ticks,
                    (done.saturating_duration_since(start) / ticks).max(self.per_tick.unwrap_or_default() / 2),
                );
                self.landed = Some(done);
            }
            self.list.pop_front();
        }
        Ok(())
    }

    /// Takes in how long each of `ticks` ticks took.
    pub fn note(&mut self, ticks: u32, per_tick: Duration) {
        self.per_tick = Some(per_tick.max(Duration::from_nanos(1)));
        self.most_ticks = self.most_ticks.max(ticks * 4);
    }
}
