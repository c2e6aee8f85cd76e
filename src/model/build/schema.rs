//! A table's columns.

use super::Builder;
use super::scope::{Entity, ScopeId};
use crate::limits;
use crate::model::table::{Column, OTHER, RuleSet, THIS};
use crate::model::{Table, TableId, ValueType, Variable};
use crate::syntax::node::{Name, Spanned};
use crate::syntax::read::Entries;
use crate::syntax::value::Value;
use crate::syntax::variable::{FieldDecl, TableDecl};

/// Whether values are for a row or for one of its rules.
#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    Row,
    Rule,
}

impl Holder {
    /// The fields that it has besides its schema's.
    pub fn own_fields(self) -> &'static [&'static str] {
        if self == Self::Row { &["name", "like"] } else { &["with"] }
    }
}

impl Builder<'_> {
    pub fn declare_table(&mut self, scope: ScopeId, name: &Name, decl: &TableDecl) -> TableId {
        let has_rules = decl.fields.good().any(|(_, field)| matches!(field, FieldDecl::Rules(_)));
        let limit = if has_rules { limits::RULE_TABLE_ROWS } else { limits::TABLE_ROWS };
        if let Some(max) = decl.max.as_ref().filter(|max| !(1..=limit).contains(&max.value)) {
            self.problems.error(max.span, format!("`max` must be from 1 to the limit of {limit}"));
        }
        let max = decl.max.as_ref().map_or(256, |max| max.value.clamp(1, limit)) as usize;
        let (columns, rule_sets, rows, ids) = Default::default();
        let name = self.qualified(scope, name);
        self.model.tables.push(Table { name: name.value, span: name.span, max, columns, rule_sets, rows, ids });
        TableId(self.model.tables.len() - 1)
    }

    /// Names come first for all tables, since any field may refer to a row of any table.
    pub fn load_tables(&mut self) {
        let mut tables = Vec::new();
        for (index, scope) in self.scopes.iter().enumerate() {
            for (name, decl) in scope.decl.tables.good() {
                if let Some(&Entity::Table(id)) = scope.names.get(&name.value) {
                    tables.push((ScopeId(index), id, decl.clone()));
                }
            }
        }
        let rows: Vec<_> = tables.iter().map(|(scope, id, decl)| self.read_rows(*scope, *id, decl)).collect();
        for ((scope, id, decl), rows) in tables.into_iter().zip(rows) {
            let errors = self.problems.errors();
            self.model.tables[id].columns = self.columns(scope, id, &decl.fields, Holder::Row);
            for (name, field) in decl.fields.good() {
                if let FieldDecl::Rules(fields) = field {
                    let columns = self.columns(scope, id, fields, Holder::Rule);
                    self.model.tables[id].rule_sets.push(RuleSet { name: name.value.clone(), columns });
                }
            }
            if errors == self.problems.errors() && is_whole(&decl.fields) {
                self.fill_rows(id, &rows);
            } else {
                self.scopes[scope]
                    .names
                    .values_mut()
                    .filter(|it| matches!(it, Entity::Table(it) if *it == id))
                    .for_each(|it| *it = Entity::Broken);
            }
        }
    }

    fn columns(&mut self, scope: ScopeId, table: TableId, fields: &Entries<FieldDecl>, holder: Holder) -> Vec<Column> {
        let mut columns = Vec::new();
        for (name, field) in fields.good() {
            let column = |variable, default, computed| Column {
                name: name.value.clone(),
                span: name.span,
                variable,
                default,
                computed,
                counts_rules: false,
            };
            if holder.own_fields().contains(&&*name.value) || (holder == Holder::Rule && name.value == "found") {
                self.problems.error(name.span, format!("`{}` has a meaning of its own here", name.value));
                continue;
            }
            match field {
                FieldDecl::Plain(decl) => {
                    let Some(variable) = self.variable(scope, name, decl, Some(table)) else { continue };
                    let mut column = column(variable, None, None);
                    column.default = match (&decl.default, &column.variable.ty) {
                        (Some(default), _) => self.cell(table, &column, default, holder),
                        (None, ValueType::Tags(_)) => Some(Value::List(Vec::new())),
                        (None, _) => None,
                    };
                    columns.push(column);
                }
                FieldDecl::Computed(term) => {
                    let variable = Variable { ty: ValueType::F32, range: None, doc: String::new() };
                    let formula = self.column_formula(term, &columns);
                    columns.push(column(variable, None, formula));
                }
                FieldDecl::Rules(_) if holder == Holder::Rule => {
                    _ = self.problems.error(name.span, "rules cannot hold rules")
                }
                FieldDecl::Rules(_) => {
                    let variable = Variable { ty: ValueType::U32, range: None, doc: String::new() };
                    columns.push(Column { counts_rules: true, ..column(variable, Some(0.into()), None) });
                }
            }
        }
        columns
    }

    /// Checks a value for a column of `table`.
    pub fn cell(&mut self, table: TableId, column: &Column, value: &Spanned<Value>, holder: Holder) -> Option<Value> {
        let relative =
            matches!(&value.value, Value::Text(name) if name == THIS || (name == OTHER && holder == Holder::Rule));
        match relative && column.variable.ty == ValueType::Row(table) {
            true => Some(value.value.clone()),
            false => self.checked(&column.name, &column.variable, value),
        }
    }
}

fn is_whole(fields: &Entries<FieldDecl>) -> bool {
    fields.0.iter().all(|(_, field)| match field {
        Some(FieldDecl::Rules(inner)) => is_whole(inner),
        other => other.is_some(),
    })
}
