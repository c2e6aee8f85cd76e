//! Everything from outside that changes a run: uniforms, the pointer, keys, and passes switched off.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::keys::Values;
use super::{Loader, Pipeline, Simulation};
use crate::diagnostic::unknown;
use crate::error::{Error, Result};
use crate::graph::sequence;
use crate::ids::IdSlice;
use crate::model::{Assignments, Input, Key, KeyState, Model, Step, UniformId};
use crate::syntax::pipeline::Stage;
use crate::syntax::script::Event;
use crate::syntax::value::Value;

/// What an input did to the run.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Continued,
    Restarted,
}

fn check_key(model: &Model, name: &str) -> std::result::Result<(), String> {
    if model.ui.takes_key(name) {
        Ok(())
    } else if model.ui.reads_keys {
        Err(unknown("key", name, KeyState::names()))
    } else {
        Err(unknown("key", name, model.ui.keys.iter().map(|key| &key.name)))
    }
}

/// The steps that can be switched off.
fn switches(model: &Model) -> impl Iterator<Item = Step> {
    [Stage::Tick, Stage::Input, Stage::Frame].into_iter().flat_map(|stage| sequence(model, model.stage(stage)))
}

/// The steps of that name, with all that an `Include`, a `Reduce` or a `Show` of that name brings in.
fn steps_named(model: &Model, name: &str) -> std::result::Result<Vec<Step>, String> {
    let steps: Vec<_> = switches(model).filter(|&step| model.is_part_of(step, name)).collect();
    if steps.is_empty() {
        Err(unknown("pass", name, switches(model).map(|step| model.step_name(step))))
    } else {
        Ok(steps)
    }
}

impl Pipeline {
    /// What would keep an event from being applied.
    pub(crate) fn mistakes_in(&self, event: &Event) -> Vec<String> {
        let model = self.model();
        match event {
            Event::Pointer { at, .. } if at.iter().all(|coordinate| coordinate.is_finite()) => Vec::new(),
            Event::Pointer { .. } => vec!["the place is too far away".into()],
            Event::Key { key: name, .. } => check_key(model, name).err().into_iter().collect(),
            Event::Wheel { .. } if !model.ui.reads_wheel => vec!["nothing in the pipeline reads `wheel`".into()],
            // A pipeline with no `frame` may get a camera when it is first drawn.
            Event::Camera(_) if model.ui.orbit.is_none() && !model.stage(Stage::Frame).is_empty() => {
                vec!["nothing in the pipeline follows an orbit camera".into()]
            }
            Event::Wheel { .. } | Event::Camera(_) => Vec::new(),
            Event::Enable { pass, .. } => steps_named(model, pass).err().into_iter().collect(),
            Event::Set(values) => {
                values.iter().filter_map(|(name, value)| model.check_value(name, value).err()).collect()
            }
        }
    }
}

impl Simulation {
    /// As [`Self::set`], but it never blocks.
    pub(crate) async fn set_async(&mut self, uniform: &str, value: impl Into<Value>) -> Result<()> {
        self.apply(Event::Set([(uniform.into(), value.into())].into())).await
    }

