//! Writes a table's rows or rules into the bytes that a shader reads.
//!
//! The first rule for rows a and b lies at `a * max + b`. If the shader's struct has `next`, the pairs' later rules
//! follow those `max * max` elements, and each rule's `next` is the index of the one after it. A later rule never lies
//! at 0, so 0 ends the chain.

use std::collections::HashSet;

use super::TablePart;
use crate::data::Contents;
use crate::diagnostic::Problems;
use crate::ids::IdSlice;
use crate::layout::{Layout, Scalar};
use crate::limits;
use crate::model::table::{Column, Record, Row};
use crate::model::{Env, Table, TableId};
use crate::source::Span;

/// One field of the shader's struct.
pub struct ShaderField {
    pub span: Span,
    pub supply: Supply,
    /// With their offsets in the struct.
    pub scalars: Vec<(Scalar, usize)>,
}

/// What fills a [`ShaderField`].
#[derive(Clone, Copy, PartialEq)]
pub enum Supply {
    Column {
        index: usize,
        first_lane: usize,
    },
    Found,
    Next,
    /// A row's name, as UTF-8 in as many words as the field has.
    Name,
    Hidden,
}

impl TablePart {
    pub fn columns(self, table: &Table) -> &[Column] {
        self.set.map_or(&table.columns, |set| &table.rule_sets[set].columns)
    }

    /// The length of its array, without later rules.
    pub fn elements(self, table: &Table) -> usize {
        if self.set.is_some() { table.max * table.max } else { table.max }
    }
}

/// What one element of the array is to hold.
struct Element<'a> {
    record: &'a Record,
    /// The row itself, or the one whose rule it is.
    row: &'a Row,
    found: bool,
    next: usize,
}

pub struct Packer<'a> {
    pub tables: &'a IdSlice<TableId, Table>,
    pub env: &'a Env,
    pub problems: &'a mut Problems,
    pub part: TablePart,
    pub fields: &'a [ShaderField],
    /// The shader's global.
    pub declared: Span,
}

impl<'a> Packer<'a> {
    pub fn pack(&mut self, layout: &Layout) -> Option<Contents> {
        let Layout::Array { stride, len, .. } = *layout else { return None };
        let table = self.table();
        let walks = self.fields.iter().any(|field| field.supply == Supply::Next);
        if walks && len.is_some() {
            let message = "an array of rules with `next` cannot have a fixed length, since later rules add to it";
            return self.problems.error(self.declared, message).help("declare it as `array<YourStruct>`").none();
        }
        let height = match self.part.set {
            None => 1,
            Some(set) if walks => table.max + self.count_later_rules(set)?.div_ceil(table.max),
            Some(_) => table.max,
        };
        let bytes = stride as u64 * table.max as u64 * height as u64;
        if bytes > limits::DATA_BYTES as u64 {
            let size = bytes.div_ceil(1 << 20);
            let limit = limits::DATA_BYTES >> 20;
            let message = format!("`{}` takes {size} MiB here, over the limit of {limit} MiB", table.name);
            return self.problems.error(self.declared, message).also(table.span, "declared here").none();
        }

        let mut contents = Contents::zeros(layout.clone(), [table.max, height, 1], 2);
        match self.part.set {
            None => self.pack_rows(&mut contents.bytes, stride)?,
            Some(set) => self.pack_rules(set, walks, &mut contents.bytes, stride)?,
        }
        Some(contents)
    }

