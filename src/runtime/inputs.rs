//! Everything from outside that changes a run: uniforms, the pointer, keys, and passes switched off.

use indexmap::IndexMap;

use super::{Loader, Simulation};
use crate::diagnostic::unknown;
use crate::error::{Error, Result};
use crate::graph::sequence;
use crate::model::{Assignments, Input, Key, Model, PinnedRow, Step};
use crate::syntax::pipeline::Stage;
use crate::syntax::script::{Event, Script, Timed};
use crate::syntax::value::Value;

pub(super) fn key<'a>(model: &'a Model, name: &str) -> std::result::Result<&'a Key, String> {
    let keys = &model.ui.keys;
    keys.iter()
        .find(|key| key.name.eq_ignore_ascii_case(name))
        .ok_or_else(|| unknown("key", name, keys.iter().map(|key| &key.name)))
}

/// The steps that can be switched off.
fn switches(model: &Model) -> impl Iterator<Item = Step> {
    [Stage::Tick, Stage::Input, Stage::Frame].into_iter().flat_map(|stage| sequence(model, model.stage(stage)))
}

/// The steps of that name, and all that an `Include` of that name brings in.
pub(super) fn steps_named(model: &Model, name: &str) -> std::result::Result<Vec<Step>, String> {
    let matches = |step: &Step| {
        model.step_name(*step).strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let steps: Vec<_> = switches(model).filter(matches).collect();
    if steps.is_empty() {
        Err(unknown("pass", name, switches(model).map(|step| model.step_name(step))))
    } else {
        Ok(steps)
    }
}

impl Simulation {
    /// Changes a uniform from the next tick on.
    ///
    /// If a size or an override depends on it, the pipeline is rebuilt and the state carries over as in a reload. If it
    /// is declared with `reset`, the run starts again.
    pub fn set(&mut self, uniform: &str, value: impl Into<Value>) -> Result<()> {
        self.apply(Event::Set([(uniform.into(), value.into())].into()))
    }

    /// Gives the pointer's place in world coordinates and its buttons (1 left, 2 right), and runs `input` once.
    pub fn pointer(&mut self, at: [f32; 2], buttons: u32) -> Result<()> {
        self.apply(Event::Pointer { at, buttons })
    }

    /// Presses or releases a key that the pipeline binds, and runs `input` once.
    pub fn key(&mut self, key: &str, down: bool) -> Result<()> {
        self.apply(Event::Key { key: key.into(), down })
    }

    /// Switches a pass, a loop or a whole `Include` off, or on again, in every stage but `init`.
    pub fn enable(&mut self, pass: &str, on: bool) -> Result<()> {
        self.apply(Event::Enable { pass: pass.into(), on })
    }

    pub(crate) fn values(&self) -> &[Value] {
        &self.values
    }

    pub(crate) fn disabled(&self) -> Vec<String> {
        let off = switches(self.model()).filter(|step| self.recorder.disabled.contains(step));
        off.map(|step| self.model().step_name(step).into()).collect()
    }

    pub(super) fn disable(&mut self, names: &[String]) {
        let model = self.pipeline.model();
        self.recorder.disabled =
            switches(model).filter(|&step| names.iter().any(|name| name == model.step_name(step))).collect();
    }

    pub(crate) fn apply(&mut self, event: Event) -> Result<()> {
        let restarted = match &event {
            Event::Set(values) => self.assign(values)?,
            Event::Key { key, down } => self.press(key, *down)?,
            Event::Pointer { at, .. } if !at.iter().all(|it| it.is_finite()) => {
                return Err(Error::Input("the pointer's place must be finite".into()));
            }
            &Event::Pointer { at, buttons } => self.sample(at, buttons & 3).map(|()| false)?,
            Event::Enable { pass, on } => {
                for step in steps_named(self.pipeline.model(), pass).map_err(Error::Input)? {
                    _ = if *on { self.recorder.disabled.remove(&step) } else { self.recorder.disabled.insert(step) };
                }
                self.recorder.disturbed = true;
                false
            }
        };
        if let Some(log) = self.session.log.as_mut().filter(|_| !restarted) {
            log.events.push(Timed { tick: self.env.tick, event, span: None });
        }
        Ok(())
    }

    fn sample(&mut self, pointer: [f32; 2], buttons: u32) -> Result<()> {
        let before = self.env.input;
        let last_pointer = if before.sample_index == 0 { pointer } else { before.pointer };
        self.env.input = Input { pointer, last_pointer, buttons, last_buttons: before.buttons, ..before };
        let outcome = self.run_once(Stage::Input);
        self.env.input.sample_index = before.sample_index.wrapping_add(1);
        outcome
    }

    /// Says whether the run started again, as do the next two.
    fn press(&mut self, name: &str, down: bool) -> Result<bool> {
        let pipeline = self.pipeline.clone();
        let (model, key) = (pipeline.model(), key(pipeline.model(), name).map_err(Error::Input)?);
        let named = |values: Assignments| {
            values.into_iter().map(|(id, value)| (model.uniforms[id].name.clone(), value)).collect()
        };
        let changes = if down {
            let before = key.hold.iter().map(|&(id, _)| (id, self.values[id].clone())).collect();
            self.session.held.entry(key.name.clone()).or_insert_with(|| named(before));
            let stepped = key.step.map(|id| (id, model.uniforms[id].variable.after(&self.values[id], &model.tables)));
            named(key.set.iter().chain(&key.hold).cloned().chain(stepped).collect())
        } else {
            self.session.held.remove(&key.name).unwrap_or_default()
        };
        let restarted = self.assign(&changes)?;
        if !restarted {
            self.sample(self.env.input.pointer, self.env.input.buttons)?;
        }
        Ok(restarted)
    }

    fn assign(&mut self, values: &IndexMap<String, Value>) -> Result<bool> {
        let pipeline = self.pipeline.clone();
        let model = pipeline.model();
        let checked = values.iter().map(|(name, value)| model.check_value(name, value).map_err(Error::Input));
        let mut changes: Assignments = checked.collect::<Result<_>>()?;
        changes.retain(|(id, value)| self.values[*id] != *value);
        if changes.iter().any(|&(id, _)| model.uniforms[id].structural || model.uniforms[id].reset) {
            let mut loader = self.loader();
            loader.settings.values.clone_from(values);
            return self.rebuild(loader);
        }
        for (id, value) in changes {
            self.env.uniforms[id] = model.uniforms[id].variable.lanes(&value, &model.tables);
            (self.values[id], self.recorder.disturbed) = (value, true);
        }
        Ok(false)
    }

    fn rebuild(&mut self, loader: Loader) -> Result<bool> {
        let prepared = loader.load()?.prepare(&self.engine.gpu)?;
        let mut changes = self.model().uniforms.iter().zip(self.values.iter().zip(&prepared.pipeline.model().values));
        let restarts = changes.any(|(uniform, (old, new))| uniform.reset && old != new);
        if restarts { self.restart(prepared, self.env.seed) } else { self.adopt(prepared) }.map(|()| restarts)
    }

    /// Gives every uniform the preset's value, or with `None` its default.
    pub(crate) fn choose_preset(&mut self, preset: Option<String>) -> Result<()> {
        let (mut loader, before) = (self.loader(), self.values.clone());
        (loader.settings.preset, loader.settings.kept_preset, loader.settings.tuned) = (preset, None, IndexMap::new());
        if !self.rebuild(loader)? {
            let now = self.model().uniforms.iter().map(|it| it.name.clone()).zip(self.values.clone()).zip(before);
            self.apply(Event::Set(now.filter(|((_, new), old)| new != old).map(|(change, _)| change).collect()))?;
        }
        Ok(())
    }

    /// Starts the recording afresh, from the values as they are now.
    pub(crate) fn begin_log(&mut self) {
        let settings = self.loader().settings;
        let names = |rows: Vec<PinnedRow>| rows.into_iter().map(|row| row.name).collect();
        let off = |pass| Timed { tick: self.env.tick, event: Event::Enable { pass, on: false }, span: None };
        let log = Script {
            from: self.env.tick,
            ticks: None,
            seed: Some(self.env.seed),
            preset: settings.kept_preset,
            set: settings.tuned.into_iter().map(|(name, tuned)| (name, tuned.value)).collect(),
            rows: settings.pins.into_iter().map(|(table, rows)| (table, names(rows))).collect(),
            events: self.disabled().into_iter().map(off).collect(),
        };
        (self.session.log, self.session.restarts) = (Some(log), self.session.restarts + 1);
    }

    /// Changes whenever the log begins afresh, which cuts the run off from its past.
    pub(crate) fn restarts(&self) -> u64 {
        self.session.restarts
    }

    /// The inputs since [`Self::begin_log`], or since the run last started again.
    pub(crate) fn log(&mut self) -> Option<&mut Script> {
        let log = self.session.log.as_mut()?;
        log.ticks = Some(self.env.tick);
        Some(log)
    }
}
