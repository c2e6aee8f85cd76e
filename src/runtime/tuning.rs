//! The values that the user has tuned, from one build of a pipeline to the next.
//!
//! A value that an edit leaves no place for is set aside and not dropped, since a uniform or a row is often missing
//! only until the next save.

use indexmap::IndexMap;

use super::{Pipeline, Simulation};
use crate::model::{Model, Tuned};

/// What became of each of the `tuned` values, and of the `preset`, that `next` does not run with.
pub fn lost_values(tuned: &IndexMap<String, Tuned>, preset: Option<&String>, next: &Pipeline) -> Vec<String> {
    let model = next.model();
    let settings = &next.loader().settings;
    let mut losses = Vec::new();
    if let Some(preset) = preset
        && settings.kept_preset.as_ref() == Some(preset)
        && settings.preset.is_none()
        && !model.presets.iter().any(|declared| declared.name == *preset)
    {
        losses.push(format!("the preset `{preset}` is no longer declared, so its uniforms take their defaults"));
    }
    for (name, Tuned { value, base }) in tuned {
        // What the user has just set or cleared is no loss.
        if value == base || settings.values.contains_key(name) || !settings.tuned.contains_key(name) {
            continue;
        }
        let Ok(id) = model.uniform(name) else {
            losses.push(format!("`{name}` was set to {value}, and is no longer a uniform"));
            continue;
        };
        let now = &model.values[id];
        match model.uniforms[id].variable.check(value, &model.tables) {
            Ok(checked) if checked == *now => {}
            Ok(_) => losses.push(format!("`{name}` was set to {value}, and takes the new value {now} from the files")),
            Err(cause) => {
                losses.push(format!("`{name}` was set to {value}, and is {now} until that fits again: {cause}"))
            }
        }
    }
    losses
}

/// A note for each `reset` uniform that `next` gives another value than the one that the `saved` state was made with.
pub fn missed_resets(saved: &IndexMap<String, Tuned>, next: &Model) -> Vec<String> {
    let mut notes = Vec::new();
    for (uniform, new) in next.uniforms.iter().zip(&next.values).filter(|(uniform, _)| uniform.reset) {
        if let Some(Tuned { value: old, .. }) = saved.get(&uniform.name)
            && uniform.variable.check(old, &next.tables).as_ref() != Ok(new)
        {
            notes.push(format!(
                "`{}` was {old}; it is {new} from here on, and `init` sees that only at a reset",
                uniform.name
            ));
        }
    }
    notes
}

fn fits(model: &Model, name: &str, tuned: &Tuned) -> bool {
    model.check_value(name, &tuned.value).is_ok()
}

impl Simulation {
    /// The uniforms that differ from what the files give them.
    pub(super) fn tuned(&self) -> IndexMap<String, Tuned> {
        let mut tuned = IndexMap::new();
        for (uniform, value) in self.model().uniforms.iter().zip(&self.values) {
            if uniform.base != *value {
                tuned.insert(uniform.name.clone(), Tuned { value: value.clone(), base: uniform.base.clone() });
            }
        }
        tuned
    }

    /// As [`Self::tuned`], with the earlier values that do not fit this build.
    pub(super) fn tuned_and_set_aside(&self) -> IndexMap<String, Tuned> {
        let settings = &self.pipeline.loader().settings;
        let mut values = settings.tuned.clone();
        values.retain(|name, tuned| {
            tuned.value != tuned.base && !settings.values.contains_key(name) && !fits(self.model(), name, tuned)
        });
        values.extend(self.tuned());
        values
    }

    /// Why the run must start again under `next`, if a uniform that is declared with `reset` has another value there.
    pub(super) fn reason_to_restart(&self, next: &Model) -> Option<String> {
        next.uniforms.iter().zip(&next.values).filter(|(uniform, _)| uniform.reset).find_map(|(uniform, new)| {
            let old = &self.values[self.model().uniform(&uniform.name).ok()?];
            let is_same = uniform.variable.check(old, &next.tables).as_ref() == Ok(new);
            (!is_same).then(|| format!("`{}` has `reset: true` and changes from {old} to {new}", uniform.name))
        })
    }
}
