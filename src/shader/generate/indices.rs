//! Lets `x_at` and `x_set` take an unsigned index too. WGSL has no overloads, so this is done in naga's IR.

use std::collections::{HashMap, HashSet};

use naga::{Expression, Function, Handle, Module, ScalarKind, Span, Statement, TypeInner};

use crate::shader::imports::Expansion;
use crate::shader::ir::{self, FunctionBuilder, Rewrite, Value};

/// Converts each unsigned index that is passed to a generated function. The module need not be valid.
pub fn accept_unsigned_indices(module: &mut Module, text: &Expansion) {
    let mut index_types = HashMap::new();
    for (handle, function) in module.functions.iter() {
        if text.is_generated(module.functions.get_span(handle))
            && let Some(index) = function.arguments.first()
            && index.name.as_deref() == Some("p")
        {
            index_types.insert(handle, module.types[index.ty].inner.clone());
        }
    }
    if index_types.is_empty() {
        return;
    }
    let converted: Vec<_> = ir::functions(module).map(|function| convert(module, function, &index_types)).collect();
    for (function, converted) in ir::functions_mut(module).zip(converted) {
        if let Some(converted) = converted {
            *function = converted;
        }
    }
}

/// `None` if the function needs no change.
fn convert(
    module: &Module,
    function: &Function,
    index_types: &HashMap<Handle<Function>, TypeInner>,
) -> Option<Function> {
    let types = ir::expression_types(module, function)?;
    let mut calls = HashSet::new();
    ir::each_statement(&function.body, &mut |statement, _| {
        if let Statement::Call { function: callee, arguments, .. } = statement
            && let (Some(wanted), Some(&index)) = (index_types.get(callee), arguments.first())
            && let Some((wanted_size, _)) = wanted.vector_size_and_scalar()
            && types.get(index, &module.types).vector_size_and_scalar() == Some((wanted_size, naga::Scalar::U32))
        {
            calls.insert((*callee, index));
        }
    });
    if calls.is_empty() {
        return None;
    }
    Some(FunctionBuilder::new(function).finish(&mut ConvertIndices { calls }))
}

struct ConvertIndices {
    /// Each function that is called with an unsigned index, with that index.
    calls: HashSet<(Handle<Function>, Value)>,
}

impl Rewrite for ConvertIndices {
    fn statement(&mut self, builder: &mut FunctionBuilder, old: &Statement, span: Span) {
        match old {
            Statement::Call { function, arguments, .. }
                if arguments.first().is_some_and(|index| self.calls.contains(&(*function, *index))) =>
            {
                let expr = builder.value(arguments[0]);
                let signed = builder.add(Expression::As { expr, kind: ScalarKind::Sint, convert: Some(4) }, span);
                let mut call = old.clone();
                builder.translate(&mut call);
                if let Statement::Call { arguments, .. } = &mut call {
                    arguments[0] = signed;
                }
                builder.push(call, span);
            }
            _ => builder.copy_statement(self, old, span),
        }
    }
}
