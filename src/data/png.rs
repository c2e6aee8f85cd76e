//! Writing PNG files.

use image::{ExtendedColorType, ImageEncoder};

use super::Contents;
use crate::layout::{Layout, Scalar};

pub fn not_a_grid(layout: &Layout) -> String {
    format!("a picture holds a grid of numbers or vectors, not {layout}; use .npy")
}

/// Bytes are written as they are, floats from 0 to 1, and wider integers stretched over their own range.
pub fn encode(contents: &Contents) -> Result<Vec<u8>, String> {
    let (texel, stride) = contents.texel().ok_or_else(|| not_a_grid(&contents.layout))?;
    let texels = || contents.bytes.chunks_exact(stride).map(|bytes| texel.as_stored().read(bytes));
    let mut black = 0f64;
    let mut white = 1f64;
    if texel.scalar() == Some(Scalar::U8) {
        white = 255.0;
    } else if texel.is_integer() {
        for value in texels().flat_map(|values| values.into_iter().take(texel.channels)) {
            black = black.min(value);
            white = white.max(value);
        }
    }
    let color = match texel.channels {
        1 => ExtendedColorType::L8,
        4 => ExtendedColorType::Rgba8,
        _ => ExtendedColorType::Rgb8,
    };
    let mut pixels = Vec::new();
    for values in texels() {
        for (channel, value) in values.into_iter().enumerate().take(color.channel_count().into()) {
            let level = if channel < texel.channels { (value - black) / (white - black) } else { 0.0 };
            pixels.push((level * 255.0).round() as u8);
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
