//! Draws what egui has laid out into a texture.

use std::collections::HashMap;

use egui::epaint::ImageDelta;
use egui::{ClippedPrimitive, TextureId, TexturesDelta};
use wgpu::{FilterMode, TextureFormat, TextureUsages};

use crate::Gpu;

/// How the interface refers to a picture that is on the GPU. It is the first texture that a [`Painter`] registers.
pub const PICTURE_TEXTURE: TextureId = TextureId::User(0);

/// One frame of the interface.
pub struct Scene {
    pub shapes: Vec<ClippedPrimitive>,
    pub pixels_per_point: f32,
    /// What [`PICTURE_TEXTURE`] stands for.
    pub picture: Option<wgpu::TextureView>,
}

/// The contents of egui's textures. egui sends each change once, so they are kept for a painter on another device.
#[derive(Default)]
pub struct Textures {
    /// For each texture, its last whole image and the patches since.
    all: HashMap<TextureId, Vec<ImageDelta>>,
    /// The changes that the painter has not had yet.
    pending: Vec<(TextureId, ImageDelta)>,
    freed: Vec<TextureId>,
}

impl Textures {
    pub fn record(&mut self, changes: &mut TexturesDelta) {
        for (id, deltas) in changes.set.drain() {
            for delta in deltas {
                let history = self.all.entry(id).or_default();
                if delta.is_whole() {
                    history.clear();
                    self.pending.retain(|(other, _)| *other != id);
                }
                history.push(delta.clone());
                self.pending.push((id, delta));
            }
        }
        for id in changes.free.drain() {
            self.all.remove(&id);
            self.freed.push(id);
        }
    }

    /// Makes everything pending again, for a new painter.
    pub fn resend(&mut self) {
        self.pending.clear();
        for (&id, history) in &self.all {
            self.pending.extend(history.iter().map(|delta| (id, delta.clone())));
        }
    }
}

/// A texture that can be drawn into and then shown. egui blends in sRGB's own numbers, so it is not marked as sRGB.
pub fn picture_texture(gpu: &Gpu, [width, height]: [u32; 2]) -> wgpu::TextureView {
    let texture = gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: Some("picture"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: TextureFormat::Rgba8Unorm,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

pub struct Painter {
    gpu: Gpu,
    renderer: egui_wgpu::Renderer,
}

impl Painter {
    /// `format` is that of the targets.
    pub fn new(gpu: &Gpu, format: TextureFormat) -> Self {
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let mut renderer = egui_wgpu::Renderer::new(gpu.device(), format, options);
        let id = renderer.register_native_texture(gpu.device(), &picture_texture(gpu, [1, 1]), FilterMode::Nearest);
        debug_assert_eq!(id, PICTURE_TEXTURE);
        Self { gpu: gpu.clone(), renderer }
    }

    pub fn paint(&mut self, scene: &Scene, textures: &mut Textures, target: &wgpu::TextureView) {
        let device = self.gpu.device();
        let queue = self.gpu.queue();
        for (id, delta) in textures.pending.drain(..) {
            self.renderer.update_texture(device, queue, id, &delta);
        }
        if let Some(picture) = &scene.picture {
            self.renderer.update_egui_texture_from_wgpu_texture(device, picture, FilterMode::Nearest, PICTURE_TEXTURE);
        }
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [target.texture().width(), target.texture().height()],
            pixels_per_point: scene.pixels_per_point,
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = self.renderer.update_buffers(device, queue, &mut encoder, &scene.shapes, &screen);
        let attachment = wgpu::RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store },
        };
        let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
        let pass = encoder.begin_render_pass(&descriptor);
        self.renderer.render(&mut pass.forget_lifetime(), &scene.shapes, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        for id in textures.freed.drain(..) {
            self.renderer.free_texture(&id);
        }
    }
}
