//! Numbers as they lie in GPU memory.

use half::f16;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scalar {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F16,
    F32,
    F64,
    Unorm8,
    Snorm8,
    Unorm16,
    Snorm16,
}

/// The value of any [`Scalar`], exactly. An `f64` alone would round 64-bit integers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Float(float) if float.abs() >= 1e21 => write!(f, "{float:e}"),
            Self::Float(float) => float.fmt(f),
        }
    }
}

impl Scalar {
    pub fn size(self) -> usize {
        match self {
            Self::U8 | Self::I8 | Self::Unorm8 | Self::Snorm8 => 1,
            Self::U16 | Self::I16 | Self::F16 | Self::Unorm16 | Self::Snorm16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// The type whose bits it has: an integer, for a normalised one.
    pub fn raw(self) -> Self {
        match self {
            Self::Unorm8 => Self::U8,
            Self::Snorm8 => Self::I8,
            Self::Unorm16 => Self::U16,
            Self::Snorm16 => Self::I16,
            other => other,
        }
    }

    pub fn is_integer(self) -> bool {
        self.integer_range().is_some()
    }

    pub fn is_signed_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// The lowest value of an integer type, and one more than the highest.
    fn integer_range(self) -> Option<[f64; 2]> {
        let values = 2.0 * (1u64 << (8 * self.size() - 1)) as f64;
        match self {
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => Some([0.0, values]),
            _ if self.is_signed_integer() => Some([-values / 2.0, values / 2.0]),
            _ => None,
        }
    }

    /// Whether `value` can be stored with no change but the rounding of a float.
    pub fn holds(self, value: f64) -> bool {
        match (self, self.integer_range()) {
            (_, Some([low, end])) => value.fract() == 0.0 && (low..end).contains(&value),
            (Self::F16, _) => f16::from_f64(value).is_finite(),
            (Self::F32, _) => (value as f32).is_finite(),
            (Self::Unorm8 | Self::Unorm16, _) => (0.0..=1.0).contains(&value),
            (Self::Snorm8 | Self::Snorm16, _) => (-1.0..=1.0).contains(&value),
            _ => value.is_finite(),
        }
    }

    /// The value that a shader sees in the first bytes of `bytes`.
    pub fn read(self, bytes: &[u8]) -> f64 {
        let bits = self.bits(bytes);
        match self {
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => bits as f64,
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => self.signed(bits) as f64,
            Self::F16 => f16::from_bits(bits as u16).to_f64(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
            _ => (self.raw().read(bytes) / self.full_scale()).max(-1.0),
        }
    }

    /// Stores the nearest value it can.
    pub fn write(self, value: f64, bytes: &mut [u8]) {
        let bits = match (self, self.integer_range()) {
            (Self::U64, _) => value as u64,
            (_, Some([low, end])) => value.round().clamp(low, end - 1.0) as i64 as u64,
            (Self::F16, _) => f16::from_f64(value).to_bits().into(),
            (Self::F32, _) => (value as f32).to_bits().into(),
            (Self::F64, _) => value.to_bits(),
            _ => return self.raw().write(value * self.full_scale(), bytes),
        };
        bytes[..self.size()].copy_from_slice(&bits.to_le_bytes()[..self.size()]);
    }

    /// As [`Self::holds`], except that a float also holds infinities and NaN.
    pub fn fits(self, number: Number) -> bool {
        match (number, self.integer_range()) {
            (Number::Integer(integer), Some([low, end])) => (low as i128..end as i128).contains(&integer),
            (Number::Float(float), _) if !float.is_finite() => self.is_float(),
            _ => self.holds(number.to_f64()),
        }
    }

    /// As [`Self::read`], with every bit of an integer.
    pub fn read_number(self, bytes: &[u8]) -> Number {
        if self.is_signed_integer() {
            Number::Integer(self.signed(self.bits(bytes)).into())
        } else if self.is_integer() {
            Number::Integer(self.bits(bytes).into())
        } else {
            Number::Float(self.read(bytes))
        }
    }

    /// Stores the nearest value it can, with every bit of an integer. A finite number stays finite.
    pub fn write_number(self, number: Number, bytes: &mut [u8]) {
        let integer = match number {
            Number::Integer(integer) => integer,
            Number::Float(float) => float.round() as i128,
        };
        if let Some([low, end]) = self.integer_range() {
            let bits = integer.clamp(low as i128, end as i128 - 1).to_le_bytes();
            return bytes[..self.size()].copy_from_slice(&bits[..self.size()]);
        }
        let largest = match self {
            Self::F16 => f16::MAX.to_f64(),
            Self::F32 => f32::MAX.into(),
            _ => f64::MAX,
        };
        let value = number.to_f64();
        self.write(if value.is_finite() { value.clamp(-largest, largest) } else { value }, bytes);
    }

    /// Exact for integers, the shortest decimal for `f32`, and `null` for infinities and NaN.
    pub fn json(self, bytes: &[u8]) -> serde_json::Value {
        match self {
            _ if self.is_signed_integer() => self.signed(self.bits(bytes)).into(),
            _ if self.is_integer() => self.bits(bytes).into(),
            Self::F64 => self.read(bytes).into(),
            _ => (self.read(bytes) as f32).to_string().parse::<f64>().unwrap_or(f64::NAN).into(),
        }
    }

    /// As [`Self::json`], with `inf` and `NaN` spelled out.
    pub fn text(self, bytes: &[u8]) -> String {
        let json = self.json(bytes);
        if json.is_null() { self.read(bytes).to_string() } else { json.to_string() }
    }

    fn bits(self, bytes: &[u8]) -> u64 {
        let mut word = [0; 8];
        word[..self.size()].copy_from_slice(&bytes[..self.size()]);
        u64::from_le_bytes(word)
    }

    fn signed(self, bits: u64) -> i64 {
        let unused = 64 - 8 * self.size();
        (bits << unused) as i64 >> unused
    }

    /// The integer that stands for 1 in a normalised type.
    pub fn full_scale(self) -> f64 {
        self.raw().integer_range().map_or(1.0, |[_, end]| end - 1.0)
    }
}

impl std::fmt::Display for Scalar {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::U8 => "u8",
            Self::I8 => "i8",
            Self::U16 => "u16",
            Self::I16 => "i16",
            Self::U32 => "u32",
            Self::I32 => "i32",
            Self::U64 => "u64",
            Self::I64 => "i64",
            Self::F16 => "f16",
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::Unorm8 => "unorm8",
            Self::Snorm8 => "snorm8",
            Self::Unorm16 => "unorm16",
            Self::Snorm16 => "snorm16",
        })
    }
}
