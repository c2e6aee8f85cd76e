//! Whole vectors and matrices in `set`: one of a uniform or a builtin, or a product of matrices.

use super::Site;
use crate::diagnostic::all;
use crate::limits;
use crate::model::resolve::resolver::Resolver;
use crate::model::resolve::scope::FoundUniform;
use crate::model::{Builtin, Expr, Formula};
use crate::syntax::expr::{Operator, Term, TermKind};
use crate::syntax::field_path::{FieldPath, Part};

const MATRIX_FUNCTIONS: [&str; 5] = ["translate", "scale", "rotate_x", "rotate_y", "rotate_z"];

/// Column by column.
type Matrix = [Expr; 16];

impl Resolver<'_> {
    /// Whether the term is meant as a value of `width` numbers.
    pub fn is_whole_value(&mut self, term: &Term, width: usize, site: Site) -> bool {
        match &term.kind {
            TermKind::Binary(Operator::Multiply, _) | TermKind::Call(..) => width == 16,
            _ => self.width_of(term, site) == Some(width),
        }
    }

    /// The numbers of a term for which [`Self::is_whole_value`] holds.
    pub fn whole_value(&mut self, term: &Term, width: usize, site: Site) -> Option<Vec<Formula>> {
        let lanes = if width == 16 { self.product(term, site)?.into() } else { self.lanes(term, width, site)? };
        Some(lanes.into_iter().map(|expr| Formula { expr, span: term.span }).collect())
    }

    /// If it is the name of a uniform or a builtin.
    fn width_of(&mut self, term: &Term, site: Site) -> Option<usize> {
        let name = bare_name(term)?;
        match self.find_uniform(site.scope, name, term.span) {
            Some(FoundUniform::Plain(id)) => Some(self.model.uniforms[id].variable.width()),
            Some(_) => None,
            None => Builtin::named(name).map(Builtin::width),
        }
    }

    fn lanes(&mut self, term: &Term, width: usize, site: Site) -> Option<Vec<Expr>> {
        let root = bare_name(term)?;
        let lane = |index: usize| {
            let kind = TermKind::Path(FieldPath { root: root.into(), parts: vec![Part::Index(index as u32)] });
            Some(self.formula(&Term { kind, ..term.clone() }, site)?.expr)
        };
        (0..width).map(lane).collect()
    }

    fn product(&mut self, term: &Term, site: Site) -> Option<Matrix> {
        let mut factors = Vec::new();
        collect_factors(term, &mut factors);
        // Each factor may make the expressions four times as long.
        if factors.len() > limits::MATRIX_FACTORS {
            let message = format!("this has more matrices than the limit of {}", limits::MATRIX_FACTORS);
            return self.problems.error(term.span, message).help("work it out in a shader").none();
        }
        all(factors.into_iter().map(|factor| self.matrix(factor, site)))?.into_iter().reduce(multiply)
    }

    fn matrix(&mut self, term: &Term, site: Site) -> Option<Matrix> {
        if self.width_of(term, site) == Some(16) {
            return self.lanes(term, 16, site)?.try_into().ok();
        }
        let (function, arguments) = match &term.kind {
            TermKind::Call(function, arguments) if MATRIX_FUNCTIONS.contains(&&**function) => (function, arguments),
            _ => {
                let help = format!("name a `Mat4` or one of the camera's, or call {}", MATRIX_FUNCTIONS.join(", "));
                return self.problems.error(term.span, format!("`{term}` is not a matrix")).help(help).none();
            }
        };
        let values: Vec<_> = self.formulas(arguments, site)?.into_iter().map(|formula| formula.expr).collect();
        let mut matrix: Matrix = std::array::from_fn(|index| Expr::Number(f64::from(index % 5 == 0)));
        match (&**function, &values[..]) {
            ("translate", [_, _, _]) => matrix[12..15].clone_from_slice(&values),
            ("scale", [_] | [_, _, _]) => {
                for axis in 0..3 {
                    matrix[5 * axis] = values[axis % values.len()].clone();
                }
            }
            ("rotate_x", [angle]) => rotate(&mut matrix, 1, 2, angle),
            ("rotate_y", [angle]) => rotate(&mut matrix, 2, 0, angle),
            ("rotate_z", [angle]) => rotate(&mut matrix, 0, 1, angle),
            _ => {
                let wanted = match &**function {
                    "translate" => "x, y and z",
                    "scale" => "one factor, or one for each axis",
                    _ => "an angle in radians",
                };
                return self.problems.error(term.span, format!("`{function}` takes {wanted}")).none();
            }
        }
        Some(matrix)
    }
}

fn bare_name(term: &Term) -> Option<&str> {
    match &term.kind {
        TermKind::Path(path) if path.parts.is_empty() => Some(&path.root),
        TermKind::Quoted(name) => Some(name),
        _ => None,
    }
}

fn collect_factors<'t>(term: &'t Term, factors: &mut Vec<&'t Term>) {
    let TermKind::Binary(Operator::Multiply, sides) = &term.kind else { return factors.push(term) };
    for side in sides.iter() {
        collect_factors(side, factors);
    }
}

/// Makes an identity turn the axis `from` towards the axis `to`.
fn rotate(matrix: &mut Matrix, from: usize, to: usize, angle: &Expr) {
    let [sine, cosine] = ["sin", "cos"].map(|function| Expr::call(function, vec![angle.clone()]));
    matrix[5 * from] = cosine.clone();
    matrix[5 * to] = cosine;
    matrix[4 * from + to] = sine.clone();
    matrix[4 * to + from] = Expr::binary(Operator::Subtract, Expr::Number(0.0), sine);
}

fn multiply(left: Matrix, right: Matrix) -> Matrix {
    std::array::from_fn(|index| {
        let column = index / 4;
        let row = index % 4;
        let product = |inner: usize| match (&left[4 * inner + row], &right[4 * column + inner]) {
            (Expr::Number(0.0), _) | (_, Expr::Number(0.0)) => None,
            (Expr::Number(1.0), other) | (other, Expr::Number(1.0)) => Some(other.clone()),
            (a, b) => Some(Expr::binary(Operator::Multiply, a.clone(), b.clone())),
        };
        (0..4).filter_map(product).reduce(|a, b| Expr::binary(Operator::Add, a, b)).unwrap_or(Expr::Number(0.0))
    })
}
