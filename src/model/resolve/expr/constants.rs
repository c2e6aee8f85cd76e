//! `pi`, and the `const`s of WGSL files. Every other meaning of a name comes before these.

use std::sync::Arc;

use crate::diagnostic::Problems;
use crate::model::Expr;
use crate::model::resolve::usage::Usage;
use crate::shader::Consts;
use crate::source::Span;
use crate::syntax::field_path::FieldPath;

pub enum Constant<'a> {
    Pi,
    /// With each file that has it, and where it is declared there.
    Wgsl(&'a FieldPath, Vec<(&'a Consts, Span)>),
}

/// The constant that `path` names, or picks a part of.
pub fn find<'a>(path: &'a FieldPath, files: &'a [Arc<Consts>]) -> Option<Constant<'a>> {
    if path.root == "pi" && path.parts.is_empty() {
        return Some(Constant::Pi);
    }
    let declarations: Vec<_> = files.iter().filter_map(|file| Some((&**file, file.span(&path.root)?))).collect();
    if declarations.is_empty() { None } else { Some(Constant::Wgsl(path, declarations)) }
}

/// For suggestions.
pub fn names(files: &[Arc<Consts>]) -> Vec<String> {
    let mut names: Vec<String> = files.iter().flat_map(|file| file.names()).cloned().collect();
    names.sort();
    names.insert(0, "pi".into());
    names
}

impl Constant<'_> {
    /// `used` is where the expression names it.
    pub fn value(self, used: Span, usage: &mut Usage, problems: &mut Problems) -> Option<Expr> {
        let Self::Wgsl(path, declarations) = self else { return Some(Expr::Number(std::f64::consts::PI)) };
        let mut first: Option<(f64, Span)> = None;
        for (file, declared) in declarations {
            usage.consts.insert(declared);
            usage.references.add(used, declared);
            let value = match file.value(&path.to_string()) {
                Ok(value) => value,
                Err(cause) => {
                    let problem = problems.error(used, format!("the const `{path}` {cause}"));
                    problem.also(declared, "declared here");
                    return problem
                        .help("an expression takes one number, such as `TILE`, `TILE.x` or `TILE[0]`")
                        .none();
                }
            };
            let (first_value, first_span) = *first.get_or_insert((value, declared));
            if value != first_value {
                let problem = problems.error(used, format!("two files give the const `{path}` different values"));
                problem.also(first_span, format!("here it is {first_value}"));
                return problem.also(declared, format!("here it is {value}")).none();
            }
        }
        first.map(|(value, _)| Expr::Number(value))
    }
}
