//! NumPy's `.npy` files. Arrays and vectors become axes, and structs become records with no padding.

mod grid;
mod header;
mod in_memory;
mod read;

pub use read::NpyFile;

use super::Contents;
use crate::layout::{Field, Layout, Scalar};

/// One level of nesting: how many items, and how many bytes apart.
#[derive(Clone, Copy, Debug)]
struct Axis {
    len: usize,
    stride: usize,
}

/// Axes of these lengths, outermost first, over items that are `stride` apart with the last axis changing fastest.
fn row_major(lens: &[usize], mut stride: usize) -> Vec<Axis> {
    let mut axes = Vec::new();
    for &len in lens.iter().rev() {
        axes.push(Axis { len, stride });
        stride = stride.saturating_mul(len);
    }
    axes.reverse();
    axes
}

/// Peels arrays and vectors off a layout, leaving a scalar or a struct. `grid` is the runtime-sized array's shape.
fn peel(mut layout: &Layout, grid: &[usize]) -> (Vec<Axis>, Layout) {
    let mut axes = Vec::new();
    loop {
        match *layout {
            Layout::Array { ref item, len, stride } => {
                axes.extend(row_major(len.as_ref().map_or(grid, std::slice::from_ref), stride));
                layout = item;
            }
            Layout::Vector(scalar, len) => {
                axes.push(Axis { len, stride: scalar.size() });
                return (axes, Layout::Scalar(scalar));
            }
            _ => return (axes, layout.clone()),
        }
    }
}

/// A Python tuple.
fn tuple(lens: impl Iterator<Item = usize>) -> String {
    let lens: Vec<_> = lens.map(|len| len.to_string()).collect();
    format!("({}{})", lens.join(", "), if lens.len() == 1 { "," } else { "" })
}

fn lens(axes: &[Axis]) -> Vec<usize> {
    axes.iter().map(|axis| axis.len).collect()
}

fn shape(axes: &[Axis]) -> String {
    tuple(axes.iter().map(|axis| axis.len))
}

/// The NumPy `dtype` of a scalar or a struct, in Python.
fn dtype(item: &Layout, grid: &[usize]) -> String {
    let Layout::Struct { fields, .. } = item else {
        let scalar = item.sole_scalar().unwrap_or(Scalar::U32).raw();
        let order = if scalar.size() == 1 { '|' } else { '<' };
        let kind = match scalar {
            _ if scalar.is_float() => 'f',
            _ if scalar.is_signed_integer() => 'i',
            _ => 'u',
        };
        return format!("'{order}{kind}{}'", scalar.size());
    };
    let field = |field: &Field| {
        let (axes, item) = peel(&field.layout, grid);
        let shape = if axes.is_empty() { String::new() } else { format!(", {}", shape(&axes)) };
        format!("('{}', {}{shape})", field.name, dtype(&item, grid))
    };
    format!("[{}]", fields.iter().map(field).collect::<Vec<_>>().join(", "))
}

pub fn encode(contents: &Contents) -> Vec<u8> {
    let grid = axes_of(contents.grid, contents.rank);
    let (axes, item) = peel(&contents.layout, &grid);
    let mut header = format!("{{'descr': {}, 'fortran_order': False, 'shape': {}}}", dtype(&item, &grid), shape(&axes));
    // Version 3 allows a long header and non-ASCII field names, but fewer readers know it.
    let (version, length_bytes) = if header.is_ascii() && header.len() < 65_000 { (1, 2) } else { (3, 4) };
    let used = 8 + length_bytes + header.len() + 1;
    header += &format!("{}\n", " ".repeat(used.next_multiple_of(64) - used));
    let mut file = [MAGIC, &[version, 0], &header.len().to_le_bytes()[..length_bytes], header.as_bytes()].concat();
    pack(&contents.layout, &contents.bytes, contents.count(), &mut file);
    file
}

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// The axes that a grid was declared with, outermost first.
fn axes_of(grid: [usize; 3], rank: usize) -> Vec<usize> {
    grid[..rank].iter().rev().copied().collect()
}

/// Appends a value to the file without its padding.
fn pack(layout: &Layout, bytes: &[u8], count: usize, file: &mut Vec<u8>) {
    match layout {
        Layout::Array { item, len, stride } => {
            for index in 0..len.unwrap_or(count) {
                pack(item, &bytes[index * stride..], count, file);
            }
        }
        Layout::Struct { fields, .. } => {
            for field in fields {
                pack(&field.layout, &bytes[field.offset..], count, file);
            }
        }
        _ => file.extend(&bytes[..layout.size(0)]),
    }
}
