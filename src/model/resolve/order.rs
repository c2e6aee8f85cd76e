//! Orders things that must come after others, keeping the given order where it is free.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::NodeFiltered;
use petgraph::{Direction, algo};

/// `needs[i]` lists what must come before `i`. Returns the order, and each cycle as a path that ends where it
/// starts. What a cycle holds up comes last.
pub fn order(needs: &[Vec<usize>]) -> (Vec<usize>, Vec<Vec<usize>>) {
    let mut graph = DiGraph::<(), (), usize>::default();
    for _ in needs {
        graph.add_node(());
    }
    graph.extend_with_edges(
        needs.iter().enumerate().flat_map(|(item, needs)| needs.iter().map(move |&need| (item, need))),
    );
    let mut waiting: Vec<_> = needs.iter().map(Vec::len).collect();
    let mut ready: BinaryHeap<_> = (0..needs.len()).filter(|&item| waiting[item] == 0).map(Reverse).collect();
    let mut sorted = Vec::new();
    while let Some(Reverse(item)) = ready.pop() {
        sorted.push(item);
        for follower in graph.neighbors_directed(item.into(), Direction::Incoming).map(NodeIndex::index) {
            waiting[follower] -= 1;
            if waiting[follower] == 0 {
                ready.push(Reverse(follower));
            }
        }
    }
    if sorted.len() == needs.len() {
        return (sorted, Vec::new());
    }
    sorted.extend((0..needs.len()).filter(|&item| waiting[item] > 0));
    let cycle = |knot: Vec<NodeIndex<usize>>| {
        let first = *knot.iter().min()?;
        let members: HashSet<_> = knot.into_iter().collect();
        let next = graph.neighbors(first).find(|next| members.contains(next))?;
        let within = NodeFiltered::from_fn(&graph, |item| members.contains(&item));
        let (_, back) = algo::astar(&within, next, |item| item == first, |_| 1, |_| 0)?;
        Some([first].into_iter().chain(back).map(NodeIndex::index).collect())
    };
    (sorted, algo::kosaraju_scc(&graph).into_iter().filter_map(cycle).collect())
}
