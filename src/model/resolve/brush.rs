//! The `brush` of the `ui` section.

use super::expr::Purpose;
use super::resolver::{Resolver, split_field};
use super::scope::{Entity, FoundUniform, MAIN};
use super::values::assignments;
use crate::layout::{BitRange, Layout, Scalar};
use crate::model::{Brush, BrushGrid, Role, UniformId, ValueType};
use crate::syntax::node::Name;
use crate::syntax::pipeline::Stage;
use crate::syntax::ui::BrushDecl;

const WHOLE_WORD: BitRange = BitRange { shift: 0, width: u32::BITS, signed: false };

pub fn resolve(resolver: &mut Resolver, decl: &BrushDecl) -> Option<Brush> {
    let radius = radius(resolver, &decl.radius);
    let row = decl.row.as_ref().and_then(|name| row(resolver, name));
    let on_pick = assignments(resolver, &decl.on_pick);
    let step = decl.step.as_ref().and_then(|step| resolver.formula(step, Purpose::Pass(Stage::Input).at_top(MAIN)));
    let grid = decl.grid.as_ref().and_then(|name| grid(resolver, name));

    if !resolver.model.incomplete && resolver.model.stage(Stage::Input).is_empty() {
        resolver.problems.warning(decl.radius.span, "the brush has no effect: there is no `input` pass to paint");
    }
    if let (None, Some((name, _))) = (&decl.row, decl.on_pick.0.first()) {
        resolver.problems.warning(name.span, "`on_pick` has no effect: the brush has no `row` to pick");
    }
    Some(Brush { radius: radius?, row, on_pick, step, grid, right_button: decl.right_button.clone() })
}

/// A uniform that can change while the run goes on.
fn uniform(resolver: &mut Resolver, name: &Name) -> Option<UniformId> {
    let uniforms = &resolver.model.uniforms;
    match resolver.find_uniform(MAIN, &name.value, name.span) {
        Some(FoundUniform::Plain(id)) if !uniforms[id].reset => Some(id),
        Some(FoundUniform::Plain(_)) => {
            let message = format!("the brush cannot use `{}`, since changing that starts the run again", name.value);
            resolver.problems.error(name.span, message).none()
        }
        Some(FoundUniform::Computed(_)) => resolver
            .problems
            .error(name.span, format!("the brush cannot set `{}`: it is `Computed`", name.value))
            .none(),
        Some(FoundUniform::Broken) => None,
        None => {
            let known = uniforms.iter().map(|uniform| &uniform.name);
            resolver.problems.unknown(name.span, "uniform", &name.value, known).none()
        }
    }
}

fn radius(resolver: &mut Resolver, name: &Name) -> Option<UniformId> {
    let id = uniform(resolver, name)?;
    let declared = &resolver.model.uniforms[id];
    let is_number = matches!(declared.variable.ty, ValueType::U32 | ValueType::F32);
    if is_number && declared.variable.range.is_some_and(|[least, _]| least >= 0.0) {
        return Some(id);
    }
    let message = "a brush's `radius` must be a U32 or an F32, with a `range` that is not negative";
    resolver.problems.error(name.span, message).also(declared.span, "declared here").none()
}

fn row(resolver: &mut Resolver, name: &Name) -> Option<UniformId> {
    let id = uniform(resolver, name)?;
    let declared = &resolver.model.uniforms[id];
    if matches!(declared.variable.ty, ValueType::Row(_)) {
        return Some(id);
    }
    resolver.problems.error(name.span, "a brush's `row` must be a Row").also(declared.span, "declared here").none()
}

/// `resource`, or `resource.bit_field`.
fn grid(resolver: &mut Resolver, path: &Name) -> Option<BrushGrid> {
    let (name, field) = split_field(path);
    let id = match resolver.require(MAIN, &name)?.entity {
        Entity::Resource(id) => id,
        Entity::Broken => return None,
        _ => return resolver.problems.error(path.span, "a brush's `grid` must be a texture or a buffer").none(),
    };
    let resource = &resolver.model.resources[id];
    // A pass that has errors may be the one that gives the buffer its type.
    if resolver.model.incomplete {
        return None;
    }
    if resource.role != Role::Kept || resource.size.axes.len() != 2 || resource.element().1.is_none() {
        let problem = resolver.problems.error(path.span, "a brush's `grid` must have two axes, and last between ticks");
        return problem.also(resource.span, "declared here").none();
    }
    let Some(field) = field else {
        if *resource.element().0 == Layout::Scalar(Scalar::U32) {
            return Some(BrushGrid { resource: id, offset: 0, bits: WHOLE_WORD });
        }
        let problem = resolver.problems.error(path.span, format!("an element of `{}` is not one u32", name.value));
        return problem.help(format!("name one of its bit fields, as in `{}.material`", name.value)).none();
    };
    let mut known = Vec::new();
    for word in &resource.bits {
        for bit_field in &word.layout.fields {
            if word.path_of(bit_field) == field {
                return Some(BrushGrid { resource: id, offset: word.offset, bits: bit_field.range() });
            }
            known.push(word.path_of(bit_field));
        }
    }
    resolver.problems.unknown(path.span, "bit field", field, &known).none()
}
