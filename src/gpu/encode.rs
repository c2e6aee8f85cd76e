//! Commands to wgpu calls. Neighbouring dispatches share one compute pass.

use std::ops::Range;

use wgpu::{LoadOp, Operations, StoreOp, TextureViewDimension};

use super::encoder::{EncodeResult, Encoder};
use super::engine::{BindGroup, Engine};
use super::kernels::RawPipeline;
use super::opengl::StandIn;
use super::timing::{TimestampPair, TimestampQueries};
use crate::model::{Model, Subresource};
use crate::plan::{Action, Call, Command, Groups, Kernel, Place, Recording};

pub fn operations<T>(clear: Option<T>) -> Operations<T> {
    Operations { load: clear.map_or(LoadOp::Load, LoadOp::Clear), store: StoreOp::Store }
}

pub fn color_attachment(view: &wgpu::TextureView, clear: Option<[f64; 4]>) -> wgpu::RenderPassColorAttachment<'_> {
    let ops = operations(clear.map(|[r, g, b, a]| wgpu::Color { r, g, b, a }));
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}

/// A stencil is zeroed along with the depth.
pub fn depth_attachment(view: &wgpu::TextureView, clear: Option<f32>) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let stencil_ops = view.texture().format().has_stencil_aspect().then(|| operations(clear.and(Some(0))));
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops: Some(operations(clear)), stencil_ops }
}

impl Engine {
    /// With `stamps`, each step gets wgpu passes of its own, and they are timed.
    pub(super) fn encode(
        &self,
        model: &Model,
        recording: &Recording,
        range: Range<usize>,
        encoder: &mut Encoder,
        mut stamps: Option<&mut TimestampQueries>,
    ) -> EncodeResult {
        let timed = stamps.is_some();
        let is_plain_dispatch = |command: &Command| {
            matches!(command.action, Action::Dispatch(..)) && self.stand_ins_of(recording, command).is_empty()
        };
        let share_a_pass =
            |a: &Command, b: &Command| is_plain_dispatch(a) && is_plain_dispatch(b) && (!timed || a.owner == b.owner);
        for commands in recording.commands[range].chunk_by(share_a_pass) {
            let first = &commands[0];
            let stamp = match (&first.action, &mut stamps) {
                (Action::Probe { .. } | Action::ClearTexture { .. }, _) | (_, None) => None,
                (_, Some(stamps)) => Some(stamps.next(&self.gpu, first.owner)),
            };
            let stand_ins = self.stand_ins_of(recording, first);
            for stand_in in stand_ins {
                stand_in.fill(encoder)?;
            }
            match first.action {
                Action::Dispatch(..) => self.dispatches(recording, commands, encoder, stamp.as_ref()),
                Action::Draw(ref draw) => self.draw(model, recording, draw, encoder, stamp.as_ref())?,
                Action::ClearTexture { place, value } => self.clear_texture(place, value, encoder),
                Action::CopyTexture { from, to, size } => {
                    self.copy_texture(from, to, size[2], encoder, stamp.as_ref())?
                }
                Action::Probe { .. } => {}
            }
            for stand_in in stand_ins {
                stand_in.write_back(encoder)?;
            }
        }
        Ok(())
    }

    pub(super) fn bound(&self, recording: &Recording, call: &Call) -> (&RawPipeline, &BindGroup) {
        let ready = &self.bound_kernels[&call.kernel];
        (&ready.built.raw, &ready.groups[&recording.places[call.places.clone()]])
    }

    fn stand_ins_of(&self, recording: &Recording, command: &Command) -> &[StandIn] {
        match &command.action {
            // Most engines have none, and are spared the look-up.
            _ if self.stand_ins.is_empty() => &[],
            Action::Dispatch(call, _) => &self.bound(recording, call).1.stand_ins,
            Action::Draw(draw) => &self.bound(recording, &draw.call).1.stand_ins,
            _ => &[],
        }
    }

    fn dispatches(
        &self,
        recording: &Recording,
        commands: &[Command],
        encoder: &mut Encoder,
        stamp: Option<&TimestampPair>,
    ) {
        encoder.compute(stamp.map(TimestampPair::around_compute), |pass| {
            for command in commands {
                if let Action::Dispatch(call, groups) = &command.action {
                    self.dispatch(recording, call, *groups, pass);
                }
            }
        });
    }

    fn dispatch(&self, recording: &Recording, call: &Call, groups: Groups, pass: &mut wgpu::ComputePass) {
        let (RawPipeline::Compute(pipeline), group) = self.bound(recording, call) else { return };
        let offsets = &recording.offsets[call.offsets.clone()];
        pass.set_pipeline(pipeline);
        if matches!(call.kernel, Kernel::SplitPass(_)) {
            let (own, part) = offsets.split_at(offsets.len() - 1);
            pass.set_bind_group(0, &*group.raw, own);
            pass.set_bind_group(1, self.part_group.as_deref(), part);
        } else {
            pass.set_bind_group(0, &*group.raw, offsets);
        }
        match groups {
            Groups::Direct([x, y, z]) => pass.dispatch_workgroups(x, y, z),
            Groups::Indirect(index) => {
                pass.dispatch_workgroups_indirect(self.object(Place::Arguments).buffer(), 16 * index as u64)
            }
        }
    }

    fn copy_texture(
        &self,
        from: Place,
        to: Place,
        slices: u32,
        encoder: &mut Encoder,
        stamp: Option<&TimestampPair>,
    ) -> EncodeResult {
        // Only passes can be timed everywhere, so one stands on either side. Metal stamps no pass that is empty, but
        // there each ends with a dispatch that counts it.
        if let Some(stamp) = stamp {
            encoder.compute(Some(stamp.start_after_compute()), |_| {});
        }
        let [from, to] = [from, to].map(|place| self.object(place).image().level(place.part()));
        encoder.copy_texture(from, to, slices)?;
        if let Some(stamp) = stamp {
            encoder.compute(Some(stamp.end_after_compute()), |_| {});
        }
        Ok(())
    }

    fn clear_texture(&self, place: Place, value: [f64; 4], encoder: &mut Encoder) {
        let image = self.object(place).image();
        let part = place.part();
        let slices = part.layer.map_or(0..image.level(part).size()[2], |layer| layer..layer + 1);
        for slice in slices {
            let view = if image.is_volume() {
                image.view(part, TextureViewDimension::D3)
            } else {
                image.view(Subresource { layer: Some(slice), ..part }, TextureViewDimension::D2)
            };
            if image.texture.format.is_depth_stencil_format() {
                let depth_stencil_attachment = Some(depth_attachment(&view, Some(value[0] as f32)));
                encoder.render(&wgpu::RenderPassDescriptor { depth_stencil_attachment, ..Default::default() });
            } else {
                let mut target = color_attachment(&view, Some(value));
                target.depth_slice = image.is_volume().then_some(slice);
                encoder
                    .render(&wgpu::RenderPassDescriptor { color_attachments: &[Some(target)], ..Default::default() });
            }
        }
    }
}
