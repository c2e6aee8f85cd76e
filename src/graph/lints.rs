//! The mistakes that show in how data flows through the stages.

use std::collections::{HashMap, HashSet};

use super::flow::{accesses, touches};
use crate::diagnostic::Problems;
use crate::model::{Model, Pass, PassId, PassKind, ResourceId, Role, Step, UseKind};
use crate::syntax::pipeline::Stage;

/// `dead` has each stage's [dead passes](super::dead_passes).
pub fn check(model: &Model, dead: &[Vec<PassId>; 4], problems: &mut Problems) {
    check_frame_writes(model, problems);
    // With passes missing, these would only be echoes of other errors.
    if !model.incomplete {
        for (stage, dead) in Stage::ALL.into_iter().zip(dead) {
            check_written_first(model, model.stage(stage), &mut HashSet::new(), problems);
            check_cleared_reads(model, stage, problems);
            for &id in dead {
                warn_of_dead_pass(&model.passes[id], problems);
            }
        }
    }
    if problems.errors() == 0 {
        super::checks::check(model, problems);
    }
}

fn warn_of_dead_pass(pass: &Pass, problems: &mut Problems) {
    let writes = pass.uses.iter().any(|used| used.writes);
    let why = if writes { "nothing reads what it writes" } else { "it writes nothing" };
    problems.warning(pass.span, format!("pass \"{}\" has no effect and is skipped: {why}", pass.name));
}

fn check_frame_writes(model: &Model, problems: &mut Problems) {
    let mut simulated = HashMap::new();
    for stage in [Stage::Init, Stage::Input, Stage::Tick] {
        for (step, access) in touches(model, model.stage(stage)) {
            let resource = &model.resources[access.resource];
            if resource.role == Role::Kept && resource.is_depth() {
                let message = format!(
                    "the depth texture `{}` cannot be saved, so outside `frame` it must be transient",
                    resource.name
                );
                problems.error(resource.span, message);
            } else if matches!(resource.role, Role::Kept | Role::Cache) && stage != Stage::Init {
                simulated.entry(access.resource).or_insert((stage, step));
            }
        }
    }
    for (step, access) in touches(model, model.stage(Stage::Frame)).filter(|(_, access)| access.writes) {
        let Some(&(stage, user)) = simulated.get(&access.resource) else { continue };
        let pass = model.step_name(step);
        let resource = &model.resources[access.resource].name;
        let problem = problems.error(
            model.step_span(step),
            format!("the frame pass \"{pass}\" writes `{resource}`, which `{}` uses", stage.name()),
        );
        problem.also(access.span, "written here").also(model.step_span(user), "used here");
        problem.help("a run must not depend on how often it is drawn; move the pass to `tick` or `input`");
    }
}

fn check_written_first(model: &Model, steps: &[Step], written: &mut HashSet<ResourceId>, problems: &mut Problems) {
    for &step in steps {
        if let Step::Loop(id) = step {
            if let Some(flag) = model.loops[id].flag {
                written.insert(flag.buffer);
            }
            check_written_first(model, &model.loops[id].steps, written, problems);
        }
        for access in accesses(model, step).into_iter().filter(|access| access.reads || access.writes) {
            let resource = &model.resources[access.resource];
            if resource.role == Role::Transient && written.insert(access.resource) && access.reads {
                let message = format!(
                    "pass \"{}\" reads the transient `{}` before it is written",
                    model.step_name(step),
                    resource.name
                );
                let problem = problems.error(model.step_span(step), message).also(access.span, "read here");
                problem.help("write or `Clear` it earlier in this stage, or remove `transient`");
            }
        }
    }
}

/// Indirect counts are often constants, for which a `Clear` is just right.
fn reads_as_data(pass: &Pass, resource: ResourceId) -> bool {
    pass.uses.iter().any(|used| used.view.resource == resource && used.reads && used.how != UseKind::Indirect)
}

fn check_cleared_reads(model: &Model, stage: Stage, problems: &mut Problems) {
    let input_writes = touches(model, model.stage(Stage::Input)).filter(|(_, access)| access.writes);
    let fed_between_ticks: HashSet<_> = input_writes.map(|(_, access)| access.resource).collect();
    // For each resource whose last write was a `Clear`, that pass.
    let mut cleared = HashMap::new();
    // The second lap of `tick` sees what the tick before left behind.
    let laps = if stage == Stage::Tick { 2 } else { 1 };
    for _ in 0..laps {
        for (step, access) in touches(model, model.stage(stage)) {
            let Step::Pass(id) = step else {
                cleared.remove(&access.resource);
                continue;
            };
            let pass = &model.passes[id];
            if matches!(pass.kind, PassKind::Clear(_)) && pass.when.is_none() && access.replaces {
                cleared.insert(access.resource, pass);
            } else if access.writes {
                cleared.remove(&access.resource);
            } else if let Some(clear) = cleared.get(&access.resource)
                && pass.parent == clear.parent
                && reads_as_data(pass, access.resource)
            {
                let resource = &model.resources[access.resource].name;
                let message = format!("pass \"{}\" reads `{resource}`, whose last write was a Clear", pass.name);
                problems.warning(pass.span, message).also(clear.span, "cleared here");
            }
        }
        cleared.retain(|resource, _| !fed_between_ticks.contains(resource));
    }
}
