//! Tables with their rows worked out.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::expr::Formula;
use super::variable::{ValueType, Variable};
use crate::ids::id;
use crate::source::Span;
use crate::syntax::value::Value;

id!(TableId);

/// Each table's rows by id, which later builds of the same run must keep.
pub type Pins = IndexMap<String, Vec<PinnedRow>>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PinnedRow {
    pub name: String,
    /// Its last values, which it keeps if it is removed from the files.
    pub values: IndexMap<String, Value>,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub name: String,
    pub span: Span,
    pub max: usize,
    pub columns: Vec<Column>,
    pub rule_sets: Vec<RuleSet>,
    /// By id.
    pub rows: Vec<Row>,
    pub ids: HashMap<String, usize>,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub span: Span,
    pub variable: Variable,
    pub default: Option<Value>,
    pub computed: Option<Formula>,
    /// Whether it stands for the rule set of its name, and holds the number of rules in the row.
    pub counts_rules: bool,
}

#[derive(Clone, Debug)]
pub struct RuleSet {
    pub name: String,
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    pub name: String,
    /// `None` once the files no longer have it.
    pub span: Option<Span>,
    /// By column.
    pub values: Vec<Value>,
    /// By rule set.
    pub rules: Vec<Vec<Rule>>,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub with: Vec<Partner>,
    pub values: Vec<Value>,
}

/// Whom a rule is about, from the most specific to the least.
#[derive(Clone, Debug, PartialEq)]
pub enum Partner {
    Row(usize),
    Tag(String),
    Any,
}

/// In a `Row` field, the row that holds the field.
pub const THIS: &str = "This";
/// In a `Row` field of a rule, the other row of the pair.
pub const OTHER: &str = "Other";

impl Table {
    pub fn id(&self, name: &str) -> Option<usize> {
        self.ids.get(name).copied()
    }

    pub fn live_id(&self, name: &str) -> Option<usize> {
        self.id(name).filter(|&id| self.rows[id].span.is_some())
    }

    pub fn live_names(&self) -> impl Iterator<Item = &String> {
        self.rows.iter().filter(|row| row.span.is_some()).map(|row| &row.name)
    }

    /// A row's first colour, as sRGB and alpha.
    pub fn swatch(&self, row: &str) -> Option<Vec<f64>> {
        let column = self.columns.iter().position(|column| column.variable.ty == ValueType::Color)?;
        self.rows[self.id(row)?].values.get(column)?.numbers()
    }

    pub fn pins(&self) -> Vec<PinnedRow> {
        let names = || self.columns.iter().map(|column| column.name.clone());
        let pin = |row: &Row| PinnedRow { name: row.name.clone(), values: names().zip(row.values.clone()).collect() };
        self.rows.iter().map(pin).collect()
    }

    /// The rule of row `this` that applies to row `other`.
    pub fn rule(&self, set: usize, this: usize, other: usize) -> Option<&Rule> {
        let has_tag = |tag: &String| {
            let lists =
                self.rows[other].values.iter().filter_map(|it| if let Value::List(it) = it { Some(it) } else { None });
            lists.flatten().any(|it| matches!(it, Value::Text(name) if name == tag))
        };
        let rank = |partner: &Partner| match partner {
            Partner::Row(id) => (*id == other).then_some(0),
            Partner::Tag(tag) => has_tag(tag).then_some(1),
            Partner::Any => Some(2),
        };
        let ranked =
            self.rows[this].rules.get(set)?.iter().filter_map(|it| Some((it.with.iter().filter_map(rank).min()?, it)));
        ranked.min_by_key(|(rank, _)| *rank).map(|(_, rule)| rule)
    }
}
