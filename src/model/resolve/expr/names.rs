//! Turns a term into an expression, asking whoever knows what its names mean.

use super::logic::{self, Operand};
use super::tags::{has_tag, reference_test};
use crate::diagnostic::{Problems, all, nearest};
use crate::ids::IdSlice;
use crate::layout::{self, Scalar};
use crate::model::expr::functions::{self, FUNCTIONS, Function};
use crate::model::{Builtin, Expr, External, Measure, Table, TableId, UniformId, ValueType, Var, Variable};
use crate::source::Span;
use crate::syntax::expr::{Operator, Term, TermKind};
use crate::syntax::field_path::{FieldPath, Part};

const MEASURES: [(&str, Measure); 6] = [
    ("width", Measure::Axis(0)),
    ("height", Measure::Axis(1)),
    ("depth", Measure::Axis(2)),
    ("layers", Measure::Axis(2)),
    ("count", Measure::Count),
    ("mips", Measure::Mips),
];

/// What to write for a name that looks as if it were built in.
pub fn help_for_unknown(name: &str) -> Option<String> {
    match name {
        "e" => Some("for Euler's number, write `exp(1)`".into()),
        "tau" => Some("write `2 * pi`".into()),
        "True" | "False" => Some(format!("write `{}`", name.to_lowercase())),
        _ if MEASURES.iter().any(|(measure, _)| *measure == name) => {
            Some(format!("to measure a texture or a buffer, write `{name}(its_name)`"))
        }
        _ => None,
    }
}

/// An expression, with what is known about its type.
pub struct Typed {
    pub expr: Expr,
    /// For a uniform or a table's field. A quoted name beside it is looked up among its options.
    pub variable: Option<Variable>,
    /// See [`Operand::ends_in_test`].
    ends_in_test: bool,
}

impl Typed {
    pub fn plain(expr: Expr) -> Self {
        Self { expr, variable: None, ends_in_test: false }
    }

    pub fn of_variable(expr: Expr, variable: &Variable) -> Self {
        Self { expr, variable: Some(variable.clone()), ends_in_test: false }
    }

    fn operand<'a>(&self, term: &'a Term) -> Operand<'a> {
        let is_bool = self.variable.as_ref().is_some_and(|variable| variable.ty == ValueType::Bool);
        let is_test = is_bool || matches!(term.kind, TermKind::Bool(_)) || self.expr.is_test();
        Operand { term, is_test, ends_in_test: self.ends_in_test }
    }

    /// Its value as the float field `other` would hold it. `0.1` is not an `f32`, so no `f32` field would equal it.
    fn rounded_like(&self, term: &Term, other: &Expr) -> Expr {
        let rounding = match other.bare() {
            Expr::Var(Var::External(External::Field { scalar: Scalar::F32, .. })) => &functions::TO_F32,
            Expr::Var(Var::External(External::Field { scalar: Scalar::F16, .. })) => &functions::TO_F16,
            _ => return self.expr.clone(),
        };
        let is_fraction = term.literal().is_some_and(|value| value.fract() != 0.0);
        let is_float =
            |variable: &Variable| matches!(variable.ty, ValueType::F32 | ValueType::F64 | ValueType::Vector(_));
        if is_fraction || self.variable.as_ref().is_some_and(is_float) {
            Expr::Call(rounding, [self.expr.clone()].into())
        } else {
            self.expr.clone()
        }
    }
}

/// The names of one kind of expression. The structure of expressions is the same for all kinds.
pub trait Names {
    fn problems(&mut self) -> &mut Problems;
    fn tables(&self) -> &IdSlice<TableId, Table>;
    /// Notes that the name at `used` stands for what is declared at `declared`.
    fn refer(&mut self, used: Span, declared: Span);
    /// The value of a name, or of a field or component of it.
    fn path(&mut self, path: &FieldPath, span: Span) -> Option<Typed>;
    /// The value of `width(name)` or the like.
    fn measure(&mut self, name: &str, measure: Measure, span: Span) -> Option<Expr>;
    /// Whether a uniform or a field has this name.
    fn has_variable(&mut self, name: &str) -> bool;

    /// Whether its `Row` values can say `This`, `Other` or `None`, as only a table's fields can.
    fn has_references(&self) -> bool {
        false
    }

    fn resolve(&mut self, term: &Term) -> Option<Expr> {
        Some(self.typed(term)?.expr)
    }

