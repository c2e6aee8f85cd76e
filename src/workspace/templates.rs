//! New passes that run as soon as they are added.

use super::{Grouping, Workspace, passes, ron_edit};
use crate::error::{Error, Result};
use crate::layout::{Layout, Scalar};
use crate::model::{Mips, Model, Resource, Role};
use crate::runtime::Pipeline;
use crate::source::{FilePath, is_word};
use crate::syntax::pipeline::Stage;
use crate::syntax::value::Value;

const VIGNETTE: &str = "\
// Drawn over the screen. What it returns is mixed in by its alpha.

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    let darkness = smoothstep(0.35, 0.8, distance(uv, vec2f(0.5)));
    return vec4f(0.0, 0.0, 0.0, 0.8 * darkness);
}
";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Template {
    #[default]
    Map,
    Reduce,
    Clear,
    Show,
    Render,
}

impl Template {
    pub const ALL: [Self; 5] = [Self::Map, Self::Reduce, Self::Clear, Self::Show, Self::Render];

    pub fn description(self) -> &'static str {
        match self {
            Self::Map => "Map: change each element",
            Self::Reduce => "Reduce: add the elements up",
            Self::Clear => "Clear: zero a resource",
            Self::Show => "Show: draw a resource",
            Self::Render => "Render: draw over the screen",
        }
    }

    pub fn stage(self) -> Stage {
        if matches!(self, Self::Show | Self::Render) { Stage::Frame } else { Stage::Tick }
    }

    /// The resources that it can work on.
    pub fn resources(self, model: &Model) -> Vec<String> {
        // `tick` may not use what `frame` writes.
        let in_frame = model.passes.iter().filter(|pass| pass.stage == Stage::Frame).flat_map(|pass| &pass.uses);
        let drawn: Vec<_> = in_frame.filter(|used| used.writes).map(|used| used.view.resource).collect();
        let fitting =
            model.resources.iter_enumerated().filter(|(id, resource)| !drawn.contains(id) && self.fits(resource));
        fitting.map(|(_, resource)| resource.name.clone()).collect()
    }

    fn fits(self, resource: &Resource) -> bool {
        let is_state = resource.role == Role::Kept && !resource.window_sized && !resource.name.contains('/');
        let is_numeric = || element_type(resource).is_some() && resource.element().0.lanes().is_some();
        let is_writable = resource.texture.is_none_or(|texture| texture.is_storable());
        is_state
            && match self {
                Self::Map => element_type(resource).is_some() && is_writable,
                Self::Reduce | Self::Show => is_numeric(),
                Self::Clear => true,
                Self::Render => false,
            }
    }
}

/// An element's type in WGSL, if a new shader can name it and has an `x_at` to read it with.
fn element_type(resource: &Resource) -> Option<String> {
    let is_grid = matches!(resource.layout, Layout::Array { len: None, .. }) && !resource.size.axes.is_empty();
    let has_one_mip = matches!(resource.size.mips, Mips::One);
    let is_identifier = resource.name.starts_with(char::is_alphabetic) && resource.name.chars().all(is_word);
    if !is_grid || !has_one_mip || !is_identifier || resource.is_depth() {
        return None;
    }
    let element = resource.element().0;
    match (resource.texture, element) {
        (Some(texture), Layout::Scalar(_)) => Some(texture.shader_scalar().to_string()),
        (Some(texture), Layout::Vector(_, lanes)) => Some(format!("vec{lanes}<{}>", texture.shader_scalar())),
        (Some(_), _) => None,
        (None, _) => is_plain(element).then(|| element.to_string()),
    }
}

/// Whether it is spelt with no struct, and needs no feature of the adapter.
fn is_plain(layout: &Layout) -> bool {
    match layout {
        Layout::Scalar(scalar) | Layout::Vector(scalar, _) => matches!(scalar, Scalar::F32 | Scalar::U32 | Scalar::I32),
        Layout::Array { item, .. } => is_plain(item),
        Layout::Struct { .. } => false,
    }
}

