//! Interval arithmetic: what an expression may come to, whatever its uniforms and fields hold.

use crate::layout::Scalar;
use crate::model::{Builtin, Expr, External, Model, ValueType, Var};
use crate::syntax::expr::Operator;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
    /// Whether it holds only whole numbers.
    pub whole: bool,
}

impl Interval {
    fn exactly(value: f64) -> Self {
        Self { low: value, high: value, whole: value.fract() == 0.0 }
    }

    fn whole(low: f64, high: f64) -> Self {
        Self { low, high, whole: true }
    }

    /// `None` stands for a test that may go either way.
    fn of_truth(truth: Option<bool>) -> Self {
        truth.map_or(Self::whole(0.0, 1.0), |truth| Self::exactly(truth.into()))
    }

    /// `None` for a float, which may be anything, NaN too.
    fn of_scalar(scalar: Scalar) -> Option<Self> {
        let values = 2f64.powi(8 * scalar.size() as i32);
        if scalar.is_signed_integer() {
            Some(Self::whole(-values / 2.0, values / 2.0 - 1.0))
        } else {
            scalar.is_integer().then(|| Self::whole(0.0, values - 1.0))
        }
    }

    /// Whether every value in it is true, or every value false.
    pub fn truth(self) -> Option<bool> {
        if self.low > 0.0 || self.high < 0.0 { Some(true) } else { self.is_single().then_some(false) }
    }

    pub fn is_single(self) -> bool {
        self.low == self.high
    }

    /// Whether no number is in both.
    pub fn excludes(self, other: Self) -> bool {
        let misses_fraction = |a: Self, b: Self| a.whole && b.is_single() && b.low.fract() != 0.0;
        self.high < other.low || other.high < self.low || misses_fraction(self, other) || misses_fraction(other, self)
    }

    fn is_below(self, other: Self) -> Option<bool> {
        // Beyond this, the bounds are rounded, and cannot tell a number from its neighbour.
        let is_exact = self.low.abs() < 2f64.powi(53);
        if self.high < other.low { Some(true) } else { (self.low >= other.high && is_exact).then_some(false) }
    }

    fn equals(self, other: Self) -> Option<bool> {
        if self.excludes(other) { Some(false) } else { (self.is_single() && other.is_single()).then_some(true) }
    }
}

/// `None` where nothing is known.
pub fn interval(expr: &Expr, model: &Model) -> Option<Interval> {
    match expr {
        Expr::Number(value) => Some(Interval::exactly(*value)),
        Expr::WideInteger(value) => Some(Interval::exactly(*value as f64)),
        Expr::Var(var) => of_var(var, model),
        Expr::Computed(definition) => interval(&definition.expr, model),
        Expr::Binary(operator, sides) => {
            let left = interval(&sides[0], model);
            let right = interval(&sides[1], model);
            if operator.is_test() {
                return Some(Interval::of_truth(of_test(*operator, left, right, sides)));
            }
            of_arithmetic(*operator, left?, right?)
        }
        Expr::Call(function, arguments) => {
            let values: Vec<_> = arguments.iter().map(|argument| interval(argument, model)).collect();
            of_call(function.name, &values)
        }
    }
}

fn of_var(var: &Var, model: &Model) -> Option<Interval> {
    match *var {
        Var::Uniform(id, _) => {
            let variable = &model.uniforms[id].variable;
            let whole = matches!(variable.ty, ValueType::U32 | ValueType::I32);
            match (&variable.ty, variable.range) {
                (_, Some([low, high])) => Some(Interval { low, high, whole }),
                (ValueType::Bool, _) => Some(Interval::whole(0.0, 1.0)),
                (ValueType::Choice(options), _) => Some(Interval::whole(0.0, options.len() as f64 - 1.0)),
                (ValueType::Row(table), _) => Some(Interval::whole(0.0, model.tables[*table].rows.len() as f64 - 1.0)),
                (ValueType::U32 | ValueType::Tags(_), _) => Interval::of_scalar(Scalar::U32),
                (ValueType::I32, _) => Interval::of_scalar(Scalar::I32),
                _ => None,
            }
        }
        Var::Builtin(Builtin::Buttons | Builtin::LastButtons, _) => Some(Interval::whole(0.0, 3.0)),
        Var::Builtin(Builtin::SoftwareAdapter, _) => Some(Interval::whole(0.0, 1.0)),
        Var::Builtin(Builtin::Tick | Builtin::Seed | Builtin::SampleIndex, _) | Var::Round(_) | Var::Measure(..) => {
            Interval::of_scalar(Scalar::U32)
        }
        Var::External(External::Field { scalar, .. }) => Interval::of_scalar(scalar),
        Var::Builtin(..) | Var::External(_) => None,
    }
}

