//! Moves state into a newly built pipeline. Reloading and loading a snapshot both go through here.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{HeldKeys, LatestEvents, LoopReport, Pipeline, Simulation};
use crate::data::{self, Contents};
use crate::error::Result;
use crate::layout::Layout;
use crate::model::{Input, ResourceId};

/// All of a run's state but its resources and uniforms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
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

/// What is needed to tell whether a resource's contents still fit.
#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    pub layout: Layout,
    pub grid: [usize; 3],
    pub mips: usize,
}

pub type Outlines = IndexMap<String, Outline>;

pub fn outlines(pipeline: &Pipeline) -> Outlines {
    let outline = |&id: &ResourceId| {
        let (resource, shape) = (&pipeline.model().resources[id], pipeline.model().env.shapes[id]);
        let grid = shape.size.map(|len| len as usize);
        (resource.name.clone(), Outline { layout: resource.layout.clone(), grid, mips: shape.mips as usize })
    };
    pipeline.plan().state.iter().map(outline).collect()
}

/// What of the `old` state has no place in `new`, and why.
pub fn losses(old: &Outlines, new: &Pipeline) -> Vec<String> {
    let outlines = outlines(new);
    let lose = |(name, old): (&String, &Outline)| {
        let reasons = match outlines.get(name) {
            Some(new) => data::losses([&old.layout, &new.layout], [old.grid, new.grid]),
            None if new.model().resource(name).is_ok() => vec!["is no longer kept from tick to tick".into()],
            None => vec!["is no longer declared".into()],
        };
        reasons.into_iter().map(|reason| format!("`{name}` {reason}")).collect::<Vec<_>>()
    };
    old.iter().flat_map(lose).collect()
}

impl Simulation {
    pub(super) fn moment(&mut self) -> Result<Moment> {
        // A skipped dispatch is no reason to refuse the edit that mends it.
        let loops = self.loops().or_else(|_| self.engine.gpu.health().map(|()| IndexMap::new()))?;
        Ok(Moment {
            ticks: self.env.tick,
            seed: self.env.seed,
            input: self.env.input,
            loops,
            disabled: self.disabled(),
            held_keys: self.held_keys.clone(),
            latest_events: self.latest_events.clone(),
        })
    }

    /// Overwrites a resource with what it has in common with `old`, mip by mip.
    pub(super) fn pour(&mut self, id: ResourceId, old: &[Contents]) -> Result<()> {
        for (mip, old) in (0..self.env.shapes[id].mips).zip(old) {
            let (resource, place) = (&self.model().resources[id], self.place(id, mip));
            if old.layout == resource.layout
                && old.grid == resource.mip_size(self.env.shapes[id], mip).map(|len| len as usize)
            {
                self.engine.write(place, &old.bytes)?;
                continue;
            }
            let (name, mut new) = (resource.name.clone(), self.contents(id, mip)?);
            let misfits = data::carry_over(old, &mut new);
            self.session
                .losses
                .extend((misfits > 0).then(|| format!("`{name}` had {misfits} values that do not fit its new type")));
            self.engine.write(place, &new.bytes)?;
        }
        Ok(())
    }

    /// Finishes a move, once the resources are in place. The `changed` ones are new, or have a new shape or type.
    pub(super) fn continue_from(
        &mut self,
        moment: &Moment,
        baseline: &IndexMap<String, Contents>,
        changed: &[ResourceId],
    ) -> Result<()> {
        self.env.tick = moment.ticks;
        self.env.input = moment.input;
        self.held_keys = moment.held_keys.clone();
        self.latest_events = moment.latest_events.clone();
        self.disable(&moment.disabled);
        self.recorder.disturbed = true;
        self.restore_loops(&moment.loops)?;
        self.restore_baseline(baseline, changed)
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
        self.session.trace.iter_mut().zip(&mut own.trace).for_each(|(all, new)| all.append(new));
    }
}
