//! `Render` passes: their targets, and how their stages fit together.

use naga::ShaderStage;
use wgpu::{TextureFormat, TextureViewDimension, VertexStepMode};

use super::{PassResolver, ResolvedPass};
use crate::diagnostic::{Problems, all};
use crate::layout::{Layout, Scalar};
use crate::model::resolve::bind::BoundProgram;
use crate::model::{Draw, DrawCounts, Formula, Geometry, PassKind, Use, UseKind, View, Words};
use crate::shader::{Entry, Varying};
use crate::source::Span;
use crate::syntax::blend::Blend;
use crate::syntax::expr::Term;
use crate::syntax::node::Spanned;
use crate::syntax::pass::Target;
use crate::syntax::read::Keyword;
use crate::syntax::render::RenderDecl;

const MOST_TARGETS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Attachment {
    Color,
    Depth,
}

enum GivenCounts {
    Direct { vertices: Option<Formula>, instances: Option<Formula> },
    Indirect(Words),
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
        let blends = self.for_each_target(decl, decl.blend.as_ref(), "blend mode");
        let write_masks = self.for_each_target(decl, decl.write_mask.as_ref(), "mask");
        let multisample = color_views.as_ref().and_then(|views| self.multisample(decl, views));
        let clear = self.numbers(&decl.clear, &[1, 2, 3, 4], "`clear` is one to four numbers");
        let blend_constant = self.numbers(&decl.blend_constant, &[1, 4], "`blend_constant` is one number, or four");
        let viewport =
            self.numbers(&decl.viewport, &[4, 6], "expected `(x, y, width, height)`, perhaps with two depths");
        let scissor = self.numbers(&decl.scissor, &[4], "expected `(x, y, width, height)`");
        let given_counts = self.given_counts(decl);
        self.check_companions(decl, blends.as_deref());
        let program = program?;
        let vertex = program.entry(ShaderStage::Vertex);
        let fragment = program.entry(ShaderStage::Fragment);
        check_stages(vertex, fragment, decl.depth.is_some(), span, self.resolver.problems);
        if let (Some(fragment), Some(views), Some(blends)) = (fragment, &color_views, &blends) {
            self.check_outputs(fragment, decl, views, blends);
        }
        let vertex =
            program.stages.first().map(|stage| stage.entry.clone()).filter(|entry| entry.stage == ShaderStage::Vertex);
        let (program, mut uses) = self.fill_overrides(program)?;
        let geometry = match &vertex {
            Some(vertex) => self.geometry(decl, vertex, &mut uses)?,
            None => Geometry::default(),
        };

        let blends = blends?;
        let clear = clear?;
        let counts = self.draw_counts(given_counts?, &geometry);
        let mut targets = Vec::new();
        for (view, blend) in color_views?.into_iter().zip(&blends) {
            let reads = blend.0.is_some() && clear.is_none();
            targets.push(uses.len());
            uses.push(Use { reads, ..Use::write(view, UseKind::Attachment, clear.is_some()) });
        }
        let depth = match depth_view.zip(decl.depth.as_ref()) {
            Some((view, depth)) => Some(self.depth(view?, decl, depth, &mut uses)?),
            None => None,
        };
        if let DrawCounts::Indirect(words) = counts {
            self.use_indirect(words, &mut uses)?;
        }
        self.promise_overwrites(&decl.shader.overwrites, &mut uses)?;
        if self.resolver.problems.errors() > errors_before {
            return None;
        }
        let primitive = wgpu::PrimitiveState {
            topology: decl.topology,
            strip_index_format: (decl.topology.is_strip() && geometry.indices.is_some())
                .then_some(wgpu::IndexFormat::Uint32),
            front_face: decl.front_face.as_ref().map(|winding| winding.value).unwrap_or_default(),
            cull_mode: decl.cull,
            ..Default::default()
        };
        let draw = Draw {
            targets,
            blends,
            write_masks: write_masks?,
            blend_constant: blend_constant?,
            clear,
            depth,
            geometry,
            counts,
            primitive,
            multisample: multisample?,
            viewport: viewport?,
            scissor: scissor?,
        };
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

    /// From one value for all, or a list. `what` names such a value.
    fn for_each_target<T: Copy + Default>(
        &mut self,
        decl: &RenderDecl,
        given: Option<&Spanned<Vec<T>>>,
        what: &str,
    ) -> Option<Vec<T>> {
        let targets = decl.targets.len();
        match given {
            None => Some(vec![T::default(); targets]),
            Some(given) if given.value.len() == 1 => Some(vec![given.value[0]; targets]),
            Some(given) if given.value.len() == targets => Some(given.value.clone()),
            Some(given) => {
                let message = format!("give one {what}, or one for each of the {targets} targets");
                self.resolver.problems.error(given.span, message).none()
            }
        }
    }

