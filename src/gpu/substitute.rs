//! Rebuilds a module with some of its expressions replaced, by rules that can ask for their operands' types.

use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::{Expression, FunctionArgument, Module, Span, Statement, TypeInner};

use crate::shader::ir::{self, FunctionBuilder, Rewrite, Value};

/// Both methods are given something whose operands are already in the new function, and return what to use for it.
pub trait Rules {
    fn expression(&mut self, out: &mut Builder, expression: Expression) -> Expression;

    /// Called only for atomic operations and stores to textures.
    fn statement(&mut self, _out: &mut Builder, statement: Statement) -> Statement {
        statement
    }
}

/// The new function, at the point that it has reached.
pub struct Builder<'a, 'old> {
    pub module: &'a Module,
    function: &'a mut FunctionBuilder<'old>,
    types: &'a mut Typifier,
    span: Span,
}

impl Builder<'_, '_> {
    /// Evaluates an expression here.
    pub fn add(&mut self, expression: Expression) -> Value {
        self.function.add(expression, self.span)
    }

    pub fn expression(&self, value: Value) -> &Expression {
        &self.function.new.expressions[value]
    }

    pub fn argument(&self, index: u32) -> &FunctionArgument {
        &self.function.new.arguments[index as usize]
    }

    pub fn type_of(&mut self, value: Value) -> &TypeInner {
        let new = &self.function.new;
        let context = ResolveContext::with_locals(self.module, &new.local_variables, &new.arguments);
        self.types.grow(value, &new.expressions, &context).expect("rules keep a valid function valid");
        self.types.get(value, &self.module.types)
    }
}

pub fn substitute(module: &mut Module, rules: &mut impl Rules) {
    let mut rebuilt = Vec::new();
    for function in ir::functions(module) {
        rebuilt.push(FunctionBuilder::new(function).finish(&mut Applier { module, rules, types: Typifier::new() }));
    }
    for (function, new) in ir::functions_mut(module).zip(rebuilt) {
        *function = new;
    }
}

struct Applier<'a, R> {
    module: &'a Module,
    rules: &'a mut R,
    types: Typifier,
}

impl<R: Rules> Rewrite for Applier<'_, R> {
    fn expression(&mut self, function: &mut FunctionBuilder, old: Value) -> Value {
        let expression = function.with_new_operands(old);
        let span = function.old.expressions.get_span(old);
        let mut out = Builder { module: self.module, function, types: &mut self.types, span };
        let expression = self.rules.expression(&mut out, expression);
        out.add(expression)
    }

    fn statement(&mut self, function: &mut FunctionBuilder, old: &Statement, span: Span) {
        if !matches!(old, Statement::Atomic { .. } | Statement::ImageStore { .. }) {
            return function.copy_statement(self, old, span);
        }
        let mut statement = old.clone();
        function.translate(&mut statement);
        let mut out = Builder { module: self.module, function, types: &mut self.types, span };
        let statement = self.rules.statement(&mut out, statement);
        function.push(statement, span);
    }
}
