//! Refuses shaders that would take naga or a driver more stack, memory or time than their length suggests.

mod branches;
mod constants;
mod text;

pub use branches::warn_of_deep_branches;
use naga::valid::ModuleInfo;
use naga::{AddressSpace, Function, Module, TypeInner};
pub use text::check_text;

use super::imports::Expansion;
use super::ir;
use crate::diagnostic::Problems;
use crate::limits;

/// Checks types and calls, in a module that need not be valid.
pub fn check_module(module: &Module, text: &Expansion, problems: &mut Problems) -> Option<()> {
    check_types(module, text, problems)?;
    check_calls(module, text, problems)
}

/// The size and depth of a type or a function, with all that it names written out.
#[derive(Clone, Copy)]
struct Extent {
    size: usize,
    depth: usize,
}

impl Extent {
    fn holding(own_size: usize, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut extent = Self { size: own_size, depth: 0 };
        for part in parts {
            extent.size = extent.size.saturating_add(part.size);
            extent.depth = extent.depth.max(part.depth + 1);
        }
        extent
    }
}

fn check_types(module: &Module, text: &Expansion, problems: &mut Problems) -> Option<()> {
    let mut extents: Vec<Extent> = Vec::new();
    for (handle, ty) in module.types.iter() {
        let extent = match &ty.inner {
            TypeInner::Struct { members, .. } => {
                Extent::holding(members.len(), members.iter().map(|member| extents[member.ty.index()]))
            }
            TypeInner::Array { base, .. } | TypeInner::Pointer { base, .. } => {
                Extent::holding(0, [extents[base.index()]])
            }
            _ => Extent::holding(0, []),
        };
        let name = ty.name.as_ref().map_or("an array type".into(), |name| format!("`{name}`"));
        let span = text.locate_line(module.types.get_span(handle));
        if extent.size > limits::SHADER_FIELDS {
            let limit = limits::SHADER_FIELDS;
            let message = format!("with those of the structs in it, {name} has more than the limit of {limit} fields");
            return problems.error(span, message).help("use an array for what repeats").none();
        } else if extent.depth > limits::SHADER_TYPE_DEPTH {
            let message = format!("{name} is nested deeper than the limit of {}", limits::SHADER_TYPE_DEPTH);
            return problems.error(span, message).none();
        }
        extents.push(extent);
    }
    Some(())
}

/// Drivers inline every call, so a function that calls another twice is twice its size.
fn check_calls(module: &Module, text: &Expansion, problems: &mut Problems) -> Option<()> {
    let mut extents: Vec<Extent> = Vec::new();
    for function in ir::functions(module) {
        let callees = ir::callees(function).into_iter().map(|callee| extents[callee.index()]);
        let extent = Extent::holding(function.expressions.len() + function.body.len(), callees);
        let name = function.name.as_deref().unwrap_or_default();
        let message = if extent.size > limits::SHADER_OPERATIONS {
            let limit = limits::SHADER_OPERATIONS;
            format!("with every call written out, `{name}` has more than the limit of {limit} operations")
        } else if extent.depth > limits::SHADER_CALL_DEPTH {
            format!("the calls from `{name}` are nested deeper than the limit of {}", limits::SHADER_CALL_DEPTH)
        } else {
            extents.push(extent);
            continue;
        };
        return problems.error(text.locate_function(name), message).help("use a loop for what repeats").none();
    }
    Some(())
}

/// Checks what one thread holds, in a module of one entry point. Drivers handle such values a number at a time.
pub fn check_values(module: &Module, info: &ModuleInfo, text: &Expansion, problems: &mut Problems) -> Option<()> {
    let is_too_large =
        |ty: &TypeInner| ty.try_size(module.to_ctx()).is_none_or(|size| size > limits::SHADER_VALUE_BYTES);
    let mut too_large = Vec::new();
    for (handle, global) in module.global_variables.iter() {
        if global.space == AddressSpace::Private && is_too_large(&module.types[global.ty].inner) {
            too_large.push(module.global_variables.get_span(handle));
        }
    }
    let plain = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    for (function, types) in plain.chain([(&module.entry_points[0].function, info.get_entry_point(0))]) {
        for (handle, local) in function.local_variables.iter() {
            if is_too_large(&module.types[local.ty].inner) {
                too_large.push(function.local_variables.get_span(handle));
            }
        }
        for (value, _) in function.expressions.iter() {
            if is_too_large(types[value].ty.inner_with(&module.types)) {
                too_large.push(first_use(function, value));
            }
        }
    }
    let Some(&span) = too_large.first() else { return Some(()) };
    let message = format!("a thread would hold a value over the limit of {} KiB", limits::SHADER_VALUE_BYTES >> 10);
    let help = "keep it in a storage buffer, and read and write one element at a time";
    problems.error(text.locate_line(span), message).help(help).none()
}

/// The load of a whole variable has the span of the declaration, so a statement that uses it is the better place.
fn first_use(function: &Function, value: ir::Value) -> naga::Span {
    let mut found = None;
    ir::each_statement(&function.body, &mut |statement, span| {
        if ir::inputs(statement).contains(&value) {
            found.get_or_insert(span);
        }
    });
    found.unwrap_or(function.expressions.get_span(value))
}
