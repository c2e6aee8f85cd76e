//! The plan as text, DOT or Mermaid.

use std::collections::HashMap;
use std::fmt::Write;

use petgraph::visit::EdgeRef;

use super::{Action, DeviceLimits, Plan, Recorder, SlotId};
use crate::diagnostic::Problems;
use crate::graph::{Edge, Version, quote};
use crate::model::{Model, Role, Step};
use crate::syntax::pipeline::Stage;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GraphFormat {
    Text,
    Dot,
    Mermaid,
}

pub fn export(model: &Model, plan: &Plan, format: GraphFormat) -> String {
    let mut out = String::new();
    match format {
        GraphFormat::Text => text(model, plan, &mut out),
        GraphFormat::Dot | GraphFormat::Mermaid => {
            Picture { model, plan, dot: format == GraphFormat::Dot, out: &mut out }.write()
        }
    }
    .expect("writing to a string cannot fail");
    out
}

fn version(model: &Model, version: &Version) -> String {
    format!("{}@{}", quote::line(&model.resources[version.resource].name), version.number)
}

fn kind(model: &Model, plan: &Plan, step: Step) -> String {
    match step {
        Step::Pass(id) if plan.dead.contains(&id) => format!("{}, dead", model.passes[id].kind.name()),
        Step::Pass(id) => model.passes[id].kind.name().into(),
        Step::Loop(id) => {
            let it = &model.loops[id];
            format!("Loop, {}{} rounds", if it.flag.is_some() { "up to " } else { "" }, it.max.value(&model.env))
        }
    }
}

/// The wgpu pass that each step starts in, counted from 1, at tick 0.
fn batches(model: &Model, plan: &Plan, stage: Stage) -> HashMap<Step, usize> {
    let mut recorder = Recorder::new(model, plan, DeviceLimits::default());
    recorder.record(model, plan, stage, &mut model.env.clone(), &mut Problems::default());
    let (mut batches, mut count, mut computing) = (HashMap::new(), 0, false);
    for command in recorder.recording.commands.iter().filter(|command| command.owner.is_some()) {
        let dispatch = matches!(command.action, Action::Dispatch(..));
        count += usize::from(!(dispatch && computing));
        computing = dispatch;
        batches.extend(command.owner.filter(|owner| !batches.contains_key(owner)).map(|owner| (owner, count)));
    }
    batches
}

fn text(model: &Model, plan: &Plan, out: &mut String) -> std::fmt::Result {
    for stage in Stage::ALL.into_iter().filter(|&stage| !model.stage(stage).is_empty()) {
        writeln!(out, "{}", stage.name())?;
        let nodes: HashMap<_, _> = plan.dags[stage as usize].node_weights().map(|node| (node.step, node)).collect();
        let (batches, mut open) = (batches(model, plan, stage), vec![model.stage(stage).iter()]);
        while let Some(steps) = open.last_mut() {
            let Some(&step) = steps.next() else {
                open.pop();
                continue;
            };
            let batch = batches.get(&step).map(|batch| format!(", wgpu pass {batch}")).unwrap_or_default();
            write!(
                out,
                "{}{} ({}{batch})",
                "  ".repeat(open.len()),
                model.step_name(step).escape_debug(),
                kind(model, plan, step)
            )?;
            for (verb, versions) in [("reads", &nodes[&step].reads), ("writes", &nodes[&step].writes)] {
                let names: Vec<_> = versions.iter().map(|it| version(model, it)).collect();
                write!(
                    out,
                    "{}",
                    if names.is_empty() { String::new() } else { format!("  {verb} {}", names.join(" ")) }
                )?;
            }
            if let Step::Pass(id) = step {
                plan.outdated[id]
                    .iter()
                    .try_for_each(|&it| write!(out, "  zeroes {}", quote::line(&model.resources[it].name)))?;
            }
            writeln!(out)?;
            open.extend(if let Step::Loop(id) = step { Some(model.loops[id].steps.iter()) } else { None });
        }
    }
    writeln!(out, "resources")?;
    for (id, slot) in model.resource_ids().zip(&plan.slot_of).map(|(id, &slot): (_, &SlotId)| (id, &plan.slots[slot])) {
        let (resource, shape) = (&model.resources[id], model.env.shapes[id]);
        let size: Vec<_> = shape.size[..resource.size.axes.len()].iter().map(u32::to_string).collect();
        let notes = [
            Some(resource.texture.map_or(resource.kind().into(), |texture| format!("{:?}", texture.format))),
            Some(size.join("×")).filter(|size| !size.is_empty()),
            Some(format!("{} bytes", resource.bytes(shape))),
            (resource.role == Role::Transient).then(|| "transient".into()),
            (resource.role == Role::Cache).then(|| "cache".into()),
            slot.doubled.then(|| "double-buffered".into()),
            (slot.resource != id)
                .then(|| format!("shares memory with {}", quote::line(&model.resources[slot.resource].name))),
        ];
        writeln!(
            out,
            "  {} ({})",
            quote::line(&resource.name),
            notes.into_iter().flatten().collect::<Vec<_>>().join(", ")
        )?;
    }
    Ok(())
}

