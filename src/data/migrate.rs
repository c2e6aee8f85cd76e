//! Carries state into a resource whose type or size has changed: fields by name, and grids by their overlap.

use super::Contents;
use crate::layout::{Layout, Scalar};

/// Something in the old state that has no place in the new. It completes a sentence about the resource.
type Loss = String;

/// How to move one value. It is worked out once for each type, not for each element.
enum Move {
    Bytes(usize),
    Numbers { from: Scalar, to: Scalar, lanes: usize },
    Items { item: Box<Move>, grids: [[usize; 3]; 2], strides: [usize; 2] },
    Fields(Vec<([usize; 2], Move)>),
}

/// What would be lost in going from the first layout and grid to the second.
pub fn losses([from, to]: [&Layout; 2], grids: [[usize; 3]; 2]) -> Vec<Loss> {
    let mut losses = Vec::new();
    plan(from, to, grids, "", &mut losses);
    losses
}

/// Overwrites what `new` has in common with `old`, and leaves the rest of it alone. Returns how many values had to be
/// clamped or rounded to fit.
pub fn carry_over(old: &Contents, new: &mut Contents) -> usize {
    let mut changed = 0;
    if let Some(how) = plan(&old.layout, &new.layout, [old.grid, new.grid], "", &mut Vec::new()) {
        how.apply(&old.bytes, &mut new.bytes, &mut changed);
    }
    changed
}

fn plan(from: &Layout, to: &Layout, grids: [[usize; 3]; 2], path: &str, losses: &mut Vec<Loss>) -> Option<Move> {
    let place = if path.is_empty() { String::new() } else { format!(" in `{path}`") };
    match (from, to, from.lanes().zip(to.lanes())) {
        _ if from.agrees_with(to) && from.tail().is_none() => Some(Move::Bytes(from.size(0))),
        (_, _, Some(((from, old_lanes), (to, lanes)))) => {
            losses.extend((old_lanes > lanes).then(|| format!("keeps {lanes} of its {old_lanes} components{place}")));
            Some(Move::Numbers { from, to, lanes: lanes.min(old_lanes) })
        }
        (Layout::Array { item: old, len: old_len, stride: old_stride }, Layout::Array { item, len, stride }, _) => {
            let grid = |len: &Option<usize>, side: usize| len.map_or(grids[side], |len| [len, 1, 1]);
            let (item, grids) = (plan(old, item, grids, path, losses)?, [grid(old_len, 0), grid(len, 1)]);
            if (0..3).any(|axis| grids[0][axis] > grids[1][axis]) {
                losses.push(format!("shrinks from {} to {}{place}", describe(grids[0]), describe(grids[1])));
            }
            Some(Move::Items { item: Box::new(item), grids, strides: [*old_stride, *stride] })
        }
        (Layout::Struct { fields: old_fields, .. }, Layout::Struct { fields, .. }, _) => {
            let moves = old_fields.iter().filter_map(|old| {
                let path = if path.is_empty() { old.name.clone() } else { format!("{path}.{}", old.name) };
                let Some(new) = fields.iter().find(|new| new.name == old.name) else {
                    losses.push(format!("no longer has the field `{path}`"));
                    return None;
                };
                Some(([old.offset, new.offset], plan(&old.layout, &new.layout, grids, &path, losses)?))
            });
            Some(Move::Fields(moves.collect()))
        }
        _ => {
            losses.push(format!("changes from {from} to {to}{place}"));
            None
        }
    }
}

fn describe(grid: [usize; 3]) -> String {
    let axes = grid.iter().rposition(|&len| len != 1).unwrap_or(0);
    grid[..=axes].iter().map(usize::to_string).collect::<Vec<_>>().join("×")
}

impl Move {
    fn apply(&self, old: &[u8], new: &mut [u8], changed: &mut usize) {
        match self {
            Self::Bytes(size) => new[..*size].copy_from_slice(&old[..*size]),
            Self::Numbers { from, to, lanes } => {
                for lane in 0..*lanes {
                    let value = from.read(&old[lane * from.size()..]);
                    *changed += usize::from(!to.holds(value) && (to.is_integer() || value.is_finite()));
                    to.write(value, &mut new[lane * to.size()..]);
                }
            }
            Self::Items { item, grids, strides } => {
                let [width, height, depth] = [0, 1, 2].map(|axis| grids[0][axis].min(grids[1][axis]));
                for (y, z) in (0..depth).flat_map(|z| (0..height).map(move |y| (y, z))) {
                    let [from, to] = [0, 1].map(|side| (z * grids[side][1] + y) * grids[side][0] * strides[side]);
                    match **item {
                        Self::Bytes(size) if *strides == [size; 2] => {
                            Self::Bytes(size * width).apply(&old[from..], &mut new[to..], changed);
                        }
                        _ => (0..width).for_each(|x| {
                            item.apply(&old[from + x * strides[0]..], &mut new[to + x * strides[1]..], changed);
                        }),
                    }
                }
            }
            Self::Fields(fields) => {
                fields.iter().for_each(|([from, to], how)| how.apply(&old[*from..], &mut new[*to..], changed));
            }
        }
    }
}
