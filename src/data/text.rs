//! CSV and JSON dumps.

use super::Contents;
use crate::layout::Layout;

/// A grid is nested lists, rows first.
pub fn json(contents: &Contents) -> serde_json::Value {
    let mut value = contents.layout.json(&contents.bytes, contents.count());
    for &len in &contents.grid[..contents.rank.saturating_sub(1)] {
        if let serde_json::Value::Array(items) = &value {
            value = items.chunks(len).map(<[_]>::to_vec).collect();
        }
    }
    value
}

/// A row for each element, which starts with its coordinates, and a column for each scalar in it.
pub fn csv(contents: &Contents) -> csv::Result<Vec<u8>> {
    let (item, stride, rows) = match &contents.layout {
        Layout::Array { item, len, stride } => (&**item, *stride, len.unwrap_or(contents.count())),
        whole => (whole, 0, 1),
    };
    let axes: &[&str] = match contents.layout {
        Layout::Array { .. } if contents.rank > 1 => &["column", "row", "layer"][..contents.rank],
        Layout::Array { .. } => &["index"],
        _ => &[],
    };
    let mut names = Vec::new();
    let mut columns = Vec::new();
    item.each_scalar("", 0, contents.count(), &mut |path, scalar, offset| {
        names.push(if path.is_empty() { "value" } else { path }.to_owned());
        columns.push((scalar, offset));
    });
    // Readers keep only one of two columns of the same name, and no field's name holds a space.
    let axis_name =
        |&axis: &&str| if names.iter().any(|name| name == axis) { format!("element {axis}") } else { axis.into() };

    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(axes.iter().map(axis_name).chain(names.iter().cloned()))?;
    for row in 0..rows {
        let place = if axes.len() > 1 { contents.coordinates(row) } else { [row; 3] };
        let values = columns.iter().map(|&(scalar, offset)| scalar.text(&contents.bytes[row * stride + offset..]));
        writer.write_record(place[..axes.len()].iter().map(usize::to_string).chain(values))?;
    }
    writer.into_inner().map_err(|error| error.into_error().into())
}
