//! What a `Render` pass draws, and how. Each `usize` that names a resource is an index into the pass's uses.

use super::expr::Formula;
use super::pass::Words;
use crate::syntax::blend::Blend;

#[derive(Debug)]
pub struct Draw {
    pub targets: Vec<usize>,
    /// One for each target, and likewise the masks.
    pub blends: Vec<Blend>,
    pub write_masks: Vec<wgpu::ColorWrites>,
    pub blend_constant: Option<Vec<Formula>>,
    pub clear: Option<Vec<Formula>>,
    pub depth: Option<Depth>,
    pub geometry: Geometry,
    pub counts: DrawCounts,
    pub primitive: wgpu::PrimitiveState,
    pub multisample: wgpu::MultisampleState,
    /// x, y, width and height in pixels, and perhaps the two ends of the range of depths.
    pub viewport: Option<Vec<Formula>>,
    pub scissor: Option<Vec<Formula>>,
}

impl Draw {
    /// The targets, and then the depth.
    pub fn attachments(&self) -> impl Iterator<Item = usize> {
        self.targets.iter().copied().chain(self.depth.as_ref().map(|depth| depth.target))
    }

    pub fn is_multisampled(&self) -> bool {
        self.multisample.count > 1
    }
}

#[derive(Debug)]
pub struct Depth {
    pub target: usize,
    pub compare: wgpu::CompareFunction,
    pub write: bool,
    pub clear: Option<f32>,
    pub bias: wgpu::DepthBiasState,
    pub stencil: wgpu::StencilState,
    pub stencil_reference: Option<Formula>,
    pub stencil_clear: Option<u32>,
}

/// The buffers that feed the vertex stage.
#[derive(Debug, Default)]
pub struct Geometry {
    pub vertex_buffers: Vec<VertexBuffer>,
    pub indices: Option<Elements>,
}

impl Geometry {
    /// Those of the vertex buffers, and then the indices.
    pub fn sources(&self) -> impl Iterator<Item = &Elements> {
        self.vertex_buffers.iter().map(|buffer| &buffer.elements).chain(&self.indices)
    }

    /// What limits the vertices that can be drawn, or the instances.
    pub fn shortest(&self, step: wgpu::VertexStepMode) -> Option<&Elements> {
        if let (Some(indices), wgpu::VertexStepMode::Vertex) = (&self.indices, step) {
            return Some(indices);
        }
        let stepping = self.vertex_buffers.iter().filter(|buffer| buffer.step == step);
        stepping.map(|buffer| &buffer.elements).min_by_key(|elements| elements.count)
    }
}

#[derive(Debug)]
pub struct VertexBuffer {
    pub elements: Elements,
    pub step: wgpu::VertexStepMode,
    /// Their offsets count from the start of an element.
    pub attributes: Vec<wgpu::VertexAttribute>,
}

/// Evenly spaced parts of a buffer. The offset and the stride are in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Elements {
    pub buffer: usize,
    pub offset: usize,
    pub stride: usize,
    pub count: usize,
}

#[derive(Debug)]
pub enum DrawCounts {
    /// Vertices or indices, then instances.
    Direct([Formula; 2]),
    Indirect(Words),
}
