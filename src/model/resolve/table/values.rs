//! The values of one row or rule: checking those that are written, and adding defaults and `Computed` fields.

use super::Reader;
use super::schema::Holder;
use crate::model::table::{Column, NO_ROW, OTHER, Record, THIS};
use crate::model::{Expr, External, ValueType, Var};
use crate::source::Span;
use crate::syntax::expr::Operator;
use crate::syntax::node::{Kind, Spanned};
use crate::syntax::read::Fields;
use crate::syntax::value::Value;

/// What a row or rule says itself, by column.
pub type Written = Vec<Option<Spanned<Value>>>;

/// The fields that a row or rule may have: the `builtin` ones, and those of its schema that are not computed.
pub fn field_names<'a>(builtin: &[&'a str], columns: &'a [Column]) -> Vec<&'a str> {
    let declared = columns.iter().filter(|column| column.formula().is_none());
    let mut names: Vec<_> = builtin.iter().copied().filter(|name| !declares(columns, name)).collect();
    names.extend(declared.map(|column| column.name.as_str()));
    names
}

/// A schema's own field takes the place of a built-in one of the same name.
pub fn declares(columns: &[Column], name: &str) -> bool {
    columns.iter().any(|column| column.name == name)
}

/// The values in `fields`, not yet checked against their types.
pub fn read_written(fields: &mut Fields, columns: &[Column]) -> Written {
    let mut written = Vec::new();
    for column in columns {
        let value = match fields.raw(&column.name) {
            _ if !column.is_written() => None,
            Some(node) if column.optional && matches!(node.kind, Kind::None) => {
                Some(Spanned { value: NO_ROW.into(), span: node.span })
            }
            _ => fields.optional(&column.name),
        };
        written.push(value);
    }
    written
}

impl Reader<'_> {
    /// Puts each value in its canonical form. One that does not fit is reported, and becomes zero.
    pub(super) fn check_all(&mut self, columns: &[Column], written: &mut Written, holder: Holder) {
        let takes_new_tags = holder == Holder::Row && !self.table().rule_sets.is_empty();
        for (column, given) in columns.iter().zip(written) {
            let Some(given) = given else { continue };
            given.value = if takes_new_tags && column.is_tags() {
                tag_list(&given.value)
            } else {
                self.check(column, given, holder).unwrap_or_else(|| column.variable.zero(self.tables))
            };
        }
    }

    pub(super) fn check(&mut self, column: &Column, given: &Spanned<Value>, holder: Holder) -> Option<Value> {
        let ValueType::Row(table) = column.variable.ty else {
            return match column.variable.check(&given.value, self.tables) {
                Ok(value) => Some(value),
                Err(cause) => self.problems.error(given.span, format!("`{}`: {cause}", column.name)).none(),
            };
        };
        let name = as_name(&given.value);
        let is_known = match name.as_str() {
            THIS => table == self.id,
            OTHER => table == self.id && holder == Holder::Rule,
            NO_ROW => column.optional,
            name => self.tables[table].live_id(name).is_some(),
        };
        if !is_known {
            let problem = self.problems.unknown(given.span, "row", &name, self.tables[table].live_names());
            return problem.here(format!("in `{}`", column.name)).none();
        }
        self.refer_to_row(table, &name, given.span);
        Some(name.into())
    }

    /// Adds defaults. With no `span` to blame, a missing value is zero and no error.
    pub(super) fn with_defaults(
        &mut self,
        columns: &[Column],
        given: Vec<Option<Value>>,
        owner: &str,
        span: Option<Span>,
    ) -> Vec<Value> {
        let mut values = Vec::with_capacity(columns.len());
        for (column, given) in columns.iter().zip(given) {
            let value = given.or_else(|| column.default.clone());
            if let (None, true, Some(span)) = (&value, column.is_written(), span) {
                let message = format!("{owner} needs the field `{}`", column.name);
                self.problems.error(span, message).also(column.span, "declared here");
            }
            values.push(value.unwrap_or_else(|| column.variable.zero(self.tables)));
        }
        values
    }

    /// Reports a `Computed` or `Packed` field that has come out as no number. `owner` names the row or the rule.
    pub(super) fn report_not_finite(
        &mut self,
        column: &Column,
        columns: &[Column],
        record: &Record,
        owner: &str,
        span: Span,
    ) {
        if let Some((part, value)) = record.misfit(column, columns, self.env) {
            let [low, high] = part.range.limits();
            let message = format!("`{}` is {value} for {owner}, which does not fit in `{}`", part.name, column.name);
            self.problems
                .error(span, message)
                .also(part.span, format!("this takes whole numbers from {low} to {high}"));
            return;
        }
        let value = record.lanes(column)[0];
        let message = format!("`{}` comes out as {value} for {owner}", column.name);
        let problem = self.problems.error(span, message).also(column.span, "declared here");
        if !column.variable.doc.is_empty() {
            problem.help(format!("`{}`: {}", column.name, column.variable.doc));
        }
    }

    /// Warns of each value that was written, is not the default, and has no effect.
    pub(super) fn warn_of_idle_fields(&mut self, columns: &[Column], written: &Written, record: &Record, owner: &str) {
        for (index, (column, given)) in columns.iter().zip(written).enumerate() {
            let Some(given) = given else { continue };
            if Some(&given.value) == column.default.as_ref() {
                continue;
            }
            let name = &column.name;
            if let Some(need) = column.needs.iter().find(|need| !record.satisfies(&need.test, columns, self.env)) {
                self.problems.warning(given.span, format!("`{name}` has no effect in {owner}")).help(&need.hint);
            } else if vanishes_in_fixed_point(column, record) {
                let message = format!("`{name}` is so small that its `fixed_point` rounds it to 0");
                self.problems.warning(given.span, message).also(column.span, "rounded here");
            } else if let Some(rounded) = rounded_away(index, columns, record) {
                let message = format!("`{name}` is so small that `{}` rounds it to 0", rounded.name);
                self.problems.warning(given.span, message).also(rounded.span, "rounded here");
            }
        }
    }
}

