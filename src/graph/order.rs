//! The order in which steps run.
//!
//! Any order that follows the DAG's edges gives the same results as the file's. A render ends the GPU's compute pass,
//! so the steps are sorted into as few runs of dispatches as the edges allow. Within a run they keep the file's order,
//! which usually has a pass just after the one whose output it reads.

use std::collections::{BTreeSet, HashMap};

use petgraph::visit::EdgeRef;

use super::dag::Dag;
use crate::model::{LoopId, Model, Step};
use crate::syntax::pipeline::Stage;

/// The lists of steps that run in another order than the file's.
#[derive(Debug, Default)]
pub struct Order(HashMap<(Stage, Option<LoopId>), Vec<Step>>);

/// For each step, the steps of its own list that must come after it. One may be named more than once.
type Successors = HashMap<Step, Vec<Step>>;

impl Order {
    /// The steps of a loop, or with `None` those of the stage itself.
    pub fn steps<'a>(&'a self, model: &'a Model, stage: Stage, parent: Option<LoopId>) -> &'a [Step] {
        self.0.get(&(stage, parent)).map_or(written_steps(model, stage, parent), Vec::as_slice)
    }

    /// Orders one stage. The steps of each of the `chains` keep their order, as if edges joined them.
    pub fn add_stage(
        &mut self,
        model: &Model,
        stage: Stage,
        dag: &Dag,
        chains: &[Vec<Step>],
        ends_compute_pass: impl Fn(Step) -> bool,
    ) {
        let mut successors = Successors::new();
        let edges = dag.edge_references().map(|edge| [dag[edge.source()].step, dag[edge.target()].step]);
        let links = chains.iter().flat_map(|chain| chain.array_windows().copied());
        for [earlier, later] in edges.chain(links) {
            if let Some([earlier, later]) = siblings_around(model, earlier, later) {
                successors.entry(earlier).or_default().push(later);
            }
        }
        let mut parents = vec![None];
        for node in dag.node_weights() {
            if let Step::Loop(id) = node.step {
                parents.push(Some(id));
            }
        }
        for parent in parents {
            let written = written_steps(model, stage, parent);
            if let Some(sorted) = sort_into_runs(written, &successors, &ends_compute_pass) {
                self.0.insert((stage, parent), sorted);
            }
        }
    }
}

fn written_steps(model: &Model, stage: Stage, parent: Option<LoopId>) -> &[Step] {
    parent.map_or(model.stage(stage), |id| &model.loops[id].steps)
}

/// The two steps of one list that are, or hold, `a` and `b`. There are none if one of those holds the other.
fn siblings_around(model: &Model, a: Step, b: Step) -> Option<[Step; 2]> {
    let [around_a, around_b] = [a, b].map(|step| {
        let outwards = std::iter::successors(Some(step), |&step| model.parent(step).map(Step::Loop));
        outwards.collect::<Vec<_>>()
    });
    let mut inwards = around_a.into_iter().rev().zip(around_b.into_iter().rev());
    inwards.find(|(a, b)| a != b).map(<[Step; 2]>::from)
}

/// A topological sort that takes all the steps of one kind that are ready before it turns to the other kind. It returns
/// `None` if that gives no fewer runs of dispatches than `steps` has.
fn sort_into_runs(
    steps: &[Step],
    successors: &Successors,
    ends_compute_pass: impl Fn(Step) -> bool,
) -> Option<Vec<Step>> {
    let index_of: HashMap<_, _> = steps.iter().copied().zip(0usize..).collect();
    let successors_of = |index: usize| successors.get(&steps[index]).into_iter().flatten().map(|step| index_of[step]);
    let is_dispatch: Vec<_> = steps.iter().map(|&step| !ends_compute_pass(step)).collect();
    let mut predecessors_left = vec![0; steps.len()];
    for successor in (0..steps.len()).flat_map(successors_of) {
        predecessors_left[successor] += 1;
    }

    // The steps that wait for nothing: first the others, then the dispatches.
    let mut ready = [BTreeSet::new(), BTreeSet::new()];
    for index in 0..steps.len() {
        if predecessors_left[index] == 0 {
            ready[usize::from(is_dispatch[index])].insert(index);
        }
    }
    let mut sorted = Vec::new();
    // What runs before the first dispatch splits nothing, so the others go first.
    let mut takes_dispatches = false;
    while ready.iter().any(|kind| !kind.is_empty()) {
        while let Some(index) = ready[usize::from(takes_dispatches)].pop_first() {
            sorted.push(index);
            for successor in successors_of(index) {
                predecessors_left[successor] -= 1;
                if predecessors_left[successor] == 0 {
                    ready[usize::from(is_dispatch[successor])].insert(successor);
                }
            }
        }
        takes_dispatches = !takes_dispatches;
    }

    let count_runs = |kinds: &[bool]| kinds.chunk_by(|a, b| a == b).filter(|run| run[0]).count();
    let sorted_kinds: Vec<_> = sorted.iter().map(|&index| is_dispatch[index]).collect();
    let is_better = count_runs(&sorted_kinds) < count_runs(&is_dispatch);
    is_better.then(|| sorted.into_iter().map(|index| steps[index]).collect())
}
