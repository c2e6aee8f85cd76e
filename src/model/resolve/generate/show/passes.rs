//! The passes of one `Show`, and the numbers that its shaders get.

use wgpu::{BlendState, PrimitiveTopology, TextureFormat, TextureViewDimension};

use super::ShowLowerer;
use super::inputs::Inputs;
use crate::layout::{Layout, Scalar};
use crate::model::resolve::generate::additions::{Side, Transient};
use crate::model::resolve::generate::calls::Reduction;
use crate::model::resolve::generate::{Job, Wiring};
use crate::model::resolve::steps::PendingPass;
use crate::model::{Builtin, Expr, Formula, PassId, SCREEN, Texture, Var};
use crate::shader::generate::ReduceEntries;
use crate::shader::generate::show::{Measurement, Plot, Show, ShowEntries, Stages};
use crate::source::Span;
use crate::syntax::blend::Blend;
use crate::syntax::depth::DepthDecl;
use crate::syntax::expr::{Operator, Term, TermKind};
use crate::syntax::map::CallDecl;
use crate::syntax::node::{Name, Spanned};
use crate::syntax::pass::{Body, ShaderUse, Target};
use crate::syntax::render::RenderDecl;
use crate::syntax::show::{Colors, ShowDecl};
use crate::syntax::ui::Fit;

fn term(kind: TermKind, span: Span) -> Term {
    Term { kind, span, parenthesized: false }
}

/// A full-screen draw, which the caller may change.
fn render(stages: Stages, span: Span) -> RenderDecl {
    RenderDecl {
        vertex: stages.vertex.map(|value| Name { value, span }),
        fragment: Some(Name { value: stages.fragment, span }),
        targets: vec![Target::whole("screen", span)],
        ..RenderDecl::default()
    }
}

