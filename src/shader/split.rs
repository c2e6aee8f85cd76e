//! Lets one logical dispatch run as several, for work past an adapter's workgroup limit.

use std::num::NonZeroU32;

use naga::{BuiltIn, Expression, Function, Module, Span, Statement, Type, TypeInner};

use super::ir::Value;

/// Wraps the module's compute entry point in one that shifts the id builtins.
///
/// The wrapper reads `array<vec3u, 3>` from the uniform at group 1, binding 0: this part's first workgroup, its
/// first thread, and the workgroup counts of the whole.
pub fn with_workgroup_base(original: &Module) -> Module {
    let mut module = original.clone();
    let mut add_type = |inner| module.types.insert(Type { name: None, inner }, Span::UNDEFINED);
    let vector = add_type(TypeInner::Vector { size: naga::VectorSize::Tri, scalar: naga::Scalar::U32 });
    let size = naga::ArraySize::Constant(const { NonZeroU32::new(3).unwrap() });
    let ty = add_type(TypeInner::Array { base: vector, size, stride: 16 });
    let global = naga::GlobalVariable {
        name: Some("passgraph_part".into()),
        space: naga::AddressSpace::Uniform,
        binding: Some(naga::ResourceBinding { group: 1, binding: 0 }),
        ty,
        init: None,
        memory_decorations: naga::MemoryDecorations::empty(),
    };
    let global = module.global_variables.append(global, Span::UNDEFINED);

    let mut inner = std::mem::take(&mut module.entry_points[0].function);
    let mut outer = Function { name: inner.name.take(), arguments: inner.arguments.clone(), ..Default::default() };
    let part = add(&mut outer, Expression::GlobalVariable(global));
    let given: Vec<_> =
        (0..inner.arguments.len()).map(|at| add(&mut outer, Expression::FunctionArgument(at as u32))).collect();
    let first_emitted = outer.expressions.len();
    let mut arguments = Vec::new();
    for (argument, value) in inner.arguments.iter_mut().zip(given) {
        arguments.push(match &module.types[argument.ty].inner {
            TypeInner::Struct { members, .. } => {
                let mut components = Vec::new();
                for (index, member) in (0..).zip(members) {
                    let field = add(&mut outer, Expression::AccessIndex { base: value, index });
                    components.push(shift(&mut outer, part, field, member.binding.as_ref()));
                }
                add(&mut outer, Expression::Compose { ty: argument.ty, components })
            }
            _ => shift(&mut outer, part, value, argument.binding.take().as_ref()),
        });
    }
    let function = module.functions.append(inner, Span::UNDEFINED);
    outer.body.push(Statement::Emit(outer.expressions.range_from(first_emitted)), Span::UNDEFINED);
    outer.body.push(Statement::Call { function, arguments, result: None }, Span::UNDEFINED);
    outer.body.push(Statement::Return { value: None }, Span::UNDEFINED);
    module.entry_points[0].function = outer;
    module
}

fn add(function: &mut Function, expression: Expression) -> Value {
    function.expressions.append(expression, Span::UNDEFINED)
}

/// The value that a builtin would have if the dispatch were not split. `part` points to the uniform.
fn shift(function: &mut Function, part: Value, value: Value, binding: Option<&naga::Binding>) -> Value {
    let (index, is_offset) = match binding {
        Some(naga::Binding::BuiltIn(BuiltIn::WorkGroupId)) => (0, true),
        Some(naga::Binding::BuiltIn(BuiltIn::GlobalInvocationId)) => (1, true),
        Some(naga::Binding::BuiltIn(BuiltIn::NumWorkGroups)) => (2, false),
        _ => return value,
    };
    let pointer = add(function, Expression::AccessIndex { base: part, index });
    let right = add(function, Expression::Load { pointer });
    if is_offset {
        add(function, Expression::Binary { op: naga::BinaryOperator::Add, left: value, right })
    } else {
        right
    }
}
