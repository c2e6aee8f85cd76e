//! What cannot be made to work on OpenGL.

use wgpu::BindingType;

use super::shader::slices_to_tell;
use crate::diagnostic::Problems;
use crate::model::{Draw, Env, Model, Pass, PassKind, Program, Role, UseKind};

/// wgpu has this many slots for textures, and as many for samplers. All the stages of a pass share them.
const SLOTS: usize = 16;

pub fn check_fit(model: &Model, env: &Env, problems: &mut Problems) {
    for pass in &model.passes {
        if let Some(program) = pass.kind.program() {
            check_bindings(model, env, pass, program, problems);
            check_slots(pass, program, problems);
        }
        if let PassKind::Render(_, draw) = &pass.kind
            && draw.is_multisampled()
        {
            check_samples(model, pass, draw, problems);
        }
    }
}

fn check_bindings(model: &Model, env: &Env, pass: &Pass, program: &Program, problems: &mut Problems) {
    for binding in &program.bindings {
        let name = &binding.name;
        if binding.padded {
            let message = format!("OpenGL ignores @align and @size, which `{name}` relies on");
            problems.error(binding.span, message).help("pad it with fields instead");
        }
        if let BindingType::Texture { view_dimension: wgpu::TextureViewDimension::CubeArray, .. } = binding.ty {
            problems.error(binding.span, format!("on OpenGL, `{name}` cannot be an array of cubes"));
        }
        // The count is written into the shader, which is not compiled again for another window size.
        if slices_to_tell(env, pass, binding) != slices_to_tell(&model.env, pass, binding) {
            let message = format!("on OpenGL, the depth or layer count of `{name}` cannot depend on the screen");
            problems.error(binding.span, message).also(pass.span, "in this pass");
        }
    }
}

fn check_slots(pass: &Pass, program: &Program, problems: &mut Problems) {
    let textures = program.bindings.iter().filter(|it| matches!(it.ty, BindingType::Texture { .. })).count();
    let samplers = program.bindings.iter().filter(|it| matches!(it.ty, BindingType::Sampler(_))).count();
    for (what, count) in [("sampled textures", textures), ("samplers", samplers)] {
        if program.code.len() > 1 && count > SLOTS {
            let message = format!("\"{}\" uses {count} {what}, but on OpenGL its stages share {SLOTS}", pass.name);
            problems.error(pass.span, message);
        }
    }
}

/// Samples cannot be spread from one mip or layer, and those of a depth cannot be read.
fn check_samples(model: &Model, pass: &Pass, draw: &Draw, problems: &mut Problems) {
    for view in draw.attachments().map(|index| &pass.uses[index].view).filter(|view| !view.is_whole()) {
        problems.error(view.span, "on OpenGL, a pass with `samples` cannot draw to a mip or a layer");
    }
    let Some(depth) = &draw.depth else { return };
    let view = &pass.uses[depth.target].view;
    let reads_texels = |other: &Pass| {
        let is_multisampled = matches!(&other.kind, PassKind::Render(_, draw) if draw.is_multisampled());
        let mut reads = other.uses.iter().filter(|used| used.view.resource == view.resource && used.reads);
        reads.any(|used| !is_multisampled || used.how != UseKind::Attachment)
    };
    if model.resources[view.resource].role != Role::Transient || model.passes.iter().any(reads_texels) {
        let problem = problems.error(view.span, "on OpenGL, a depth that is drawn with `samples` cannot be read");
        problem.help("give the texture `transient: true`, and use it only as the `depth` of such passes");
    }
}
