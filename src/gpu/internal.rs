//! The runtime's own kernels. No text of a user's goes into them.

use std::borrow::Cow;
use std::num::NonZeroU64;
use std::sync::Arc;

use wgpu::{BindingType, BufferBindingType, ShaderStages, TextureSampleType, TextureViewDimension};

use super::kernels::{self, GpuPipeline};
use super::{Gpu, opengl};
use crate::model::Texture;
use crate::plan::{Internal, PARAMETER_WORDS};
use crate::shader::fingerprint;

pub const SCREEN_SHADER: wgpu::ShaderSource = wgpu::ShaderSource::Wgsl(Cow::Borrowed(include_str!("wgsl/screen.wgsl")));

pub const PARAMETERS: BindingType = BindingType::Buffer {
    ty: BufferBindingType::Uniform,
    has_dynamic_offset: true,
    min_binding_size: NonZeroU64::new(4 * PARAMETER_WORDS as u64),
};
const READ: BindingType = storage(true);
const WRITE: BindingType = storage(false);

pub const fn storage(read_only: bool) -> BindingType {
    BindingType::Buffer {
        ty: BufferBindingType::Storage { read_only },
        has_dynamic_offset: false,
        min_binding_size: None,
    }
}

/// The layout of a group that holds only a block of parameters.
pub fn parameters_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    kernels::group_layout(gpu, &[(ShaderStages::COMPUTE, PARAMETERS)])
}

pub fn compile(gpu: &Gpu, kernel: Internal) -> Result<Arc<GpuPipeline>, String> {
    gpu.cached(fingerprint(&kernel), || {
        let (source, bindings) = source(kernel, gpu.is_gl());
        let parameters = (!matches!(kernel, Internal::ZeroWords { .. } | Internal::Count)).then_some(PARAMETERS);
        let entries: Vec<_> = parameters.into_iter().chain(bindings).map(|ty| (ShaderStages::COMPUTE, ty)).collect();
        let module = kernels::module(gpu, wgpu::ShaderSource::Wgsl(source.into()));
        kernels::compute(gpu, &format!("{kernel:?}"), &module, &entries)
    })
}

/// A kernel's WGSL, and its bindings after the parameters.
pub fn source(kernel: Internal, is_gl: bool) -> (String, Vec<BindingType>) {
    match kernel {
        Internal::FillWords => (include_str!("wgsl/fill_words.wgsl").into(), vec![WRITE]),
        Internal::Control => (include_str!("wgsl/control.wgsl").into(), vec![WRITE; 3]),
        Internal::FindUnwritten => (crate::shader::debug::memory::unwritten_source(), vec![WRITE]),
        Internal::Count => (include_str!("wgsl/count.wgsl").into(), vec![WRITE]),
        Internal::ValidateIndirect => (include_str!("wgsl/validate_indirect.wgsl").into(), vec![READ, WRITE, WRITE]),
        Internal::ZeroWords { wide } => (with_item(wide, include_str!("wgsl/zero_words.wgsl")), vec![WRITE]),
        Internal::CopyWords { wide } => (with_item(wide, include_str!("wgsl/copy_words.wgsl")), vec![READ, WRITE]),
        Internal::FillTexture(texture) => texel_kernel(texture, false, is_gl),
        Internal::CopyTexture(texture) => texel_kernel(texture, true, is_gl),
    }
}

fn with_item(wide: bool, text: &str) -> String {
    format!("alias Item = {};\n{text}", if wide { "vec4u" } else { "u32" })
}

/// The end of a texture's type in WGSL, and the arguments that name the texel `id` in it.
pub fn texture_syntax(dimension: TextureViewDimension) -> (&'static str, &'static str) {
    match dimension {
        TextureViewDimension::D3 => ("3d", "id"),
        TextureViewDimension::D2Array => ("2d_array", "id.xy, id.z"),
        _ => ("2d", "id.xy"),
    }
}

fn texel_kernel(texture: Texture, copies: bool, is_gl: bool) -> (String, Vec<BindingType>) {
    let Texture { format, dimension } = texture;
    let scalar = texture.shader_scalar();
    let mut bindings = Vec::new();
    let mut text = String::new();
    if copies {
        let sample_type = match format.sample_type(None, None) {
            Some(whole @ (TextureSampleType::Uint | TextureSampleType::Sint)) => whole,
            _ => TextureSampleType::Float { filterable: false },
        };
        bindings.push(BindingType::Texture { sample_type, view_dimension: dimension, multisampled: false });
        let (kind, at) = texture_syntax(dimension);
        text += &format!("@group(0) @binding(1) var source: texture_{kind}<{scalar}>;\n");
        text += &format!("fn texel(id: vec3u) -> vec4<{scalar}> {{ return textureLoad(source, {at}, 0); }}\n");
    } else {
        text += &format!("fn texel(id: vec3u) -> vec4<{scalar}> {{ return bitcast<vec4<{scalar}>>(p.value); }}\n");
    }

    let view_dimension = if is_gl { opengl::storage_dimension(dimension) } else { dimension };
    bindings.push(BindingType::StorageTexture {
        access: wgpu::StorageTextureAccess::WriteOnly,
        format,
        view_dimension,
    });
    let (kind, at) = texture_syntax(view_dimension);
    let name = wgpu_naga_bridge::map_storage_format_to_naga(format).map_or("", naga::common::wgsl::ToWgsl::to_wgsl);
    text += &format!("@group(0) @binding({}) var written: texture_storage_{kind}<{name}, write>;\n", bindings.len());
    text += &format!("fn store(id: vec3u, value: vec4<{scalar}>) {{ textureStore(written, {at}, value); }}\n");
    (text + include_str!("wgsl/texels.wgsl"), bindings)
}
