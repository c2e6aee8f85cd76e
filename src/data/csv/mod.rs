//! CSV files, with a row for each element of a resource and a column for each number in it.

mod columns;
mod read;
mod sheet;

pub use read::CsvFile;

use super::Contents;
use crate::layout::{Layout, NamedScalar};

/// The columns that say where in a grid a row belongs.
const GRID_AXES: [&str; 3] = ["column", "row", "layer"];
/// The same for a list.
const LIST_AXIS: &str = "index";

/// A resource, as the rows of a file.
struct Elements<'a> {
    layout: &'a Layout,
    stride: usize,
    count: usize,
    /// The numbers in each element, named as their columns are.
    scalars: Vec<NamedScalar>,
}

impl<'a> Elements<'a> {
    /// `count` is the length of the layout's runtime-sized array.
    fn of(layout: &'a Layout, count: usize) -> Self {
        let mut elements = match layout {
            Layout::Array { item, len, stride } => {
                Self { layout: item, stride: *stride, count: len.unwrap_or(count), scalars: item.scalars(count) }
            }
            whole => Self { layout: whole, stride: 0, count: 1, scalars: whole.scalars(count) },
        };
        if let Layout::Scalar(_) = elements.layout {
            elements.scalars[0].path = "value".into();
        }
        elements
    }

    /// Readers keep only one of two columns of the same name, and no field's name holds a space.
    fn axis_name(&self, axis: &str) -> String {
        let is_taken = self.scalars.iter().any(|scalar| scalar.path == axis);
        if is_taken { format!("element {axis}") } else { axis.into() }
    }
}

/// Each row starts with its element's coordinates.
pub fn encode(contents: &Contents) -> csv::Result<Vec<u8>> {
    let elements = Elements::of(&contents.layout, contents.count());
    let axes: &[&str] = match contents.layout {
        Layout::Array { .. } if contents.rank > 1 => &GRID_AXES[..contents.rank],
        Layout::Array { .. } => &[LIST_AXIS],
        _ => &[],
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    let axis_names = axes.iter().map(|axis| elements.axis_name(axis));
    writer.write_record(axis_names.chain(elements.scalars.iter().map(|scalar| scalar.path.clone())))?;
    for row in 0..elements.count {
        let place = if axes.len() > 1 { contents.coordinates(row) } else { [row; 3] };
        let element = &contents.bytes[row * elements.stride..];
        let values = elements.scalars.iter().map(|it| it.scalar.text(&element[it.offset..]));
        writer.write_record(place[..axes.len()].iter().map(usize::to_string).chain(values))?;
    }
    writer.into_inner().map_err(|error| error.into_error().into())
}