impl ShowLowerer<'_> {
    pub(super) fn passes(
        &mut self,
        main: &PendingPass,
        decl: &ShowDecl,
        inputs: &Inputs,
        show: &Show,
        entries: ShowEntries,
    ) -> Option<Vec<PendingPass>> {
        let known = self.context.known;
        let span = known.model.passes[main.id].span;
        let view = self.view(main, decl, inputs, &show.plot)?;
        let mut passes = Vec::new();
        let mut measured = Vec::new();
        for (measurement, entries) in entries.measurements {
            let (buffer, pair) = self.measure(main, decl, inputs, measurement, entries);
            measured.push((measurement, buffer));
            passes.extend(pair);
        }
        let wiring = Wiring { job: Job::Draw { measured }, over: Some(inputs.over.clone()), ..Wiring::default() };
        let mut add = |id: PassId, decl: RenderDecl| {
            let body = Body::Render(Box::new(decl));
            passes.push(PendingPass {
                id,
                body,
                shader: None,
                vertex_shader: None,
                context: main.context.clone(),
                wiring: wiring.clone(),
            });
        };

        let mut draw = RenderDecl { shader: decl.shader.clone(), ..render(entries.draw, span) };
        let blend = |state| Some(Spanned { value: vec![Blend(Some(state))], span });
        if show.plot.has_box() {
            let vertices = Some(term(TermKind::Number(24.0), span));
            let edges = RenderDecl { vertices, topology: PrimitiveTopology::LineList, ..render(entries.edges, span) };
            add(self.lowered.additions.add_pass(known, main.id, "box", Side::Before), edges);
        }
        if let Plot::Volume { .. } = show.plot {
            draw.blend = blend(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        }
        if let Plot::Particles { position, .. } = &show.plot {
            let over = term(TermKind::Quoted(inputs.over.name.value.clone()), span);
            draw.instances = Some(term(TermKind::Call("count".into(), vec![over]), span));
            draw.vertices = Some(term(TermKind::Number(4.0), span));
            draw.topology = PrimitiveTopology::TriangleStrip;
            if position.lanes > 2 {
                draw.depth = Some(self.depth(main));
            }
        }
        add(main.id, draw);
        if show.value.is_some() && show.colors != Colors::Rgb {
            let bar = RenderDecl { blend: blend(BlendState::ALPHA_BLENDING), ..render(entries.bar, span) };
            add(self.lowered.additions.add_pass(known, main.id, "bar", Side::After), bar);
        }
        for pass in &mut passes {
            pass.wiring.view.clone_from(&view);
        }
        Some(passes)
    }

    /// Returns the buffer that gets the measurement, and the passes that make it.
    fn measure(
        &mut self,
        main: &PendingPass,
        decl: &ShowDecl,
        inputs: &Inputs,
        measurement: Measurement,
        entries: ReduceEntries,
    ) -> (Target, [PendingPass; 2]) {
        let known = self.context.known;
        let additions = &mut self.lowered.additions;
        let part = measurement.name();
        let layout = Layout::Vector(Scalar::F32, measurement.lanes());
        let kind = Transient { texture: None, layout: Some(layout.clone()), axes: Vec::new(), window_sized: false };
        let buffer = additions.add_transient(known, main.context.site.scope, main.id, part, kind);
        let fold = additions.add_pass(known, main.id, part, Side::Before);
        let finish = additions.add_pass(known, main.id, &format!("{part}.finish"), Side::Before);
        let shader = ShaderUse { bind: decl.shader.bind.clone(), ..ShaderUse::default() };
        let call = CallDecl { shader, entry: None, over: None };
        let over = (&inputs.over, inputs.meaning);
        let into = buffer.name.clone();
        let reduction = Reduction { main, call: &call, ids: [fold, finish], entries, over, into, layout };
        (buffer, reduction.passes(known, additions))
    }

    fn depth(&mut self, main: &PendingPass) -> DepthDecl {
        let known = self.context.known;
        let kind = Transient {
            texture: Some(Texture { format: TextureFormat::Depth32Float, dimension: TextureViewDimension::D2 }),
            layout: None,
            axes: known.model.resources[SCREEN].size.axes.clone(),
            window_sized: true,
        };
        let target = self.lowered.additions.add_transient(known, main.context.site.scope, main.id, "depth", kind);
        DepthDecl::usual(target)
    }

    /// The numbers of the shaders' `View` struct, in its order.
    fn view(&mut self, main: &PendingPass, decl: &ShowDecl, inputs: &Inputs, plot: &Plot) -> Option<Vec<Formula>> {
        let known = self.context.known;
        let span = known.model.passes[main.id].span;
        let site = main.context.site;
        let mut resolver = known.resolver(self.usage, self.problems);
        resolver.enter(&main.context);
        let over = resolver.view(&inputs.over, site)?;
        let size = resolver.view_size(&over);
        let zero = Formula::number(0.0, span);
        let mut padded = |terms: Option<&Vec<Term>>, length: usize| {
            let mut formulas = resolver.formulas(terms.map_or(&[], Vec::as_slice), site)?;
            formulas.resize(length, zero.clone());
            Some(formulas)
        };
        let range = padded(decl.range.as_ref().map(|range| &range.value), 2);
        let corners = [0, 1].map(|corner| padded(decl.bounds.as_ref().map(|bounds| &bounds.value[corner]), 3));
        let slice = match (plot, decl.slice.as_ref().and_then(|slice| slice.value.index.as_ref())) {
            (_, Some(index)) => resolver.formula(index, site)?,
            (Plot::Plane { slice: Some(axis) }, None) => {
                Formula { expr: Expr::binary(Operator::Divide, size[*axis].expr.clone(), Expr::Number(2.0)), span }
            }
            _ => zero,
        };

        let [width, height, depth] = size;
        let world = match plot {
            Plot::Line => self.world(None, Fit::Stretch, span),
            Plot::Plane { slice: Some(0) } => self.world(Some([height, depth]), Fit::Contain, span),
            Plot::Plane { slice: Some(1) } => self.world(Some([width, depth]), Fit::Contain, span),
            Plot::Plane { .. } => self.world(Some([width, height]), Fit::Contain, span),
            Plot::Particles { .. } | Plot::Volume { .. } => self.world(None, Fit::Contain, span),
        };
        let mut view = Vec::new();
        for builtin in [Builtin::CameraCenter, Builtin::CameraExtent, Builtin::ScreenSize] {
            view.extend([0, 1].map(|lane| Formula { expr: Expr::Var(Var::Builtin(builtin, lane)), span }));
        }
        view.extend(world);
        view.extend(range?);
        view.push(slice);
        for corner in corners {
            view.extend(corner?);
        }
        let of_orbit = |builtin, lane| {
            let expr = if plot.is_3d() { Expr::Var(Var::Builtin(builtin, lane)) } else { Expr::Number(0.0) };
            Formula { expr, span }
        };
        for matrix in [Builtin::ViewProjection, Builtin::InverseViewProjection] {
            view.extend((0..16).map(|lane| of_orbit(matrix, lane)));
        }
        view.push(of_orbit(Builtin::ProjectionMatrix, 5));
        if plot.is_3d() {
            self.usage.builtins.insert(Builtin::ViewProjection);
        }
        Some(view)
    }
}
