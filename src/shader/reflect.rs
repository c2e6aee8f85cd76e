//! naga's IR to an [`Entry`].

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use naga::valid::{FunctionInfo, GlobalUse};
use naga::{AddressSpace, Expression, GlobalVariable, Handle, ImageClass, ImageDimension, Module, ScalarKind};
use naga::{StorageAccess, Type, TypeInner};
use wgpu::{StorageTextureAccess, TextureSampleType, TextureViewDimension};

use super::early_reads::early_reads;
use super::entry::{Attribute, Entry, Global, GlobalKind, Override, Varying};
use super::ids::IdUse;
use super::imports::Expansion;
use super::{ir, messages, size};
use crate::diagnostic::Problems;
use crate::layout::{Field, Layout, Scalar};
use crate::source::Span;

pub fn entry(whole: &Module, index: usize, text: &Arc<Expansion>, problems: &mut Problems) -> Option<Entry> {
    let module = ir::with_only_entry(whole, index);
    let info = messages::validate(&module, super::all_capabilities(), "", text, problems)?;
    size::check_values(&module, &info, text, problems)?;
    let globals = used_globals(&module, info.get_entry_point(0), text, problems)?;
    let point = &module.entry_points[0];
    let mut inputs = Vec::new();
    for argument in &point.function.arguments {
        inputs.extend(ports(&module, argument.name.as_deref(), argument.ty, argument.binding.as_ref()));
    }
    let outputs = match &point.function.result {
        Some(result) => ports(&module, None, result.ty, result.binding.as_ref()),
        None => Vec::new(),
    };
    Some(Entry {
        name: point.name.clone(),
        stage: point.stage,
        span: text.locate_function(&point.name),
        ids: IdUse::of(&module),
        globals,
        overrides: overrides(&module, text),
        inputs: inputs.iter().filter_map(|port| varying(&module, port)).collect(),
        outputs: outputs.iter().filter_map(|port| varying(&module, port)).collect(),
        attributes: inputs.iter().filter_map(|port| attribute(&module, port)).collect(),
        writes_depth: outputs.iter().any(|port| *port.binding == naga::Binding::BuiltIn(naga::BuiltIn::FragDepth)),
        text: text.clone(),
        specialised: Default::default(),
        translates: Default::default(),
        info,
        module,
    })
}

/// The bindable globals that an entry point uses. Each one that cannot be bound is reported.
fn used_globals(
    module: &Module,
    uses: &FunctionInfo,
    text: &Expansion,
    problems: &mut Problems,
) -> Option<Vec<Global>> {
    let early_reads = early_reads(module);
    let mut globals = Vec::new();
    let mut can_bind_all = true;
    for (handle, global) in module.global_variables.iter() {
        if global.binding.is_none() || uses[handle].is_empty() {
            continue;
        }
        let name = global.name.clone().unwrap_or_default();
        let declared = module.global_variables.get_span(handle);
        let span = match text.typed_names(declared).first() {
            Some((_, name)) => *name,
            None => text.locate(declared).unwrap_or(text.start()),
        };
        let Some(kind) = global_kind(module, uses, handle) else {
            let help = "use a buffer, a sampler, or a 2D, 2D array, cube, cube array or 3D texture with one sample";
            problems.error(span, format!("the type of `{name}` cannot be bound")).help(help);
            can_bind_all = false;
            continue;
        };
        globals.push(Global {
            name,
            span,
            kind,
            reads: uses[handle].intersects(GlobalUse::READ | GlobalUse::ATOMIC),
            writes: uses[handle].intersects(GlobalUse::WRITE | GlobalUse::ATOMIC),
            early_read: early_reads.get(&handle).map(|span| text.locate_line(*span)),
            field_spans: field_spans(module, global.ty, text),
        });
    }
    can_bind_all.then_some(globals)
}

