//! Makes a texture's smaller mips from its largest.
//!
//! Each texel is the mean of the area that it covers, in the values that shaders see, so sRGB is averaged in linear
//! light. Integers are more often ids than amounts, so an integer texel is the first one that it covers.

use super::{Contents, zeroed};

/// One texel of the larger mip along one axis, and its share in a texel of the smaller.
struct Tap {
    index: usize,
    weight: f64,
}

/// The taps of one texel along an axis that shrinks from `larger` to `smaller`. An odd length splits some texels.
fn taps(texel: usize, larger: usize, smaller: usize) -> impl Iterator<Item = Tap> {
    // Lengths are in units of which a texel of the larger mip has `smaller`, and one of the smaller has `larger`.
    let start = texel * larger;
    let end = start + larger;
    (start / smaller..end.div_ceil(smaller)).map(move |index| {
        let covered = end.min((index + 1) * smaller) - start.max(index * smaller);
        Tap { index, weight: covered as f64 / larger as f64 }
    })
}

/// Calls `visit` with the index and mean of each texel of a `smaller` grid. `value` reads the `larger` by index.
fn shrink(
    larger: [usize; 3],
    smaller: [usize; 3],
    picks_first: bool,
    value: impl Fn(usize) -> [f64; 4],
    mut visit: impl FnMut(usize, [f64; 4]),
) {
    let at = |[x, y, z]: [usize; 3]| value((z * larger[1] + y) * larger[0] + x);
    for index in 0..smaller.iter().product() {
        let place = [index % smaller[0], index / smaller[0] % smaller[1], index / smaller[0] / smaller[1]];
        if picks_first {
            visit(index, at([0, 1, 2].map(|axis| place[axis] * larger[axis] / smaller[axis])));
            continue;
        }
        let along = |axis: usize| taps(place[axis], larger[axis], smaller[axis]);
        let mut mean = [0.0; 4];
        for z in along(2) {
            for y in along(1) {
                for x in along(0) {
                    let weight = x.weight * y.weight * z.weight;
                    let texel = at([x.index, y.index, z.index]);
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
    let Some((texel, stride)) = largest.texel() else { return Ok(vec![largest]) };
    let mut levels = vec![largest];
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
