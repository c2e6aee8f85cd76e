//! Records the draw of a `Render` pass.

use wgpu::VertexStepMode;

use super::command::{Action, DrawCall, Place, Primitives};
use super::recorder::StageRecorder;
use super::transfer::to_rgba;
use crate::model::{Draw, DrawCounts, Formula, Pass, PassId, PassKind, Program, Subresource, UseKind};

/// Every adapter takes a viewport of this size, this far from the origin.
const LARGEST_VIEWPORT: f64 = 8191.0;

impl StageRecorder<'_> {
    pub(super) fn draw(
        &mut self,
        id: PassId,
        program: &Program,
        draw: &Draw,
        parts: &[Subresource],
        placed: &[Place],
    ) -> Option<()> {
        let pass = &self.model.passes[id];
        let size = self.target_size(pass, draw, parts)?;
        let mut primitives = self.primitives(pass, draw)?;
        let mut viewport = match &draw.viewport {
            Some(formulas) => Some(self.viewport(formulas, size)?),
            None => None,
        };
        let scissor = match &draw.scissor {
            Some(formulas) => Some(self.scissor(formulas, size)?),
            None => None,
        };
        // Not every back end takes an empty viewport. The targets are still cleared.
        if viewport.take_if(|viewport| viewport[2] == 0.0 || viewport[3] == 0.0).is_some() {
            primitives = Primitives::Direct { vertices: 0, instances: 0 };
        }
        let stencil_reference = match draw.depth.as_ref().and_then(|depth| depth.stencil_reference.as_ref()) {
            Some(formula) => Some(formula.whole(self.env, "`reference`", [0, u8::MAX.into()], self.problems)?),
            None => None,
        };
        let color = |color: &Vec<Formula>| to_rgba(color.iter().map(|channel| channel.value(self.env)));
        let clear = draw.clear.as_ref().map(color);
        let blend_constant = draw.blend_constant.as_ref().map(color);
        let call = DrawCall {
            pass: id,
            call: self.call(id, program, placed)?,
            attachments: self.places(draw.attachments().map(|index| placed[index])),
            geometry: self.places(draw.geometry.sources().map(|elements| placed[elements.buffer])),
            spread: if draw.is_multisampled() { self.stale_samples(pass, draw, placed) } else { Vec::new() },
            clear,
            primitives,
            viewport,
            scissor,
            stencil_reference,
            blend_constant,
        };
        self.push(Action::Draw(Box::new(call)));
        Some(())
    }

    fn target_size(&mut self, pass: &Pass, draw: &Draw, parts: &[Subresource]) -> Option<[u32; 2]> {
        let first = draw.attachments().next()?;
        let size = |index: usize| self.size_of(pass.uses[index].view.resource, parts[index]);
        if let Some(odd) = draw.attachments().find(|&index| size(index) != size(first)) {
            let [odd_size, first_size] = [size(odd), size(first)].map(|[width, height, _]| format!("{width}×{height}"));
            let message = format!("the targets of \"{}\" differ in size", pass.name);
            let problem = self.problems.error(pass.uses[odd].view.span, message).here(odd_size);
            return problem.also(pass.uses[first].view.span, first_size).none();
        }
        let [width, height, _] = size(first);
        Some([width, height])
    }

    fn primitives(&mut self, pass: &Pass, draw: &Draw) -> Option<Primitives> {
        let [vertices, instances] = match &draw.counts {
            DrawCounts::Direct(counts) => counts,
            DrawCounts::Indirect(words) => {
                let buffer = self.place(words.buffer, Subresource::default());
                return Some(Primitives::Indirect { buffer, offset: words.offset });
            }
        };
        let mut count = |formula: &Formula, step| {
            let count = formula.whole(self.env, "a count", [0, u32::MAX], self.problems)?;
            let Some(short) = draw.geometry.shortest(step).filter(|it| it.count < count as usize) else {
                return Some(count);
            };
            let view = &pass.uses[short.buffer].view;
            let message =
                format!("this is {count}, but `{}` holds {}", self.model.resources[view.resource].name, short.count);
            self.problems.error(formula.span, message).also(view.span, "drawn from here").none()
        };
        let vertices = count(vertices, VertexStepMode::Vertex);
        let instances = count(instances, VertexStepMode::Instance);
        Some(Primitives::Direct { vertices: vertices?, instances: instances? })
    }

    fn viewport(&mut self, formulas: &[Formula], target: [u32; 2]) -> Option<[f32; 6]> {
        let largest = LARGEST_VIEWPORT.max(target[0].max(target[1]).into());
        let mut viewport = [0.0, 0.0, 0.0, 0.0, 0.0, 1.0];
        for (index, formula) in formulas.iter().enumerate() {
            let (least, greatest) = match index {
                0 | 1 => (-LARGEST_VIEWPORT, LARGEST_VIEWPORT),
                2 | 3 => (0.0, largest),
                _ => (f64::from(viewport[4]), 1.0),
            };
            let value = formula.value(self.env);
            if !(least..=greatest).contains(&value) {
                let message = format!("this is {value}, but in a viewport it must be from {least} to {greatest}");
                return self.problems.error(formula.span, message).none();
            }
            viewport[index] = value as f32;
        }
        Some(viewport)
    }

    /// It is rounded to whole pixels and cut to the target, so that no size of the window is an error.
    fn scissor(&mut self, formulas: &[Formula], target: [u32; 2]) -> Option<[u32; 4]> {
        let mut given = [0.0; 4];
        for (index, formula) in formulas.iter().enumerate() {
            given[index] = formula.value(self.env);
            if !given[index].is_finite() || (index >= 2 && given[index] < 0.0) {
                let message = format!("this is {}, which cannot be part of a scissor rectangle", given[index]);
                return self.problems.error(formula.span, message).none();
            }
        }
        let pixel = |place: f64, axis: usize| (place.round() as u32).min(target[axis]);
        let [left, top] = [0, 1].map(|axis| pixel(given[axis], axis));
        let [right, bottom] = [0, 1].map(|axis| pixel(given[axis] + given[axis + 2], axis));
        Some([left, top, right - left, bottom - top])
    }

    /// The attachments that the draw loads, and whose samples no earlier draw has left. Afterwards all are up to date.
    fn stale_samples(&mut self, pass: &Pass, draw: &Draw, placed: &[Place]) -> Vec<Place> {
        let mut stale = Vec::new();
        for index in draw.attachments() {
            let key = (pass.uses[index].view.resource, placed[index]);
            if self.recorder.sampled.contains(&key) {
                continue;
            }
            let is_cleared = if draw.targets.contains(&index) { draw.clear.is_some() } else { !pass.uses[index].reads };
            if !is_cleared {
                stale.push(placed[index]);
            }
            // The same texels may be known under another side, or as another part.
            self.recorder
                .sampled
                .retain(|(resource, place)| *resource != key.0 || !place.part().overlaps(&key.1.part()));
            self.recorder.sampled.push(key);
        }
        stale
    }

    /// The samples of an attachment are out of date once its texture is written in any other way.
    pub(super) fn forget_samples_of_written(&mut self, id: PassId) {
        if self.recorder.sampled.is_empty() {
            return;
        }
        let pass = &self.model.passes[id];
        let is_multisampled = matches!(&pass.kind, PassKind::Render(_, draw) if draw.is_multisampled());
        for used in pass.uses.iter().filter(|used| used.writes && !(is_multisampled && used.how == UseKind::Attachment))
        {
            self.recorder.sampled.retain(|(resource, _)| *resource != used.view.resource);
        }
    }
}
