//! Fills a resource from a PNG, JPEG or Radiance HDR file. Only the header is read until the size is known to be right.

use std::io::Cursor;
use std::sync::Arc;

use image::ImageDecoder;
use image::codecs::hdr::HdrDecoder;
use image::codecs::jpeg::JpegDecoder;
use image::codecs::png::PngDecoder;
use image::metadata::Orientation;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{Contents, Outline, zeroed};
use crate::layout::{Number, Scalar, Texel};
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Png,
    Jpeg,
    Hdr,
}

#[derive(Debug)]
pub struct Picture {
    pub encoding: Encoding,
    file: Arc<[u8]>,
    /// The width and height in the file, before it is turned upright.
    stored_size: [usize; 2],
    orientation: Orientation,
}

/// Decoded pixels, in the file's order.
struct Pixels {
    bytes: Vec<u8>,
    /// Grey, grey and alpha, RGB or RGBA.
    channels: usize,
    /// `U8`, `U16` or `F32`.
    sample: Scalar,
    /// What the decoder multiplied the file's own colour numbers by, to fill a byte.
    stretch: u8,
}

fn damaged(error: impl std::fmt::Display) -> String {
    format!("it is damaged, cut short or of a kind that cannot be read: {}", error.to_string().trim_end())
}

impl Picture {
    pub fn open(encoding: Encoding, file: Arc<[u8]>) -> Result<Self, String> {
        let mut decoder = decoder(encoding, &file)?;
        let (width, height) = decoder.dimensions();
        let orientation = decoder.orientation().map_err(damaged)?;
        drop(decoder);
        let pixels = u64::from(width) * u64::from(height);
        if pixels == 0 {
            return Err("it has no pixels".into());
        } else if pixels > limits::PICTURE_PIXELS {
            let side = limits::PICTURE_PIXELS.isqrt();
            return Err(format!("it is {width}×{height}, more pixels than the limit of {side}×{side}; scale it down"));
        }
        Ok(Self { encoding, file, stored_size: [width as usize, height as usize], orientation })
    }

    /// Its width and height, the right way up.
    pub fn size(&self) -> [usize; 2] {
        use Orientation::*;
        let [width, height] = self.stored_size;
        match self.orientation {
            Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH => [height, width],
            _ => [width, height],
        }
    }

    /// The index in the file of the pixel that is seen at `x`, `y`.
    fn stored_index(&self, x: usize, y: usize) -> usize {
        let [width, height] = self.stored_size;
        let (column, row) = match self.orientation {
            Orientation::NoTransforms => (x, y),
            Orientation::FlipHorizontal => (width - 1 - x, y),
            Orientation::FlipVertical => (x, height - 1 - y),
            Orientation::Rotate180 => (width - 1 - x, height - 1 - y),
            Orientation::Rotate90 => (y, height - 1 - x),
            Orientation::Rotate270 => (width - 1 - y, x),
            Orientation::Rotate90FlipH => (y, x),
            Orientation::Rotate270FlipH => (width - 1 - y, height - 1 - x),
        };
        row * width + column
    }

    /// The largest mip of `target`, whose layers or slices lie one below the other in the picture.
    ///
    /// Channels go to channels. Integers take the file's own numbers, and other types take them as 0 to 1.
    pub fn load(&self, target: &Outline) -> Result<Contents, String> {
        let (texel, stride) = target.texel().ok_or_else(|| super::png::not_a_grid(&target.layout))?;
        let [width, height] = self.size();
        let [columns, rows, layers] = target.mips[0];
        if [width, height] != [columns, rows * layers] {
            let stacked = if layers > 1 {
                format!(" ({layers} of {columns}×{rows}, one below the other)")
            } else {
                String::new()
            };
            return Err(format!(
                "it is {width}×{height}, but must be {columns}×{}{stacked}; scale it, or change the resource's size",
                rows * layers
            ));
        }
        let pixels = self.decode(texel)?;
        let mut contents = target.blank()?;
        // An HDR file holds linear light. The others hold what an sRGB texture stores.
        let texel = if self.encoding == Encoding::Hdr { texel } else { texel.as_stored() };
        let copies_bytes = pixels.sample == Scalar::U8
            && (texel.scalar() == Some(Scalar::Unorm8) || (texel.scalar() == Some(Scalar::U8) && pixels.stretch == 1));
        for (y, row) in contents.bytes.chunks_exact_mut(width * stride).enumerate() {
            for (x, bytes) in row.chunks_exact_mut(stride).enumerate() {
                let index = self.stored_index(x, y);
                if copies_bytes {
                    for channel in 0..texel.channels {
                        bytes[texel.position(channel)] =
                            pixels.offset(index, channel).map_or(255, |at| pixels.bytes[at]);
                    }
                    continue;
                }
                let values = pixels.values(index, texel).map_err(|value| self.misfit(value, [x, y], target))?;
                texel.write(values, bytes);
            }
        }
        Ok(contents)
    }

    fn misfit(&self, value: f64, [x, y]: [usize; 2], target: &Outline) -> String {
        let wider = if self.encoding == Encoding::Hdr { "Rgba32Float" } else { "R32Uint or Rgba16Uint" };
        format!(
            "the pixel at ({x}, {y}) holds {}, which does not fit in {}; use a wider format, such as {wider}",
            Number::Float(value),
            target.type_name()
        )
    }

