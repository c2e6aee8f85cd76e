//! Makes a texture's smaller mips from its largest.
//!
//! Each texel is the mean of the area that it covers, in the values that shaders see, so sRGB is averaged in linear
//! light. Integers are more often ids than amounts, so an integer texel is the first one that it covers.

use super::{Contents, zeroed};
use crate::layout::Texel;

/// One texel of the larger mip along one axis, and its share in a texel of the smaller.
struct Tap {
    index: usize,
    weight: f64,
}

/// The taps of each texel along an axis that shrinks from `larger` to `smaller`. An odd length splits some texels.
fn taps(larger: usize, smaller: usize) -> Vec<Vec<Tap>> {
    // Lengths are in units of which a texel of the larger mip has `smaller`, and one of the smaller has `larger`.
    let taps_of = |texel: usize| {
        let start = texel * larger;
        let end = start + larger;
        let tap = |index: usize| {
            let covered = end.min((index + 1) * smaller) - start.max(index * smaller);
            Tap { index, weight: covered as f64 / larger as f64 }
        };
        (start / smaller..end.div_ceil(smaller)).map(tap).collect()
    };
    (0..smaller).map(taps_of).collect()
}

/// Calls `visit` with the index and mean of each texel of a `smaller` grid. `value` reads the `larger` by index.
fn shrink(
    larger: [usize; 3],
    smaller: [usize; 3],
    picks_first: bool,
    value: impl Fn(usize) -> [f64; 4],
    mut visit: impl FnMut(usize, [f64; 4]),
) {
    let [columns, rows, slices] = [0, 1, 2].map(|axis| taps(larger[axis], smaller[axis]));
    let at = |x: &Tap, y: &Tap, z: &Tap| value((z.index * larger[1] + y.index) * larger[0] + x.index);
    for index in 0..smaller.iter().product() {
        let across = &columns[index % smaller[0]];
        let down = &rows[index / smaller[0] % smaller[1]];
        let through = &slices[index / smaller[0] / smaller[1]];
        if picks_first {
            visit(index, at(&across[0], &down[0], &through[0]));
            continue;
        }
        let mut mean = [0.0; 4];
        for z in through {
            for y in down {
                for x in across {
                    let weight = x.weight * y.weight * z.weight;
                    let texel = at(x, y, z);
                    for channel in 0..4 {
                        mean[channel] += texel[channel] * weight;
                    }
                }
            }
        }
        visit(index, mean);
    }
}

/// `largest`, followed by a mip for each of the `smaller` sizes.
pub fn chain(largest: Contents, smaller: &[[usize; 3]]) -> Result<Vec<Contents>, String> {
    let texel_and_stride: Option<(Texel, usize)> = largest.texel();
    let mut levels = vec![largest];
    let Some((texel, stride)) = texel_and_stride else { return Ok(levels) };
    // The last mip before it was rounded to the format, so that rounding does not add up down the chain.
    let mut unrounded: Vec<[f32; 4]> = Vec::new();
    for &grid in smaller {
        let larger = &levels[levels.len() - 1];
        let count = grid.iter().product();
        let mut bytes = zeroed(count * stride)?;
        let mut means = zeroed(if texel.is_integer() { 0 } else { count })?;
        let value = |index: usize| match unrounded.get(index) {
            Some(mean) => mean.map(f64::from),
            None => texel.read(&larger.bytes[index * stride..]),
        };
        shrink(larger.grid, grid, texel.is_integer(), value, |index, mean| {
            texel.write(mean, &mut bytes[index * stride..]);
            if let Some(kept) = means.get_mut(index) {
                *kept = mean.map(|channel| channel as f32);
            }
        });
        levels.push(Contents { layout: larger.layout.clone(), format: larger.format, grid, rank: larger.rank, bytes });
        unrounded = means;
    }
    Ok(levels)
}
