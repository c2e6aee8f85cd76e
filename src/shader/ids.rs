//! Along which axes a compute shader can tell its threads apart.

use naga::{Binding, BuiltIn, Expression, Function, Module, Statement, TypeInner};

use super::ir::{self, Value};

/// Which ids an entry point looks at. An id counts if it can affect a statement, here or in a function that is called.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct IdUse {
    /// By axis, as are the next two.
    pub global: [bool; 3],
    /// `local_invocation_index` and the subgroup ids count for every axis.
    pub local: [bool; 3],
    pub workgroup: [bool; 3],
    /// Threads with no ids can still count themselves, or take tickets.
    pub has_atomics: bool,
}

/// A bit for each component of a vector, or each field of a struct.
pub(super) type Parts = u32;
pub(super) const WHOLE: Parts = Parts::MAX;

impl IdUse {
    /// For a module of one entry point.
    pub fn of(module: &Module) -> Self {
        let mut ids = Self::default();
        let used = used_parts_by_function(module).pop().unwrap_or_default();
        for function in ir::functions(module) {
            ir::each_statement(&function.body, &mut |statement, _| {
                ids.has_atomics |= matches!(statement, Statement::Atomic { .. } | Statement::ImageAtomic { .. });
            });
        }

        let entry = &module.entry_points[0].function;
        for (position, (argument, parts)) in entry.arguments.iter().zip(parts_of_arguments(entry, &used)).enumerate() {
            let TypeInner::Struct { members, .. } = &module.types[argument.ty].inner else {
                ids.add(argument.binding.as_ref(), parts);
                continue;
            };
            for (value, expression) in entry.expressions.iter() {
                if let Expression::AccessIndex { base, index } = *expression
                    && entry.expressions[base] == Expression::FunctionArgument(position as u32)
                {
                    ids.add(members[index as usize].binding.as_ref(), used[value.index()]);
                }
            }
            if is_passed_whole(entry, position) {
                for member in members {
                    ids.add(member.binding.as_ref(), WHOLE);
                }
            }
        }
        ids
    }

    fn add(&mut self, binding: Option<&Binding>, parts: Parts) {
        let axes = match binding {
            Some(Binding::BuiltIn(BuiltIn::GlobalInvocationId)) => &mut self.global,
            Some(Binding::BuiltIn(BuiltIn::WorkGroupId)) => &mut self.workgroup,
            Some(Binding::BuiltIn(
                BuiltIn::LocalInvocationId
                | BuiltIn::LocalInvocationIndex
                | BuiltIn::SubgroupId
                | BuiltIn::SubgroupInvocationId,
            )) => &mut self.local,
            _ => return,
        };
        for (axis, is_used) in axes.iter_mut().enumerate() {
            *is_used |= parts & (1 << axis) != 0;
        }
    }
}

/// The parts of each expression that can affect a statement, for each function in the order of [`ir::functions`].
pub(super) fn used_parts_by_function(module: &Module) -> Vec<Vec<Parts>> {
    let mut arguments_used = Vec::new();
    let mut all = Vec::new();
    for function in ir::functions(module) {
        let used = parts_used(function, &arguments_used);
        arguments_used.push(parts_of_arguments(function, &used));
        all.push(used);
    }
    all
}

/// Whether an argument is used other than by taking a field of it.
fn is_passed_whole(function: &Function, position: usize) -> bool {
    let is_argument = |value: &Value| function.expressions[*value] == Expression::FunctionArgument(position as u32);
    let uses = ir::values_used(function, &function.body).into_iter().filter(is_argument).count();
    let is_field = |(_, it): &(_, &Expression)| matches!(it, Expression::AccessIndex { base, .. } if is_argument(base));
    uses > function.expressions.iter().filter(is_field).count()
}

fn parts_of_arguments(function: &Function, used: &[Parts]) -> Vec<Parts> {
    let mut parts = vec![0; function.arguments.len()];
    for (value, expression) in function.expressions.iter() {
        if let Expression::FunctionArgument(position) = *expression {
            parts[position as usize] |= used[value.index()];
        }
    }
    parts
}

/// The parts of each expression that matter. `callees` has the same for the arguments of the earlier functions.
fn parts_used(function: &Function, callees: &[Vec<Parts>]) -> Vec<Parts> {
    let mut used = vec![0; function.expressions.len()];
    ir::each_statement(&function.body, &mut |statement, _| {
        for (position, input) in ir::inputs(statement).into_iter().enumerate() {
            used[input.index()] |= match statement {
                Statement::Call { function, .. } => callees[function.index()][position],
                _ => WHOLE,
            };
        }
    });
    // An expression comes after its operands, so going backwards finds all of its uses first.
    for (value, expression) in function.expressions.iter().rev() {
        let parts = used[value.index()];
        let of_operands = match *expression {
            _ if parts == 0 => 0,
            Expression::AccessIndex { index, .. } => Parts::checked_shl(1, index).unwrap_or(WHOLE),
            Expression::Swizzle { size, pattern, .. } => {
                let lanes = (0..size as usize).filter(|lane| parts & (1 << lane) != 0);
                lanes.fold(0, |from, lane| from | 1 << pattern[lane] as u32)
            }
            Expression::As { .. } => parts,
            _ => WHOLE,
        };
        for operand in ir::operands(expression) {
            used[operand.index()] |= of_operands;
        }
    }
    used
}