    fn typed(&mut self, term: &Term) -> Option<Typed> {
        let zero = Expr::Number(0.0);
        let expr = match &term.kind {
            TermKind::Number(value) => Expr::Number(*value),
            TermKind::WideInteger(value) => Expr::WideInteger(*value),
            TermKind::Bool(value) => Expr::Number(f64::from(*value)),
            TermKind::Path(path) => return self.path(path, term.span),
            TermKind::Quoted(name) => {
                return self.path(&FieldPath { root: name.clone(), parts: Vec::new() }, term.span);
            }
            TermKind::Call(name, arguments) => self.call(name, arguments, term.span)?,
            TermKind::Negate(operand) => Expr::binary(Operator::Subtract, zero, self.resolve(operand)?),
            TermKind::Not(operand) => {
                let inner = self.typed(operand)?;
                let ends_in_test = inner.operand(operand).is_test;
                return Some(Typed { ends_in_test, ..Typed::plain(Expr::binary(Operator::Equal, zero, inner.expr)) });
            }
            TermKind::Binary(operator, sides) => return self.binary(*operator, sides, term.span),
        };
        Some(Typed::plain(expr))
    }

    fn binary(&mut self, operator: Operator, sides: &[Term; 2], span: Span) -> Option<Typed> {
        let [left_term, right_term] = sides;
        if operator.is_equality() {
            for (named, quoted) in [(left_term, right_term), (right_term, left_term)] {
                if let (TermKind::Path(path), TermKind::Quoted(option)) = (&named.kind, &quoted.kind) {
                    let Typed { expr: value, variable, .. } = self.path(path, named.span)?;
                    if self.has_references()
                        && let Some([field, code]) = reference_test(&value, variable.as_ref(), option, self.tables())
                    {
                        return Some(Typed::plain(Expr::binary(operator, field, code)));
                    }
                    let option = self.option(path, variable, option, quoted.span)?;
                    return Some(Typed::plain(Expr::binary(operator, value, option)));
                }
            }
        }
        let left = self.typed(left_term);
        self.check_stray_option(operator, sides, left.as_ref())?;
        let right = self.typed(right_term)?;
        let left = left?;
        let right_operand = right.operand(right_term);
        logic::check(operator, left.operand(left_term), right_operand, span, self.problems())?;
        let expr = if operator.is_comparison() {
            self.check_same_options(&left, &right, span);
            Expr::binary(
                operator,
                left.rounded_like(left_term, &right.expr),
                right.rounded_like(right_term, &left.expr),
            )
        } else {
            Expr::binary(operator, left.expr, right.expr)
        };
        Some(Typed { ends_in_test: right_operand.is_test, ..Typed::plain(expr) })
    }

    /// Explains an option's name where only a value may stand: `view == Top`, `view < 'Top'` or `view == 'A' || 'B'`.
    fn check_stray_option(&mut self, operator: Operator, sides: &[Term; 2], left: Option<&Typed>) -> Option<()> {
        let [left_term, right_term] = sides;
        let name = match &right_term.kind {
            TermKind::Quoted(name) => name,
            TermKind::Path(path) if path.parts.is_empty() => &path.root,
            _ => return Some(()),
        };
        let is_quoted = matches!(right_term.kind, TermKind::Quoted(_));
        let variable = left.and_then(|left| left.variable.as_ref());
        let help = match (&left_term.kind, operator) {
            (TermKind::Binary(test, pair), Operator::Or | Operator::And)
                if is_quoted && matches!(pair[1].kind, TermKind::Quoted(_)) =>
            {
                format!("write `{left_term} {} {} {} '{name}'`", operator.sign(), pair[0], test.sign())
            }
            _ if variable.is_none_or(|variable| variable.number_of(name, self.tables()).is_none()) => return Some(()),
            _ if operator.is_equality() => {
                format!("put it in single quotes: `{left_term} {} '{name}'`", operator.sign())
            }
            _ => "an option can only be compared with `==` or `!=`".into(),
        };
        let is_builtin = Builtin::is_reserved(name);
        if is_builtin || self.has_variable(name) {
            return Some(());
        }
        self.problems().error(right_term.span, format!("the option `{name}` is not a value here")).help(help).none()
    }

