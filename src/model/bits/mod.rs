//! Named bit fields: how several small values share one 32-bit word.

mod wgsl;

use std::sync::{Arc, OnceLock};

use super::{Env, Expr, External, Formula, Resource, Table, ValueType, Variable};
use crate::data::Contents;
use crate::diagnostic::unknown;
use crate::ids::IdSlice;
use crate::layout::{BitRange, Field, Layout, NamedBits, Scalar};
use crate::model::TableId;
use crate::source::Span;
use crate::syntax::expr::Operator;

/// After a resource's name and a dot, this stands for all of its bit fields.
const ALL_FIELDS: &str = "bit_fields";

/// An entry of a pipeline's `bit_fields`. Fields overlap only where one of them has a `when`.
#[derive(Clone, Debug)]
pub struct BitLayout {
    pub name: String,
    pub span: Span,
    pub fields: Vec<BitField>,
    declarations: OnceLock<Vec<wgsl::Declaration>>,
}

#[derive(Clone, Debug)]
pub struct BitField {
    pub name: String,
    pub span: Span,
    /// Its lowest bit.
    pub shift: u32,
    pub width: u32,
    /// A `U32`, `I32`, `Bool`, `Choice`, `Tags` or `Row`, all of whose values fit.
    pub variable: Variable,
    /// The test under which its bits mean this. Its columns are the fields of the layout.
    pub when: Option<Formula>,
}

/// A word that has bit fields, in each element of a resource.
#[derive(Clone, Debug)]
pub struct PackedWord {
    /// From the element to the word, such as `state.x`. Empty if the element is the word.
    pub path: String,
    /// Within the element, in bytes.
    pub offset: usize,
    pub layout: Arc<BitLayout>,
}

impl BitField {
    pub fn range(&self) -> BitRange {
        BitRange { shift: self.shift, width: self.width, signed: self.variable.ty == ValueType::I32 }
    }

    pub fn number(&self, word: u32) -> i64 {
        self.range().number(word)
    }

    /// Its value in `word`, by the names of its rows, options or tags. A number that has no name is given as it is.
    pub fn text(&self, word: u32, tables: &IdSlice<TableId, Table>) -> String {
        let number = self.number(word);
        let name = match &self.variable.ty {
            ValueType::Bool => Some((number != 0).to_string()),
            ValueType::Choice(options) => options.get(number as usize).cloned(),
            ValueType::Row(table) => tables[*table].rows.get(number as usize).map(|row| row.name.clone()),
            ValueType::Tags(tags) if number >> tags.len() == 0 => {
                let set = tags.iter().enumerate().filter(|(bit, _)| (number >> bit) & 1 == 1);
                Some(format!("[{}]", set.map(|(_, tag)| tag.as_str()).collect::<Vec<_>>().join(", ")))
            }
            _ => None,
        };
        name.unwrap_or_else(|| number.to_string())
    }

    /// Its value, given an expression for the whole word.
    pub fn extracted_from(&self, word: Expr) -> Expr {
        let power = |bits: u32| Expr::Number(2f64.powi(bits as i32));
        let shifted = Expr::call("floor", vec![Expr::binary(Operator::Divide, word, power(self.shift))]);
        if !self.range().signed {
            return Expr::binary(Operator::Remainder, shifted, power(self.width));
        }
        // Adding half of the range turns two's complement into a plain offset.
        let biased = Expr::binary(Operator::Add, shifted, power(self.width - 1));
        let unsigned = Expr::binary(Operator::Remainder, biased, power(self.width));
        Expr::binary(Operator::Subtract, unsigned, power(self.width - 1))
    }
}

impl BitLayout {
    pub fn new(name: String, span: Span, fields: Vec<BitField>) -> Self {
        Self { name, span, fields, declarations: OnceLock::new() }
    }

    pub fn field(&self, name: &str) -> Option<&BitField> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// Whether `field` means something in this word, which it does unless its `when` is false.
    fn applies(&self, field: &BitField, word: u32) -> bool {
        let column = |input: &External| match *input {
            External::Column(index, _) => self.fields[index].number(word) as f64,
            _ => f64::NAN,
        };
        field.when.as_ref().is_none_or(|when| when.expr.holds(&Env::default(), &column))
    }

    /// The fields that mean something in this word.
    pub fn fields_in(&self, word: u32) -> impl Iterator<Item = &BitField> {
        self.fields.iter().filter(move |field| self.applies(field, word))
    }
}

impl PackedWord {
    /// The word in the bytes of one element.
    pub fn read(&self, element: &[u8]) -> u32 {
        Scalar::U32.read(&element[self.offset..]) as u32
    }

