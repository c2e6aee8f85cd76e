//! A table's columns and rule sets.

use std::collections::HashMap;

use super::Reader;
use crate::limits;
use crate::model::build::Builder;
use crate::model::build::scope::ScopeId;
use crate::model::table::{Column, ColumnKind, NO_ROW, Need, Record, RuleSet};
use crate::model::{Table, TableId, ValueType, Variable};
use crate::syntax::node::Name;
use crate::syntax::read::Entries;
use crate::syntax::ui::CheckDecl;
use crate::syntax::value::Value;
use crate::syntax::variable::{FieldDecl, RulesDecl, TableDecl};

const DEFAULT_MAX: u32 = 256;

/// Whether values are for a row or for one of its rules.
#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    Row,
    Rule,
}

impl Holder {
    /// The names that a schema cannot give to a field.
    fn reserved_names(self) -> &'static [&'static str] {
        match self {
            Self::Row => &["name", "like"],
            Self::Rule => &["with", "found"],
        }
    }
}

impl Builder<'_> {
    pub fn declare_table(&mut self, scope: ScopeId, name: &Name, decl: &TableDecl) -> TableId {
        let has_rules = decl.fields.good().any(|(_, field)| matches!(field, FieldDecl::Rules(_)));
        let limit = if has_rules { limits::RULE_TABLE_ROWS } else { limits::TABLE_ROWS };
        if let Some(max) = decl.max.as_ref().filter(|max| !(1..=limit).contains(&max.value)) {
            self.problems.error(max.span, format!("`max` must be from 1 to the limit of {limit}"));
        }
        let max = decl.max.as_ref().map_or(DEFAULT_MAX, |max| max.value.clamp(1, limit));
        let name = self.qualified(scope, name);
        self.model.tables.push(Table {
            name: name.value,
            span: name.span,
            max: max as usize,
            columns: Vec::new(),
            rule_sets: Vec::new(),
            rows: Vec::new(),
            ids: HashMap::new(),
        });
        TableId(self.model.tables.len() - 1)
    }

    /// Gives the table its columns and rule sets, and says whether they are sound enough to read rows by.
    pub(super) fn read_schema(&mut self, scope: ScopeId, id: TableId, decl: &TableDecl) -> bool {
        let errors = self.problems.errors();
        let Some(columns) = self.columns(scope, id, &decl.fields, Holder::Row) else { return false };
        self.model.tables[id].columns = columns;
        for (name, field) in decl.fields.good() {
            if let FieldDecl::Rules(rules) = field {
                let Some(set) = self.rule_set(scope, id, name, rules) else { return false };
                self.model.tables[id].rule_sets.push(set);
            }
        }
        errors == self.problems.errors() && is_whole(&decl.fields)
    }

    fn rule_set(&mut self, scope: ScopeId, table: TableId, name: &Name, decl: &RulesDecl) -> Option<RuleSet> {
        let columns = self.columns(scope, table, &decl.fields, Holder::Rule)?;
        let needs = self.needs(&decl.needs, &columns);
        let falls_through = decl.falls_through.as_ref().and_then(|test| self.column_formula(test, &columns));
        Some(RuleSet { name: name.value.clone(), columns, needs, falls_through })
    }

    /// `None` if a field has no type, perhaps because it refers to a table that has errors.
    fn columns(
        &mut self,
        scope: ScopeId,
        table: TableId,
        fields: &Entries<FieldDecl>,
        holder: Holder,
    ) -> Option<Vec<Column>> {
        let mut columns = Vec::new();
        let mut conditions = Vec::new();
        for (name, field) in fields.good() {
            if holder.reserved_names().contains(&name.value.as_str()) {
                self.problems.error(name.span, format!("`{}` has a meaning of its own here", name.value));
                continue;
            }
            let column = self.column(scope, table, name, field, holder, &columns)?;
            if let FieldDecl::Plain(decl) = field {
                conditions.push((columns.len(), &decl.needs));
            }
            columns.push(column);
        }
        // A field's `needs` may use the fields below it, so they wait until all are known.
        for (index, needs) in conditions {
            columns[index].needs = self.needs(needs, &columns);
        }
        Some(columns)
    }

    fn column(
        &mut self,
        scope: ScopeId,
        table: TableId,
        name: &Name,
        field: &FieldDecl,
        holder: Holder,
        above: &[Column],
    ) -> Option<Column> {
        let first_lane = above.last().map_or(0, |column| column.lanes.end);
        let mut column = Column {
            name: name.value.clone(),
            span: name.span,
            kind: ColumnKind::Written,
            variable: Variable { ty: ValueType::F32, range: None, doc: String::new() },
            default: None,
            optional: false,
            lanes: first_lane..first_lane,
            needs: Vec::new(),
        };
        match field {
            FieldDecl::Plain(decl) => {
                column.variable = self.variable(scope, name, &decl.variable, Some(table))?;
                column.optional = decl.optional;
                if let Some(like) = &decl.like {
                    column.variable.ty = self.shared_tags(scope, like)?;
                }
                if let Some(default) = &decl.variable.default {
                    let tables = &self.model.tables;
                    let mut reader = Reader { id: table, tables, env: &self.model.env, problems: self.problems };
                    column.default = reader.check(&column, default, holder);
                } else if column.optional {
                    column.default = Some(NO_ROW.into());
                } else if column.is_tags() {
                    column.default = Some(Value::List(Vec::new()));
                }
            }
            FieldDecl::Computed(decl) => {
                column.variable.doc.clone_from(&decl.doc);
                // After an error the column stays, so that the fields that use it get no errors of their own.
                if let Some(formula) = self.column_formula(&decl.value, above) {
                    column.kind = ColumnKind::Computed(formula);
                }
            }
            FieldDecl::Rules(_) if holder == Holder::Rule => {
                return self.problems.error(name.span, "rules cannot hold rules").none();
            }
            FieldDecl::Rules(_) => {
                column.kind = ColumnKind::RuleCount;
                column.variable.ty = ValueType::U32;
                column.default = Some(0.into());
            }
        }
        let tables = &self.model.tables;
        column.lanes.end += Record::lanes_of(&column, &column.variable.zero(tables), tables).len();
        Some(column)
    }

    /// The type of the `Tags` field that `like` names, so that a tag has the same bit in both.
    fn shared_tags(&mut self, scope: ScopeId, like: &Name) -> Option<ValueType> {
        const EXPECTED: &str = "`like` must name a `Tags` field of a table that is declared above, as `table.field`";
        let Some((table, field)) = like.value.split_once('.') else {
            return self.problems.error(like.span, EXPECTED).none();
        };
        let table = self.table_named(scope, &Name { value: table.into(), span: like.span })?;
        let tagged = self.model.tables[table].columns.iter().filter(|column| column.is_tags());
        match tagged.clone().find(|column| column.name == field) {
            Some(column) => Some(column.variable.ty.clone()),
            None => self.problems.error(like.span, EXPECTED).suggest(field, tagged.map(|column| &column.name)).none(),
        }
    }

    fn needs(&mut self, decls: &[CheckDecl], columns: &[Column]) -> Vec<Need> {
        let mut needs = Vec::new();
        for decl in decls {
            if let Some(test) = self.column_formula(&decl.test.term, columns) {
                let hint = decl.hint.clone().unwrap_or_else(|| format!("it needs `{}`", decl.test.text));
                needs.push(Need { test, hint });
            }
        }
        needs
    }
}

/// Whether every field's declaration could be read.
fn is_whole(fields: &Entries<FieldDecl>) -> bool {
    fields.0.iter().all(|(_, field)| match field {
        Some(FieldDecl::Rules(rules)) => is_whole(&rules.fields),
        other => other.is_some(),
    })
}
