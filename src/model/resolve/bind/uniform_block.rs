//! Decides what fills each field of a `var<uniform>`.

use std::collections::HashSet;

use crate::diagnostic::{Problem, Problems, all, nearest};
use crate::layout::{Layout, Scalar};
use crate::limits;
use crate::model::resolve::expr::{Site, round};
use crate::model::resolve::resolver::Resolver;
use crate::model::resolve::scope::{ComputedUniform, FoundUniform};
use crate::model::resolve::steps::{KeyedTerms, PendingPass};
use crate::model::{Builtin, Expr, Formula, UniformId, UniformScalar, Var};
use crate::shader::Global;
use crate::source::Span;

/// A field that is not itself a struct.
struct Leaf<'a> {
    /// `global.field`, as `set` names it.
    path: String,
    name: &'a str,
    span: Span,
    layout: &'a Layout,
    offset: usize,
    /// Whether the entry point may read it.
    is_read: bool,
}

impl Leaf<'_> {
    /// The type and the offset of each of its numbers.
    fn scalars(&self) -> Vec<(Scalar, usize)> {
        let mut scalars = Vec::new();
        self.layout.each_scalar("", self.offset, 0, &mut |_, scalar, offset| scalars.push((scalar, offset)));
        scalars
    }

    /// A formula for each of its numbers, given the expression for a lane.
    fn formulas(&self, expr: impl Fn(usize) -> Expr) -> Vec<Formula> {
        (0..self.scalars().len()).map(|lane| Formula { expr: expr(lane), span: self.span }).collect()
    }
}

/// Adds `value` to `leaves`, or its fields if it is a struct. A field whose name starts with `_` is padding. `read` names
/// the fields that the entry point reads, if that is known.
fn collect_leaves<'a>(value: Leaf<'a>, global: &Global, read: Option<&HashSet<String>>, leaves: &mut Vec<Leaf<'a>>) {
    let Layout::Struct { fields, .. } = value.layout else { return leaves.push(value) };
    for field in fields.iter().filter(|field| !field.name.starts_with('_')) {
        let inner = Leaf {
            path: format!("{}.{}", value.path, field.name),
            name: &field.name,
            span: global.field_span(&field.name),
            layout: &field.layout,
            offset: value.offset + field.offset,
            is_read: read.map_or(value.is_read, |read| read.contains(&field.name)),
        };
        collect_leaves(inner, global, None, leaves);
    }
}

/// The numbers to write into the block. Fields that the entry point does not read need no value, and are left as zeros.
pub fn uniform_block(
    resolver: &mut Resolver,
    pass: &PendingPass,
    global: &Global,
    layout: &Layout,
    read: Option<&HashSet<String>>,
) -> Option<Vec<UniformScalar>> {
    if layout.size(0) > limits::SHADER_VALUE_BYTES as usize {
        let limit = limits::SHADER_VALUE_BYTES >> 10;
        let message = format!("`{}` is over the limit of {limit} KiB for a uniform", global.name);
        let problem = resolver.problems.error(global.span, message);
        return problem.help("make it a buffer, and declare it `var<storage>`").none();
    }
    let name = &global.name;
    let whole = Leaf { path: name.clone(), name, span: global.field_span(name), layout, offset: 0, is_read: true };
    let mut leaves = Vec::new();
    collect_leaves(whole, global, read, &mut leaves);
    for entry in &pass.context.set {
        resolver.usage.keys.offer_alternatives(entry.key.span, leaves.iter().map(|leaf| &*leaf.path));
    }
    let pass_span = resolver.model.passes[pass.id].span;
    let mut filler = Filler { resolver, site: pass.context.site, pass_span };
    let values = all(leaves.iter().map(|leaf| filler.values(leaf, &pass.context.set)))?;

    let mut slots = Vec::new();
    for (leaf, values) in leaves.iter().zip(values).filter(|(leaf, _)| leaf.is_read) {
        for ((scalar, offset), value) in leaf.scalars().into_iter().zip(values) {
            slots.push(UniformScalar { offset, scalar, varies: value.expr.varies(), value });
        }
    }
    Some(slots)
}

/// Finds the values for the fields of one pass.
struct Filler<'r, 'a> {
    resolver: &'r mut Resolver<'a>,
    site: Site,
    pass_span: Span,
}

impl Filler<'_, '_> {
    /// The innermost entry of `set` wins. Without one, a field takes the uniform or the builtin of its name.
    fn values(&mut self, leaf: &Leaf, set: &[KeyedTerms]) -> Option<Vec<Formula>> {
        let mut innermost = None;
        for entry in set.iter().filter(|entry| entry.key.value == leaf.path) {
            self.resolver.usage.keys.mark_used(entry.key.span);
            self.resolver.usage.references.add(entry.key.span, leaf.span);
            innermost = Some(entry);
        }
        if let Some(entry) = innermost {
            return self.set_values(entry, leaf);
        }
        match self.resolver.find_uniform(self.site.scope, leaf.name, leaf.span) {
            Some(FoundUniform::Plain(id)) => self.uniform_values(id, leaf),
            Some(FoundUniform::Computed(computed)) => self.computed_values(&computed, leaf),
            Some(FoundUniform::Broken) => None,
            None if !leaf.is_read && !Builtin::is_reserved(leaf.name) => Some(Vec::new()),
            None if let Some(builtin) = Builtin::named(leaf.name) => self.builtin_values(builtin, leaf),
            None if leaf.name == "round" => {
                self.check_builtin_type(leaf, &[Layout::Scalar(Scalar::U32)])?;
                Some(leaf.formulas(|_| round(self.site.loops)))
            }
            None => self.report_unfilled(leaf),
        }
    }