fn overrides(module: &Module, text: &Expansion) -> Vec<Override> {
    let mut overrides = Vec::new();
    for (handle, declared) in module.overrides.iter() {
        // naga makes nameless ones for expressions such as an array's length.
        let Some(name) = declared.name.clone() else { continue };
        overrides.push(Override {
            name,
            span: text.locate(module.overrides.get_span(handle)).unwrap_or(text.start()),
            scalar: layout(module, declared.ty).and_then(|layout| layout.sole_scalar()),
            has_default: declared.init.is_some(),
        });
    }
    overrides
}

/// Where the values of a type lie in bytes. `None` for a type that no buffer can hold.
pub fn layout(module: &Module, ty: Handle<Type>) -> Option<Layout> {
    let scalar = |scalar: naga::Scalar| match (scalar.kind, scalar.width) {
        (ScalarKind::Uint, 4) => Some(Scalar::U32),
        (ScalarKind::Uint, 8) => Some(Scalar::U64),
        (ScalarKind::Sint, 4) => Some(Scalar::I32),
        (ScalarKind::Sint, 8) => Some(Scalar::I64),
        (ScalarKind::Float, 2) => Some(Scalar::F16),
        (ScalarKind::Float, 4) => Some(Scalar::F32),
        (ScalarKind::Float, 8) => Some(Scalar::F64),
        _ => None,
    };
    Some(match module.types[ty].inner {
        TypeInner::Scalar(it) | TypeInner::Atomic(it) => Layout::Scalar(scalar(it)?),
        TypeInner::Vector { size, scalar: it } => Layout::Vector(scalar(it)?, size as usize),
        TypeInner::Matrix { columns, rows, scalar: it } => {
            let column = Layout::Vector(scalar(it)?, rows as usize);
            let stride = column.size(0).next_power_of_two();
            Layout::Array { item: Box::new(column), len: Some(columns as usize), stride }
        }
        TypeInner::Array { base, size, stride } => {
            let len = match size {
                naga::ArraySize::Constant(len) => Some(len.get() as usize),
                naga::ArraySize::Dynamic => None,
                naga::ArraySize::Pending(_) => return None,
            };
            Layout::Array { item: Box::new(layout(module, base)?), len, stride: stride as usize }
        }
        TypeInner::Struct { ref members, span } => {
            let field = |it: &naga::StructMember| {
                Some(Field { name: it.name.clone()?, offset: it.offset as usize, layout: layout(module, it.ty)? })
            };
            Layout::Struct { fields: members.iter().map(field).collect::<Option<_>>()?, size: span as usize }
        }
        _ => return None,
    })
}

fn global_kind(module: &Module, uses: &FunctionInfo, handle: Handle<GlobalVariable>) -> Option<GlobalKind> {
    let global = &module.global_variables[handle];
    let (dim, arrayed, class) = match (global.space, &module.types[global.ty].inner) {
        (AddressSpace::Uniform, _) => {
            return Some(GlobalKind::Uniform { layout: layout(module, global.ty)?, used: used_fields(module, handle) });
        }
        (AddressSpace::Storage { access }, _) => {
            let writable = access.contains(StorageAccess::STORE);
            return Some(GlobalKind::Storage { layout: layout(module, global.ty)?, writable });
        }
        (_, &TypeInner::Sampler { comparison }) => return Some(GlobalKind::Sampler { comparison }),
        (_, &TypeInner::Image { dim, arrayed, class }) => (dim, arrayed, class),
        _ => return None,
    };
    let dimension = match (dim, arrayed) {
        (ImageDimension::D2, false) => TextureViewDimension::D2,
        (ImageDimension::D2, true) => TextureViewDimension::D2Array,
        (ImageDimension::D3, false) => TextureViewDimension::D3,
        (ImageDimension::Cube, false) => TextureViewDimension::Cube,
        (ImageDimension::Cube, true) => TextureViewDimension::CubeArray,
        _ => return None,
    };
    let sample = match class {
        ImageClass::Sampled { kind: ScalarKind::Uint, multi: false } => TextureSampleType::Uint,
        ImageClass::Sampled { kind: ScalarKind::Sint, multi: false } => TextureSampleType::Sint,
        ImageClass::Sampled { multi: false, .. } => TextureSampleType::Float { filterable: false },
        ImageClass::Depth { multi: false } => TextureSampleType::Depth,
        ImageClass::Storage { format, access } => {
            let access = match (access.contains(StorageAccess::LOAD), access.contains(StorageAccess::STORE)) {
                _ if access.contains(StorageAccess::ATOMIC) => StorageTextureAccess::Atomic,
                (true, true) => StorageTextureAccess::ReadWrite,
                (true, false) => StorageTextureAccess::ReadOnly,
                (false, _) => StorageTextureAccess::WriteOnly,
            };
            let format = wgpu_naga_bridge::map_storage_format_from_naga(format);
            return Some(GlobalKind::StorageTexture { dimension, format, access });
        }
        _ => return None,
    };
    let pairs = uses.sampling_set.iter().filter(|pair| pair.image == handle);
    let mut samplers: Vec<_> = pairs.filter_map(|pair| module.global_variables[pair.sampler].name.clone()).collect();
    samplers.sort();
    Some(GlobalKind::Texture { dimension, sample, samplers })
}

