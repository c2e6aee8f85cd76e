//! Expressions that come from outside the files, such as `--measure`. They are resolved against a finished model.

use super::constants;
use super::names::{Names, Typed};
use crate::diagnostic::{Problems, unknown};
use crate::ids::IdSlice;
use crate::layout::{Layout, Region, Scalar};
use crate::model::resolve::usage::Usage;
use crate::model::{
    Builtin, Expr, External, Formula, Measure, Model, Reading, ResourceId, SCREEN, Table, TableId, Var,
};
use crate::source::Span;
use crate::syntax::expr::Term;
use crate::syntax::field_path::{FieldPath, Part};

/// The error says what is wrong in words alone, since the text is in no file.
pub fn resolve_reading(model: &Model, text: &str) -> Result<Reading, String> {
    let mut problems = Problems::default();
    let span = model.resources[SCREEN].span;
    let term = Term::parse(text, span, None, &mut problems);
    match term.and_then(|term| InModel { model, problems: &mut problems }.resolve(&term)) {
        Some(expr) => Ok(Reading { text: text.into(), formula: Formula { expr, span } }),
        None => Err(problems.summary()),
    }
}

/// The names of a finished model, each of which is spelled in full.
struct InModel<'a> {
    model: &'a Model,
    problems: &'a mut Problems,
}

impl Names for InModel<'_> {
    fn problems(&mut self) -> &mut Problems {
        self.problems
    }

    fn tables(&self) -> &IdSlice<TableId, Table> {
        &self.model.tables
    }

    fn refer(&mut self, _used: Span, _declared: Span) {}

    fn path(&mut self, path: &FieldPath, span: Span) -> Option<Typed> {
        let model = self.model;
        let no_uniform = match model.uniform(&path.root) {
            Ok(id) => return self.uniform(id, &model.uniforms[id].variable, path, span),
            Err(message) => message,
        };
        if let Some(computed) = model.computed.get(&path.root) {
            self.lane(path, 1, span)?;
            return Some(Typed::plain(computed.expr.clone()));
        }
        let is_taken = || model.resource(&path.root).is_ok() || constants::find(path, &model.consts).is_some();
        if let Some(builtin) = Builtin::named(&path.root)
            && (Builtin::is_reserved(&path.root) || !is_taken())
        {
            return self.builtin(builtin, path, span).map(Typed::plain);
        }
        let no_resource = match model.resource(&path.root) {
            Ok(buffer) => return readback_field(model, buffer, path, span, self.problems),
            Err(message) => message,
        };
        if let Some(constant) = constants::find(path, &model.consts) {
            return constant.value(span, &mut Usage::default(), self.problems).map(Typed::plain);
        }
        self.problems.error(span, if path.parts.is_empty() { no_uniform } else { no_resource }).none()
    }

    fn has_variable(&mut self, name: &str) -> bool {
        self.model.uniform(name).is_ok() || self.model.computed.contains_key(name) || self.model.resource(name).is_ok()
    }

    fn measure(&mut self, name: &str, measure: Measure, span: Span) -> Option<Expr> {
        match self.model.resource(name) {
            Ok(id) => Some(Expr::Var(Var::Measure(id, measure))),
            Err(message) => self.problems.error(span, message).none(),
        }
    }
}

/// The one number that `path` picks from a readback buffer, which may be a bit field. The buffer must have been measured.
pub fn readback_field(
    model: &Model,
    buffer: ResourceId,
    path: &FieldPath,
    span: Span,
    problems: &mut Problems,
) -> Option<Typed> {
    let resource = &model.resources[buffer];
    if !resource.readback {
        let problem = problems.error(span, format!("`{}` does not come to the CPU", path.root));
        return problem.also(resource.span, "declared here").help("it must be a buffer with `readback: true`").none();
    }
    let parts: Result<Vec<_>, _> = path.parts.iter().map(|part| with_row_id(part, &model.tables)).collect();
    let parts = match parts {
        Ok(parts) => parts,
        Err(cause) => return problems.error(span, cause).none(),
    };
    let count = model.env.shapes[buffer].count();
    let number = |name: String, offset, scalar| {
        Expr::Var(Var::External(External::Field { name, buffer, offset, scalar, start: false }))
    };

    if let [to_word @ .., Part::Field(name)] = &parts[..]
        && let Ok(Region { layout: Layout::Scalar(Scalar::U32), offset, repeats: None }) =
            resource.layout.select(to_word, count)
        && let Some(word) = resource.packed_word_at(offset)
    {
        let Some(field) = word.layout.field(name) else {
            return problems
                .unknown(span, "bit field", name, word.layout.fields.iter().map(|field| &field.name))
                .none();
        };
        let word_path = FieldPath { root: path.root.clone(), parts: path.parts[..to_word.len()].to_vec() };
        let value = field.extracted_from(number(word_path.to_string(), offset, Scalar::U32));
        return Some(Typed::of_variable(value, &field.variable));
    }
    match resource.layout.select(&parts, count) {
        Ok(Region { layout: Layout::Scalar(scalar), offset, repeats: None }) => {
            Some(Typed::plain(number(path.to_string(), offset, scalar)))
        }
        Ok(_) => {
            let problem = problems.error(span, format!("`{path}` is not a single number"));
            problem.help(format!("pick one, as in `{path}.field` or `{path}[0]`")).none()
        }
        Err(cause) => problems.error(span, cause).none(),
    }
}

/// Turns a row's name into its id. Where several tables have the name, it is written `table.row`.
fn with_row_id(part: &Part, tables: &IdSlice<TableId, Table>) -> Result<Part, String> {
    let Part::Row(name) = part else { return Ok(part.clone()) };
    let mut matches = Vec::new();
    for table in tables {
        let unqualified = name.strip_prefix(&table.name).and_then(|rest| rest.strip_prefix('.'));
        if let Some(id) = table.live_id(unqualified.unwrap_or(name)) {
            matches.push((table, id));
        }
    }
    match matches[..] {
        [] => Err(unknown("row", name, tables.iter().flat_map(Table::live_names))),
        [(_, id)] => Ok(Part::Index(id as u32)),
        [(table, _), ..] => Err(format!("several tables have a row `{name}`; write `'{}.{name}'`", table.name)),
    }
}