/// A bare word or a string; anything else as it was written.
fn as_name(value: &Value) -> String {
    match value {
        Value::Text(text) => text.clone(),
        other => other.to_string(),
    }
}

/// A value for a `Tags` field as a list of names, whether or not the schema lists them.
pub fn tag_list(value: &Value) -> Value {
    let tags = match value {
        Value::List(tags) => tags.as_slice(),
        lone => std::slice::from_ref(lone),
    };
    Value::List(tags.iter().map(|tag| as_name(tag).into()).collect())
}

/// Whether the field is not zero, though all of its fixed-point form is.
fn vanishes_in_fixed_point(column: &Column, record: &Record) -> bool {
    let Some(fixed) = column.variable.fixed_point else { return false };
    let lanes = record.lanes(column);
    fixed.offset == 0.0 && lanes.iter().any(|&lane| lane != 0.0) && lanes.iter().all(|&lane| fixed.encode(lane) == 0.0)
}

/// A `Computed` field of the form `round(x * scale)` that is zero although `x`, the `F32` at `index`, is not.
fn rounded_away<'a>(index: usize, columns: &'a [Column], record: &Record) -> Option<&'a Column> {
    let column = &columns[index];
    if column.variable.ty != ValueType::F32 || record.lanes(column)[0] == 0.0 {
        return None;
    }
    let rounds_it = |computed: &&Column| match computed.formula().map(|formula| &formula.expr) {
        Some(Expr::Call(function, arguments)) => function.name == "round" && is_scaled(&arguments[0], index),
        _ => false,
    };
    let roundings: Vec<_> = columns.iter().filter(rounds_it).collect();
    let survives = roundings.iter().any(|computed| record.lanes(computed)[0] != 0.0);
    if survives { None } else { roundings.first().copied() }
}

/// Whether `expr` is the column at `index`, multiplied or divided by numbers.
fn is_scaled(expr: &Expr, index: usize) -> bool {
    match expr {
        Expr::Var(Var::External(External::Column(column, _))) => *column == index,
        Expr::Binary(operator, sides) => match (operator, &**sides) {
            (Operator::Multiply | Operator::Divide, [scaled, Expr::Number(_)]) => is_scaled(scaled, index),
            (Operator::Multiply, [Expr::Number(_), scaled]) => is_scaled(scaled, index),
            _ => false,
        },
        _ => false,
    }
}
