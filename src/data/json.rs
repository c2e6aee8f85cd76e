//! JSON dumps.

use super::Contents;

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
