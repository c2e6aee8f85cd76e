//! How far apart the numbers of two resources are.

use crate::data::Contents;
use crate::layout::{Layout, NamedBits, Number, Scalar};

#[derive(Debug, Default)]
pub struct Distance {
    /// The largest absolute difference. That between a NaN and a number is infinite.
    pub largest: f64,
    /// Where it is, and the two values, as words that follow it in a sentence.
    pub place: String,
    /// How many cells have a difference above the tolerance.
    pub cells_over: usize,
}

impl Distance {
    /// The two have one type and size. A word that differs only in its `bit_fields` counts as those numbers.
    pub fn between(a: &Contents, b: &Contents, bit_fields: &[NamedBits], tolerance: f64) -> Self {
        let (item, stride) = match &a.layout {
            Layout::Array { item, len: None, stride } => (&**item, *stride),
            whole => (whole, a.bytes.len()),
        };
        let mut distance = Self::default();
        for (index, (first, second)) in a.bytes.chunks(stride).zip(b.bytes.chunks(stride)).enumerate() {
            if first == second {
                continue;
            }
            let mut is_over = false;
            item.each_scalar("", 0, a.count(), &mut |path, scalar, at| {
                let bit_field = furthest_bit_field(first, second, at, bit_fields);
                let apart = match &bit_field {
                    Some(found) => found.apart as f64,
                    None => difference(scalar, &first[at..], &second[at..]),
                };
                is_over |= apart > tolerance;
                if apart <= distance.largest {
                    return;
                }
                distance.largest = apart;
                distance.place.clear();
                if stride != a.bytes.len() {
                    let cell: Vec<_> = a.coordinates(index)[..a.rank.max(1)].iter().map(usize::to_string).collect();
                    distance.place += &format!(" at cell ({})", cell.join(", "));
                }
                if let Some(BitDifference { field, .. }) = bit_field {
                    let [first, second] = [first, second].map(|element| field.text(element).unwrap_or_default());
                    distance.place += &format!(" in the bit field `{}`: {first} and {second}", field.name);
                    return;
                }
                if !path.is_empty() {
                    distance.place += &format!(" in the field `{path}`");
                }
                distance.place += &format!(": {} and {}", scalar.text(&first[at..]), scalar.text(&second[at..]));
            });
            distance.cells_over += usize::from(is_over);
        }
        distance
    }
}

/// To six figures, since the difference of two `f32` has many more than they do.
impl std::fmt::Display for Distance {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let rounded: f64 = format!("{:.5e}", self.largest).parse().unwrap_or(self.largest);
        match self.largest {
            largest if largest.fract() == 0.0 && largest < 1e15 => write!(f, "{largest}{}", self.place),
            _ => write!(f, "{rounded:?}{}", self.place),
        }
    }
}

fn difference(scalar: Scalar, first: &[u8], second: &[u8]) -> f64 {
    match (scalar.read_number(first), scalar.read_number(second)) {
        (Number::Integer(a), Number::Integer(b)) => a.abs_diff(b) as f64,
        (a, b) => match (a.to_f64(), b.to_f64()) {
            (a, b) if a == b || (a.is_nan() && b.is_nan()) => 0.0,
            (a, b) if a.is_nan() || b.is_nan() => f64::INFINITY,
            (a, b) => (a - b).abs(),
        },
    }
}

struct BitDifference<'a> {
    field: &'a NamedBits,
    apart: u64,
}

/// The bit field of the word at `offset` in which two elements differ most. `None` if the word has none, or if it also
/// differs in bits that have no name.
fn furthest_bit_field<'a>(a: &[u8], b: &[u8], offset: usize, bit_fields: &'a [NamedBits]) -> Option<BitDifference<'a>> {
    let first = u32::from_le_bytes(*a[offset..].first_chunk()?);
    let second = u32::from_le_bytes(*b[offset..].first_chunk()?);
    let mut unnamed = first ^ second;
    let mut furthest: Option<BitDifference> = None;
    for field in bit_fields.iter().filter(|field| field.offset == offset && field.range.is_sound()) {
        unnamed &= !field.range.mask();
        let apart = field.range.number(first).abs_diff(field.range.number(second));
        if furthest.as_ref().is_none_or(|so_far| apart > so_far.apart) {
            furthest = Some(BitDifference { field, apart });
        }
    }
    if unnamed == 0 { furthest } else { None }
}