    fn table(&self) -> &'a Table {
        &self.tables[self.part.table]
    }

    fn count_later_rules(&mut self, set: usize) -> Option<usize> {
        let table = self.table();
        let mut count = 0;
        for row in &table.rows {
            let list = &row.rules[set];
            for (&other, chain) in &list.chains {
                if let Some(&extra) = chain.get(limits::RULES_PER_PAIR) {
                    let other = &table.rows[other].name;
                    let limit = limits::RULES_PER_PAIR;
                    let message = format!("`{}` has more than {limit} rules for `{other}`", row.name);
                    return self.problems.error(list.rules[extra].span, message).none();
                }
                count += chain.len() - 1;
            }
        }
        Some(count)
    }

    fn pack_rows(&mut self, bytes: &mut [u8], stride: usize) -> Option<()> {
        for (id, row) in self.table().rows.iter().enumerate() {
            if let Some(span) = row.span {
                self.check_fit(&row.record, &row.name, span)?;
                self.warn_of_changes(&row.record, &row.name, span);
            }
            self.write(&Element { record: &row.record, row, found: true, next: 0 }, &mut bytes[id * stride..]);
        }
        Some(())
    }

    fn pack_rules(&mut self, set: usize, walks: bool, bytes: &mut [u8], stride: usize) -> Option<()> {
        let table = self.table();
        let columns = self.part.columns(table);
        let mut no_rule = Record::new(columns, columns.iter().map(|column| column.default.as_ref()), self.tables);
        let mut first_free = table.max * table.max;
        let mut warned = HashSet::new();
        for (this, row) in table.rows.iter().enumerate() {
            let list = &row.rules[set];
            for other in 0..table.rows.len() {
                let mut at = this * table.max + other;
                let Some(chain) = list.chains.get(&other) else {
                    no_rule.fill_in_rows(columns, this, other);
                    self.write(&Element { record: &no_rule, row, found: false, next: 0 }, &mut bytes[at * stride..]);
                    continue;
                };
                let chain = if walks { &chain[..] } else { &chain[..1] };
                for (position, &index) in chain.iter().enumerate() {
                    let rule = &list.rules[index];
                    let mut record = rule.record.clone();
                    record.fill_in_rows(columns, this, other);
                    record.compute(columns, self.env);
                    self.check_fit(&record, &row.name, rule.span)?;
                    if warned.insert(rule.span) {
                        self.warn_of_changes(&record, &row.name, rule.span);
                    }
                    let mut next = 0;
                    if position + 1 < chain.len() {
                        next = first_free;
                        first_free += 1;
                    }
                    self.write(&Element { record: &record, row, found: true, next }, &mut bytes[at * stride..]);
                    at = next;
                }
            }
        }
        Some(())
    }

    fn write(&self, element: &Element, bytes: &mut [u8]) {
        let columns = self.part.columns(self.table());
        for field in self.fields {
            let values = match field.supply {
                Supply::Column { index, first_lane } => &element.record.lanes(&columns[index])[first_lane..],
                Supply::Found => &[f64::from(element.found)],
                Supply::Next => &[element.next as f64],
                Supply::Name => &name_words(&element.row.name, field.scalars.len()),
                Supply::Hidden => &[f64::from(element.row.listing.hidden || element.row.span.is_none())],
            };
            for (&(scalar, offset), &value) in field.scalars.iter().zip(values) {
                let value = match field.supply {
                    Supply::Column { index, .. } => encoded(&columns[index], scalar, value),
                    _ => value,
                };
                scalar.write(value, &mut bytes[offset..]);
            }
        }
    }

    /// Each number that the shader takes from the record.
    fn numbers<'r>(&self, record: &'r Record) -> impl Iterator<Item = Number<'a>> + use<'a, 'r> {
        let columns = self.part.columns(self.table());
        let from_columns = self.fields.iter().filter_map(move |field| match field.supply {
            Supply::Column { index, first_lane } => Some((field, &columns[index], first_lane)),
            _ => None,
        });
        from_columns.flat_map(move |(field, column, first_lane)| {
            let values = field.scalars.iter().zip(&record.lanes(column)[first_lane..]);
            values.map(move |(&(scalar, _), &value)| Number {
                column,
                read_at: field.span,
                scalar,
                value: encoded(column, scalar, value),
            })
        })
    }

    fn check_fit(&mut self, record: &Record, row: &str, span: Span) -> Option<()> {
        // Any other value has been checked against its own type, which is the shader's.
        let is_derived = |column: &Column| column.formula().is_some() || column.variable.fixed_point.is_some();
        let is_misfit = |number: &Number| is_derived(number.column) && !number.scalar.holds(number.value);
        let Some(Number { column, read_at, scalar, value }) = self.numbers(record).find(is_misfit) else {
            return Some(());
        };
        let message = format!("`{}` is {value} for `{row}`, which does not fit in {scalar}", column.name);
        let problem = self.problems.error(span, message).also(read_at, "read here");
        if !column.variable.doc.is_empty() {
            problem.help(format!("`{}`: {}", column.name, column.variable.doc));
        }
        None
    }

    /// A float is expected to round. It is not expected to turn a number into zero, or to lose a computed integer's bits.
    fn warn_of_changes(&mut self, record: &Record, row: &str, span: Span) {
        for Number { column, read_at, scalar, value } in self.numbers(record) {
            let mut stored = [0; 8];
            scalar.write(value, &mut stored);
            let seen = scalar.read(&stored);
            // A GPU may take an f32 below the smallest normal one for zero.
            let vanishes = scalar != Scalar::F64 && value != 0.0 && seen.abs() < f64::from(f32::MIN_POSITIVE);
            let is_integer = column.formula().is_some() && (Scalar::U32.holds(value) || Scalar::I32.holds(value));
            if vanishes || (is_integer && seen != value) {
                let seen = if vanishes { 0.0 } else { seen };
                let value = if vanishes { format!("{value:e}") } else { value.to_string() };
                let message = format!("`{}` is {value} for `{row}`, which becomes {seen} in {scalar}", column.name);
                self.problems.warning(span, message).also(read_at, "read here");
            }
        }
    }
}

/// A column's value as a shader takes it that declares it with this scalar type.
fn encoded(column: &Column, scalar: Scalar, value: f64) -> f64 {
    column.variable.encoding(scalar).map_or(value, |fixed| fixed.encode(value))
}

/// As many whole characters of a name as fit in `words`, with the first byte lowest.
fn name_words(name: &str, words: usize) -> Vec<f64> {
    let bytes = &name.as_bytes()[..name.floor_char_boundary(4 * words)];
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0.0, |word, &byte| word * 256.0 + f64::from(byte));
    bytes.chunks(4).map(word).collect()
}

/// One number on its way into a scalar of the shader's struct.
struct Number<'a> {
    column: &'a Column,
    read_at: Span,
    scalar: Scalar,
    value: f64,
}