    /// Reports each field that means nothing without another.
    fn check_companions(&mut self, decl: &RenderDecl, blends: Option<&[Blend]>) {
        let problems = &mut *self.resolver.problems;
        if let (Some(stencil), None) = (&decl.stencil, &decl.depth) {
            problems.error(stencil.span, "`stencil` needs a `depth` with the format `Depth24PlusStencil8`");
        }
        let Some(blends) = blends else { return };
        match (blends.iter().any(|blend| blend.reads_constant()), &decl.blend_constant, &decl.blend) {
            (true, None, Some(blend)) => _ = problems.error(blend.span, "this blend needs a `blend_constant`"),
            (false, Some(constant), _) => {
                problems.warning(constant.span, "`blend_constant` has no effect: no blend has the factor `Constant`");
            }
            _ => {}
        }
    }

    fn given_counts(&mut self, decl: &RenderDecl) -> Option<GivenCounts> {
        if let Some(name) = &decl.indirect {
            if let Some(extra) = decl.vertices.as_ref().or(decl.instances.as_ref()) {
                self.resolver.problems.error(extra.span, "with `indirect`, the counts come from the buffer");
            }
            let words = if decl.index_buffer().is_some() { 5 } else { 4 };
            return self.resolver.words(name, words, self.site()).map(GivenCounts::Indirect);
        }
        let mut count = |term: &Option<Term>, what| match term {
            Some(term) => self.resolver.count(term, what, u32::MAX, self.context.site).map(Some),
            None => Some(None),
        };
        let vertices = count(&decl.vertices, "`vertices`");
        let instances = count(&decl.instances, "`instances`");
        Some(GivenCounts::Direct { vertices: vertices?, instances: instances? })
    }

    /// A count that is left out is all that the buffers hold.
    fn draw_counts(&self, given: GivenCounts, geometry: &Geometry) -> DrawCounts {
        let usual = |step, with_no_buffer| {
            let count = geometry.shortest(step).map_or(with_no_buffer, |elements| elements.count);
            Formula::number(count as f64, self.pass.span)
        };
        match given {
            GivenCounts::Indirect(words) => DrawCounts::Indirect(words),
            GivenCounts::Direct { vertices, instances } => DrawCounts::Direct([
                vertices.unwrap_or_else(|| usual(VertexStepMode::Vertex, 3)),
                instances.unwrap_or_else(|| usual(VertexStepMode::Instance, 1)),
            ]),
        }
    }

    /// Checks that the fragment stage returns what each target takes.
    fn check_outputs(&mut self, fragment: &Entry, decl: &RenderDecl, targets: &[View], blends: &[Blend]) {
        let problems = &mut *self.resolver.problems;
        for extra in fragment.outputs.iter().filter(|output| output.location as usize >= targets.len()) {
            let message = format!("`{}` returns @location({}), which has no target", fragment.name, extra.location);
            problems.error(fragment.span, message).also(self.pass.span, format!("this pass has {}", targets.len()));
        }
        for (location, (view, blend)) in targets.iter().zip(blends).enumerate() {
            let resource = &self.resolver.model.resources[view.resource];
            let Some(texture) = resource.texture else { continue };
            let scalar = texture.shader_scalar();
            if scalar != Scalar::F32 && blend.0.is_some() {
                problems.error(view.span, format!("`{}` holds integers, which cannot be blended", resource.name));
            }
            let gives_coverage = location == 0 && decl.alpha_to_coverage.as_ref().is_some_and(|flag| flag.value);
            let needs_alpha = blend.reads_alpha() || gives_coverage;
            let lanes = if needs_alpha { 4 } else { texture.format.components().into() };
            let output = fragment.outputs.iter().find(|output| output.location as usize == location);
            let masks = decl.write_mask.as_ref().map_or(&[][..], |masks| &masks.value);
            if output.is_none() && masks.get(location).or(masks.first()).is_some_and(|mask| mask.is_empty()) {
                continue;
            }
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

/// Checks that each stage gets the inputs that it declares. A pass with no `vertex` draws a full-screen triangle.
fn check_stages(
    vertex: Option<&Entry>,
    fragment: Option<&Entry>,
    has_depth: bool,
    pass: Span,
    problems: &mut Problems,
) {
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
