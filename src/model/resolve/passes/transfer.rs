//! `Clear` and `Copy` passes.

use wgpu::{TextureFormat, TextureSampleType, TextureViewDimension};

use super::{PassResolver, ResolvedPass};
use crate::layout::{Layout, Region, Scalar};
use crate::model::{Fill, FillRegion, Formula, Model, PassKind, ResourceId, Use, UseKind, View};
use crate::syntax::expr::Term;
use crate::syntax::node::Spanned;
use crate::syntax::pass::Target;
use crate::syntax::read::Keyword;

/// What the two ends of a `Copy` must have in common. The sizes of textures are compared when the pass is recorded,
/// since views may depend on the round.
#[derive(PartialEq)]
enum CopyShape {
    Texture { format: TextureFormat, is_3d: bool },
    Buffer { bytes: u64 },
}

impl CopyShape {
    fn of(model: &Model, id: ResourceId) -> Self {
        let resource = &model.resources[id];
        match resource.texture {
            Some(texture) => {
                Self::Texture { format: texture.format, is_3d: texture.dimension == TextureViewDimension::D3 }
            }
            None => Self::Buffer { bytes: resource.bytes(model.env.shapes[id]) },
        }
    }
}

impl std::fmt::Display for CopyShape {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Texture { format, is_3d: true } => write!(f, "a 3D {} texture", format.keyword()),
            Self::Texture { format, is_3d: false } => write!(f, "a {} texture", format.keyword()),
            Self::Buffer { bytes } => write!(f, "a buffer of {bytes} bytes"),
        }
    }
}

impl PassResolver<'_, '_> {
    pub(super) fn clear(&mut self, target: &Target, value: Option<&Spanned<Vec<Term>>>) -> Option<ResolvedPass> {
        let model = self.resolver.model;
        let pattern = self.resolver.formulas(value.map_or(&[], |value| &value.value), self.site());
        let (view, region) = self.resolver.region(target, self.site())?;
        let mut pattern = pattern?;
        if pattern.iter().all(|formula| formula.expr.is_constant() && formula.value(&model.env) == 0.0) {
            pattern.clear();
        }
        let fill = match model.resources[view.resource].texture {
            Some(texture) => {
                let scalar = match texture.sample_type() {
                    Some(TextureSampleType::Uint | TextureSampleType::Sint) => region.layout.sole_scalar()?,
                    Some(TextureSampleType::Depth) => Scalar::Unorm16,
                    _ => Scalar::F32,
                };
                texture_fill(pattern, scalar, texture.format)
            }
            None => {
                let is_whole = !target.name.value.contains(['.', '[']);
                buffer_fill(pattern, &region, model.env.shapes[view.resource].count(), is_whole)
            }
        };
        let fill = match fill {
            Ok(fill) => fill,
            Err(cause) => {
                return self.resolver.problems.error(value.map_or(view.span, |value| value.span), cause).none();
            }
        };
        self.check_skippable(&view)?;
        let uses = vec![Use::write(view, UseKind::Transfer, fill.region.is_none())];
        Some(ResolvedPass { kind: PassKind::Clear(fill), uses })
    }

    pub(super) fn copy(&mut self, from: &Target, to: &Target) -> Option<ResolvedPass> {
        let model = self.resolver.model;
        let from = self.resolver.view(from, self.site());
        let to = self.resolver.view(to, self.site())?;
        let from = from?;
        let source_shape = CopyShape::of(model, from.resource);
        let target_shape = CopyShape::of(model, to.resource);
        if source_shape != target_shape {
            let source = &model.resources[from.resource];
            let target = &model.resources[to.resource];
            let message =
                format!("cannot copy `{}`, {source_shape}, to `{}`, {target_shape}", source.name, target.name);
            let problem = self.resolver.problems.error(to.span, message);
            return problem.also(source.span, "declared here").also(target.span, "declared here").none();
        }
        if self.resolver.model.resources[to.resource].texture.is_some_and(|it| it.format.has_stencil_aspect()) {
            return self.resolver.problems.error(to.span, "a texture with a stencil cannot be copied").none();
        }
        self.check_skippable(&to)?;
        let uses = vec![Use::read(from, UseKind::Transfer), Use::write(to, UseKind::Transfer, true)];
        Some(ResolvedPass { kind: PassKind::Copy, uses })
    }

    /// The GPU can skip only dispatches, so inside a `while` loop a texture must be one that a shader can write.
    fn check_skippable(&mut self, written: &View) -> Option<()> {
        let resource = &self.resolver.model.resources[written.resource];
        if let Some(flag) = self.context.while_flag
            && let Some(texture) = resource.texture
            && !texture.is_storable()
        {
            let message = format!(
                "inside a `while` loop, `{}` needs a format that shaders can write, not {}",
                resource.name,
                texture.format.keyword()
            );
            return self.resolver.problems.error(written.span, message).also(flag, "the GPU ends this loop").none();
        }
        Some(())
    }
}

fn texture_fill(pattern: Vec<Formula>, scalar: Scalar, format: TextureFormat) -> Result<Fill, String> {
    let channels = usize::from(format.components());
    if pattern.len() > 1 && pattern.len() != channels {
        return Err(format!("the texture has {channels} channels, but `value` has {}", pattern.len()));
    }
    Ok(Fill { pattern, scalar, region: None })
}

/// `count` is the number of the buffer's elements, and `whole` says that the region is all of it.
fn buffer_fill(mut pattern: Vec<Formula>, region: &Region, count: usize, whole: bool) -> Result<Fill, String> {
    let layout = &region.layout;
    let size = layout.size(count);
    let part = FillRegion { offset: region.offset, size, repeats: region.repeats };
    let stride = part.repeats.map_or(0, |repeats| repeats.stride);
    if !whole && [part.offset, size, stride].iter().any(|bytes| bytes % 4 != 0) {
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
    Ok(Fill { pattern, scalar, region: if whole { None } else { Some(part) } })
}
