//! Moves state into a newly built pipeline. Reloading and loading a snapshot both go through here.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{HeldKeys, LatestEvents, LoopReport, Pipeline, Simulation};
use crate::data::{self, Contents, Misfits, Outline};
use crate::error::Result;
use crate::model::{Input, ResourceId};

/// All of a run's state but its resources and uniforms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunState {
    pub ticks: u64,
    pub seed: u32,
    pub input: Input,
    pub loops: IndexMap<String, LoopReport>,
    pub disabled: Vec<String>,
    #[serde(default, skip_serializing_if = "HeldKeys::is_empty")]
    pub held_keys: HeldKeys,
    #[serde(default, skip_serializing_if = "LatestEvents::is_empty")]
    pub latest_events: LatestEvents,
}

pub type Outlines = IndexMap<String, Outline>;

/// The outline of each resource in the pipeline's state, by name.
pub fn outlines(pipeline: &Pipeline) -> Outlines {
    let model = pipeline.model();
    let outline =
        |&id: &ResourceId| (model.resources[id].name.clone(), model.resources[id].outline(model.env.shapes[id]));
    pipeline.plan().state.iter().map(outline).collect()
}

/// What of the `old` state has no place in `new`, and why.
pub fn losses(old: &Outlines, new: &Pipeline) -> Vec<String> {
    let outlines = outlines(new);
    let mut losses = Vec::new();
    for (name, old) in old {
        let reasons = match outlines.get(name) {
            Some(new) => data::losses(old, new),
            None if new.model().resource(name).is_ok() => vec!["is no longer kept from tick to tick".into()],
            None => vec!["is no longer declared".into()],
        };
        losses.extend(reasons.into_iter().map(|reason| format!("`{name}` {reason}")));
    }
    losses
}

impl Simulation {
    pub(super) async fn moment(&mut self) -> Result<RunState> {
        // A skipped dispatch is no reason to refuse the edit that mends it.
        let loops = self.loops().await.unwrap_or_default();
        self.engine.gpu.health()?;
        Ok(RunState {
            ticks: self.env.tick,
            seed: self.env.seed,
            input: self.env.input,
            loops,
            disabled: self.ever_disabled(),
            held_keys: self.held_keys.clone(),
            latest_events: self.latest_events.clone(),
        })
    }

    /// Overwrites a resource with what it has in common with `old`, mip by mip.
    pub(super) async fn migrate(&mut self, id: ResourceId, old: &[Contents]) -> Result<()> {
        let outline = self.model().resources[id].outline(self.env.shapes[id]);
        let is_same_type = Outline::of(old).has_type_of(&outline);
        let mut misfits = Misfits::default();
        for (mip, (old, &grid)) in (0..).zip(old.iter().zip(&outline.mips)) {
            if is_same_type && old.grid == grid {
                self.engine.write(self.place(id, mip), &old.bytes)?;
                continue;
            }
            let mut new = self.contents(id, mip).await?;
            data::carry_over(old, &mut new, &mut misfits);
            self.engine.write(self.place(id, mip), &new.bytes)?;
        }
        let name = &self.pipeline.model().resources[id].name;
        self.session.losses.extend(misfits.losses().into_iter().map(|loss| format!("`{name}` {loss}")));
        Ok(())
    }

    /// Finishes a move, once the resources are in place. The `changed` ones are new, or have a new shape or type.
    pub(super) async fn continue_from(
        &mut self,
        moment: &RunState,
        baseline: &IndexMap<String, Contents>,
        changed: &[ResourceId],
    ) -> Result<()> {
        self.env.tick = moment.ticks;
        self.env.input = moment.input;
        self.held_keys = moment.held_keys.clone();
        self.latest_events = moment.latest_events.clone();
        self.disable(&moment.disabled);
        self.recorder.caches_are_stale = true;
        self.restore_loops(&moment.loops)?;
        self.restore_baseline(baseline, changed).await
    }

    /// Becomes `next`, keeping the session.
    pub(super) fn replace(&mut self, mut next: Self) {
        next.take_over(self);
        *self = next;
    }

    /// Continues the session of `old`, with whatever has been noted here so far added to it.
    pub(crate) fn take_over(&mut self, old: &mut Self) {
        let mut own = std::mem::replace(&mut self.session, std::mem::take(&mut old.session));
        self.session.losses.append(&mut own.losses);
        self.debugger.take_over(&mut old.debugger);
        if let (Some(earlier), Some(own)) = (&mut self.session.trace, &mut own.trace) {
            earlier.append(own);
        }
    }
}