    fn set_values(&mut self, entry: &KeyedTerms, leaf: &Leaf) -> Option<Vec<Formula>> {
        let wanted = leaf.scalars().len();
        let given = entry.terms.len();
        let site = Site { purpose: self.site.purpose, ..entry.site };
        if let [whole] = &entry.terms[..]
            && wanted > 1
            && self.resolver.is_whole_value(whole, wanted, site)
        {
            return self.resolver.whole_value(whole, wanted, site);
        }
        if given != wanted {
            let message = format!("`{}` is a {}, which takes {wanted} values, not {given}", leaf.path, leaf.layout);
            return self.resolver.problems.error(entry.key.span, message).also(leaf.span, "declared here").none();
        }
        self.resolver.formulas(&entry.terms, site)
    }

    fn uniform_values(&mut self, id: UniformId, leaf: &Leaf) -> Option<Vec<Formula>> {
        let uniform = &self.resolver.model.uniforms[id];
        let Some(first) = uniform.variable.first_lane(leaf.layout) else {
            let kind = uniform.variable.type_name();
            let types = uniform.variable.shader_types();
            let problem = wrong_type(leaf.name, kind, &types, leaf.layout, leaf.span, self.resolver.problems);
            return problem.also(uniform.span, "declared here").none();
        };
        if leaf.is_read {
            self.resolver.usage.uniforms.insert(id);
        }
        let encoding = uniform.variable.encoding(leaf.layout.sole_scalar()?);
        Some(leaf.formulas(|lane| {
            let value = Expr::Var(Var::Uniform(id, first + lane));
            match encoding {
                Some(fixed) => value.in_fixed_point(fixed),
                None => value,
            }
        }))
    }

    fn computed_values(&mut self, computed: &ComputedUniform, leaf: &Leaf) -> Option<Vec<Formula>> {
        let types = [Scalar::F32, Scalar::U32, Scalar::I32, Scalar::F64].map(Layout::Scalar);
        if !types.contains(leaf.layout) {
            let problem = wrong_type(leaf.name, "Computed", &types, leaf.layout, leaf.span, self.resolver.problems);
            return problem.also(computed.name.span, "declared here").none();
        }
        // It may name what this pass cannot use, which does no harm if the pass never reads it.
        if !leaf.is_read {
            return Some(Vec::new());
        }
        Some(vec![self.resolver.computed_value(computed, self.site)?])
    }

    fn builtin_values(&mut self, builtin: Builtin, leaf: &Leaf) -> Option<Vec<Formula>> {
        self.check_builtin_type(leaf, &builtin.shader_types())?;
        if leaf.is_read && builtin.is_display() && !self.site.purpose.may_use_screen_size() {
            let problem = self.resolver.forbid_display(leaf.span, &format!("`{}`", leaf.name), self.site.purpose);
            return problem.also(self.pass_span, "in this pass").none();
        }
        if leaf.is_read {
            self.resolver.usage.builtins.insert(builtin);
        }
        Some(leaf.formulas(|lane| Expr::Var(Var::Builtin(builtin, lane))))
    }

    fn check_builtin_type(&mut self, leaf: &Leaf, types: &[Layout]) -> Option<()> {
        if types.contains(leaf.layout) {
            return Some(());
        }
        let problem = wrong_type(leaf.name, "builtin", types, leaf.layout, leaf.span, self.resolver.problems);
        problem.also(self.pass_span, "in this pass").none()
    }

    fn report_unfilled<T>(&mut self, leaf: &Leaf) -> Option<T> {
        let Resolver { scopes, problems, .. } = self.resolver;
        let known = Builtin::names().chain(scopes.uniform_names(self.site.scope).cloned());
        let near = nearest(leaf.name, known.take(problems.names_to_search()));
        let first_uniform = scopes[self.site.scope].decl.uniforms.0.first();
        let section = first_uniform.map_or(self.pass_span, |(name, _)| name.span);
        let problem = problems.error(leaf.span, format!("no uniform or builtin is called `{}`", leaf.name));
        match near {
            Some(near) => problem.help(format!("did you mean `{near}`?")),
            None => problem.help(format!("add it to `uniforms`, or give the pass `set: {{\"{}\": …}}`", leaf.path)),
        };
        problem.also(section, "the pipeline has no such uniform").none()
    }
}

/// Reports a field that a shader declares as `found`, though what fills it is a `kind`, which needs one of `wanted`.
pub fn wrong_type<'p>(
    name: &str,
    kind: &str,
    wanted: &[Layout],
    found: &Layout,
    span: Span,
    problems: &'p mut Problems,
) -> &'p mut Problem {
    let in_wgsl = |layout: &Layout| layout.to_string().replace("array<vec4<f32>, 4>", "mat4x4<f32>");
    let wanted: Vec<_> = wanted.iter().map(in_wgsl).collect();
    let problem = problems.error(span, format!("`{name}` is a {kind}, but the shader declares it as {found}"));
    problem.help(format!("declare it as {}", wanted.join(" or ")))
}
