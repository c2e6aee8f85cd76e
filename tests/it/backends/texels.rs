//! What the bits of each colour format mean, worked out apart from passgraph and wgpu.

pub type Texel = [f64; 4];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Uint,
    Sint,
    Unorm,
    Srgb,
    Snorm,
    Float,
    SharedExponent,
}

#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub name: &'static str,
    pub encoding: Encoding,
    /// The bits of each channel, the lowest first.
    pub bits: &'static [u32],
}

pub const FORMATS: [Format; 43] = {
    use Encoding::*;
    const fn format(name: &'static str, encoding: Encoding, bits: &'static [u32]) -> Format {
        Format { name, encoding, bits }
    }
    [
        format("R8Unorm", Unorm, &[8]),
        format("R8Snorm", Snorm, &[8]),
        format("R8Uint", Uint, &[8]),
        format("R8Sint", Sint, &[8]),
        format("R16Uint", Uint, &[16]),
        format("R16Sint", Sint, &[16]),
        format("R16Unorm", Unorm, &[16]),
        format("R16Snorm", Snorm, &[16]),
        format("R16Float", Float, &[16]),
        format("Rg8Unorm", Unorm, &[8; 2]),
        format("Rg8Snorm", Snorm, &[8; 2]),
        format("Rg8Uint", Uint, &[8; 2]),
        format("Rg8Sint", Sint, &[8; 2]),
        format("R32Uint", Uint, &[32]),
        format("R32Sint", Sint, &[32]),
        format("R32Float", Float, &[32]),
        format("Rg16Uint", Uint, &[16; 2]),
        format("Rg16Sint", Sint, &[16; 2]),
        format("Rg16Unorm", Unorm, &[16; 2]),
        format("Rg16Snorm", Snorm, &[16; 2]),
        format("Rg16Float", Float, &[16; 2]),
        format("Rgba8Unorm", Unorm, &[8; 4]),
        format("Rgba8UnormSrgb", Srgb, &[8; 4]),
        format("Rgba8Snorm", Snorm, &[8; 4]),
        format("Rgba8Uint", Uint, &[8; 4]),
        format("Rgba8Sint", Sint, &[8; 4]),
        format("Bgra8Unorm", Unorm, &[8; 4]),
        format("Bgra8UnormSrgb", Srgb, &[8; 4]),
        format("Rgb9e5Ufloat", SharedExponent, &[9; 3]),
        format("Rgb10a2Uint", Uint, &[10, 10, 10, 2]),
        format("Rgb10a2Unorm", Unorm, &[10, 10, 10, 2]),
        format("Rg11b10Ufloat", Float, &[11, 11, 10]),
        format("Rg32Uint", Uint, &[32; 2]),
        format("Rg32Sint", Sint, &[32; 2]),
        format("Rg32Float", Float, &[32; 2]),
        format("Rgba16Uint", Uint, &[16; 4]),
        format("Rgba16Sint", Sint, &[16; 4]),
        format("Rgba16Unorm", Unorm, &[16; 4]),
        format("Rgba16Snorm", Snorm, &[16; 4]),
        format("Rgba16Float", Float, &[16; 4]),
        format("Rgba32Uint", Uint, &[32; 4]),
        format("Rgba32Sint", Sint, &[32; 4]),
        format("Rgba32Float", Float, &[32; 4]),
    ]
};

/// The bits of a float's mantissa and exponent, by its size.
fn float_fields(bits: u32) -> (u32, u32) {
    match bits {
        32 => (23, 8),
        16 => (10, 5),
        _ => (bits - 5, 5),
    }
}

fn mask(bits: u32) -> u64 {
    (1 << bits) - 1
}

impl Format {
    pub fn bytes(&self) -> usize {
        self.bits.iter().sum::<u32>().div_ceil(8) as usize
    }

