//! Swapping in another build of the pipeline between ticks. Until that has wholly succeeded, the old one is untouched.

use super::carry::{losses, outlines};
use super::{Loader, Pipeline, Prepared, Simulation};
use crate::error::Result;
use crate::model::{ResourceId, Role, Settings, Tuned};

impl Simulation {
    /// Reads the files again, and carries the state over. On an error, the old pipeline runs on.
    ///
    /// Fields carry over by name and grids by their overlap; what is new is as `init` leaves it. The result says what
    /// could not be carried over.
    pub fn reload(&mut self) -> Result<Vec<String>> {
        let prepared = self.loader().reread().load()?.prepare(&self.engine.gpu)?;
        self.take_losses();
        self.adopt(prepared)?;
        Ok(self.take_losses())
    }

    pub(crate) fn take_losses(&mut self) -> Vec<String> {
        std::mem::take(&mut self.session.losses)
    }

    /// The preset that the run's values started from.
    pub(crate) fn preset(&self) -> Option<String> {
        let settings = &self.pipeline.loader().settings;
        let name = settings.preset.clone().or(settings.kept_preset.clone());
        name.filter(|name| self.model().presets.iter().any(|preset| preset.name == *name))
    }

    /// Loads the same files with the values, row ids and buffer types that the run has now.
    pub(crate) fn loader(&self) -> Loader {
        let (old, model) = (self.pipeline.loader(), self.model());
        let chosen = model.uniforms.iter().zip(&self.values).filter(|(uniform, value)| uniform.base != **value);
        let mut data = old.settings.data.clone();
        data.retain(|name, _| model.resource(name).is_ok());
        let settings = Settings {
            kept_preset: self.preset(),
            tuned: chosen
                .map(|(it, value)| (it.name.clone(), Tuned { value: value.clone(), base: it.base.clone() }))
                .collect(),
            pins: model.tables.iter().map(|table| (table.name.clone(), table.pins())).collect(),
            layouts: outlines(&self.pipeline).into_iter().map(|(name, outline)| (name, outline.layout)).collect(),
            data,
            shaders: model.shaders.clone(),
            software: self.env.software,
            ..Settings::default()
        };
        Loader { settings, ..old.clone() }
    }

    /// Brings a build that was made a moment ago up to date with what the user has set since.
    pub(crate) fn refresh(&self, prepared: Prepared) -> Result<Prepared> {
        let (now, then) = (self.loader().settings, prepared.pipeline.loader());
        if (&now.tuned, &now.kept_preset, &now.pins)
            == (&then.settings.tuned, &then.settings.kept_preset, &then.settings.pins)
        {
            return Ok(prepared);
        }
        Loader { settings: now, ..then.clone() }.load()?.prepare(&self.engine.gpu)
    }

    /// What adopting `next` would lose.
    pub(crate) fn losses_to(&self, next: &Pipeline) -> Vec<String> {
        losses(&outlines(&self.pipeline), next)
    }

    pub(crate) fn adopt(&mut self, prepared: Prepared) -> Result<()> {
        let (old, new) = (self.pipeline.clone(), prepared.pipeline.clone());
        let mut next = Self::bare(&self.engine.gpu, prepared, self.env.seed)?;
        // A window too large for the new pipeline is reported when a frame is drawn.
        _ = next.aim(self.env.lens.screen);
        next.session.losses = self.losses_to(&new);

        let mut shared = Vec::new();
        let mut poured = Vec::new();
        let mut changed = Vec::new();
        for id in new.model().resource_ids().filter(|&id| new.model().resources[id].role != Role::Table) {
            let resource = &new.model().resources[id];
            let same_role = |&before: &ResourceId| old.model().resources[before].role == resource.role;
            // A changed file is an edit to the contents, so the resource starts from it again.
            let same_start = |&before: &ResourceId| {
                resource.start.is_none() || old.model().resources[before].start == resource.start
            };
            let before = old.model().resource(&resource.name).ok().filter(same_role).filter(same_start);
            let alike = before.is_some_and(|before| {
                let memories =
                    [self.engine.memory(old.plan().slot_of[before]), next.engine.memory(new.plan().slot_of[id])];
                memories[0].is_like(memories[1])
                    && old.model().resources[before].layout == resource.layout
                    && self.env.shapes[before] == next.env.shapes[id]
            });
            match before {
                // Transients that shared memory before may not now.
                Some(before)
                    if alike
                        && (resource.role != Role::Transient
                            || old.plan().slots[old.plan().slot_of[before]].resource == before) =>
                {
                    shared.push((id, before));
                }
                Some(before) if self.is_state(before) && next.is_state(id) => poured.push((id, before)),
                _ if resource.role == Role::Kept && !resource.window_sized => changed.push(id),
                _ => {}
            }
        }
        let outlines = [&old, &new].map(outlines);
        for &(id, _) in &poured {
            let name = &new.model().resources[id].name;
            if outlines[0].get(name) != outlines[1].get(name) {
                changed.push(id);
            }
        }

        if !changed.is_empty() {
            // `init` runs in memory of its own, so that what is new gets its contents and nothing else is wiped.
            next.fill()?;
            next.initialise()?;
        }
        for (id, before) in shared {
            let (slot, old_slot) = (new.plan().slot_of[id], old.plan().slot_of[before]);
            next.engine.adopt(slot, self.engine.memory(old_slot).clone());
            next.recorder.sides[slot] = self.recorder.sides[old_slot];
        }
        next.fill()?;
        for (id, before) in poured {
            next.pour(id, &self.levels(before)?)?;
        }
        next.continue_from(&self.moment()?, &self.baseline(), &changed)?;
        self.pass_checks_to(&mut next)?;
        self.replace(next);
        Ok(())
    }

    /// Starts the run again from `init`.
    pub(crate) fn restart(&mut self, prepared: Prepared, seed: u32) -> Result<()> {
        let mut next = Self::start(&self.engine.gpu, prepared, seed, self.session.trace.is_some())?;
        next.disable(&self.disabled());
        next.held_keys = self.held_keys.clone();
        next.latest_events = self.latest_events.clone();
        self.replace(next);
        if self.session.log.is_some() {
            self.restart_log();
        }
        Ok(())
    }
}