fn of_test(operator: Operator, left: Option<Interval>, right: Option<Interval>, sides: &[Expr; 2]) -> Option<bool> {
    if let Operator::Or | Operator::And = operator {
        let deciding = operator == Operator::Or;
        let truths = [left, right].map(|side| side?.truth());
        return if truths.contains(&Some(deciding)) { Some(deciding) } else { truths[0].and(truths[1]) };
    }
    let mut left = left?;
    let mut right = right?;
    if sides[0] == sides[1] {
        // Whatever the value is, it is the same on both sides.
        left = Interval::exactly(0.0);
        right = left;
    }
    match operator {
        Operator::Equal => left.equals(right),
        Operator::NotEqual => left.equals(right).map(|equal| !equal),
        Operator::Less => left.is_below(right),
        Operator::Greater => right.is_below(left),
        Operator::GreaterEqual => left.is_below(right).map(|below| !below),
        _ => right.is_below(left).map(|above| !above),
    }
}

fn of_arithmetic(operator: Operator, left: Interval, right: Interval) -> Option<Interval> {
    let whole = left.whole && right.whole;
    let corners = |apply: fn(f64, f64) -> f64, whole: bool| {
        let values = [left.low, left.high].map(|a| [apply(a, right.low), apply(a, right.high)]);
        let low = values.as_flattened().iter().copied().fold(f64::INFINITY, f64::min);
        let high = values.as_flattened().iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let whole = whole || (low == high && low.fract() == 0.0);
        (low.is_finite() && high.is_finite()).then_some(Interval { low, high, whole })
    };
    match operator {
        Operator::Add => corners(|a, b| a + b, whole),
        Operator::Subtract => corners(|a, b| a - b, whole),
        Operator::Multiply => corners(|a, b| a * b, whole),
        Operator::Divide if right.truth() == Some(true) => corners(|a, b| a / b, false),
        Operator::Remainder if right.low > 0.0 => {
            let most = if whole { right.high - 1.0 } else { right.high };
            Some(Interval { low: if left.low < 0.0 { -most } else { 0.0 }, high: most, whole })
        }
        _ => None,
    }
}

fn of_call(function: &str, arguments: &[Option<Interval>]) -> Option<Interval> {
    match (function, arguments) {
        ("isfinite", [x]) => Some(Interval::of_truth(x.map(|_| true))),
        ("abs", &[Some(x)]) => Some(Interval { low: x.low.max(-x.high).max(0.0), high: x.high.max(-x.low), ..x }),
        ("floor" | "ceil" | "round", &[Some(x)]) => Some(Interval::whole(x.low.floor(), x.high.ceil())),
        ("min", &[Some(a), Some(b)]) => {
            Some(Interval { low: a.low.min(b.low), high: a.high.min(b.high), whole: a.whole && b.whole })
        }
        ("max", &[Some(a), Some(b)]) => {
            Some(Interval { low: a.low.max(b.low), high: a.high.max(b.high), whole: a.whole && b.whole })
        }
        ("clamp", &[x, low, high]) => of_call("min", &[of_call("max", &[x, low]), high]),
        ("if", &[_, Some(a), Some(b)]) => {
            Some(Interval { low: a.low.min(b.low), high: a.high.max(b.high), whole: a.whole && b.whole })
        }
        _ => None,
    }
}
