//! Shows the screen in a texture of the host's, or brings it to the CPU as sRGB.

use wgpu::{BindingType, TextureFormat, TextureUsages, TextureViewDimension};

use super::engine::Engine;
use super::image::Image;
use super::kernels::{RawPipeline, module};
use super::render_state::RenderState;
use super::transfer::Download;
use super::{encode, internal};
use crate::error::{Error, Result};
use crate::model::{Shape, Subresource, Texture};
use crate::plan::Place;
use crate::shader::fingerprint;
use crate::syntax::resource::ScreenColor;

/// Colour targets that hold linear light without being marked as sRGB.
const FLOAT_FORMATS: [TextureFormat; 7] = {
    use TextureFormat::*;
    [R16Float, Rg16Float, Rgba16Float, R32Float, Rg32Float, Rgba32Float, Rg11b10Ufloat]
};

impl Engine {
    pub async fn show(&mut self, screen: Place, target: &wgpu::TextureView, format: TextureFormat) -> Result<()> {
        let sample_type = wgpu::TextureSampleType::Float { filterable: false };
        let binding =
            BindingType::Texture { sample_type, view_dimension: TextureViewDimension::D2, multisampled: false };
        let is_linear = format.is_srgb() || FLOAT_FORMATS.contains(&format);
        let is_encoded = self.screen_color == ScreenColor::Encoded;
        let gpu = &self.gpu;
        let built = gpu.cached(fingerprint(&("show", format, is_encoded)), || {
            let state = RenderState { targets: vec![Some(format.into())], ..Default::default() };
            let stages = [None, Some(module(gpu, internal::SCREEN_SHADER))];
            state.build(
                gpu,
                "show",
                stages,
                &[("encode", f64::from(!is_linear && !is_encoded)), ("decode", f64::from(is_linear && is_encoded))],
                &[(wgpu::ShaderStages::FRAGMENT, binding)],
            )
        });
        let built = built.map_err(|cause| Error::Input(format!("cannot render into a {format:?} texture: {cause}")))?;
        self.submit_with("a frame".into(), 0, |engine, encoder| {
            let RawPipeline::Render(pipeline) = &*built.raw else { return Ok(()) };
            let source = engine.object(screen).image().view(Subresource::default(), TextureViewDimension::D2);
            let group = built.bind(&engine.gpu, [wgpu::BindingResource::TextureView(&source)]);
            let color_attachments = &[Some(encode::color_attachment(target, Some([0.0; 4])))];
            let mut pass = encoder.render(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.draw(0..3, 0..1);
            Ok(())
        })
        .await
    }

    /// Starts to download the screen as sRGB RGBA.
    pub async fn download_picture(&mut self, screen: Place) -> Result<Download> {
        let shape = Shape { size: self.object(screen).image().shape.size, mips: 1 };
        let texture = Texture { format: TextureFormat::Rgba8Unorm, dimension: TextureViewDimension::D2 };
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let kept = self.picture.take().filter(|picture| picture.shape == shape);
        let (view, picture) = self.gpu.guarded("a frame", || {
            let picture = kept.unwrap_or_else(|| Image::new(&self.gpu, "picture", texture, shape, usage));
            (self.gpu.context_lock.wrap(picture.view(Subresource::default(), texture.dimension)), picture)
        })?;
        self.show(screen, &view, texture.format).await?;
        let download =
            self.read_back(&[], |_, download, encoder| download.add_texture(encoder, picture.mip(0))).await?;
        self.picture = Some(picture);
        Ok(download)
    }
}
