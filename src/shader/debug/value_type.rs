//! The type of a value that a check takes apart, and the text for one that has come back as words.

use naga::proc::IndexableLength;
use naga::{Module, Scalar, ScalarKind, TypeInner};

/// Unlike naga's types, it needs no module to be understood.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueType {
    Scalar(Scalar),
    Atomic(Scalar),
    Vector(Scalar, u32),
    /// Also a matrix, of its columns. With no `len`, it fills its buffer.
    Array {
        item: Box<Self>,
        len: Option<u32>,
        stride: u32,
    },
    Struct {
        name: String,
        fields: Vec<Field>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub offset: u32,
    pub ty: ValueType,
}

impl ValueType {
    /// `None` for a pointer, a texture or a sampler.
    pub fn of(module: &Module, ty: &TypeInner) -> Option<Self> {
        Some(match *ty {
            TypeInner::Scalar(scalar) => Self::Scalar(scalar),
            TypeInner::Atomic(scalar) => Self::Atomic(scalar),
            TypeInner::Vector { size, scalar } => Self::Vector(scalar, size as u32),
            TypeInner::Matrix { columns, rows, scalar } => Self::Array {
                item: Box::new(Self::Vector(scalar, rows as u32)),
                len: Some(columns as u32),
                stride: (rows as u32).next_power_of_two() * u32::from(scalar.width),
            },
            TypeInner::Array { base, size, stride } => {
                let len = match size.resolve(module.to_ctx()).ok()? {
                    IndexableLength::Known(len) => Some(len),
                    IndexableLength::Dynamic => None,
                };
                Self::Array { item: Box::new(Self::of(module, &module.types[base].inner)?), len, stride }
            }
            TypeInner::Struct { ref members, .. } => {
                let mut fields = Vec::new();
                for member in members {
                    let ty = Self::of(module, &module.types[member.ty].inner)?;
                    fields.push(Field { name: member.name.clone().unwrap_or_default(), offset: member.offset, ty });
                }
                let declared = module.types.iter().find(|(_, declared)| declared.inner == *ty);
                Self::Struct { name: declared.and_then(|(_, it)| it.name.clone()).unwrap_or_default(), fields }
            }
            _ => return None,
        })
    }

    /// The type of a lane, an element or a field. That of a scalar is its own.
    pub fn part(&self, index: u32) -> Self {
        match self {
            Self::Scalar(_) | Self::Atomic(_) => self.clone(),
            Self::Vector(scalar, _) => Self::Scalar(*scalar),
            Self::Array { item, .. } => (**item).clone(),
            Self::Struct { fields, .. } => fields[index as usize].ty.clone(),
        }
    }

    /// How many lanes, elements or fields it has, if that is fixed.
    pub fn part_count(&self) -> Option<u32> {
        match self {
            Self::Scalar(_) | Self::Atomic(_) => None,
            Self::Vector(_, lanes) => Some(*lanes),
            Self::Array { len, .. } => *len,
            Self::Struct { fields, .. } => Some(fields.len() as u32),
        }
    }

    /// What follows a value's name to name one of its parts. `None` is an index that is not known.
    pub fn part_name(&self, index: Option<u32>) -> String {
        match (self, index) {
            (Self::Struct { fields, .. }, Some(index)) => format!(".{}", fields[index as usize].name),
            (Self::Vector(..), Some(lane @ 0..4)) => format!(".{}", ["x", "y", "z", "w"][lane as usize]),
            (_, Some(index)) => format!("[{index}]"),
            (_, None) => "[…]".into(),
        }
    }

    /// The scalar and the number of lanes, if it is a scalar or a vector.
    pub fn lanes(&self) -> Option<(Scalar, u32)> {
        match *self {
            Self::Scalar(scalar) | Self::Atomic(scalar) => Some((scalar, 1)),
            Self::Vector(scalar, lanes) => Some((scalar, lanes)),
            _ => None,
        }
    }

    pub fn has_floats(&self) -> bool {
        match self {
            Self::Scalar(scalar) | Self::Atomic(scalar) | Self::Vector(scalar, _) => scalar.kind == ScalarKind::Float,
            Self::Array { item, .. } => item.has_floats(),
            Self::Struct { fields, .. } => fields.iter().any(|field| field.ty.has_floats()),
        }
    }

    /// A 64-bit number takes two words, and any other one.
    pub fn word_count(&self) -> u32 {
        match self {
            Self::Scalar(scalar) | Self::Atomic(scalar) => u32::from(scalar.width).div_ceil(4),
            Self::Vector(scalar, lanes) => lanes * Self::Scalar(*scalar).word_count(),
            Self::Array { item, len, .. } => item.word_count().saturating_mul(len.unwrap_or(u32::MAX)),
            Self::Struct { fields, .. } => fields.iter().map(|it| it.ty.word_count()).fold(0, u32::saturating_add),
        }
    }

    /// The value as text. Where the words run out, it ends with `…`.
    pub fn show(&self, mut words: &[u32]) -> String {
        self.show_next(&mut words)
    }

    fn show_next(&self, words: &mut &[u32]) -> String {
        if let Self::Scalar(scalar) | Self::Atomic(scalar) = self {
            let own = words.split_off(..self.word_count() as usize);
            return own.map_or("…".into(), |own| show_scalar(*scalar, own));
        }
        let mut parts = Vec::new();
        for index in 0..self.part_count().unwrap_or(0) {
            if words.is_empty() {
                parts.push("…".into());
                break;
            }
            let value = self.part(index).show_next(words);
            parts.push(match self {
                Self::Struct { fields, .. } => format!("{}: {value}", fields[index as usize].name),
                _ => value,
            });
        }
        let parts = parts.join(", ");
        match self {
            Self::Struct { name, .. } => format!("{name}({parts})"),
            Self::Array { .. } => format!("[{parts}]"),
            _ => format!("({parts})"),
        }
    }
}

/// A 16-bit float has been widened.
fn show_scalar(scalar: Scalar, words: &[u32]) -> String {
    let low = words[0];
    let wide = words.get(1).map(|&high| u64::from(high) << 32 | u64::from(low));
    match (scalar.kind, wide) {
        (ScalarKind::Bool, _) => (low != 0).to_string(),
        (ScalarKind::Float, None) => format!("{:?}", f32::from_bits(low)),
        (ScalarKind::Float, Some(bits)) => format!("{:?}", f64::from_bits(bits)),
        (ScalarKind::Sint, None) => low.cast_signed().to_string(),
        (ScalarKind::Sint, Some(bits)) => bits.cast_signed().to_string(),
        (_, None) => low.to_string(),
        (_, Some(bits)) => bits.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_that_lacks_words_is_cut_short() {
        let field = |name: &str, ty| Field { name: name.into(), offset: 0, ty };
        let fields =
            vec![field("at", ValueType::Vector(Scalar::I32, 2)), field("mass", ValueType::Scalar(Scalar::F32))];
        let body = ValueType::Struct { name: "Body".into(), fields };
        assert_eq!(body.show(&[1, u32::MAX, 0.5f32.to_bits()]), "Body(at: (1, -1), mass: 0.5)");
        assert_eq!(body.show(&[1]), "Body(at: (1, …), …)");
    }
}
