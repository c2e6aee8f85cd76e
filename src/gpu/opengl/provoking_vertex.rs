//! A `flat` value comes from a triangle's first vertex in WGSL, and from its last in OpenGL.
//!
//! In a list of triangles, the vertex stage can be asked for each triangle's corners in the order 1, 2, 0. That puts
//! the first last, and keeps the winding.

use naga::{BinaryOperator as Op, Binding, BuiltIn, Expression, Function, Literal, Module, Span, Statement, TypeInner};

use crate::shader::ir::Value;

pub fn has_flat_outputs(module: &Module) -> bool {
    let Some(result) = &module.entry_points[0].function.result else { return false };
    let TypeInner::Struct { members, .. } = &module.types[result.ty].inner else { return false };
    members.iter().any(|member| {
        matches!(member.binding, Some(Binding::Location { interpolation: Some(naga::Interpolation::Flat), .. }))
    })
}

/// Wraps the module's vertex entry point in one that changes `vertex_index`.
pub fn rotate_triangles(module: &mut Module) {
    let mut inner = std::mem::take(&mut module.entry_points[0].function);
    let mut outer = Function {
        name: inner.name.take(),
        arguments: inner.arguments.clone(),
        result: inner.result.clone(),
        ..Default::default()
    };
    let numbers = [1, 3].map(|number| add(&mut outer, Expression::Literal(Literal::U32(number))));
    let given: Vec<_> =
        (0..inner.arguments.len()).map(|index| add(&mut outer, Expression::FunctionArgument(index as u32))).collect();
    let first_emitted = outer.expressions.len();
    let mut arguments = Vec::new();
    for (argument, value) in inner.arguments.iter_mut().zip(given) {
        let TypeInner::Struct { members, .. } = &module.types[argument.ty].inner else {
            arguments.push(rotate(&mut outer, value, argument.binding.take().as_ref(), numbers));
            continue;
        };
        let mut components = Vec::new();
        for (index, member) in (0..).zip(members) {
            let field = add(&mut outer, Expression::AccessIndex { base: value, index });
            components.push(rotate(&mut outer, field, member.binding.as_ref(), numbers));
        }
        arguments.push(add(&mut outer, Expression::Compose { ty: argument.ty, components }));
    }
    outer.body.push(Statement::Emit(outer.expressions.range_from(first_emitted)), Span::UNDEFINED);

    let function = module.functions.append(inner, Span::UNDEFINED);
    let result = Some(add(&mut outer, Expression::CallResult(function)));
    outer.body.push(Statement::Call { function, arguments, result }, Span::UNDEFINED);
    outer.body.push(Statement::Return { value: result }, Span::UNDEFINED);
    module.entry_points[0].function = outer;
}

fn add(function: &mut Function, expression: Expression) -> Value {
    function.expressions.append(expression, Span::UNDEFINED)
}

/// `index - index % 3 + (index + 1) % 3` for the vertex index, and any other input as it is.
fn rotate(function: &mut Function, index: Value, binding: Option<&Binding>, [one, three]: [Value; 2]) -> Value {
    if binding != Some(&Binding::BuiltIn(BuiltIn::VertexIndex)) {
        return index;
    }
    let mut binary = |op, left, right| add(function, Expression::Binary { op, left, right });
    let corner = binary(Op::Modulo, index, three);
    let first = binary(Op::Subtract, index, corner);
    let next = binary(Op::Add, corner, one);
    let rotated = binary(Op::Modulo, next, three);
    binary(Op::Add, first, rotated)
}
