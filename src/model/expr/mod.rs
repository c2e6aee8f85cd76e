//! Resolved expressions.

mod condition;
pub mod functions;

use std::sync::Arc;

use functions::Function;

use super::env::{Builtin, Env};
use super::resource::{Measure, ResourceId};
use super::variable::UniformId;
use crate::diagnostic::{Problem, Problems};
use crate::layout::Scalar;
use crate::source::Span;
use crate::syntax::expr::Operator;
use crate::syntax::variable::FixedPoint;

/// Clones share their operands, so an expression that many passes inherit takes its memory once.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Number(f64),
    /// A whole number with more digits than an `f64` keeps. [`Self::eval`] rounds it.
    WideInteger(u64),
    Var(Var),
    Computed(Arc<Definition>),
    Binary(Operator, Arc<[Expr; 2]>),
    Call(&'static Function, Arc<[Expr]>),
}

/// A `Computed` uniform, as it is resolved for the place that names it.
#[derive(Debug, PartialEq)]
pub struct Definition {
    pub name: String,
    /// Of its expression.
    pub span: Span,
    pub expr: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Var {
    /// With a lane.
    Uniform(UniformId, usize),
    Builtin(Builtin, usize),
    /// The round of the loop that has this many loops around it.
    Round(usize),
    Measure(ResourceId, Measure),
    External(External),
}

/// A value that [`Env`] does not hold, which whoever evaluates the expression supplies.
#[derive(Clone, Debug, PartialEq)]
pub enum External {
    /// A scalar in a readback buffer; with `start`, as it was just after `init`.
    Field {
        name: String,
        buffer: ResourceId,
        offset: usize,
        scalar: Scalar,
        start: bool,
    },
    /// An earlier column of a table's row, and a lane.
    Column(usize, usize),
    TicksPerSecond,
}

fn is_true(value: f64) -> bool {
    value != 0.0 && !value.is_nan()
}

fn arithmetic(operator: Operator, a: f64, b: f64) -> f64 {
    match operator {
        Operator::Or => (is_true(a) || is_true(b)).into(),
        Operator::And => (is_true(a) && is_true(b)).into(),
        Operator::Equal => (a == b).into(),
        Operator::NotEqual => (a != b).into(),
        Operator::Less => (a < b).into(),
        Operator::LessEqual => (a <= b).into(),
        Operator::Greater => (a > b).into(),
        Operator::GreaterEqual => (a >= b).into(),
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide => a / b,
        Operator::Remainder => a % b,
    }
}

impl Expr {
    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::Binary(operator, Arc::new([left, right]))
    }

    /// A call of one of [`functions::FUNCTIONS`].
    pub fn call(name: &str, arguments: Vec<Self>) -> Self {
        Self::Call(Function::named(name).expect("the function exists"), arguments.into())
    }

    /// The same arithmetic as [`FixedPoint::encode`].
    pub fn in_fixed_point(self, fixed: FixedPoint) -> Self {
        let shifted = Self::binary(Operator::Add, self, Self::Number(fixed.offset));
        Self::call("round", vec![Self::binary(Operator::Multiply, Self::Number(fixed.scale), shifted)])
    }

    pub fn eval(&self, env: &Env, external: &dyn Fn(&External) -> f64) -> f64 {
        match self {
            Self::Number(value) => *value,
            Self::WideInteger(value) => *value as f64,
            Self::Var(Var::Uniform(id, lane)) => env.uniforms[*id][*lane],
            Self::Var(Var::Builtin(builtin, lane)) => env.builtin(*builtin, *lane),
            Self::Var(Var::Round(depth)) => env.rounds.get(*depth).map_or(0.0, |&round| round.into()),
            Self::Var(Var::Measure(id, measure)) => env.shapes[*id].measure(*measure),
            Self::Var(Var::External(value)) => external(value),
            Self::Computed(definition) => definition.expr.eval(env, external),
            Self::Call(function, arguments) => {
                (function.apply)([0, 1, 2].map(|at| arguments.get(at).map_or(0.0, |it| it.eval(env, external))))
            }
            Self::Binary(operator, sides) => {
                arithmetic(*operator, sides[0].eval(env, external), sides[1].eval(env, external))
            }
        }
    }

    /// Whether it is true as a check or a `when`, where whole numbers are exact and NaN makes nothing true.
    pub fn holds(&self, env: &Env, external: &dyn Fn(&External) -> f64) -> bool {
        condition::holds(self, env, external)
    }

