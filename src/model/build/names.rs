//! Turns a term into an expression, asking whoever knows what its names mean.

use crate::diagnostic::{Problems, all};
use crate::layout;
use crate::model::expr::FUNCTIONS;
use crate::model::{Expr, Measure, Outside, Table, Var, Variable};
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

/// The names of one kind of expression. The structure of expressions is the same for all kinds.
pub trait Names {
    fn problems(&mut self) -> &mut Problems;
    fn tables(&self) -> &[Table];
    /// The value, and its type if it has one, against which a quoted name beside it is looked up.
    fn path(&mut self, path: &FieldPath, span: Span) -> Option<(Expr, Option<Variable>)>;
    fn measure(&mut self, name: &str, measure: Measure, span: Span) -> Option<Expr>;

    fn resolve(&mut self, term: &Term) -> Option<Expr> {
        match &term.kind {
            TermKind::Number(value) => Some(Expr::Number(*value)),
            TermKind::Path(path) => Some(self.path(path, term.span)?.0),
            TermKind::Quoted(name) => {
                Some(self.path(&FieldPath { root: name.clone(), parts: Vec::new() }, term.span)?.0)
            }
            TermKind::Call(name, arguments) => self.call(name, arguments, term.span),
            TermKind::Binary(operator, sides) => {
                let compares = matches!(operator, Operator::Equal | Operator::NotEqual);
                for (named, quoted) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
                    if let (true, TermKind::Path(path), TermKind::Quoted(option)) =
                        (compares, &named.kind, &quoted.kind)
                    {
                        let (value, variable) = self.path(path, named.span)?;
                        return Some(Expr::binary(*operator, value, self.option(path, variable, option, quoted.span)?));
                    }
                }
                let (left, right) = (self.resolve(&sides[0]), self.resolve(&sides[1]));
                Some(Expr::binary(*operator, left?, right?))
            }
        }
    }

    fn option(&mut self, path: &FieldPath, variable: Option<Variable>, option: &str, span: Span) -> Option<Expr> {
        let Some(variable) = variable.filter(|it| !it.options(self.tables()).is_empty()) else {
            return self.problems().error(span, format!("`{path}` is a number, and has no option `{option}`")).none();
        };
        variable.number_of(option, self.tables()).map(Expr::Number).or_else(|| {
            let known: Vec<String> = variable.options(self.tables()).into_iter().cloned().collect();
            self.problems().unknown(span, "option", option, known).none()
        })
    }

    fn call(&mut self, name: &str, arguments: &[Term], span: Span) -> Option<Expr> {
        if let Some((_, measure)) = MEASURES.iter().find(|(known, _)| *known == name) {
            return match arguments {
                [Term { kind: TermKind::Quoted(name), span }] => self.measure(name, *measure, *span),
                [Term { kind: TermKind::Path(path), span }] => self.measure(&path.to_string(), *measure, *span),
                _ => self.problems().error(span, format!("`{name}` takes the name of a resource")).none(),
            };
        }
        let mut values = all(arguments.iter().map(|argument| self.resolve(argument)))?;
        let function = FUNCTIONS.iter().find(|function| function.name == name);
        match (function, name, values.len()) {
            (Some(function), _, given) if given == function.arguments => Some(Expr::Call(function, values)),
            (Some(function), "min" | "max", 3..) => values.into_iter().reduce(|a, b| Expr::Call(function, vec![a, b])),
            (None, "start", 1) if at_start(&mut values[0]) => values.pop(),
            (None, "start", _) => {
                self.problems().error(span, "`start` takes one value that uses a readback field").none()
            }
            (Some(function), _, given) => {
                let message = format!("`{name}` takes {} arguments, but is given {given}", function.arguments);
                self.problems().error(span, message).none()
            }
            (None, ..) => {
                let known = FUNCTIONS.iter().map(|it| it.name).chain(MEASURES.map(|it| it.0)).chain(["start"]);
                self.problems().unknown(span, "function", name, known).none()
            }
        }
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

/// Makes its readback fields the ones just after `init`, and says whether there were any.
fn at_start(expr: &mut Expr) -> bool {
    match expr {
        Expr::Var(Var::Outside(Outside::Field { start, .. })) => {
            *start = true;
            true
        }
        Expr::Binary(_, sides) => at_start(&mut sides[0]) | at_start(&mut sides[1]),
        Expr::Call(_, arguments) => arguments.iter_mut().map(at_start).filter(|&found| found).count() > 0,
        _ => false,
    }
}
