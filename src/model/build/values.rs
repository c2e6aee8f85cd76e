//! Uniforms: their defaults, presets, and the values that this build is for.

use super::expr::Purpose;
use super::scope::{Entity, MAIN, ScopeId};
use super::{Builder, Tuned};
use crate::diagnostic::{self, Problems};
use crate::model::{Assignments, Preset, Table, TableId, Uniform, UniformId, ValueType, Variable, cannot_set_computed};
use crate::syntax::node::{Name, Spanned};
use crate::syntax::ui;
use crate::syntax::value::Value;
use crate::syntax::variable::{UniformDecl, ValueType as Declared, VariableDecl};

impl Builder<'_> {
    /// `own` is the table that a `Row` refers to if it names none.
    pub fn variable(
        &mut self,
        scope: ScopeId,
        name: &Name,
        decl: &VariableDecl,
        own: Option<TableId>,
    ) -> Option<Variable> {
        let ty = match &decl.ty {
            Declared::U32 => ValueType::U32,
            Declared::I32 => ValueType::I32,
            Declared::F32 => ValueType::F32,
            Declared::Bool => ValueType::Bool,
            Declared::Vector(lanes) => ValueType::Vector(*lanes),
            Declared::Mat4 => ValueType::Mat4,
            Declared::Color => ValueType::Color,
            Declared::Choice(options) => ValueType::Choice(options.clone()),
            Declared::Tags(options) => ValueType::Tags(options.clone()),
            Declared::Row(Some(table)) => ValueType::Row(self.table_named(scope, table)?),
            Declared::Row(None) => {
                ValueType::Row(own.or_else(|| self.problems.error(name.span, "Row needs the field `table`").none())?)
            }
        };
        Some(Variable { ty, range: decl.range, doc: decl.doc.clone() })
    }

    pub fn table_named(&mut self, scope: ScopeId, name: &Name) -> Option<TableId> {
        match self.find(scope, &name.value, Purpose::Constant).map(|found| found.entity) {
            Some(Entity::Table(table)) => Some(table),
            Some(Entity::Broken) => None,
            _ => self
                .problems
                .unknown(name.span, "table", &name.value, self.model.tables.iter().map(|it| &it.name))
                .none(),
        }
    }

    /// Its default waits for [`Self::choose_values`], since it may name a row.
    pub fn declare_uniform(&mut self, scope: ScopeId, name: &Name, decl: &UniformDecl) -> Option<UniformId> {
        let variable = self.variable(scope, name, &decl.variable, None)?;
        let default = variable.zero(&self.model.tables);
        self.model.uniforms.push(Uniform {
            name: self.qualified(scope, name).value,
            span: name.span,
            variable,
            base: default.clone(),
            default,
            group: decl.group.clone(),
            reset: decl.reset,
            structural: false,
        });
        Some(UniformId(self.model.uniforms.len() - 1))
    }

    pub fn checked(&mut self, name: &str, variable: &Variable, value: &Spanned<Value>) -> Option<Value> {
        check_written(name, variable, value, &self.model.tables, self.problems)
    }

    pub fn assignments(&mut self, decl: &ui::Assignments) -> Assignments {
        let assignment = |(name, value): (&Name, &Spanned<Value>)| match self.find_uniform(MAIN, &name.value) {
            Some(id) => {
                let variable = &self.model.uniforms[id?].variable;
                Some((id?, check_written(&name.value, variable, value, &self.model.tables, self.problems)?))
            }
            None if self.find_computed(MAIN, &name.value).is_some() => {
                self.problems.error(name.span, cannot_set_computed(&name.value)).none()
            }
            None => self
                .problems
                .unknown(name.span, "uniform", &name.value, self.model.uniforms.iter().map(|it| &it.name))
                .none(),
        };
        decl.good().filter_map(assignment).collect()
    }

    /// Each uniform with its declaration.
    pub fn declared_uniforms(&self) -> Vec<(UniformId, UniformDecl)> {
        let own = self.scopes.iter().flat_map(|scope| {
            scope
                .decl
                .uniforms
                .good()
                .filter_map(|(name, decl)| Some(((*scope.uniforms.get(&name.value)?)?, decl.clone())))
        });
        own.collect()
    }

    pub fn choose_values(&mut self) {
        // By uniform: whether the files name no value for it, so that its base follows its range or options.
        let mut implicit = vec![false; self.model.uniforms.len()];
        for (id, decl) in self.declared_uniforms() {
            implicit[id] = decl.variable.default.is_none();
            let Uniform { name, variable, .. } = self.model.uniforms[id].clone();
            let given = decl.variable.default.and_then(|default| self.checked(&name, &variable, &default));
            if given.is_none() && !implicit[id] {
                self.without_value.insert(id);
            }
            let default = given.unwrap_or_else(|| variable.zero(&self.model.tables));
            (self.model.uniforms[id].base, self.model.uniforms[id].default) = (default.clone(), default);
        }
        for (name, values) in self.scopes[MAIN].decl.clone().presets.good() {
            let values = self.assignments(values);
            self.model.presets.push(Preset { name: name.value.clone(), values });
        }

        let settings = self.settings;
        let computed: Vec<_> = settings.values.keys().filter(|name| self.find_computed(MAIN, name).is_some()).collect();
        let model = &mut self.model;
        let chosen = settings.preset.as_ref().or(settings.kept_preset.as_ref());
        match (model.presets.iter().find(|preset| Some(&preset.name) == chosen), &settings.preset) {
            (Some(preset), _) => {
                for (id, value) in &preset.values {
                    model.uniforms[*id].base = value.clone();
                    implicit[*id] = false;
                }
            }
            (None, Some(name)) => {
                self.problems.error(None, diagnostic::unknown("preset", name, model.presets.iter().map(|it| &it.name)));
            }
            (None, None) => {}
        }
        for (uniform, is_implicit) in model.uniforms.iter().zip(implicit) {
            let fitted = |value: &Value| uniform.variable.check(value, &model.tables).ok();
            let still_applies = |tuned: &&Tuned| {
                fitted(&tuned.base).as_ref() == Some(&uniform.base) || (is_implicit && tuned.value != tuned.base)
            };
            let tuned = settings.tuned.get(&uniform.name).filter(still_applies).and_then(|tuned| fitted(&tuned.value));
            model.values.push(tuned.unwrap_or_else(|| uniform.base.clone()));
        }
        for (name, value) in &settings.values {
            match model.check_value(name, value) {
                Ok((id, value)) => model.values[id] = value,
                Err(_) if computed.contains(&name) => _ = self.problems.error(None, cannot_set_computed(name)),
                Err(message) => _ = self.problems.error(None, message),
            }
        }
        let lanes = model.uniforms.iter().zip(&model.values).map(|(it, value)| it.variable.lanes(value, &model.tables));
        model.env.uniforms = lanes.collect();
    }
}

fn check_written(
    name: &str,
    variable: &Variable,
    value: &Spanned<Value>,
    tables: &[Table],
    problems: &mut Problems,
) -> Option<Value> {
    // No more errors would be shown, and the search for a suggestion is slow.
    if problems.names_to_search() == 0 {
        return None;
    }
    let cause = match variable.check(&value.value, tables) {
        Ok(checked) => return Some(checked),
        Err(cause) => cause,
    };
    let problem = problems.error(value.span, format!("`{name}`: {cause}"));
    if let Value::Text(text) = &value.value {
        let unquoted = Value::parse(text);
        if variable.check(&unquoted, tables).is_ok() {
            problem.help(format!("write `{unquoted}`"));
        } else if matches!(variable.ty, ValueType::U32 | ValueType::I32 | ValueType::F32) {
            problem.help("this takes a plain number; only `Computed(\"…\")` works a value out from others");
        }
    }
    None
}
