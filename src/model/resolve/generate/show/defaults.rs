//! What is shown where the pipeline does not say.

use wgpu::TextureFormat;

use crate::diagnostic::Problems;
use crate::layout::{Layout, Scalar};
use crate::model::resolve::generate::Wiring;
use crate::model::resolve::resolver::Known;
use crate::model::resolve::scope::{MAIN, ScopeId};
use crate::model::resolve::steps::{PassContext, PendingPass};
use crate::model::{Pass, PassId, PassKind, Resource, Role, Step};
use crate::shader::generate::show::{ShowWriter, Shown};
use crate::shader::generate::{Generated, Grid, Storage, TypeName};
use crate::source::Span;
use crate::syntax::pass::{Body, Target};
use crate::syntax::pipeline::Stage;
use crate::syntax::show::{Colors, ShowDecl};

/// The names of fields that are taken to be positions.
const POSITIONS: [&str; 3] = ["position", "pos", "positions"];

/// Gives a pipeline that has no `frame` a `Show` of its first grid. `None` if it has nothing to show.
pub fn add_default_show(known: &mut Known) -> Option<PendingPass> {
    if !known.model.stage(Stage::Frame).is_empty() {
        return None;
    }
    let span = Span { file: known.scopes[MAIN].file, start: 0, end: 0 };
    let over = first_to_show(known, MAIN, span)?;
    let id = PassId(known.model.passes.len());
    known.model.passes.push(Pass {
        name: format!("show {}", over.name.value),
        span,
        stage: Stage::Frame,
        when: None,
        parent: None,
        after: Vec::new(),
        uses: Vec::new(),
        kind: PassKind::Broken,
        map: None,
    });
    known.model.stages[Stage::Frame as usize].push(Step::Pass(id));
    let shown = &known.model.resources[known.model.resource(&over.name.value).ok()?];
    let is_volume = shown.size.axes.len() == 3 && !shown.texture.is_some_and(|texture| texture.is_layered());
    let body =
        Body::Show(Box::new(ShowDecl { over: Some(over), volume: is_volume.then_some(span), ..ShowDecl::default() }));
    Some(PendingPass {
        id,
        body,
        shader: None,
        vertex_shader: None,
        context: PassContext::at_top_of(Stage::Frame),
        wiring: Wiring::default(),
    })
}

/// The first grid that a scope or its includes declare; with none, the first flat buffer.
pub fn first_to_show(known: &Known, scope: ScopeId, span: Span) -> Option<Target> {
    let prefix = &known.scopes[scope].prefix;
    let can_be_shown = |resource: &&Resource| {
        let is_plain_array = matches!(resource.layout, Layout::Array { len: None, .. });
        resource.role == Role::Kept && is_plain_array && !resource.is_depth() && resource.name.starts_with(prefix)
    };
    let order = |resource: &&Resource| (resource.size.axes.len() < 2, resource.span.file, resource.span.start);
    let first = known.model.resources.iter().filter(can_be_shown).min_by_key(order)?;
    Some(Target::whole(&first.name[prefix.len()..], span))
}

/// The value and the position to show of a resource, when the `Show` gives neither.
pub fn choose(resource: &Resource, grid: &Grid, writer: &mut ShowWriter) -> (Option<Shown>, Option<Shown>) {
    let mut show = |path: &str, lanes| Some(Shown { expression: writer.element(grid, path)?, lanes });
    let (Storage::Buffer, Some((_, element, _))) = (grid.storage, resource.layout.tail()) else {
        return (show("", grid.element.lanes().map_or(1, |(_, lanes)| lanes)), None);
    };
    let is_point = |layout: &Layout| matches!(layout, Layout::Vector(Scalar::F32, _));
    if grid.extent.rank == 1 {
        let own_name = resource.name.rsplit(['/', '.']).next().unwrap_or_default();
        if POSITIONS.contains(&own_name) && is_point(element) {
            return (None, show("", first_number(element).1));
        }
        if let Layout::Struct { fields, .. } = element
            && let Some(field) =
                fields.iter().find(|field| POSITIONS.contains(&&*field.name) && is_point(&field.layout))
        {
            return (None, show(&format!(".{}", field.name), first_number(&field.layout).1));
        }
    }
    let (path, lanes) = first_number(element);
    (show(&path, lanes), None)
}

/// The way to the first number or vector in a type, and its lanes.
fn first_number(layout: &Layout) -> (String, usize) {
    let (step, part) = match layout {
        Layout::Struct { fields, .. } if !fields.is_empty() => (format!(".{}", fields[0].name), &fields[0].layout),
        Layout::Array { item, .. } => ("[0]".to_owned(), &**item),
        _ => return (String::new(), layout.lanes().map_or(1, |(_, lanes)| lanes)),
    };
    let (rest, lanes) = first_number(part);
    (step + &rest, lanes)
}

/// A picture is shown as it is, unless the `Show` asks for a scale.
pub fn colors(resource: &Resource, decl: &ShowDecl) -> Colors {
    let formats = [
        TextureFormat::Rgba8Unorm,
        TextureFormat::Rgba8UnormSrgb,
        TextureFormat::Bgra8Unorm,
        TextureFormat::Bgra8UnormSrgb,
    ];
    let is_picture = resource.texture.is_some_and(|texture| formats.contains(&texture.format));
    if is_picture && decl.range.is_none() { Colors::Rgb } else { Colors::default() }
}

/// Writes out a buffer's element type from its layout.
pub fn type_from_layout(
    buffer: &Resource,
    used: Span,
    generated: &mut Generated,
    problems: &mut Problems,
) -> Option<TypeName> {
    let element = match &buffer.layout {
        Layout::Array { item, len: None, .. } => item,
        whole => whole,
    };
    generated.declare_layout(element, used).or_else(|| {
        let message = format!("`{}` is a struct that ends in an array, which a Show cannot read", buffer.name);
        problems.error(used, message).also(buffer.type_span, "its type is declared here").none()
    })
}
