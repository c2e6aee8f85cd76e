//! Rules about single statements and expressions.

use naga::{Block, Expression, Function, Literal, MathFunction, Module, ScalarKind, Span, Statement};

use super::Warnings;
use crate::shader::ir::{self, Behavior, Value};

/// Chrome's limit.
const MOST_NESTED_STATEMENTS: usize = 127;

pub fn check(module: &Module, warnings: &mut Warnings) {
    for function in ir::functions(module) {
        for (value, expression) in function.expressions.iter() {
            if let Some((what, help)) = wrong_constants(module, function, expression) {
                warnings.warn(warnings.text.locate_line(function.expressions.get_span(value)), what, help);
            }
        }
        ir::each_statement(&function.body, &mut |statement, span| {
            if let Statement::Loop { body, continuing, break_if } = statement {
                if Behavior::of(statement) == Behavior::default() {
                    warnings.warn(warnings.text.locate_line(span), "this loop never ends", "add a `break`");
                }
                let mut needed = ir::values_used(function, continuing);
                needed.extend(break_if);
                check_bypass(function, body, &needed, warnings);
            }
        });
        if let Some(span) = too_deep(&function.body, 1) {
            let what = format!("blocks and `else if` are nested more than {MOST_NESTED_STATEMENTS} deep");
            warnings.warn(warnings.text.locate_line(span), &what, "use a `switch`, or split the function");
        }
    }
}

/// A builtin function whose constant arguments can give no proper result, with help.
fn wrong_constants(
    module: &Module,
    function: &Function,
    expression: &Expression,
) -> Option<(&'static str, &'static str)> {
    // A `let` is no constant, whatever its value.
    let is_let = |value: &Value| function.named_expressions.contains_key(value);
    let number = |value: Option<Value>| constant(module, &function.expressions, value.filter(|it| !is_let(it))?);
    match *expression {
        Expression::Math { fun: MathFunction::Clamp, arg1, arg2, .. } if number(arg1)? > number(arg2)? => {
            Some(("`clamp` has a low bound above its high one", "the order is `clamp(x, low, high)`"))
        }
        Expression::Math { fun: MathFunction::SmoothStep, arg, arg1, .. } if number(Some(arg))? == number(arg1)? => {
            Some(("the two edges of `smoothstep` are equal", "use `step`"))
        }
        Expression::Math { fun: MathFunction::ExtractBits, arg1: offset, arg2: count, .. }
        | Expression::Math { fun: MathFunction::InsertBits, arg2: offset, arg3: count, .. }
            if number(offset)? + number(count)? > 32.0 =>
        {
            Some(("the offset and the count come to more than 32 bits", "make the count smaller"))
        }
        Expression::Math { fun: MathFunction::Ldexp, arg1, .. } if number(arg1)? > 128.0 => {
            Some(("the exponent of `ldexp` is above 128", "no f32 is that large"))
        }
        Expression::As { expr, kind: ScalarKind::Float, convert: None } => {
            let whole = number(Some(expr)).filter(|number| number.fract() == 0.0)?;
            let bits = whole as i64 as u32;
            let help = "put the bits in a `let` first, or use 3.4e38";
            (!f32::from_bits(bits).is_finite()).then_some(("a constant is infinite or not a number", help))
        }
        _ => None,
    }
}

/// The value of a constant scalar, or of each component of a splat.
fn constant(module: &Module, expressions: &naga::Arena<Expression>, value: Value) -> Option<f64> {
    match expressions[value] {
        Expression::Literal(Literal::F32(number)) => Some(number.into()),
        Expression::Literal(Literal::I32(number)) => Some(number.into()),
        Expression::Literal(Literal::U32(number)) => Some(number.into()),
        Expression::Splat { value, .. } => constant(module, expressions, value),
        Expression::Constant(named) => constant(module, &module.global_expressions, module.constants[named].init),
        _ => None,
    }
}

/// Warns of a `continue` that comes before a `let` that the `continuing` block needs.
fn check_bypass(function: &Function, body: &Block, needed: &[Value], warnings: &mut Warnings) {
    let named: Vec<_> = needed.iter().filter(|value| function.named_expressions.contains_key(*value)).collect();
    let defines = |statement: &Statement| ir::outputs(statement).into_iter().find(|value| named.contains(&value));
    let Some((last, value)) = body.iter().enumerate().rev().find_map(|(at, it)| Some((at, defines(it)?))) else {
        return;
    };
    if let Some((_, span)) = body.span_iter().take(last).find(|(statement, _)| Behavior::of(statement).continues) {
        let what = format!("a `continue` here skips `{}`, which `continuing` uses", function.named_expressions[&value]);
        warnings.warn(warnings.text.locate_line(*span), &what, "declare it before the `continue`");
    }
}

/// The first `if` that is nested too deeply. Chrome counts more kinds of statement, so this errs towards silence.
fn too_deep(block: &Block, depth: usize) -> Option<Span> {
    block.span_iter().find_map(|(statement, span)| {
        let is_if = matches!(statement, Statement::If { .. });
        if is_if && depth > MOST_NESTED_STATEMENTS {
            return Some(*span);
        }
        ir::blocks(statement).into_iter().find_map(|inner| too_deep(inner, depth + usize::from(is_if)))
    })
}
