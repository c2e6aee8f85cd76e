//! Texels: between the bytes of a texture format and the values that a shader sees.

use std::sync::LazyLock;

use half::f16;
use wgpu::{TextureFormat, TextureSampleType};

use super::{Layout, Number, Scalar};

/// How up to four channels lie in bytes. An element of a buffer that is a number or a vector is a texel too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texel {
    pub channels: usize,
    packing: Packing,
    /// Whether red, green and blue are stored in sRGB. Shaders see them linear.
    srgb: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Packing {
    /// One scalar for each channel, red first.
    Plain(Scalar),
    Bgra8,
    Rgb10a2Unorm,
    Rgb10a2Uint,
    Rg11b10,
    Rgb9e5,
}

/// The highest level of each channel of the `Rgb10a2` formats.
const RGB10A2_LEVELS: [u32; 4] = [1023, 1023, 1023, 3];
/// The bits of mantissa in each channel of `Rg11b10Ufloat`. Each has 5 more of exponent, as an `f16` does.
const RG11B10_MANTISSAS: [u32; 3] = [6, 6, 5];
const RG11B10_LARGEST: [f64; 3] = [65024.0, 65024.0, 64512.0];
const RGB9E5_LARGEST: f64 = 65408.0;

static LINEAR_OF_SRGB: LazyLock<[f64; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f64 / 255.0)));

pub fn srgb_to_linear(level: f64) -> f64 {
    if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) }
}

fn srgb_of_linear(level: f64) -> f64 {
    if level <= 0.0031308 { level * 12.92 } else { 1.055 * level.powf(1.0 / 2.4) - 0.055 }
}

impl Texel {
    /// What a shader sees in the channels that a format lacks.
    pub const ABSENT: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

    pub fn plain(scalar: Scalar, channels: usize) -> Self {
        Self { channels, packing: Packing::Plain(scalar), srgb: false }
    }

    pub fn of(format: TextureFormat) -> Self {
        let packing = match format.remove_srgb_suffix() {
            TextureFormat::Bgra8Unorm => Packing::Bgra8,
            TextureFormat::Rgb10a2Unorm => Packing::Rgb10a2Unorm,
            TextureFormat::Rgb10a2Uint => Packing::Rgb10a2Uint,
            TextureFormat::Rg11b10Ufloat => Packing::Rg11b10,
            TextureFormat::Rgb9e5Ufloat => Packing::Rgb9e5,
            other => Packing::Plain(channel_type(other)),
        };
        Self { channels: format.components().into(), packing, srgb: format.is_srgb() }
    }

    /// The same bytes with no change of colour space, as a picture file has them.
    pub fn as_stored(self) -> Self {
        Self { srgb: false, ..self }
    }

    /// The type of each channel; `None` if the channels are packed into one `u32`.
    pub fn scalar(self) -> Option<Scalar> {
        match self.packing {
            Packing::Plain(scalar) => Some(scalar),
            Packing::Bgra8 => Some(Scalar::Unorm8),
            _ => None,
        }
    }

    pub fn layout(self) -> Layout {
        match self.scalar() {
            Some(scalar) if self.channels > 1 => Layout::Vector(scalar, self.channels),
            scalar => Layout::Scalar(scalar.unwrap_or(Scalar::U32)),
        }
    }

    pub fn is_integer(self) -> bool {
        self.packing == Packing::Rgb10a2Uint || self.scalar().is_some_and(Scalar::is_integer)
    }

    /// The integer that stands for 1 in a channel of a normalised format, and 1 in any other.
    pub fn full_scale(self, channel: usize) -> f64 {
        match self.scalar() {
            Some(scalar) if scalar != scalar.raw() => scalar.full_scale(),
            _ if self.packing == Packing::Rgb10a2Unorm => RGB10A2_LEVELS[channel].into(),
            _ => 1.0,
        }
    }

