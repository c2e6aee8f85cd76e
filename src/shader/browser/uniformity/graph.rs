//! What depends on what in one function, and what follows from that for its callers.

use naga::Span;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node(usize);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// It is uniform if all that it depends on is.
    Plain,
    /// The same, for the condition of the statement at the span.
    Branch(Span),
    Source(Source),
    Input(Input),
}

/// Something that can differ between the threads of a workgroup.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Source {
    pub span: Span,
    /// Whether it can even differ between the threads of one subgroup.
    pub within_subgroup: bool,
}

/// What a function's caller decides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    /// The control flow at the call.
    Flow,
    /// An argument's value. For a pointer to a local variable, that is what the variable holds.
    Argument(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Barrier,
    Derivative,
    Subgroup,
}

/// An operation's need for a node to be uniform.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    pub node: Node,
    pub operation: Operation,
    pub span: Span,
    /// Whether it is about the operation's argument, and not about the way to it.
    pub is_of_argument: bool,
    /// The call in this function that leads to the operation, if that is in another.
    pub call: Option<Span>,
}

pub struct Fault {
    pub demand: Demand,
    pub branch: Option<Span>,
    pub source: Span,
}

/// What a value that leaves a function depends on.
#[derive(Default)]
pub struct Dependencies {
    pub inputs: Vec<Input>,
    pub source: Option<Source>,
}

#[derive(Default)]
pub struct Summary {
    pub demands: Vec<(Input, Demand)>,
    pub result: Dependencies,
    /// For each pointer argument, by position, what its variable holds afterwards.
    pub pointees: Vec<(usize, Dependencies)>,
}

#[derive(Default)]
pub struct Graph {
    kinds: Vec<Kind>,
    edges: Vec<Vec<Node>>,
    pub demands: Vec<Demand>,
    pub result: Option<Node>,
    pub pointees: Vec<(usize, Node)>,
}

/// An input or a source that a search came to, with the first branch on the way.
struct Found {
    kind: Kind,
    branch: Option<Span>,
}

impl Graph {
    pub fn add(&mut self, kind: Kind, depends_on: impl IntoIterator<Item = Node>) -> Node {
        self.kinds.push(kind);
        self.edges.push(depends_on.into_iter().collect());
        Node(self.kinds.len() - 1)
    }

    pub fn connect(&mut self, node: Node, depends_on: Node) {
        if self.edges[node.0].last() != Some(&depends_on) {
            self.edges[node.0].push(depends_on);
        }
    }

    pub fn solve(&self) -> (Summary, Vec<Fault>) {
        let mut summary = Summary::default();
        let mut faults = Vec::new();
        for operation in [Operation::Barrier, Operation::Derivative, Operation::Subgroup] {
            // The searches share what they have seen, so a cause is told once, at the first operation that it spoils.
            let mut seen = vec![false; self.kinds.len()];
            for &demand in self.demands.iter().filter(|demand| demand.operation == operation) {
                let mut fault = None;
                for Found { kind, branch } in self.search(demand.node, operation == Operation::Subgroup, &mut seen) {
                    match kind {
                        Kind::Input(input) => summary.demands.push((input, demand)),
                        Kind::Source(source) => fault = fault.or(Some(Fault { demand, branch, source: source.span })),
                        _ => {}
                    }
                }
                faults.extend(fault);
            }
        }
        summary.result = self.result.map(|node| self.dependencies(node)).unwrap_or_default();
        summary.pointees = self.pointees.iter().map(|&(position, node)| (position, self.dependencies(node))).collect();
        (summary, faults)
    }

    fn dependencies(&self, node: Node) -> Dependencies {
        let mut dependencies = Dependencies::default();
        for within_subgroup in [true, false] {
            for found in self.search(node, within_subgroup, &mut vec![false; self.kinds.len()]) {
                match found.kind {
                    Kind::Input(input) if !within_subgroup => dependencies.inputs.push(input),
                    Kind::Source(source) if dependencies.source.is_none() => {
                        dependencies.source = Some(Source { within_subgroup, ..source });
                    }
                    _ => {}
                }
            }
        }
        dependencies
    }

    /// With `within_subgroup`, it passes over what only differs from one subgroup to another.
    fn search(&self, start: Node, within_subgroup: bool, seen: &mut [bool]) -> Vec<Found> {
        let mut found = Vec::new();
        let mut waiting = vec![(start, None)];
        while let Some((node, mut branch)) = waiting.pop() {
            if std::mem::replace(&mut seen[node.0], true) {
                continue;
            }
            match self.kinds[node.0] {
                Kind::Source(source) if within_subgroup && !source.within_subgroup => {}
                kind @ (Kind::Source(_) | Kind::Input(_)) => found.push(Found { kind, branch }),
                Kind::Branch(span) => branch = branch.or(Some(span)),
                Kind::Plain => {}
            }
            waiting.extend(self.edges[node.0].iter().map(|&next| (next, branch)));
        }
        found
    }
}
