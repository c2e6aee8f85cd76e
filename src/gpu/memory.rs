//! The textures and buffers behind a plan's slots.

use wgpu::{BufferUsages, TextureUsages};

use super::Gpu;
use super::context_lock::LockOnDrop;
use super::image::Image;
use crate::model::{Env, Model, Shape, Texture};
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
    Buffer(LockOnDrop<wgpu::Buffer>, u64),
    Texture(Image),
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
        let resource = &model.resources[slot.resource];
        let shape = env.shapes[slot.resource];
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
            Descriptor::Texture { texture, shape, mut usage } => {
                // OpenGL copies to a depth texture by drawing into it.
                if texture.format.is_depth_stencil_format() {
                    usage |= TextureUsages::RENDER_ATTACHMENT;
                }
                Object::Texture(Image::new(gpu, &self.label, texture, shape, usage))
            }
        }
    }
}

pub(super) fn buffer(gpu: &Gpu, label: &str, size: u64, usage: BufferUsages) -> LockOnDrop<wgpu::Buffer> {
    let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
    gpu.context_lock.wrap(gpu.device.create_buffer(&descriptor))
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

    pub fn image(&self) -> &Image {
        match self {
            Self::Texture(image) => image,
            Self::Buffer(..) => unreachable!("a buffer is used as a texture"),
        }
    }
}
