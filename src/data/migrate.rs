//! Carries state into a resource whose type, format or size has changed: fields by name, grids by their overlap, and
//! numbers by the values that shaders see.

use super::{Contents, Outline};
use crate::layout::{Layout, Number, Scalar, Texel};

/// Something in the old state that has no place in the new. It completes a sentence about the resource.
type Loss = String;

/// The width, height and depth of a grid before and after.
#[derive(Clone, Copy)]
struct Grids {
    old: [usize; 3],
    new: [usize; 3],
}

/// How to move one value. It is worked out once for each type, not for each element.
enum Move {
    Bytes(usize),
    Numbers { from: Scalar, to: Scalar, lanes: usize },
    Texel { from: Texel, to: Texel },
    Items { item: Box<Move>, grids: Grids, old_stride: usize, new_stride: usize },
    Fields(Vec<FieldMove>),
}

struct FieldMove {
    old_offset: usize,
    new_offset: usize,
    value: Move,
}

/// Counts the values that their new type could not keep.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Misfits {
    /// Out of range, or fractions in an integer.
    pub clamped: usize,
    /// In range, but with too few digits left to tell the old value from its neighbours.
    pub rounded: usize,
}

impl Misfits {
    /// Each completes a sentence about the resource.
    pub fn losses(self) -> Vec<Loss> {
        let mut losses = Vec::new();
        if self.clamped > 0 {
            losses.push(format!("had {} values that do not fit its new type", self.clamped));
        }
        if self.rounded > 0 {
            losses.push(format!("had {} values rounded to the precision of its new type", self.rounded));
        }
        losses
    }

    /// `restored` is what converting the stored value back to the old type gives.
    fn count(&mut self, original: Number, fits: bool, restored: Number) {
        if !fits {
            self.clamped += 1;
        } else if restored != original && !original.to_f64().is_nan() {
            self.rounded += 1;
        }
    }
}

/// What would be lost in going from `old` to `new`, whatever the values are.
pub fn losses(old: &Outline, new: &Outline) -> Vec<Loss> {
    let mut planner = Planner::default();
    planner.resource(old, new, Grids { old: old.mips[0], new: new.mips[0] });
    let mut losses = planner.losses;
    // Layers that become the depth of a 3D texture start to shrink from mip to mip.
    let first_shrunk = old.mips.iter().zip(&new.mips).position(|(&old, &new)| Grids { old, new }.shrinks());
    if let Some(mip @ 1..) = first_shrunk {
        losses.push(format!("shrinks from {} to {} in mip {mip}", describe(old.mips[mip]), describe(new.mips[mip])));
    }
    if new.mips.len() < old.mips.len() {
        losses.push(format!("keeps {} of its {} mips", new.mips.len(), old.mips.len()));
    }
    losses
}

/// Overwrites what `new` has in common with `old`, and leaves the rest of it alone.
///
/// In a texture that is still all zeros, added channels take the values that shaders saw in their absence.
pub fn carry_over(old: &Contents, new: &mut Contents, misfits: &mut Misfits) {
    let grids = Grids { old: old.grid, new: new.grid };
    let outlines = [Outline::of(std::slice::from_ref(old)), Outline::of(std::slice::from_ref(new))];
    let Some(plan) = Planner::default().resource(&outlines[0], &outlines[1], grids) else { return };
    let is_blank = old.format.is_some() && new.format.is_some() && new.bytes.iter().all(|&byte| byte == 0);
    Mover { misfits, fills_channels: is_blank }.apply(&plan, &old.bytes, &mut new.bytes);
}

/// Copies the part of `old` that `part` describes to the same place in `new`, which has the same layout and size.
pub fn copy_part(part: &Layout, old: &Contents, new: &mut Contents) {
    let grids = Grids { old: old.grid, new: new.grid };
    if let Some(plan) = Planner::default().value(part, &new.layout, grids, "") {
        Mover { misfits: &mut Misfits::default(), fills_channels: false }.apply(&plan, &old.bytes, &mut new.bytes);
    }
}

impl Grids {
    fn shrinks(self) -> bool {
        (0..3).any(|axis| self.old[axis] > self.new[axis])
    }
}