    /// What a shader reads and writes.
    pub fn scalar(&self) -> &'static str {
        match self.encoding {
            Encoding::Uint => "u32",
            Encoding::Sint => "i32",
            _ => "f32",
        }
    }

    /// Texels with any integer bits, or floats of moderate size.
    pub fn random(&self, count: usize, random: &mut fastrand::Rng) -> Vec<u8> {
        let mut bytes = Vec::new();
        for _ in 0..count {
            let mut texel = if self.encoding == Encoding::SharedExponent { random.u128(13..18) } else { 0 };
            for &bits in self.bits.iter().rev() {
                let mut field = random.u64(..) & mask(bits);
                if self.encoding == Encoding::Float {
                    let (mantissa, exponent) = float_fields(bits);
                    field &= !(mask(exponent) << mantissa);
                    field |= (mask(exponent - 1) - 2 + random.u64(0..5)) << mantissa;
                }
                texel = texel << bits | u128::from(field);
            }
            bytes.extend_from_slice(&texel.to_le_bytes()[..self.bytes()]);
        }
        bytes
    }

    /// The values that a shader would read.
    pub fn decode(&self, bytes: &[u8]) -> Vec<Texel> {
        let mut texels = Vec::new();
        for bytes in bytes.chunks(self.bytes()) {
            let mut rest = bytes.iter().rev().fold(0, |all, &byte| all << 8 | u128::from(byte));
            let shared_exponent = (rest >> 27) as i32;
            let mut texel = [0.0, 0.0, 0.0, 1.0];
            for (channel, &bits) in self.bits.iter().enumerate() {
                texel[channel] = self.decode_channel(channel, rest as u64 & mask(bits), shared_exponent);
                rest >>= bits;
            }
            if self.name.starts_with("Bgra") {
                texel.swap(0, 2);
            }
            texels.push(texel);
        }
        texels
    }

    fn decode_channel(&self, channel: usize, field: u64, shared_exponent: i32) -> f64 {
        let bits = self.bits[channel];
        let signed = ((field << (64 - bits)) as i64 >> (64 - bits)) as f64;
        let unit = field as f64 / mask(bits) as f64;
        match self.encoding {
            Encoding::Uint => field as f64,
            Encoding::Sint => signed,
            Encoding::Srgb if channel < 3 && unit <= 0.04045 => unit / 12.92,
            Encoding::Srgb if channel < 3 => ((unit + 0.055) / 1.055).powf(2.4),
            Encoding::Unorm | Encoding::Srgb => unit,
            Encoding::Snorm => (signed / mask(bits - 1) as f64).max(-1.0),
            Encoding::SharedExponent => field as f64 * 2f64.powi(shared_exponent - 24),
            Encoding::Float => {
                let (mantissa, exponent) = float_fields(bits);
                let sign = if field >> (mantissa + exponent) == 1 { -1.0 } else { 1.0 };
                let biased = (field >> mantissa & mask(exponent)) as i32;
                let fraction = (field & mask(mantissa)) as f64 / f64::from(1 << mantissa);
                let lead = if biased == 0 { 0.0 } else { 1.0 };
                sign * (lead + fraction) * 2f64.powi(biased.max(1) - mask(exponent - 1) as i32)
            }
        }
    }

    /// `texel` as the format would hold it, but for rounding.
    pub fn fit(&self, mut texel: Texel) -> Texel {
        for (channel, value) in texel.iter_mut().enumerate() {
            *value = match self.encoding {
                _ if channel >= self.bits.len() => f64::from(channel == 3),
                Encoding::Unorm | Encoding::Srgb => value.clamp(0.0, 1.0),
                Encoding::Snorm => value.clamp(-1.0, 1.0),
                _ => *value,
            };
        }
        texel
    }

    /// The distance between neighbouring values of a channel near `value`; 0 where nothing is rounded.
    pub fn step(&self, channel: usize, value: f64) -> f64 {
        let Some(&bits) = self.bits.get(channel) else { return 0.0 };
        match self.encoding {
            Encoding::Uint | Encoding::Sint | Encoding::SharedExponent => 0.0,
            Encoding::Unorm => 1.0 / mask(bits) as f64,
            // The curve is steepest at white.
            Encoding::Srgb => 2.3 / 255.0,
            Encoding::Snorm => 1.0 / mask(bits - 1) as f64,
            Encoding::Float => value.abs().max(1.0) / f64::from(1 << float_fields(bits).0),
        }
    }
}
