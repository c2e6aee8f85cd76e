//! The multisampled textures that stand behind the attachments of a pass with `samples`.
//!
//! A pipeline sees only its own textures. Samples are spread from one before a draw that loads it, and resolved into it
//! after every draw.

use rustc_hash::FxHashMap;
use wgpu::{BindingType, ShaderStages, TextureAspect, TextureSampleType, TextureUsages, TextureViewDimension};

use super::Gpu;
use super::context_lock::LockOnDrop;
use super::encode::{color_attachment, depth_attachment};
use super::encoder::{EncodeResult, Encoder};
use super::image::{Image, extent};
use super::kernels::{RawPipeline, module};
use super::render_state::RenderState;
use crate::model::Subresource;
use crate::plan::Place;
use crate::shader::fingerprint;

#[derive(Default)]
pub struct Samples(FxHashMap<Place, LockOnDrop<wgpu::Texture>>);

impl Samples {
    /// Makes sure that there are samples for `place`, which lies in `image`.
    pub fn ensure(&mut self, gpu: &Gpu, place: Place, image: &Image, count: u32) {
        let [width, height, _] = image.level(place.part()).size();
        let format = image.texture.format;
        let mut usage = TextureUsages::RENDER_ATTACHMENT;
        usage.set(TextureUsages::TEXTURE_BINDING, format.has_depth_aspect() && !gpu.is_gl());
        self.0.entry(place).or_insert_with(|| {
            gpu.context_lock.wrap(gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: Some("samples"),
                size: extent([width, height, 1]),
                mip_level_count: 1,
                sample_count: count,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage,
                view_formats: &[],
            }))
        });
    }

    pub fn of(&self, place: Place) -> &wgpu::Texture {
        &self.0[&place]
    }
}

/// Gives every sample the value of its texel.
pub fn spread(encoder: &mut Encoder, from: &Image, part: Subresource, samples: &wgpu::Texture) -> EncodeResult {
    copy(encoder, &from.bound_view(part, TextureViewDimension::D2), &samples.create_view(&Default::default()))
}

/// A GPU resolves only colour, so a depth becomes that of its first sample. wgpu cannot read samples on OpenGL.
pub fn resolve_depth(encoder: &mut Encoder, samples: &wgpu::Texture, to: &wgpu::TextureView) -> EncodeResult {
    if encoder.gpu.is_gl() {
        return Ok(());
    }
    let descriptor = wgpu::TextureViewDescriptor { aspect: TextureAspect::DepthOnly, ..Default::default() };
    copy(encoder, &samples.create_view(&descriptor), to)
}

/// Draws one view into another of the same size and format.
fn copy(encoder: &mut Encoder, from: &wgpu::TextureView, to: &wgpu::TextureView) -> EncodeResult {
    let gpu = encoder.gpu;
    let format = to.texture().format();
    let count = to.texture().sample_count();
    let multisampled = from.texture().sample_count() > 1;
    let built = gpu.cached(fingerprint(&("samples", format, count)), || {
        let mut state =
            RenderState { multisample: wgpu::MultisampleState { count, ..Default::default() }, ..Default::default() };
        let (result, lanes) = if format.has_depth_aspect() {
            state.depth = Some(wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Always),
                stencil: Default::default(),
                bias: Default::default(),
            });
            ("@builtin(frag_depth) f32", "x")
        } else {
            state.targets.push(Some(format.into()));
            ("@location(0) vec4f", "xyzw")
        };
        let kind = if multisampled { "texture_multisampled_2d" } else { "texture_2d" };
        let source = format!(
            "@group(0) @binding(0) var source: {kind}<f32>;
            @fragment fn main(@builtin(position) position: vec4f) -> {result} {{
                return textureLoad(source, vec2u(position.xy), 0).{lanes};
            }}"
        );
        let sample_type = TextureSampleType::Float { filterable: false };
        let binding = BindingType::Texture { sample_type, view_dimension: TextureViewDimension::D2, multisampled };
        let stages = [None, Some(module(gpu, wgpu::ShaderSource::Wgsl(source.into())))];
        state.build(gpu, "samples", stages, &[], &[(ShaderStages::FRAGMENT, binding)])
    })?;
    let RawPipeline::Render(pipeline) = &*built.raw else { return Ok(()) };
    let group = built.bind(gpu, [wgpu::BindingResource::TextureView(from)]);
    let color = [Some(color_attachment(to, Some([0.0; 4])))];
    let mut pass = encoder.render(&if format.has_depth_aspect() {
        wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(depth_attachment(to, Some(0.0))),
            ..Default::default()
        }
    } else {
        wgpu::RenderPassDescriptor { color_attachments: &color, ..Default::default() }
    });
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.draw(0..3, 0..1);
    Ok(())
}