    /// Whether a channel can take `value` with no change but rounding to its precision.
    pub fn fits(self, channel: usize, value: f64) -> bool {
        match self.packing {
            Packing::Plain(scalar) => scalar.fits(Number::Float(value)),
            Packing::Bgra8 | Packing::Rgb10a2Unorm => (0.0..=1.0).contains(&value),
            Packing::Rgb10a2Uint => value.fract() == 0.0 && (0.0..=RGB10A2_LEVELS[channel].into()).contains(&value),
            Packing::Rg11b10 => {
                (0.0..=RG11B10_LARGEST[channel]).contains(&value) || value.is_nan() || value == f64::INFINITY
            }
            Packing::Rgb9e5 => (0.0..=RGB9E5_LARGEST).contains(&value),
        }
    }

    /// Red, green, blue and alpha, as a shader sees them.
    pub fn read(self, bytes: &[u8]) -> [f64; 4] {
        let mut values = Self::ABSENT;
        for (channel, value) in values[..self.channels].iter_mut().enumerate() {
            *value = match self.scalar() {
                Some(_) if self.srgb && channel < 3 => LINEAR_OF_SRGB[usize::from(bytes[self.position(channel)])],
                Some(scalar) => scalar.read(&bytes[self.position(channel) * scalar.size()..]),
                None => self.unpack(channel, bytemuck::pod_read_unaligned(&bytes[..4])),
            };
        }
        values
    }

    /// Stores the nearest values it can.
    pub fn write(self, values: [f64; 4], bytes: &mut [u8]) {
        let Some(scalar) = self.scalar() else {
            return bytes[..4].copy_from_slice(&self.pack(values).to_le_bytes());
        };
        for (channel, &value) in values[..self.channels].iter().enumerate() {
            let stored = if self.srgb && channel < 3 { srgb_of_linear(value) } else { value };
            scalar.write_number(Number::Float(stored), &mut bytes[self.position(channel) * scalar.size()..]);
        }
    }

    /// Which of the texel's scalars a channel is.
    pub fn position(self, channel: usize) -> usize {
        if self.packing == Packing::Bgra8 { [2, 1, 0, 3][channel] } else { channel }
    }

    fn unpack(self, channel: usize, word: u32) -> f64 {
        match self.packing {
            Packing::Rg11b10 => {
                let mantissa = RG11B10_MANTISSAS[channel];
                let bits = (word >> (11 * channel)) & ((1 << (mantissa + 5)) - 1);
                f16::from_bits((bits << (10 - mantissa)) as u16).to_f64()
            }
            Packing::Rgb9e5 => f64::from((word >> (9 * channel)) & 511) * rgb9e5_step((word >> 27) as i32),
            _ => f64::from((word >> (10 * channel)) & RGB10A2_LEVELS[channel]) / self.full_scale(channel),
        }
    }

    fn pack(self, values: [f64; 4]) -> u32 {
        if self.packing == Packing::Rgb9e5 {
            return pack_rgb9e5(values);
        }
        let mut word = 0;
        for (channel, &value) in values[..self.channels].iter().enumerate() {
            if self.packing == Packing::Rg11b10 {
                word |= small_float(value, RG11B10_MANTISSAS[channel]) << (11 * channel);
            } else {
                let level = (value * self.full_scale(channel)).round() as u32;
                word |= level.min(RGB10A2_LEVELS[channel]) << (10 * channel);
            }
        }
        word
    }
}

/// The type of each channel of a format that is not packed.
fn channel_type(format: TextureFormat) -> Scalar {
    use TextureFormat::*;
    let bytes = format.block_copy_size(None).unwrap_or(4) / u32::from(format.components());
    match (format, format.sample_type(None, None), bytes) {
        (_, Some(TextureSampleType::Uint), 1) => Scalar::U8,
        (_, Some(TextureSampleType::Uint), 2) => Scalar::U16,
        (_, Some(TextureSampleType::Uint), _) => Scalar::U32,
        (_, Some(TextureSampleType::Sint), 1) => Scalar::I8,
        (_, Some(TextureSampleType::Sint), 2) => Scalar::I16,
        (_, Some(TextureSampleType::Sint), _) => Scalar::I32,
        (R8Snorm | Rg8Snorm | Rgba8Snorm, ..) => Scalar::Snorm8,
        (R16Snorm | Rg16Snorm | Rgba16Snorm, ..) => Scalar::Snorm16,
        (R16Unorm | Rg16Unorm | Rgba16Unorm | Depth16Unorm, ..) => Scalar::Unorm16,
        (.., 1) => Scalar::Unorm8,
        (.., 2) => Scalar::F16,
        _ => Scalar::F32,
    }
}

