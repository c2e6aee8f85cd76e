//! What cannot be made to work on OpenGL.

use wgpu::BindingType;

use super::shader::slices_to_tell;
use crate::diagnostic::Problems;
use crate::model::{Env, Model, Pass, Program};

/// wgpu has this many slots for textures, and as many for samplers. All the stages of a pass share them.
const SLOTS: usize = 16;

pub fn check_fit(model: &Model, env: &Env, problems: &mut Problems) {
    for pass in &model.passes {
        if let Some(program) = pass.kind.program() {
            check_bindings(model, env, pass, program, problems);
            check_slots(pass, program, problems);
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
