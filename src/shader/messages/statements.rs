//! Errors in the statements and signatures of functions.

use naga::valid::{CallError, FunctionError, LocalVariableError, SubgroupError};
use naga::{AddressSpace, AtomicFunction, Function, Scalar, Statement, SwitchValue, TypeInner};

use super::expressions::{self, pointee};
use super::{Code, Message, conversion, declared_type, type_name};
use crate::shader::ir::{Place, Root, Value};

/// `statement` is the one with the error, where that is known.
pub fn explain(error: &FunctionError, code: &Code, statement: Option<&Statement>) -> Option<Message> {
    let name = code.function.name.as_deref().unwrap_or_default();
    Some(match error {
        FunctionError::Expression { handle, source } => expressions::explain(source, code, Some(*handle))?,
        FunctionError::InvalidImageStore(source) | FunctionError::InvalidImageAtomic(source) => {
            expressions::explain(source, code, None)?
        }
        FunctionError::LocalVariable { handle, name, source } => {
            let local = &code.function.local_variables[*handle];
            let ty = declared_type(code.module, local.ty);
            let message = match source {
                LocalVariableError::InvalidType(_) => Message::new(format!("the variable `{name}` cannot be {ty}"))
                    .help("name a pointer or a texture with `let`; an array in a function needs a length"),
                _ => Message::new(format!("`{name}` is {ty}, but starts as {}", code.type_of(local.init?)?)),
            };
            message.at(code.function.local_variables.get_span(*handle))
        }
        FunctionError::InvalidArgumentType { index, name: argument } => {
            let ty = declared_type(code.module, code.function.arguments[*index].ty);
            Message::new(format!("the argument `{argument}` of `{name}` cannot be {ty}"))
                .help("pass a pointer to it, or use the global variable itself")
        }
        FunctionError::InvalidReturnType { expression, expected_ty } => match (expression, expected_ty) {
            (Some(value), Some(ty)) => {
                let wanted = declared_type(code.module, *ty);
                let help = conversion(code.inner(*value)?, &code.module.types[*ty].inner, &wanted);
                Message {
                    help,
                    ..Message::new(format!("`{name}` returns {wanted}, but this is {}", code.type_of(*value)?))
                }
            }
            (Some(value), None) => Message::new(format!("`{name}` has no return type, but returns a value"))
                .help(format!("add `-> {}` to it", code.type_of(*value)?)),
            (None, _) => Message::new(format!(
                "`{name}` must return {}, but can end without a value",
                declared_type(code.module, (*expected_ty)?)
            ))
            .help("end every path through it with `return …;`"),
        },
        FunctionError::InvalidIfType(condition) => {
            let is_vector = matches!(code.inner(*condition)?, TypeInner::Vector { .. });
            Message::new(format!("a condition must be a bool, but is {}", code.type_of(*condition)?))
                .help(if is_vector { "write `all(…)` or `any(…)`" } else { "compare it: `x != 0`" })
        }
        FunctionError::ConflictingSwitchCase(value) => Message::new(match value {
            SwitchValue::I32(value) => format!("the `switch` has two cases for {value}"),
            SwitchValue::U32(value) => format!("the `switch` has two cases for {value}"),
            SwitchValue::Default => "the `switch` has two `default` cases".into(),
        }),
        FunctionError::MissingDefaultCase => {
            Message::new("a `switch` needs a `default` case").help("add `default: {}`")
        }
        FunctionError::InvalidStorePointer(pointer) => read_only(code, *pointer)?,
        FunctionError::InvalidStoreTypes { pointer, value } => {
            let wanted = code.inner(*pointer)?.pointer_base_type()?;
            let wanted_name = type_name(code.module, &wanted);
            let help = conversion(code.inner(*value)?, wanted.inner_with(&code.module.types), &wanted_name);
            Message { help, ..Message::new(format!("cannot assign {} to {wanted_name}", code.type_of(*value)?)) }
        }
        FunctionError::InvalidStoreValue { actual, expected_ty, .. } => {
            let wanted = type_name(code.module, &naga::proc::TypeResolution::Value(expected_ty.clone()));
            Message::new(format!("`textureStore` takes {wanted} for this format, not {}", code.type_of(*actual)?))
        }
        FunctionError::InvalidCall { function, error } => call(error, code, &code.module.functions[*function])?,
        FunctionError::InvalidAtomic(_) => atomic(code, statement?)?,
        FunctionError::WorkgroupUniformLoadInvalidPointer(_) => {
            Message::new("`workgroupUniformLoad` takes a pointer to a `var<workgroup>`")
        }
        FunctionError::InvalidSubgroup(SubgroupError::InvalidOperand(_)) => {
            Message::new("naga, the shader translator, does not take these arguments for this subgroup function")
                .help("give the lane as a u32, and the value as a number or a vector of numbers")
        }
        _ => return None,
    })
}

