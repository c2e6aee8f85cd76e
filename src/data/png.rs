//! PNG files.

use std::io::Cursor;

use image::{DynamicImage, ExtendedColorType, ImageEncoder};

use super::Contents;
use crate::layout::{Layout, Scalar};
use crate::limits;

/// The scalar type, channels and stride of a layout that is a plain grid of them.
pub fn channels(layout: &Layout) -> Result<(Scalar, usize, usize), String> {
    match layout {
        Layout::Array { item, len: None, stride } => item.lanes().map(|(scalar, lanes)| (scalar, lanes, *stride)),
        _ => None,
    }
    .ok_or_else(|| format!("a PNG holds a grid of numbers or vectors, not {layout}; use .npy"))
}

pub fn decode(bytes: &[u8]) -> Result<DynamicImage, String> {
    let mut reader = image::ImageReader::with_format(Cursor::new(bytes), image::ImageFormat::Png);
    let mut bounds = image::Limits::default();
    bounds.max_alloc = Some(limits::DATA_BYTES as u64);
    reader.limits(bounds);
    reader.decode().map_err(|error| error.to_string())
}

/// Channels map to channels. Integers take the file's own numbers, and other types take them as 0 to 1.
pub fn fill(image: &DynamicImage, target: &mut Contents) -> Result<(), String> {
    let (scalar, lanes, stride) = channels(&target.layout)?;
    let (size, wanted) = ([image.width(), image.height()], [target.grid[0], target.grid[1] * target.grid[2]]);
    if size.map(|side| side as usize) != wanted {
        return Err(format!("it is {}×{}, but must be {}×{}", size[0], size[1], wanted[0], wanted[1]));
    }
    let sixteen_bits = image.color().bytes_per_pixel() > image.color().channel_count();
    let divisor = if !scalar.is_integer() {
        65535.0
    } else if sixteen_bits {
        1.0
    } else {
        257.0
    };
    for (pixel, texel) in image.to_rgba16().pixels().zip(target.bytes.chunks_exact_mut(stride)) {
        for (lane, &level) in pixel.0[..lanes].iter().enumerate() {
            scalar.write(f64::from(level) / divisor, &mut texel[lane * scalar.size()..]);
        }
    }
    Ok(())
}

/// Bytes are written as they are, floats from 0 to 1, and wider integers stretched over their own range.
pub fn encode(contents: &Contents) -> Result<Vec<u8>, String> {
    let (scalar, lanes, stride) = channels(&contents.layout)?;
    let texels = || contents.bytes.chunks_exact(stride);
    let value = |texel: &[u8], lane: usize| scalar.read(&texel[lane * scalar.size()..]);
    let [low, high] = match scalar {
        Scalar::U8 => [0.0, 255.0],
        _ if scalar.is_integer() => {
            let values = texels().flat_map(|texel| (0..lanes).map(move |lane| value(texel, lane)));
            values.fold([0.0, 1.0], |[low, high]: [f64; 2], value| [low.min(value), high.max(value)])
        }
        _ => [0.0, 1.0],
    };
    let (color, written) = match lanes {
        1 => (ExtendedColorType::L8, 1),
        4 => (ExtendedColorType::Rgba8, 4),
        _ => (ExtendedColorType::Rgb8, 3),
    };
    let level = |texel: &[u8], lane: usize| match lane < lanes {
        true => ((value(texel, lane) - low) / (high - low) * 255.0).round() as u8,
        false => 0,
    };
    let pixels: Vec<u8> = texels().flat_map(|texel| (0..written).map(move |lane| level(texel, lane))).collect();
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
