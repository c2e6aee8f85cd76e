//! Commands to wgpu calls. Neighbouring dispatches share one compute pass.

use std::ops::Range;

use wgpu::{CommandEncoder, LoadOp, Operations, StoreOp, TextureViewDimension};

use super::engine::Engine;
use super::kernels::Compiled;
use super::memory::{extent, texels, view};
use super::timing::Stamps;
use crate::model::{Model, Part, PassKind};
use crate::plan::{Action, Call, Command, Groups, Kernel, Place, Primitives, Recording};

fn part_of(place: Place) -> Part {
    if let Place::Slot(.., part) = place { part } else { Part::default() }
}

fn operations<T>(clear: Option<T>) -> Operations<T> {
    Operations { load: clear.map_or(LoadOp::Load, LoadOp::Clear), store: StoreOp::Store }
}

pub fn color_attachment(view: &wgpu::TextureView, clear: Option<[f64; 4]>) -> wgpu::RenderPassColorAttachment<'_> {
    let ops = operations(clear.map(|[r, g, b, a]| wgpu::Color { r, g, b, a }));
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}

fn depth(view: &wgpu::TextureView, clear: Option<f32>) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops: Some(operations(clear)), stencil_ops: None }
}

impl Engine {
    /// With `stamps`, each step gets wgpu passes of its own, and they are timed.
    pub(super) fn encode(
        &self,
        model: &Model,
        recording: &Recording,
        range: Range<usize>,
        encoder: &mut CommandEncoder,
        mut stamps: Option<&mut Stamps>,
    ) {
        let (is_dispatch, timed) = (|it: &Command| matches!(it.action, Action::Dispatch(..)), stamps.is_some());
        for group in recording.commands[range]
            .chunk_by(|a, b| is_dispatch(a) && is_dispatch(b) && (!timed || a.owner == b.owner))
        {
            let takes_time = !matches!(group[0].action, Action::Mark { .. } | Action::ClearTexture { .. });
            let stamp =
                stamps.as_deref_mut().filter(|_| takes_time).map(|stamps| stamps.next(&self.gpu, group[0].owner));
            let stamp = stamp.as_ref().map(|(set, first)| (set, *first));
            match &group[0].action {
                Action::Dispatch(..) => self.dispatches(recording, group, encoder, stamp),
                Action::Draw { .. } => self.draw(model, recording, &group[0].action, encoder, stamp),
                Action::ClearTexture { place, value } => self.clear_texture(*place, *value, encoder),
                Action::CopyTexture { from, to, size } => {
                    // Only passes can be timed everywhere, so empty ones stand on either side.
                    let fence = |encoder: &mut CommandEncoder, end: u32| {
                        stamp.inspect(|&(set, first)| {
                            drop(begin_compute(encoder, Some((set, [None, Some(first + end)]))))
                        });
                    };
                    let [from, to] = [*from, *to].map(|place| texels(self.object(place).texture(), part_of(place)));
                    fence(encoder, 0);
                    encoder.copy_texture_to_texture(from, to, extent(*size));
                    fence(encoder, 1);
                }
                Action::Mark { .. } => {}
            }
        }
    }

    fn bound<'a>(&'a self, recording: &'a Recording, call: &Call) -> (&'a Compiled, &'a wgpu::BindGroup, &'a [u32]) {
        let ready = &self.ready[&call.kernel];
        (
            &ready.built.pipeline,
            &ready.groups[&recording.places[call.places.clone()]],
            &recording.offsets[call.offsets.clone()],
        )
    }

    fn dispatches(
        &self,
        recording: &Recording,
        commands: &[Command],
        encoder: &mut CommandEncoder,
        stamp: Option<(&wgpu::QuerySet, u32)>,
    ) {
        let mut pass = begin_compute(encoder, stamp.map(|(set, first)| (set, [Some(first), Some(first + 1)])));
        for command in commands {
            let Action::Dispatch(call, groups) = &command.action else { continue };
            let (Compiled::Compute(pipeline), group, offsets) = self.bound(recording, call) else { continue };
            let (offsets, part) =
                offsets.split_at(offsets.len() - usize::from(matches!(call.kernel, Kernel::PassPart(_))));
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, offsets);
            if !part.is_empty() {
                pass.set_bind_group(1, self.part_group.as_deref(), part);
            }
            match *groups {
                Groups::Direct([x, y, z]) => pass.dispatch_workgroups(x, y, z),
                Groups::Indirect(index) => {
                    pass.dispatch_workgroups_indirect(self.object(Place::Arguments).buffer(), 16 * index as u64)
                }
            }
        }
    }

    fn draw(
        &self,
        model: &Model,
        recording: &Recording,
        action: &Action,
        encoder: &mut CommandEncoder,
        stamp: Option<(&wgpu::QuerySet, u32)>,
    ) {
        let Action::Draw { pass, call, attachments, clear, primitives } = action else { return };
        let PassKind::Render(_, draw) = &model.passes[*pass].kind else { return };
        let (Compiled::Render(pipeline), group, offsets) = self.bound(recording, call) else { return };
        let attachment = |&place: &Place| view(self.object(place).texture(), part_of(place), TextureViewDimension::D2);
        let views: Vec<_> = recording.places[attachments.clone()].iter().map(attachment).collect();
        let (targets, depths) = views.split_at(draw.targets.len());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(&model.passes[*pass].name),
            color_attachments: &targets.iter().map(|view| Some(color_attachment(view, *clear))).collect::<Vec<_>>(),
            depth_stencil_attachment: depths.first().zip(draw.depth).map(|(view, it)| depth(view, it.clear)),
            timestamp_writes: stamp.map(|(query_set, first)| wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            }),
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, group, offsets);
        match *primitives {
            Primitives::Direct { vertices, instances } => pass.draw(0..vertices, 0..instances),
            Primitives::Indirect { buffer, offset } => pass.draw_indirect(self.object(buffer).buffer(), offset as u64),
        }
    }

    fn clear_texture(&self, place: Place, value: [f64; 4], encoder: &mut CommandEncoder) {
        let (texture, part) = (self.object(place).texture(), part_of(place));
        let (is_3d, is_depth) =
            (texture.dimension() == wgpu::TextureDimension::D3, texture.format().is_depth_stencil_format());
        let slices = texture.size().mip_level_size(part.mip.unwrap_or(0), texture.dimension()).depth_or_array_layers;
        for slice in part.layer.map_or(0..slices, |layer| layer..layer + 1) {
            let view = match is_3d {
                true => view(texture, part, TextureViewDimension::D3),
                false => view(texture, Part { layer: Some(slice), ..part }, TextureViewDimension::D2),
            };
            let target = wgpu::RenderPassColorAttachment {
                depth_slice: is_3d.then_some(slice),
                ..color_attachment(&view, Some(value))
            };
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(target)][..usize::from(!is_depth)],
                depth_stencil_attachment: is_depth.then(|| depth(&view, Some(value[0] as f32))),
                ..Default::default()
            });
        }
    }
}

fn begin_compute<'a>(
    encoder: &'a mut CommandEncoder,
    stamps: Option<(&wgpu::QuerySet, [Option<u32>; 2])>,
) -> wgpu::ComputePass<'a> {
    let timestamp_writes = stamps.map(|(query_set, [beginning_of_pass_write_index, end_of_pass_write_index])| {
        wgpu::ComputePassTimestampWrites { query_set, beginning_of_pass_write_index, end_of_pass_write_index }
    });
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes })
}
