//! Ending a run on the first tick after which an expression holds.
//!
//! The expression is tested beside the checks, from the same history, and the run goes back to that tick in the same
//! way. [`Error::UntilReached`] then leaves every loop on the way out, as a failed check does.

use super::{Loader, Readings, Simulation};
use crate::error::{Error, Result};
use crate::model::{Env, External, Model, Var};

#[derive(Clone, Default)]
pub(super) struct Until {
    /// Whether it held after the latest tick. It ends the run again only once it has been false.
    holds: bool,
    /// The number of ticks that had run when it last came true.
    reached_at: Option<u64>,
    /// Whether the run has yet to stop for that.
    is_pending: bool,
    /// Whether a field that it reads has been NaN, which is told once.
    has_met_nan: bool,
    warning: Option<String>,
}

impl Until {
    /// Call this with the state after each tick.
    pub fn test(&mut self, model: &Model, env: &Env, readings: &Readings) {
        let Some(until) = &model.until else { return };
        let holds = until.formula.expr.holds(env, &|external| readings.get(external));
        if holds && !self.holds {
            self.reached_at = Some(env.tick);
            self.is_pending = true;
        }
        self.holds = holds;
        if holds || self.has_met_nan {
            return;
        }
        for var in until.formula.expr.vars() {
            if let Var::External(field @ External::Field { name, .. }) = var
                && readings.get(field).is_nan()
            {
                self.has_met_nan = true;
                self.warning = Some(format!(
                    "`{name}` is NaN after {} ticks, so `{}` may never come true; `--debug` finds where a NaN is made",
                    env.tick, until.text
                ));
            }
        }
    }

    pub fn is_pending(&self) -> bool {
        self.is_pending
    }

    /// The tick to stop at, once.
    pub fn take_pending(&mut self) -> Option<u64> {
        if std::mem::take(&mut self.is_pending) { self.reached_at } else { None }
    }

    /// What is left of it when `old` is reloaded as `new`.
    pub fn carried(&self, old: &Model, new: &Model) -> Self {
        let [before, after] = [old, new].map(|model| model.until.as_ref().map(|until| &until.text));
        if before == after { self.clone() } else { Self::default() }
    }
}

impl Loader {
    /// Ends the run just after the first tick that makes `expression` true, in place of the pipeline's own `until`.
    /// With `"false"`, nothing ends it.
    pub fn until(mut self, expression: &str) -> Self {
        self.settings.until = Some(expression.into());
        self
    }
}

impl Simulation {
    /// Whether the latest tick made the pipeline's `until` true. [`Self::step`] returns just after such a tick.
    pub fn until_reached(&self) -> bool {
        self.checks.until.reached_at == Some(self.ticks())
    }

    /// As [`Self::set_until`], but it never blocks.
    pub(crate) async fn set_until_async(&mut self, expression: Option<&str>) -> Result<()> {
        let mut loader = self.loader();
        loader.settings.until = expression.map(String::from);
        if loader.settings.until != self.pipeline.loader().settings.until {
            self.adopt(loader.load()?.prepare(&self.engine.gpu).await?).await?;
        }
        self.checks.until = Until::default();
        Ok(())
    }

    pub(crate) fn take_until_warning(&mut self) -> Option<String> {
        self.checks.until.warning.take()
    }

    /// Takes the run back to the tick that made `until` true, if there is one that it has not stopped for.
    pub(super) async fn stop_at_until(&mut self) -> Result<()> {
        let Some(ticks) = self.checks.until.take_pending() else { return Ok(()) };
        self.checks.skip_untested();
        if self.ticks() > ticks {
            self.go_back_to(ticks).await?;
        }
        let expression = self.model().until.as_ref().map(|until| until.text.clone()).unwrap_or_default();
        Err(Error::UntilReached { expression, ticks })
    }
}

/// To a caller of the public API, reaching `until` is no error.
pub fn allow_until(outcome: Result<()>) -> Result<()> {
    match outcome {
        Err(Error::UntilReached { .. }) => Ok(()),
        other => other,
    }
}