/// The fields that the module reads from a uniform struct, or `None` if it loads the struct whole.
fn used_fields(module: &Module, global: Handle<GlobalVariable>) -> Option<HashSet<String>> {
    let TypeInner::Struct { members, .. } = &module.types[module.global_variables[global].ty].inner else {
        return None;
    };
    let mut used = HashSet::new();
    for function in ir::functions(module) {
        let is_global = |it: Handle<Expression>| function.expressions[it] == Expression::GlobalVariable(global);
        for (_, expression) in function.expressions.iter() {
            match *expression {
                Expression::AccessIndex { base, index } if is_global(base) => {
                    used.extend(members[index as usize].name.clone());
                }
                Expression::Load { pointer } if is_global(pointer) => return None,
                _ => {}
            }
        }
    }
    Some(used)
}

/// Where the fields of a type, and of the types within it, are declared.
fn field_spans(module: &Module, outermost: Handle<Type>, text: &Expansion) -> HashMap<String, Span> {
    let mut spans = HashMap::new();
    let mut seen = HashSet::new();
    let mut waiting = vec![outermost];
    while let Some(ty) = waiting.pop() {
        match &module.types[ty].inner {
            TypeInner::Array { base, .. } => waiting.push(*base),
            TypeInner::Struct { members, .. } if seen.insert(ty) => {
                let names = text.typed_names(module.types.get_span(ty));
                spans.extend(names.into_iter().map(|(name, span)| (name.to_owned(), span)));
                waiting.extend(members.iter().rev().map(|member| member.ty));
            }
            _ => {}
        }
    }
    spans
}

/// An input or output of an entry point.
struct Port<'a> {
    name: Option<&'a str>,
    ty: Handle<Type>,
    binding: &'a naga::Binding,
}

/// An argument or result, or the members of one that is a struct.
fn ports<'a>(
    module: &'a Module,
    name: Option<&'a str>,
    ty: Handle<Type>,
    binding: Option<&'a naga::Binding>,
) -> Vec<Port<'a>> {
    match (binding, &module.types[ty].inner) {
        (Some(binding), _) => vec![Port { name, ty, binding }],
        (_, TypeInner::Struct { members, .. }) => members
            .iter()
            .filter_map(|it| Some(Port { name: it.name.as_deref(), ty: it.ty, binding: it.binding.as_ref()? }))
            .collect(),
        _ => Vec::new(),
    }
}

/// `None` for a builtin.
fn varying(module: &Module, port: &Port) -> Option<Varying> {
    let naga::Binding::Location { location, interpolation, sampling, .. } = *port.binding else { return None };
    let default_sampling = match interpolation {
        Some(naga::Interpolation::Flat) => naga::Sampling::First,
        _ => naga::Sampling::Center,
    };
    let interpolation = (interpolation, sampling.unwrap_or(default_sampling));
    Some(Varying { location, layout: layout(module, port.ty)?, interpolation })
}

fn attribute(module: &Module, port: &Port) -> Option<Attribute> {
    let Varying { location, layout, .. } = varying(module, port)?;
    Some(Attribute { name: port.name?.into(), location, layout })
}
