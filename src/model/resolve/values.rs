//! The phase that gives uniforms their values: defaults, presets, and what the user has set.

use std::collections::HashSet;

use super::resolver::Resolver;
use super::scope::{FoundUniform, MAIN};
use crate::diagnostic::{self, Problems};
use crate::ids::{IdSlice, IdVec};
use crate::model::{Assignments, Preset, Settings, Table, Tuned, Uniform, UniformId, ValueType, Variable};
use crate::model::{TableId, cannot_set_computed};
use crate::syntax::node::{Name, Spanned};
use crate::syntax::ui;
use crate::syntax::value::Value;

/// Later code may assume that every uniform has a value that fits its type, in its canonical form.
pub struct Values {
    /// With their `default` and `base`.
    pub uniforms: IdVec<UniformId, Uniform>,
    pub presets: Vec<Preset>,
    /// The value that the model is built for, by uniform.
    pub values: IdVec<UniformId, Value>,
    /// The same as numbers.
    pub lanes: IdVec<UniformId, Vec<f64>>,
    /// The uniforms whose defaults have errors. They are zero.
    pub broken_defaults: HashSet<UniformId>,
}

pub fn choose(resolver: &mut Resolver, settings: &Settings) -> Values {
    let model = resolver.model;
    let tables = &model.tables;
    let mut uniforms = model.uniforms.clone();
    let mut broken_defaults = HashSet::new();
    // For these the files name no value, so their base follows their range or options.
    let mut implicit = HashSet::new();
    for (id, decl) in resolver.scopes.declared_uniforms() {
        let uniform = &mut uniforms[id];
        uniform.default = uniform.variable.zero(tables);
        match &decl.variable.default {
            Some(written) => match check_written(resolver, &uniform.name, &uniform.variable, written) {
                Some(default) => uniform.default = default,
                None => _ = broken_defaults.insert(id),
            },
            None => _ = implicit.insert(id),
        }
        uniform.base = uniform.default.clone();
    }

    let mut presets = Vec::new();
    for (name, values) in resolver.scopes[MAIN].decl.presets.good() {
        presets.push(Preset { name: name.value.clone(), values: assignments(resolver, values) });
    }
    if let Some(preset) = chosen_preset(&presets, settings, resolver.problems) {
        for (id, value) in &preset.values {
            uniforms[*id].base = value.clone();
            implicit.remove(id);
        }
    }

    let mut values = IdVec::new();
    for (id, uniform) in uniforms.iter_enumerated() {
        let is_implicit = implicit.contains(&id);
        let tuned = settings.tuned.get(&uniform.name).and_then(|tuned| kept_value(uniform, tuned, is_implicit, tables));
        values.push(tuned.unwrap_or_else(|| uniform.base.clone()));
    }
    for (name, value) in &settings.values {
        match model.check_value(name, value) {
            Ok((id, value)) => values[id] = value,
            Err(message) => {
                let is_computed = resolver.scopes[MAIN].decl.computed.contains_key(name);
                resolver.problems.error(None, if is_computed { cannot_set_computed(name) } else { message });
            }
        }
    }
    let lanes = uniforms.iter().zip(&values).map(|(uniform, value)| uniform.variable.lanes(value, tables)).collect();
    Values { uniforms, presets, values, lanes, broken_defaults }
}

/// A preset that the user asks for must exist. One that is kept from an earlier build may have gone.
fn chosen_preset<'a>(presets: &'a [Preset], settings: &Settings, problems: &mut Problems) -> Option<&'a Preset> {
    let name = settings.preset.as_ref().or(settings.kept_preset.as_ref())?;
    let preset = presets.iter().find(|preset| preset.name == *name);
    if preset.is_none() && settings.preset.is_some() {
        problems.error(None, diagnostic::unknown("preset", name, presets.iter().map(|preset| &preset.name)));
    }
    preset
}

/// The value that the user chose in an earlier build, if it still fits and the files have not overruled it since.
fn kept_value(uniform: &Uniform, tuned: &Tuned, is_implicit: bool, tables: &IdSlice<TableId, Table>) -> Option<Value> {
    let has_same_base = uniform.variable.check(&tuned.base, tables).is_ok_and(|base| base == uniform.base);
    let still_applies = has_same_base || (is_implicit && tuned.value != tuned.base);
    if still_applies { uniform.variable.check(&tuned.value, tables).ok() } else { None }
}

/// The values of a preset or a key. Those with errors are left out.
pub fn assignments(resolver: &mut Resolver, decl: &ui::Assignments) -> Assignments {
    decl.good().filter_map(|(name, value)| assignment(resolver, name, value)).collect()
}

fn assignment(resolver: &mut Resolver, name: &Name, value: &Spanned<Value>) -> Option<(UniformId, Value)> {
    let uniforms = &resolver.model.uniforms;
    match resolver.find_uniform(MAIN, &name.value, name.span) {
        Some(FoundUniform::Plain(id)) => {
            Some((id, check_written(resolver, &name.value, &uniforms[id].variable, value)?))
        }
        Some(FoundUniform::Computed(_)) => resolver.problems.error(name.span, cannot_set_computed(&name.value)).none(),
        Some(FoundUniform::Broken) => None,
        None => {
            let known = uniforms.iter().map(|uniform| &uniform.name);
            resolver.problems.unknown(name.span, "uniform", &name.value, known).none()
        }
    }
}

/// A value that a file gives the uniform `name`, in its canonical form.
fn check_written(resolver: &mut Resolver, name: &str, variable: &Variable, value: &Spanned<Value>) -> Option<Value> {
    let tables = &resolver.model.tables;
    // No more errors would be shown, and the search for a suggestion is slow.
    if resolver.problems.names_to_search() == 0 {
        return None;
    }
    let cause = match variable.check(&value.value, tables) {
        Ok(checked) => {
            if let (ValueType::Row(table), Value::Text(row)) = (&variable.ty, &checked)
                && let Some(declared) = tables[*table].row_span(row)
            {
                resolver.usage.references.add(value.span, declared);
            }
            return Some(checked);
        }
        Err(cause) => cause,
    };
    let problem = resolver.problems.error(value.span, format!("`{name}`: {cause}"));
    if let Value::Text(text) = &value.value {
        let unquoted = Value::parse(text);
        if variable.check(&unquoted, tables).is_ok() {
            problem.help(format!("write `{unquoted}`"));
        } else if matches!(variable.ty, ValueType::U32 | ValueType::I32 | ValueType::F32 | ValueType::F64) {
            problem.help("this takes a plain number; only `Computed(\"…\")` works a value out from others");
        }
    }
    None
}