/// The power of two at or below a positive number.
fn binary_exponent(value: f64) -> i32 {
    (value.to_bits() >> 52) as i32 - 1023
}

/// The bits of an unsigned float that has 5 bits of exponent.
fn small_float(value: f64, mantissa: u32) -> u32 {
    let infinity = 31 << mantissa;
    if value.is_nan() {
        return infinity | 1;
    } else if value == f64::INFINITY {
        return infinity;
    } else if value <= 0.0 {
        return 0;
    }
    let exponent = binary_exponent(value).clamp(-14, 15);
    // This includes the leading 1 of a normal number, which carries into the exponent's bits.
    let steps = (value / 2f64.powi(exponent - mantissa as i32)).round_ties_even() as u32;
    (((exponent + 14) as u32) << mantissa).saturating_add(steps).min(infinity - 1)
}

/// What one level of a 9-bit mantissa is worth under a shared exponent.
fn rgb9e5_step(exponent: i32) -> f64 {
    2f64.powi(exponent - 24)
}

fn pack_rgb9e5(values: [f64; 4]) -> u32 {
    let [red, green, blue, _] = values.map(|value| if value > 0.0 { value.min(RGB9E5_LARGEST) } else { 0.0 });
    let largest = red.max(green).max(blue);
    let level = |value: f64, exponent: i32| (value / rgb9e5_step(exponent)).round() as u32;
    let mut exponent = (binary_exponent(largest) + 16).max(0);
    if level(largest, exponent) == 512 {
        exponent += 1;
    }
    level(red, exponent) | level(green, exponent) << 9 | level(blue, exponent) << 18 | (exponent as u32) << 27
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_read_is_written_back_unchanged() {
        use TextureFormat::*;
        let mut random = fastrand::Rng::with_seed(1);
        for format in [Bgra8UnormSrgb, Rgba8Snorm, Rg16Float, Rgb10a2Unorm, Rgb10a2Uint, Rg11b10Ufloat, Rgb9e5Ufloat] {
            let texel = Texel::of(format);
            for _ in 0..5000 {
                let values = texel.read(&random.u32(..).to_le_bytes());
                let mut bytes = [0; 4];
                texel.write(values, &mut bytes);
                for (channel, again) in texel.read(&bytes).into_iter().enumerate().take(texel.channels) {
                    assert!(texel.fits(channel, again), "{format:?} {values:?}");
                    assert!(
                        again == values[channel] || again.is_nan() && values[channel].is_nan(),
                        "{format:?} {values:?}"
                    );
                }
            }
        }
    }

    #[test]
    fn values_out_of_range_become_the_nearest_that_fits() {
        let cases = [
            (TextureFormat::Rg11b10Ufloat, [0.0, 65024.0, 64512.0, 1.0]),
            (TextureFormat::Rgb9e5Ufloat, [0.0, 65408.0, 65408.0, 1.0]),
            (TextureFormat::Rgb10a2Uint, [0.0, 1023.0, 1023.0, 3.0]),
            (TextureFormat::Rg16Float, [-1.0, 65504.0, 0.0, 1.0]),
        ];
        for (format, expected) in cases {
            let mut bytes = [0; 4];
            Texel::of(format).write([-1.0, 1e30, 1e5, 9.0], &mut bytes);
            assert_eq!(Texel::of(format).read(&bytes), expected);
        }
    }
}
