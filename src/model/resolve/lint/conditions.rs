//! Checks and `when`s whose outcome is settled before the pipeline runs.

use super::ranges::{Interval, interval};
use crate::diagnostic::Problems;
use crate::layout::Scalar;
use crate::model::{Check, Expr, External, Formula, Model, Var};

pub fn lint_check(model: &Model, check: &Check, problems: &mut Problems) {
    let Formula { expr, span } = &check.test.formula;
    let range = interval(expr, model);
    let is_constant_and_true = expr.is_constant() && expr.holds(&model.env, &|_| f64::NAN);
    if is_constant_and_true || range.and_then(Interval::truth) == Some(true) {
        let problem = problems.warning(*span, format!("the check \"{}\" can never fail", check.name));
        if expr.is_constant() {
            problem.help("compare a readback field, as in `stats.total > 0`");
        } else if expr.any_var(|var| matches!(var, Var::External(External::Field { scalar: Scalar::U32, .. }))) {
            problem.help("a u32 is a whole number and never negative; below zero, it wraps to about 4294967295");
        }
    } else if !expr.is_test() && !range.is_some_and(|range| range.whole && range.low >= 0.0 && range.high <= 1.0) {
        let message = format!("the check \"{}\" is a number, and holds whenever that is not 0", check.name);
        problems.warning(*span, message).help(format!("compare it, as in `{0} == 0` or `{0} != 0`", check.test.text));
    } else {
        lint_equalities(model, &check.test.formula, problems);
    }
}

pub fn when(model: &Model, when: &Formula, problems: &mut Problems) {
    // A plain `false`, or a `Computed` one, is how a pass is switched off.
    let is_switch = matches!(when.expr.bare(), Expr::Number(_));
    if is_switch || lint_equalities(model, when, problems) {
        return;
    }
    if interval(&when.expr, model).and_then(Interval::truth) == Some(false) {
        let problem = problems.warning(when.span, "this `when` is never true, so the pass never runs");
        if when.expr.is_constant() {
            problem.help("`round` is 0 outside a `Loop`; to switch a pass off, write `when: false`");
        }
    }
}

/// Warns of an `==` or `!=` with a number that the other side can never be, and returns whether there is one.
fn lint_equalities(model: &Model, formula: &Formula, problems: &mut Problems) -> bool {
    let mut impossible = None;
    formula.expr.walk(&mut |expr| {
        let Expr::Binary(operator, sides) = expr else { return };
        for (value, number) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
            // A test compared with a test is not looked into, which keeps this walk linear.
            if operator.is_equality()
                && !value.is_test()
                && !number.is_test()
                && let Some(number) = interval(number, model).filter(|number| number.is_single())
                && let Some(range) = interval(value, model).filter(|range| !range.is_single())
                && range.excludes(number)
            {
                impossible.get_or_insert((number.low, range));
            }
        }
    });
    let Some((number, range)) = impossible else { return false };
    let kind = if range.whole { "a whole number" } else { "a number" };
    let message = format!("what is compared with {number} can never equal it");
    problems.warning(formula.span, message).help(format!("it is {kind} from {} to {}", range.low, range.high));
    true
}
