//! Checked runs.
//!
//! Before each submission, what its stage writes is copied; after it, the debugger's buffer is read. If a shader found
//! something, the copy is put back and the same commands are run again: once with more logging, to explain the
//! finding, and once up to the failed pass, where the run stops. The copy is then that of the start of the failed tick,
//! to which the run returns before it goes on.

mod chunks;
mod messages;
mod prints;
mod replay;
mod shadows;

use std::collections::HashSet;

use replay::Backup;

use super::ticks::Batch;
use super::{Loader, Simulation};
use crate::diagnostic::{Finding, Print};
use crate::error::{Error, Result};
use crate::model::{PassId, ResourceId, Step};
use crate::plan::{CheckedDispatch, Side, SlotId, StageStart};
use crate::shader::debug::Storage;
use crate::syntax::pipeline::Stage;

#[derive(Default)]
pub(super) struct Debugger {
    backup: Option<Backup>,
    /// Set while the run stands in the middle of a stage.
    stop: Option<Stop>,
    /// A finding in `init`, or in the inputs that follow it at once, which is reported when the checks are next settled.
    held: Option<Box<Finding>>,
    /// The latest finding in `frame`. It is not reported again, so that frames can still be drawn.
    in_frame: Option<Box<Finding>>,
    prints: Vec<Print>,
    warnings: Vec<String>,
    /// The regions whose shadows are known not to fit.
    short_regions: HashSet<(PassId, usize)>,
}

struct Stop {
    finding: Box<Finding>,
    stage: Stage,
    /// The slots whose contents at the start of the stage are in the backup, with their sides then.
    slots: Vec<(SlotId, Side)>,
}

/// A finding, with the simulation back at the start of the run of the stage that it was in.
struct Found {
    finding: Box<Finding>,
    stage: Stage,
    dispatch: CheckedDispatch,
    start: StageStart,
}

impl Debugger {
    pub fn new(warnings: Vec<String>) -> Self {
        Self { warnings, ..Self::default() }
    }

    /// Takes over what has not been handed out yet, from the debugger of the simulation that this one replaces.
    pub fn take_over(&mut self, old: &mut Self) {
        self.prints.splice(..0, old.prints.drain(..));
        old.warnings.retain(|warning| !self.warnings.contains(warning));
        self.warnings.splice(..0, old.warnings.drain(..));
    }

    pub fn holds_finding(&self) -> bool {
        self.held.is_some()
    }

    pub fn is_stopped_in(&self, stage: Stage) -> bool {
        self.stop.as_ref().is_some_and(|stop| stop.stage == stage)
    }

    /// Fails with the finding that was held back, if there is one.
    pub fn release(&mut self) -> Result<()> {
        self.held.take().map_or(Ok(()), |finding| Err(Error::Finding(finding)))
    }

    /// Keeps a finding until the checks are next settled, so that there is a simulation to look at. Other errors pass.
    pub fn hold(&mut self, outcome: Result<()>) -> Result<()> {
        let Err(Error::Finding(finding)) = outcome else { return outcome };
        self.held = Some(finding);
        Ok(())
    }
}

impl Loader {
    /// Checks every shader as it runs, as `run --debug` does. The first mistake is an [`Error::Finding`].
    pub fn debug(mut self, on: bool) -> Self {
        self.settings.debug = on;
        self
    }
}

impl Simulation {
    /// As [`Self::set_debug`], but it never blocks.
    pub async fn set_debug_async(&mut self, on: bool) -> Result<()> {
        if on == self.is_debugging() {
            return Ok(());
        }
        self.settle_checks().await?;
        let prepared = self.loader().debug(on).load()?.prepare(&self.engine.gpu).await?;
        self.adopt(prepared).await
    }

    /// Whether its shaders are checked as they run.
    pub fn is_debugging(&self) -> bool {
        self.recorder.is_debugging()
    }

    /// What shaders have given to `print` since the last call, as if their threads had run one after the other.
    pub fn take_prints(&mut self) -> Vec<Print> {
        std::mem::take(&mut self.debugger.prints)
    }

