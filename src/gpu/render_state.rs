//! All that decides a render pipeline besides its shaders, and building one.

use super::kernels::{Entries, GpuPipeline, RawPipeline, module, with_layout};
use super::{Gpu, internal};
use crate::model::{Draw, Model, Pass, VertexBuffer};

#[derive(Default, Hash)]
pub(super) struct RenderState {
    pub targets: Vec<Option<wgpu::ColorTargetState>>,
    pub depth: Option<wgpu::DepthStencilState>,
    pub primitive: wgpu::PrimitiveState,
    pub multisample: wgpu::MultisampleState,
    pub vertex_buffers: Vec<VertexLayout>,
}

#[derive(Hash)]
pub(super) struct VertexLayout {
    stride: u64,
    step: wgpu::VertexStepMode,
    attributes: Vec<wgpu::VertexAttribute>,
}

impl RenderState {
    pub fn of(model: &Model, pass: &Pass, draw: &Draw) -> Self {
        let format =
            |index: usize| model.resources[pass.uses[index].view.resource].texture.map(|texture| texture.format);
        let target = |(location, &index): (usize, &usize)| {
            let blend = draw.blends[location].0;
            Some(wgpu::ColorTargetState { format: format(index)?, blend, write_mask: draw.write_masks[location] })
        };
        let depth = draw.depth.as_ref().and_then(|depth| {
            Some(wgpu::DepthStencilState {
                format: format(depth.target)?,
                depth_write_enabled: Some(depth.write),
                depth_compare: Some(depth.compare),
                stencil: depth.stencil.clone(),
                bias: depth.bias,
            })
        });
        let layout = |buffer: &VertexBuffer| VertexLayout {
            stride: buffer.elements.stride as u64,
            step: buffer.step,
            attributes: buffer.attributes.clone(),
        };
        Self {
            targets: draw.targets.iter().enumerate().map(target).collect(),
            depth,
            primitive: draw.primitive,
            multisample: draw.multisample,
            vertex_buffers: draw.geometry.vertex_buffers.iter().map(layout).collect(),
        }
    }

    /// With no `vertex`, the triangle that covers the target.
    pub fn build(
        &self,
        gpu: &Gpu,
        label: &str,
        stages: [Option<wgpu::ShaderModule>; 2],
        constants: &[(&str, f64)],
        entries: &Entries,
    ) -> GpuPipeline {
        let [vertex, fragment] = stages;
        let vertex = vertex.unwrap_or_else(|| module(gpu, internal::SCREEN_SHADER));
        let options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let mut buffers = Vec::new();
        for VertexLayout { stride, step, attributes } in &self.vertex_buffers {
            buffers.push(Some(wgpu::VertexBufferLayout { array_stride: *stride, step_mode: *step, attributes }));
        }
        with_layout(gpu, entries, false, |layout| {
            RawPipeline::Render(gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(label),
                layout: Some(layout),
                vertex: wgpu::VertexState {
                    module: &vertex,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &buffers,
                },
                primitive: self.primitive,
                depth_stencil: self.depth.clone(),
                multisample: self.multisample,
                fragment: fragment.as_ref().map(|module| wgpu::FragmentState {
                    module,
                    entry_point: None,
                    compilation_options: options,
                    targets: &self.targets,
                }),
                multiview_mask: None,
                cache: None,
            }))
        })
    }
}
