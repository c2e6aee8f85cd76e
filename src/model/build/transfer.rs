//! `Clear` and `Copy`.

use wgpu::{TextureSampleType, TextureViewDimension};

use super::Builder;
use super::steps::Context;
use crate::layout::{Layout, Region, Scalar};
use crate::model::{Fill, FillRegion, Formula, How, PassKind, Use, View};
use crate::syntax::expr::Term;
use crate::syntax::node::Spanned;
use crate::syntax::pass::Target;

impl Builder<'_> {
    pub fn clear(
        &mut self,
        target: &Target,
        value: Option<&Spanned<Vec<Term>>>,
        context: &Context,
    ) -> Option<(PassKind, Vec<Use>)> {
        let pattern = self.formulas(value.map_or(&[], |value| &value.value), context.site);
        let (view, region) = self.region(target, context.site)?;
        let mut pattern = pattern?;
        let is_zero = |it: &Formula| it.expr.is_constant() && it.value(&self.model.env) == 0.0;
        if pattern.iter().all(is_zero) {
            pattern.clear();
        }
        let fill = match self.model.resources[view.resource].texture {
            Some(texture) => {
                let scalar = match texture.format.sample_type(None, None) {
                    Some(TextureSampleType::Uint | TextureSampleType::Sint) => region.layout.sole_scalar()?,
                    Some(TextureSampleType::Depth) => Scalar::Unorm16,
                    _ => Scalar::F32,
                };
                let channels = usize::from(texture.format.components());
                match pattern.len() {
                    0 | 1 => Ok(Fill { pattern, scalar, region: None }),
                    given if given == channels => Ok(Fill { pattern, scalar, region: None }),
                    given => Err(format!("the texture has {channels} channels, but `value` has {given}")),
                }
            }
            None => buffer_fill(
                pattern,
                &region,
                self.model.env.shapes[view.resource].count(),
                !target.name.value.contains(['.', '[']),
            ),
        };
        let span = value.map_or(view.span, |value| value.span);
        let fill = fill.map_err(|cause| _ = self.problems.error(span, cause)).ok()?;
        self.check_gated(&view, context)?;
        let whole = fill.region.is_none();
        Some((PassKind::Clear(fill), vec![Use::write(view, How::Transfer, whole)]))
    }

    /// The sizes of textures are compared when the pass is recorded, since views may depend on the round.
    pub fn copy(&mut self, from: &Target, to: &Target, context: &Context) -> Option<(PassKind, Vec<Use>)> {
        let (from, to) = (self.view(from, context.site), self.view(to, context.site));
        let (from, to) = (from?, to?);
        let [source, target] = [&from, &to].map(|view| &self.model.resources[view.resource]);
        let describe = |view: &View| {
            let resource = &self.model.resources[view.resource];
            match resource.texture {
                Some(it) => format!(
                    "a {}{:?} texture",
                    if it.dimension == TextureViewDimension::D3 { "3D " } else { "" },
                    it.format
                ),
                None => format!("a buffer of {} bytes", resource.bytes(self.model.env.shapes[view.resource])),
            }
        };
        if describe(&from) != describe(&to) {
            let message =
                format!("cannot copy `{}`, {}, to `{}`, {}", source.name, describe(&from), target.name, describe(&to));
            return self
                .problems
                .error(to.span, message)
                .also(source.span, "declared here")
                .also(target.span, "declared here")
                .none();
        }
        self.check_gated(&to, context)?;
        Some((PassKind::Copy, vec![Use::read(from, How::Transfer), Use::write(to, How::Transfer, true)]))
    }

    /// The GPU can skip only dispatches, so inside a `while` loop a texture must be one that a shader can write.
    fn check_gated(&mut self, view: &View, context: &Context) -> Option<()> {
        let resource = &self.model.resources[view.resource];
        let Some((gate, texture)) = context.gate.zip(resource.texture).filter(|(_, it)| !it.is_storable()) else {
            return Some(());
        };
        let message = format!(
            "inside a `while` loop, `{}` needs a format that shaders can write, not {:?}",
            resource.name, texture.format
        );
        self.problems.error(view.span, message).also(gate, "the GPU ends this loop").none()
    }
}

fn buffer_fill(mut pattern: Vec<Formula>, region: &Region, count: usize, whole: bool) -> Result<Fill, String> {
    let (layout, size) = (&region.layout, region.layout.size(count));
    let part = FillRegion { offset: region.offset, size, repeats: region.repeats };
    if !whole && [part.offset, size, part.repeats.map_or(0, |it| it.stride)].iter().any(|bytes| bytes % 4 != 0) {
        return Err("a field must be whole 32-bit words to be cleared on its own".into());
    }
    let scalar = match layout.sole_scalar() {
        _ if pattern.is_empty() => Scalar::U32,
        Some(scalar) if scalar.size() == 4 => scalar,
        _ => return Err(format!("a `value` needs one 32-bit type throughout, not {layout}; clear each field instead")),
    };
    let mut element = layout;
    while let Layout::Array { item, .. } = element {
        element = item;
    }
    if pattern.len() > 1 && (pattern.len() > 4 || element.size(0) != 4 * pattern.len() || element.tail().is_some()) {
        return Err(format!(
            "`value` has {} numbers, but must be one, or up to four that fill {element}",
            pattern.len()
        ));
    }
    if pattern.len() == 3 && element.align() == 16 {
        // Vectors of three lie four apart.
        pattern.push(Formula::number(0.0, pattern[0].span));
    }
    Ok(Fill { pattern, scalar, region: (!whole).then_some(part) })
}
