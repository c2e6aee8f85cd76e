//! Decides whether a check or a `when` holds.
//!
//! Plain `f64` arithmetic would let some hold by accident, so this differs from [`Expr::eval`] in two ways. Whole
//! numbers stay exact, also those of 64-bit fields. And NaN spreads through every operator and function, so that
//! `x != 0`, `!(x > 9)` and `min(x, 1) <= 1` all fail on it. Only `isfinite(x)`, `x == x` and `x != x` look at a NaN,
//! and `||`, `&&` and `if` ignore one in an operand that does not decide the result.

use std::cmp::Ordering;

use super::{Expr, External, Function, Var, arithmetic};
use crate::layout::Scalar;
use crate::model::Env;
use crate::syntax::expr::Operator;

pub fn holds(expr: &Expr, env: &Env, external: &dyn Fn(&External) -> f64) -> bool {
    Evaluator { env, external }.eval(expr).truth() == Some(true)
}

/// Its value, rounded only at the end.
pub fn exact_value(expr: &Expr, env: &Env, external: &dyn Fn(&External) -> f64) -> f64 {
    Evaluator { env, external }.eval(expr).float()
}

#[derive(Clone, Copy)]
enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    const NAN: Self = Self::Float(f64::NAN);

    fn of(value: f64) -> Self {
        let is_whole = value.fract() == 0.0 && value.abs() <= u64::MAX as f64;
        if is_whole { Self::Integer(value as i128) } else { Self::Float(value) }
    }

    fn of_truth(truth: Option<bool>) -> Self {
        truth.map_or(Self::NAN, |truth| Self::Integer(truth.into()))
    }

    fn float(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    /// `None` for NaN, which is neither true nor false.
    fn truth(self) -> Option<bool> {
        self.compare(Self::Integer(0)).map(Ordering::is_ne)
    }

    fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => Some(a.cmp(&b)),
            _ => self.float().partial_cmp(&other.float()),
        }
    }
}

struct Evaluator<'a> {
    env: &'a Env,
    external: &'a dyn Fn(&External) -> f64,
}

impl Evaluator<'_> {
    fn eval(&self, expr: &Expr) -> Number {
        match expr {
            Expr::WideInteger(value) => Number::Integer((*value).into()),
            Expr::Var(Var::External(field @ External::Field { scalar: Scalar::U64 | Scalar::I64, .. })) => {
                self.wide_field(field).unwrap_or(Number::NAN)
            }
            Expr::Number(_) | Expr::Var(_) => Number::of(expr.eval(self.env, self.external)),
            Expr::Computed(definition) => self.eval(&definition.expr),
            Expr::Binary(operator, sides) => self.binary(*operator, sides),
            Expr::Call(function, arguments) => self.call(function, arguments),
        }
    }

    /// Reads a 64-bit field as its two words, each of which an `f64` holds exactly.
    fn wide_field(&self, field: &External) -> Option<Number> {
        let &External::Field { buffer, offset, scalar, start, .. } = field else { return None };
        let word = |offset, scalar| {
            let value = (self.external)(&External::Field { name: String::new(), buffer, offset, scalar, start });
            value.is_finite().then_some(value as i128)
        };
        let low = word(offset, Scalar::U32)?;
        let high = word(offset + 4, if scalar == Scalar::I64 { Scalar::I32 } else { Scalar::U32 })?;
        Some(Number::Integer((high << 32) + low))
    }

    fn binary(&self, operator: Operator, sides: &[Expr; 2]) -> Number {
        let left = self.eval(&sides[0]);
        let right = self.eval(&sides[1]);
        let compared = |test: fn(Ordering) -> bool| Number::of_truth(left.compare(right).map(test));
        match operator {
            Operator::Or | Operator::And => {
                let deciding = operator == Operator::Or;
                let truths = [left.truth(), right.truth()];
                if truths.contains(&Some(deciding)) {
                    Number::of_truth(Some(deciding))
                } else {
                    Number::of_truth(truths[0].and(truths[1]))
                }
            }
            Operator::Equal | Operator::NotEqual if left.float().is_nan() && sides[0] == sides[1] => {
                Number::of_truth(Some(operator == Operator::NotEqual))
            }
            Operator::Equal => compared(Ordering::is_eq),
            Operator::NotEqual => compared(Ordering::is_ne),
            Operator::Less => compared(Ordering::is_lt),
            Operator::LessEqual => compared(Ordering::is_le),
            Operator::Greater => compared(Ordering::is_gt),
            Operator::GreaterEqual => compared(Ordering::is_ge),
            _ => exact_arithmetic(operator, left, right)
                .unwrap_or_else(|| Number::of(arithmetic(operator, left.float(), right.float()))),
        }
    }

    fn call(&self, function: &Function, arguments: &[Expr]) -> Number {
        let values = [0, 1, 2].map(|at| arguments.get(at).map_or(Number::Integer(0), |argument| self.eval(argument)));
        match (function.name, values) {
            ("if", [test, a, b]) => test.truth().map_or(Number::NAN, |test| if test { a } else { b }),
            ("isfinite", [x, ..]) => Number::of_truth(Some(x.float().is_finite())),
            _ if values.iter().any(|value| value.float().is_nan()) => Number::NAN,
            ("ceil" | "floor" | "round", [whole @ Number::Integer(_), ..]) => whole,
            ("abs", [Number::Integer(x), ..]) => Number::Integer(x.saturating_abs()),
            ("min", [a, b, _]) => least(a, b),
            ("max", [a, b, _]) => greatest(a, b),
            ("clamp", [x, low, high]) => least(greatest(x, low), high),
            _ => Number::of((function.apply)(values.map(Number::float))),
        }
    }
}

fn least(a: Number, b: Number) -> Number {
    if a.compare(b) == Some(Ordering::Greater) { b } else { a }
}

fn greatest(a: Number, b: Number) -> Number {
    if a.compare(b) == Some(Ordering::Less) { b } else { a }
}

/// `None` unless both operands and the result are whole, and the result fits.
fn exact_arithmetic(operator: Operator, left: Number, right: Number) -> Option<Number> {
    let (Number::Integer(a), Number::Integer(b)) = (left, right) else { return None };
    let result = match operator {
        Operator::Add => a.checked_add(b),
        Operator::Subtract => a.checked_sub(b),
        Operator::Multiply => a.checked_mul(b),
        Operator::Remainder => a.checked_rem(b),
        Operator::Divide if a.checked_rem(b) == Some(0) => a.checked_div(b),
        _ => None,
    };
    result.map(Number::Integer)
}
