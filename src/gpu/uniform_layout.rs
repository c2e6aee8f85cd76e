//! Uniform blocks that are bound as read-only storage, because as uniforms they would be misread.
//!
//! GLSL starts every column, element and inner struct of a uniform on 16 bytes, which WGSL does not. naga's SPIR-V has
//! to work round the same rule for matrices of two rows, and comes out invalid for one in an inner struct. Storage is
//! laid out as WGSL says on both.

use naga::{AddressSpace, Handle, Module, Type, TypeInner, VectorSize};
use wgpu::{Backend, BindingType, BufferBindingType};

use crate::model::Program;

pub fn may_bind_as_storage(backend: Backend) -> bool {
    matches!(backend, Backend::Gl | Backend::Vulkan)
}

/// The numbers of a program's bindings that change.
pub struct StoredUniforms(Vec<u32>);

impl StoredUniforms {
    pub fn of(backend: Backend, program: &Program) -> Self {
        let mut bindings = Vec::new();
        for code in &program.code {
            for (_, global) in code.module.global_variables.iter() {
                if let (AddressSpace::Uniform, Some(bound)) = (global.space, global.binding)
                    && may_bind_as_storage(backend)
                    && is_misread(backend, &code.module, global.ty)
                {
                    bindings.push(bound.binding);
                }
            }
        }
        Self(bindings)
    }

    pub fn binding(&self, number: u32, mut binding: BindingType) -> BindingType {
        if let BindingType::Buffer { ty, .. } = &mut binding
            && self.0.contains(&number)
        {
            *ty = BufferBindingType::Storage { read_only: true };
        }
        binding
    }

    pub fn apply(&self, module: &mut Module) {
        for (_, global) in module.global_variables.iter_mut() {
            if global.space == AddressSpace::Uniform && global.binding.is_some_and(|it| self.0.contains(&it.binding)) {
                global.space = AddressSpace::Storage { access: naga::StorageAccess::LOAD };
            }
        }
    }
}

fn is_misread(backend: Backend, module: &Module, ty: Handle<Type>) -> bool {
    let is_off_grid = |bytes: u32| backend == Backend::Gl && !bytes.is_multiple_of(16);
    match module.types[ty].inner {
        TypeInner::Matrix { rows, .. } => rows == VectorSize::Bi,
        TypeInner::Array { base, stride, .. } => is_off_grid(stride) || is_misread(backend, module, base),
        TypeInner::Struct { ref members, .. } => members.iter().any(|member| {
            let is_moved = match module.types[member.ty].inner {
                TypeInner::Struct { span, .. } => is_off_grid(member.offset) || is_off_grid(span),
                TypeInner::Array { .. } => is_off_grid(member.offset),
                _ => false,
            };
            is_moved || is_misread(backend, module, member.ty)
        }),
        _ => false,
    }
}
