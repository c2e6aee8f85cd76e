//! What `start(x)` stands for, and how it follows changes from outside.
//!
//! Resizing or overwriting a resource may rightly change what a check conserves. Only the readback buffers that
//! depend on such a resource get a new start, so the other checks miss nothing.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::Simulation;
use crate::data::Contents;
use crate::error::Result;
use crate::graph::flow;
use crate::ids::IdVec;
use crate::model::{DispatchSize, External, Model, PassKind, ResourceId, Role, Step, Var};
use crate::syntax::pipeline::Stage;

impl Simulation {
    /// Takes every readback buffer, as it is now, for its start.
    pub(super) async fn take_baseline(&mut self) -> Result<()> {
        let now = self.readings().await?.now;
        self.checks.readings.start = now.clone();
        self.checks.readings.now = now;
        self.checks.unstarted.clear();
        Ok(())
    }

    /// The start of each readback buffer that has one, by name.
    pub(super) fn baseline(&self) -> IndexMap<String, Contents> {
        let mut baseline = IndexMap::new();
        for id in self.readback_buffers() {
            if let Some(bytes) = self.checks.readings.start.get(&id)
                && self.is_state(id)
                && !self.checks.unstarted.contains(&id)
            {
                let resource = &self.model().resources[id];
                baseline.insert(resource.name.clone(), resource.holding(self.env.shapes[id], 0, bytes.clone()));
            }
        }
        baseline
    }

    /// Continues with the starts of an earlier build. The `changed` resources are new, or have a new shape or type.
    pub(super) async fn restore_baseline(
        &mut self,
        old: &IndexMap<String, Contents>,
        changed: &[ResourceId],
    ) -> Result<()> {
        self.take_baseline().await?;
        self.forget_starts_after(changed);
        self.measure_starts().await?;
        let affected = dependents(self.model(), changed);
        for id in self.readback_buffers() {
            if affected.contains(&id) || !self.is_state(id) {
                continue;
            }
            let resource = &self.pipeline.model().resources[id];
            match (old.get(&resource.name), self.checks.readings.start.get_mut(&id)) {
                (Some(old), Some(start)) if old.layout == resource.layout && old.bytes.len() == start.len() => {
                    start.clone_from(&old.bytes);
                }
                _ => _ = self.checks.unstarted.insert(id),
            }
        }
        Ok(())
    }

    /// The readback buffers that depend on `changed` take their start after the next tick.
    pub(super) fn forget_starts_after(&mut self, changed: &[ResourceId]) {
        for id in dependents(self.pipeline.model(), changed) {
            if self.pipeline.model().resources[id].readback {
                self.checks.unstarted.insert(id);
            }
        }
    }

    /// Finds the starts that checks are waiting for without running a tick, so that the next tick is tested too.
    ///
    /// The measuring passes run twice on a copy of the state. A buffer that comes out the same both times holds a
    /// measurement of that state, and not a running count.
    async fn measure_starts(&mut self) -> Result<()> {
        let pipeline = self.pipeline.clone();
        let model = pipeline.model();
        let (measuring, others) = split_measuring_steps(model);
        let mut wanted = started_buffers(model);
        wanted.retain(|&id| self.checks.unstarted.contains(&id) && is_measured_by(model, id, &measuring, &others));
        if wanted.is_empty() {
            return Ok(());
        }
        // With no memory for the copy, the starts are taken after the next tick.
        let Ok([first, second]) = self.measure_twice(others).await else { return self.engine.gpu.health() };
        for id in wanted {
            if first[&id] == second[&id] {
                self.checks.readings.start.insert(id, first[&id].clone());
                self.checks.unstarted.remove(&id);
            }
        }
        Ok(())
    }

    /// The readback buffers after each of two ticks on a copy of the state, with the `skipped` steps switched off.
    async fn measure_twice(&mut self, skipped: Vec<Step>) -> Result<[HashMap<ResourceId, Vec<u8>>; 2]> {
        let mut copy = self.duplicate().await?;
        copy.recorder.disabled.extend(skipped);
        copy.run_once(Stage::Tick).await?;
        let first = copy.readings().await?.now;
        copy.run_once(Stage::Tick).await?;
        let second = copy.readings().await?.now;
        Ok([first, second])
    }
}

/// The buffers that some check takes the `start` of.
fn started_buffers(model: &Model) -> HashSet<ResourceId> {
    let mut buffers = HashSet::new();
    for var in model.tests().flat_map(|test| test.formula.expr.vars()) {
        if let Var::External(External::Field { buffer, start: true, .. }) = var {
            buffers.insert(*buffer);
        }
    }
    buffers
}

/// The `changed` resources, and all whose contents may come to depend on them.
fn dependents(model: &Model, changed: &[ResourceId]) -> HashSet<ResourceId> {
    let mut passes_after: IdVec<ResourceId, _> = vec![Vec::new(); model.resources.len()].into();
    for pass in model.passes.iter().filter(|pass| matches!(pass.stage, Stage::Tick | Stage::Input)) {
        for used in pass.uses.iter().filter(|used| used.reads) {
            passes_after[used.view.resource].push(pass);
        }
        if let PassKind::Compute(_, DispatchSize::Over(view)) = &pass.kind {
            passes_after[view.resource].push(pass);
        }
    }
    let mut found = HashSet::new();
    let mut open = changed.to_vec();
    while let Some(id) = open.pop() {
        if found.insert(id) {
            let uses = passes_after[id].iter().flat_map(|pass| &pass.uses);
            open.extend(uses.filter(|used| used.writes).map(|used| used.view.resource));
        }
    }
    found
}

/// The steps of `tick` that always run and that `init` has too, and then the rest. The manual asks for the passes
/// that measure x to be in both stages.
fn split_measuring_steps(model: &Model) -> (Vec<Step>, Vec<Step>) {
    let in_init: HashSet<_> = model.stage(Stage::Init).iter().map(|&step| model.step_name(step)).collect();
    model.stage(Stage::Tick).iter().partition(|&&step| {
        let when = match step {
            Step::Pass(id) => &model.passes[id].when,
            Step::Loop(id) => &model.loops[id].when,
        };
        when.is_none() && in_init.contains(model.step_name(step))
    })
}

/// Whether the `measuring` steps fill `buffer` with no help from the `others`.
fn is_measured_by(model: &Model, buffer: ResourceId, measuring: &[Step], others: &[Step]) -> bool {
    let written = |steps: &[Step]| -> HashSet<ResourceId> {
        flow::touches(model, steps).filter(|(_, access)| access.writes).map(|(_, access)| access.resource).collect()
    };
    let written_by_others = written(others);
    let needs_others = flow::touches(model, measuring).any(|(_, access)| {
        model.resources[access.resource].role == Role::Transient && written_by_others.contains(&access.resource)
    });
    written(measuring).contains(&buffer) && !written_by_others.contains(&buffer) && !needs_others
}
