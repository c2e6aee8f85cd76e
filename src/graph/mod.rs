//! Each stage as a DAG of passes over versions of resources, and what follows from it. It knows nothing of GPUs.

mod checks;
pub mod flow;
pub mod quote;

use std::collections::HashMap;

use petgraph::graph::{DiGraph, NodeIndex};

use crate::model::{Model, ResourceId, Step};
use crate::source::Span;
use crate::syntax::pipeline::Stage;

/// One step's use of one resource.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub resource: ResourceId,
    pub reads: bool,
    pub writes: bool,
    /// Whether nothing of the earlier contents is left.
    pub replaces: bool,
    pub span: Span,
}

/// A `while` loop zeroes and reads its field; its passes have their own accesses.
pub fn accesses(model: &Model, step: Step) -> Vec<Access> {
    let mut list: Vec<Access> = Vec::new();
    match step {
        Step::Loop(id) => list.extend(model.loops[id].flag.map(|flag| Access {
            resource: flag.buffer,
            reads: true,
            writes: true,
            replaces: false,
            span: flag.span,
        })),
        Step::Pass(id) => {
            for used in &model.passes[id].uses {
                let (resource, span) = (used.view.resource, used.global.unwrap_or(used.view.span));
                let index = list.iter().position(|access| access.resource == resource).unwrap_or_else(|| {
                    list.push(Access { resource, reads: false, writes: false, replaces: false, span });
                    list.len() - 1
                });
                list[index].reads |= used.reads;
                list[index].writes |= used.writes;
                list[index].replaces |= used.writes && used.replaces_resource();
            }
        }
    }
    list
}

/// The steps under `steps` in running order, each loop after one round of its body.
pub fn sequence(model: &Model, steps: &[Step]) -> Vec<Step> {
    let with_body = |&step: &Step| match step {
        Step::Pass(_) => vec![step],
        Step::Loop(id) => [sequence(model, &model.loops[id].steps), vec![step]].concat(),
    };
    steps.iter().flat_map(with_body).collect()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edge {
    /// The later step reads the version that the earlier one wrote.
    Flow(Version),
    /// The later step overwrites the version that the earlier one read.
    Anti(Version),
    /// The later step overwrites the version that the earlier one wrote.
    Output(Version),
    After,
}

/// Version 0 is what the stage starts with, and each write makes the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Version {
    pub resource: ResourceId,
    pub number: usize,
}

#[derive(Debug)]
pub struct Node {
    pub step: Step,
    pub reads: Vec<Version>,
    pub writes: Vec<Version>,
}

/// Node indices are in running order, so every edge goes from a lower one to a higher one.
pub type Dag = DiGraph<Node, Edge>;

#[derive(Default)]
struct Latest {
    number: usize,
    writer: Option<NodeIndex>,
    readers: Vec<NodeIndex>,
}

pub fn dag(model: &Model, stage: Stage) -> Dag {
    let mut dag = Dag::new();
    let (mut latest, mut nodes) = (HashMap::<ResourceId, Latest>::new(), HashMap::new());
    for step in sequence(model, model.stage(stage)) {
        let node = dag.add_node(Node { step, reads: Vec::new(), writes: Vec::new() });
        nodes.insert(step, node);
        if let Step::Pass(id) = step {
            for earlier in model.passes[id].after.iter().filter_map(|&earlier| nodes.get(&Step::Pass(earlier))) {
                dag.add_edge(*earlier, node, Edge::After);
            }
        }
        for access in accesses(model, step) {
            let latest = latest.entry(access.resource).or_default();
            let version = Version { resource: access.resource, number: latest.number };
            if let Some(writer) = latest.writer.filter(|_| access.reads || access.writes) {
                dag.add_edge(writer, node, if access.reads { Edge::Flow(version) } else { Edge::Output(version) });
            }
            dag[node].reads.extend(access.reads.then_some(version));
            if access.writes {
                latest.readers.iter().for_each(|&reader| _ = dag.add_edge(reader, node, Edge::Anti(version)));
                *latest = Latest { number: version.number + 1, writer: Some(node), readers: Vec::new() };
                dag[node].writes.push(Version { number: latest.number, ..version });
            } else if access.reads {
                latest.readers.push(node);
            }
        }
    }
    dag
}
