//! Launches that do not fit the ids that their shader looks at.

use crate::diagnostic::Problems;
use crate::model::{DispatchSize, Formula, Model, Pass, Program};
use crate::shader::Code;

const AXES: [&str; 3] = ["x", "y", "z"];

/// Warns where threads cannot tell one another apart, and so do the same work.
pub fn lint_launch(model: &Model, pass: &Pass, program: &Program, launch: &DispatchSize, problems: &mut Problems) {
    let code = &program.code[0];
    let ids = code.ids;
    let size = code.entry().workgroup_size;
    let workgroups = workgroups(model, launch, size).unwrap_or([1; 3]);
    // With no ids at all, atomics are how threads share out work or count themselves.
    let shares_out = |own: [bool; 3]| ids.has_atomics && !ids.global.contains(&true) && !own.contains(&true);

    for (axis, name) in AXES.into_iter().enumerate().filter(|(axis, _)| !ids.global[*axis]) {
        let (count, what, help) = if size[axis] > 1 && !ids.local[axis] && !shares_out(ids.local) {
            let help = format!("use `{name}` of `global_invocation_id`, or make the @workgroup_size 1 along {name}");
            (size[axis], "threads of a workgroup", help)
        } else if workgroups[axis] > 1 && !ids.workgroup[axis] && !shares_out(ids.workgroup) {
            let other_launch = match launch {
                DispatchSize::Over(view) if axis > 0 && model.resources[view.resource].texture.is_none() => {
                    format!("for one flat index, write `threads: \"count({})\"`", model.resources[view.resource].name)
                }
                _ => format!("launch one workgroup along {name}"),
            };
            (workgroups[axis], "workgroups", format!("use `{name}` of `global_invocation_id`; or {other_launch}"))
        } else {
            continue;
        };
        let message = format!(
            "pass \"{}\" has {count} {what} along {name}, which all do the same work: its shader never looks at `id.{name}`",
            pass.name
        );
        problems.warning(pass.span, message).also(code.span, "in this entry point").help(help);
        return;
    }
    if let DispatchSize::Over(view) = launch {
        lint_flat_buffer(pass, &model.resources[view.resource], code, problems);
    }
}

/// A shader that was written for a grid sees only the first few rows of it.
fn lint_flat_buffer(pass: &Pass, resource: &crate::model::Resource, code: &Code, problems: &mut Problems) {
    let rows = code.entry().workgroup_size[1];
    let is_flat = resource.texture.is_none() && resource.size.axes.len() == 1;
    if is_flat && rows > 1 && code.ids.global[1] && !code.ids.local[1] {
        let message = format!(
            "pass \"{}\" has a 2D workgroup, but is `over` the flat buffer `{}`, so `id.y` only goes from 0 to {}",
            pass.name,
            resource.name,
            rows - 1
        );
        let problem = problems.warning(pass.span, message).also(code.span, "in this entry point");
        problem.help("give the buffer a shape, `count: (width, height)`; or launch with `threads: (x, y)`");
    }
}

/// With the values that the pipeline starts with. `None` if they are not known, or are reported elsewhere as wrong.
fn workgroups(model: &Model, launch: &DispatchSize, size: [u32; 3]) -> Option<[u32; 3]> {
    let counts =
        |axes: &[Formula]| [0, 1, 2].map(|axis| axes.get(axis).map_or(1, |count| count.value(&model.env) as u32));
    let threads = match launch {
        DispatchSize::Indirect(_) => return None,
        DispatchSize::Workgroups(axes) => return Some(counts(axes)),
        DispatchSize::Threads(axes) => counts(axes),
        DispatchSize::Over(view) => {
            let part = view.part(&model.env, &mut Problems::default())?;
            part.size(&model.resources[view.resource], model.env.shapes[view.resource])
        }
    };
    Some([0, 1, 2].map(|axis| threads[axis].div_ceil(size[axis])))
}
