//! naga's IR to an [`Entry`].

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use naga::valid::{FunctionInfo, GlobalUse};
use naga::{AddressSpace, Expression, GlobalVariable, Handle, ImageClass, ImageDimension, Module, ScalarKind};
use naga::{StorageAccess, Type, TypeInner};
use wgpu::{StorageTextureAccess, TextureSampleType, TextureViewDimension};

use super::entry::{Entry, Global, GlobalKind, Override, Varying};
use super::imports::Expansion;
use crate::diagnostic::{Problems, all};
use crate::layout::{Field, Layout, Scalar};
use crate::source::Span;

pub fn entry(whole: &Module, index: usize, text: &Arc<Expansion>, problems: &mut Problems) -> Option<Entry> {
    let mut module = whole.clone();
    module.entry_points = vec![module.entry_points.swap_remove(index)];
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    let info = text.validate(&module, super::all_capabilities(), "", problems)?;
    let (point, uses) = (&module.entry_points[0], info.get_entry_point(0));
    let locate = |span| text.locate(span).unwrap_or(text.start());

    let used = module.global_variables.iter().filter(|(it, global)| global.binding.is_some() && !uses[*it].is_empty());
    let globals = all(used.map(|(handle, global)| {
        let name = global.name.clone().unwrap_or_default();
        let declared = module.global_variables.get_span(handle);
        let span = text.find(declared, &name, ':').unwrap_or(locate(declared));
        let Some(kind) = global_kind(&module, uses, handle) else {
            let help = "use a buffer, a sampler, or a 2D, 2D array, cube or 3D texture with one sample";
            return problems.error(span, format!("the type of `{name}` cannot be bound")).help(help).none();
        };
        let mut field_spans = HashMap::new();
        find_fields(&module, global.ty, text, &mut field_spans);
        let reads = uses[handle].intersects(GlobalUse::READ | GlobalUse::ATOMIC);
        let writes = uses[handle].intersects(GlobalUse::WRITE | GlobalUse::ATOMIC);
        Some(Global { name, span, kind, reads, writes, field_spans })
    }))?;

    let overrides = module.overrides.iter().filter_map(|(handle, it)| {
        let scalar = layout(&module, it.ty).and_then(|layout| layout.sole_scalar());
        let span = locate(module.overrides.get_span(handle));
        Some(Override { name: it.name.clone()?, span, scalar, has_default: it.init.is_some() })
    });
    let arguments = point.function.arguments.iter().flat_map(|it| ports(&module, it.ty, it.binding.as_ref()));
    let results: Vec<_> =
        point.function.result.iter().flat_map(|it| ports(&module, it.ty, it.binding.as_ref())).collect();
    Some(Entry {
        name: point.name.clone(),
        stage: point.stage,
        span: text.find(naga::Span::UNDEFINED, &format!("fn {}", point.name), '(').unwrap_or(text.start()),
        globals,
        overrides: overrides.collect(),
        inputs: arguments.filter_map(|port| varying(&module, port)).collect(),
        outputs: results.iter().filter_map(|&port| varying(&module, port)).collect(),
        writes_depth: results.iter().any(|(_, binding)| **binding == naga::Binding::BuiltIn(naga::BuiltIn::FragDepth)),
        text: text.clone(),
        specialised: Default::default(),
        info,
        module,
    })
}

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
    for function in module.functions.iter().map(|(_, it)| it).chain([&module.entry_points[0].function]) {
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

fn find_fields(module: &Module, ty: Handle<Type>, text: &Expansion, spans: &mut HashMap<String, Span>) {
    match &module.types[ty].inner {
        TypeInner::Array { base, .. } => find_fields(module, *base, text, spans),
        TypeInner::Struct { members, .. } => {
            for member in members {
                let name = member.name.clone().unwrap_or_default();
                spans.extend(text.find(module.types.get_span(ty), &name, ':').map(|span| (name, span)));
                find_fields(module, member.ty, text, spans);
            }
        }
        _ => {}
    }
}

type Port<'a> = (Handle<Type>, &'a naga::Binding);

/// An argument or result, or the members of one that is a struct.
fn ports<'a>(module: &'a Module, ty: Handle<Type>, binding: Option<&'a naga::Binding>) -> Vec<Port<'a>> {
    match (binding, &module.types[ty].inner) {
        (Some(binding), _) => vec![(ty, binding)],
        (_, TypeInner::Struct { members, .. }) => {
            members.iter().filter_map(|member| Some((member.ty, member.binding.as_ref()?))).collect()
        }
        _ => Vec::new(),
    }
}

fn varying(module: &Module, (ty, binding): Port) -> Option<Varying> {
    let naga::Binding::Location { location, interpolation, sampling, .. } = *binding else { return None };
    let usual =
        if interpolation == Some(naga::Interpolation::Flat) { naga::Sampling::First } else { naga::Sampling::Center };
    Some(Varying { location, layout: layout(module, ty)?, interpolation: (interpolation, sampling.unwrap_or(usual)) })
}
