//! A texture on the device, and the parts of it that views and copies name.

use wgpu::{TextureAspect, TextureUsages, TextureViewDimension};

use super::context_lock::LockOnDrop;
use super::{Gpu, opengl};
use crate::model::{Shape, Subresource, Texture};

/// Limits a staging buffer, since a texture may be larger than any buffer can be.
pub const STAGING_BYTES: usize = 64 << 20;

/// Clones share the texture.
#[derive(Clone, Debug)]
pub struct Image {
    /// On OpenGL it may have a spare layer, which `shape` does not count.
    pub raw: LockOnDrop<wgpu::Texture>,
    pub texture: Texture,
    pub shape: Shape,
}

/// One mip of an image, from one of its layers on.
#[derive(Clone, Copy)]
pub struct Level<'a> {
    pub image: &'a Image,
    pub mip: u32,
    pub first_layer: u32,
}

/// Some rows of some slices (layers, or the planes of a 3D texture), which fit in one staging buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    pub width: u32,
    pub first_row: u32,
    pub rows: u32,
    pub first_slice: u32,
    pub slices: u32,
    /// The bytes from one row to the next in the buffer.
    pub stride: u32,
}

impl Image {
    pub fn new(gpu: &Gpu, label: &str, texture: Texture, shape: Shape, usage: TextureUsages) -> Self {
        let mut size = extent(shape.size);
        if gpu.is_gl() && opengl::needs_spare_layer(texture, shape) {
            size.depth_or_array_layers += 1;
        }
        let raw = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size,
            mip_level_count: shape.mips,
            sample_count: 1,
            dimension: texture.dimension.compatible_texture_dimension(),
            format: texture.format,
            usage,
            view_formats: &[],
        });
        Self { raw: gpu.context_lock.wrap(raw), texture, shape }
    }

    pub fn is_volume(&self) -> bool {
        self.texture.dimension == TextureViewDimension::D3
    }

    pub fn view(&self, part: Subresource, dimension: TextureViewDimension) -> wgpu::TextureView {
        self.view_of_aspect(part, dimension, TextureAspect::All)
    }

    /// For a shader, which sees only the depth of a texture that has a stencil.
    pub fn bound_view(&self, part: Subresource, dimension: TextureViewDimension) -> wgpu::TextureView {
        let aspect =
            if self.texture.format.has_stencil_aspect() { TextureAspect::DepthOnly } else { TextureAspect::All };
        self.view_of_aspect(part, dimension, aspect)
    }

    fn view_of_aspect(
        &self,
        part: Subresource,
        dimension: TextureViewDimension,
        aspect: TextureAspect,
    ) -> wgpu::TextureView {
        self.raw.create_view(&wgpu::TextureViewDescriptor {
            aspect,
            dimension: Some(dimension),
            base_mip_level: part.mip.unwrap_or(0),
            mip_level_count: part.mip.map(|_| 1),
            base_array_layer: part.layer.unwrap_or(0),
            array_layer_count: part.layer.map(|_| 1),
            ..Default::default()
        })
    }

    /// Where `part` begins.
    pub fn level(&self, part: Subresource) -> Level<'_> {
        Level { image: self, mip: part.mip.unwrap_or(0), first_layer: part.layer.unwrap_or(0) }
    }

    pub fn mip(&self, mip: u32) -> Level<'_> {
        Level { image: self, mip, first_layer: 0 }
    }
}

impl<'a> Level<'a> {
    /// The size of the whole mip.
    pub fn size(self) -> [u32; 3] {
        self.image.texture.mip_size(self.image.shape, self.mip)
    }

    /// The bytes of a row, with no padding.
    pub fn row_bytes(self) -> usize {
        let texel = self.image.texture.format.block_copy_size(None).unwrap_or(4);
        (self.size()[0] * texel) as usize
    }

    /// The start of a row, for a copy.
    pub fn at(self, row: u32, slice: u32) -> wgpu::TexelCopyTextureInfo<'a> {
        let origin = wgpu::Origin3d { x: 0, y: row, z: self.first_layer + slice };
        wgpu::TexelCopyTextureInfo { mip_level: self.mip, origin, ..self.image.raw.as_image_copy() }
    }

    /// Cuts its first `slices` slices into bands.
    pub fn bands(self, slices: u32) -> Vec<Band> {
        let [width, height, _] = self.size();
        let stride = self.row_bytes().next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        // wgpu's OpenGL back end reads a 3D texture rightly only through all of its depth at once.
        let slices_per_band = if self.image.is_volume() { slices } else { 1 };
        // A depth texture can be copied only whole.
        let rows_per_band = if self.image.texture.format.is_depth_stencil_format() {
            height
        } else {
            (STAGING_BYTES / (stride * slices_per_band as usize)).max(1) as u32
        };
        let mut bands = Vec::new();
        for first_slice in (0..slices).step_by(slices_per_band as usize) {
            for first_row in (0..height).step_by(rows_per_band as usize) {
                let rows = rows_per_band.min(height - first_row);
                bands.push(Band {
                    width,
                    first_row,
                    rows,
                    first_slice,
                    slices: slices_per_band,
                    stride: stride as u32,
                });
            }
        }
        bands
    }
}

impl Band {
    pub fn bytes(self) -> u64 {
        u64::from(self.stride) * u64::from(self.rows) * u64::from(self.slices)
    }

    pub fn extent(self) -> wgpu::Extent3d {
        extent([self.width, self.rows, self.slices])
    }

    /// The band as it lies at the start of `buffer`.
    pub fn within(self, buffer: &wgpu::Buffer) -> wgpu::TexelCopyBufferInfo<'_> {
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(self.stride),
            rows_per_image: Some(self.rows),
        };
        wgpu::TexelCopyBufferInfo { buffer, layout }
    }
}

pub fn extent([width, height, depth_or_array_layers]: [u32; 3]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers }
}