    /// Two `Choice`s or `Row`s are compared by number, which says nothing unless they number the same names.
    fn check_same_options(&mut self, left: &Typed, right: &Typed, span: Span) {
        let (Some(left), Some(right)) = (&left.variable, &right.variable) else { return };
        let has_options = |variable: &Variable| matches!(variable.ty, ValueType::Choice(_) | ValueType::Row(_));
        if has_options(left) && has_options(right) && left.ty != right.ty {
            let problem =
                self.problems().warning(span, "these have different options, so only their places are compared");
            problem.help("compare each with an option's name, as in `a == 'Top' && b == 'Top'`");
        }
    }

    fn option(&mut self, path: &FieldPath, variable: Option<Variable>, option: &str, span: Span) -> Option<Expr> {
        let what = match variable.as_ref().map(|variable| &variable.ty) {
            Some(ValueType::Choice(_) | ValueType::Tags(_)) => "option",
            Some(ValueType::Row(_)) => "row",
            _ => {
                let message = format!("`{path}` is a number, and has no option `{option}`");
                let problem = self.problems().error(span, message);
                return problem.help("only a `Choice`, `Tags` or `Row` can be compared with a name in quotes").none();
            }
        };
        let variable = variable?;
        if let Some(number) = variable.number_of(option, self.tables()) {
            if let ValueType::Row(table) = variable.ty
                && let Some(declared) = self.tables()[table].row_span(option)
            {
                self.refer(span, declared);
            }
            return Some(Expr::Number(number));
        }
        let most = self.problems().names_to_search();
        let known: Vec<String> = variable.options(self.tables()).into_iter().take(most).cloned().collect();
        self.problems().unknown(span, what, option, known).none()
    }

    fn call(&mut self, name: &str, arguments: &[Term], span: Span) -> Option<Expr> {
        if let Some((_, measure)) = MEASURES.iter().find(|(known, _)| *known == name) {
            return match arguments {
                [Term { kind: TermKind::Quoted(name), span, .. }] => self.measure(name, *measure, *span),
                [Term { kind: TermKind::Path(path), span, .. }] => self.measure(&path.to_string(), *measure, *span),
                _ => {
                    let problem = self.problems().error(span, format!("`{name}` takes the name of a resource"));
                    problem.help(format!("quote a name with a `/`, `-` or space in it: `{name}('scan/sums')`")).none()
                }
            };
        }
        if name == "start" {
            return self.start(arguments, span);
        }
        if name == "has" {
            return has_tag(self, arguments, span);
        }
        if name == "fixed" {
            return self.fixed(arguments, span);
        }
        let Some(function) = Function::named(name) else { return unknown_function(name, span, self.problems()) };
        let values = all(arguments.iter().map(|argument| self.resolve(argument)))?;
        match (name, values.len()) {
            (_, given) if given == function.arguments => Some(Expr::Call(function, values.into())),
            ("min" | "max", 3..) => values.into_iter().reduce(|a, b| Expr::Call(function, [a, b].into())),
            (_, given) => {
                let wanted = ["no arguments", "1 argument", "2 arguments", "3 arguments"][function.arguments];
                let problem = self.problems().error(span, format!("`{name}` takes {wanted}, but is given {given}"));
                if name == "log" {
                    problem.help("for another base, write `log(x) / log(base)`");
                }
                None
            }
        }
    }

    /// `fixed(x)`: the integer that a shader gets for a value that has `fixed_point`.
    fn fixed(&mut self, arguments: &[Term], span: Span) -> Option<Expr> {
        const USAGE: &str = "`fixed` takes one uniform or field that has `fixed_point`";
        let [argument] = arguments else { return self.problems().error(span, USAGE).none() };
        let value = self.typed(argument)?;
        match value.variable.and_then(|variable| variable.fixed_point) {
            Some(fixed) => Some(value.expr.in_fixed_point(fixed)),
            None => self.problems().error(argument.span, USAGE).none(),
        }
    }

