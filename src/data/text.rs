//! CSV and JSON dumps.

use super::Contents;
use crate::layout::Layout;

/// A grid is nested lists, rows first.
pub fn json(contents: &Contents) -> serde_json::Value {
    let mut value = contents.layout.json(&contents.bytes, contents.count());
    for &len in contents.grid[..contents.rank.saturating_sub(1)].iter() {
        if let serde_json::Value::Array(items) = &value {
            value = items.chunks(len).map(<[_]>::to_vec).collect();
        }
    }
    value
}

/// A row for each element, which starts with its coordinates, and a column for each scalar in it.
pub fn csv(contents: &Contents) -> csv::Result<Vec<u8>> {
    let (item, stride, rows, axes) = match &contents.layout {
        Layout::Array { item, len, stride } => {
            let axes: &[&str] =
                if contents.rank > 1 { &["column", "row", "layer"][..contents.rank] } else { &["index"] };
            (&**item, *stride, len.unwrap_or(contents.count()), axes)
        }
        whole => (whole, 0, 1, &[][..]),
    };
    let (mut header, mut columns) = (axes.iter().map(|&axis| axis.to_owned()).collect::<Vec<_>>(), Vec::new());
    item.each_scalar("", 0, contents.count(), &mut |path, scalar, offset| {
        header.push(if path.is_empty() { "value".into() } else { path.into() });
        columns.push((scalar, offset));
    });
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(header)?;
    for row in 0..rows {
        let place = if axes.len() > 1 { contents.coordinates(row) } else { [row; 3] };
        let values = columns.iter().map(|&(scalar, offset)| scalar.text(&contents.bytes[row * stride + offset..]));
        writer.write_record(place[..axes.len()].iter().map(usize::to_string).chain(values))?;
    }
    writer.into_inner().map_err(|error| error.into_error().into())
}
