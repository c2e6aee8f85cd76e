//! Finds the pass that broke a check.
//!
//! A check reads what a few passes measure, such as a total, and the fault is usually in one of the others. So the
//! failed tick is run again on copies of the state, each time with the measuring passes and only the first few of the
//! rest. The pass to blame is one before which the check holds, and after which it does not.

use std::collections::HashSet;

use super::Simulation;
use crate::error::{CheckFailure, Result};
use crate::graph::accesses;
use crate::model::{Check, External, Model, PassId, PassKind, ResourceId, Role, Step, Var};
use crate::syntax::pipeline::Stage;

impl Simulation {
    /// `None` if the tick cannot be run again, or no one pass is to blame. Nothing about this simulation changes.
    pub(super) async fn name_culprit(&mut self, failure: &CheckFailure) -> Result<Option<String>> {
        let pipeline = self.pipeline.clone();
        let check = pipeline.model().checks.iter().find(|check| check.name == failure.name);
        let (Some(check), Some(tick)) = (check, failure.ticks.checked_sub(1)) else { return Ok(None) };
        // It is boxed because running a tick may settle the checks, which leads back here.
        let culprit = Box::pin(self.blame(check, tick)).await;
        // There may be no memory for the copies, and the failure is worth reporting all the same.
        self.engine.gpu.health()?;
        Ok(culprit.unwrap_or(None).map(|id| pipeline.model().passes[id].name.clone()))
    }

    async fn blame(&mut self, check: &Check, tick: u64) -> Result<Option<PassId>> {
        let Some(mut before) = self.copy_at(tick).await? else { return Ok(None) };
        let pipeline = self.pipeline.clone();
        let model = pipeline.model();
        let mut passes = model.leaves(model.stage(Stage::Tick));
        passes.retain(|&id| !self.recorder.disabled.contains(&Step::Pass(id)));
        let measuring = measuring_passes(model, check, &passes);
        let suspects: Vec<_> = passes.iter().copied().filter(|id| !measuring.contains(id)).collect();

        if self.holds_without(&mut before, check, &[]).await? {
            return Ok(None);
        }
        if !self.holds_without(&mut before, check, &suspects).await? {
            return Ok(sole_writer(model, &measuring, &suspects));
        }
        // The check holds with the first `sound` suspects, and fails with the first `broken`.
        let mut sound = 0;
        let mut broken = suspects.len();
        while broken - sound > 1 {
            let middle = sound.midpoint(broken);
            if self.holds_without(&mut before, check, &suspects[middle..]).await? {
                sound = middle;
            } else {
                broken = middle;
            }
        }
        Ok(suspects.get(sound).copied())
    }

    /// Whether the check holds after one tick from `before`, with some passes switched off.
    async fn holds_without(&self, before: &mut Self, check: &Check, left_out: &[PassId]) -> Result<bool> {
        let mut trial = before.duplicate().await?;
        trial.recorder.disabled.extend(left_out.iter().map(|&id| Step::Pass(id)));
        trial.run_batch(1).await?;
        let now = trial.readings().await?.now;
        let readings = self.readings_of(self.readback_buffers().iter().map(|id| now[id].clone()));
        Ok(check.test.formula.expr.holds(&trial.env, &|it| readings.get(it)))
    }
}

/// The passes that write only what the check reads, or transients on the way to that.
fn measuring_passes(model: &Model, check: &Check, passes: &[PassId]) -> HashSet<PassId> {
    let mut measures = HashSet::new();
    for var in check.test.formula.expr.vars() {
        if let Var::External(External::Field { buffer, .. }) = var {
            measures.insert(*buffer);
        }
    }
    let is_transient = |id: ResourceId| model.resources[id].role == Role::Transient;
    let mut measuring = HashSet::new();
    // A transient is written before it is read, so going backwards meets its readers first.
    for &pass in passes.iter().rev() {
        let accesses = accesses(model, Step::Pass(pass));
        let written = || accesses.iter().filter(|access| access.writes).map(|access| access.resource);
        let is_scratch = |id: ResourceId| is_transient(id) || model.resources[id].role == Role::Cache;
        if written().any(|id| measures.contains(&id)) && written().all(|id| measures.contains(&id) || is_scratch(id)) {
            measuring.insert(pass);
            measures.extend(accesses.iter().map(|access| access.resource).filter(|&id| is_transient(id)));
        }
    }
    measuring
}

/// For a check that fails with the measuring passes alone: the only one of those that has a shader. If that reads
/// what other passes write, it may only be showing what they did in an earlier tick.
fn sole_writer(model: &Model, measuring: &HashSet<PassId>, others: &[PassId]) -> Option<PassId> {
    let mut shaders = measuring.iter().copied().filter(|&id| !matches!(model.passes[id].kind, PassKind::Clear(_)));
    let (Some(only), None) = (shaders.next(), shaders.next()) else { return None };
    let is_written_by_others = |resource: ResourceId| {
        let mut all = others.iter().flat_map(|&other| accesses(model, Step::Pass(other)));
        all.any(|access| access.writes && access.resource == resource)
    };
    let depends_on_others =
        accesses(model, Step::Pass(only)).iter().any(|it| it.reads && is_written_by_others(it.resource));
    (!depends_on_others).then_some(only)
}
