//! Submissions that the GPU has not finished, and the back-pressure that keeps them few.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::Gpu;
use super::deadline::Submission;
use super::encoder::{EncodeResult, Encoder};
use super::outbox::Receipt;
use super::pacing::Pacing;
use super::pass_counter::PassCounter;
use crate::error::{Error, Result};
use crate::platform::Instant;

/// Enough to keep the GPU busy while the next one is recorded, where each batch of ticks is followed by a download.
const MOST_IN_FLIGHT: usize = 4;

struct InFlight {
    receipt: Receipt,
    submission: Arc<Submission>,
    submitted: Instant,
    /// Whether its time says anything about the ticks to come.
    is_typical: bool,
}

#[derive(Default)]
pub struct Submissions {
    /// The oldest first.
    in_flight: VecDeque<InFlight>,
    /// When the last submission with ticks in it was seen to have finished.
    last_finished: Option<Instant>,
    pub pacing: Pacing,
    pass_counter: Option<PassCounter>,
    /// All the time so far in which the CPU waited for the GPU.
    pub waited: Duration,
}

impl Submissions {
    /// For a pipeline with so many passes.
    pub fn new(gpu: &Gpu, passes: usize) -> Result<Self> {
        let mut submissions = Self { pacing: Pacing::new(passes), ..Self::default() };
        if gpu.counts_passes {
            submissions.pass_counter = Some(gpu.guarded("start-up", || PassCounter::new(gpu))?.map_err(Error::Gpu)?);
        }
        Ok(submissions)
    }

    /// How many ticks the next submission should hold.
    pub fn batch(&self) -> u32 {
        self.pacing.batch(self.in_flight.iter().map(|entry| entry.submission.ticks).max().unwrap_or(0))
    }

    /// Goes back to one tick a submission, until one that is submitted after this call has been timed.
    pub fn restart_pacing(&mut self) {
        self.pacing.restart();
        for entry in &mut self.in_flight {
            entry.is_typical = false;
        }
    }

    /// Call this before [`Self::submit`].
    pub async fn wait_to_submit(&mut self, gpu: &Gpu) -> Result<()> {
        if gpu.has_short_deadline() {
            // A call into the driver may wait for the last submission and then for its own, with no sign between
            // them, and the last one would be blamed.
            self.wait_until(gpu, 0).await?;
        }
        Ok(())
    }

    /// `ticks` counts those that end in this submission.
    pub fn submit(
        &mut self,
        gpu: &Gpu,
        what: String,
        ticks: u32,
        encode: impl FnOnce(&mut Encoder) -> EncodeResult,
    ) -> Result<()> {
        let submitted = Instant::now();
        let submission = Arc::new(Submission { what, ticks, done: OnceLock::new() });
        let outcome = gpu.guarded(&submission.what, || {
            gpu.watch(submission.clone());
            let mut encoder = Encoder::new(gpu, self.pass_counter.as_mut());
            let encoded = encode(&mut encoder);
            let finished = submission.clone();
            let waiters = gpu.waiters.clone();
            let receipt = encoder.submit(&submission.what, move || {
                _ = finished.done.set(Instant::now());
                waiters.wake_all();
            });
            encoded.map(|()| receipt)
        });
        if outcome.is_err() {
            // It will never call back, and must not be blamed for the time of later work.
            _ = submission.done.set(submitted);
        }
        let receipt =
            outcome?.map_err(|cause| Error::Gpu(format!("the GPU failed: {cause} during {}", submission.what)))?;
        self.in_flight.push_back(InFlight { receipt, submission, submitted, is_typical: true });
        Ok(())
    }

    /// Whether the latest one is still in the outbox.
    pub fn awaits_flush(&self) -> bool {
        self.in_flight.back().is_some_and(|latest| matches!(latest.receipt, Receipt::Waiting(_)))
    }

    pub fn flush(&mut self, gpu: &Gpu) -> Result<()> {
        if let Some(latest) = self.in_flight.back_mut()
            && let Receipt::Waiting(count) = latest.receipt
            && let Some(index) = gpu.guarded(&latest.submission.what, || gpu.flush_outbox(count))?
        {
            latest.receipt = Receipt::Submitted(index);
        }
        Ok(())
    }

    /// Waits while the CPU is too far ahead of the GPU.
    pub async fn throttle(&mut self, gpu: &Gpu) -> Result<()> {
        self.wait_until(gpu, MOST_IN_FLIGHT).await
    }

    /// Waits until at most `left` submissions are in flight.
    pub async fn wait_until(&mut self, gpu: &Gpu, left: usize) -> Result<()> {
        while let Some(oldest) = self.in_flight.front() {
            let Submission { what, ticks, done } = &*oldest.submission;
            if done.get().is_none() {
                if self.in_flight.len() <= left {
                    break;
                }
                let since = Instant::now();
                let index = if let Receipt::Submitted(index) = &oldest.receipt { Some(index.clone()) } else { None };
                gpu.wait(index, what, || done.get().is_some()).await?;
                self.waited += since.elapsed();
            }
            if *ticks > 0 {
                let done = *done.get_or_init(Instant::now);
                let start = oldest.submitted.max(self.last_finished.unwrap_or(oldest.submitted));
                if oldest.is_typical {
                    self.pacing.note_overlapped(*ticks, done.saturating_duration_since(start));
                }
                self.last_finished = Some(done);
            }
            self.in_flight.pop_front();
        }
        Ok(())
    }
}
