//! Errors in types, constants, global variables and the signatures of entry points.

use naga::common::wgsl::TryToWgsl;
use naga::valid::{ConstExpressionError, Disalignment, EntryPointError, GlobalUse, GlobalVariableError, TypeError};
use naga::valid::{ValidationError, VaryingError};
use naga::{AddressSpace, EntryPoint, Expression, Function, GlobalVariable, Handle, Module, SampleLevel, ShaderStage};
use naga::{Statement, Type, TypeInner};

use super::{Message, declared_type, expressions};
use crate::shader::ir;

/// Words in naga's names for capabilities, with what a user would call them. The first that matches counts.
const FEATURES: [(&str, &str); 12] = [
    ("SUBGROUP", "subgroups"),
    ("INT64_ATOMIC", "atomics of 64 bits"),
    ("INT64", "integers of 64 bits"),
    ("INT16", "integers of 16 bits"),
    ("FLOAT64", "f64"),
    ("FLOAT16", "f16"),
    ("FLOAT32_ATOMIC", "atomic<f32>"),
    ("TEXTURE_ATOMIC", "texture atomics"),
    ("BINDING_ARRAY", "binding arrays, which passgraph does not have"),
    ("IMMEDIATES", "`var<immediate>`, which passgraph does not have: use `var<uniform>`"),
    ("CLIP_DISTANCE", "clip distances, which passgraph does not have"),
    ("DUAL_SOURCE", "dual-source blending, which passgraph does not have"),
];

/// What the shader lacks, if `cause` is one of naga's many errors about a capability.
pub fn missing_feature(cause: &str) -> Option<String> {
    let (_, rest) = cause.split_once("Capabilities")?;
    let flag = rest.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').find(|it| !it.is_empty())?;
    let known = FEATURES.iter().find(|(word, _)| flag.contains(word));
    Some(known.map_or_else(|| format!("the feature `{}`", flag.to_lowercase()), |(_, name)| (*name).into()))
}

pub fn explain(error: &ValidationError, module: &Module) -> Option<Message> {
    match error {
        ValidationError::Type { handle, source, .. } => invalid_type(source, *handle, module),
        ValidationError::ConstExpression { handle, source: ConstExpressionError::Compose(error) } => {
            let Expression::Compose { ty, .. } = module.global_expressions[*handle] else { return None };
            Some(expressions::compose(error, &declared_type(module, ty), None))
        }
        ValidationError::GlobalVariable { handle, source, .. } => Some(
            invalid_global(source, &module.global_variables[*handle], module)?
                .at(module.global_variables.get_span(*handle)),
        ),
        ValidationError::EntryPoint { name, source, .. } => {
            invalid_entry(source, module.entry_points.iter().find(|entry| entry.name == *name)?, module)
        }
        _ => None,
    }
}

fn invalid_type(error: &TypeError, ty: Handle<Type>, module: &Module) -> Option<Message> {
    let name = declared_type(module, ty);
    Some(match error {
        TypeError::InvalidData(part) | TypeError::InvalidArrayBaseType(part) => {
            Message::new(format!("{name} cannot hold {}", declared_type(module, *part))).help(
                "a struct or array cannot hold a texture, a sampler, or an array that an `override` sizes; \
                 leave such an array's length out, and give the buffer a `count`",
            )
        }
        TypeError::InvalidDynamicArray(field, _) => {
            Message::new(format!("`{field}` has no fixed size, so it must be the last field of {name}"))
        }
        TypeError::InvalidAtomicWidth(..) => {
            Message::new(format!("there is no {name}")).help("use atomic<u32> or atomic<i32>")
        }
        TypeError::InvalidPointerToUnsized { .. } => {
            Message::new(format!("there is no {name}: only a storage buffer can hold an array with no length"))
        }
        _ => return None,
    })
}

fn invalid_global(error: &GlobalVariableError, global: &GlobalVariable, module: &Module) -> Option<Message> {
    let name = global.name.as_deref()?;
    let ty = declared_type(module, global.ty);
    let space = naga::common::wgsl::address_space_str(global.space).0;
    Some(match error {
        GlobalVariableError::InvalidBinding => {
            Message::new(format!("`{name}` is not a buffer, a texture or a sampler, and takes no @group or @binding"))
        }
        GlobalVariableError::InitializerNotAllowed(_) => {
            Message::new(format!("`{name}` cannot have an initial value: only a `var<private>` can"))
        }
        GlobalVariableError::Alignment(_, holder, why) => misaligned(name, global.space, *holder, why, module)?,
        GlobalVariableError::InvalidType(_)
        | GlobalVariableError::InvalidUsage(_)
        | GlobalVariableError::MissingTypeFlags { .. } => match space {
            None => Message::new(format!("`{name}` needs an address space"))
                .help("write `var<private>`, `var<workgroup>`, `var<uniform>` or `var<storage>`"),
            Some(space) => Message::new(format!("`{name}` is {ty}, which cannot be in a `var<{space}>`")).help(
                "an array with no length needs `var<storage>`; an atomic `var<storage, read_write>` or \
                 `var<workgroup>`; a texture or a sampler plain `var`; and in a buffer, use u32 for bool",
            ),
        },
        _ => return None,
    })
}

