//! Refuses tests that parse, but do not mean what they say: `0 <= x <= 2`, `!x == 1` and `x == 1 || 2`.

use crate::diagnostic::Problems;
use crate::source::Span;
use crate::syntax::expr::{Operator, Term, TermKind};

/// One side of an operator, with what its names turned out to be.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub term: &'a Term,
    /// Whether its value is true or false.
    pub is_test: bool,
    /// Whether the value of its own last operand is: the `b` of `a == b`, or of `!b`.
    pub ends_in_test: bool,
}

/// Reports an error, and returns `None`, if the operator gives something else than a reader would expect.
pub fn check(operator: Operator, left: Operand, right: Operand, span: Span, problems: &mut Problems) -> Option<()> {
    if matches!(operator, Operator::Or | Operator::And) {
        return check_alternative(operator, left.term, right.term, problems);
    }
    match &left.term.kind {
        _ if left.term.parenthesized => Some(()),
        TermKind::Binary(first, sides) if first.is_comparison() && operator.is_comparison() => {
            let sign = operator.sign();
            let compares_result = format!("({}) {sign} {}", left.term, right.term);
            // `x > 0 == flag` and `a == b == true` can only be about the result of the first comparison.
            let is_clear = match right.term.kind {
                TermKind::Bool(_) => !left.ends_in_test,
                TermKind::Number(0.0 | 1.0) => !first.is_equality(),
                _ => right.is_test && !left.ends_in_test,
            };
            if operator.is_equality() && is_clear {
                let problem = problems.warning(span, "this compares the result of a comparison");
                problem.help(format!("write `{compares_result}` to say so"));
                return Some(());
            }
            let problem = problems.error(span, "comparisons cannot be chained");
            problem.also(left.term.span, format!("this is 0 or 1, and `{sign}` would compare that"));
            problem.help(format!("write `{} && {} {sign} {}`", left.term, sides[1], right.term));
            problem.help(format!("to compare the 0 or 1, write `{compares_result}`")).none()
        }
        TermKind::Not(inner) if operator.is_comparison() || operator == Operator::Remainder => {
            // In these cases, negating the operand and negating the comparison come to the same.
            let with_zero = right.term.literal() == Some(0.0);
            let between_tests = left.ends_in_test && (right.is_test || right.term.literal() == Some(1.0));
            let is_same = match operator {
                Operator::Equal | Operator::NotEqual => with_zero || between_tests,
                Operator::Greater => with_zero && left.ends_in_test,
                _ => false,
            };
            if is_same {
                return Some(());
            }
            let rest = format!("{} {}", operator.sign(), right.term);
            let problem = problems.error(span, format!("`!` applies only to `{inner}`, not to `{inner} {rest}`"));
            problem.help(format!("write `!({inner} {rest})`, or `(!{inner}) {rest}` if that is what you mean")).none()
        }
        _ => Some(()),
    }
}

/// Finds `x == 1 || 2`, where the `2` is a test of its own and always true.
fn check_alternative(operator: Operator, left: &Term, right: &Term, problems: &mut Problems) -> Option<()> {
    let mut last = left;
    while let TermKind::Binary(Operator::Or | Operator::And, sides) = &last.kind {
        last = &sides[1];
    }
    let (TermKind::Binary(comparison, sides), Some(number)) = (&last.kind, right.literal()) else { return Some(()) };
    let lists_values = matches!((comparison, operator), (Operator::Equal, Operator::Or) | (Operator::NotEqual, _));
    // Otherwise, a 0 or 1 there is a common way to switch a test off or on.
    let is_switch = (number == 0.0 || number == 1.0) && !(lists_values && sides[1].literal().is_some());
    if !comparison.is_comparison() || is_switch {
        return Some(());
    }
    let truth = number != 0.0;
    let problem = problems.error(right.span, format!("`{right}` is a test of its own here, and always {truth}"));
    problem.help(format!("write `{left} {} {} {} {right}`", operator.sign(), sides[0], comparison.sign())).none()
}
