//! Walks a function, and builds its graph by the rules of the WGSL specification.

use naga::{AddressSpace, Binding, Block, BuiltIn, CollectiveOperation, Expression, Function, GatherMode, ImageClass};
use naga::{Module, SampleLevel, ShaderStage, Span, Statement, StorageAccess, TypeInner};

use super::graph::{Demand, Dependencies, Graph, Input, Kind, Node, Operation, Source, Summary};
use crate::shader::ir::{self, Behavior, Place, Root, Step, Value};

/// Each branch copies the state of every variable, so a function with more of both than this is not analysed.
const MOST_VARIABLES_BY_STATEMENTS: usize = 1 << 24;

/// `stage` is that of an entry point. `callees` are the summaries of the earlier functions.
pub fn build(module: &Module, function: &Function, stage: Option<ShaderStage>, callees: &[Summary]) -> Graph {
    let mut graph = Graph::default();
    let mut statements = 0;
    ir::each_statement(&function.body, &mut |_, _| statements += 1);
    if statements * function.local_variables.len() > MOST_VARIABLES_BY_STATEMENTS {
        return graph;
    }

    let uniform = graph.add(Kind::Plain, []);
    let flow = graph.add(Kind::Input(Input::Flow), []);
    let mut values = vec![uniform; function.expressions.len()];
    let mut variables = vec![uniform; function.arguments.len() + function.local_variables.len()];
    for (value, expression) in function.expressions.iter() {
        let Expression::FunctionArgument(position) = *expression else { continue };
        let position = position as usize;
        let argument = &function.arguments[position];
        let span = function.expressions.get_span(value);
        let kind = match stage {
            Some(stage) => input_kind(module, argument, stage, span),
            None => Kind::Input(Input::Argument(position)),
        };
        let node = graph.add(kind, []);
        if module.types[argument.ty].inner.pointer_space().is_some() {
            variables[position] = node;
            let afterwards = graph.add(Kind::Plain, []);
            graph.pointees.push((position, afterwards));
        } else {
            values[value.index()] = node;
        }
    }
    graph.result = Some(graph.add(Kind::Plain, []));
    let mut builder = Builder { module, function, callees, graph, values, variables, flow, exits: Vec::new() };
    builder.block(&function.body);
    builder.graph
}

/// An entry point's argument. A struct is only as uniform as its least uniform field.
fn input_kind(module: &Module, argument: &naga::FunctionArgument, stage: ShaderStage, span: Span) -> Kind {
    let bindings = match &module.types[argument.ty].inner {
        TypeInner::Struct { members, .. } => members.iter().map(|member| member.binding.as_ref()).collect(),
        _ => vec![argument.binding.as_ref()],
    };
    let mut kind = Kind::Plain;
    for binding in bindings {
        match binding {
            Some(Binding::BuiltIn(BuiltIn::WorkGroupId | BuiltIn::NumWorkGroups | BuiltIn::NumSubgroups)) => {}
            Some(Binding::BuiltIn(BuiltIn::SubgroupSize)) if stage == ShaderStage::Compute => {}
            Some(Binding::BuiltIn(BuiltIn::SubgroupSize | BuiltIn::SubgroupId)) => {
                kind = Kind::Source(Source { span, within_subgroup: false });
            }
            _ => return Kind::Source(Source { span, within_subgroup: true }),
        }
    }
    kind
}

/// The node for what each variable holds: first those behind the arguments, then the local ones.
type Variables = Vec<Node>;

/// What reaches the `break` and `continue` statements of a loop or a `switch`.
#[derive(Default)]
struct Exits {
    is_loop: bool,
    breaks: Option<Variables>,
    continues: Option<Variables>,
}

struct Builder<'a> {
    module: &'a Module,
    function: &'a Function,
    callees: &'a [Summary],
    graph: Graph,
    /// By expression. For a pointer, it stands for the indices in it.
    values: Vec<Node>,
    variables: Variables,
    /// The control flow at this point.
    flow: Node,
    /// Of the loops and switches around this point, outermost first.
    exits: Vec<Exits>,
}

