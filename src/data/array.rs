//! Contents with a shape and a type, as NumPy sees them.

use bytemuck::Pod;

use crate::error::{Error, Result};
use crate::layout::Scalar;

/// The contents of a texture or buffer, in the shape and type that `--dump` writes to a `.npy` file.
///
/// The shape is (layers,) height, width(, channels), and the last axis changes fastest. Numbers are little-endian.
/// Records have no padding, whatever the WGSL struct has.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub(super) shape: Vec<usize>,
    pub(super) element: ElementType,
    pub(super) bytes: Vec<u8>,
}

/// The type of each element of an [`Array`]. Normalised texture formats appear as their raw integers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the numbers are named as in Rust")]
pub enum ElementType {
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
    /// A struct's fields, one after the other.
    Record(Vec<RecordField>),
}

/// One field of [`ElementType::Record`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordField {
    /// As in the WGSL struct.
    pub name: String,
    /// Empty for a single value; `[3]` for a `vec3f`.
    pub shape: Vec<usize>,
    /// The type of each of those values.
    pub element: ElementType,
}

/// The Rust numbers that an [`Array`] can be made of.
pub trait Element: Pod {
    /// Its type in an array.
    const TYPE: ElementType;
}

macro_rules! elements {
    ($($number:ty => $variant:ident),+) => {$(
        impl Element for $number {
            const TYPE: ElementType = ElementType::$variant;
        }
    )+};
}
elements!(u8 => U8, i8 => I8, u16 => U16, i16 => I16, u32 => U32, i32 => I32, u64 => U64, i64 => I64, f32 => F32, f64 => F64);

impl Array {
    /// It is an error if there are not exactly as many bytes as the shape and type need.
    pub fn new(shape: &[usize], element: ElementType, bytes: Vec<u8>) -> Result<Self> {
        let needed = size_of_all(shape, &element);
        if needed != bytes.len() {
            return Err(Error::Input(format!(
                "an array of that shape and type has {needed} bytes, not {}",
                bytes.len()
            )));
        }
        Ok(Self { shape: shape.into(), element, bytes })
    }

    /// An array of plain numbers.
    pub fn from_slice<T: Element>(shape: &[usize], numbers: &[T]) -> Result<Self> {
        Self::new(shape, T::TYPE, bytemuck::cast_slice(numbers).into())
    }

    /// The length of each axis, the outermost first. It is empty for a single value.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The type of each element.
    pub fn element(&self) -> &ElementType {
        &self.element
    }

    /// All the elements, one after the other.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// Its numbers, or `None` if they are not of this type.
    pub fn to_vec<T: Element>(&self) -> Option<Vec<T>> {
        (self.element == T::TYPE).then(|| bytemuck::pod_collect_to_vec(&self.bytes))
    }
}

impl ElementType {
    pub(super) fn of_scalar(scalar: Scalar) -> Self {
        match scalar {
            Scalar::U8 | Scalar::Unorm8 => Self::U8,
            Scalar::I8 | Scalar::Snorm8 => Self::I8,
            Scalar::U16 | Scalar::Unorm16 => Self::U16,
            Scalar::I16 | Scalar::Snorm16 => Self::I16,
            Scalar::U32 => Self::U32,
            Scalar::I32 => Self::I32,
            Scalar::U64 => Self::U64,
            Scalar::I64 => Self::I64,
            Scalar::F16 => Self::F16,
            Scalar::F32 => Self::F32,
            Scalar::F64 => Self::F64,
        }
    }

    /// The scalar that it is, or else its fields.
    pub(super) fn scalar_or_fields(&self) -> std::result::Result<Scalar, &[RecordField]> {
        match self {
            Self::U8 => Ok(Scalar::U8),
            Self::I8 => Ok(Scalar::I8),
            Self::U16 => Ok(Scalar::U16),
            Self::I16 => Ok(Scalar::I16),
            Self::U32 => Ok(Scalar::U32),
            Self::I32 => Ok(Scalar::I32),
            Self::U64 => Ok(Scalar::U64),
            Self::I64 => Ok(Scalar::I64),
            Self::F16 => Ok(Scalar::F16),
            Self::F32 => Ok(Scalar::F32),
            Self::F64 => Ok(Scalar::F64),
            Self::Record(fields) => Err(fields),
        }
    }

    /// In bytes. It saturates.
    pub(super) fn size(&self) -> usize {
        match self.scalar_or_fields() {
            Ok(scalar) => scalar.size(),
            Err(fields) => {
                fields.iter().map(|field| size_of_all(&field.shape, &field.element)).fold(0, usize::saturating_add)
            }
        }
    }
}

/// The bytes of all the elements in an array of this shape. It saturates.
pub(super) fn size_of_all(shape: &[usize], element: &ElementType) -> usize {
    shape.iter().fold(element.size(), |size, &len| size.saturating_mul(len))
}
