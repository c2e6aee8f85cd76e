//! Tables with their rows worked out.

mod record;
mod rules;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
pub use record::{NO_ROW, OTHER, REFERENCE_LANE, Record, Reference, THIS};
pub use rules::{RowSet, Rule, RuleList, RuleUse, TaggedRows};
use serde::{Deserialize, Serialize};

use super::expr::{Expr, Formula};
use super::variable::{ValueType, Variable};
use crate::ids::id;
use crate::layout::BitRange;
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

/// A field of every row, or of every rule in a rule set.
#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub span: Span,
    pub kind: ColumnKind,
    pub variable: Variable,
    pub default: Option<Value>,
    /// Whether it is a `Row` that may refer to no row.
    pub optional: bool,
    /// Where its numbers lie in a [`Record`].
    pub lanes: Range<usize>,
    pub needs: Vec<Need>,
}

#[derive(Clone, Debug)]
pub enum ColumnKind {
    /// The files give its value.
    Written,
    Computed(Formula),
    /// The formula for a word, and the parts that it is made of.
    Packed(Formula, Vec<PackedPart>),
    /// It belongs to no table, but stands for a bit field in another one's `when`.
    BitField,
    /// It stands for the rule set of its name, and holds the number of rules in the row.
    RuleCount,
}

/// The value for one bit field of a `Packed` column.
#[derive(Clone, Debug)]
pub struct PackedPart {
    pub name: String,
    pub span: Span,
    pub range: BitRange,
    pub value: Expr,
}

/// A condition without which a field or a rule has no effect.
#[derive(Clone, Debug)]
pub struct Need {
    pub test: Formula,
    /// What to tell someone whose row fails the test.
    pub hint: String,
}

/// The schema of a `Rules` field.
#[derive(Clone, Debug)]
pub struct RuleSet {
    pub name: String,
    pub columns: Vec<Column>,
    pub needs: Vec<Need>,
    /// A rule for which this holds does not hide the rules after it.
    pub falls_through: Option<Formula>,
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    pub name: String,
    /// `None` once the files no longer have it.
    pub span: Option<Span>,
    /// By column.
    pub values: Vec<Value>,
    /// The same values, as numbers.
    pub record: Record,
    /// By rule set. Rows share the lists that they inherit.
    pub rules: Vec<Arc<RuleList>>,
    pub listing: Listing,
}

/// How a row is offered to the user.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub doc: String,
    pub group: String,
    pub hidden: bool,
}

impl Table {
    pub fn id(&self, name: &str) -> Option<usize> {
        self.ids.get(name).copied()
    }

    pub fn live_id(&self, name: &str) -> Option<usize> {
        self.id(name).filter(|&id| self.rows[id].span.is_some())
    }

    /// Where the files give the row of this name.
    pub fn row_span(&self, name: &str) -> Option<Span> {
        self.rows[self.id(name)?].span
    }

    pub fn live_names(&self) -> impl Iterator<Item = &String> {
        self.rows.iter().filter(|row| row.span.is_some()).map(|row| &row.name)
    }

    /// The rows that the user can pick from.
    pub fn listed_rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.span.is_some() && !row.listing.hidden)
    }

    /// The listed row after `name`, going round to the first.
    pub fn listed_after(&self, name: &str) -> Option<&Row> {
        let current = self.id(name);
        let later = self.listed_rows().find(|row| self.id(&row.name) > current);
        later.or_else(|| self.listed_rows().next())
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
}

impl Column {
    /// A column that the files give, and that has no default and no lanes yet.
    pub fn new(name: String, span: Span, variable: Variable, first_lane: usize) -> Self {
        let lanes = first_lane..first_lane;
        Self {
            name,
            span,
            kind: ColumnKind::Written,
            variable,
            default: None,
            optional: false,
            lanes,
            needs: Vec::new(),
        }
    }

    pub fn formula(&self) -> Option<&Formula> {
        match &self.kind {
            ColumnKind::Computed(formula) | ColumnKind::Packed(formula, _) => Some(formula),
            ColumnKind::Written | ColumnKind::RuleCount | ColumnKind::BitField => None,
        }
    }

    pub fn is_written(&self) -> bool {
        matches!(self.kind, ColumnKind::Written)
    }

    pub fn is_row(&self) -> bool {
        matches!(self.variable.ty, ValueType::Row(_))
    }

    pub fn is_tags(&self) -> bool {
        matches!(self.variable.ty, ValueType::Tags(_))
    }
}