fn misaligned(
    name: &str,
    space: AddressSpace,
    holder: Handle<Type>,
    why: &Disalignment,
    module: &Module,
) -> Option<Message> {
    let holder_name = declared_type(module, holder);
    let field = |index: &u32| match &module.types[holder].inner {
        TypeInner::Struct { members, .. } => members.get(*index as usize)?.name.as_deref(),
        _ => None,
    };
    Some(match why {
        Disalignment::NonHostShareable => {
            Message::new(format!("`{name}` holds a bool, which no buffer can")).help("use u32, and test it with `!= 0`")
        }
        Disalignment::ArrayStride { stride, alignment } => Message::new(format!(
            "`{name}` holds {holder_name}, whose elements are {stride} bytes apart, but a uniform needs a multiple of {alignment}"
        ))
        .help("use an array of vec4, or `var<storage>`"),
        Disalignment::MemberOffset { index, .. } | Disalignment::MemberOffsetAfterStruct { index, .. } => {
            let kind = if space == AddressSpace::Uniform { "a uniform" } else { "a buffer" };
            Message::new(format!("the field `{}` of {holder_name} is not aligned as {kind} needs", field(index)?))
                .help("put `@align(16)` before the field, or use `var<storage>`")
        }
        Disalignment::UnsizedMember { index } => {
            Message::new(format!("the field `{}` of {holder_name} has no fixed size", field(index)?))
                .help("use `var<storage>`")
        }
        _ => return None,
    })
}

fn invalid_entry(error: &EntryPointError, entry: &EntryPoint, module: &Module) -> Option<Message> {
    let name = &entry.name;
    let global_name = |handle: Handle<GlobalVariable>| module.global_variables[handle].name.as_deref();
    Some(match error {
        EntryPointError::InvalidGlobalUsage(global, usage) => {
            let verb = if usage.intersects(GlobalUse::WRITE | GlobalUse::ATOMIC) { "writes" } else { "reads" };
            Message::new(format!("`{name}` {verb} `{}`, which its declaration does not allow", global_name(*global)?))
                .help("declare it as `read_write`; only a compute shader can use a `var<workgroup>`")
        }
        EntryPointError::OutOfRangeWorkgroupSize => {
            Message::new(format!("each side of the @workgroup_size of `{name}` must be from 1 to 16384"))
        }
        EntryPointError::ForbiddenStageOperations => wrong_stage(entry, module)?,
        EntryPointError::Argument(index, error) => {
            let argument = entry.function.arguments[*index as usize].name.as_deref()?;
            invalid_port(error, &format!("the argument `{argument}`"), module)?
        }
        EntryPointError::Result(error) => invalid_port(error, &format!("the result of `{name}`"), module)?,
        _ => return None,
    })
}

/// `port` names an entry point's argument or result.
fn invalid_port(error: &VaryingError, port: &str, module: &Module) -> Option<Message> {
    Some(match error {
        VaryingError::MissingBinding => Message::new(format!("{port} needs a @builtin or a @location")),
        VaryingError::MemberMissingBinding(index) => {
            Message::new(format!("field {} of {port} needs a @builtin or a @location", index + 1))
        }
        VaryingError::InvalidType(ty) | VaryingError::NotIOShareableType(ty) => {
            Message::new(format!("{port} cannot be or hold {}", declared_type(module, *ty)))
                .help("a @location is a number or a vector of numbers")
        }
        VaryingError::InvalidBuiltInStage(builtin) => {
            Message::new(format!("{port} cannot be `@builtin({})` in this stage", builtin.try_to_wgsl()?))
        }
        VaryingError::DuplicateBuiltIn(builtin) => {
            Message::new(format!("`@builtin({})` is there twice", builtin.try_to_wgsl()?))
        }
        VaryingError::InvalidBuiltInType(builtin, _) => {
            let name = builtin.try_to_wgsl()?;
            let wanted = match name {
                "global_invocation_id" | "local_invocation_id" | "workgroup_id" | "num_workgroups" => "vec3u",
                "position" => "vec4f",
                "frag_depth" => "f32",
                "front_facing" => "bool",
                _ => "u32",
            };
            Message::new(format!("`@builtin({name})` must be {wanted}"))
        }
        VaryingError::InvalidAttributeInStage(attribute, _) => {
            Message::new(format!("{port} cannot have `@{attribute}` in this stage"))
        }
        _ => return None,
    })
}

/// Finds what an entry point, or a function that it calls, may not do in its stage.
fn wrong_stage(entry: &EntryPoint, module: &Module) -> Option<Message> {
    let mut waiting = vec![&entry.function];
    let mut seen = std::collections::HashSet::new();
    while let Some(function) = waiting.pop() {
        if let Some(message) = wrong_stage_in(function, entry.stage) {
            return Some(Message { text: format!("{}, which `{}` is not", message.text, entry.name), ..message });
        }
        let callees = ir::callees(function).into_iter().filter(|callee| seen.insert(*callee));
        waiting.extend(callees.map(|callee| &module.functions[callee]));
    }
    None
}

fn wrong_stage_in(function: &Function, stage: ShaderStage) -> Option<Message> {
    let mut found = None;
    ir::each_statement(&function.body, &mut |statement, span| match statement {
        Statement::Kill if stage != ShaderStage::Fragment => {
            found.get_or_insert(Message::new("`discard` needs a fragment shader").help("use `return`").at(span));
        }
        Statement::ControlBarrier(_) | Statement::WorkGroupUniformLoad { .. } if stage != ShaderStage::Compute => {
            found.get_or_insert(Message::new("a barrier needs a compute shader").at(span));
        }
        _ => {}
    });
    if stage == ShaderStage::Fragment {
        return found;
    }
    for (value, expression) in function.expressions.iter() {
        let message = match expression {
            Expression::Derivative { .. } => Message::new("a derivative needs a fragment shader"),
            Expression::ImageSample { level: SampleLevel::Auto | SampleLevel::Bias(_), .. } => {
                Message::new("sampling with no mip level needs a fragment shader")
                    .help("write `textureSampleLevel(texture, sampler, uv, 0)`")
            }
            _ => continue,
        };
        found.get_or_insert(message.at(function.expressions.get_span(value)));
    }
    found
}
