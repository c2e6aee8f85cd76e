//! Finds the integers that fix sizes. Changing one takes a new model anyway, so shaders can have them as constants.

use std::collections::HashSet;

use crate::layout::Scalar;
use crate::model::{BindingSource, Expr, Model, Pass, PassKind, Program, ResourceId, Role, UniformId, Var};
use crate::shader::optimise::FixedSizes;

pub(super) fn compile_in(model: &mut Model) {
    let finder = Finder { model, sizing: sizing_uniforms(model) };
    let found: Vec<_> = model.passes.iter().map(|pass| Some(finder.sizes(pass, pass.kind.program()?))).collect();
    for (pass, sizes) in model.passes.iter_mut().zip(found) {
        if let (PassKind::Compute(program, _) | PassKind::Render(program, _), Some(sizes)) = (&mut pass.kind, sizes) {
            for code in &mut program.code {
                *code = code.with_sizes(&sizes);
            }
        }
    }
}

/// The uniforms on which the size of some resource depends.
fn sizing_uniforms(model: &Model) -> HashSet<UniformId> {
    let axes = model.resources.iter().flat_map(|resource| &resource.size.axes);
    let mut sizing = HashSet::new();
    for var in axes.flat_map(|axis| axis.expr.vars()) {
        if let Var::Uniform(id, _) = *var {
            sizing.insert(id);
        }
    }
    sizing
}

struct Finder<'a> {
    model: &'a Model,
    sizing: HashSet<UniformId>,
}

impl Finder<'_> {
    fn sizes(&self, pass: &Pass, program: &Program) -> FixedSizes {
        let mut sizes = FixedSizes::default();
        for (number, binding) in (0..).zip(&program.bindings) {
            match &binding.source {
                BindingSource::Values { slots, .. } => {
                    for slot in slots {
                        if let Some(bits) = self.fixed_integer(&slot.value.expr, slot.scalar) {
                            sizes.integers.insert((number, slot.offset as u32), bits);
                        }
                    }
                }
                BindingSource::Use(index) => {
                    let id = pass.uses[*index].view.resource;
                    let resource = &self.model.resources[id];
                    if resource.texture.is_none() && self.has_fixed_size(id) {
                        sizes.buffer_bytes.insert(number, resource.bytes(self.model.env.shapes[id]));
                    }
                }
                _ => {}
            }
        }
        sizes
    }

    /// A table is left out, so that adding a row compiles nothing.
    fn has_fixed_size(&self, id: ResourceId) -> bool {
        let resource = &self.model.resources[id];
        !resource.window_sized && !matches!(resource.role, Role::Screen | Role::Table)
    }

    /// The bits of a value that follows from sizes alone. A plain number does not count: passes that differ only in
    /// what they `set` should share their code.
    fn fixed_integer(&self, expr: &Expr, scalar: Scalar) -> Option<u32> {
        let is_size = |var: &Var| match *var {
            Var::Uniform(id, _) => self.sizing.contains(&id),
            Var::Measure(id, _) => self.has_fixed_size(id),
            _ => false,
        };
        if !matches!(scalar, Scalar::U32 | Scalar::I32) || expr.is_constant() || expr.any_var(|var| !is_size(var)) {
            return None;
        }
        let value = expr.eval(&self.model.env, &|_| f64::NAN);
        // A value that does not fit is reported when the pass is recorded.
        if !scalar.holds(value) {
            return None;
        }
        let mut bytes = [0; 4];
        scalar.write(value, &mut bytes);
        Some(u32::from_le_bytes(bytes))
    }
}
