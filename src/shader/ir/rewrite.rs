//! Rebuilds a function with changes.
//!
//! An expression may only refer to earlier ones, and arenas only grow at the end, so nothing can be inserted into a
//! function. A [`FunctionBuilder`] copies it piece by piece instead, and a [`Rewrite`] says where the copy differs.

use naga::{Block, Expression, Function, Handle, LocalVariable, Range, Span, Statement, Type};

use super::Value;
use super::visit::{blocks, blocks_mut, inputs_mut, operands_mut, result_mut, without_blocks};

/// What to put in place of each piece of a function. By default that is a copy of it.
pub trait Rewrite: Sized {
    /// Called for each expression of an `Emit`, at that point in the body. Returns what stands for it from here on.
    fn expression(&mut self, builder: &mut FunctionBuilder, old: Value) -> Value {
        builder.copy_expression(old)
    }

    /// Called for each statement. It may push any number of statements.
    fn statement(&mut self, builder: &mut FunctionBuilder, old: &Statement, span: Span) {
        builder.copy_statement(self, old, span);
    }
}

/// Handles of the old function mean nothing in the new one: [`Self::value`] translates them. Those of local variables
/// are the exception, and are the same in both.
pub struct FunctionBuilder<'a> {
    pub old: &'a Function,
    /// Its body is filled in at the end.
    pub new: Function,
    /// What stands for each old expression, once that is known.
    values: Vec<Option<Value>>,
    /// The block that statements are being pushed to.
    block: Block,
}

impl<'a> FunctionBuilder<'a> {
    pub fn new(old: &'a Function) -> Self {
        let new = Function {
            name: old.name.clone(),
            arguments: old.arguments.clone(),
            result: old.result.clone(),
            local_variables: old.local_variables.clone(),
            diagnostic_filter_leaf: old.diagnostic_filter_leaf,
            ..Function::default()
        };
        Self { old, new, values: vec![None; old.expressions.len()], block: Block::new() }
    }

    /// Rewrites the old body, after whatever has been pushed so far.
    pub fn finish(mut self, rewrite: &mut impl Rewrite) -> Function {
        self.rewrite_block(rewrite, &self.old.body);
        for (local, _) in self.old.local_variables.iter() {
            let init = self.new.local_variables[local].init;
            self.new.local_variables[local].init = init.map(|init| self.value(init));
        }
        self.new.body = self.block;
        self.new
    }

    /// What stands for an old expression. One that no `Emit` covers, such as a literal, is copied when first asked for.
    pub fn value(&mut self, old: Value) -> Value {
        if let Some(known) = self.values[old.index()] {
            return known;
        }
        let expression = self.with_new_operands(old);
        let new = self.new.expressions.append(expression, self.old.expressions.get_span(old));
        self.replace(old, new);
        new
    }

    /// Makes `new` stand for `old` from here on.
    pub fn replace(&mut self, old: Value, new: Value) {
        self.values[old.index()] = Some(new);
        if let Some(name) = self.old.named_expressions.get(&old) {
            self.new.named_expressions.entry(new).or_insert_with(|| name.clone());
        }
    }

    /// Evaluates an expression of new values at this point in the body.
    pub fn add(&mut self, expression: Expression, span: Span) -> Value {
        let needs_emit = !expression.needs_pre_emit();
        let value = self.new.expressions.append(expression, span);
        if needs_emit {
            self.push(Statement::Emit(Range::new_from_bounds(value, value)), span);
        }
        value
    }

    /// Declares a variable, and returns a pointer to it.
    pub fn add_local(&mut self, name: &str, ty: Handle<Type>, span: Span) -> Value {
        let local = self.new.local_variables.append(LocalVariable { name: Some(name.into()), ty, init: None }, span);
        self.add(Expression::LocalVariable(local), span)
    }

    /// Adds a statement of new values.
    pub fn push(&mut self, statement: Statement, span: Span) {
        self.block.push(statement, span);
    }

    /// Returns what `fill` pushes as a block of its own.
    pub fn nested(&mut self, fill: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.block);
        fill(self);
        std::mem::replace(&mut self.block, outer)
    }

    pub fn rewrite_block(&mut self, rewrite: &mut impl Rewrite, old: &Block) {
        for (statement, span) in old.span_iter() {
            rewrite.statement(self, statement, *span);
        }
    }

    /// Evaluates an old expression at this point in the body.
    pub fn copy_expression(&mut self, old: Value) -> Value {
        let expression = self.with_new_operands(old);
        self.add(expression, self.old.expressions.get_span(old))
    }

    /// Copies a statement, and passes the expressions and statements within it to `rewrite`.
    pub fn copy_statement(&mut self, rewrite: &mut impl Rewrite, old: &Statement, span: Span) {
        if let Statement::Emit(range) = old {
            for value in range.clone() {
                let new = rewrite.expression(self, value);
                self.replace(value, new);
            }
            return;
        }
        let mut new = without_blocks(old);
        // The blocks come first, because a loop's `break if` uses what they evaluate.
        for (to, from) in blocks_mut(&mut new).into_iter().zip(blocks(old)) {
            *to = self.nested(|builder| builder.rewrite_block(rewrite, from));
        }
        self.translate(&mut new);
        self.push(new, span);
    }

    /// Replaces the old values that a statement itself names with what stands for them.
    pub fn translate(&mut self, statement: &mut Statement) {
        for input in inputs_mut(statement) {
            *input = self.value(*input);
        }
        if let Some(result) = result_mut(statement) {
            *result = self.value(*result);
        }
    }

    /// An old expression, of the values that stand for its operands.
    pub fn with_new_operands(&mut self, old: Value) -> Expression {
        let mut expression = self.old.expressions[old].clone();
        for operand in operands_mut(&mut expression) {
            *operand = self.value(*operand);
        }
        expression
    }
}
