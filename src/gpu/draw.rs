//! Encodes the draw of a `Render` pass.

use wgpu::TextureViewDimension;

use super::encode::{color_attachment, depth_attachment, operations};
use super::encoder::{EncodeResult, Encoder};
use super::engine::Engine;
use super::kernels::RawPipeline;
use super::multisample;
use super::timing::TimestampPair;
use crate::model::{Draw, Model, PassKind};
use crate::plan::{DrawCall, Place, Primitives, Recording};

impl Engine {
    pub(super) fn draw(
        &self,
        model: &Model,
        recording: &Recording,
        call: &DrawCall,
        encoder: &mut Encoder,
        stamp: Option<&TimestampPair>,
    ) -> EncodeResult {
        let PassKind::Render(_, draw) = &model.passes[call.pass].kind else { return Ok(()) };
        for &place in &call.spread {
            multisample::spread(encoder, self.object(place).image(), place.part(), self.samples.of(place))?;
        }
        let places = &recording.places[call.attachments.clone()];
        let own_view = |place: &Place| self.object(*place).image().view(place.part(), TextureViewDimension::D2);
        let own_views: Vec<_> = places.iter().map(own_view).collect();
        let drawn_views = if draw.is_multisampled() {
            places.iter().map(|&place| self.samples.of(place).create_view(&Default::default())).collect()
        } else {
            own_views.clone()
        };
        let (targets, depths) = drawn_views.split_at(draw.targets.len());
        let mut color_attachments = Vec::new();
        for (drawn, own) in targets.iter().zip(&own_views) {
            let resolve_target = draw.is_multisampled().then_some(own);
            color_attachments
                .push(Some(wgpu::RenderPassColorAttachment { resolve_target, ..color_attachment(drawn, call.clear) }));
        }
        let depth_stencil_attachment = depths.first().zip(draw.depth.as_ref()).map(|(view, depth)| {
            let mut attachment = depth_attachment(view, depth.clear);
            attachment.stencil_ops = attachment.stencil_ops.and(Some(operations(depth.stencil_clear)));
            attachment
        });
        let mut pass = encoder.render(&wgpu::RenderPassDescriptor {
            label: Some(&model.passes[call.pass].name),
            color_attachments: &color_attachments,
            depth_stencil_attachment,
            timestamp_writes: stamp.map(TimestampPair::around_render),
            ..Default::default()
        });
        self.set_state(recording, draw, call, &mut pass);
        self.draw_primitives(draw, call.primitives, &mut pass);
        drop(pass);

        if let (true, Some(&place)) = (draw.is_multisampled(), places.get(draw.targets.len())) {
            multisample::resolve_depth(encoder, self.samples.of(place), &own_views[draw.targets.len()])?;
        }
        Ok(())
    }

    fn set_state(&self, recording: &Recording, draw: &Draw, call: &DrawCall, pass: &mut wgpu::RenderPass) {
        let (RawPipeline::Render(pipeline), group) = self.bound(recording, &call.call) else { return };
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &*group.raw, &recording.offsets[call.call.offsets.clone()]);
        let sources = draw.geometry.sources().zip(&recording.places[call.geometry.clone()]);
        for (slot, (elements, &place)) in sources.enumerate() {
            let buffer = self.object(place).buffer();
            let start = elements.offset as u64;
            if slot < draw.geometry.vertex_buffers.len() {
                pass.set_vertex_buffer(slot as u32, buffer.slice(start..));
            } else {
                pass.set_index_buffer(
                    buffer.slice(start..start + 4 * elements.count as u64),
                    wgpu::IndexFormat::Uint32,
                );
            }
        }
        if let Some([x, y, width, height, near, far]) = call.viewport {
            pass.set_viewport(x, y, width, height, near, far);
        }
        if let Some([x, y, width, height]) = call.scissor {
            pass.set_scissor_rect(x, y, width, height);
        }
        if let Some(reference) = call.stencil_reference {
            pass.set_stencil_reference(reference);
        }
        if let Some([r, g, b, a]) = call.blend_constant {
            pass.set_blend_constant(wgpu::Color { r, g, b, a });
        }
    }

    fn draw_primitives(&self, draw: &Draw, primitives: Primitives, pass: &mut wgpu::RenderPass) {
        let is_indexed = draw.geometry.indices.is_some();
        match primitives {
            Primitives::Direct { vertices, instances } if is_indexed => pass.draw_indexed(0..vertices, 0, 0..instances),
            Primitives::Direct { vertices, instances } => pass.draw(0..vertices, 0..instances),
            Primitives::Indirect { buffer, offset } if is_indexed => {
                pass.draw_indexed_indirect(self.object(buffer).buffer(), offset as u64);
            }
            Primitives::Indirect { buffer, offset } => pass.draw_indirect(self.object(buffer).buffer(), offset as u64),
        }
    }
}
