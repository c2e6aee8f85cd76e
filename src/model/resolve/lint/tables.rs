//! Warns of what the rows say and no shader ever sees. That is known only once every pass has been bound.

use crate::diagnostic::Problems;
use crate::ids::IdSlice;
use crate::model::resolve::bind::{TablePart, TableUsage};
use crate::model::resolve::table::LaterRule;
use crate::model::table::{Column, Record};
use crate::model::{External, Formula, Table, TableId, ValueType, Var};
use crate::source::Span;

pub fn unused_table_data(
    tables: &IdSlice<TableId, Table>,
    later_rules: &[LaterRule],
    usage: &TableUsage,
    problems: &mut Problems,
) {
    // A shader with errors may be the one that reads it.
    if problems.errors() > 0 {
        return;
    }
    for rule in later_rules {
        let part = TablePart { table: rule.table, set: Some(rule.set) };
        if usage.bound.contains(&part) && !usage.walked.contains(&part) {
            problems
                .warning(rule.span, "the rule never applies: the shaders take only the first rule for a pair")
                .also(rule.first, "this one comes first")
                .help("a shader reaches the later rules through a field `next: u32` in its struct");
        }
    }
    for id in (0..tables.len()).map(TableId) {
        // A table that no shader binds is there for its names, or is not finished yet.
        if usage.bound.iter().any(|part| part.table == id) {
            warn_of_unread_fields(id, tables, usage, problems);
            warn_of_unread_rules(id, tables, usage, problems);
        }
    }
}

fn warn_of_unread_fields(id: TableId, tables: &IdSlice<TableId, Table>, usage: &TableUsage, problems: &mut Problems) {
    let table = &tables[id];
    let read = columns_read(TablePart { table: id, set: None }, &table.columns, None, usage);
    let swatch = table.columns.iter().position(|column| column.variable.ty == ValueType::Color);
    for (index, column) in table.columns.iter().enumerate() {
        let serves_rules = column.is_tags() && !table.rule_sets.is_empty();
        if read[index] || !column.is_written() || serves_rules || swatch == Some(index) {
            continue;
        }
        let setter = table.rows.iter().find(|row| row.span.is_some() && is_set(column, &row.record, tables));
        if let Some(row) = setter {
            warn_of_unread(column, row.span, problems);
        }
    }
}

fn warn_of_unread_rules(id: TableId, tables: &IdSlice<TableId, Table>, usage: &TableUsage, problems: &mut Problems) {
    let table = &tables[id];
    for (set_index, set) in table.rule_sets.iter().enumerate() {
        let part = TablePart { table: id, set: Some(set_index) };
        let rules = || table.rows.iter().flat_map(|row| &row.rules[set_index].rules);
        if !usage.bound.contains(&part) {
            if let Some(rule) = rules().next() {
                let message = format!("no shader reads `{}.{}`, so its rules have no effect", table.name, set.name);
                problems.warning(rule.span, message).also(table.span, "declared here");
            }
            continue;
        }
        let read = columns_read(part, &set.columns, set.falls_through.as_ref(), usage);
        for (column, read) in set.columns.iter().zip(read) {
            if !read
                && column.is_written()
                && let Some(rule) = rules().find(|rule| is_set(column, &rule.record, tables))
            {
                warn_of_unread(column, Some(rule.span), problems);
            }
        }
    }
}

fn warn_of_unread(column: &Column, set_at: Option<Span>, problems: &mut Problems) {
    problems
        .warning(column.span, format!("no shader reads the field `{}`, so its values have no effect", column.name))
        .also(set_at, "given a value here")
        .help("declare it in the shader's struct, or use it in a `Computed` field that is declared there");
}

/// Whether the record has something other than the column's default.
fn is_set(column: &Column, record: &Record, tables: &IdSlice<TableId, Table>) -> bool {
    let Some(default) = &column.default else { return true };
    // `This` and `Other` have NaN for an id, and are told apart by the lane after it.
    let defaults = Record::lanes_of(column, default, tables);
    defaults.iter().zip(record.lanes(column)).any(|(default, value)| !default.is_nan() && default != value)
}

/// By column: whether a shader or `test` reads it, itself or through `Computed` fields.
fn columns_read(part: TablePart, columns: &[Column], test: Option<&Formula>, usage: &TableUsage) -> Vec<bool> {
    let mark_inputs = |formula: Option<&Formula>, read: &mut [bool]| {
        for var in formula.iter().flat_map(|formula| formula.expr.vars()) {
            if let Var::External(External::Column(input, _)) = var {
                read[*input] = true;
            }
        }
    };
    let mut read: Vec<bool> = (0..columns.len()).map(|index| usage.read.contains(&(part, index))).collect();
    mark_inputs(test, &mut read);
    // A `Computed` field uses only those above it, so one sweep upwards finds them all.
    for (index, column) in columns.iter().enumerate().rev() {
        if read[index] {
            mark_inputs(column.formula(), &mut read);
        }
    }
    read
}
