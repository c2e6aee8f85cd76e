//! WGSL's alias analysis: a function may not reach one variable in two ways if it writes through either.

use std::collections::HashMap;

use naga::{Expression, Function, Module, Statement};

use super::Warnings;
use crate::shader::ir::{self, Place, Root};

/// The globals and pointer arguments that a function uses, each with whether it is written.
type Accesses = HashMap<Root, bool>;

pub fn check(module: &Module, warnings: &mut Warnings) {
    let mut summaries: Vec<Accesses> = Vec::new();
    for function in ir::functions(module) {
        let mut accesses = Accesses::new();
        for (_, expression) in function.expressions.iter() {
            if let Expression::Load { pointer } = *expression {
                note(&mut accesses, root(function, pointer), false);
            }
        }
        ir::each_statement(&function.body, &mut |statement, span| match statement {
            Statement::Store { pointer, .. } | Statement::Atomic { pointer, .. } => {
                note(&mut accesses, root(function, *pointer), true);
            }
            Statement::Call { function: callee, arguments, .. } => {
                let mut by_callee = Accesses::new();
                let mut is_aliased = false;
                for (&used, &writes) in &summaries[callee.index()] {
                    let variable = match used {
                        Root::Argument(position) => root(function, arguments[position as usize]),
                        Root::Global(_) => Some(used),
                        Root::Local(_) => None,
                    };
                    let earlier = variable.and_then(|variable| by_callee.get(&variable));
                    is_aliased |= earlier.is_some_and(|&wrote| wrote || writes);
                    note(&mut by_callee, variable, writes);
                    note(&mut accesses, variable, writes);
                }
                if is_aliased {
                    let name = module.functions[*callee].name.as_deref().unwrap_or_default();
                    let what = format!("`{name}` writes a variable that this call lets it reach in two ways");
                    let help = "pass one pointer to the whole variable, with indices; or pass a copy";
                    warnings.warn(warnings.text.locate_line(span), &what, help);
                }
            }
            _ => {}
        });
        summaries.push(accesses);
    }
}

fn root(function: &Function, pointer: ir::Value) -> Option<Root> {
    Place::of(function, pointer).map(|place| place.root)
}

fn note(accesses: &mut Accesses, variable: Option<Root>, writes: bool) {
    if let Some(variable) = variable {
        *accesses.entry(variable).or_default() |= writes;
    }
}
