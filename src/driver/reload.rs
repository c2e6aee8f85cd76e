//! Taking up edited files, in two steps, so that a front end can ask before state is lost.

use super::Driver;
use crate::error::Result;
use crate::runtime::{Loader, Prepared};

impl Driver {
    /// Builds the pipeline with the values and row ids that the run has now. A watcher makes its builds with this.
    pub(crate) fn loader(&self) -> Loader {
        self.simulation.loader()
    }

    /// Holds a new build ready in place of any earlier one, and returns what accepting it would lose.
    pub(crate) async fn propose(&mut self, build: Result<Prepared>) -> Result<Vec<String>> {
        self.proposed = None;
        let prepared = self.simulation.refresh(build?).await?;
        let losses = self.simulation.losses_to(&prepared.pipeline);
        self.proposed = Some(prepared);
        Ok(losses)
    }

    /// Swaps the proposed build in. It returns how many GPU pipelines were compiled for that, or `None` if nothing
    /// was proposed. On an error, the old pipeline runs on.
    pub(crate) async fn accept(&mut self) -> Result<Option<usize>> {
        let Some(prepared) = self.proposed.take() else { return Ok(None) };
        // The user may have changed a value while deciding.
        let prepared = self.simulation.refresh(prepared).await?;
        let compiled = prepared.kernels.compiled;
        self.simulation.adopt(prepared).await?;
        Ok(Some(compiled))
    }

    pub(crate) fn decline(&mut self) {
        self.proposed = None;
    }
}