    fn decode(&self, target: Texel) -> Result<Pixels, String> {
        let [width, height] = self.stored_size;
        if self.encoding == Encoding::Jpeg {
            return decode_jpeg(&self.file, width * height);
        }
        let mut stretch = 1;
        if self.encoding == Encoding::Png && target.is_integer() {
            let reader = png::Decoder::new(Cursor::new(&*self.file)).read_info().map_err(damaged)?;
            match (reader.info().color_type, reader.info().bit_depth as u8) {
                (png::ColorType::Indexed, _) if target.channels == 1 => return palette_indices(reader),
                (png::ColorType::Grayscale, bits @ ..8) => stretch = 255 / ((1 << bits) - 1),
                _ => {}
            }
        }
        let decoder = decoder(self.encoding, &self.file)?;
        let color = decoder.color_type();
        let sample = match color.bytes_per_pixel() / color.channel_count() {
            1 => Scalar::U8,
            2 => Scalar::U16,
            _ => Scalar::F32,
        };
        let mut bytes = zeroed(decoder.total_bytes() as usize)?;
        decoder.read_image_boxed(&mut bytes).map_err(damaged)?;
        Ok(Pixels { bytes, channels: color.channel_count().into(), sample, stretch })
    }
}

fn decoder(encoding: Encoding, file: &[u8]) -> Result<Box<dyn ImageDecoder + '_>, String> {
    let file = Cursor::new(file);
    Ok(match encoding {
        Encoding::Png => Box::new(PngDecoder::with_limits(file, image::Limits::default()).map_err(damaged)?),
        Encoding::Jpeg => Box::new(JpegDecoder::new(file).map_err(damaged)?),
        // The strict decoder refuses files that start with `#?RGBE`, which many programs write.
        Encoding::Hdr => Box::new(HdrDecoder::new_nonstrict(file).map_err(damaged)?),
    })
}

/// `image` would fill the missing part of a damaged JPEG with grey, so this drives the decoder under it.
fn decode_jpeg(file: &[u8], pixels: usize) -> Result<Pixels, String> {
    let options = DecoderOptions::default()
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    // Cameras leave harmless stray bytes among the headers, so only the pixels are read strictly.
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(file), options.set_strict_mode(false));
    decoder.decode_headers().map_err(damaged)?;
    decoder.set_options(options.set_strict_mode(true));
    let mut bytes = zeroed(3 * pixels)?;
    // For a progressive file the decoder takes this much more, and would abort if it were not there.
    drop(std::hint::black_box(zeroed::<[i16; 4]>(pixels)?));
    decoder.decode_into(&mut bytes).map_err(damaged)?;
    Ok(Pixels { bytes, channels: 3, sample: Scalar::U8, stretch: 1 })
}

/// The indices of a palette PNG, a byte for each.
fn palette_indices(mut reader: png::Reader<Cursor<&[u8]>>) -> Result<Pixels, String> {
    let mut packed = zeroed(reader.output_buffer_size().unwrap_or(usize::MAX))?;
    let frame = reader.next_frame(&mut packed).map_err(damaged)?;
    let bits = frame.bit_depth as usize;
    let width = reader.info().width as usize;
    let mut bytes = zeroed(width * reader.info().height as usize)?;
    for (row, indices) in packed.chunks(frame.line_size).zip(bytes.chunks_mut(width)) {
        for (x, index) in indices.iter_mut().enumerate() {
            // The leftmost pixel of a byte is in its highest bits.
            *index = row.get(x * bits / 8).map_or(0, |byte| byte << (x * bits % 8) >> (8 - bits));
        }
    }
    Ok(Pixels { bytes, channels: 1, sample: Scalar::U8, stretch: 1 })
}

impl Pixels {
    /// Where a pixel's red, green, blue or alpha is. Grey serves as all three colours. `None` if there is no alpha.
    fn offset(&self, index: usize, channel: usize) -> Option<usize> {
        let position = match (self.channels, channel) {
            (1 | 3, 3) => return None,
            (2, 3) => 1,
            (1 | 2, _) => 0,
            _ => channel,
        };
        Some((index * self.channels + position) * self.sample.size())
    }

    /// A pixel's values for a texel, or the first one that does not fit.
    fn values(&self, index: usize, target: Texel) -> Result<[f64; 4], f64> {
        let white = if self.sample.is_integer() { self.sample.full_scale() } else { 1.0 };
        let is_integer = target.is_integer();
        let mut values = [if is_integer { white } else { 1.0 }; 4];
        for (channel, value) in values[..target.channels].iter_mut().enumerate() {
            let Some(offset) = self.offset(index, channel) else { continue };
            let divisor = match (is_integer, channel) {
                (false, _) => white,
                (true, 3) => 1.0,
                (true, _) => self.stretch.into(),
            };
            *value = self.sample.read(&self.bytes[offset..]) / divisor;
            if !target.fits(channel, *value) {
                return Err(*value);
            }
        }
        Ok(values)
    }
}
