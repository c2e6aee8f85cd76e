//! How data flows through the stages: dead passes, transient lifetimes, and the mistakes that show there.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::{Access, accesses, sequence};
use crate::diagnostic::Problems;
use crate::model::{How, Model, Pass, PassId, PassKind, ResourceId, Role, Step};
use crate::syntax::pipeline::Stage;

/// The passes whose writes nothing can observe.
pub fn dead_passes(model: &Model, stage: Stage) -> Vec<PassId> {
    let mut needed: Vec<_> = model.resources.iter().map(|resource| resource.role != Role::Transient).collect();
    let mut alive = HashSet::new();
    for &step in model.stage(stage).iter().rev() {
        // A pass in a loop may feed an earlier one in the next round, so the body is scanned until nothing changes.
        let body = sequence(model, &[step]);
        let is_certain = matches!(step, Step::Pass(id) if model.passes[id].when.is_none());
        let mut scan = |&step: &Step| {
            let accesses = accesses(model, step);
            let observed = matches!(step, Step::Loop(_)) || accesses.iter().any(|it| it.writes && needed[it.resource]);
            let woken = observed && alive.insert(step);
            for access in accesses.iter().filter(|_| woken) {
                needed[access.resource] = access.reads || (needed[access.resource] && !(is_certain && access.replaces));
            }
            woken
        };
        while body.iter().rev().map(&mut scan).filter(|&woken| woken).count() > 0 {}
    }
    model.leaves(model.stage(stage)).into_iter().filter(|&pass| !alive.contains(&Step::Pass(pass))).collect()
}

/// The top-level steps from each transient's first use to its last. A loop counts as one step.
pub fn lifetimes(model: &Model, stage: Stage) -> HashMap<ResourceId, RangeInclusive<usize>> {
    let mut lifetimes = HashMap::<_, RangeInclusive<usize>>::new();
    for (at, &step) in model.stage(stage).iter().enumerate() {
        let used = touches(model, &[step]).map(|(_, access)| access.resource);
        for resource in used.filter(|&resource| model.resources[resource].role == Role::Transient) {
            lifetimes.entry(resource).and_modify(|life| *life = *life.start()..=at).or_insert(at..=at);
        }
    }
    lifetimes
}

/// The caches that a pass leaves out of date: it writes something that they watch, and does not write them.
pub fn outdated_caches(model: &Model, pass: &Pass) -> Vec<ResourceId> {
    let writes = |id: ResourceId| pass.uses.iter().any(|it| it.writes && it.view.resource == id);
    model.resource_ids().filter(|&id| model.resources[id].watches.iter().any(|&it| writes(it)) && !writes(id)).collect()
}

pub fn touches<'a>(model: &'a Model, steps: &[Step]) -> impl Iterator<Item = (Step, Access)> + use<'a> {
    sequence(model, steps).into_iter().flat_map(|step| accesses(model, step).into_iter().map(move |it| (step, it)))
}

pub fn check(model: &Model, problems: &mut Problems) {
    check_frame_writes(model, problems);
    // With passes missing, these would only be echoes of other errors.
    for stage in Stage::ALL.into_iter().filter(|_| !model.incomplete) {
        check_written_first(model, model.stage(stage), &mut HashSet::new(), problems);
        check_cleared_reads(model, stage, problems);
        for pass in dead_passes(model, stage).into_iter().map(|pass| &model.passes[pass]) {
            let why =
                if pass.uses.iter().any(|it| it.writes) { "nothing reads what it writes" } else { "it writes nothing" };
            problems.warning(pass.span, format!("pass \"{}\" has no effect and is skipped: {why}", pass.name));
        }
    }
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
        let (pass, resource) = (model.step_name(step), &model.resources[access.resource].name);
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
            written.extend(model.loops[id].flag.map(|flag| flag.buffer));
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
    pass.uses.iter().any(|it| it.view.resource == resource && it.reads && it.how != How::Indirect)
}

fn check_cleared_reads(model: &Model, stage: Stage, problems: &mut Problems) {
    let fed_between_ticks: HashSet<_> =
        touches(model, model.stage(Stage::Input)).filter(|(_, it)| it.writes).map(|(_, it)| it.resource).collect();
    let mut cleared = HashMap::new();
    // The second lap of `tick` sees what the tick before left behind.
    for _ in 0..if stage == Stage::Tick { 2 } else { 1 } {
        for (step, access) in touches(model, model.stage(stage)) {
            let pass = if let Step::Pass(id) = step { Some(&model.passes[id]) } else { None };
            let clear =
                pass.filter(|pass| matches!(pass.kind, PassKind::Clear(_)) && pass.when.is_none() && access.replaces);
            match (clear, cleared.get(&access.resource)) {
                (Some(clear), _) => drop(cleared.insert(access.resource, clear)),
                _ if access.writes => drop(cleared.remove(&access.resource)),
                (_, Some(clear))
                    if pass.is_some_and(|pass| pass.parent == clear.parent && reads_as_data(pass, access.resource)) =>
                {
                    let (pass, resource) = (model.step_name(step), &model.resources[access.resource].name);
                    let message = format!("pass \"{pass}\" reads `{resource}`, whose last write was a Clear");
                    problems.warning(model.step_span(step), message).also(clear.span, "cleared here");
                }
                _ => {}
            }
        }
        cleared.retain(|resource, _| !fed_between_ticks.contains(resource));
    }
}
