//! The count that a file gives to a buffer which has none.

use super::header::{Elements, Item};
use super::{lens, peel, shape, tuple};
use crate::layout::Layout;

/// The file's axes that are left when those of an element are taken away, innermost first.
pub fn grid_for(given: &Elements, layout: &Layout) -> Result<Vec<usize>, String> {
    let item = match (layout, &given.item) {
        (Layout::Array { item, .. }, _) => item,
        // A struct's runtime-sized array is its last field.
        (Layout::Struct { fields, .. }, Item::Record(members)) => {
            let last = fields.last().expect("a WGSL struct has a field");
            let member = members.iter().find(|member| member.name == last.name);
            let member = member.ok_or_else(|| format!("it has no field `{}` to take the count from", last.name))?;
            return grid_for(&member.elements, &last.layout);
        }
        _ => return Err(format!("it holds plain numbers, but must hold a record of {layout}")),
    };
    let (item_axes, innermost) = peel(item, &[]);
    let mut element_shape = lens(&item_axes);
    if let (Item::Number(_), Layout::Struct { .. }) = (&given.item, &innermost) {
        element_shape.push(innermost.scalars(0).len());
    }
    element_shape.retain(|&len| len != 1);
    let mut file_shape = lens(&given.axes);
    file_shape.retain(|&len| len != 1);

    let element_size: usize = element_shape.iter().product();
    match (file_shape.strip_suffix(&element_shape[..]), &file_shape[..]) {
        (Some([]), _) => Ok(vec![1]),
        (Some(grid), _) => Ok(grid.iter().rev().copied().collect()),
        (None, [flat]) if flat.is_multiple_of(element_size) => Ok(vec![flat / element_size]),
        (None, _) => Err(format!(
            "its shape is {}, but must end in {} for elements of {item}",
            shape(&given.axes),
            tuple(element_shape.into_iter())
        )),
    }
}
