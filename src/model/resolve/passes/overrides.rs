//! Fills the `override`s of a pass's entry points.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::PassResolver;
use super::named_constants::{NamedConstants, constant_names};
use crate::diagnostic::{Problems, all};
use crate::layout::Scalar;
use crate::model::resolve::bind::{BoundGlobals, BoundProgram, BoundStage};
use crate::model::resolve::expr::{Purpose, Site};
use crate::model::resolve::resolver::Resolver;
use crate::model::resolve::scope::FoundUniform;
use crate::model::resolve::steps::Pending;
use crate::model::resolve::usage::Usage;
use crate::model::{Formula, PassId, Program, UniformId, Use, Var};
use crate::shader::{Code, Override, Shader};
use crate::source::Span;
use crate::threads::{DEEP_STACK, cores, in_parallel};

/// What an override gets.
enum Filling {
    /// A value, with the place that it comes from if that is an expression or a uniform.
    Value(f64, Option<Span>),
    /// It keeps the default that the shader gives it.
    Default,
}

/// The code of all of `programs`, made side by side. It is found again for as long as the result is held. Nothing is
/// reported or counted as used, since [`PassResolver::fill_overrides`] goes over the same ground.
pub(super) fn specialise_in_advance(
    resolver: &Resolver,
    pending: &Pending,
    programs: &HashMap<PassId, BoundProgram>,
) -> Vec<Option<Arc<Code>>> {
    let mut usage = Usage::default();
    let mut problems = Problems::default();
    let resolver = &mut resolver.with_records(&mut usage, &mut problems);
    let named_constants = &mut NamedConstants::default();
    let mut seen = HashSet::new();
    let mut jobs = Vec::new();
    for pending in &pending.passes {
        let Some(program) = programs.get(&pending.id) else { continue };
        let context = &pending.context;
        resolver.enter(context);
        let pass = &resolver.model.passes[pending.id];
        let mut pass_resolver = PassResolver { resolver, named_constants, pass, context, pending };
        // Most of the work is done once for an entry point, however many passes run it.
        for BoundStage { shader, entry } in &program.stages {
            if entry.is_new()
                && seen.insert(Arc::as_ptr(entry))
                && let Some(values) = pass_resolver.override_values(&entry.overrides, shader)
            {
                jobs.push((entry, values, program.binding_names(entry)));
            }
        }
    }
    in_parallel(&jobs, cores(), DEEP_STACK, |(entry, values, bindings)| {
        entry.specialise(values, bindings, &mut Problems::default())
    })
}

impl PassResolver<'_, '_> {
    /// The program with its code ready for a device, and the resources that its globals use.
    pub(super) fn fill_overrides(&mut self, program: BoundProgram) -> Option<(Program, Vec<Use>)> {
        let keys = &mut self.resolver.usage.keys;
        let override_names = || program.stages.iter().flat_map(|stage| stage.shader.override_names());
        for constant in &self.context.constants {
            keys.offer_alternatives(constant.key.span, override_names());
            if override_names().any(|name| name == constant.key.value) {
                keys.mark_used(constant.key.span);
            }
        }
        let code = all(program.stages.iter().map(|BoundStage { shader, entry }| {
            let values = self.override_values(&entry.overrides, shader)?;
            entry.specialise(&values, &program.binding_names(entry), self.resolver.problems)
        }))?;
        let BoundGlobals { bindings, uses } = program.globals?;
        Some((Program { code, bindings }, uses))
    }

    /// By name, the values of those that do not keep their defaults.
    fn override_values<'o>(&mut self, overrides: &'o [Override], shader: &Shader) -> Option<Vec<(&'o str, f64)>> {
        let fillings = all(overrides.iter().map(|wanted| self.checked_filling(wanted, shader)))?;
        let mut values = Vec::new();
        for (wanted, filling) in overrides.iter().zip(fillings) {
            if let Filling::Value(value, _) = filling {
                values.push((wanted.name.as_str(), value));
            }
        }
        Some(values)
    }

    fn checked_filling(&mut self, wanted: &Override, shader: &Shader) -> Option<Filling> {
        let filling = match shader.link(&wanted.name) {
            Some(link) => Filling::Value(self.linked_value(link, wanted.span)?, None),
            None => self.filling(wanted)?,
        };
        if let Filling::Value(value, origin) = filling
            && !wanted.scalar.unwrap_or(Scalar::F64).holds(value)
        {
            let message = format!("the override `{}` cannot hold {value}", wanted.name);
            return self.resolver.problems.error(wanted.span, message).also(origin, "the value comes from here").none();
        }
        Some(filling)
    }

    /// The first of: the innermost entry of `constants`, a uniform, a row or an option, and the shader's default.
    fn filling(&mut self, wanted: &Override) -> Option<Filling> {
        let scope = self.site().scope;
        if let Some(given) = self.context.constants.iter().rfind(|given| given.key.value == wanted.name) {
            self.resolver.usage.references.add(given.key.span, wanted.span);
            let formula = self.resolver.formula(&given.terms[0], Site { purpose: Purpose::Constant, ..given.site })?;
            return self.formula_filling(&formula);
        }
        match self.resolver.find_uniform(scope, &wanted.name, wanted.span) {
            Some(FoundUniform::Plain(id)) => return self.uniform_filling(id, wanted),
            Some(FoundUniform::Computed(computed)) => {
                let formula = self.resolver.computed_value(&computed, Purpose::Constant.at_top(scope))?;
                return self.formula_filling(&formula);
            }
            Some(FoundUniform::Broken) => return None,
            None => {}
        }
        if let Some(value) = self.named_constants.value(self.resolver, scope, wanted) {
            return Some(Filling::Value(value, None));
        }
        if wanted.has_default {
            return Some(Filling::Default);
        }
        let known = self.resolver.scopes.uniform_names(scope).cloned().chain(constant_names(self.resolver, scope)?);
        let problem =
            self.resolver.problems.error(wanted.span, format!("nothing fills the override `{}`", wanted.name));
        problem.also(self.pass.span, "in this pass").suggest(&wanted.name, known).none()
    }

    fn uniform_filling(&mut self, id: UniformId, wanted: &Override) -> Option<Filling> {
        let model = self.resolver.model;
        let uniform = &model.uniforms[id];
        self.resolver.usage.structural_uniforms.insert(id);
        if uniform.variable.width() > 1 {
            let kind = uniform.variable.type_name();
            let message = format!("`{}` is a {kind}, but an override is one number", wanted.name);
            return self.resolver.problems.error(wanted.span, message).also(uniform.span, "declared here").none();
        }
        let value = model.env.uniforms[id][0];
        let encoding = wanted.scalar.and_then(|scalar| uniform.variable.encoding(scalar));
        Some(Filling::Value(encoding.map_or(value, |fixed| fixed.encode(value)), Some(uniform.span)))
    }

    /// `None` if the formula depends on a size that could not be worked out.
    fn formula_filling(&self, formula: &Formula) -> Option<Filling> {
        let broken = &self.resolver.broken.resources;
        if formula.expr.any_var(|var| matches!(var, Var::Measure(id, _) if broken.contains(id))) {
            return None;
        }
        Some(Filling::Value(formula.value(&self.resolver.model.env), Some(formula.span)))
    }
}
