//! Mistakes that only the GPU can see, of which it leaves word in the first vector of `Place::Control`.

use super::Simulation;
use crate::diagnostic::Problems;
use crate::error::Result;
use crate::model::PassId;

impl Simulation {
    /// `validate_indirect.wgsl` writes the first two words, and `fused.wgsl` the third.
    pub(super) fn fail_on_faults(&self, [skipped, count, overreaching, _]: [u32; 4]) -> Result<()> {
        let passes = &self.model().passes;
        let mut problems = Problems::default();
        if count > 0 {
            let pass = &passes[PassId(skipped as usize)];
            let limit = self.engine.limits().workgroups;
            let message = format!(
                "pass \"{}\" was skipped: its indirect count of {count} is over this adapter's limit of {limit}",
                pass.name
            );
            problems.error(pass.span, message).help("spread the workgroups over two axes");
        }
        if let Some(id) = overreaching.checked_sub(1) {
            let pass = &passes[PassId(id as usize)];
            let message = format!("pass \"{}\" read farther than its `reach`, so its results are wrong", pass.name);
            problems.error(pass.span, message).help("raise `reach`, or leave it out. `--debug` shows the read");
        }
        self.pipeline.fail_on_errors(&problems)
    }

    /// For what hands out the state. A fused loop that broke its promise has left wrong values there.
    pub(crate) async fn check_fused_loops(&mut self) -> Result<()> {
        if !self.recorder.fusions.is_empty() {
            self.loops().await?;
        }
        Ok(())
    }
}
