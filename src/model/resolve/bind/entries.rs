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
            if let Some(vertex) = &decl.vertex {
                stages.push((ShaderStage::Vertex, Some(vertex)));
            }
            let only_writes_depth = decl.vertex.is_some() && decl.fragment.is_none() && decl.targets.is_empty();
            if !only_writes_depth {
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
