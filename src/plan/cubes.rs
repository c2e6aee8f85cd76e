//! Checks the arrays that shaders see as cubes.

use wgpu::{BindingType, TextureViewDimension};

use crate::diagnostic::Problems;
use crate::model::{BindingSource, Env, Model};

/// Reports each one that is not six square layers at the sizes in `env`.
pub fn check_cubes(model: &Model, env: &Env, problems: &mut Problems) {
    for pass in &model.passes {
        for binding in pass.kind.program().iter().flat_map(|program| &program.bindings) {
            let (BindingType::Texture { view_dimension, .. }, BindingSource::Use(index)) =
                (binding.ty, &binding.source)
            else {
                continue;
            };
            let id = pass.uses[*index].view.resource;
            let [width, height, layers] = env.shapes[id].size;
            let fits = match view_dimension {
                TextureViewDimension::Cube => layers == 6,
                TextureViewDimension::CubeArray => layers.is_multiple_of(6),
                _ => continue,
            };
            if width != height || !fits {
                let resource = &model.resources[id];
                let message = format!(
                    "`{}` is {layers} layers of {width}×{height}, but a cube is 6 square layers",
                    resource.name
                );
                let problem = problems.error(resource.span, message).also(binding.span, "declared as a cube here");
                problem.help("give it `layers: 6` and equal sides, or declare it as a `texture_2d_array`");
            }
        }
    }
}