fn describe(grid: [usize; 3]) -> String {
    let last_axis = grid.iter().rposition(|&len| len != 1).unwrap_or(0);
    grid[..=last_axis].iter().map(usize::to_string).collect::<Vec<_>>().join("×")
}

#[derive(Default)]
struct Planner {
    losses: Vec<Loss>,
}

impl Planner {
    fn lose(&mut self, loss: Loss, path: &str) {
        self.losses.push(if path.is_empty() { loss } else { format!("{loss} in `{path}`") });
    }

    fn resource(&mut self, old: &Outline, new: &Outline, grids: Grids) -> Option<Move> {
        let (Some((from, old_stride)), Some((to, new_stride))) = (old.texel(), new.texel()) else {
            return self.value(&old.layout, &new.layout, grids, "");
        };
        if old.has_type_of(new) || (old.format.is_none() && new.format.is_none()) {
            return self.value(&old.layout, &new.layout, grids, "");
        }
        self.lanes(from.channels, to.channels, "");
        self.overlap(grids, "");
        Some(Move::Items { item: Box::new(Move::Texel { from, to }), grids, old_stride, new_stride })
    }

    fn lanes(&mut self, old: usize, new: usize, path: &str) {
        if old > new {
            self.lose(format!("keeps {new} of its {old} components"), path);
        }
    }

    fn overlap(&mut self, grids: Grids, path: &str) {
        if grids.shrinks() {
            self.lose(format!("shrinks from {} to {}", describe(grids.old), describe(grids.new)), path);
        }
    }

    /// `grids` are those of the runtime-sized array, wherever that is. `None` if nothing can be moved.
    fn value(&mut self, old: &Layout, new: &Layout, grids: Grids, path: &str) -> Option<Move> {
        if old.agrees_with(new) && old.tail().is_none() {
            return Some(Move::Bytes(old.size(0)));
        }
        if let (Some((from, old_lanes)), Some((to, new_lanes))) = (old.lanes(), new.lanes()) {
            self.lanes(old_lanes, new_lanes, path);
            return Some(Move::Numbers { from, to, lanes: old_lanes.min(new_lanes) });
        }
        match (old, new) {
            (
                Layout::Array { item: old_item, len: old_len, stride: old_stride },
                Layout::Array { item: new_item, len: new_len, stride: new_stride },
            ) => {
                let item = Box::new(self.value(old_item, new_item, grids, path)?);
                let grids = Grids {
                    old: old_len.map_or(grids.old, |len| [len, 1, 1]),
                    new: new_len.map_or(grids.new, |len| [len, 1, 1]),
                };
                self.overlap(grids, path);
                Some(Move::Items { item, grids, old_stride: *old_stride, new_stride: *new_stride })
            }
            (Layout::Struct { fields: old_fields, .. }, Layout::Struct { fields: new_fields, .. }) => {
                let mut moves = Vec::new();
                for old in old_fields {
                    let path = if path.is_empty() { old.name.clone() } else { format!("{path}.{}", old.name) };
                    let Some(new) = new_fields.iter().find(|new| new.name == old.name) else {
                        self.losses.push(format!("no longer has the field `{path}`"));
                        continue;
                    };
                    if let Some(value) = self.value(&old.layout, &new.layout, grids, &path) {
                        moves.push(FieldMove { old_offset: old.offset, new_offset: new.offset, value });
                    }
                }
                Some(Move::Fields(moves))
            }
            _ => {
                self.lose(format!("changes from {old} to {new}"), path);
                None
            }
        }
    }
}

struct Mover<'a> {
    misfits: &'a mut Misfits,
    /// Whether channels that the old texels lack are written too.
    fills_channels: bool,
}

