//! Which passes matter, and when each transient is in use.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use petgraph::graph::NodeIndex;

use super::dag::{Dag, Node, Version};
use crate::model::{Model, PassId, ResourceId, Role, Step};

/// For each transient of a stage, the [positions](Node::position) from its first use to its last.
pub type Lifetimes = HashMap<ResourceId, RangeInclusive<usize>>;

pub fn lifetimes(model: &Model, dag: &Dag) -> Lifetimes {
    let mut lifetimes = Lifetimes::new();
    for node in dag.node_weights() {
        for access in &node.accesses {
            if model.resources[access.resource].role == Role::Transient {
                let first = lifetimes.get(&access.resource).map_or(node.position, |lifetime| *lifetime.start());
                lifetimes.insert(access.resource, first..=node.position);
            }
        }
    }
    lifetimes
}

/// The passes whose writes nothing can observe, in the file's order.
///
/// It walks the DAG backwards from what outlasts the stage. A version that is needed keeps its writer alive, and what a
/// live step reads is needed in turn.
pub fn dead_passes(model: &Model, dag: &Dag) -> Vec<PassId> {
    let mut walk = Walk::new(model, dag);
    for (&resource, writers) in &walk.writers {
        if model.resources[resource].role != Role::Transient {
            walk.pending.push(Version { resource, number: writers.len() });
        }
    }
    for index in dag.node_indices() {
        // A `while` loop reads its field to decide how often its passes run.
        if matches!(dag[index].step, Step::Loop(_)) {
            walk.keep_alive(index);
        }
    }
    while let Some(version) = walk.pending.pop() {
        walk.need(version);
    }
    let mut dead = Vec::new();
    for index in dag.node_indices() {
        if let Step::Pass(id) = dag[index].step
            && !walk.alive.contains(&index)
        {
            dead.push(id);
        }
    }
    dead
}

struct Walk<'a> {
    model: &'a Model,
    dag: &'a Dag,
    /// For each resource, the writers of its versions from 1 on.
    writers: HashMap<ResourceId, Vec<NodeIndex>>,
    needed: HashSet<Version>,
    alive: HashSet<NodeIndex>,
    /// Versions that are needed, and whose writers may not have been visited yet.
    pending: Vec<Version>,
}

impl<'a> Walk<'a> {
    fn new(model: &'a Model, dag: &'a Dag) -> Self {
        let mut writers = HashMap::<_, Vec<_>>::new();
        for index in dag.node_indices() {
            for version in &dag[index].writes {
                writers.entry(version.resource).or_default().push(index);
            }
        }
        Self { model, dag, writers, needed: HashSet::new(), alive: HashSet::new(), pending: Vec::new() }
    }

    fn need(&mut self, version: Version) {
        if version.number == 0 || !self.needed.insert(version) {
            return;
        }
        let writer = self.writers[&version.resource][version.number - 1];
        self.keep_alive(writer);
        if !self.always_replaces(&self.dag[writer], version.resource) {
            self.pending.push(Version { number: version.number - 1, ..version });
        }
    }

    fn keep_alive(&mut self, index: NodeIndex) {
        if !self.alive.insert(index) {
            return;
        }
        let node = &self.dag[index];
        for &version in &node.reads {
            self.pending.push(version);
            // In a loop it also reads what the later passes wrote in the round before.
            if let Some(writers) = self.writers.get(&version.resource) {
                let number = writers.partition_point(|&writer| self.dag[writer].position <= node.position);
                if self.model.parent(node.step).is_some() {
                    self.pending.push(Version { number, ..version });
                }
            }
        }
    }

    /// Whether nothing of the version before is left after the step. One with a `when`, or in a loop, may not run.
    fn always_replaces(&self, node: &Node, resource: ResourceId) -> bool {
        let Step::Pass(id) = node.step else { return false };
        let pass = &self.model.passes[id];
        let replaces = node.accesses.iter().any(|access| access.resource == resource && access.replaces);
        replaces && pass.when.is_none() && pass.parent.is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::dag;
    use crate::graph::testing::{copy, mix, model, repeat};
    use crate::syntax::pipeline::Stage;

    fn dead(tick: &[String]) -> Vec<String> {
        let model = model(&tick.concat());
        let dead = dead_passes(&model, &dag(&model, Stage::Tick));
        dead.into_iter().map(|id| model.passes[id].name.clone()).collect()
    }

    #[test]
    fn a_chain_that_ends_in_a_transient_is_dead() {
        assert_eq!(dead(&[copy("a", "t"), copy("t", "u"), copy("a", "v"), copy("v", "b")]), ["a>t", "t>u"]);
    }

    #[test]
    fn only_a_write_that_is_sure_to_replace_everything_kills_the_one_before() {
        assert_eq!(dead(&[copy("a", "c"), copy("b", "c")]), ["a>c"]);
        assert!(dead(&[copy("a", "c"), mix("b", "c", "")]).is_empty());
        assert!(dead(&[copy("a", "c"), mix("b", "c", r#"overwrites: ["c"], when: "tick > 0""#)]).is_empty());
        assert!(dead(&[copy("a", "c"), repeat("l", "max: 2", &[copy("b", "c")])]).is_empty());
    }

    #[test]
    fn a_pass_that_feeds_only_the_next_round_is_alive() {
        let body = [copy("t", "b"), copy("b", "t"), copy("b", "u")];
        assert_eq!(dead(&[copy("a", "t"), repeat("l", "max: 2", &body)]), ["b>u"]);
    }

    #[test]
    fn a_loop_is_one_step_of_a_lifetime() {
        let body = [copy("t", "u"), copy("u", "b")];
        let model = model(&[copy("a", "t"), repeat("l", "max: 2", &body), copy("b", "c")].concat());
        let lifetimes = lifetimes(&model, &dag(&model, Stage::Tick));
        let lifetime_of = |name| lifetimes.get(&model.resource(name).unwrap()).cloned();
        assert_eq!(["t", "u", "v", "a"].map(lifetime_of), [Some(0..=1), Some(1..=1), None, None]);
    }
}
