//! The DAG of one stage. Each write makes a new version of a resource, and edges join the steps that meet at one.

use std::collections::HashMap;

use petgraph::graph::{DiGraph, NodeIndex};

use super::flow::{Access, accesses, sequence};
use crate::model::{Model, ResourceId, Step};
use crate::syntax::pipeline::Stage;

/// Node indices are in the file's order, so every edge goes from a lower one to a higher one. A loop's passes appear
/// once, and the loop itself comes after them.
pub type Dag = DiGraph<Node, Edge>;

#[derive(Debug)]
pub struct Node {
    pub step: Step,
    /// The index, among the stage's own steps, of this step or of the outermost loop around it.
    pub position: usize,
    pub accesses: Vec<Access>,
    pub reads: Vec<Version>,
    pub writes: Vec<Version>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edge {
    /// The later step reads the version that the earlier one wrote.
    Flow(Version),
    /// The later step overwrites the version that the earlier one read.
    Anti(Version),
    /// The later step overwrites the version that the earlier one wrote.
    Output(Version),
    /// The later step names the earlier one in its `after`.
    After,
}

/// Version 0 is what the stage starts with, and each write makes the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    pub resource: ResourceId,
    pub number: usize,
}

/// The latest version of a resource so far.
#[derive(Default)]
struct Latest {
    number: usize,
    writer: Option<NodeIndex>,
    readers: Vec<NodeIndex>,
}

#[derive(Default)]
struct Builder {
    dag: Dag,
    nodes: HashMap<Step, NodeIndex>,
    latest: HashMap<ResourceId, Latest>,
}

pub fn dag(model: &Model, stage: Stage) -> Dag {
    let mut builder = Builder::default();
    for (position, &outermost) in model.stage(stage).iter().enumerate() {
        for step in sequence(model, &[outermost]) {
            builder.add_step(model, step, position);
        }
    }
    builder.dag
}

impl Builder {
    fn add_step(&mut self, model: &Model, step: Step, position: usize) {
        let node = Node { step, position, accesses: Vec::new(), reads: Vec::new(), writes: Vec::new() };
        let node = self.dag.add_node(node);
        self.nodes.insert(step, node);
        if let Step::Pass(id) = step {
            for &earlier in &model.passes[id].after {
                if let Some(&earlier) = self.nodes.get(&Step::Pass(earlier)) {
                    self.dag.add_edge(earlier, node, Edge::After);
                }
            }
        }
        for access in accesses(model, step) {
            self.add_access(node, access);
        }
    }

    fn add_access(&mut self, node: NodeIndex, access: Access) {
        self.dag[node].accesses.push(access);
        if !access.reads && !access.writes {
            return;
        }
        let latest = self.latest.entry(access.resource).or_default();
        let version = Version { resource: access.resource, number: latest.number };
        if let Some(writer) = latest.writer {
            let edge = if access.reads { Edge::Flow(version) } else { Edge::Output(version) };
            self.dag.add_edge(writer, node, edge);
        }
        if access.reads {
            self.dag[node].reads.push(version);
        }
        if !access.writes {
            latest.readers.push(node);
            return;
        }
        for &reader in &latest.readers {
            self.dag.add_edge(reader, node, Edge::Anti(version));
        }
        *latest = Latest { number: version.number + 1, writer: Some(node), readers: Vec::new() };
        self.dag[node].writes.push(Version { number: latest.number, ..version });
    }
}

#[cfg(test)]
mod tests {
    use petgraph::visit::EdgeRef;

    use super::*;
    use crate::graph::testing::{copy, model};

    #[test]
    fn edges_join_the_steps_that_meet_at_a_version() {
        let model = model(&[copy("a", "b"), copy("b", "c"), copy("d", "b")].concat());
        let dag = dag(&model, Stage::Tick);
        let edges: Vec<_> =
            dag.edge_references().map(|edge| (edge.source().index(), edge.target().index(), *edge.weight())).collect();
        let first_b = Version { resource: model.resource("b").unwrap(), number: 1 };
        assert_eq!(edges, [(0, 1, Edge::Flow(first_b)), (0, 2, Edge::Output(first_b)), (1, 2, Edge::Anti(first_b))]);
    }
}
