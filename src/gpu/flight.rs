//! Submissions that the GPU has not finished.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::Gpu;
use super::deadline::Submission;
use super::encoder::{Encoded, Encoder};
use super::pacing::Pacing;
use super::receipts::Receipts;
use crate::error::{Error, Result};

/// Enough to keep the GPU busy while the next one is recorded, where each batch of ticks is followed by a download.
const MOST_IN_FLIGHT: usize = 4;

struct Flight {
    index: wgpu::SubmissionIndex,
    submission: Arc<Submission>,
    submitted: Instant,
    /// Whether its time says anything about the ticks to come.
    is_typical: bool,
}

#[derive(Default)]
pub struct Flights {
    list: VecDeque<Flight>,
    /// When the last submission with ticks in it was seen to have finished.
    landed: Option<Instant>,
    pub pacing: Pacing,
    receipts: Option<Receipts>,
    pub waited: Duration,
}

impl Flights {
    /// For a pipeline with so many passes.
    pub fn new(gpu: &Gpu, passes: usize) -> Result<Self> {
        let mut flights = Self { pacing: Pacing::new(passes), ..Self::default() };
        if gpu.needs_receipts {
            flights.receipts = Some(gpu.guarded("start-up", || Receipts::new(gpu))?.map_err(Error::Gpu)?);
        }
        Ok(flights)
    }

    /// How many ticks the next submission should hold.
    pub fn batch(&self) -> u32 {
        self.pacing.batch(self.list.iter().map(|flight| flight.submission.ticks).max().unwrap_or(0))
    }

    /// Goes back to one tick a submission, until one that is submitted after this call has been timed.
    pub fn restart_pacing(&mut self) {
        self.pacing.restart();
        for flight in &mut self.list {
            flight.is_typical = false;
        }
    }

    /// `ticks` counts those that end in this submission.
    pub fn submit(
        &mut self,
        gpu: &Gpu,
        what: String,
        ticks: u32,
        encode: impl FnOnce(&mut Encoder) -> Encoded,
    ) -> Result<()> {
        if gpu.has_short_deadline() {
            // A call into the driver may wait for the last submission and then for its own, with no sign between
            // them, and the last one would be blamed.
            self.wait_until(gpu, 0)?;
        }
        let submitted = Instant::now();
        let submission = Arc::new(Submission { what, ticks, done: OnceLock::new() });
        let outcome = gpu.guarded(&submission.what, || {
            gpu.watch(submission.clone());
            let mut encoder = Encoder::new(gpu, self.receipts.as_mut());
            let encoded = encode(&mut encoder);
            let finished = submission.clone();
            let index = encoder.submit(&submission.what, move || _ = finished.done.set(Instant::now()));
            encoded.map(|()| index)
        });
        let index = outcome
            .inspect_err(|_| _ = submission.done.set(submitted))?
            .map_err(|cause| Error::Gpu(format!("the GPU failed: {cause} during {}", submission.what)))?;
        self.list.push_back(Flight { index, submission, submitted, is_typical: true });
        self.wait_until(gpu, MOST_IN_FLIGHT)
    }

    /// Waits until at most `left` submissions are in flight.
    pub fn wait_until(&mut self, gpu: &Gpu, left: usize) -> Result<()> {
        while let Some(flight) = self.list.front() {
            let Submission { what, ticks, done } = &*flight.submission;
            if done.get().is_none() {
                if self.list.len() <= left {
                    break;
                }
                let since = Instant::now();
                gpu.wait(Some(flight.index.clone()), what, || done.get().is_some())?;
                self.waited += since.elapsed();
            }
            if *ticks > 0 {
                let done = *done.get_or_init(Instant::now);
                let start = flight.submitted.max(self.landed.unwrap_or(flight.submitted));
                if flight.is_typical {
                    self.pacing.note_overlapped(*ticks, done.saturating_duration_since(start));
                }
                self.landed = Some(done);
            }
            self.list.pop_front();
        }
        Ok(())
    }
}
