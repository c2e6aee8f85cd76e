//! Decides what fills each field of a `var<uniform>`.

use std::collections::HashSet;

use super::Builder;
use super::expr::{Site, round};
use super::steps::{Context, Setting};
use crate::diagnostic::{Problem, all};
use crate::layout::{Layout, Scalar};
use crate::limits;
use crate::model::{Builtin, Expr, Formula, PassId, Slot, Var};
use crate::shader::Global;
use crate::source::Span;

/// A field that is not itself a struct.
struct Leaf<'a> {
    /// `global.field`, as `set` names it.
    path: String,
    name: &'a str,
    layout: &'a Layout,
    offset: usize,
    /// Whether the entry point may read it.
    read: bool,
}

fn leaves<'a>(leaf: Leaf<'a>, used: Option<&HashSet<String>>, found: &mut Vec<Leaf<'a>>) {
    let Layout::Struct { fields, .. } = leaf.layout else { return found.push(leaf) };
    for field in fields.iter().filter(|field| !field.name.starts_with('_')) {
        let (path, read) =
            (format!("{}.{}", leaf.path, field.name), used.map_or(leaf.read, |used| used.contains(&field.name)));
        leaves(
            Leaf { path, name: &field.name, layout: &field.layout, offset: leaf.offset + field.offset, read },
            None,
            found,
        );
    }
}

impl Builder<'_> {
    /// Fields that the entry point does not read are checked, and left as zeros.
    pub fn uniform_block(
        &mut self,
        pass: PassId,
        global: &Global,
        layout: &Layout,
        used: Option<&HashSet<String>>,
        context: &Context,
    ) -> Option<Vec<Slot>> {
        if layout.size(0) > limits::SHADER_VALUE_BYTES as usize {
            let message = format!(
                "`{}` is over the limit of {} KiB for a uniform",
                global.name,
                limits::SHADER_VALUE_BYTES >> 10
            );
            return self
                .problems
                .error(global.span, message)
                .help("make it a buffer, and declare it `var<storage>`")
                .none();
        }
        let mut fields = Vec::new();
        leaves(
            Leaf { path: global.name.clone(), name: &global.name, layout, offset: 0, read: true },
            used,
            &mut fields,
        );
        for setting in &context.set {
            self.offer_alternatives(setting.key.span, fields.iter().map(|leaf| &*leaf.path));
        }
        let slots = fields.iter().map(|leaf| {
            let span = global.field_span(leaf.name);
            let mut settings = context.set.iter().filter(|setting| setting.key.value == leaf.path);
            for setting in settings.clone() {
                self.mark_used(setting.key.span);
            }
            let values = match settings.next_back() {
                Some(setting) => self.set_values(setting, leaf, span, context),
                None => self.named_values(pass, leaf, span, context),
            };
            let (mut values, mut slots) = (values?.into_iter().filter(|_| leaf.read), Vec::new());
            leaf.layout.each_scalar("", leaf.offset, 0, &mut |_, scalar, offset| {
                slots.extend(values.next().map(|value| Slot { offset, scalar, varies: value.expr.varies(), value }));
            });
            Some(slots)
        });
        Some(all(slots)?.into_iter().flatten().collect())
    }

    fn set_values(&mut self, setting: &Setting, leaf: &Leaf, span: Span, context: &Context) -> Option<Vec<Formula>> {
        let mut count = 0;
        leaf.layout.each_scalar("", 0, 0, &mut |_, _, _| count += 1);
        if setting.terms.len() != count {
            let message = format!(
                "`{}` is a {}, which takes {count} values, not {}",
                leaf.path,
                leaf.layout,
                setting.terms.len()
            );
            return self.problems.error(setting.key.span, message).also(span, "declared here").none();
        }
        self.formulas(&setting.terms, Site { purpose: context.site.purpose, ..setting.site })
    }

    fn named_values(&mut self, pass: PassId, leaf: &Leaf, span: Span, context: &Context) -> Option<Vec<Formula>> {
        let (site, pass_span) = (context.site, self.model.passes[pass].span);
        let lanes =
            |expr: &dyn Fn(usize) -> Expr| Some((0..16).map(|lane| Formula { expr: expr(lane), span }).collect());
        if let Some(id) = self.find_uniform(site.scope, leaf.name) {
            let (id, uniform) = (id?, self.model.uniforms[id?].clone());
            let Some(first) = uniform.variable.first_lane(leaf.layout) else {
                let (kind, types) = (uniform.variable.type_name(), uniform.variable.shader_types());
                return self
                    .wrong_type(leaf.name, &kind, &types, leaf.layout, span)
                    .also(uniform.span, "declared here")
                    .none();
            };
            return lanes(&|lane| Expr::Var(Var::Uniform(id, first + lane)));
        }
        if let Some(computed) = self.find_computed(site.scope, leaf.name) {
            let types = [Scalar::F32, Scalar::U32, Scalar::I32].map(Layout::Scalar);
            return match (types.contains(leaf.layout), leaf.read) {
                (true, true) => self.compute_uniform(&computed, site).map(|formula| vec![formula]),
                (true, false) => Some(Vec::new()),
                (false, _) => {
                    let problem = self.wrong_type(leaf.name, "Computed", &types, leaf.layout, span);
                    problem.also(computed.name.span, "declared here").none()
                }
            };
        }
        let builtin = Builtin::named(leaf.name);
        if builtin.is_some() || leaf.name == "round" {
            let types = builtin.map_or(vec![Layout::Scalar(Scalar::U32)], Builtin::shader_types);
            if !types.contains(leaf.layout) {
                return self
                    .wrong_type(leaf.name, "builtin", &types, leaf.layout, span)
                    .also(pass_span, "in this pass")
                    .none();
            } else if leaf.read && builtin.is_some_and(Builtin::is_display) && !site.purpose.may_use_screen_size() {
                return self
                    .forbid_display(span, &format!("`{}`", leaf.name), site.purpose)
                    .also(pass_span, "in this pass")
                    .none();
            }
            return lanes(&|lane| builtin.map_or(round(site.loops), |builtin| Expr::Var(Var::Builtin(builtin, lane))));
        }
        // Entry points often share a struct, and only the passes that read a field need to `set` it.
        if !leaf.read && self.keys.values().any(|key| key.name == leaf.path) {
            return Some(Vec::new());
        }
        let known = Builtin::names().chain(self.each_uniform_name(site.scope).cloned());
        let near = crate::diagnostic::nearest(leaf.name, known.take(self.problems.names_to_search()));
        let declared = self.scopes[site.scope].decl.uniforms.0.first().map_or(pass_span, |(name, _)| name.span);
        let problem = self.problems.error(span, format!("no uniform or builtin is called `{}`", leaf.name));
        match near {
            Some(near) => problem.help(format!("did you mean `{near}`?")),
            None => problem.help(format!("add it to `uniforms`, or give the pass `set: {{\"{}\": …}}`", leaf.path)),
        };
        problem.also(declared, "the pipeline has no such uniform").none()
    }

    pub fn wrong_type(
        &mut self,
        name: &str,
        kind: &str,
        wanted: &[Layout],
        found: &Layout,
        span: Span,
    ) -> &mut Problem {
        let wanted: Vec<_> =
            wanted.iter().map(|it| it.to_string().replace("array<vec4<f32>, 4>", "mat4x4<f32>")).collect();
        let problem = self.problems.error(span, format!("`{name}` is a {kind}, but the shader declares it as {found}"));
        problem.help(format!("declare it as {}", wanted.join(" or ")))
    }
}
