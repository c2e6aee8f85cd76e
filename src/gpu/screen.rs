//! Shows the screen in a texture of the host's, or brings it to the CPU as sRGB.

use wgpu::{BindingType, TextureFormat, TextureUsages};

use super::engine::Engine;
use super::kernels::{Compiled, module};
use super::render_state::RenderState;
use super::transfer::Download;
use super::{encode, internal};
use crate::error::{Error, Result};
use crate::plan::Place;
use crate::shader::fingerprint;

/// Colour targets that hold linear light without being marked as sRGB.
const FLOAT_FORMATS: [TextureFormat; 7] = {
    use TextureFormat::*;
    [R16Float, Rg16Float, Rgba16Float, R32Float, Rg32Float, Rgba32Float, Rg11b10Ufloat]
};

impl Engine {
    pub fn show(&mut self, screen: Place, target: &wgpu::TextureView, format: TextureFormat) -> Result<()> {
        let sample_type = wgpu::TextureSampleType::Float { filterable: false };
        let binding =
            BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled: false };
        let is_linear = format.is_srgb() || FLOAT_FORMATS.contains(&format);
        let gpu = &self.gpu;
        let built = gpu.cached(fingerprint(&("show", format)), || {
            let state = RenderState { targets: vec![Some(format.into())], ..Default::default() };
            let stages = [None, Some(module(gpu, internal::SCREEN_SHADER))];
            state.build(
                gpu,
                "show",
                stages,
                &[("encode", f64::from(!is_linear))],
                &[(wgpu::ShaderStages::FRAGMENT, binding)],
            )
        });
        let built = built.map_err(|cause| Error::Input(format!("cannot render into a {format:?} texture: {cause}")))?;
        self.submit_with("a frame".into(), 0, |engine, encoder| {
            let Compiled::Render(pipeline) = &*built.pipeline else { return };
            let color_attachments = &[Some(encode::color_attachment(target, Some([0.0; 4])))];
            let mut pass =
                encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &*engine.bind_group(&built.layout, &built.bindings, &[screen]), &[]);
            pass.draw(0..3, 0..1);
        })
    }

    /// Starts to download the screen as sRGB RGBA, followed by `others`.
    pub fn download_picture(&mut self, screen: Place, others: &[Place]) -> Result<Download> {
        let size = self.object(screen).texture().size();
        let descriptor = wgpu::TextureDescriptor {
            label: Some("picture"),
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: TextureFormat::Rgba8Unorm,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
            view_formats: &[],
        };
        let kept = self.picture.take().filter(|picture| picture.size() == size);
        let (view, picture) = self.gpu.guarded("a frame", || {
            let picture = kept.unwrap_or_else(|| self.gpu.turns.own(self.gpu.device.create_texture(&descriptor)));
            (self.gpu.turns.own(picture.create_view(&Default::default())), picture)
        })?;
        self.show(screen, &view, descriptor.format)?;
        let mut download = Download::default();
        self.submit_with("a readback".into(), 0, |engine, encoder| {
            download.add_texture(&engine.gpu, encoder, &picture, 0);
            engine.add_downloads(&mut download, others, encoder);
        })?;
        self.picture = Some(picture);
        Ok(download)
    }
}
