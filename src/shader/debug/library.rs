//! `assert` and `print` of `passgraph/debug.wgsl`.

use naga::{BinaryOperator as Op, Expression, Function, Handle, LocalVariable, Module, Statement};

use super::emit::Emitter;
use super::function::Checker;
use super::sites::Comparison;
use super::{Check, ValueType};
use crate::limits;
use crate::shader::ir::{self, Value};

/// The name of the variables that printed values go into. It has a space, so it cannot be a user's.
const PRINTED: &str = "printed value";

fn has_only_parameter(function: &Function, name: &str) -> bool {
    matches!(&function.arguments[..], [only] if only.name.as_deref() == Some(name))
}

pub(super) fn is_assert(function: &Function) -> bool {
    has_only_parameter(function, "passgraph_condition")
}

/// Whether a store through this pointer stands for a `print`.
pub(super) fn is_print(function: &Function, pointer: Value) -> bool {
    match function.expressions[pointer] {
        Expression::LocalVariable(local) => function.local_variables[local].name.as_deref() == Some(PRINTED),
        _ => false,
    }
}

/// Lets `print` take any type, which no function in WGSL can. naga leaves the types of arguments to its validation, so
/// before that each call becomes a store to a variable of the right type. Nothing reads it, and drivers drop it.
pub fn rewrite_prints(module: &mut Module) {
    let is_it = |(_, function): &(_, &Function)| has_only_parameter(function, "passgraph_value");
    let Some((print, _)) = module.functions.iter().find(is_it) else { return };
    let mut rewritten = Vec::new();
    let mut types = module.types.clone();
    for function in ir::functions(module) {
        rewritten.push(with_stores_for_prints(module, function, print, &mut types));
    }
    module.types = types;
    for (function, new) in ir::functions_mut(module).zip(rewritten) {
        if let Some(new) = new {
            *function = new;
        }
    }
}

/// `None` if it has nothing to change. What cannot be printed is left for validation to report.
fn with_stores_for_prints(
    module: &Module,
    old: &Function,
    print: Handle<Function>,
    types: &mut naga::UniqueArena<naga::Type>,
) -> Option<Function> {
    if !ir::callees(old).contains(&print) {
        return None;
    }
    let typifier = ir::expression_types(module, old)?;
    let mut new = old.clone();
    ir::each_statement_mut(&mut new.body, &mut |statement, span| {
        if let Statement::Call { function, arguments, .. } = statement
            && *function == print
            && let [value] = arguments[..]
            && ValueType::of(module, typifier.get(value, &module.types)).is_some()
        {
            let variable =
                LocalVariable { name: Some(PRINTED.into()), ty: typifier.register_type(value, types), init: None };
            let variable = new.local_variables.append(variable, span);
            let pointer = new.expressions.append(Expression::LocalVariable(variable), span);
            *statement = Statement::Store { pointer, value };
        }
    });
    Some(new)
}

impl Checker<'_> {
    pub(super) fn assert(&mut self, out: &mut Emitter, condition: Value) {
        let mut sides = [out.four_words(&[], 0); 2];
        let mut comparison = None;
        let compared = match self.function.expressions[condition] {
            Expression::Relational { argument, .. } => argument,
            _ => condition,
        };
        if let Expression::Binary { op, left, right } = self.function.expressions[compared]
            && let Some(operator) = comparison_operator(op)
            && let Some(operands) = self.type_of(left)
        {
            sides = [left, right].map(|side| {
                let value = out.builder.value(side);
                out.pack(value, &operands)
            });
            comparison = Some(Comparison { operator, operands });
        }
        let holds = out.builder.value(condition);
        let fails = out.not(holds);
        let site = self.site(out, Check::Assert { condition: self.argument_text(out.span), comparison }, None);
        let no_rule = out.u32(0);
        out.call("check", &[site, no_rule, fails, sides[0], sides[1]]);
    }

    pub(super) fn print(&mut self, out: &mut Emitter, old: Value) {
        let Some(ty) = self.type_of(old) else { return };
        let value = out.builder.value(old);
        let words = out.words(value, &ty, limits::PRINT_WORDS);
        let site = self.site(out, Check::Print { expression: self.argument_text(out.span), ty }, None);
        let length = out.u32(words.len().next_multiple_of(4) as u32);
        let record = out.evaluate("begin_print", &[site, length]);
        for (offset, four) in (0..).step_by(4).zip(words.chunks(4)) {
            let offset = out.u32(offset);
            let four = out.four_words(four, 0);
            out.call("put", &[record, offset, four]);
        }
    }

    /// What stands between the brackets of a call, on one line.
    fn argument_text(&self, call: naga::Span) -> String {
        let source = self.context.text.source(call);
        let inside = source.split_once('(').and_then(|(_, rest)| rest.rsplit_once(')'));
        inside.map_or(source, |(inside, _)| inside).split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

fn comparison_operator(op: Op) -> Option<&'static str> {
    match op {
        Op::Equal => Some("=="),
        Op::NotEqual => Some("!="),
        Op::Less => Some("<"),
        Op::LessEqual => Some("<="),
        Op::Greater => Some(">"),
        Op::GreaterEqual => Some(">="),
        _ => None,
    }
}
