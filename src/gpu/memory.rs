//! The textures and buffers behind a plan's slots.

use wgpu::{BufferUsages, TextureUsages, TextureViewDimension};

use super::Gpu;
use super::turns::Owned;
use crate::model::{Env, Model, Part, Shape, Texture};
use crate::plan::{Side, Slot};

/// Equal descriptors make interchangeable memory.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Descriptor {
    Buffer { bytes: u64, usage: BufferUsages },
    Texture { texture: Texture, shape: Shape, usage: TextureUsages },
}

#[derive(Clone, Debug)]
pub(super) enum Object {
    /// The buffer is padded, so that a uniform block fits; the size is that of its contents.
    Buffer(Owned<wgpu::Buffer>, u64),
    Texture(Owned<wgpu::Texture>),
}

/// One slot. Clones share the objects.
#[derive(Clone, Debug)]
pub struct Memory {
    label: String,
    descriptor: Descriptor,
    sides: [Option<Object>; 2],
}

impl Memory {
    /// Allocates nothing yet.
    pub fn describe(model: &Model, env: &Env, slot: &Slot) -> Self {
        let (resource, shape) = (&model.resources[slot.resource], env.shapes[slot.resource]);
        let descriptor = match resource.texture {
            Some(texture) => Descriptor::Texture { texture, shape, usage: slot.texture_usage },
            None => Descriptor::Buffer { bytes: resource.bytes(shape).next_multiple_of(4), usage: slot.buffer_usage },
        };
        Self { label: resource.name.clone(), descriptor, sides: [None, None] }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.descriptor == other.descriptor
    }

    /// Makes sure that a side exists. A new one holds zeros.
    pub(super) fn allocate(&mut self, gpu: &Gpu, side: Side) -> Result<(), String> {
        if self.sides[side as usize].is_none() {
            self.sides[side as usize] = Some(gpu.scoped(|| self.create(gpu))?);
        }
        Ok(())
    }

    pub(super) fn object(&self, side: Side) -> &Object {
        self.sides[side as usize].as_ref().expect("a side is allocated before it is used")
    }

    fn create(&self, gpu: &Gpu) -> Object {
        match self.descriptor {
            Descriptor::Buffer { bytes, usage } => {
                Object::Buffer(buffer(gpu, &self.label, bytes.next_multiple_of(16), usage), bytes)
            }
            Descriptor::Texture { texture, shape, usage } => {
                Object::Texture(gpu.turns.own(gpu.device.create_texture(&wgpu::TextureDescriptor {
                    label: Some(&self.label),
                    size: extent(shape.size),
                    mip_level_count: shape.mips,
                    sample_count: 1,
                    dimension: texture.dimension.compatible_texture_dimension(),
                    format: texture.format,
                    usage,
                    view_formats: &[],
                })))
            }
        }
    }
}

pub(super) fn extent([width, height, depth_or_array_layers]: [u32; 3]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers }
}

pub(super) fn view(texture: &wgpu::Texture, part: Part, dimension: TextureViewDimension) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(dimension),
        base_mip_level: part.mip.unwrap_or(0),
        mip_level_count: part.mip.map(|_| 1),
        base_array_layer: part.layer.unwrap_or(0),
        array_layer_count: part.layer.map(|_| 1),
        ..Default::default()
    })
}

pub(super) fn texels(texture: &wgpu::Texture, part: Part) -> wgpu::TexelCopyTextureInfo<'_> {
    let origin = wgpu::Origin3d { z: part.layer.unwrap_or(0), ..wgpu::Origin3d::ZERO };
    wgpu::TexelCopyTextureInfo { mip_level: part.mip.unwrap_or(0), origin, ..texture.as_image_copy() }
}

pub(super) fn buffer(gpu: &Gpu, label: &str, size: u64, usage: BufferUsages) -> Owned<wgpu::Buffer> {
    let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
    gpu.turns.own(gpu.device.create_buffer(&descriptor))
}

/// The model has checked that each resource is used as its own kind.
impl Object {
    pub fn buffer(&self) -> &wgpu::Buffer {
        match self {
            Self::Buffer(buffer, _) => buffer,
            Self::Texture(_) => unreachable!("a texture is used as a buffer"),
        }
    }

    pub fn buffer_bytes(&self) -> u64 {
        if let Self::Buffer(_, bytes) = self { *bytes } else { 0 }
    }

    pub fn texture(&self) -> &wgpu::Texture {
        match self {
            Self::Texture(texture) => texture,
            Self::Buffer(..) => unreachable!("a buffer is used as a texture"),
        }
    }
}