    /// The path from the element to one of its fields.
    pub fn path_of(&self, field: &BitField) -> String {
        if self.path.is_empty() { field.name.clone() } else { format!("{}.{}", self.path, field.name) }
    }
}

/// Some of a resource's bit fields, to be unpacked into whole numbers.
pub struct BitSelection<'a> {
    fields: Vec<(&'a PackedWord, &'a BitField)>,
    /// Whether an element is a struct of the fields, and not just the number of the only one.
    is_struct: bool,
}

impl Resource {
    /// What each of its elements is, and how many bytes apart they lie. A buffer that is no array is one element.
    pub fn element(&self) -> (&Layout, Option<usize>) {
        match &self.layout {
            Layout::Array { item, stride, .. } => (item, Some(*stride)),
            whole => (whole, None),
        }
    }

    fn bit_fields(&self) -> impl Iterator<Item = (&PackedWord, &BitField)> {
        self.bits.iter().flat_map(|word| word.layout.fields.iter().map(move |field| (word, field)))
    }

    /// The word with bit fields that starts at this offset in the resource, if one does.
    pub fn packed_word_at(&self, offset: usize) -> Option<&PackedWord> {
        let within = self.element().1.map_or(offset, |stride| offset % stride);
        self.bits.iter().find(|word| word.offset == within)
    }

    /// The bit field at `path` within an element, or all of them for `bit_fields`. The path to its word may be left
    /// out if no other field has its name.
    pub fn select_bits(&self, path: &str) -> Result<BitSelection<'_>, String> {
        if self.bits.is_empty() {
            return Err(format!("`{}` has no `bit_fields`, so it has no `{path}`", self.name));
        }
        if let Some(field) = self.bit_fields().find(|(word, field)| word.path_of(field) == path) {
            return Ok(BitSelection { fields: vec![field], is_struct: false });
        }
        if path == ALL_FIELDS {
            return Ok(BitSelection { fields: self.bit_fields().collect(), is_struct: true });
        }
        let namesakes: Vec<_> = self.bit_fields().filter(|(_, field)| field.name == path).collect();
        if let [(first, field), (second, _), ..] = namesakes[..] {
            let choice = format!("`{}` or `{}`", first.path_of(field), second.path_of(field));
            return Err(format!("several words of `{}` have a `{path}`; say which, as in {choice}", self.name));
        }
        if !namesakes.is_empty() {
            return Ok(BitSelection { fields: namesakes, is_struct: false });
        }
        let known = self.bit_fields().map(|(word, field)| word.path_of(field)).chain([ALL_FIELDS.into()]);
        Err(unknown("bit field", path, known))
    }

    /// Its bit fields as plain data, without those that have a `when`.
    pub fn named_bits(&self, tables: &IdSlice<TableId, Table>) -> Vec<NamedBits> {
        let mut named = Vec::new();
        for (word, field) in self.bit_fields().filter(|(_, field)| field.when.is_none()) {
            let labels = match &field.variable.ty {
                ValueType::Bool => vec!["false".into(), "true".into()],
                ValueType::Choice(options) => options.to_vec(),
                ValueType::Row(table) => tables[*table].rows.iter().map(|row| row.name.clone()).collect(),
                _ => Vec::new(),
            };
            named.push(NamedBits { name: word.path_of(field), offset: word.offset, range: field.range(), labels });
        }
        named
    }
}

impl BitSelection<'_> {
    /// What a resource with the layout `packed` is once it is unpacked.
    pub fn layout(&self, packed: &Layout) -> Layout {
        let mut fields = Vec::new();
        for (index, (word, field)) in self.fields.iter().enumerate() {
            let scalar = if field.range().signed { Scalar::I32 } else { Scalar::U32 };
            fields.push(Field { name: word.path_of(field), offset: 4 * index, layout: Layout::Scalar(scalar) });
        }
        let size = 4 * fields.len();
        let element = if self.is_struct { Layout::Struct { fields, size } } else { fields.swap_remove(0).layout };
        match packed {
            Layout::Array { len, .. } => Layout::Array { item: Box::new(element), len: *len, stride: size },
            _ => element,
        }
    }

    /// A field whose `when` is false comes out as 0.
    pub fn unpack(&self, packed: &Contents) -> Contents {
        let stride = match packed.layout {
            Layout::Array { stride, .. } => stride,
            _ => packed.bytes.len(),
        };
        let mut bytes = Vec::new();
        for element in packed.bytes.chunks_exact(stride) {
            for (place, field) in &self.fields {
                let word = place.read(element);
                let number = if place.layout.applies(field, word) { field.number(word) } else { 0 };
                bytes.extend((number as u32).to_le_bytes());
            }
        }
        Contents { layout: self.layout(&packed.layout), format: None, grid: packed.grid, rank: packed.rank, bytes }
    }
}
