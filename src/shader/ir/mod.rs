//! Tools for reading and rebuilding naga's IR, which naga keeps to itself.

mod behavior;
mod link;
mod rewrite;
mod visit;

use std::collections::{BTreeSet, HashMap};

pub use behavior::Behavior;
pub use link::link;
use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::{Expression, Function, GlobalVariable, Handle, LocalVariable, Module, Span, Statement};
pub use rewrite::{FunctionBuilder, Rewrite};
pub use visit::{blocks, blocks_mut, each_statement, each_statement_mut, inputs, operands, outputs, values_used};

/// An expression of some function.
pub type Value = Handle<Expression>;

/// The variable that a pointer leads into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Global(Handle<GlobalVariable>),
    Local(Handle<LocalVariable>),
    Argument(u32),
}

/// One step from a struct, array, matrix or vector to a part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Fixed(u32),
    Computed(Value),
}

impl Step {
    /// The field or index, if it is a constant.
    pub fn fixed(self) -> Option<u32> {
        match self {
            Self::Fixed(index) => Some(index),
            Self::Computed(_) => None,
        }
    }
}

/// What a pointer points to: a variable, and the way from there to one of its parts.
pub struct Place {
    pub root: Root,
    pub path: Vec<Step>,
}

impl Place {
    /// `None` if `pointer` is neither a variable or argument nor a part of one.
    pub fn of(function: &Function, mut pointer: Value) -> Option<Self> {
        let mut path = Vec::new();
        let root = loop {
            match function.expressions[pointer] {
                Expression::Access { base, index } => {
                    path.push(Step::Computed(index));
                    pointer = base;
                }
                Expression::AccessIndex { base, index } => {
                    path.push(Step::Fixed(index));
                    pointer = base;
                }
                Expression::GlobalVariable(global) => break Root::Global(global),
                Expression::LocalVariable(local) => break Root::Local(local),
                Expression::FunctionArgument(index) => break Root::Argument(index),
                _ => return None,
            }
        };
        path.reverse();
        Some(Self { root, path })
    }
}

/// The plain functions, each after those that it calls, and then the entry points.
pub fn functions(module: &Module) -> impl Iterator<Item = &Function> {
    let plain = module.functions.iter().map(|(_, function)| function);
    plain.chain(module.entry_points.iter().map(|entry| &entry.function))
}

/// In the order of [`functions`].
pub fn functions_mut(module: &mut Module) -> impl Iterator<Item = &mut Function> {
    let plain = module.functions.iter_mut().map(|(_, function)| function);
    plain.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function))
}

/// The function that each call in `function` names.
pub fn callees(function: &Function) -> Vec<Handle<Function>> {
    let mut callees = Vec::new();
    each_statement(&function.body, &mut |statement, _| {
        if let Statement::Call { function, .. } = statement {
            callees.push(*function);
        }
    });
    callees
}

/// The type of each expression in a function that need not be valid. `None` if one has no type.
pub fn expression_types(module: &Module, function: &Function) -> Option<Typifier> {
    let mut types = Typifier::new();
    if let Some((last, _)) = function.expressions.iter().next_back() {
        let context = ResolveContext::with_locals(module, &function.local_variables, &function.arguments);
        types.grow(last, &function.expressions, &context).ok()?;
    }
    Some(types)
}

/// Whether `value` is written out in full, so that a back end has nothing to compute.
pub fn is_spelt_out(function: &Function, value: Value) -> bool {
    match &function.expressions[value] {
        Expression::Literal(_) | Expression::ZeroValue(_) | Expression::Constant(_) | Expression::Override(_) => true,
        Expression::Splat { value, .. } => is_spelt_out(function, *value),
        Expression::Compose { components, .. } => components.iter().all(|part| is_spelt_out(function, *part)),
        _ => false,
    }
}

/// A module of one entry point and what it uses.
pub fn with_only_entry(whole: &Module, index: usize) -> Module {
    let entry = &whole.entry_points[index];
    let mut reached = BTreeSet::new();
    let mut waiting = callees(&entry.function);
    while let Some(handle) = waiting.pop() {
        if reached.insert(handle) {
            waiting.extend(callees(&whole.functions[handle]));
        }
    }

    let mut module = Module {
        types: whole.types.clone(),
        special_types: whole.special_types.clone(),
        constants: whole.constants.clone(),
        overrides: whole.overrides.clone(),
        global_variables: whole.global_variables.clone(),
        global_expressions: whole.global_expressions.clone(),
        entry_points: vec![entry.clone()],
        diagnostic_filters: whole.diagnostic_filters.clone(),
        diagnostic_filter_leaf: whole.diagnostic_filter_leaf,
        ..Module::default()
    };
    let mut renumbered = HashMap::new();
    for old in reached {
        let new = module.functions.append(whole.functions[old].clone(), whole.functions.get_span(old));
        renumbered.insert(old, new);
    }
    for function in functions_mut(&mut module) {
        for (_, expression) in function.expressions.iter_mut() {
            if let Expression::CallResult(callee) = expression {
                *callee = renumbered[callee];
            }
        }
        each_statement_mut(&mut function.body, &mut |statement, _| {
            if let Statement::Call { function: callee, .. } = statement {
                *callee = renumbered[callee];
            }
        });
    }
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    module
}

/// Finds the statement that makes `fails` true, by trying the module with everything after some statement left out.
/// `None` if it is true even with no statements.
pub fn first_failing_statement(module: &Module, fails: impl Fn(&Module) -> bool) -> Option<Span> {
    let mut spans = Vec::new();
    for function in functions(module) {
        each_statement(&function.body, &mut |_, span| spans.push(span));
    }
    let counts: Vec<usize> = (0..=spans.len()).collect();
    let fewest_that_fail = counts.partition_point(|&count| {
        let mut shortened = module.clone();
        let mut room = count;
        for function in functions_mut(&mut shortened) {
            keep_first_statements(&mut function.body, &mut room);
        }
        !fails(&shortened)
    });
    spans.get(fewest_that_fail.checked_sub(1)?).copied()
}

fn keep_first_statements(block: &mut naga::Block, room: &mut usize) {
    let mut kept = 0;
    for statement in block.iter_mut() {
        if *room == 0 {
            break;
        }
        *room -= 1;
        kept += 1;
        for inner in blocks_mut(statement) {
            keep_first_statements(inner, room);
        }
        // The condition may be among what was left out.
        if let Statement::Loop { break_if, .. } = statement
            && *room == 0
        {
            *break_if = None;
        }
    }
    block.cull(kept..);
}
