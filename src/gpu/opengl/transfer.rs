//! Reads and copies the textures that wgpu's OpenGL back end would leave as zeros.
//!
//! It reads a texture by attaching it to a framebuffer as a colour target. That fails for depth, for formats that
//! cannot be drawn into, and in a copy for every slice of a 3D texture but the first.

use wgpu::util::DeviceExt;
use wgpu::{BindingResource, BindingType, ShaderStages, TextureFormat, TextureViewDimension};

use crate::gpu::encoder::{EncodeResult, Encoder};
use crate::gpu::image::{Band, Level};
use crate::gpu::kernels::{self, RawPipeline};
use crate::gpu::render_state::RenderState;
use crate::gpu::{Gpu, encode, internal};
use crate::model::Subresource;
use crate::shader::fingerprint;

const PARAMETERS: BindingType =
    BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, has_dynamic_offset: false, min_binding_size: None };

/// The workgroup's side in `read_texels.wgsl`.
const WORKGROUP: u32 = 8;

/// How `read_texels.wgsl` turns what it loads back into bits. It has the same numbers.
#[derive(Clone, Copy)]
enum Encoding {
    Snorm8 = 0,
    Snorm16 = 1,
    Unorm16 = 2,
    Float32 = 3,
    SharedExponent = 4,
}

/// `None` for the formats that need no shader.
fn encoding(format: TextureFormat) -> Option<Encoding> {
    use TextureFormat::*;
    match format {
        R8Snorm | Rg8Snorm | Rgba8Snorm => Some(Encoding::Snorm8),
        R16Snorm | Rg16Snorm | Rgba16Snorm => Some(Encoding::Snorm16),
        Depth16Unorm => Some(Encoding::Unorm16),
        Depth24Plus | Depth32Float => Some(Encoding::Float32),
        Rgb9e5Ufloat => Some(Encoding::SharedExponent),
        _ => None,
    }
}

pub fn reads_directly(format: TextureFormat) -> bool {
    encoding(format).is_none()
}

pub fn copies_directly(from: Level, to: Level) -> bool {
    reads_directly(from.image.texture.format) && !from.image.is_volume() && !to.image.is_volume()
}

pub fn copy_texture(encoder: &mut Encoder, from: Level, to: Level, slices: u32) -> EncodeResult {
    if from.image.texture.format.is_depth_stencil_format() {
        return (0..slices).try_for_each(|layer| draw_depth(encoder, from, to, layer));
    }
    for band in from.bands(slices) {
        let buffer = encoder.scratch(band.bytes());
        encoder.read_band(from, band, &buffer)?;
        let start = to.at(band.first_row, band.first_slice);
        encoder.transfers().copy_buffer_to_texture(band.within(&buffer), start, band.extent());
    }
    Ok(())
}

/// Copies a band to the start of `buffer`, by a compute shader.
pub fn read_band(encoder: &mut Encoder, from: Level, band: Band, buffer: &wgpu::Buffer) -> EncodeResult {
    let gpu = encoder.gpu;
    let texture = from.image.texture;
    let Some(encoding) = encoding(texture.format) else { return Ok(()) };
    let kernel = gpu.cached(fingerprint(&("read texels", texture.dimension)), || {
        let source = with_source(texture.dimension, include_str!("../wgsl/read_texels.wgsl"));
        let entries = [PARAMETERS, sampled(texture.dimension), internal::storage(false)];
        kernels::compute(
            gpu,
            "read texels",
            &kernels::module(gpu, source),
            &entries.map(|ty| (ShaderStages::COMPUTE, ty)),
        )
    })?;
    let RawPipeline::Compute(pipeline) = &*kernel.raw else { return Ok(()) };

    let row_words = band.stride / 4;
    let first_slice = from.first_layer + band.first_slice;
    let channels = u32::from(texture.format.components());
    let words = [band.width, band.first_row, band.rows, first_slice, row_words, from.mip, channels, encoding as u32];
    let parameters = uniform_buffer(gpu, &words);
    let view = from.image.view(Subresource::default(), texture.dimension);
    let packed = encoder.scratch(band.bytes());
    let group = kernel
        .bind(gpu, [parameters.as_entire_binding(), BindingResource::TextureView(&view), packed.as_entire_binding()]);
    encoder.compute(None, |pass| {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(row_words.div_ceil(WORKGROUP), band.rows.div_ceil(WORKGROUP), band.slices);
    });
    if *packed != *buffer {
        encoder.transfers().copy_buffer_to_buffer(&packed, 0, buffer, 0, band.bytes());
    }
    Ok(())
}

/// Copies one layer of a depth texture, by drawing it.
fn draw_depth(encoder: &mut Encoder, from: Level, to: Level, layer: u32) -> EncodeResult {
    let gpu = encoder.gpu;
    let texture = from.image.texture;
    let kernel = gpu.cached(fingerprint(&("copy depth", texture)), || {
        let source = with_source(texture.dimension, include_str!("../wgsl/copy_depth.wgsl"));
        let depth = wgpu::DepthStencilState {
            format: texture.format,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        };
        let state = RenderState { depth: Some(depth), ..Default::default() };
        let entries = [PARAMETERS, sampled(texture.dimension)].map(|ty| (ShaderStages::FRAGMENT, ty));
        state.build(gpu, "copy depth", [None, Some(kernels::module(gpu, source))], &[], &entries)
    })?;
    let RawPipeline::Render(pipeline) = &*kernel.raw else { return Ok(()) };

    // The view tells wgpu that the two ends do not overlap. OpenGL binds every layer, so the shader picks one too.
    let part = |level: Level| Subresource { mip: Some(level.mip), layer: Some(level.first_layer + layer) };
    let source = from.image.bound_view(part(from), texture.dimension);
    let target = to.image.view(part(to), TextureViewDimension::D2);
    let parameters = uniform_buffer(gpu, &[from.first_layer + layer, 0, 0, 0]);
    let group = kernel.bind(gpu, [parameters.as_entire_binding(), BindingResource::TextureView(&source)]);
    let depth_stencil_attachment = Some(encode::depth_attachment(&target, Some(0.0)));
    let mut pass = encoder.render(&wgpu::RenderPassDescriptor { depth_stencil_attachment, ..Default::default() });
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.draw(0..3, 0..1);
    Ok(())
}

fn sampled(view_dimension: TextureViewDimension) -> BindingType {
    let sample_type = wgpu::TextureSampleType::Float { filterable: false };
    BindingType::Texture { sample_type, view_dimension, multisampled: false }
}

/// Puts the texture at binding 1, and a function `load` that reads it, in front of `text`.
fn with_source(dimension: TextureViewDimension, text: &str) -> wgpu::ShaderSource<'static> {
    let (kind, at) = internal::texture_syntax(dimension);
    let source = format!(
        "@group(0) @binding(1) var source: texture_{kind}<f32>;
        fn load(id: vec3u, mip: u32) -> vec4f {{ return textureLoad(source, {at}, i32(mip)); }}
        {text}"
    );
    wgpu::ShaderSource::Wgsl(source.into())
}

fn uniform_buffer(gpu: &Gpu, words: &[u32]) -> wgpu::Buffer {
    let contents = bytemuck::cast_slice(words);
    let usage = wgpu::BufferUsages::UNIFORM;
    gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}
