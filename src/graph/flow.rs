//! How data flows through the stages: dead passes, transient lifetimes, and the mistakes that show there.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::{Access, accesses, sequence};
use crate::diagnostic::Problems;
use crate::model::{Model, Pass, PassId, PassKind, ResourceId, Role, Step, UseKind};
use crate::syntax::pipeline::Stage;

/// The passes whose writes nothing can observe.
pub fn dead_passes(model: &Model, stage: Stage) -> Vec<PassId> {
    let mut needed: Vec<_> = model.resources.iter().map(|resource| resource.role != Role::Transient).collect();
    let mut alive = HashSet::new();
    for &step in model.stage(stage).iter().rev() {
        let Step::Pass(id) = step else {
            mark_live_in_loop(model, step, &mut needed, &mut alive);
            continue;
        };
        let accesses = accesses(model, step);
        if !accesses.iter().any(|access| access.writes && needed[access.resource]) {
            continue;
        }
        alive.insert(step);
        let always_runs = model.passes[id].when.is_none();
        for access in accesses {
            if access.reads {
                needed[access.resource] = true;
            } else if always_runs && access.replaces {
                needed[access.resource] = false;
            }
        }
    }
    model.leaves(model.stage(stage)).into_iter().filter(|&pass| !alive.contains(&Step::Pass(pass))).collect()
}

/// A pass in a loop may feed an earlier one in the next round, so order does not count there: every writer of a needed
/// resource is alive, and what it reads is needed in turn.
fn mark_live_in_loop(model: &Model, the_loop: Step, needed: &mut [bool], alive: &mut HashSet<Step>) {
    let mut waiting_writers = HashMap::<ResourceId, Vec<Step>>::new();
    let mut found = Vec::new();
    for (step, access) in touches(model, &[the_loop]).filter(|(_, access)| access.writes) {
        if needed[access.resource] || matches!(step, Step::Loop(_)) {
            found.push(step);
        } else {
            waiting_writers.entry(access.resource).or_default().push(step);
        }
    }
    while let Some(step) = found.pop() {
        if !alive.insert(step) {
            continue;
        }
        for access in accesses(model, step).into_iter().filter(|access| access.reads) {
            needed[access.resource] = true;
            found.extend(waiting_writers.remove(&access.resource).unwrap_or_default());
        }
    }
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

/// By pass, the caches that it leaves out of date: it writes something that they watch, and does not write them.
pub fn outdated_caches(model: &Model) -> Vec<Vec<ResourceId>> {
    let mut watchers = vec![Vec::new(); model.resources.len()];
    for cache in model.resource_ids() {
        for &watched in &model.resources[cache].watches {
            watchers[watched].push(cache);
        }
    }
    let outdated_by = |pass: &Pass| {
        let written: Vec<_> = pass.uses.iter().filter(|used| used.writes).map(|used| used.view.resource).collect();
        let watching = written.iter().flat_map(|&resource| &watchers[resource]);
        let mut caches: Vec<_> = watching.copied().filter(|cache| !written.contains(cache)).collect();
        caches.sort();
        caches.dedup();
        caches
    };
    model.passes.iter().map(outdated_by).collect()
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
    if problems.errors() == 0 {
        super::checks::check(model, problems);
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
    pass.uses.iter().any(|it| it.view.resource == resource && it.reads && it.how != UseKind::Indirect)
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
