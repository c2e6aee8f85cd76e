//! Render passes: their targets, and how their stages fit together.

use naga::ShaderStage;
use wgpu::{TextureFormat, TextureViewDimension};

use super::Builder;
use super::expr::Site;
use super::program::Draft;
use super::steps::Context;
use crate::diagnostic::all;
use crate::layout::{Layout, Scalar};
use crate::model::{Depth, Draw, DrawCounts, Formula, How, PassId, PassKind, Use, View};
use crate::shader::{Entry, Varying};
use crate::source::Span;
use crate::syntax::node::Name;
use crate::syntax::pass::{Blend, RenderDecl, Target};

const MOST_TARGETS: usize = 8;

/// The entry points that a pass needs. One that only writes depth needs no fragment stage.
pub fn entries(decl: &RenderDecl) -> Vec<(ShaderStage, Option<&Name>)> {
    let vertex = decl.vertex.as_ref().map(|name| (ShaderStage::Vertex, Some(name)));
    let shades = decl.fragment.is_some() || !decl.targets.is_empty() || vertex.is_none();
    vertex.into_iter().chain(shades.then_some((ShaderStage::Fragment, decl.fragment.as_ref()))).collect()
}

impl Builder<'_> {
    pub fn render(
        &mut self,
        id: PassId,
        decl: &RenderDecl,
        draft: Option<Draft>,
        context: &Context,
    ) -> Option<(PassKind, Vec<Use>)> {
        let (site, span, errors) = (context.site, self.model.passes[id].span, self.problems.errors());
        if let Some(gate) = context.gate {
            self.problems.error(span, "a `while` loop cannot hold a Render pass").also(gate, "the GPU ends this loop");
        }
        if (decl.targets.is_empty() && decl.depth.is_none()) || decl.targets.len() > MOST_TARGETS {
            let message = format!("a Render pass needs from 1 to {MOST_TARGETS} `targets`, or `depth`");
            return self
                .problems
                .error(span, message)
                .help("to draw to the window, write `targets: [\"screen\"]`")
                .none();
        }
        let targets = all(decl.targets.iter().map(|target| self.attachment(target, false, site)));
        let depth = all(decl.depth.iter().map(|depth| self.attachment(&depth.target, true, site)));
        let (blends, counts) = (self.blends(decl), self.draw_counts(decl, span, site));
        let clear = all(decl.clear.iter().map(|clear| match clear.value.len() {
            1..=4 => self.formulas(&clear.value, site),
            _ => self.problems.error(clear.span, "`clear` is one to four numbers").none(),
        }));
        let draft = draft?;
        let stage = |stage| draft.entries.iter().find(|entry| entry.stage == stage).cloned();
        let (vertex, fragment) = (stage(ShaderStage::Vertex), stage(ShaderStage::Fragment));
        self.check_stages(vertex.as_deref(), fragment.as_deref(), decl.depth.is_some(), span);
        if let (Some(fragment), Some(targets), Some(blends)) = (&fragment, &targets, &blends) {
            self.check_outputs(fragment, targets, blends, span);
        }
        let (program, mut uses) = self.program(id, draft, context)?;

        let (blends, clear, counts) = (blends?, clear?.pop(), counts?);
        let mut add = |used| {
            uses.push(used);
            uses.len() - 1
        };
        let target = |(view, blend): (View, &Blend)| {
            add(Use {
                reads: *blend != Blend::Replace && clear.is_none(),
                ..Use::write(view, How::Attachment, clear.is_some())
            })
        };
        let targets = targets?.into_iter().zip(&blends).map(target).collect();
        let depth = depth?.pop().zip(decl.depth.as_ref()).map(|(view, it)| {
            let (reads, writes) = (it.clear.is_none(), it.write || it.clear.is_some());
            let target = add(Use { reads, writes, ..Use::write(view, How::Attachment, it.clear.is_some()) });
            Depth { target, compare: it.compare, write: it.write, clear: it.clear }
        });
        if let DrawCounts::Indirect(words) = counts {
            self.use_indirect(id, words, &mut uses)?;
        }
        self.promise_overwrites(&decl.shader.overwrites, &mut uses, site)?;
        let primitive = wgpu::PrimitiveState { topology: decl.topology, cull_mode: decl.cull, ..Default::default() };
        let draw = Draw { targets, blends, clear, depth, counts, primitive };
        (errors == self.problems.errors()).then_some((PassKind::Render(program, Box::new(draw)), uses))
    }

    fn attachment(&mut self, target: &Target, depth: bool, site: Site) -> Option<View> {
        let mut view = self.view(target, site)?;
        self.single_mip(&mut view);
        let resource = &self.model.resources[view.resource];
        let cause = match resource.texture {
            None => "it is a buffer",
            Some(it) if it.format.is_depth_stencil_format() && !depth => "it has a depth format; name it in `depth`",
            Some(it) if !it.format.is_depth_stencil_format() && depth => "`depth` needs a depth format",
            Some(it) if it.format == TextureFormat::Rgb9e5Ufloat => "no adapter can render to its format",
            Some(it) if it.dimension == TextureViewDimension::D3 => "it is 3D; write it from a Compute pass",
            Some(it) if it.is_layered() && view.layer.is_none() => "it has layers; pick one with `View`",
            Some(_) => return Some(view),
        };
        let message = format!("`{}` cannot be a target: {cause}", resource.name);
        self.problems.error(view.span, message).also(resource.span, "declared here").none()
    }

    fn blends(&mut self, decl: &RenderDecl) -> Option<Vec<Blend>> {
        let targets = decl.targets.len();
        match &decl.blend {
            None => Some(vec![Blend::Replace; targets]),
            Some(blend) if blend.value.len() == 1 => Some(vec![blend.value[0]; targets]),
            Some(blend) if blend.value.len() == targets => Some(blend.value.clone()),
            Some(blend) => self
                .problems
                .error(blend.span, format!("give one blend mode, or one for each of the {targets} targets"))
                .none(),
        }
    }

    fn draw_counts(&mut self, decl: &RenderDecl, span: Span, site: Site) -> Option<DrawCounts> {
        if let Some(name) = &decl.indirect {
            if let Some(extra) = decl.vertices.as_ref().or(decl.instances.as_ref()) {
                self.problems.error(extra.span, "with `indirect`, the counts come from the buffer");
            }
            return self.words(name, 4, site).map(DrawCounts::Indirect);
        }
        let counts = [(&decl.vertices, "`vertices`", 3.0), (&decl.instances, "`instances`", 1.0)];
        let [vertices, instances] = counts.map(|(term, what, default)| match term {
            Some(term) => self.count(term, what, u32::MAX, site),
            None => Some(Formula::number(default, span)),
        });
        Some(DrawCounts::Direct([vertices?, instances?]))
    }

    fn check_stages(&mut self, vertex: Option<&Entry>, fragment: Option<&Entry>, has_depth: bool, pass: Span) {
        if let Some(vertex) = vertex.filter(|vertex| !vertex.inputs.is_empty()) {
            let problem = self
                .problems
                .error(vertex.span, format!("`{}` takes a @location, but there are no vertex buffers", vertex.name));
            problem.also(pass, "in this pass").help("read a storage buffer by `vertex_index` or `instance_index`");
        }
        let Some(fragment) = fragment else { return };
        if fragment.writes_depth && !has_depth {
            self.problems
                .error(fragment.span, format!("`{}` writes frag_depth", fragment.name))
                .also(pass, "but this pass has no `depth`");
        }
        let interpolation = (Some(naga::Interpolation::Perspective), naga::Sampling::Center);
        let uv = [Varying { location: 0, layout: Layout::Vector(Scalar::F32, 2), interpolation }];
        let supplied = vertex.map_or(&uv[..], |vertex| &vertex.outputs);
        for input in fragment.inputs.iter().filter(|input| !supplied.contains(input)) {
            let message = format!(
                "`{}` takes @location({}) as {}, which the vertex stage does not supply",
                fragment.name, input.location, input.layout
            );
            let problem = self.problems.error(fragment.span, message).also(pass, "in this pass");
            match vertex {
                Some(vertex) => problem.also(vertex.span, "its output must have the same type and interpolation"),
                None => problem.help("with no `vertex`, there is only `@location(0) uv: vec2f`"),
            };
        }
    }

    fn check_outputs(&mut self, fragment: &Entry, targets: &[View], blends: &[Blend], pass: Span) {
        for extra in fragment.outputs.iter().filter(|output| output.location as usize >= targets.len()) {
            let message = format!("`{}` returns @location({}), which has no target", fragment.name, extra.location);
            self.problems.error(fragment.span, message).also(pass, format!("this pass has {}", targets.len()));
        }
        for (location, (view, blend)) in targets.iter().zip(blends).enumerate() {
            let resource = &self.model.resources[view.resource];
            let Some(texture) = resource.texture else { continue };
            let (format, scalar) = (texture.format, texture.shader_scalar());
            if scalar != Scalar::F32 && *blend != Blend::Replace {
                self.problems.error(view.span, format!("`{}` holds integers, which cannot be blended", resource.name));
            }
            let lanes =
                if matches!(blend, Blend::Alpha | Blend::Premultiplied) { 4 } else { format.components().into() };
            let output =
                fragment.outputs.iter().find(|output| output.location as usize == location).map(|it| &it.layout);
            if !output.and_then(Layout::lanes).is_some_and(|(given, count)| given == scalar && count >= lanes) {
                let wanted = if lanes == 1 { Layout::Scalar(scalar) } else { Layout::Vector(scalar, lanes) };
                let found = output.map_or("nothing".into(), Layout::to_string);
                let message = format!(
                    "`{}` is {format:?} and needs {wanted} at @location({location}), but gets {found}",
                    resource.name
                );
                self.problems.error(view.span, message).also(fragment.span, "returned from here");
            }
        }
    }
}