fn read_only(code: &Code, pointer: Value) -> Option<Message> {
    let Root::Global(global) = Place::of(code.function, pointer)?.root else { return None };
    let global = &code.module.global_variables[global];
    let message = Message::new(format!("`{}` is read-only", global.name.as_deref()?));
    Some(message.help("to write it, declare it as `var<storage, read_write>`"))
}

fn call(error: &CallError, code: &Code, callee: &Function) -> Option<Message> {
    let name = callee.name.as_deref()?;
    match *error {
        CallError::ArgumentCount { required, seen } => {
            let noun = if required == 1 { "argument" } else { "arguments" };
            Some(Message::new(format!("`{name}` takes {required} {noun}, not {seen}")))
        }
        CallError::ArgumentType { index, required, seen_expression } => {
            let argument = callee.arguments[index].name.as_deref()?;
            let wanted = &code.module.types[required].inner;
            let wanted_name = declared_type(code.module, required);
            let given = code.inner(seen_expression)?;
            let help = match (given.pointer_space(), wanted.pointer_space()) {
                (None, Some(_)) => Some("pass a pointer to a `var`: `&x`".into()),
                (Some(_), None) => Some("pass the value, without `&`".into()),
                _ => conversion(given, wanted, &wanted_name),
            };
            let given_name = code.type_of(seen_expression)?;
            Some(Message {
                help,
                ..Message::new(format!("`{argument}` of `{name}` is {wanted_name}, but is given {given_name}"))
            })
        }
        _ => None,
    }
}

/// naga does not export the type of these errors, so the cause is found again from the statement.
fn atomic(code: &Code, statement: &Statement) -> Option<Message> {
    let Statement::Atomic { pointer, fun, value, .. } = *statement else { return None };
    let target = code.inner(pointer)?.pointer_base_type()?;
    let TypeInner::Atomic(scalar) = *target.inner_with(&code.module.types) else { return None };
    if *code.inner(value)? != TypeInner::Scalar(scalar) {
        return Some(Message::new(format!(
            "the value for {} cannot be {}",
            pointee(code, pointer)?,
            code.type_of(value)?
        )));
    }
    let is_allowed =
        matches!(fun, AtomicFunction::Add | AtomicFunction::Subtract | AtomicFunction::Exchange { compare: None });
    if scalar == Scalar::F32 && !is_allowed {
        Some(Message::new("atomic<f32> can only be loaded, stored, added to, subtracted from and exchanged").help(
            "use an atomic<u32>: it can hold `u32(x * 1000)`, or `bitcast<u32>(x)`, which keeps the order of floats \
             that are not negative",
        ))
    } else if scalar == Scalar::F32 && code.inner(pointer)?.pointer_space() == Some(AddressSpace::WorkGroup) {
        Some(
            Message::new("atomic<f32> must be in a storage buffer")
                .help("in a workgroup, use atomic<u32> or atomic<i32>"),
        )
    } else {
        None
    }
}
