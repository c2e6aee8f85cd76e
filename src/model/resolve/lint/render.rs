//! Settings of a `Render` pass that cannot apply, and values that a texture cannot hold.

use wgpu::{CompareFunction, PrimitiveTopology, TextureFormat};

use crate::diagnostic::Problems;
use crate::layout::Scalar;
use crate::model::{Draw, DrawCounts, Formula, Model, Pass, View};
use crate::syntax::expr::{Term, TermKind};
use crate::syntax::render::RenderDecl;

pub fn lint_draw(model: &Model, pass: &Pass, decl: &RenderDecl, draw: &Draw, problems: &mut Problems) {
    if decl.targets.is_empty() {
        if let Some(clear) = &decl.clear {
            let problem = problems.warning(clear.span, "`clear` has no effect: the pass has no `targets`");
            problem.help("for the depth, write `depth: (target: \"name\", clear: 1.0)`");
        }
        if let Some(mask) = &decl.write_mask {
            problems.warning(mask.span, "`write_mask` has no effect: the pass has no `targets`");
        }
        if let Some(blend) = &decl.blend {
            problems.warning(blend.span, "`blend` has no effect: the pass has no `targets`");
        }
    }
    if let Some(clear) = &decl.clear
        && let [Term { kind: TermKind::Bool(flag), .. }] = clear.value[..]
    {
        let message = format!("`clear: {flag}` fills the targets with the number {}", u8::from(flag));
        problems.warning(clear.span, message).help("write `clear: 0` for black, or leave it out to keep what is there");
    }
    if let Some(clear) = &draw.clear {
        for &target in &draw.targets {
            lint_fill(model, clear, &pass.uses[target].view, problems);
        }
        lint_spare_channels(model, pass, draw, clear, problems);
    }
    lint_geometry(model, pass, decl, draw, problems);

    let Some(depth) = &draw.depth else { return };
    let help = match (depth.compare, depth.clear) {
        (CompareFunction::Never, _) => "choose another `compare`",
        (CompareFunction::Greater, Some(1.0)) => "with `compare: Greater`, write `clear: 0.0`",
        (CompareFunction::Less, Some(0.0)) => "with `compare: Less`, write `clear: 1.0`",
        _ => return,
    };
    problems.warning(pass.uses[depth.target].view.span, "nothing can pass this depth test").help(help);
}

fn lint_geometry(model: &Model, pass: &Pass, decl: &RenderDecl, draw: &Draw, problems: &mut Problems) {
    let (corners, shape) = match decl.topology {
        PrimitiveTopology::PointList => (1.0, "point"),
        PrimitiveTopology::LineList | PrimitiveTopology::LineStrip => (2.0, "line"),
        PrimitiveTopology::TriangleList | PrimitiveTopology::TriangleStrip => (3.0, "triangle"),
    };
    let vertices = match &draw.counts {
        DrawCounts::Direct([vertices, _]) if vertices.expr.is_constant() => Some(vertices.value(&model.env)),
        _ => None,
    };
    if !decl.has_vertex_stage() {
        let fields = [
            ("vertices", decl.vertices.is_some() && vertices != Some(3.0)),
            ("topology", shape != "triangle"),
            ("cull", decl.cull.is_some()),
            ("front_face", decl.front_face.is_some()),
        ];
        for (field, _) in fields.into_iter().filter(|(_, given)| *given) {
            let message =
                format!("`{field}` is for a pass with a `vertex`; this one has only the full-screen triangle");
            problems.warning(pass.span, message).help("name the vertex entry point, as in `vertex: \"place\"`");
        }
        return;
    }
    if decl.cull.is_some() && shape != "triangle" {
        problems.warning(pass.span, format!("`cull` has no effect: a {shape} has no front or back"));
    }
    if let (Some(term), Some(vertices)) = (&decl.vertices, vertices)
        && vertices < corners
    {
        let message = format!("the pass draws nothing: a {shape} takes {corners} vertices");
        problems.warning(term.span, message).help("for single points, add `topology: PointList`");
    }
}

/// Four numbers are often given by habit, so only those that differ from what a missing channel reads as count.
fn lint_spare_channels(model: &Model, pass: &Pass, draw: &Draw, clear: &[Formula], problems: &mut Problems) {
    let textures = draw.targets.iter().filter_map(|&target| model.resources[pass.uses[target].view.resource].texture);
    let Some(channels) = textures.map(|texture| usize::from(texture.format.components())).max() else { return };
    for (channel, formula) in clear.iter().enumerate().skip(channels) {
        let value = formula.value(&model.env);
        if value != 0.0 && !(channel == 3 && value == 1.0) {
            problems.warning(formula.span, format!("this value has no effect: no target has {} channels", channel + 1));
        }
    }
}

/// Warns of values that filling a texture would change by more than rounding. One value stands for every channel.
pub fn lint_fill(model: &Model, values: &[Formula], view: &View, problems: &mut Problems) {
    let resource = &model.resources[view.resource];
    let Some(texture) = resource.texture else { return };
    let is_integer = texture.shader_scalar() != Scalar::F32;
    for channel in 0..usize::from(texture.format.components()) {
        let Some(formula) = values.get(if values.len() == 1 { 0 } else { channel }) else { return };
        let Some([low, high]) = channel_range(texture.format, resource.layout.sole_scalar(), channel) else { return };
        let value = formula.value(&model.env);
        if (low..=high).contains(&value) && !(is_integer && value.fract() != 0.0) {
            continue;
        }
        let kind = if is_integer { "whole numbers" } else { "numbers" };
        let message = format!("`{}` cannot hold {value}: it takes {kind} from {low} to {high}", resource.name);
        let problem = problems.warning(formula.span, message);
        if !is_integer && high == 1.0 && (2.0..=255.0).contains(&value) {
            problem.help(format!("for a colour level out of 255, write `\"{value} / 255\"`"));
        }
        return;
    }
}

/// `scalar` is how the format lies in memory, which says nothing about the channels of a packed one.
fn channel_range(format: TextureFormat, scalar: Option<Scalar>, channel: usize) -> Option<[f64; 2]> {
    Some(match (format, scalar?) {
        _ if format.is_depth_stencil_format() => [0.0, 1.0],
        (TextureFormat::Rgb10a2Uint, _) => [0.0, if channel == 3 { 3.0 } else { 1023.0 }],
        (TextureFormat::Rg11b10Ufloat, _) => [0.0, if channel == 2 { 64512.0 } else { 65024.0 }],
        (TextureFormat::Rgb9e5Ufloat, _) => [0.0, 65408.0],
        (TextureFormat::Rgb10a2Unorm, _) | (_, Scalar::Unorm8 | Scalar::Unorm16) => [0.0, 1.0],
        (_, Scalar::Snorm8 | Scalar::Snorm16) => [-1.0, 1.0],
        (_, Scalar::F16) => [-65504.0, 65504.0],
        (_, Scalar::U8) => [0.0, u8::MAX.into()],
        (_, Scalar::U16) => [0.0, u16::MAX.into()],
        (_, Scalar::U32) => [0.0, u32::MAX.into()],
        (_, Scalar::I8) => [i8::MIN.into(), i8::MAX.into()],
        (_, Scalar::I16) => [i16::MIN.into(), i16::MAX.into()],
        (_, Scalar::I32) => [i32::MIN.into(), i32::MAX.into()],
        _ => return None,
    })
}
