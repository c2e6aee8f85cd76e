//! Running ticks, many in each submission.

use std::time::Duration;

use super::checkpoint::FEWEST_TICKS_AHEAD;
use super::{Simulation, allow_until};
use crate::error::{Error, Result};
use crate::gpu::Timings;
use crate::platform::Instant;
use crate::syntax::pipeline::Stage;

/// A submission stops taking more ticks at this many commands, or bytes of history.
const FULL_COMMANDS: usize = 2048;
const FULL_HISTORY: usize = 4 << 20;

/// Ticks that have been recorded and are ready to submit.
pub(super) struct Batch {
    first: u64,
    pub ticks: u32,
    /// Where the commands of its last tick begin, if that tick may be much slower than those before.
    pub new_work: Option<usize>,
    /// The error that kept the tick after these from being recorded.
    pub error: Option<Error>,
}

impl Batch {
    pub fn name(&self) -> String {
        name_of(self.first, self.ticks)
    }
}

/// How messages name some ticks.
fn name_of(first: u64, ticks: u32) -> String {
    if ticks > 1 { format!("ticks {first} to {}", first + u64::from(ticks) - 1) } else { format!("tick {first}") }
}

impl Simulation {
    /// As [`Self::step`], but it never blocks.
    pub async fn step_async(&mut self, ticks: u32) -> Result<()> {
        allow_until(self.advance(ticks.into()).await)?;
        allow_until(self.settle_checks().await)
    }

    /// The number of ticks run so far.
    pub fn ticks(&self) -> u64 {
        self.env.tick
    }

    /// As [`Self::step`], but the last ticks may still be untested when it returns. Call [`Self::settle_checks`]
    /// before anything else looks at the state or changes it.
    pub(crate) async fn advance(&mut self, ticks: u64) -> Result<()> {
        if self.has_failed() {
            return self.settle_checks().await;
        }
        if ticks > 0 {
            self.return_to_stage_start()?;
        }
        let end = self.env.tick.saturating_add(ticks);
        let started = Instant::now();
        let waited_before = self.engine.waited();
        while self.env.tick < end {
            let left = end - self.env.tick;
            if self.checks.awaits_start() || !self.prepare_to_run_ahead(left).await? || self.runs_pass_by_pass() {
                self.run_batch(1).await?;
                self.settle_checks().await?;
            } else {
                self.run_batch(left.min(self.engine.batch().into())).await?;
                self.poll_checks().await?;
            }
        }
        self.session.cpu_time += started.elapsed().saturating_sub(self.engine.waited() - waited_before);
        Ok(())
    }

    /// How many ticks to ask for at a time, for a caller that wants both full speed and to stay responsive.
    pub(crate) fn stride(&self) -> u64 {
        if self.runs_pass_by_pass() { 1 } else { FEWEST_TICKS_AHEAD.max(self.engine.batch().into()) }
    }

    /// The time spent on ticks so far, not counting waits for the GPU.
    pub(crate) fn cpu_time(&self) -> Duration {
        self.session.cpu_time
    }

    /// Runs one tick so that each step can be timed. Each pause in it adds to the list.
    pub(super) async fn submit_timed_tick(&mut self) -> Result<Vec<Timings>> {
        self.return_to_stage_start()?;
        let mut timings = Vec::new();
        loop {
            let batch = self.record_batch(1)?;
            let name = name_of(batch.first, 1);
            timings.push(
                self.engine.submit_timed(self.pipeline.model(), &self.recorder.recording, name, batch.ticks).await?,
            );
            if !self.resume_if_paused().await? {
                self.finish_batch(batch).await?;
                return Ok(timings);
            }
        }
    }

    /// The first tick and slow ones are submitted pass by pass, so that a hang can be blamed on one.
    pub(super) fn runs_pass_by_pass(&self) -> bool {
        !self.has_ticked
            || self.engine.is_slow()
            || self.session.trace.is_some()
            || self.has_prints()
            || !self.session.captures.is_empty()
    }

    /// Submits at most `most` ticks.
    pub(super) async fn run_batch(&mut self, most: u64) -> Result<()> {
        if self.checks_in_chunks() {
            return self.run_checked_tick().await;
        }
        let batch = self.record_batch(most)?;
        if self.is_debugging() {
            return self.run_checked_batch(batch).await;
        }
        if self.recorder.is_paused() {
            return self.run_paused_batch(batch).await;
        }
        match batch.new_work {
            Some(start) if batch.ticks > 1 && !self.runs_pass_by_pass() => {
                self.submit_last_alone(&batch, start).await?
            }
            new_work => {
                if new_work.is_some() {
                    self.engine.restart_pacing();
                }
                self.submit(Stage::Tick, name_of(batch.first, batch.ticks), batch.ticks, self.runs_pass_by_pass())
                    .await?;
            }
        }
        self.finish_batch(batch).await?;
        self.has_ticked = true;
        Ok(())
    }

    /// Submits a batch that is followed by the start of a tick that paused in a loop, and then the rest of that tick.
    async fn run_paused_batch(&mut self, mut batch: Batch) -> Result<()> {
        let started = Instant::now();
        let ticks = batch.ticks + 1;
        let mut name = name_of(batch.first, ticks);
        loop {
            self.submit(Stage::Tick, name, 0, self.runs_pass_by_pass()).await?;
            let has_more = self.resume_if_paused().await?;
            self.finish_batch(batch).await?;
            if !has_more {
                break;
            }
            batch = self.record_batch(1)?;
            name = name_of(batch.first, 1);
        }
        self.engine.note_time(ticks, started.elapsed());
        self.has_ticked = true;
        Ok(())
    }

    /// The last tick, whose commands begin at `start`, gets a submission of its own, so that it is timed on its own.
    async fn submit_last_alone(&mut self, batch: &Batch, start: usize) -> Result<()> {
        let model = self.pipeline.model();
        let recording = &self.recorder.recording;
        let earlier = batch.ticks - 1;
        self.engine.submit(model, recording, 0..start, name_of(batch.first, earlier), earlier).await?;
        self.engine.restart_pacing();
        let name = name_of(batch.first + u64::from(earlier), 1);
        self.engine.submit(model, recording, start..recording.commands.len(), name, 1).await
    }

    pub(super) fn record_batch(&mut self, most: u64) -> Result<Batch> {
        let mut batch = Batch { first: self.env.tick, ticks: 0, new_work: None, error: None };
        self.recorder.recording.clear();
        while u64::from(batch.ticks) < most {
            let start = self.recorder.recording.commands.len();
            if let Err(error) = self.record(Stage::Tick) {
                batch.error = Some(error);
                break;
            }
            if self.recorder.is_paused() {
                break;
            }
            self.env.tick += 1;
            batch.ticks += 1;
            self.append_checked_bytes();
            let recording = &self.recorder.recording;
            if self.engine.is_new_work(recording, start) {
                batch.new_work = Some(start);
                break;
            }
            if recording.commands.len() >= FULL_COMMANDS || recording.history_bytes >= FULL_HISTORY {
                break;
            }
        }
        self.engine.upload(self.pipeline.model(), &self.recorder.recording)?;
        Ok(batch)
    }

    pub(super) async fn finish_batch(&mut self, batch: Batch) -> Result<()> {
        self.fetch_history(batch.first, batch.ticks).await?;
        let Some(error) = batch.error else { return Ok(()) };
        // A check that failed in an earlier tick is where the run really ended.
        self.settle_checks().await?;
        Err(error)
    }
}