    /// Only readback fields are remembered from the start, so anything else that changes would have its value of now.
    fn start(&mut self, arguments: &[Term], span: Span) -> Option<Expr> {
        let values = all(arguments.iter().map(|argument| self.resolve(argument)))?;
        let reads_field = |value: &Expr| value.any_var(|var| matches!(var, Var::External(External::Field { .. })));
        let value = match &values[..] {
            [value] if reads_field(value) => value,
            _ => return self.problems().error(span, "`start` takes one value that uses a readback field").none(),
        };
        let help = "put only fields inside `start`, as in `start(stats.total) + tick`";
        let changes = |var: &Var| match var {
            Var::Builtin(builtin, _) => !matches!(builtin, Builtin::Seed | Builtin::SoftwareAdapter),
            _ => false,
        };
        if value.any_var(changes) {
            let message = "`start` remembers only readback fields, so a builtin in it would have its present value";
            return self.problems().error(span, message).help(help).none();
        }
        if value.any_var(|var| matches!(var, Var::Uniform(..))) {
            let message = "`start` remembers only readback fields, so a uniform in it has its present value";
            self.problems().warning(span, message).help(help);
        }
        Some(at_start(value))
    }

    /// The value of a uniform, or of the component that `path` picks.
    fn uniform(&mut self, id: UniformId, variable: &Variable, path: &FieldPath, span: Span) -> Option<Typed> {
        let lane = self.lane(path, variable.width(), span)?;
        Some(Typed::of_variable(Expr::Var(Var::Uniform(id, lane)), variable))
    }

    /// The value of a builtin, or of the component that `path` picks.
    fn builtin(&mut self, builtin: Builtin, path: &FieldPath, span: Span) -> Option<Expr> {
        let width = builtin.width();
        Some(Expr::Var(Var::Builtin(builtin, self.lane(path, width, span)?)))
    }

    /// Which component `path` picks from a value that has `width` of them.
    fn lane(&mut self, path: &FieldPath, width: usize, span: Span) -> Option<usize> {
        let lane = match &path.parts[..] {
            [] if width == 1 => return Some(0),
            [Part::Field(name)] => layout::lane(name),
            [Part::Index(index)] => Some(*index as usize),
            _ => None,
        };
        lane.filter(|&lane| lane < width && width > 1).or_else(|| {
            let root = &path.root;
            let message = match width {
                1 => format!("`{root}` is one number, with no components"),
                _ => format!("`{root}` has {width} components; pick one, as in `{root}.x`"),
            };
            self.problems().error(span, message).none()
        })
    }
}

/// Functions with near names mean different things, so a suggestion always says what it would give.
fn unknown_function(name: &str, span: Span, problems: &mut Problems) -> Option<Expr> {
    let problem = problems.error(span, format!("unknown function `{name}`"));
    if let Some(equivalent) = functions::equivalent(name) {
        return problem.help(format!("write `{equivalent}`")).none();
    }
    if ["sum", "mean", "average", "all", "any"].contains(&name) {
        return problem.help("an expression reads single fields; have a pass work that out into one").none();
    }
    let functions = FUNCTIONS.iter().map(|function| function.name);
    let known: Vec<_> =
        functions.chain(MEASURES.map(|(measure, _)| measure)).chain(["start", "has", "fixed"]).collect();
    let is_inverse = ["asin", "acos", "atan", "atan2"].contains(&name);
    let near = if is_inverse { None } else { nearest(name, known.iter().copied()) };
    let help = match (near, near.and_then(Function::named)) {
        (_, Some(function)) => format!("did you mean `{}`, {}?", function.name, function.meaning),
        (Some("start"), _) => "did you mean `start`, a field's value just after `init`?".into(),
        (Some("has"), _) => "did you mean `has`, which tests for a tag?".into(),
        (Some("fixed"), _) => "did you mean `fixed`, a value's fixed-point form?".into(),
        (Some(measure), _) => format!("did you mean `{measure}`, which measures a resource?"),
        (None, _) => format!("the functions are {}; a shader can work out anything else", known.join(", ")),
    };
    problem.help(help).none()
}

/// The same expression over the readback fields as they were just after `init`.
fn at_start(expr: &Expr) -> Expr {
    match expr {
        Expr::Var(Var::External(field)) => {
            let mut field = field.clone();
            if let External::Field { start, .. } = &mut field {
                *start = true;
            }
            Expr::Var(Var::External(field))
        }
        Expr::Computed(definition) => at_start(&definition.expr),
        Expr::Binary(operator, sides) => Expr::binary(*operator, at_start(&sides[0]), at_start(&sides[1])),
        Expr::Call(function, arguments) => Expr::Call(function, arguments.iter().map(at_start).collect()),
        Expr::Number(_) | Expr::WideInteger(_) | Expr::Var(_) => expr.clone(),
    }
}