    /// Its value for a reader. The difference of two 64-bit fields is right even where an `f64` holds neither of them.
    pub fn read_out(&self, env: &Env, external: &dyn Fn(&External) -> f64) -> f64 {
        let is_wide =
            |var: &Var| matches!(var, Var::External(External::Field { scalar: Scalar::U64 | Scalar::I64, .. }));
        if self.any_var(is_wide) { condition::exact_value(self, env, external) } else { self.eval(env, external) }
    }

    /// What it stands for, if it only names a `Computed` uniform; otherwise itself.
    pub fn bare(&self) -> &Self {
        match self {
            Self::Computed(definition) => definition.expr.bare(),
            other => other,
        }
    }

    /// Whether its last step gives true or false.
    pub fn is_test(&self) -> bool {
        match self.bare() {
            Self::Binary(operator, _) => operator.is_test(),
            Self::Call(function, _) => function.name == "isfinite",
            _ => false,
        }
    }

    /// Whether it can change from one tick or round to the next with nothing from outside.
    pub fn varies(&self) -> bool {
        self.any_var(|var| matches!(var, Var::Builtin(Builtin::Tick | Builtin::Time, _) | Var::Round(_)))
    }

    pub fn is_constant(&self) -> bool {
        !self.any_var(|_| true)
    }

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Number(_) | Self::WideInteger(_) | Self::Var(_) => &[],
            Self::Computed(definition) => std::slice::from_ref(&definition.expr),
            Self::Binary(_, sides) => &sides[..],
            Self::Call(_, arguments) => arguments,
        }
    }

    /// Visits it and everything in it, each before its operands.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        for operand in self.operands() {
            operand.walk(visit);
        }
    }

    pub fn any_var(&self, test: impl Fn(&Var) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |expr| found |= matches!(expr, Self::Var(var) if test(var)));
        found
    }

    pub fn vars(&self) -> Vec<&Var> {
        let mut vars = Vec::new();
        self.walk(&mut |expr| {
            if let Self::Var(var) = expr {
                vars.push(var);
            }
        });
        vars
    }
}

/// An expression with the place that it was written.
#[derive(Clone, Debug)]
pub struct Formula {
    pub expr: Expr,
    pub span: Span,
}

impl Formula {
    pub fn number(value: f64, span: Span) -> Self {
        Self { expr: Expr::Number(value), span }
    }

    pub fn value(&self, env: &Env) -> f64 {
        self.expr.eval(env, &|_| f64::NAN)
    }

    pub fn is_true(&self, env: &Env) -> bool {
        self.expr.holds(env, &|_| f64::NAN)
    }

    /// Its value as a whole number within `range`. `what` starts the error's sentence.
    pub fn whole(&self, env: &Env, what: &str, [low, high]: [u32; 2], problems: &mut Problems) -> Option<u32> {
        let value = self.value(env);
        if value.fract() == 0.0 && (f64::from(low)..=f64::from(high)).contains(&value) {
            return Some(value as u32);
        }
        let wanted = match value {
            _ if value.fract() != 0.0 => "a whole number".into(),
            _ if value < f64::from(low) => format!("at least {low}"),
            _ => format!("at most {high}"),
        };
        let problem = problems.error(self.span, format!("{what} is {value}, but must be {wanted}"));
        self.explain(env, problem);
        None
    }

    /// Its value, if `scalar` can hold it.
    pub fn fitting(&self, env: &Env, scalar: Scalar, problems: &mut Problems) -> Option<f64> {
        let value = self.value(env);
        if scalar.holds(value) {
            return Some(value);
        }
        let problem = problems.error(self.span, format!("the value is {value}, which does not fit in {scalar}"));
        if scalar.is_integer() {
            self.explain(env, problem);
        }
        None
    }

    /// Shows the `Computed` uniforms behind a value that should have been a whole number in some range.
    fn explain(&self, env: &Env, problem: &mut Problem) {
        const MOST_SHOWN: usize = 4;
        let value = self.value(env);
        let is_fraction = value.is_finite() && value.fract() != 0.0;
        let mut shown = Vec::new();
        self.expr.walk(&mut |expr| {
            let Expr::Computed(definition) = expr else { return };
            if shown.len() == MOST_SHOWN || shown.contains(&definition.span) {
                return;
            }
            let own = expr.eval(env, &|_| f64::NAN);
            if !is_fraction || own.fract() != 0.0 {
                shown.push(definition.span);
                problem.also(definition.span, format!("`{}` is {own}", definition.name));
            }
        });
        if is_fraction {
            problem.help("division is real: round it with `ceil` or `floor`");
        }
    }
}
