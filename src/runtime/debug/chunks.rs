//! Checked ticks that have a long `while` loop.
//!
//! A finding is explained from a recording of the whole tick, which has every round that `max` allows. So such a tick
//! is first run in chunks, as it is without checks, and only if that finds something is it taken back and run whole.

use crate::error::Result;
use crate::plan::Place;
use crate::runtime::Simulation;
use crate::shader::debug::memory::HEADER_WORDS;
use crate::syntax::pipeline::Stage;

impl Simulation {
    pub(in crate::runtime) fn checks_in_chunks(&self) -> bool {
        let mut loops = self.model().loops.iter();
        self.is_debugging() && loops.any(|it| it.stage == Stage::Tick && it.flag.is_some()) && !self.has_prints()
    }

    pub(in crate::runtime) async fn run_checked_tick(&mut self) -> Result<()> {
        let tick = self.env.tick;
        let caches_were_stale = self.recorder.caches_are_stale;
        self.recorder.pause_in_long_loops(true);
        let batch = self.record_batch(1);
        self.recorder.pause_in_long_loops(false);
        if !self.recorder.is_paused() {
            return self.run_checked_batch(batch?).await;
        }
        batch?;
        let start = self.recorder.recording.debug.stage_starts[0].clone();
        self.back_up(Stage::Tick, &start.sides).await?;

        self.recorder.pause_in_long_loops(true);
        let is_clean = self.run_chunks().await;
        self.recorder.pause_in_long_loops(false);
        if is_clean? {
            return Ok(());
        }
        self.restore_backup().await?;
        self.env.tick = tick;
        self.recorder.sides = start.sides;
        self.recorder.counts = start.counts;
        self.recorder.serials = start.serials;
        self.recorder.caches_are_stale = caches_were_stale;
        let batch = self.record_batch(1)?;
        self.run_checked_batch(batch).await
    }

    /// Runs the paused recording and the rest of its tick. It gives up, and returns `false`, at the first finding.
    async fn run_chunks(&mut self) -> Result<bool> {
        let name = format!("tick {}", self.env.tick);
        let mut rest = None;
        loop {
            self.warn_of_short_regions();
            self.engine.write(Place::Debug, &[0; 4 * HEADER_WORDS])?;
            self.submit(Stage::Tick, name.clone(), 0, self.runs_pass_by_pass()).await?;
            if self.read_outcome().await?.header.failed_dispatch().is_some() {
                return Ok(false);
            }
            if !self.resume_if_paused().await? {
                break;
            }
            rest = Some(self.record_batch(1)?);
        }
        self.has_ticked = true;
        if let Some(batch) = rest {
            self.finish_batch(batch).await?;
        }
        Ok(true)
    }
}
