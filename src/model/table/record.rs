//! The values of one row or rule, as the numbers that expressions and shaders see.

use super::{Column, ColumnKind, PackedPart, Table};
use crate::ids::IdSlice;
use crate::model::{Env, External, Formula, TableId};
use crate::syntax::value::Value;

/// In a `Row` field, the row that holds the field.
pub const THIS: &str = "This";
/// In a `Row` field of a rule, the other row of the pair.
pub const OTHER: &str = "Other";
/// The value of an optional `Row` field that is `None`. No row can have this name.
pub const NO_ROW: &str = "";

/// A `Row` field has two lanes: the row's id, and then its [`Reference`].
pub const REFERENCE_LANE: usize = 1;

/// How a `Row` field says which row it means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reference {
    Named,
    This,
    Other,
    None,
}

impl Reference {
    /// Its number in a field's [`REFERENCE_LANE`].
    pub fn code(self) -> f64 {
        f64::from(self as u8)
    }
}

/// The lanes of every column, one after the other.
#[derive(Clone, Debug, Default)]
pub struct Record(Vec<f64>);

impl Record {
    /// A column with no value is zero. `This` and `Other` are NaN until [`Self::fill_in_rows`] is called.
    pub fn new<'a>(
        columns: &[Column],
        values: impl IntoIterator<Item = Option<&'a Value>>,
        tables: &IdSlice<TableId, Table>,
    ) -> Self {
        let mut numbers = Vec::with_capacity(columns.last().map_or(0, |column| column.lanes.end));
        for (column, value) in columns.iter().zip(values) {
            if let Some(value) = value {
                numbers.extend(Self::lanes_of(column, value, tables));
            }
            numbers.resize(column.lanes.end, 0.0);
        }
        Self(numbers)
    }

    /// The numbers of one column's value.
    pub fn lanes_of(column: &Column, value: &Value, tables: &IdSlice<TableId, Table>) -> Vec<f64> {
        let (true, Value::Text(name)) = (column.is_row(), value) else {
            return column.variable.lanes(value, tables);
        };
        match name.as_str() {
            THIS => vec![f64::NAN, Reference::This.code()],
            OTHER => vec![f64::NAN, Reference::Other.code()],
            NO_ROW if column.optional => vec![u32::MAX.into(), Reference::None.code()],
            _ => vec![column.variable.number_of(name, tables).unwrap_or(0.0), Reference::Named.code()],
        }
    }

    pub fn lanes(&self, column: &Column) -> &[f64] {
        &self.0[column.lanes.clone()]
    }

    /// Whether some field is `This` or `Other`, so that the numbers differ from pair to pair.
    pub fn is_relative(&self, columns: &[Column]) -> bool {
        let relative = [Reference::This.code(), Reference::Other.code()];
        columns.iter().any(|column| column.is_row() && relative.contains(&self.lanes(column)[REFERENCE_LANE]))
    }

    /// Gives `This` and `Other` their ids.
    pub fn fill_in_rows(&mut self, columns: &[Column], this: usize, other: usize) {
        for column in columns.iter().filter(|column| column.is_row()) {
            let reference = self.lanes(column)[REFERENCE_LANE];
            if reference == Reference::This.code() {
                self.0[column.lanes.start] = this as f64;
            } else if reference == Reference::Other.code() {
                self.0[column.lanes.start] = other as f64;
            }
        }
    }

    /// Works out the `Computed` fields, from the top down.
    pub fn compute(&mut self, columns: &[Column], env: &Env) {
        for column in columns {
            if let Some(formula) = column.formula() {
                self.0[column.lanes.start] = formula.expr.eval(env, &|input| self.input(columns, input));
            }
        }
    }

    pub fn satisfies(&self, test: &Formula, columns: &[Column], env: &Env) -> bool {
        test.expr.holds(env, &|input| self.input(columns, input))
    }

    /// The first part of a `Packed` column that does not fit its bit field, with its value.
    pub fn misfit<'a>(&self, column: &'a Column, columns: &[Column], env: &Env) -> Option<(&'a PackedPart, f64)> {
        let ColumnKind::Packed(_, parts) = &column.kind else { return None };
        parts.iter().find_map(|part| {
            let value = part.value.eval(env, &|input| self.input(columns, input));
            let [low, high] = part.range.limits();
            let fits = value.fract() == 0.0 && (low..=high).contains(&(value as i64));
            if fits { None } else { Some((part, value)) }
        })
    }

    fn input(&self, columns: &[Column], input: &External) -> f64 {
        match *input {
            External::Column(index, lane) => self.lanes(&columns[index])[lane],
            _ => f64::NAN,
        }
    }
}
