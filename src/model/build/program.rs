//! A pass's shader: its entry points and its overrides.

use std::collections::HashSet;
use std::sync::Arc;

use naga::ShaderStage;

use super::Builder;
use super::expr::{Purpose, Site};
use super::steps::{Context, Pending};
use crate::diagnostic::all;
use crate::layout::Scalar;
use crate::model::{Binding, Formula, PassId, Program, Use, Var};
use crate::shader::{Entry, Override, Shader};
use crate::syntax::node::Name;
use crate::syntax::pass::ShaderUse;

/// A program whose overrides are still to be filled, since they may depend on sizes.
pub struct Draft {
    pub shader: Arc<Shader>,
    pub entries: Vec<Arc<Entry>>,
    /// `None` if some binding has errors.
    pub bound: Option<(Vec<Binding>, Vec<Use>)>,
}

impl Builder<'_> {
    /// Loads every pass's shader. What is wrong in one is reported by [`Self::draft`], in the order of the passes.
    pub fn load_shaders(&mut self, pending: &Pending) {
        let mut paths = HashSet::new();
        let mut files = Vec::new();
        for (_, body, context) in &pending.passes {
            let Some(name) = body.shader_use().and_then(|decl| self.shader_name(decl, context)) else { continue };
            let path = self.sources.sibling(name.span.file, &name.value);
            // A file that cannot be read is reported once, at the first pass that names it.
            if paths.insert(path.clone()) {
                files.extend(self.problems.open(self.sources, &path, Some(name.span)));
            }
        }
        let loaded = Shader::load_all(self.sources, &files, &self.settings.shaders);
        self.shaders = files.into_iter().zip(loaded).collect();
    }

    fn shader_name(&self, decl: &ShaderUse, context: &Context) -> Option<Name> {
        decl.shader.as_ref().or(self.scopes[context.site.scope].decl.defaults.shader.as_ref()).cloned()
    }

    pub fn draft(
        &mut self,
        pass: PassId,
        decl: &ShaderUse,
        wanted: &[(ShaderStage, Option<&Name>)],
        context: &Context,
    ) -> Option<Draft> {
        let Some(name) = self.shader_name(decl, context) else {
            return self.problems.error(self.model.passes[pass].span, "the pass needs a `shader`").none();
        };
        let path = self.sources.sibling(name.span.file, &name.value);
        let shader = self.sources.text(&path).ok().and_then(|file| {
            let loaded = self.shaders.get_mut(&file)?;
            self.problems.append(&mut loaded.problems);
            loaded.shader.clone()
        });
        for (_, target) in decl.bind.good() {
            self.check_named(context.site.scope, target);
        }
        let shader = shader?;
        for (key, _) in decl.bind.good().filter(|(key, _)| !shader.global_names().any(|name| name == key.value)) {
            let problem = self.problems.error(key.span, format!("the shader has no global `{}`", key.value));
            problem.also(shader.start(), "in this shader").suggest(&key.value, shader.global_names());
        }
        let entries = all(wanted.iter().map(|&(stage, name)| self.entry(pass, &shader, stage, name)))?;
        let bound = self.bind_globals(pass, &entries, &decl.bind, context);
        Some(Draft { shader, entries, bound })
    }

    fn entry(&mut self, pass: PassId, shader: &Shader, stage: ShaderStage, name: Option<&Name>) -> Option<Arc<Entry>> {
        let (known, kind) = (shader.entry_names(stage), format!("{stage:?}").to_lowercase());
        let own_name = self.model.passes[pass].name.rsplit('/').next().unwrap_or_default();
        let problem = match (name, &known[..]) {
            (Some(name), _) if known.contains(&&*name.value) => return shader.entry(&name.value, self.problems),
            (None, [only]) => return shader.entry(only, self.problems),
            (None, _) if known.contains(&own_name) => return shader.entry(own_name, self.problems),
            (Some(name), _) => self.problems.unknown(name.span, &format!("{kind} entry point"), &name.value, known),
            (None, []) => {
                self.problems.error(self.model.passes[pass].span, format!("the shader has no @{kind} entry point"))
            }
            (None, _) => {
                let field = if stage == ShaderStage::Compute { "entry" } else { &kind };
                let message = format!("the shader has several @{kind} entry points, so the pass needs `{field}`");
                self.problems
                    .error(self.model.passes[pass].span, message)
                    .help(format!("choose from {}, or give the pass one of those names", known.join(", ")))
            }
        };
        problem.also(shader.start(), "in this shader").none()
    }

    pub fn program(&mut self, pass: PassId, draft: Draft, context: &Context) -> Option<(Program, Vec<Use>)> {
        for constant in &context.constants {
            self.offer_alternatives(constant.key.span, draft.shader.override_names());
            if draft.shader.override_names().any(|name| name == constant.key.value) {
                self.mark_used(constant.key.span);
            }
        }
        let names: Vec<_> = draft.bound.iter().flat_map(|(bindings, _)| bindings).map(|it| &*it.name).collect();
        let code = all(draft.entries.iter().map(|entry| {
            let values = entry
                .overrides
                .iter()
                .map(|it| Some(self.constant(pass, it, context)?.map(|value| (&*it.name, value))));
            let values: Vec<_> = all(values)?.into_iter().flatten().collect();
            entry.specialise(&values, &names, self.problems)
        }))?;
        let (bindings, uses) = draft.bound?;
        Some((Program { code, bindings }, uses))
    }

    /// `Some(None)` leaves it to the shader's default.
    fn constant(&mut self, pass: PassId, it: &Override, context: &Context) -> Option<Option<f64>> {
        let scope = context.site.scope;
        let (value, origin) = if let Some(given) = context.constants.iter().rfind(|given| given.key.value == it.name) {
            let formula = self.formula(&given.terms[0], Site { purpose: Purpose::Constant, ..given.site })?;
            (self.constant_value(&formula)?, Some(formula.span))
        } else if let Some(id) = self.find_uniform(scope, &it.name) {
            let uniform = &mut self.model.uniforms[id?];
            uniform.structural = true;
            if uniform.variable.width() > 1 {
                let message =
                    format!("`{}` is a {}, but an override is one number", it.name, uniform.variable.type_name());
                return self.problems.error(it.span, message).also(uniform.span, "declared here").none();
            }
            (self.model.env.uniforms[id?][0], Some(uniform.span))
        } else if let Some(computed) = self.find_computed(scope, &it.name) {
            let formula = self.compute_uniform(&computed, Purpose::Constant.at_top(scope))?;
            (self.constant_value(&formula)?, Some(formula.span))
        } else if let Some(value) = self.named_constant(scope, it) {
            (value, None)
        } else if it.has_default {
            return Some(None);
        } else {
            let known = self.uniform_names(scope).into_iter().chain(self.constant_names(scope)?);
            let problem = self.problems.error(it.span, format!("nothing fills the override `{}`", it.name));
            return problem.also(self.model.passes[pass].span, "in this pass").suggest(&it.name, known).none();
        };
        if !it.scalar.unwrap_or(Scalar::F64).holds(value) {
            let message = format!("the override `{}` cannot hold {value}", it.name);
            return self.problems.error(it.span, message).also(origin, "the value comes from here").none();
        }
        Some(Some(value))
    }

    /// `None` if it depends on a size that could not be worked out.
    fn constant_value(&self, formula: &Formula) -> Option<f64> {
        let is_spoiled = |var: &&Var| matches!(var, Var::Measure(id, _) if self.spoiled.contains(id));
        (!formula.expr.vars().iter().any(is_spoiled)).then(|| formula.value(&self.model.env))
    }
}
