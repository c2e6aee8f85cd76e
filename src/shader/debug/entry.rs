//! The new entry point: it notes which thread this is, calls the old one, and writes down what was found.

use naga::{Binding, BuiltIn, Expression, Function, FunctionArgument, Handle, ShaderStage, Span, Statement};
use naga::{Type, TypeInner};

use super::emit::Emitter;
use super::function::Context;
use super::{Sites, Storage};
use crate::shader::ir::{FunctionBuilder, Rewrite, Value};

/// The wrapper is built from an empty function, in which there is nothing to rewrite.
struct Nothing;

impl Rewrite for Nothing {}

/// `body` is the old entry point as a plain function, with its checks.
pub(super) fn wrap(context: &Context, body: Handle<Function>) -> Function {
    let entry = &context.module.entry_points[0];
    let header = Function {
        name: entry.function.name.clone(),
        arguments: entry.function.arguments.clone(),
        result: entry.function.result.clone(),
        diagnostic_filter_leaf: entry.function.diagnostic_filter_leaf,
        ..Function::default()
    };
    let mut builder = FunctionBuilder::new(&header);
    let helpers = context.helpers;
    let mut out = Emitter { builder: &mut builder, helpers, span: Span::UNDEFINED };
    match entry.stage {
        ShaderStage::Vertex => {
            let vertex = builtin(context, &mut out, BuiltIn::VertexIndex, helpers.u32);
            let instance = builtin(context, &mut out, BuiltIn::InstanceIndex, helpers.u32);
            out.call("begin_vertex", &[vertex, instance]);
        }
        ShaderStage::Fragment => {
            let position = builtin(context, &mut out, BuiltIn::Position { invariant: false }, helpers.vec4f);
            out.call("begin_fragment", &[position]);
        }
        _ => {
            let id = builtin(context, &mut out, BuiltIn::GlobalInvocationId, helpers.vec3u);
            let groups = builtin(context, &mut out, BuiltIn::NumWorkGroups, helpers.vec3u);
            let components = entry.workgroup_size.map(|side| out.u32(side)).to_vec();
            let size = out.add(Expression::Compose { ty: helpers.vec3u, components });
            out.call("begin_compute", &[id, groups, size]);
        }
    }

    let mut arguments = Vec::new();
    for position in 0..header.arguments.len() as u32 {
        arguments.push(out.add(Expression::FunctionArgument(position)));
    }
    arguments.push(out.u32(Sites::FIRST));
    let value = out.call_function(body, arguments, header.result.is_some());
    if let Some(region) = context.regions.iter().position(|region| region.storage == Storage::Targets) {
        let region = out.u32(region as u32);
        out.call("mark_pixel", &[region]);
    }
    out.call("finish", &[]);
    builder.push(Statement::Return { value }, Span::UNDEFINED);
    builder.finish(&mut Nothing)
}

/// The value of a builtin. An entry point may declare each only once, so it is added only if it is missing.
fn builtin(context: &Context, out: &mut Emitter, wanted: BuiltIn, ty: Handle<Type>) -> Value {
    let is_wanted = |binding: &Option<Binding>| match binding {
        Some(Binding::BuiltIn(builtin)) => std::mem::discriminant(builtin) == std::mem::discriminant(&wanted),
        _ => false,
    };
    for (position, argument) in (0..).zip(&out.builder.old.arguments) {
        if is_wanted(&argument.binding) {
            return out.add(Expression::FunctionArgument(position));
        }
        if let TypeInner::Struct { members, .. } = &context.module.types[argument.ty].inner
            && let Some(field) = members.iter().position(|member| is_wanted(&member.binding))
        {
            let whole = out.add(Expression::FunctionArgument(position));
            return out.part(whole, field as u32);
        }
    }
    let position = out.builder.new.arguments.len() as u32;
    out.builder.new.arguments.push(FunctionArgument { name: None, ty, binding: Some(Binding::BuiltIn(wanted)) });
    out.add(Expression::FunctionArgument(position))
}
