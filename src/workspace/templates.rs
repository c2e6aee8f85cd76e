//! New passes that run as soon as they are added.

use super::{Grouping, Workspace, passes};
use crate::error::{Error, Result};
use crate::model::{Model, Role, SCREEN};
use crate::runtime::Pipeline;
use crate::source::FilePath;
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
    Render,
    Clear,
}

impl Template {
    pub const ALL: [Self; 2] = [Self::Render, Self::Clear];

    pub fn description(self) -> &'static str {
        match self {
            Self::Render => "Render: draw over the screen",
            Self::Clear => "Clear: zero a resource",
        }
    }

    pub fn stage(self) -> Stage {
        if self == Self::Render { Stage::Frame } else { Stage::Tick }
    }

    /// The resources that it can work on.
    pub fn resources(self, model: &Model) -> Vec<String> {
        let mut names = Vec::new();
        for id in model.resource_ids().filter(|&id| id != SCREEN) {
            let resource = &model.resources[id];
            let is_state = resource.role == Role::Kept && !resource.window_sized && !resource.name.contains('/');
            if self != Self::Render && is_state {
                names.push(resource.name.clone());
            }
        }
        names
    }
}

#[derive(Debug, Default)]
pub struct NewPass {
    pub template: Template,
    pub name: String,
    pub resource: String,
}

/// Adds a pass at the end of its stage. If it has a shader, that is a new file beside the main one, and is returned.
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
    if new.template != Template::Render && !new.template.resources(pipeline.model()).contains(&new.resource) {
        return Err(Error::Input("that kind of pass needs a texture or a buffer to work on".into()));
    }
    let file = format!("{}.wgsl", name.replace(' ', "_"));
    let resource = Value::from(new.resource.as_str());
    let (pass, shader) = match new.template {
        Template::Render => (
            format!(r#"Render(name: "{name}", shader: "{file}", targets: ["screen"], blend: Premultiplied)"#),
            Some(VIGNETTE.to_owned()),
        ),
        Template::Clear => (format!(r#"Clear(name: "{name}", resource: {resource})"#), None),
    };
    let path = workspace.beside_main(&file);
    if shader.is_some() && workspace.exists(&path) {
        return Err(Error::Input(format!("there is a file `{path}` already; give the pass another name")));
    }
    let main = workspace.main().clone();
    workspace
        .edit_ron(&main, Grouping::Alone, |text, root| passes::with_pass(text, root, new.template.stage(), &pass))?;
    let Some(shader) = shader else { return Ok(None) };
    workspace.create(&path, &shader)?;
    Ok(Some(path))
}
