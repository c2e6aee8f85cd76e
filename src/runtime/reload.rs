//! Swapping in another build of the pipeline between ticks. Until that has wholly succeeded, the old one is untouched.

use super::carry::{losses, outlines};
use super::tuning::lost_values;
use super::{Loader, Pipeline, Prepared, Simulation};
use crate::error::Result;
use crate::model::{ResourceId, Role, Settings};
use crate::syntax::pipeline::Stage;

/// Where the contents of a resource in a new build come from.
enum Origin {
    /// It takes over the memory of this resource of the old build.
    Shared(ResourceId),
    /// The contents of this resource of the old build are converted.
    Migrated(ResourceId),
    /// It is as `init` leaves it.
    Fresh,
}

impl Simulation {
    /// As [`Self::reload`], but it never blocks.
    pub async fn reload_async(&mut self) -> Result<Vec<String>> {
        let prepared = self.loader().reread().load()?.prepare(&self.engine.gpu).await?;
        self.take_losses();
        self.adopt(prepared).await?;
        Ok(self.take_losses())
    }

    /// What could not be checked, what may keep `until` from coming true, and what state has been lost to a change of
    /// size, since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let mut warnings = self.take_debug_warnings();
        warnings.extend(self.take_until_warning());
        for loss in self.take_losses() {
            warnings.push(format!("state is lost: {loss}"));
        }
        warnings
    }

    pub(crate) fn take_losses(&mut self) -> Vec<String> {
        std::mem::take(&mut self.session.losses)
    }

    /// The preset that the run's values started from.
    pub(crate) fn preset(&self) -> Option<String> {
        self.chosen_preset().filter(|name| self.model().presets.iter().any(|preset| preset.name == *name))
    }

    /// As [`Self::preset`], even while the files lack it.
    fn chosen_preset(&self) -> Option<String> {
        let settings = &self.pipeline.loader().settings;
        settings.preset.clone().or(settings.kept_preset.clone())
    }

    /// Loads the same files with the values, row ids and buffer types that the run has now.
    pub(crate) fn loader(&self) -> Loader {
        let old = self.pipeline.loader();
        let model = self.model();
        let mut data = old.settings.data.clone();
        data.retain(|name, _| model.resource(name).is_ok());
        let settings = Settings {
            kept_preset: self.chosen_preset(),
            tuned: self.tuned_and_set_aside(),
            pins: model.tables.iter().map(|table| (table.name.clone(), table.pins())).collect(),
            layouts: outlines(&self.pipeline).into_iter().map(|(name, outline)| (name, outline.layout)).collect(),
            data,
            until: old.settings.until.clone(),
            default_view: old.settings.default_view,
            shaders: model.shaders.clone(),
            shader_files: model.shader_files.clone(),
            software: self.env.software,
            unoptimised: old.settings.unoptimised,
            debug: old.settings.debug,
            ..Settings::default()
        };
        Loader { settings, ..old.clone() }
    }

    /// Brings a build that was made a moment ago up to date with what the user has set since.
    pub(crate) async fn refresh(&self, prepared: Prepared) -> Result<Prepared> {
        let now = self.loader().settings;
        let then = prepared.pipeline.loader();
        if (&now.tuned, &now.kept_preset, &now.pins, now.debug)
            == (&then.settings.tuned, &then.settings.kept_preset, &then.settings.pins, then.settings.debug)
        {
            return Ok(prepared);
        }
        Loader { settings: now, ..then.clone() }.load()?.prepare(&self.engine.gpu).await
    }

    /// What adopting `next` would lose of the resources, as far as that is known beforehand.
    pub(crate) fn losses_to(&self, next: &Pipeline) -> Vec<String> {
        match self.reason_to_restart(next.model()) {
            Some(reason) => vec![format!("the run starts again, since {reason}")],
            None => losses(&outlines(&self.pipeline), next),
        }
    }

    /// Continues the run under another build. The session's losses gain [`Self::losses_to`], and then the rest.
    pub(crate) async fn adopt(&mut self, prepared: Prepared) -> Result<()> {
        let mut losses = self.losses_to(&prepared.pipeline);
        losses.extend(lost_values(&self.tuned(), self.preset().as_ref(), &prepared.pipeline));
        if self.reason_to_restart(prepared.pipeline.model()).is_some() || self.debugger.is_stopped_in(Stage::Init) {
            self.restart(prepared, self.env.seed).await?;
            self.session.losses.extend(losses);
            return Ok(());
        }
        self.return_to_stage_start()?;
        let old = self.pipeline.clone();
        let new = prepared.pipeline.clone();
        let mut next = Self::unallocated(&self.engine.gpu, prepared, self.env.seed)?;
        // A window too large for the new pipeline is reported when a frame is drawn.
        _ = next.aim(self.env.screen_view.screen);
        next.session.losses = losses;

        let mut shared = Vec::new();
        let mut migrated = Vec::new();
        let mut changed = Vec::new();
        for id in new.model().resource_ids() {
            let resource = &new.model().resources[id];
            match self.origin(&next, id) {
                Origin::Shared(before) => shared.push((id, before)),
                Origin::Migrated(before) => {
                    migrated.push((id, before));
                    let outline = old.model().resources[before].outline(self.env.shapes[before]);
                    if !outline.matches(&resource.outline(next.env.shapes[id])) {
                        changed.push(id);
                    }
                }
                Origin::Fresh if resource.role == Role::Kept && !resource.window_sized => changed.push(id),
                Origin::Fresh => {}
            }
        }

        if !changed.is_empty() {
            // `init` runs in memory of its own, so that what is new gets its contents and nothing else is wiped.
            next.allocate().await?;
            next.initialise().await?;
        }
        for (id, before) in shared {
            let slot = new.plan().slot_of[id];
            let old_slot = old.plan().slot_of[before];
            next.engine.set_memory(slot, self.engine.memory(old_slot).clone());
            next.recorder.sides[slot] = self.recorder.sides[old_slot];
        }
        next.allocate().await?;
        for (id, before) in migrated {
            next.migrate(id, &self.levels(before).await?).await?;
        }
        next.continue_from(&self.moment().await?, &self.baseline(), &changed).await?;
        self.pass_checks_to(&mut next).await?;
        self.replace(next);
        Ok(())
    }

    /// `id` is a resource of `next`.
    fn origin(&self, next: &Self, id: ResourceId) -> Origin {
        let resource = &next.model().resources[id];
        let Ok(before) = self.model().resource(&resource.name) else { return Origin::Fresh };
        let earlier = &self.model().resources[before];
        // A changed file is an edit to the contents, so the resource starts from it again.
        let has_new_file = resource
            .file
            .as_ref()
            .is_some_and(|file| !earlier.file.as_ref().is_some_and(|earlier| earlier.data.is_same_data(&file.data)));
        if resource.role == Role::Table || resource.role != earlier.role || has_new_file {
            return Origin::Fresh;
        }
        let old_slot = self.pipeline.plan().slot_of[before];
        let is_alike = self.engine.memory(old_slot).is_like(next.engine.memory(next.pipeline.plan().slot_of[id]))
            && earlier.layout == resource.layout
            && earlier.texture == resource.texture
            && self.env.shapes[before] == next.env.shapes[id];
        // Transients that shared memory before may not now, so only one of them keeps it.
        let owns_memory = self.pipeline.plan().slots[old_slot].resource == before;
        if is_alike && owns_memory {
            Origin::Shared(before)
        } else if self.is_state(before) && next.is_state(id) {
            Origin::Migrated(before)
        } else {
            Origin::Fresh
        }
    }

    /// Starts the run again from `init`.
    pub(crate) async fn restart(&mut self, prepared: Prepared, seed: u32) -> Result<()> {
        let mut next = Self::start(&self.engine.gpu, prepared, seed, self.session.trace.is_some()).await?;
        next.disable(&self.ever_disabled());
        next.held_keys = self.held_keys.clone();
        next.latest_events = self.latest_events.clone();
        self.replace(next);
        if self.session.log.is_some() {
            self.restart_log();
        }
        Ok(())
    }
}
