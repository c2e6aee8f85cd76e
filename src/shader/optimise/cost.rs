//! A rough count of the work that one thread does.

use naga::{Block, Expression, Function, Module, Statement};

use crate::shader::ir;

/// Reading one element of a grid. The arithmetic of its index is mostly shared with that of its neighbours.
const READ: f64 = 3.0;
/// A function such as `sin` or `normalize`, for each lane.
const MATH: f64 = 3.0;

/// About how many scalar operations the entry point takes. Both sides of a branch count, a loop is taken to run
/// `iterations` times, and a call of the function `reader` counts as one read.
pub fn operations(module: &Module, reader: &str, iterations: f64) -> f64 {
    let mut by_function = Vec::new();
    for function in ir::functions(module) {
        let counter = Counter { module, function, by_function: &by_function, iterations };
        let count = if function.name.as_deref() == Some(reader) { READ } else { counter.total() };
        by_function.push(count);
    }
    by_function.pop().unwrap_or_default()
}

struct Counter<'a> {
    module: &'a Module,
    function: &'a Function,
    /// The counts of the functions before this one, which are all that it can call.
    by_function: &'a [f64],
    iterations: f64,
}

impl Counter<'_> {
    fn total(&self) -> f64 {
        let Some(types) = ir::expression_types(self.module, self.function) else { return f64::INFINITY };
        let mut by_value = Vec::new();
        for (value, expression) in self.function.expressions.iter() {
            let size = types.get(value, &self.module.types).vector_size_and_scalar().and_then(|(size, _)| size);
            let lanes = size.map_or(1.0, |size| f64::from(size as u8));
            by_value.push(match expression {
                Expression::Unary { .. } | Expression::Binary { .. } | Expression::Select { .. } => lanes,
                Expression::Math { .. } => MATH * lanes,
                Expression::Access { .. } | Expression::ImageLoad { .. } | Expression::ImageSample { .. } => READ,
                _ => 0.0,
            });
        }
        self.block(&self.function.body, &by_value)
    }

    fn block(&self, block: &Block, by_value: &[f64]) -> f64 {
        let mut count = 0.0;
        for statement in block {
            let inner: f64 = ir::blocks(statement).into_iter().map(|inner| self.block(inner, by_value)).sum();
            count += match statement {
                Statement::Emit(values) => values.clone().map(|value| by_value[value.index()]).sum(),
                Statement::Call { function, .. } => self.by_function[function.index()],
                Statement::Loop { .. } => self.iterations * inner,
                _ => inner,
            };
        }
        count
    }
}
