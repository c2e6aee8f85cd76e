//! Which entry points of its shader a pass runs.

use std::sync::Arc;

use naga::ShaderStage;

use crate::diagnostic::Problems;
use crate::model::Pass;
use crate::shader::{Entry, Shader};
use crate::syntax::node::Name;
use crate::syntax::pass::Body;

/// The stages that a pass needs, each with the name that the pass gives for its entry point.
pub fn wanted(body: &Body) -> Vec<(ShaderStage, Option<&Name>)> {
    let mut stages = Vec::new();
    match body {
        Body::Compute(decl) => stages.push((ShaderStage::Compute, decl.entry.as_ref())),
        Body::Render(decl) => {
            if decl.has_vertex_stage() {
                stages.push((ShaderStage::Vertex, decl.vertex.as_ref()));
            }
            if decl.has_fragment_stage() {
                stages.push((ShaderStage::Fragment, decl.fragment.as_ref()));
            }
        }
        _ => {}
    }
    stages
}

/// The entry point that the pass names; or else the stage's only one; or else the one that is called as the pass is.
pub fn choose(
    pass: &Pass,
    shader: &Shader,
    stage: ShaderStage,
    name: Option<&Name>,
    problems: &mut Problems,
) -> Option<Arc<Entry>> {
    let known = shader.entry_names(stage);
    let (attribute, field) = match stage {
        ShaderStage::Vertex => ("vertex", "vertex"),
        ShaderStage::Fragment => ("fragment", "fragment"),
        _ => ("compute", "entry"),
    };
    let own_name = pass.name.rsplit('/').next().unwrap_or_default();
    let problem = match (name, &known[..]) {
        (Some(name), _) if known.contains(&&*name.value) => return shader.entry(&name.value, problems),
        (None, [only]) => return shader.entry(only, problems),
        (None, _) if known.contains(&own_name) => return shader.entry(own_name, problems),
        (Some(name), _) => problems.unknown(name.span, &format!("{attribute} entry point"), &name.value, known),
        (None, []) => problems.error(pass.span, format!("the shader has no @{attribute} entry point")),
        (None, _) => {
            let message = format!("the shader has several @{attribute} entry points, so the pass needs `{field}`");
            let help = format!("choose from {}, or give the pass one of those names", known.join(", "));
            problems.error(pass.span, message).help(help)
        }
    };
    problem.also(shader.start(), "in this shader").none()
}

/// A file with one entry point of each stage is surely meant to be drawn with both.
pub fn warn_of_idle_vertex_stage(pass: &Pass, shader: &Shader, problems: &mut Problems) {
    let fragments = shader.entry_names(ShaderStage::Fragment);
    if let ([vertex], 1) = (&shader.entry_names(ShaderStage::Vertex)[..], fragments.len()) {
        let message = format!("the pass draws a full-screen triangle, and does not run `{vertex}`");
        problems.warning(pass.span, message).help(format!("add `vertex: \"{vertex}\"`"));
    }
}