impl Mover<'_> {
    fn apply(&mut self, plan: &Move, old: &[u8], new: &mut [u8]) {
        match *plan {
            Move::Bytes(size) => new[..size].copy_from_slice(&old[..size]),
            Move::Numbers { from, to, lanes } => {
                for lane in 0..lanes {
                    self.number(from, &old[lane * from.size()..], to, &mut new[lane * to.size()..]);
                }
            }
            Move::Texel { from, to } => self.texel(from, old, to, new),
            Move::Items { ref item, grids, old_stride, new_stride } => {
                let [width, height, depth] = [0, 1, 2].map(|axis| grids.old[axis].min(grids.new[axis]));
                let is_packed = matches!(**item, Move::Bytes(size) if size == old_stride && size == new_stride);
                for (y, z) in (0..depth).flat_map(|z| (0..height).map(move |y| (y, z))) {
                    let old_row = &old[(z * grids.old[1] + y) * grids.old[0] * old_stride..];
                    let new_row = &mut new[(z * grids.new[1] + y) * grids.new[0] * new_stride..];
                    if is_packed {
                        self.apply(&Move::Bytes(width * old_stride), old_row, new_row);
                        continue;
                    }
                    for x in 0..width {
                        self.apply(item, &old_row[x * old_stride..], &mut new_row[x * new_stride..]);
                    }
                }
            }
            Move::Fields(ref fields) => {
                for field in fields {
                    self.apply(&field.value, &old[field.old_offset..], &mut new[field.new_offset..]);
                }
            }
        }
    }

    fn number(&mut self, from: Scalar, old: &[u8], to: Scalar, new: &mut [u8]) {
        let original = from.read_number(old);
        to.write_number(original, new);
        let mut restored = [0; 8];
        from.write_number(to.read_number(new), &mut restored);
        self.misfits.count(original, to.fits(original), from.read_number(&restored));
    }

    fn texel(&mut self, from: Texel, old: &[u8], to: Texel, new: &mut [u8]) {
        let shared = from.channels.min(to.channels);
        let original = from.read(old);
        let mut values = if self.fills_channels { Texel::ABSENT } else { to.read(new) };
        values[..shared].copy_from_slice(&original[..shared]);
        to.write(values, new);

        let mut stored = original;
        stored[..shared].copy_from_slice(&to.read(new)[..shared]);
        let mut bytes = [0; 32];
        from.write(stored, &mut bytes);
        let restored = from.read(&bytes);
        for channel in 0..shared {
            let fits = to.fits(channel, original[channel]);
            self.misfits.count(Number::Float(original[channel]), fits, Number::Float(restored[channel]));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn convert(from: Scalar, value: Number, to: Scalar) -> (Number, Misfits) {
        let mut old = Contents::zeros(Layout::Scalar(from), [1; 3], 0);
        let mut new = Contents::zeros(Layout::Scalar(to), [1; 3], 0);
        let mut misfits = Misfits::default();
        from.write_number(value, &mut old.bytes);
        carry_over(&old, &mut new, &mut misfits);
        (to.read_number(&new.bytes), misfits)
    }

    #[test]
    fn numbers_are_exact_or_counted() {
        use Number::{Float, Integer};
        let exact = Misfits::default();
        let clamped = Misfits { clamped: 1, rounded: 0 };
        let rounded = Misfits { clamped: 0, rounded: 1 };
        let odd = (1 << 62) + 1;
        assert_eq!(convert(Scalar::U64, Integer(odd), Scalar::I64), (Integer(odd), exact));
        assert_eq!(convert(Scalar::U64, Integer(u64::MAX.into()), Scalar::I64), (Integer(i64::MAX.into()), clamped));
        assert_eq!(convert(Scalar::I64, Integer(odd), Scalar::F64), (Float(2f64.powi(62)), rounded));
        assert_eq!(convert(Scalar::U32, Integer(16_777_217), Scalar::F32), (Float(16_777_216.0), rounded));
        assert_eq!(convert(Scalar::I32, Integer(-1), Scalar::U32), (Integer(0), clamped));
        assert_eq!(convert(Scalar::F32, Float(2.75), Scalar::U64), (Integer(3), clamped));
        assert_eq!(convert(Scalar::F32, Float(f64::NAN), Scalar::I32), (Integer(0), clamped));
        assert_eq!(convert(Scalar::F32, Float(1e9), Scalar::F16), (Float(65504.0), clamped));
        assert_eq!(convert(Scalar::F32, Float(f64::INFINITY), Scalar::F16), (Float(f64::INFINITY), exact));
    }
}
