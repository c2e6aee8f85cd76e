//! The phase that works out each resource's shape, and decodes the file that it starts from.

use std::collections::HashSet;
use std::sync::Arc;

use super::declare::StartFiles;
use super::resolver::Known;
use crate::data::DataFile;
use crate::diagnostic::Problems;
use crate::ids::IdVec;
use crate::limits;
use crate::model::{Env, Resource, ResourceId, Role, Shape, StartFile};

/// Later code may assume that a resource that is not broken has a shape that suits its type and is within the limits.
pub struct Measured {
    /// By resource.
    pub shapes: IdVec<ResourceId, Shape>,
    /// Each fits its resource's shape and type.
    pub files: Vec<(ResourceId, Arc<StartFile>)>,
    /// Every resource with errors so far, and every one whose size depends on one of those.
    pub broken: HashSet<ResourceId>,
}

pub fn measure(known: &Known, mut start_files: StartFiles, problems: &mut Problems) -> Measured {
    let model = &known.model;
    let mut env = Env { shapes: model.resources.iter().map(|_| Shape::ONE).collect(), ..model.env.clone() };
    let mut files = Vec::new();
    let mut broken = known.broken.resources.clone();
    for &id in &model.size_order {
        let resource = &model.resources[id];
        let is_sound = !broken.contains(&id) && !resource.size.dependencies().any(|other| broken.contains(&other));
        let shape = if is_sound { checked_shape(resource, &env, problems) } else { None };
        let Some(shape) = shape else {
            broken.insert(id);
            continue;
        };
        env.shapes[id] = shape;
        if let Some(file) = start_files.remove(&id) {
            match decode(file, resource, shape, problems) {
                Some(file) => files.push((id, Arc::new(file))),
                None => _ = broken.insert(id),
            }
        }
    }
    Measured { shapes: env.shapes, files, broken }
}

fn checked_shape(resource: &Resource, env: &Env, problems: &mut Problems) -> Option<Shape> {
    let name = &resource.name;
    let field = if resource.sized_in_bytes { "bytes" } else { "count" };
    match (resource.layout.tail(), resource.size.axes.first()) {
        (Some(_), None) => {
            let problem = problems.error(resource.span, format!("the buffer `{name}` needs a `count`"));
            return problem.also(resource.type_span, "its array has no length of its own").none();
        }
        (None, Some(count)) if resource.role != Role::Table => {
            let problem = problems.error(count.span, format!("`{name}` has a fixed size, and takes no `{field}`"));
            return problem.also(resource.type_span, "this holds no runtime-sized array").none();
        }
        _ => {}
    }
    let shape = resource.measure(env, problems)?;
    let bytes = resource.bytes(shape);
    let limit = if resource.readback { limits::READBACK_BYTES } else { limits::GPU_BYTES };
    if bytes > limit {
        let what = if resource.readback { "a readback buffer" } else { "GPU memory" };
        let message =
            format!("`{name}` takes {} MiB, over the limit of {} MiB for {what}", bytes.div_ceil(1 << 20), limit >> 20);
        return problems.error(resource.span, message).none();
    }
    Some(shape)
}

fn decode(file: StartFile<DataFile>, resource: &Resource, shape: Shape, problems: &mut Problems) -> Option<StartFile> {
    let StartFile { path, span, is_expected, data } = file;
    match data.load(&resource.outline(shape)) {
        Ok(data) => Some(StartFile { path, span, is_expected, data }),
        Err(cause) => {
            let message = format!("`{}` cannot start from `{path}`: {cause}", resource.name);
            problems.error(span.unwrap_or(resource.span), message).none()
        }
    }
}
