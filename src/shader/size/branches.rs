//! Mesa's software adapters keep track of 80 nested branches, and past that silently take wrong ones.

use naga::{Block, Module, Span, Statement};

use crate::diagnostic::Problems;
use crate::shader::imports::Expansion;
use crate::shader::ir::{self, Behavior};

/// It leaves room for the branches that bounds checks add.
const DEEPEST: usize = 76;

/// Warns of the first statement that lies deeper, once the driver has inlined the calls.
pub fn warn_of_deep_branches(module: &Module, text: &Expansion, warnings: &mut Problems) {
    let mut depths = Vec::new();
    for function in ir::functions(module) {
        match deepest(&function.body, 0, false, &depths) {
            Ok(depth) => depths.push(depth),
            Err(span) => {
                let message = format!(
                    "this lies under more than {DEEPEST} branches, counting each early `return` or `continue` before \
                     it; Mesa's software adapters may take the wrong ones"
                );
                let help =
                    "write the cases as a `switch`, or as one chain of `else if` with no `return` or `continue` in it";
                warnings.warning(text.locate_line(span), message).help(help);
                return;
            }
        }
    }
}

/// The greatest depth in a block that starts at `depth`, or the place where it is too great.
fn deepest(block: &Block, mut depth: usize, in_loop: bool, callees: &[usize]) -> Result<usize, Span> {
    let mut greatest = depth;
    for (statement, &span) in block.span_iter() {
        let inside = match statement {
            Statement::If { .. } | Statement::Switch { .. } => depth + 1,
            Statement::Call { function, .. } => depth + callees[function.index()],
            _ => depth,
        };
        if inside > DEEPEST {
            return Err(span);
        }
        greatest = greatest.max(inside);
        let is_loop = matches!(statement, Statement::Loop { .. });
        for inner in ir::blocks(statement) {
            greatest = greatest.max(deepest(inner, inside, in_loop || is_loop, callees)?);
        }
        // The driver puts what follows an early exit under an `else`. In a loop, it turns `return` into `break`.
        let behavior = Behavior::of(statement);
        if behavior.continues || (!in_loop && (behavior.returns_value || behavior.returns_nothing)) {
            depth += 1;
        }
    }
    Ok(greatest)
}
