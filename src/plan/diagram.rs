//! The DAGs as a diagram, with a box around each stage and each loop.

use std::fmt::{self, Write};

use petgraph::visit::EdgeRef;

use super::Plan;
use super::export::{kind_name, version_name};
use crate::graph::{Edge, quote};
use crate::model::{Model, Step};
use crate::syntax::pipeline::Stage;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Dot,
    Mermaid,
}

struct Diagram<'a> {
    model: &'a Model,
    plan: &'a Plan,
    language: Language,
    out: &'a mut String,
}

pub fn write_diagram(model: &Model, plan: &Plan, language: Language, out: &mut String) -> fmt::Result {
    match language {
        Language::Dot => writeln!(out, "digraph pipeline {{\nnode [shape=box];")?,
        Language::Mermaid => writeln!(out, "flowchart TD")?,
    }
    let mut diagram = Diagram { model, plan, language, out };
    for stage in Stage::ALL.into_iter().filter(|&stage| !model.stage(stage).is_empty()) {
        diagram.begin_box(stage.name(), stage.name())?;
        diagram.steps(model.stage(stage))?;
        diagram.end_box()?;
        let dag = &plan.dags[stage as usize];
        for edge in dag.edge_references() {
            diagram.edge(dag[edge.source()].step, dag[edge.target()].step, edge.weight())?;
        }
    }
    if language == Language::Dot {
        writeln!(out, "}}")?;
    }
    Ok(())
}

impl Diagram<'_> {
    fn quote(&self, text: &str) -> String {
        match self.language {
            Language::Dot => quote::dot(text),
            Language::Mermaid => quote::mermaid(text),
        }
    }

    fn begin_box(&mut self, id: &str, title: &str) -> fmt::Result {
        let title = self.quote(title);
        match self.language {
            Language::Dot => writeln!(self.out, "subgraph cluster_{id} {{\nlabel={title};"),
            Language::Mermaid => writeln!(self.out, "subgraph in_{id} [{title}]"),
        }
    }

    fn end_box(&mut self) -> fmt::Result {
        match self.language {
            Language::Dot => writeln!(self.out, "}}"),
            Language::Mermaid => writeln!(self.out, "end"),
        }
    }

    fn steps(&mut self, steps: &[Step]) -> fmt::Result {
        for &step in steps {
            if let Step::Loop(id) = step {
                self.begin_box(&identifier(step), self.model.step_name(step))?;
                self.steps(&self.model.loops[id].steps)?;
                self.node(step)?;
                self.end_box()?;
            } else {
                self.node(step)?;
            }
        }
        Ok(())
    }

    fn node(&mut self, step: Step) -> fmt::Result {
        let label = self.quote(&format!("{} ({})", self.model.step_name(step), kind_name(self.model, self.plan, step)));
        match self.language {
            Language::Dot => writeln!(self.out, "{} [label={label}];", identifier(step)),
            Language::Mermaid => writeln!(self.out, "{}[{label}]", identifier(step)),
        }
    }

    /// An edge that carries no data is dashed.
    fn edge(&mut self, from: Step, to: Step, edge: &Edge) -> fmt::Result {
        let [from, to] = [from, to].map(identifier);
        let label = self.quote(&match edge {
            Edge::Flow(version) => version_name(self.model, version),
            Edge::Anti(version) | Edge::Output(version) => format!("overwrites {}", version_name(self.model, version)),
            Edge::After => "after".into(),
        });
        match (self.language, edge) {
            (Language::Dot, Edge::Flow(_)) => writeln!(self.out, "{from} -> {to} [label={label}];"),
            (Language::Dot, _) => writeln!(self.out, "{from} -> {to} [label={label}, style=dashed];"),
            (Language::Mermaid, Edge::Flow(_)) => writeln!(self.out, "{from} -->|{label}| {to}"),
            (Language::Mermaid, _) => writeln!(self.out, "{from} -.->|{label}| {to}"),
        }
    }
}

fn identifier(step: Step) -> String {
    match step {
        Step::Pass(id) => format!("pass{}", id.0),
        Step::Loop(id) => format!("loop{}", id.0),
    }
}
