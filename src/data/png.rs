//! Writing PNG files.

use std::ops::RangeInclusive;

use image::{ExtendedColorType, ImageEncoder};

use super::Contents;
use crate::layout::{Layout, Scalar, Texel};

pub fn not_a_grid(layout: &Layout) -> String {
    format!("a picture holds a grid of numbers or vectors, not {layout}; use .npy")
}

/// The bits in each channel of a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum BitDepth {
    #[default]
    Eight,
    Sixteen,
}

/// The values that become black and white. Floats go from 0 to 1.
///
/// Integers are written as they are where the depth is sure to hold them, or at sixteen bits happens to. Otherwise
/// they are stretched over their own range.
fn level_range(texel: Texel, values: impl Iterator<Item = f64>, depth: BitDepth) -> RangeInclusive<f64> {
    if !texel.is_integer() {
        return 0.0..=1.0;
    }
    let mut lowest = 0f64;
    let mut highest = 1f64;
    for value in values {
        lowest = lowest.min(value);
        highest = highest.max(value);
    }
    match depth {
        BitDepth::Eight if texel.scalar() == Some(Scalar::U8) => 0.0..=255.0,
        BitDepth::Sixteen if lowest == 0.0 && highest <= 65535.0 => 0.0..=65535.0,
        _ => lowest..=highest,
    }
}

pub fn encode(contents: &Contents, depth: BitDepth) -> Result<Vec<u8>, String> {
    let (texel, stride) = contents.texel().ok_or_else(|| not_a_grid(&contents.layout))?;
    let texels = || contents.bytes.chunks_exact(stride).map(|bytes| texel.as_stored().read(bytes));
    let all_values = texels().flat_map(|values| values.into_iter().take(texel.channels));
    let (black, white) = level_range(texel, all_values, depth).into_inner();
    let color = match (texel.channels, depth) {
        (1, BitDepth::Eight) => ExtendedColorType::L8,
        (4, BitDepth::Eight) => ExtendedColorType::Rgba8,
        (_, BitDepth::Eight) => ExtendedColorType::Rgb8,
        (1, BitDepth::Sixteen) => ExtendedColorType::L16,
        (4, BitDepth::Sixteen) => ExtendedColorType::Rgba16,
        (_, BitDepth::Sixteen) => ExtendedColorType::Rgb16,
    };
    let mut pixels = Vec::new();
    for values in texels() {
        for (channel, value) in values.into_iter().enumerate().take(color.channel_count().into()) {
            let level = if channel < texel.channels { (value - black) / (white - black) } else { 0.0 };
            match depth {
                BitDepth::Eight => pixels.push((level * 255.0).round() as u8),
                BitDepth::Sixteen => pixels.extend(((level * 65535.0).round() as u16).to_ne_bytes()),
            }
        }
    }
    write(&pixels, [contents.grid[0] as u32, (contents.grid[1] * contents.grid[2]) as u32], color)
}

pub fn encode_rgba(pixels: &[u8], size: [u32; 2]) -> Result<Vec<u8>, String> {
    write(pixels, size, ExtendedColorType::Rgba8)
}

fn write(pixels: &[u8], [width, height]: [u32; 2], color: ExtendedColorType) -> Result<Vec<u8>, String> {
    let mut file = Vec::new();
    let encoder = image::codecs::png::PngEncoder::new(&mut file);
    encoder.write_image(pixels, width, height, color).map_err(|error| error.to_string())?;
    Ok(file)
}
