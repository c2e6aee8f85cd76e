//! Keeps in variables the values that a `continuing` block takes from its loop's body.
//!
//! naga's writers of GLSL, HLSL and MSL move the block to the top of the loop, where a `let` of the body is not in
//! scope. They work it out again there, from variables that may have changed since.

use std::collections::{BTreeSet, HashMap, HashSet};

use naga::{Block, Expression, Function, Handle, Module, Span, Statement, Type};

use crate::shader::ir::{self, FunctionBuilder, Rewrite, Value};

pub fn save_values(module: &mut Module, function: &Function) -> Option<Function> {
    let mut loops = Vec::new();
    ir::each_statement(&function.body, &mut |statement, _| {
        if let Statement::Loop { body, continuing, break_if } = statement
            && !carried(function, body, continuing, *break_if, |_| false).is_empty()
        {
            loops.push((body, continuing, *break_if));
        }
    });
    if loops.is_empty() {
        return None;
    }

    let types = ir::expression_types(module, function)?;
    let values = function.expressions.iter().map(|(value, _)| value);
    let pointers = values.filter(|value| types.get(*value, &module.types).pointer_space().is_some()).collect();
    let mut save = SaveValues { pointers, types: HashMap::new(), variables: HashMap::new() };
    for (body, continuing, break_if) in loops {
        for value in carried(function, body, continuing, break_if, |value| save.pointers.contains(&value)) {
            if !save.pointers.contains(&value) {
                save.types.insert(value, types.register_type(value, &mut module.types));
            }
        }
    }
    Some(FunctionBuilder::new(function).finish(&mut save))
}

/// The body's values that `continuing` needs, each after those that it is made from. No variable can hold a pointer,
/// so a pointer comes with what it takes to form it again.
fn carried(
    function: &Function,
    body: &Block,
    continuing: &Block,
    break_if: Option<Value>,
    is_pointer: impl Fn(Value) -> bool,
) -> BTreeSet<Value> {
    let from_body: HashSet<Value> = body.iter().flat_map(ir::outputs).collect();
    let mut waiting = ir::values_used(function, continuing);
    waiting.extend(break_if);
    let mut carried = BTreeSet::new();
    while let Some(value) = waiting.pop() {
        let is_new = from_body.contains(&value) && !ir::is_spelt_out(function, value) && carried.insert(value);
        if is_new && is_pointer(value) {
            waiting.extend(ir::operands(&function.expressions[value]));
        }
    }
    carried
}

struct SaveValues {
    pointers: HashSet<Value>,
    /// The type of each value to save.
    types: HashMap<Value, Handle<Type>>,
    /// Where each has been saved.
    variables: HashMap<Value, Value>,
}

impl Rewrite for SaveValues {
    fn statement(&mut self, builder: &mut FunctionBuilder, old: &Statement, span: Span) {
        if let Statement::Loop { body, continuing, break_if } = old {
            let needed = carried(builder.old, body, continuing, *break_if, |value| self.pointers.contains(&value));
            let body = builder.nested(|builder| builder.rewrite_block(self, body));
            let continuing = builder.nested(|builder| {
                for value in needed {
                    let restored = match self.variables.get(&value) {
                        Some(&pointer) => builder.add(Expression::Load { pointer }, span),
                        None => builder.copy_expression(value),
                    };
                    builder.replace(value, restored);
                }
                builder.rewrite_block(self, continuing);
            });
            let break_if = break_if.map(|condition| builder.value(condition));
            return builder.push(Statement::Loop { body, continuing, break_if }, span);
        }

        builder.copy_statement(self, old, span);
        for output in ir::outputs(old) {
            if let Some(&ty) = self.types.get(&output) {
                let pointer = builder.add_local("saved", ty, span);
                let value = builder.value(output);
                builder.push(Statement::Store { pointer, value }, span);
                self.variables.insert(output, pointer);
            }
        }
    }
}
