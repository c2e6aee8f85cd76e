//! The public [`Array`], which is a `.npy` file's contents without the file.

use super::header::{Elements, Header, Item, Member, NumberType};
use super::{axes_of, pack, peel, row_major};
use crate::data::array::size_of_all;
use crate::data::{Array, Contents, ElementType, Outline, RecordField};
use crate::layout::{Layout, Scalar};

impl Outline {
    /// The shape and element type of its largest mip, as an [`Array`] has them.
    pub fn array_type(&self) -> (Vec<usize>, ElementType) {
        array_type(&self.layout, &axes_of(self.mips[0], self.rank))
    }
}

impl Contents {
    pub fn into_array(self) -> Array {
        let contents = self.into_rgba();
        let (shape, element) = array_type(&contents.layout, &axes_of(contents.grid, contents.rank));
        let mut bytes = Vec::with_capacity(size_of_all(&shape, &element));
        pack(&contents.layout, &contents.bytes, contents.count(), &mut bytes);
        Array { shape, element, bytes }
    }
}

/// `grid` is the shape of the layout's runtime-sized array.
fn array_type(layout: &Layout, grid: &[usize]) -> (Vec<usize>, ElementType) {
    let (axes, item) = peel(layout, grid);
    let shape = axes.iter().map(|axis| axis.len).collect();
    let Layout::Struct { fields, .. } = item else {
        return (shape, ElementType::of_scalar(item.sole_scalar().unwrap_or(Scalar::U32)));
    };
    let mut record = Vec::new();
    for field in fields {
        let (shape, element) = array_type(&field.layout, grid);
        record.push(RecordField { name: field.name, shape, element });
    }
    (shape, ElementType::Record(record))
}

/// The header that a file of this array would have, with its data at the very start.
pub(super) fn header_of(array: &Array) -> Header {
    Header { array: elements(&array.shape, &array.element), data_offset: 0 }
}

fn elements(shape: &[usize], element: &ElementType) -> Elements {
    let item = match element.scalar_or_fields() {
        Ok(scalar) => Item::Number(NumberType { scalar, big_endian: false, is_bool: false }),
        Err(fields) => {
            let mut members = Vec::new();
            let mut offset = 0usize;
            for field in fields {
                members.push(Member {
                    name: field.name.clone(),
                    offset,
                    elements: elements(&field.shape, &field.element),
                });
                offset = offset.saturating_add(size_of_all(&field.shape, &field.element));
            }
            Item::Record(members)
        }
    };
    Elements { axes: row_major(shape, element.size()), item, size: size_of_all(shape, element) }
}
