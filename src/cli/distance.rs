//! How far apart the numbers of two resources are.

use crate::data::Contents;
use crate::layout::{Layout, Number, Scalar};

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
    /// The two have one type and size.
    pub fn between(a: &Contents, b: &Contents, tolerance: f64) -> Self {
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
                let apart = difference(scalar, &first[at..], &second[at..]);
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
