//! `Render` passes: their targets, and how their stages fit together.

use naga::ShaderStage;
use wgpu::{TextureFormat, TextureViewDimension};

use super::{PassResolver, ResolvedPass};
use crate::diagnostic::{Problems, all};
use crate::layout::{Layout, Scalar};
use crate::model::resolve::bind::BoundProgram;
use crate::model::{Depth, Draw, DrawCounts, Formula, PassKind, Use, UseKind, View};
use crate::shader::{Entry, Varying};
use crate::source::Span;
use crate::syntax::expr::Term;
use crate::syntax::node::Spanned;
use crate::syntax::pass::{Blend, DepthDecl, RenderDecl, Target};
use crate::syntax::read::Keyword;

const MOST_TARGETS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Attachment {
    Color,
    Depth,
}

impl PassResolver<'_, '_> {
    pub(super) fn render(&mut self, decl: &RenderDecl, program: Option<BoundProgram>) -> Option<ResolvedPass> {
        let span = self.pass.span;
        let errors_before = self.resolver.problems.errors();
        if let Some(flag) = self.context.while_flag {
            let problem = self.resolver.problems.error(span, "a `while` loop cannot hold a Render pass");
            problem.also(flag, "the GPU ends this loop");
        }
        if (decl.targets.is_empty() && decl.depth.is_none()) || decl.targets.len() > MOST_TARGETS {
            let message = format!("a Render pass needs from 1 to {MOST_TARGETS} `targets`, or `depth`");
            let problem = self.resolver.problems.error(span, message);
            return problem.help("to draw to the window, write `targets: [\"screen\"]`").none();
        }

        // Every field is resolved before the first `?`, so that each reports its own errors.
        let color_views = all(decl.targets.iter().map(|target| self.attachment(target, Attachment::Color)));
        let depth_view = decl.depth.as_ref().map(|depth| self.attachment(&depth.target, Attachment::Depth));
        let blends = self.blends(decl);
        let counts = self.draw_counts(decl);
        let clear = decl.clear.as_ref().map(|clear| self.clear_color(clear));
        let program = program?;
        let entry = |stage| program.entries.iter().find(|entry| entry.stage == stage).map(|entry| &**entry);
        let fragment = entry(ShaderStage::Fragment);
        check_stages(entry(ShaderStage::Vertex), fragment, decl.depth.is_some(), span, self.resolver.problems);
        if let (Some(fragment), Some(views), Some(blends)) = (fragment, &color_views, &blends) {
            self.check_outputs(fragment, views, blends);
        }
        let (program, mut uses) = self.fill_overrides(program)?;

        let blends = blends?;
        let counts = counts?;
        let clear = match clear {
            Some(color) => Some(color?),
            None => None,
        };
        let mut targets = Vec::new();
        for (view, blend) in color_views?.into_iter().zip(&blends) {
            let reads = *blend != Blend::Replace && clear.is_none();
            targets.push(uses.len());
            uses.push(Use { reads, ..Use::write(view, UseKind::Attachment, clear.is_some()) });
        }
        let depth = match depth_view.zip(decl.depth.as_ref()) {
            Some((view, depth)) => Some(use_depth(view?, depth, &mut uses)),
            None => None,
        };
        if let DrawCounts::Indirect(words) = counts {
            self.use_indirect(words, &mut uses)?;
        }
        self.promise_overwrites(&decl.shader.overwrites, &mut uses)?;
        if self.resolver.problems.errors() > errors_before {
            return None;
        }
        let primitive = wgpu::PrimitiveState { topology: decl.topology, cull_mode: decl.cull, ..Default::default() };
        let draw = Draw { targets, blends, clear, depth, counts, primitive };
        Some(ResolvedPass { kind: PassKind::Render(program, Box::new(draw)), uses })
    }

    fn attachment(&mut self, target: &Target, attachment: Attachment) -> Option<View> {
        let mut view = self.resolver.view(target, self.site())?;
        self.resolver.narrow_to_one_mip(&mut view);
        let resource = &self.resolver.model.resources[view.resource];
        let cause = match resource.texture {
            None => "it is a buffer",
            Some(_) if resource.is_depth() && attachment == Attachment::Color => {
                "it has a depth format; name it in `depth`"
            }
            Some(_) if !resource.is_depth() && attachment == Attachment::Depth => "`depth` needs a depth format",
            Some(texture) if texture.format == TextureFormat::Rgb9e5Ufloat => "no adapter can render to its format",
            Some(texture) if texture.dimension == TextureViewDimension::D3 => "it is 3D; write it from a Compute pass",
            Some(texture) if texture.is_layered() && view.layer.is_none() => "it has layers; pick one with `View`",
            Some(_) => return Some(view),
        };
        let message = format!("`{}` cannot be a target: {cause}", resource.name);
        self.resolver.problems.error(view.span, message).also(resource.span, "declared here").none()
    }

    /// One for each target.
    fn blends(&mut self, decl: &RenderDecl) -> Option<Vec<Blend>> {
        let targets = decl.targets.len();
        match &decl.blend {
            None => Some(vec![Blend::Replace; targets]),
            Some(blend) if blend.value.len() == 1 => Some(vec![blend.value[0]; targets]),
            Some(blend) if blend.value.len() == targets => Some(blend.value.clone()),
            Some(blend) => {
                let message = format!("give one blend mode, or one for each of the {targets} targets");
                self.resolver.problems.error(blend.span, message).none()
            }
        }
    }