impl Builder<'_> {
    /// Returns whether control can come out of the block's end.
    fn block(&mut self, block: &Block) -> bool {
        block.span_iter().all(|(statement, span)| self.statement(statement, *span))
    }

    /// Returns whether control can go on to the next statement.
    fn statement(&mut self, statement: &Statement, span: Span) -> bool {
        match statement {
            Statement::Emit(range) => {
                for value in range.clone() {
                    self.values[value.index()] = self.expression(value);
                }
            }
            Statement::Block(block) => return self.block(block),
            Statement::If { condition, accept, reject } => {
                return self.branches(statement, *condition, vec![accept, reject], span);
            }
            Statement::Switch { selector, cases } => {
                let bodies = cases.iter().filter(|case| !case.fall_through).map(|case| &case.body).collect();
                return self.branches(statement, *selector, bodies, span);
            }
            Statement::Loop { body, continuing, break_if } => {
                return self.repeat(statement, body, continuing, *break_if);
            }
            Statement::Break | Statement::Continue | Statement::Return { .. } => {
                self.leave(statement);
                return false;
            }
            Statement::Store { pointer, value } => self.store(*pointer, self.values[value.index()]),
            Statement::Call { function, arguments, result } => {
                self.call(&self.callees[function.index()], arguments, *result, span);
            }
            Statement::ControlBarrier(_) => self.demand(self.flow, Operation::Barrier, span, false),
            Statement::WorkGroupUniformLoad { pointer, .. } => {
                self.demand(self.flow, Operation::Barrier, span, false);
                self.demand(self.values[pointer.index()], Operation::Barrier, span, true);
            }
            Statement::Atomic { result: Some(result), .. } => self.values[result.index()] = self.source(span),
            Statement::SubgroupBallot { result, .. }
            | Statement::SubgroupGather { result, .. }
            | Statement::SubgroupCollectiveOperation { result, .. } => {
                self.demand(self.flow, Operation::Subgroup, span, false);
                // Chrome takes even a sum over the subgroup to be only as uniform as what is summed.
                let source = Source { span, within_subgroup: !is_same_for_subgroup(statement) };
                let given = ir::inputs(statement).into_iter().map(|input| self.values[input.index()]);
                self.values[result.index()] = self.graph.add(Kind::Source(source), given);
            }
            _ => {}
        }
        true
    }

    fn expression(&mut self, value: Value) -> Node {
        let span = self.function.expressions.get_span(value);
        let expression = &self.function.expressions[value];
        let mut operands: Vec<_> = ir::operands(expression).iter().map(|it| self.values[it.index()]).collect();
        match *expression {
            Expression::Derivative { .. }
            | Expression::ImageSample { level: SampleLevel::Auto | SampleLevel::Bias(_), .. } => {
                self.demand(self.flow, Operation::Derivative, span, false);
                return self.source(span);
            }
            Expression::Load { pointer: source } | Expression::ImageLoad { image: source, .. } => {
                let root = Place::of(self.function, source).map(|place| place.root);
                if root.is_some_and(|root| self.others_can_change(root)) {
                    return self.source(span);
                }
                operands.extend(root.and_then(|root| self.variable(root)).map(|variable| self.variables[variable]));
            }
            _ => {}
        }
        self.graph.add(Kind::Plain, operands)
    }

    /// Whether it is a global that shaders can write. The analysis does not follow those, even private ones.
    fn others_can_change(&self, root: Root) -> bool {
        let (space, ty) = match root {
            Root::Global(global) => {
                (Some(self.module.global_variables[global].space), self.module.global_variables[global].ty)
            }
            Root::Argument(position) => {
                let ty = self.function.arguments[position as usize].ty;
                (self.module.types[ty].inner.pointer_space(), ty)
            }
            Root::Local(_) => return false,
        };
        match (space, &self.module.types[ty].inner) {
            (Some(AddressSpace::Storage { access }), _)
            | (_, &TypeInner::Image { class: ImageClass::Storage { access, .. }, .. }) => {
                access.contains(StorageAccess::STORE)
            }
            _ => matches!(space, Some(AddressSpace::Private | AddressSpace::WorkGroup)),
        }
    }

    /// Its index in [`Variables`].
    fn variable(&self, root: Root) -> Option<usize> {
        match root {
            Root::Argument(position) => Some(position as usize),
            Root::Local(local) => Some(self.function.arguments.len() + local.index()),
            Root::Global(_) => None,
        }
    }

    fn store(&mut self, pointer: Value, value: Node) {
        let Some(place) = Place::of(self.function, pointer) else { return };
        let Some(variable) = self.variable(place.root) else { return };
        let stored = self.graph.add(Kind::Plain, [self.flow, value]);
        for step in &place.path {
            self.graph.connect(stored, self.variables[variable]);
            if let Step::Computed(index) = step {
                self.graph.connect(stored, self.values[index.index()]);
            }
        }
        self.variables[variable] = stored;
    }

    fn call(&mut self, callee: &Summary, arguments: &[Value], result: Option<Value>, span: Span) {
        let mut given = Vec::new();
        for &argument in arguments {
            // Only a pointer argument has a variable behind it. For the others, this finds one that stays uniform.
            let variable = Place::of(self.function, argument).and_then(|place| self.variable(place.root));
            let held = variable.map(|variable| self.variables[variable]);
            given.push(self.graph.add(Kind::Plain, held.into_iter().chain([self.values[argument.index()]])));
        }
        let flow = self.flow;
        let node_of = |input: Input| match input {
            Input::Flow => flow,
            Input::Argument(position) => given[position],
        };
        for &(input, demand) in &callee.demands {
            self.graph.demands.push(Demand { node: node_of(input), call: Some(span), ..demand });
        }
        let outcome = |graph: &mut Graph, dependencies: &Dependencies| {
            let kind = dependencies.source.map_or(Kind::Plain, Kind::Source);
            graph.add(kind, dependencies.inputs.iter().copied().map(node_of))
        };
        if let Some(result) = result {
            self.values[result.index()] = outcome(&mut self.graph, &callee.result);
        }
        for (position, dependencies) in &callee.pointees {
            let afterwards = outcome(&mut self.graph, dependencies);
            self.store(arguments[*position], afterwards);
        }
    }

    /// An `if` or a `switch`.
    fn branches(&mut self, statement: &Statement, condition: Value, bodies: Vec<&Block>, span: Span) -> bool {
        let is_switch = matches!(statement, Statement::Switch { .. });
        let flow_before = self.flow;
        let before = self.variables.clone();
        let flow_inside = self.branch_on(condition, span);
        let flow_after = self.graph.add(Kind::Plain, []);
        if is_switch {
            self.exits.push(Exits::default());
        }
        let mut after = None;
        for body in bodies {
            self.flow = flow_inside;
            self.variables.clone_from(&before);
            if self.block(body) {
                merge(&mut self.graph, &mut after, &self.variables);
            }
            self.graph.connect(flow_after, self.flow);
        }
        if is_switch && let Some(broken) = self.exits.pop().and_then(|exits| exits.breaks) {
            merge(&mut self.graph, &mut after, &broken);
        }
        self.rejoin(statement, flow_before, flow_after, after)
    }

    fn repeat(&mut self, statement: &Statement, body: &Block, continuing: &Block, break_if: Option<Value>) -> bool {
        let flow_before = self.flow;
        let flow_at_top = self.graph.add(Kind::Plain, [flow_before]);
        self.flow = flow_at_top;
        for variable in &mut self.variables {
            *variable = self.graph.add(Kind::Plain, [*variable]);
        }
        let at_top = self.variables.clone();

        self.exits.push(Exits { is_loop: true, ..Exits::default() });
        let reaches_end = self.block(body);
        let mut exits = self.exits.pop().unwrap_or_default();
        if reaches_end {
            merge(&mut self.graph, &mut exits.continues, &self.variables);
        }
        if let Some(continuing_with) = exits.continues {
            self.variables = continuing_with;
            self.block(continuing);
            if let Some(condition) = break_if {
                self.flow = self.branch_on(condition, self.function.expressions.get_span(condition));
                merge(&mut self.graph, &mut exits.breaks, &self.variables);
            }
            // The next round starts from where this one ends.
            self.graph.connect(flow_at_top, self.flow);
            for (top, end) in at_top.into_iter().zip(&self.variables) {
                self.graph.connect(top, *end);
            }
        }
        self.rejoin(statement, flow_before, self.flow, exits.breaks)
    }

    /// The control flow that depends on `condition`.
    fn branch_on(&mut self, condition: Value, span: Span) -> Node {
        let branch = self.graph.add(Kind::Branch(span), [self.values[condition.index()]]);
        self.graph.add(Kind::Plain, [self.flow, branch])
    }

    /// Threads that part ways in a statement meet again after it, unless some can leave by another way.
    fn rejoin(&mut self, statement: &Statement, flow_before: Node, flow_after: Node, after: Option<Variables>) -> bool {
        self.flow = if Behavior::of(statement) == Behavior::NEXT { flow_before } else { flow_after };
        let Some(variables) = after else { return false };
        self.variables = variables;
        true
    }

    fn leave(&mut self, statement: &Statement) {
        match *statement {
            Statement::Return { value } => {
                if let (Some(result), Some(value)) = (self.graph.result, value) {
                    self.graph.connect(result, self.values[value.index()]);
                    self.graph.connect(result, self.flow);
                }
                for (position, afterwards) in self.graph.pointees.clone() {
                    self.graph.connect(afterwards, self.variables[position]);
                }
            }
            Statement::Break => {
                if let Some(exits) = self.exits.last_mut() {
                    merge(&mut self.graph, &mut exits.breaks, &self.variables);
                }
            }
            _ => {
                if let Some(exits) = self.exits.iter_mut().rfind(|exits| exits.is_loop) {
                    merge(&mut self.graph, &mut exits.continues, &self.variables);
                }
            }
        }
    }

    fn demand(&mut self, node: Node, operation: Operation, span: Span, is_of_argument: bool) {
        self.graph.demands.push(Demand { node, operation, span, is_of_argument, call: None });
    }

    fn source(&mut self, span: Span) -> Node {
        self.graph.add(Kind::Source(Source { span, within_subgroup: true }), [])
    }
}

/// Adds one more way of getting to a point, with what the variables hold on that way.
fn merge(graph: &mut Graph, merged: &mut Option<Variables>, more: &Variables) {
    let Some(merged) = merged else {
        *merged = Some(more.clone());
        return;
    };
    for (known, &other) in merged.iter_mut().zip(more) {
        if *known != other {
            *known = graph.add(Kind::Plain, [*known, other]);
        }
    }
}

fn is_same_for_subgroup(statement: &Statement) -> bool {
    matches!(
        statement,
        Statement::SubgroupBallot { .. }
            | Statement::SubgroupGather { mode: GatherMode::Broadcast(_) | GatherMode::BroadcastFirst, .. }
            | Statement::SubgroupCollectiveOperation { collective_op: CollectiveOperation::Reduce, .. }
    )
}
