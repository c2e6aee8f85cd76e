//! Resolved expressions.

use super::env::{Builtin, Env};
use super::resource::{Measure, ResourceId};
use super::variable::UniformId;
use crate::diagnostic::Problems;
use crate::layout::Scalar;
use crate::source::Span;
use crate::syntax::expr::Operator;

#[derive(Clone, Debug)]
pub enum Expr {
    Number(f64),
    Var(Var),
    Binary(Operator, Box<[Expr; 2]>),
    Call(&'static Function, Vec<Expr>),
}

#[derive(Clone, Debug)]
pub enum Var {
    /// With a lane.
    Uniform(UniformId, usize),
    Builtin(Builtin, usize),
    /// The round of the loop that has this many loops around it.
    Round(usize),
    Measure(ResourceId, Measure),
    Outside(Outside),
}

/// A value that [`Env`] does not hold, which whoever evaluates the expression supplies.
#[derive(Clone, Debug)]
pub enum Outside {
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

#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    pub arguments: usize,
    apply: fn([f64; 3]) -> f64,
}

const fn function(name: &'static str, arguments: usize, apply: fn([f64; 3]) -> f64) -> Function {
    Function { name, arguments, apply }
}

pub static FUNCTIONS: [Function; 16] = [
    function("ceil", 1, |[x, ..]| x.ceil()),
    function("floor", 1, |[x, ..]| x.floor()),
    function("round", 1, |[x, ..]| x.round()),
    function("abs", 1, |[x, ..]| x.abs()),
    function("sqrt", 1, |[x, ..]| x.sqrt()),
    function("log2", 1, |[x, ..]| x.log2()),
    function("exp", 1, |[x, ..]| x.exp()),
    function("sin", 1, |[x, ..]| x.sin()),
    function("cos", 1, |[x, ..]| x.cos()),
    function("tan", 1, |[x, ..]| x.tan()),
    function("radians", 1, |[x, ..]| x.to_radians()),
    function("min", 2, |[a, b, _]| a.min(b)),
    function("max", 2, |[a, b, _]| a.max(b)),
    function("pow", 2, |[a, b, _]| a.powf(b)),
    function("clamp", 3, |[x, low, high]| x.max(low).min(high)),
    function("if", 3, |[test, a, b]| if is_true(test) { a } else { b }),
];

fn is_true(value: f64) -> bool {
    value != 0.0 && !value.is_nan()
}

impl Expr {
    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new([left, right]))
    }

    /// A call of one of [`FUNCTIONS`].
    pub fn call(name: &str, arguments: Vec<Self>) -> Self {
        Self::Call(FUNCTIONS.iter().find(|it| it.name == name).expect("the function exists"), arguments)
    }

    pub fn eval(&self, env: &Env, outside: &dyn Fn(&Outside) -> f64) -> f64 {
        match self {
            Self::Number(value) => *value,
            Self::Var(Var::Uniform(id, lane)) => env.uniforms[*id][*lane],
            Self::Var(Var::Builtin(builtin, lane)) => env.builtin(*builtin, *lane),
            Self::Var(Var::Round(depth)) => env.rounds.get(*depth).map_or(0.0, |&round| round.into()),
            Self::Var(Var::Measure(id, measure)) => env.shapes[*id].measure(*measure),
            Self::Var(Var::Outside(value)) => outside(value),
            Self::Call(function, arguments) => {
                (function.apply)([0, 1, 2].map(|at| arguments.get(at).map_or(0.0, |it| it.eval(env, outside))))
            }
            Self::Binary(operator, sides) => {
                let (a, b) = (sides[0].eval(env, outside), sides[1].eval(env, outside));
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
        }
    }

    pub fn holds(&self, env: &Env, outside: &dyn Fn(&Outside) -> f64) -> bool {
        is_true(self.eval(env, outside))
    }

    /// Whether it can change from one tick or round to the next with nothing from outside.
    pub fn varies(&self) -> bool {
        self.vars().iter().any(|var| matches!(var, Var::Builtin(Builtin::Tick | Builtin::Time, _) | Var::Round(_)))
    }

    pub fn vars(&self) -> Vec<&Var> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Var(var) => vec![var],
            Self::Binary(_, sides) => sides.iter().flat_map(Self::vars).collect(),
            Self::Call(_, arguments) => arguments.iter().flat_map(Self::vars).collect(),
        }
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
        is_true(self.value(env))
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
        if value.is_finite() && value.fract() != 0.0 {
            problem.help("division is real: round it with `ceil` or `floor`");
        }
        None
    }

    /// Its value, if `scalar` can hold it.
    pub fn fitting(&self, env: &Env, scalar: Scalar, problems: &mut Problems) -> Option<f64> {
        let value = self.value(env);
        match scalar.holds(value) {
            true => Some(value),
            false => problems.error(self.span, format!("the value is {value}, which does not fit in {scalar}")).none(),
        }
    }
}