struct Picture<'a> {
    model: &'a Model,
    plan: &'a Plan,
    dot: bool,
    out: &'a mut String,
}

impl Picture<'_> {
    fn quote(&self, text: &str) -> String {
        if self.dot { quote::dot(text) } else { quote::mermaid(text) }
    }

    fn write(&mut self) -> std::fmt::Result {
        writeln!(self.out, "{}", if self.dot { "digraph pipeline {\nnode [shape=box];" } else { "flowchart TD" })?;
        for stage in Stage::ALL.into_iter().filter(|&stage| !self.model.stage(stage).is_empty()) {
            self.group(stage.name(), stage.name(), self.model.stage(stage), None)?;
            let dag = &self.plan.dags[stage as usize];
            for edge in dag.edge_references() {
                let (from, to) = (identifier(dag[edge.source()].step), identifier(dag[edge.target()].step));
                let label = self.quote(&match edge.weight() {
                    Edge::Flow(it) => version(self.model, it),
                    Edge::Anti(it) | Edge::Output(it) => format!("overwrites {}", version(self.model, it)),
                    Edge::After => "after".into(),
                });
                match (self.dot, matches!(edge.weight(), Edge::Flow(_))) {
                    (true, flow) => writeln!(
                        self.out,
                        "{from} -> {to} [label={label}{}];",
                        if flow { "" } else { ", style=dashed" }
                    ),
                    (false, flow) => writeln!(self.out, "{from} {}|{label}| {to}", if flow { "-->" } else { "-.->" }),
                }?;
            }
        }
        write!(self.out, "{}", if self.dot { "}\n" } else { "" })
    }

    fn group(&mut self, id: &str, title: &str, steps: &[Step], own: Option<Step>) -> std::fmt::Result {
        let title = self.quote(title);
        match self.dot {
            true => writeln!(self.out, "subgraph cluster_{id} {{\nlabel={title};"),
            false => writeln!(self.out, "subgraph in_{id} [{title}]"),
        }?;
        for &step in steps.iter().chain(&own) {
            let name = self.model.step_name(step);
            let label = self.quote(&format!("{name} ({})", kind(self.model, self.plan, step)));
            match step {
                Step::Loop(id) if own != Some(step) => {
                    self.group(&identifier(step), name, &self.model.loops[id].steps, Some(step))
                }
                _ if self.dot => writeln!(self.out, "{} [label={label}];", identifier(step)),
                _ => writeln!(self.out, "{}[{label}]", identifier(step)),
            }?;
        }
        writeln!(self.out, "{}", if self.dot { "}" } else { "end" })
    }
}

fn identifier(step: Step) -> String {
    match step {
        Step::Pass(id) => format!("pass{}", id.0),
        Step::Loop(id) => format!("loop{}", id.0),
    }
}
