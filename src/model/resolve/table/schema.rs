//! A table's columns and rule sets.

use super::Reader;
use crate::model::resolve::expr::column_formula;
use crate::model::resolve::variable::TypeResolver;
use crate::model::table::{Column, ColumnKind, NO_ROW, Need, Record, RuleSet};
use crate::model::{Env, TableId, ValueType, Variable};
use crate::syntax::node::Name;
use crate::syntax::read::Entries;
use crate::syntax::table::{FieldDecl, RulesDecl, TableDecl};
use crate::syntax::ui::CheckDecl;
use crate::syntax::value::Value;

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

/// Reads the `fields` of one table.
pub struct SchemaReader<'a> {
    pub types: TypeResolver<'a>,
    pub table: TableId,
    pub env: &'a Env,
}

impl SchemaReader<'_> {
    pub fn row_columns(&mut self, decl: &TableDecl) -> Option<Vec<Column>> {
        self.columns(&decl.fields, Holder::Row)
    }

    pub fn rule_sets(&mut self, decl: &TableDecl) -> Option<Vec<RuleSet>> {
        let mut sets = Vec::new();
        for (name, field) in decl.fields.good() {
            if let FieldDecl::Rules(rules) = field {
                sets.push(self.rule_set(name, rules)?);
            }
        }
        Some(sets)
    }

    fn rule_set(&mut self, name: &Name, decl: &RulesDecl) -> Option<RuleSet> {
        let columns = self.columns(&decl.fields, Holder::Rule)?;
        let needs = self.needs(&decl.needs, &columns);
        let falls_through =
            decl.falls_through.as_ref().and_then(|test| column_formula(&mut self.types, test, &columns));
        Some(RuleSet { name: name.value.clone(), columns, needs, falls_through })
    }

    /// `None` if a field has no type, perhaps because it refers to a table that has errors.
    fn columns(&mut self, fields: &Entries<FieldDecl>, holder: Holder) -> Option<Vec<Column>> {
        let mut columns = Vec::new();
        let mut conditions = Vec::new();
        for (name, field) in fields.good() {
            if holder.reserved_names().contains(&name.value.as_str()) {
                self.types.problems.error(name.span, format!("`{}` has a meaning of its own here", name.value));
                continue;
            }
            let column = self.column(name, field, holder, &columns)?;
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

    fn column(&mut self, name: &Name, field: &FieldDecl, holder: Holder, above: &[Column]) -> Option<Column> {
        let first_lane = above.last().map_or(0, |column| column.lanes.end);
        let mut column = Column::new(name.value.clone(), name.span, Variable::of_type(ValueType::F32), first_lane);
        match field {
            FieldDecl::Plain(decl) => {
                column.variable = self.types.variable(name, &decl.variable, Some(self.table))?;
                column.optional = decl.optional;
                if let Some(like) = &decl.like {
                    column.variable.ty = self.shared_tags(like)?;
                }
                if let Some(default) = &decl.variable.default {
                    let TypeResolver { tables, usage, problems, .. } = &mut self.types;
                    let references = &mut usage.references;
                    let mut reader = Reader { id: self.table, tables, env: self.env, references, problems };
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
                if let Some(formula) = column_formula(&mut self.types, &decl.value, above) {
                    column.kind = ColumnKind::Computed(formula);
                }
            }
            FieldDecl::Packed(decl) => {
                column.variable.doc.clone_from(&decl.doc);
                column.kind = self.packed(name, decl, above)?;
            }
            FieldDecl::Rules(_) if holder == Holder::Rule => {
                return self.types.problems.error(name.span, "rules cannot hold rules").none();
            }
            FieldDecl::Rules(_) => {
                column.kind = ColumnKind::RuleCount;
                column.variable.ty = ValueType::U32;
                column.default = Some(0.into());
            }
        }
        let tables = self.types.tables;
        column.lanes.end += Record::lanes_of(&column, &column.variable.zero(tables), tables).len();
        Some(column)
    }

    /// The type of the `Tags` field that `like` names, so that a tag has the same bit in both.
    fn shared_tags(&mut self, like: &Name) -> Option<ValueType> {
        const EXPECTED: &str = "`like` must name a `Tags` field of a table that is declared above, as `table.field`";
        let Some((table, field)) = like.value.split_once('.') else {
            return self.types.problems.error(like.span, EXPECTED).none();
        };
        let table = self.types.table(&Name { value: table.into(), span: like.span })?;
        let tagged = self.types.tables[table].columns.iter().filter(|column| column.is_tags());
        match tagged.clone().find(|column| column.name == field) {
            Some(column) => Some(column.variable.ty.clone()),
            None => {
                self.types.problems.error(like.span, EXPECTED).suggest(field, tagged.map(|column| &column.name)).none()
            }
        }
    }

    fn needs(&mut self, decls: &[CheckDecl], columns: &[Column]) -> Vec<Need> {
        let mut needs = Vec::new();
        for decl in decls {
            if let Some(test) = column_formula(&mut self.types, &decl.test.term, columns) {
                let hint = decl.hint.clone().unwrap_or_else(|| format!("it needs `{}`", decl.test.text));
                needs.push(Need { test, hint });
            }
        }
        needs
    }
}

/// Whether every field's declaration could be read.
pub fn is_whole(fields: &Entries<FieldDecl>) -> bool {
    fields.0.iter().all(|(_, field)| match field {
        Some(FieldDecl::Rules(rules)) => is_whole(&rules.fields),
        other => other.is_some(),
    })
}
