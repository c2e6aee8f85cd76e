//! All that decides a render pipeline besides its shaders, and building one.

use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState};

use super::kernels::{Entries, GpuPipeline, RawPipeline, module, with_layout};
use super::{Gpu, internal};
use crate::model::{Draw, Model, Pass};
use crate::syntax::pass::Blend;

#[derive(Default, Hash)]
pub(super) struct RenderState {
    pub targets: Vec<Option<wgpu::ColorTargetState>>,
    pub depth: Option<wgpu::DepthStencilState>,
    pub primitive: wgpu::PrimitiveState,
}

impl RenderState {
    pub fn of(model: &Model, pass: &Pass, draw: &Draw) -> Self {
        let format =
            |index: usize| model.resources[pass.uses[index].view.resource].texture.map(|texture| texture.format);
        let target =
            |(&index, &blend)| Some(wgpu::ColorTargetState { blend: blend_state(blend), ..format(index)?.into() });
        let depth = draw.depth.and_then(|depth| {
            Some(wgpu::DepthStencilState {
                format: format(depth.target)?,
                depth_write_enabled: Some(depth.write),
                depth_compare: Some(depth.compare),
                stencil: Default::default(),
                bias: Default::default(),
            })
        });
        Self { targets: draw.targets.iter().zip(&draw.blends).map(target).collect(), depth, primitive: draw.primitive }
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
        with_layout(gpu, entries, false, |layout| {
            RawPipeline::Render(gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(label),
                layout: Some(layout),
                vertex: wgpu::VertexState {
                    module: &vertex,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                primitive: self.primitive,
                depth_stencil: self.depth.clone(),
                multisample: Default::default(),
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

fn blend_state(blend: Blend) -> Option<BlendState> {
    let (src_factor, dst_factor, operation) = match blend {
        Blend::Replace => return None,
        Blend::Alpha => return Some(BlendState::ALPHA_BLENDING),
        Blend::Premultiplied => return Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        Blend::Add => (BlendFactor::One, BlendFactor::One, BlendOperation::Add),
        Blend::Multiply => (BlendFactor::Dst, BlendFactor::Zero, BlendOperation::Add),
        Blend::Min => (BlendFactor::One, BlendFactor::One, BlendOperation::Min),
        Blend::Max => (BlendFactor::One, BlendFactor::One, BlendOperation::Max),
    };
    let component = BlendComponent { src_factor, dst_factor, operation };
    Some(BlendState { color: component, alpha: component })
}