    /// As [`Self::set_many`], but it never blocks.
    pub async fn set_many_async<'a>(&mut self, values: impl IntoIterator<Item = (&'a str, Value)>) -> Result<()> {
        self.apply(Event::Set(values.into_iter().map(|(uniform, value)| (uniform.to_owned(), value)).collect())).await
    }

    /// The value that a uniform has now.
    pub fn get(&self, uniform: &str) -> Result<&Value> {
        Ok(&self.values[self.model().uniform(uniform).map_err(Error::Input)?])
    }

    /// As [`Self::pointer`], but it never blocks.
    pub async fn pointer_async(&mut self, at: [f32; 2], buttons: u32) -> Result<()> {
        self.apply(Event::Pointer { at, buttons }).await
    }

    /// As [`Self::key`], but it never blocks.
    pub async fn key_async(&mut self, key: &str, down: bool) -> Result<()> {
        self.apply(Event::Key { key: key.into(), down }).await
    }

    /// As [`Self::enable`], but it never blocks.
    pub(crate) async fn enable_async(&mut self, pass: &str, on: bool) -> Result<()> {
        self.apply(Event::Enable { pass: pass.into(), on }).await
    }

    pub(crate) fn values(&self) -> &IdSlice<UniformId, Value> {
        &self.values
    }

    pub(crate) fn disabled(&self) -> Vec<String> {
        let off = switches(self.model()).filter(|step| self.recorder.disabled.contains(step));
        off.map(|step| self.model().step_name(step).into()).collect()
    }

    /// As [`Self::disabled`], with those that the files lack for now.
    pub(super) fn ever_disabled(&self) -> Vec<String> {
        [self.disabled(), self.missing_and_disabled.clone()].concat()
    }

    /// Switches off the steps of exactly these names, in a simulation that has just been built.
    pub(super) fn disable(&mut self, names: &[String]) {
        let model = self.pipeline.model();
        let wanted: HashSet<&str> = names.iter().map(String::as_str).collect();
        self.recorder.disabled = switches(model).filter(|&step| wanted.contains(model.step_name(step))).collect();
        let found: HashSet<&str> = self.recorder.disabled.iter().map(|&step| model.step_name(step)).collect();
        self.missing_and_disabled = names.iter().filter(|name| !found.contains(name.as_str())).cloned().collect();
    }

    /// The pipeline's keys that are down.
    pub(crate) fn keys_down(&self) -> Vec<String> {
        let is_down =
            |name: &String| self.env.input.keys.is_down(name) || self.held_keys.names().any(|held| held == name);
        KeyState::names().filter(|name| is_down(name) && self.model().ui.takes_key(name)).collect()
    }

    /// Every tick so far must have been tested.
    pub(crate) async fn apply(&mut self, event: Event) -> Result<()> {
        let tick = self.env.tick;
        self.checkpoint.invalidate();
        let effect = match &event {
            Event::Set(values) => self.assign(values).await?,
            Event::Key { key, down } => self.move_key(key, *down).await?,
            Event::Pointer { at, buttons } => {
                if !at.iter().all(|coordinate| coordinate.is_finite()) {
                    return Err(Error::Input("the pointer's place must be finite".into()));
                }
                self.sample(*at, buttons & 3).await?;
                Effect::Continued
            }
            Event::Wheel { steps } => {
                self.env.input.wheel = (self.env.input.wheel + steps).clamp(f32::MIN, f32::MAX);
                self.sample(self.env.input.pointer, self.env.input.buttons).await?;
                Effect::Continued
            }
            Event::Camera(place) => {
                self.env.input.camera = place.over(self.env.input.camera);
                Effect::Continued
            }
            Event::Enable { pass, on } => {
                self.switch(pass, *on)?;
                Effect::Continued
            }
        };
        self.latest_events.push(tick, event.clone());
        if effect == Effect::Continued {
            self.add_to_log(event);
        }
        Ok(())
    }

    fn switch(&mut self, pass: &str, on: bool) -> Result<()> {
        for step in steps_named(self.pipeline.model(), pass).map_err(Error::Input)? {
            if on {
                self.recorder.disabled.remove(&step);
            } else {
                self.recorder.disabled.insert(step);
            }
        }
        self.recorder.caches_are_stale = true;
        Ok(())
    }

    async fn sample(&mut self, pointer: [f32; 2], buttons: u32) -> Result<()> {
        let before = self.env.input;
        let last_pointer = if before.sample_index == 0 { pointer } else { before.pointer };
        self.env.input = Input { pointer, last_pointer, buttons, last_buttons: before.buttons, ..before };
        let drag = &mut self.env.input.drag;
        if buttons != 0 && before.buttons == 0 {
            drag.start = pointer;
            drag.count = drag.count.wrapping_add(1);
        }
        if buttons != 0 {
            drag.pointer = pointer;
        }
        let outcome = self.run_once(Stage::Input).await;
        self.env.input.sample_index = before.sample_index.wrapping_add(1);
        outcome
    }

    async fn move_key(&mut self, name: &str, down: bool) -> Result<Effect> {
        let pipeline = self.pipeline.clone();
        let ui = &pipeline.model().ui;
        check_key(pipeline.model(), name).map_err(Error::Input)?;
        self.env.input.keys.set(name, down && ui.reads_keys);
        let changes = match ui.bound_key(name) {
            Some(key) if down => self.press(key),
            Some(key) => self.release(key),
            None => Values::new(),
        };
        let effect = self.assign(&changes).await?;
        if effect == Effect::Continued {
            self.sample(self.env.input.pointer, self.env.input.buttons).await?;
        }
        Ok(effect)
    }

    /// Returns the values that the key sets.
    fn press(&mut self, key: &Key) -> Values {
        let model = self.pipeline.model();
        let mut before = Values::new();
        for &(id, _) in &key.hold {
            before.insert(model.uniforms[id].name.clone(), self.values[id].clone());
        }
        if !before.is_empty() {
            self.held_keys.press(&key.name, before);
        }
        let mut changes = Values::new();
        for (id, value) in key.set.iter().chain(&key.hold) {
            changes.insert(model.uniforms[*id].name.clone(), value.clone());
        }
        if let Some(id) = key.step {
            let uniform = &model.uniforms[id];
            changes.insert(uniform.name.clone(), uniform.variable.after(&self.values[id], &model.tables));
        }
        changes
    }

    /// Returns the values that come back.
    fn release(&mut self, key: &Key) -> Values {
        let mut restored = self.held_keys.release(&key.name);
        // An edit may have removed a uniform, or narrowed its range, while the key was down.
        restored.retain(|name, value| self.model().check_value(name, value).is_ok());
        if self.session.keys_down_before_log.remove(&key.name) {
            self.add_to_log(Event::Set(restored.clone()));
        }
        restored
    }

    async fn assign(&mut self, values: &Values) -> Result<Effect> {
        let pipeline = self.pipeline.clone();
        let model = pipeline.model();
        let checked = values.iter().map(|(name, value)| model.check_value(name, value).map_err(Error::Input));
        let mut changes: Assignments = checked.collect::<Result<_>>()?;
        changes.retain(|(id, value)| self.values[*id] != *value);
        if changes.iter().any(|&(id, _)| model.uniforms[id].structural || model.uniforms[id].reset) {
            let mut loader = self.loader();
            loader.settings.values.clone_from(values);
            return self.rebuild(loader).await;
        }
        for (id, value) in changes {
            self.store_value(id, value);
        }
        Ok(Effect::Continued)
    }

    /// The value is in its checked form.
    pub(super) fn store_value(&mut self, id: UniformId, value: Value) {
        let model = self.pipeline.model();
        self.env.uniforms[id] = model.uniforms[id].variable.lanes(&value, &model.tables);
        self.values[id] = value;
        self.recorder.caches_are_stale = true;
    }

    async fn rebuild(&mut self, loader: Loader) -> Result<Effect> {
        let prepared = loader.load()?.prepare(&self.engine.gpu).await?;
        let mut changes = self.model().uniforms.iter().zip(self.values.iter().zip(&prepared.pipeline.model().values));
        if changes.any(|(uniform, (old, new))| uniform.reset && old != new) {
            self.restart(prepared, self.env.seed).await?;
            return Ok(Effect::Restarted);
        }
        self.adopt(prepared).await?;
        Ok(Effect::Continued)
    }

    /// Gives every uniform the preset's value, or with `None` its default.
    pub(crate) async fn choose_preset(&mut self, preset: Option<String>) -> Result<()> {
        let before = self.values.clone();
        let mut loader = self.loader();
        loader.settings.preset = preset;
        loader.settings.kept_preset = None;
        loader.settings.tuned = IndexMap::new();
        if self.rebuild(loader).await? == Effect::Restarted {
            return Ok(());
        }
        // The values are in place. This puts them in the recording.
        let mut changes = Values::new();
        for ((uniform, new), old) in self.model().uniforms.iter().zip(&self.values).zip(&before) {
            if new != old {
                changes.insert(uniform.name.clone(), new.clone());
            }
        }
        self.apply(Event::Set(changes)).await
    }
}