/// A shader whose function returns each element as it is.
fn identity_shader(resource: &Resource, comment: &str) -> Option<String> {
    let index = ["i32", "vec2i", "vec3i"].get(resource.size.axes.len().checked_sub(1)?)?;
    let element = element_type(resource)?;
    let name = &resource.name;
    let function = format!("fn element(p: {index}) -> {element} {{\n    return {name}_at(p);\n}}\n");
    Some(format!("#import \"passgraph/pipeline.wgsl\"\n\n// {comment}\n{function}"))
}

/// The `Show` that stands in for a missing `frame`, as RON. A first pass there would take its place.
fn default_show(model: &Model) -> Option<String> {
    let stand_in = model.passes.iter().find(|pass| pass.stage == Stage::Frame && pass.span.end == 0)?;
    let shown = stand_in.name.strip_prefix("show ")?.split('.').next()?;
    Some(format!("Show(over: {})", Value::from(shown)))
}

#[derive(Debug, Default)]
pub struct NewPass {
    pub template: Template,
    pub name: String,
    pub resource: String,
}

/// Adds a pass at the end of its stage. If it has a shader, that is a new file where the main one looks for it, and is returned.
pub fn add_pass(workspace: &mut Workspace, pipeline: &Pipeline, new: &NewPass) -> Result<Option<FilePath>> {
    let name = new.name.trim();
    if !name.starts_with(char::is_alphanumeric)
        || !name.chars().all(|letter| letter.is_alphanumeric() || "_- ".contains(letter))
    {
        return Err(Error::Input("give the pass a name of letters, digits and spaces".into()));
    }
    if pipeline.model().passes.iter().any(|pass| pass.name == name) {
        return Err(Error::Input(format!("there is a pass \"{name}\" already")));
    }
    if new.template == Template::Reduce && pipeline.model().resource(name).is_ok() {
        return Err(Error::Input(format!("a Reduce makes a buffer of its own name, and there is a `{name}` already")));
    }
    if new.template != Template::Render && !new.template.resources(pipeline.model()).contains(&new.resource) {
        return Err(Error::Input("that kind of pass needs a texture or a buffer to work on".into()));
    }
    let file = format!("{}.wgsl", name.replace(' ', "_"));
    let resource = Value::from(new.resource.as_str());
    let model = pipeline.model();
    let identity = |comment| identity_shader(&model.resources[model.resource(&new.resource).ok()?], comment);
    let function = format!(r#"name: "{name}", shader: "{file}", entry: "element", over: {resource}"#);
    let (pass, shader) = match new.template {
        Template::Map => (format!("Map({function})"), identity("The new value of the element at `p`.")),
        Template::Reduce => (format!("Reduce({function}, op: Sum)"), identity("What the element at `p` adds.")),
        Template::Clear => (format!(r#"Clear(name: "{name}", resource: {resource})"#), None),
        Template::Show => (format!(r#"Show(name: "{name}", over: {resource})"#), None),
        Template::Render => (
            format!(r#"Render(name: "{name}", shader: "{file}", targets: ["screen"], blend: Premultiplied)"#),
            Some(VIGNETTE.to_owned()),
        ),
    };
    let path = workspace.shader_of_main(&file)?;
    if shader.is_some() && workspace.exists(&path) {
        return Err(Error::Input(format!("there is a file `{path}` already; give the pass another name")));
    }
    let main = workspace.main().clone();
    let stage = new.template.stage();
    let backdrop = if new.template == Template::Render { default_show(model) } else { None };
    workspace.edit_ron(&main, Grouping::Alone, |text, root| match backdrop {
        Some(show) if passes::list(root, stage).is_empty() => {
            let text = passes::with_pass(text, root, stage, &show)?;
            passes::with_pass(&text, &ron_edit::parse(&text)?, stage, &pass)
        }
        _ => passes::with_pass(text, root, stage, &pass),
    })?;
    let Some(shader) = shader else { return Ok(None) };
    workspace.create(&path, &shader)?;
    Ok(Some(path))
}
