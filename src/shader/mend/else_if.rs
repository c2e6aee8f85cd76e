//! Turns a long chain of `else if` into a row of `if` statements.
//!
//! In the IR each `else if` lies inside the one before. Mesa's software adapters silently take the wrong branch past
//! 80 levels, and every translator and driver recurses once a level. The row that replaces a chain is
//!
//! ```wgsl
//! pending = true;
//! if pending { if first { pending = false; … } }
//! if pending { if second { pending = false; … } }
//! if pending { /* the final else */ }
//! ```

use std::collections::HashSet;

use naga::{Block, Expression, Function, Handle, Literal, Module, Scalar, Span, Statement, Type, TypeInner};

use crate::shader::ir::{self, FunctionBuilder, Rewrite, Value};

/// Chains of up to this many conditions are left alone.
const LONGEST_KEPT: usize = 16;

pub fn flatten(module: &mut Module, function: &Function) -> Option<Function> {
    if !has_long_chain(function) {
        return None;
    }
    let flag = module.types.insert(Type { name: None, inner: TypeInner::Scalar(Scalar::BOOL) }, Span::UNDEFINED);
    let mut new = FunctionBuilder::new(function).finish(&mut Flatten { flag });
    // If every branch of a chain returned, the row must still be seen to end in a `return`.
    if !matches!(new.body.last(), Some(Statement::Return { .. })) {
        let zero = new.result.as_ref().map(|result| Expression::ZeroValue(result.ty));
        let value = zero.map(|zero| new.expressions.append(zero, Span::UNDEFINED));
        new.body.push(Statement::Return { value }, Span::UNDEFINED);
    }
    Some(new)
}

fn has_long_chain(function: &Function) -> bool {
    let mut found = false;
    ir::each_statement(&function.body, &mut |statement, span| {
        found = found || Chain::long(function, statement, span).is_some();
    });
    found
}

struct Chain<'a> {
    links: Vec<Link<'a>>,
    otherwise: &'a Block,
}

/// One condition with its branch.
struct Link<'a> {
    /// The statements that work out the condition.
    prelude: Vec<(&'a Statement, Span)>,
    condition: Value,
    accept: &'a Block,
    span: Span,
}

impl<'a> Chain<'a> {
    /// The chain that `statement` starts, if it is long and can be flattened.
    fn long(function: &Function, mut statement: &'a Statement, mut span: Span) -> Option<Self> {
        let mut links = Vec::new();
        let mut prelude = Vec::new();
        let otherwise = loop {
            let Statement::If { condition, accept, reject } = statement else { return None };
            links.push(Link { prelude, condition: *condition, accept, span });
            if !matches!(reject.last(), Some(Statement::If { .. })) {
                break reject;
            }
            prelude = reject.span_iter().map(|(statement, span)| (statement, *span)).collect();
            (statement, span) = prelude.pop()?;
        };
        let chain = Self { links, otherwise };
        (chain.links.len() > LONGEST_KEPT && chain.links_are_independent(function)).then_some(chain)
    }

    /// False for `else { let x = …; if a {…} else { use(x); } }`, where flattening would put `x` out of scope.
    fn links_are_independent(&self, function: &Function) -> bool {
        let mut out_of_scope = HashSet::new();
        for link in &self.links {
            let prelude = link.prelude.iter().map(|(statement, _)| *statement);
            let used = ir::values_used(function, prelude.clone().chain(link.accept));
            if used.iter().chain([&link.condition]).any(|value| out_of_scope.contains(value)) {
                return false;
            }
            out_of_scope.extend(prelude.flat_map(ir::outputs));
        }
        !ir::values_used(function, self.otherwise).iter().any(|value| out_of_scope.contains(value))
    }
}

struct Flatten {
    /// The type `bool`.
    flag: Handle<Type>,
}

impl Rewrite for Flatten {
    fn statement(&mut self, builder: &mut FunctionBuilder, old: &Statement, span: Span) {
        let Some(chain) = Chain::long(builder.old, old, span) else {
            return builder.copy_statement(self, old, span);
        };
        let pending = self.add_flag(builder, "pending", true, span);
        let exits = Exits {
            continues: self.add_flag(builder, "continues", false, span),
            returns: self.add_flag(builder, "returns", false, span),
            result: builder.old.result.as_ref().map(|result| builder.add_local("result", result.ty, span)),
        };
        for link in &chain.links {
            if_set(builder, pending, link.span, |builder| {
                for &(statement, span) in &link.prelude {
                    self.statement(builder, statement, span);
                }
                let condition = builder.value(link.condition);
                let accept = builder.nested(|builder| {
                    set(builder, pending, false, link.span);
                    self.branch(builder, link.accept, &exits);
                });
                builder.push(Statement::If { condition, accept, reject: Block::new() }, link.span);
            });
        }
        if_set(builder, pending, span, |builder| builder.rewrite_block(self, chain.otherwise));

        let in_branches = || chain.links.iter().flat_map(|link| link.accept);
        if in_branches().any(|statement| matches!(statement, Statement::Continue)) {
            if_set(builder, exits.continues, span, |builder| builder.push(Statement::Continue, span));
        }
        if in_branches().any(|statement| matches!(statement, Statement::Return { .. })) {
            if_set(builder, exits.returns, span, |builder| {
                let value = exits.result.map(|pointer| builder.add(Expression::Load { pointer }, span));
                builder.push(Statement::Return { value }, span);
            });
        }
    }
}

/// Variables that put off a branch's `continue` or `return` until after the row. A driver would otherwise nest the
/// rest of the row under each.
struct Exits {
    continues: Value,
    returns: Value,
    result: Option<Value>,
}

impl Flatten {
    fn branch(&mut self, builder: &mut FunctionBuilder, old: &Block, exits: &Exits) {
        for (statement, &span) in old.span_iter() {
            match *statement {
                Statement::Continue => return set(builder, exits.continues, true, span),
                Statement::Return { value } => {
                    if let (Some(pointer), Some(value)) = (exits.result, value) {
                        let value = builder.value(value);
                        builder.push(Statement::Store { pointer, value }, span);
                    }
                    return set(builder, exits.returns, true, span);
                }
                _ => self.statement(builder, statement, span),
            }
        }
    }

    /// The flag is set on the spot, since the chain may be in a loop.
    fn add_flag(&self, builder: &mut FunctionBuilder, name: &str, to: bool, span: Span) -> Value {
        let flag = builder.add_local(name, self.flag, span);
        set(builder, flag, to, span);
        flag
    }
}

fn set(builder: &mut FunctionBuilder, pointer: Value, to: bool, span: Span) {
    let value = builder.add(Expression::Literal(Literal::Bool(to)), span);
    builder.push(Statement::Store { pointer, value }, span);
}

fn if_set(builder: &mut FunctionBuilder, flag: Value, span: Span, fill: impl FnOnce(&mut FunctionBuilder)) {
    let condition = builder.add(Expression::Load { pointer: flag }, span);
    let accept = builder.nested(|builder| fill(builder));
    builder.push(Statement::If { condition, accept, reject: Block::new() }, span);
}