    fn clear_color(&mut self, clear: &Spanned<Vec<Term>>) -> Option<Vec<Formula>> {
        match clear.value.len() {
            1..=4 => self.resolver.formulas(&clear.value, self.site()),
            _ => self.resolver.problems.error(clear.span, "`clear` is one to four numbers").none(),
        }
    }

    fn draw_counts(&mut self, decl: &RenderDecl) -> Option<DrawCounts> {
        if let Some(name) = &decl.indirect {
            if let Some(extra) = decl.vertices.as_ref().or(decl.instances.as_ref()) {
                self.resolver.problems.error(extra.span, "with `indirect`, the counts come from the buffer");
            }
            return self.resolver.words(name, 4, self.site()).map(DrawCounts::Indirect);
        }
        let vertices = self.count_or(decl.vertices.as_ref(), "`vertices`", 3.0);
        let instances = self.count_or(decl.instances.as_ref(), "`instances`", 1.0);
        Some(DrawCounts::Direct([vertices?, instances?]))
    }

    fn count_or(&mut self, term: Option<&Term>, what: &str, default: f64) -> Option<Formula> {
        match term {
            Some(term) => self.resolver.count(term, what, u32::MAX, self.site()),
            None => Some(Formula::number(default, self.pass.span)),
        }
    }

    /// Checks that the fragment stage returns what each target takes.
    fn check_outputs(&mut self, fragment: &Entry, targets: &[View], blends: &[Blend]) {
        let problems = &mut *self.resolver.problems;
        for extra in fragment.outputs.iter().filter(|output| output.location as usize >= targets.len()) {
            let message = format!("`{}` returns @location({}), which has no target", fragment.name, extra.location);
            problems.error(fragment.span, message).also(self.pass.span, format!("this pass has {}", targets.len()));
        }
        for (location, (view, blend)) in targets.iter().zip(blends).enumerate() {
            let resource = &self.resolver.model.resources[view.resource];
            let Some(texture) = resource.texture else { continue };
            let scalar = texture.shader_scalar();
            if scalar != Scalar::F32 && *blend != Blend::Replace {
                problems.error(view.span, format!("`{}` holds integers, which cannot be blended", resource.name));
            }
            let needs_alpha = matches!(blend, Blend::Alpha | Blend::Premultiplied);
            let lanes = if needs_alpha { 4 } else { texture.format.components().into() };
            let output = fragment.outputs.iter().find(|output| output.location as usize == location);
            let given = output.and_then(|output| output.layout.lanes());
            if !given.is_some_and(|(given_scalar, given_lanes)| given_scalar == scalar && given_lanes >= lanes) {
                let wanted = if lanes == 1 { Layout::Scalar(scalar) } else { Layout::Vector(scalar, lanes) };
                let found = output.map_or("nothing".into(), |output| output.layout.to_string());
                let message = format!(
                    "`{}` is {} and needs {wanted} at @location({location}), but gets {found}",
                    resource.name,
                    texture.format.keyword()
                );
                problems.error(view.span, message).also(fragment.span, "returned from here");
            }
        }
    }
}

fn use_depth(view: View, decl: &DepthDecl, uses: &mut Vec<Use>) -> Depth {
    let clears = decl.clear.is_some();
    uses.push(Use { reads: !clears, writes: decl.write || clears, ..Use::write(view, UseKind::Attachment, clears) });
    Depth { target: uses.len() - 1, compare: decl.compare, write: decl.write, clear: decl.clear }
}

/// Checks that each stage gets the inputs that it declares. A pass with no `vertex` draws a full-screen triangle.
fn check_stages(
    vertex: Option<&Entry>,
    fragment: Option<&Entry>,
    has_depth: bool,
    pass: Span,
    problems: &mut Problems,
) {
    if let Some(vertex) = vertex
        && !vertex.inputs.is_empty()
    {
        let message = format!("`{}` takes a @location, but there are no vertex buffers", vertex.name);
        let problem = problems.error(vertex.span, message).also(pass, "in this pass");
        problem.help("read a storage buffer by `vertex_index` or `instance_index`");
    }
    let Some(fragment) = fragment else { return };
    if fragment.writes_depth && !has_depth {
        let message = format!("`{}` writes frag_depth", fragment.name);
        problems.error(fragment.span, message).also(pass, "but this pass has no `depth`");
    }
    let interpolation = (Some(naga::Interpolation::Perspective), naga::Sampling::Center);
    let uv = [Varying { location: 0, layout: Layout::Vector(Scalar::F32, 2), interpolation }];
    let supplied = vertex.map_or(&uv[..], |vertex| &vertex.outputs);
    for input in fragment.inputs.iter().filter(|input| !supplied.contains(input)) {
        let message = format!(
            "`{}` takes @location({}) as {}, which the vertex stage does not supply",
            fragment.name, input.location, input.layout
        );
        let problem = problems.error(fragment.span, message).also(pass, "in this pass");
        match vertex {
            Some(vertex) => problem.also(vertex.span, "its output must have the same type and interpolation"),
            None => problem.help("with no `vertex`, there is only `@location(0) uv: vec2f`"),
        };
    }
}
