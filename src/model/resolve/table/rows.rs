//! Works out a table's rows from their text.

use std::collections::HashSet;
use std::sync::Arc;

use super::inherit::Inherited;
use super::rules::{LaterRule, RuleContext};
use super::schema::Holder;
use super::tags::Tags;
use super::values::{Written, declares, field_names, read_written, tag_list};
use super::{Origin, Reader, RowSource};
use crate::model::PinnedRow;
use crate::model::table::{Column, ColumnKind, Listing, Record, Row, RuleList};
use crate::syntax::node::{Kind, Name, Node};
use crate::syntax::read::{Fields, Read};
use crate::syntax::value::Value;

/// What one row says itself, before inheritance and defaults.
pub struct Draft<'a> {
    pub source: &'a RowSource,
    pub like: Option<Name>,
    pub written: Written,
    /// By rule set.
    pub rules: Vec<Option<&'a Node>>,
    pub doc: Option<String>,
    pub group: Option<String>,
    pub hidden: Option<bool>,
}

impl Reader<'_> {
    /// The table's rows by id. Those that `sources` lacks take their values from `pins`.
    pub(super) fn rows(
        &mut self,
        sources: &[RowSource],
        pins: &[PinnedRow],
        later_rules: &mut Vec<LaterRule>,
    ) -> Vec<Row> {
        let table = self.table();
        let errors = self.problems.errors();
        let drafts: Vec<_> = sources.iter().filter_map(|source| self.draft(source)).collect();
        let inherited = self.inherit(&drafts);

        // Rules match rows by their tags, so every row gets its values before any rule is read.
        let mut live = vec![None; table.rows.len()];
        for (draft, inherited) in drafts.iter().zip(&inherited) {
            if let (false, Some(inherited)) = (draft.source.replaced, inherited) {
                live[draft.source.id] = Some((draft, inherited));
            }
        }
        let mut rows = Vec::new();
        for (id, live) in live.iter().enumerate() {
            rows.push(match live {
                Some((draft, inherited)) => self.live_row(draft, inherited, &drafts),
                None => self.removed_row(id, pins.get(id)),
            });
        }

        let in_library = sources.iter().filter(|source| source.origin == Origin::Library);
        let mut context = RuleContext {
            tags: Tags::new(table, &drafts, &rows),
            library_rows: in_library.map(|source| source.id).collect::<HashSet<_>>(),
            rows_are_sound: errors == self.problems.errors(),
            later_rules,
        };
        let lists: Vec<Vec<Arc<RuleList>>> = drafts.iter().map(|draft| self.rule_lists(draft, &mut context)).collect();
        self.report_unused_tags(&context.tags, errors == self.problems.errors());

        for (row, live) in rows.iter_mut().zip(live) {
            let Some((draft, inherited)) = live else { continue };
            for (set, owner) in inherited.rule_owners.iter().enumerate() {
                row.rules[set] = owner.map(|owner| lists[owner][set].clone()).unwrap_or_default();
            }
            if errors == self.problems.errors() {
                self.warn_of_idle_fields(&table.columns, &draft.written, &row.record, &format!("`{}`", row.name));
            }
        }
        rows
    }

    fn draft<'s>(&mut self, source: &'s RowSource) -> Option<Draft<'s>> {
        let table = self.table();
        let known = field_names(&["name", "like", "doc", "group", "hidden"], &table.columns);
        let mut fields = Fields::new(&source.node, "a row", &known, self.problems)?;
        let rules_of = |name: &str| source.node.field(name).filter(|node| !matches!(node.kind, Kind::None));
        let mut draft = Draft {
            source,
            like: fields.optional("like"),
            written: read_written(&mut fields, &table.columns),
            rules: table.rule_sets.iter().map(|set| rules_of(&set.name)).collect(),
            doc: builtin_field(&mut fields, &table.columns, "doc"),
            group: builtin_field(&mut fields, &table.columns, "group"),
            hidden: builtin_field(&mut fields, &table.columns, "hidden"),
        };
        self.check_all(&table.columns, &mut draft.written, Holder::Row);
        Some(draft)
    }

    fn live_row(&mut self, draft: &Draft, inherited: &Inherited, drafts: &[Draft]) -> Row {
        let mut given = Vec::new();
        let mut rule_owners = inherited.rule_owners.iter().enumerate();
        for (index, column) in self.table().columns.iter().enumerate() {
            if let ColumnKind::RuleCount = column.kind {
                let rules = rule_owners.next().and_then(|(set, &owner)| drafts[owner?].rules[set]);
                let count = rules.map_or(0, |rules| rules.items().map_or(1, <[Node]>::len));
                given.push(Some(Value::Number(count as f64)));
            } else {
                let written = inherited.value_owners[index].and_then(|owner| drafts[owner].written[index].as_ref());
                given.push(written.map(|written| written.value.clone()));
            }
        }
        let mut row = self.complete_row(draft.source.id, given, true);
        row.listing = Listing {
            doc: draft.doc.clone().unwrap_or_default(),
            group: inherited.group_owner.and_then(|owner| drafts[owner].group.clone()).unwrap_or_default(),
            hidden: draft.hidden.unwrap_or(false),
        };
        row
    }

    /// A row that the files no longer have, or have with errors. It keeps those of its last values that still fit.
    fn removed_row(&mut self, id: usize, pinned: Option<&PinnedRow>) -> Row {
        let last_value = |column: &Column| {
            let value = pinned?.values.get(&column.name)?;
            match value {
                _ if !column.is_written() => None,
                Value::Text(_) if column.is_row() => Some(value.clone()),
                Value::List(_) if column.is_tags() => Some(tag_list(value)),
                _ if column.is_row() => None,
                _ => column.variable.check(value, self.tables).ok(),
            }
        };
        let given = self.table().columns.iter().map(last_value).collect();
        self.complete_row(id, given, false)
    }

    /// Adds defaults and `Computed` fields, but no rules. With `report`, what is missing or not finite is an error.
    fn complete_row(&mut self, id: usize, given: Vec<Option<Value>>, report: bool) -> Row {
        let table = self.table();
        let mut row = table.rows[id].clone();
        let blamed = if report { row.span } else { None };
        row.values = self.with_defaults(&table.columns, given, &row.name, blamed);
        row.record = Record::new(&table.columns, row.values.iter().map(Some), self.tables);
        row.record.fill_in_rows(&table.columns, id, id);
        row.record.compute(&table.columns, self.env);
        row.rules = vec![Arc::default(); table.rule_sets.len()];
        for (column, value) in table.columns.iter().zip(&mut row.values) {
            if column.formula().is_none() {
                continue;
            }
            let number = row.record.lanes(column)[0];
            if number.is_finite() {
                *value = number.into();
            } else if let Some(span) = blamed {
                self.report_not_finite(column, &table.columns, &row.record, &row.name, span);
                // This field and those computed below it stay zero, so that they cause no further errors.
                row.record = Record::new(&table.columns, row.values.iter().map(Some), self.tables);
                break;
            }
        }
        row
    }
}

fn builtin_field<T: Read>(fields: &mut Fields, columns: &[Column], name: &str) -> Option<T> {
    if declares(columns, name) { None } else { fields.optional(name) }
}
