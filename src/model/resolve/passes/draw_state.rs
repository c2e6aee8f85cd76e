//! The settings of a `Render` that decide which pixels it changes: depth, stencil, samples and rectangles.

use std::collections::HashMap;

use wgpu::{MultisampleState, PrimitiveTopology, TextureFormatFeatureFlags};

use super::{PassResolver, ResolvedPass};
use crate::model::resolve::resolver::Resolver;
use crate::model::{Depth, Formula, PassId, PassKind, Use, UseKind, View};
use crate::syntax::depth::{DepthDecl, StencilClear};
use crate::syntax::expr::Term;
use crate::syntax::node::Spanned;
use crate::syntax::read::Keyword;
use crate::syntax::render::RenderDecl;

impl PassResolver<'_, '_> {
    /// Adds the texture to `uses`.
    pub(super) fn depth(
        &mut self,
        view: View,
        decl: &RenderDecl,
        depth: &DepthDecl,
        uses: &mut Vec<Use>,
    ) -> Option<Depth> {
        let has_stencil = self.resolver.model.resources[view.resource].texture?.format.has_stencil_aspect();
        let stencil = decl.stencil.as_ref().map(|stencil| &stencil.value);
        if let (Some(stencil), false) = (&decl.stencil, has_stencil) {
            let problem = self.resolver.problems.error(stencil.span, "`stencil` needs a `depth` that has one");
            return problem.also(view.span, "give this the format `Depth24PlusStencil8`").none();
        }
        let draws_triangles =
            matches!(decl.topology, PrimitiveTopology::TriangleList | PrimitiveTopology::TriangleStrip);
        if depth.bias != Default::default() && !draws_triangles {
            return self.resolver.problems.error(view.span, "only triangles can have a depth bias").none();
        }
        let stencil_reference = match stencil.and_then(|stencil| stencil.reference.as_ref()) {
            Some(term) => Some(self.resolver.formula(term, self.site())?),
            None => None,
        };
        let stencil_clear = match stencil.map(|stencil| stencil.clear).unwrap_or_default() {
            StencilClear::WithDepth => depth.clear.and(Some(0)),
            StencilClear::To(value) => Some(value.into()),
            StencilClear::Never => None,
        };
        let clears = depth.clear.is_some() && stencil_clear.is_some();
        let writes = depth.write || depth.clear.is_some() || stencil.is_some();
        uses.push(Use { reads: !clears, writes, ..Use::write(view, UseKind::Attachment, clears) });
        Some(Depth {
            target: uses.len() - 1,
            compare: depth.compare,
            write: depth.write,
            clear: depth.clear,
            bias: depth.bias,
            stencil: stencil.map(|stencil| stencil.state.clone()).unwrap_or_default(),
            stencil_reference,
            stencil_clear,
        })
    }

    pub(super) fn multisample(&mut self, decl: &RenderDecl, targets: &[View]) -> Option<MultisampleState> {
        let problems = &mut *self.resolver.problems;
        let count = match &decl.samples {
            None => 1,
            Some(samples) if matches!(samples.value, 1 | 4) => samples.value,
            Some(samples) => return problems.error(samples.span, "`samples` must be 1 or 4").none(),
        };
        let coverage = decl.alpha_to_coverage.as_ref().filter(|flag| flag.value);
        if let Some(flag) = coverage
            && (count == 1 || targets.is_empty())
        {
            return problems.error(flag.span, "`alpha_to_coverage` needs `samples: 4`, and a target").none();
        }
        for (index, view) in targets.iter().enumerate() {
            let resource = &self.resolver.model.resources[view.resource];
            let format = resource.texture?.format;
            let flags = format.guaranteed_format_features(wgpu::Features::empty()).flags;
            let cause = if count > 1 && !flags.contains(TextureFormatFeatureFlags::MULTISAMPLE_RESOLVE) {
                "whose samples cannot be averaged; use a format such as Rgba16Float or Rgba8Unorm"
            } else if coverage.is_some() && index == 0 && format.components() < 4 {
                "which has no alpha for `alpha_to_coverage`"
            } else {
                continue;
            };
            return problems.error(view.span, format!("`{}` is {}, {cause}", resource.name, format.keyword())).none();
        }
        Some(MultisampleState { count, alpha_to_coverage_enabled: coverage.is_some(), ..Default::default() })
    }

    /// `Some(None)` for a field that is left out. `usage` says what it should be.
    pub(super) fn numbers(
        &mut self,
        field: &Option<Spanned<Vec<Term>>>,
        lengths: &[usize],
        usage: &str,
    ) -> Option<Option<Vec<Formula>>> {
        let Some(terms) = field else { return Some(None) };
        if !lengths.contains(&terms.value.len()) {
            return self.resolver.problems.error(terms.span, usage).none();
        }
        self.resolver.formulas(&terms.value, self.site()).map(Some)
    }
}

/// A stencil cannot be carried between one sample and four, as depth and colour are.
pub fn check_stencil_samples(resolver: &mut Resolver, passes: &[(PassId, ResolvedPass)]) {
    let mut first_uses = HashMap::new();
    for (_, pass) in passes {
        let PassKind::Render(_, draw) = &pass.kind else { continue };
        let Some(depth) = &draw.depth else { continue };
        let view = &pass.uses[depth.target].view;
        let resource = &resolver.model.resources[view.resource];
        let (samples, first) = *first_uses.entry(view.resource).or_insert((draw.multisample.count, view.span));
        if samples != draw.multisample.count && resource.texture.is_some_and(|it| it.format.has_stencil_aspect()) {
            let message = format!("`{}` has a stencil, so all its passes need the same `samples`", resource.name);
            resolver.problems.error(view.span, message).also(first, format!("this pass has {samples}"));
        }
    }
}
