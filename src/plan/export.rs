//! The plan as text, DOT or Mermaid.

use std::collections::HashMap;
use std::fmt::{self, Write};

use super::diagram::{Language, write_diagram};
use super::{Action, DeviceLimits, Plan, Recorder};
use crate::diagnostic::Problems;
use crate::graph::{Node, Version, quote};
use crate::model::{Model, ResourceId, Role, Step};
use crate::syntax::pipeline::Stage;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GraphFormat {
    Text,
    Dot,
    Mermaid,
}

pub fn export(model: &Model, plan: &Plan, format: GraphFormat) -> String {
    let mut out = String::new();
    let outcome = match format {
        GraphFormat::Text => write_text(model, plan, &mut out),
        GraphFormat::Dot => write_diagram(model, plan, Language::Dot, &mut out),
        GraphFormat::Mermaid => write_diagram(model, plan, Language::Mermaid, &mut out),
    };
    outcome.expect("writing to a string cannot fail");
    out
}

pub(super) fn version_name(model: &Model, version: &Version) -> String {
    format!("{}@{}", quote::line(&model.resources[version.resource].name), version.number)
}

pub(super) fn kind_name(model: &Model, plan: &Plan, step: Step) -> String {
    match step {
        Step::Pass(id) if plan.dead.contains(&id) => format!("{}, dead", model.passes[id].kind.name()),
        Step::Pass(id) => model.passes[id].kind.name().into(),
        Step::Loop(id) => {
            let the_loop = &model.loops[id];
            let up_to = if the_loop.flag.is_some() { "up to " } else { "" };
            format!("Loop, {up_to}{} rounds", the_loop.max.value(&model.env))
        }
    }
}

fn write_text(model: &Model, plan: &Plan, out: &mut String) -> fmt::Result {
    for stage in Stage::ALL.into_iter().filter(|&stage| !model.stage(stage).is_empty()) {
        writeln!(out, "{}", stage.name())?;
        let nodes = plan.dags[stage as usize].node_weights().map(|node| (node.step, node)).collect();
        let listing = StageListing { model, plan, nodes, wgpu_passes: wgpu_passes(model, plan, stage) };
        listing.write_steps(model.stage(stage), 1, out)?;
    }
    writeln!(out, "resources")?;
    for id in model.resource_ids() {
        let notes = resource_notes(model, plan, id).join(", ");
        writeln!(out, "  {} ({notes})", quote::line(&model.resources[id].name))?;
    }
    Ok(())
}

/// The wgpu pass that each step starts in, counted from 1, at tick 0.
fn wgpu_passes(model: &Model, plan: &Plan, stage: Stage) -> HashMap<Step, usize> {
    let mut recorder = Recorder::new(model, plan, DeviceLimits::default());
    recorder.reorders = !model.unoptimised;
    recorder.record(model, plan, stage, &mut model.env.clone(), &mut Problems::default());
    let mut passes = HashMap::new();
    let mut count = 0;
    let mut is_in_compute_pass = false;
    for command in &recorder.recording.commands {
        let Some(owner) = command.owner else { continue };
        let is_dispatch = matches!(command.action, Action::Dispatch(..));
        if !(is_dispatch && is_in_compute_pass) {
            count += 1;
        }
        is_in_compute_pass = is_dispatch;
        passes.entry(owner).or_insert(count);
    }
    passes
}

struct StageListing<'a> {
    model: &'a Model,
    plan: &'a Plan,
    nodes: HashMap<Step, &'a Node>,
    wgpu_passes: HashMap<Step, usize>,
}

impl StageListing<'_> {
    fn write_steps(&self, steps: &[Step], depth: usize, out: &mut String) -> fmt::Result {
        let Self { model, plan, .. } = *self;
        for &step in steps {
            let indent = "  ".repeat(depth);
            write!(out, "{indent}{} ({}", model.step_name(step).escape_debug(), kind_name(model, plan, step))?;
            if let Some(number) = self.wgpu_passes.get(&step) {
                write!(out, ", wgpu pass {number}")?;
            }
            write!(out, ")")?;
            let node = self.nodes[&step];
            for (verb, versions) in [("reads", &node.reads), ("writes", &node.writes)] {
                let names: Vec<_> = versions.iter().map(|version| version_name(model, version)).collect();
                if !names.is_empty() {
                    write!(out, "  {verb} {}", names.join(" "))?;
                }
            }
            if let Step::Pass(id) = step {
                for &cache in &plan.outdated[id] {
                    write!(out, "  zeroes {}", quote::line(&model.resources[cache].name))?;
                }
            }
            writeln!(out)?;
            if let Step::Loop(id) = step {
                self.write_steps(&model.loops[id].steps, depth + 1, out)?;
            }
        }
        Ok(())
    }
}

fn resource_notes(model: &Model, plan: &Plan, id: ResourceId) -> Vec<String> {
    let resource = &model.resources[id];
    let shape = model.env.shapes[id];
    let slot = &plan.slots[plan.slot_of[id]];
    let mut notes = vec![resource.texture.map_or(resource.kind().into(), |texture| format!("{:?}", texture.format))];
    let sides: Vec<_> = shape.size[..resource.size.axes.len()].iter().map(u32::to_string).collect();
    if !sides.is_empty() {
        notes.push(sides.join("×"));
    }
    notes.push(format!("{} bytes", resource.bytes(shape)));
    match resource.role {
        Role::Transient => notes.push("transient".into()),
        Role::Cache => notes.push("cache".into()),
        _ => {}
    }
    if slot.doubled {
        notes.push("double-buffered".into());
    }
    if slot.resource != id {
        notes.push(format!("shares memory with {}", quote::line(&model.resources[slot.resource].name)));
    }
    notes
}