    /// What could not be checked on this adapter, and where `print` passed its limit, since the last call.
    pub fn take_debug_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.debugger.warnings)
    }

    /// The finding that the run is stopped at, or else the one in `frame`.
    pub(crate) fn finding(&self) -> Option<&Finding> {
        self.debugger.stop.as_ref().map(|stop| &*stop.finding).or(self.debugger.in_frame.as_deref())
    }

    pub(crate) fn hold_finding(&mut self, outcome: Result<()>) -> Result<()> {
        self.debugger.hold(outcome)
    }

    /// Runs the uploaded recording of a stage other than `tick`.
    pub(super) async fn run_checked(&mut self, stage: Stage) -> Result<()> {
        // A frame that shows a stopped run must leave the backup alone, and has nothing new to report.
        if stage == Stage::Frame && self.finding().is_some() {
            return self.engine.submit_frame(self.pipeline.model(), &self.recorder.recording).await;
        }
        let what = format!("`{}`", stage.name());
        match self.submit_checked(stage, &what, 0, stage == Stage::Init).await? {
            Some(found) => self.stop_at(found).await,
            None => Ok(()),
        }
    }

    /// Submits a batch of ticks that has been recorded and uploaded.
    pub(super) async fn run_checked_batch(&mut self, mut batch: Batch) -> Result<()> {
        if batch.new_work.is_some() {
            self.engine.restart_pacing();
        }
        let found = self.submit_checked(Stage::Tick, &batch.name(), batch.ticks, self.runs_pass_by_pass()).await?;
        self.has_ticked = true;
        let Some(found) = found else { return self.finish_batch(batch).await };
        batch.ticks = found.dispatch.stage_run as u32;
        batch.error = None;
        self.finish_batch(batch).await?;
        // A check that failed in an earlier tick is where the run really ended.
        self.settle_checks().await?;
        self.stop_at(found).await
    }

    /// Runs the failed stage up to the failed pass, and fails with the finding. A frame is drawn to its end.
    async fn stop_at(&mut self, found: Found) -> Result<()> {
        let Found { finding, stage, dispatch, start } = found;
        if stage == Stage::Frame {
            self.run_commands(stage, 0..self.recorder.recording.commands.len()).await?;
            self.debugger.in_frame = Some(finding.clone());
            return Err(Error::Finding(finding));
        }
        let slots = self.back_up(stage, &start.sides).await?;
        self.run_commands(stage, start.command..dispatch.commands.start).await?;
        self.recorder.sides = dispatch.sides;
        self.debugger.stop = Some(Stop { finding: finding.clone(), stage, slots });
        Err(Error::Finding(finding))
    }

    /// Must come before anything runs or changes the state. A run that stopped in `init` cannot go on.
    pub(super) fn return_to_stage_start(&mut self) -> Result<()> {
        match &self.debugger.stop {
            None => {}
            Some(Stop { stage: Stage::Init, finding, .. }) => return Err(Error::Finding(finding.clone())),
            Some(_) => {
                self.swap_with_stage_start();
                self.debugger.stop = None;
                self.recorder.caches_are_stale = true;
            }
        }
        Ok(())
    }

    /// Whether a run of `input` would do anything. A pointer that only hovers should leave a stopped run as it is.
    pub(super) fn input_has_work(&self) -> bool {
        let model = self.model();
        let runs = |step: &Step| match *step {
            Step::Pass(id) => model.passes[id].when.as_ref().is_none_or(|when| when.is_true(&self.env)),
            Step::Loop(_) => true,
        };
        model.stage(Stage::Input).iter().any(runs)
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.debugger.stop.is_some()
    }

    /// Exchanges the state of a stopped run with that at the start of its stage. Doing so twice changes nothing.
    pub(super) fn swap_with_stage_start(&mut self) {
        let (Some(stop), Some(backup)) = (&mut self.debugger.stop, &mut self.debugger.backup) else { return };
        self.engine.swap_memory(&mut backup.engine, stop.slots.iter().map(|(slot, _)| *slot));
        for (slot, side) in &mut stop.slots {
            std::mem::swap(side, &mut self.recorder.sides[*slot]);
        }
    }

    /// Whether some shader prints. Each tick then has a submission of its own, and with it the whole log.
    pub(super) fn has_prints(&self) -> bool {
        self.recorder.checked.iter().flatten().flatten().any(|instrumented| instrumented.prints())
    }

    /// Says once for each region if races are looked for in only a part of it.
    fn warn_of_short_regions(&mut self) {
        for dispatch in &self.recorder.recording.debug.dispatches {
            let Some(instrumented) = self.recorder.instrumented(dispatch.pass) else { continue };
            for &number in &dispatch.short_regions {
                if !self.debugger.short_regions.insert((dispatch.pass, number)) {
                    continue;
                }
                let region = &instrumented.regions[number];
                let cells = u64::from(dispatch.parameters.regions[number].race_cells);
                let extent = match region.storage {
                    Storage::Workgroup { .. } => format!("the first {} workgroups", cells / region.cell_count(0)),
                    _ => format!("its first {cells} cells"),
                };
                self.debugger.warnings.push(format!(
                    "in pass \"{}\", races on `{}` are looked for only in {extent}, for lack of room",
                    self.pipeline.model().passes[dispatch.pass].name,
                    region.name
                ));
            }
        }
    }

    /// The resource that a use of the pass is of, with the size of the part that the dispatch had of it.
    fn used_grid(&self, dispatch: &CheckedDispatch, use_index: usize) -> (ResourceId, [u32; 3]) {
        let id = self.model().passes[dispatch.pass].uses[use_index].view.resource;
        (id, dispatch.parts[use_index].size(&self.model().resources[id], self.env.shapes[id]))
    }
}
