//! Where each named value lies in a buffer or texel. It comes from naga for buffers and from the format for
//! textures, and is all that packing, decoding, dumping and migrating need to know.

mod bits;
mod scalar;
mod texel;

pub use bits::{BitRange, NamedBits};
pub use scalar::{Number, Scalar};
use serde::{Deserialize, Serialize};
pub use texel::{Texel, srgb_to_linear};
use wgpu::TextureFormat;

use crate::diagnostic::unknown;
use crate::syntax::field_path::Part;

/// An atomic is its plain type, and a matrix is an array of columns.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    Scalar(Scalar),
    Vector(Scalar, usize),
    /// With no `len` it is runtime-sized; methods take its length as `count`.
    Array {
        item: Box<Layout>,
        len: Option<usize>,
        stride: usize,
    },
    Struct {
        fields: Vec<Field>,
        size: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub offset: usize,
    pub layout: Layout,
}

/// What a path such as `buffer.field` selects: one value, or that field in every element of an array.
#[derive(Clone, Debug)]
pub struct Region {
    pub layout: Layout,
    pub offset: usize,
    pub repeats: Option<Repeats>,
}

#[derive(Clone, Copy, Debug)]
pub struct Repeats {
    pub count: usize,
    pub stride: usize,
}

/// One number in a layout.
#[derive(Clone, Debug)]
pub struct NamedScalar {
    /// Such as `position.x` or `bins[3]`.
    pub path: String,
    pub scalar: Scalar,
    pub offset: usize,
}

impl Layout {
    pub fn runtime_array(item: Self) -> Self {
        Self::Array { stride: item.size(0), item: Box::new(item), len: None }
    }

    /// A texture as an array of texels. A packed format's texel is its raw `u32`.
    pub fn of_texture(format: TextureFormat) -> Self {
        Self::runtime_array(Texel::of(format).layout())
    }

    /// A runtime-sized array as WGSL lays it out, where vectors of three lie four apart.
    pub fn wgsl_array(item: Self) -> Self {
        Self::Array { stride: item.size(0).next_multiple_of(item.align()), item: Box::new(item), len: None }
    }

    /// Bytes. It saturates, so that an absurd count fails a limit instead of wrapping.
    pub fn size(&self, count: usize) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Vector(scalar, lanes) => scalar.size().saturating_mul(*lanes),
            Self::Array { len, stride, .. } => stride.saturating_mul(len.unwrap_or(count)),
            Self::Struct { fields, size } => {
                fields.last().map_or(0, |last| last.offset.saturating_add(last.layout.size(count))).max(*size)
            }
        }
    }

    /// The runtime-sized array that it is or ends with: its offset, item and stride.
    pub fn tail(&self) -> Option<(usize, &Self, usize)> {
        match self {
            Self::Array { item, len: None, stride } => Some((0, item, *stride)),
            Self::Struct { fields, .. } => {
                let last = fields.last()?;
                last.layout.tail().map(|(offset, item, stride)| (last.offset + offset, item, stride))
            }
            _ => None,
        }
    }

    /// The type and number of lanes of a scalar or vector.
    pub fn lanes(&self) -> Option<(Scalar, usize)> {
        match *self {
            Self::Scalar(scalar) => Some((scalar, 1)),
            Self::Vector(scalar, lanes) => Some((scalar, lanes)),
            _ => None,
        }
    }

    /// Whether two shaders that declare these see the same values. WGSL has no vector of atomics, so an array may
    /// stand for a vector.
    pub fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (&Self::Vector(scalar, lanes), array @ Self::Array { .. })
            | (array @ Self::Array { .. }, &Self::Vector(scalar, lanes)) => {
                *array == Self::Array { item: Box::new(Self::Scalar(scalar)), len: Some(lanes), stride: scalar.size() }
            }
            (Self::Array { item, len, stride }, Self::Array { item: theirs, len: their_len, stride: their_stride }) => {
                (len, stride) == (their_len, their_stride) && item.agrees_with(theirs)
            }
            (Self::Struct { fields, size }, Self::Struct { fields: theirs, size: their_size }) => {
                let same = |(a, b): (&Field, &Field)| {
                    (&a.name, a.offset) == (&b.name, b.offset) && a.layout.agrees_with(&b.layout)
                };
                (size, fields.len()) == (their_size, theirs.len()) && fields.iter().zip(theirs).all(same)
            }
            _ => self == other,
        }
    }

    /// The scalar type, if there is only one.
    pub fn sole_scalar(&self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) | Self::Vector(scalar, _) => Some(*scalar),
            Self::Array { item, .. } => item.sole_scalar(),
            Self::Struct { fields, .. } => {
                let first = fields.first()?.layout.sole_scalar();
                let is_sole = fields.iter().all(|field| field.layout.sole_scalar() == first);
                if is_sole { first } else { None }
            }
        }
    }

    /// The scalar that starts at `offset`, if one does.
    pub fn scalar_at(&self, offset: usize) -> Option<Scalar> {
        match self {
            Self::Array { item, stride, .. } => item.scalar_at(offset % stride),
            Self::Struct { fields, .. } => fields
                .iter()
                .rfind(|field| field.offset <= offset)
                .and_then(|it| it.layout.scalar_at(offset - it.offset)),
            _ => self.sole_scalar().filter(|scalar| offset < self.size(0) && offset.is_multiple_of(scalar.size())),
        }
    }

    /// Every scalar in it, in the order of their offsets.
    pub fn scalars(&self, count: usize) -> Vec<NamedScalar> {
        let mut scalars = Vec::new();
        self.each_scalar("", 0, count, &mut |path, scalar, offset| {
            scalars.push(NamedScalar { path: path.into(), scalar, offset });
        });
        scalars
    }

    /// Visits every scalar with its path (`position.x`, `bins[3]`) and offset.
    pub fn each_scalar(&self, path: &str, at: usize, count: usize, visit: &mut impl FnMut(&str, Scalar, usize)) {
        let dotted = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
        match self {
            Self::Scalar(scalar) => visit(path, *scalar, at),
            Self::Vector(scalar, lanes) => {
                for (lane, name) in ["x", "y", "z", "w"].iter().take(*lanes).enumerate() {
                    visit(&dotted(name), *scalar, at + lane * scalar.size());
                }
            }
            Self::Array { item, len, stride } => {
                for index in 0..len.unwrap_or(count) {
                    item.each_scalar(&format!("{path}[{index}]"), at + index * stride, count, visit);
                }
            }
            Self::Struct { fields, .. } => {
                for field in fields {
                    field.layout.each_scalar(&dotted(&field.name), at + field.offset, count, visit);
                }
            }
        }
    }

    pub fn json(&self, bytes: &[u8], count: usize) -> serde_json::Value {
        match self {
            Self::Scalar(scalar) => scalar.json(bytes),
            Self::Vector(scalar, lanes) => {
                (0..*lanes).map(|lane| scalar.json(&bytes[lane * scalar.size()..])).collect()
            }
            Self::Array { item, len, stride } => {
                (0..len.unwrap_or(count)).map(|index| item.json(&bytes[index * stride..], count)).collect()
            }
            Self::Struct { fields, .. } => {
                fields.iter().map(|it| (it.name.clone(), it.layout.json(&bytes[it.offset..], count))).collect()
            }
        }
    }

    pub fn select(&self, parts: &[Part], count: usize) -> Result<Region, String> {
        let mut region = Region { layout: self.clone(), offset: 0, repeats: None };
        for part in parts {
            if let (Part::Field(_), Self::Array { item, len, stride }, None) = (part, &region.layout, region.repeats) {
                region.repeats = Some(Repeats { count: len.unwrap_or(count), stride: *stride });
                region.layout = (**item).clone();
            }
            let (offset, layout) = region.layout.step(part, count)?;
            region = Region { layout, offset: region.offset.saturating_add(offset), repeats: region.repeats };
        }
        Ok(region)
    }

    fn step(&self, part: &Part, count: usize) -> Result<(usize, Self), String> {
        let index = |index: usize, len: usize, stride: usize, item: Self| match index < len {
            true => Ok((index * stride, item)),
            false => Err(format!("index {index} is past the end of {len} elements")),
        };
        match (self, part) {
            (Self::Struct { fields, .. }, Part::Field(name)) => match fields.iter().find(|it| it.name == *name) {
                Some(field) => Ok((field.offset, field.layout.clone())),
                None => Err(unknown("field", name, fields.iter().map(|field| &field.name))),
            },
            (Self::Array { item, len, stride }, &Part::Index(at)) => {
                index(at as usize, len.unwrap_or(count), *stride, (**item).clone())
            }
            (&Self::Vector(scalar, lanes), Part::Field(name)) => match lane(name).filter(|&lane| lane < lanes) {
                Some(lane) => Ok((lane * scalar.size(), Self::Scalar(scalar))),
                None => Err(format!("a {self} has no `{name}`")),
            },
            (&Self::Vector(scalar, lanes), &Part::Index(at)) => {
                index(at as usize, lanes, scalar.size(), Self::Scalar(scalar))
            }
            (_, Part::Field(name)) => Err(format!("a {self} has no field `{name}`")),
            (_, Part::Index(_)) => Err(format!("a {self} cannot be indexed")),
            (_, Part::Row(_)) => Err("only checks, plots and the overlay can index by a row's name".into()),
        }
    }

    /// Whether its parts lie inside it, as they do in any layout that naga gives. `last` allows a runtime-sized array.
    pub fn is_sound(&self, last: bool) -> bool {
        match self {
            Self::Scalar(_) => true,
            Self::Vector(_, lanes) => (2..=4).contains(lanes),
            Self::Array { item, len, stride } => {
                len.map_or(last, |len| len > 0) && item.is_sound(false) && *stride >= item.size(0)
            }
            Self::Struct { fields, size } => {
                let ends = fields.iter().skip(1).map(|next| (next.offset, false)).chain([(*size, last)]);
                let fits = |(it, (end, last)): (&Field, _)| {
                    it.layout.is_sound(last) && it.offset.saturating_add(it.layout.size(1)) <= end
                };
                !fields.is_empty() && fields.iter().zip(ends).all(fits)
            }
        }
    }

    /// Whether a field has been moved or padded with `@align` or `@size`.
    pub fn has_explicit_padding(&self) -> bool {
        match self {
            Self::Array { item, .. } => item.has_explicit_padding(),
            Self::Struct { fields, size } => {
                let mut end = 0usize;
                for field in fields {
                    if field.offset != end.next_multiple_of(field.layout.align()) || field.layout.has_explicit_padding()
                    {
                        return true;
                    }
                    end = field.offset + field.layout.size(1);
                }
                end.next_multiple_of(self.align()) != *size
            }
            _ => false,
        }
    }

    pub fn align(&self) -> usize {
        match self {
            Self::Array { item, .. } => item.align(),
            Self::Struct { fields, .. } => fields.iter().map(|field| field.layout.align()).max().unwrap_or(1),
            _ => self.size(0).next_power_of_two(),
        }
    }
}

/// The index of a vector's component.
pub fn lane(name: &str) -> Option<usize> {
    ["x", "y", "z", "w", "r", "g", "b", "a"].iter().position(|lane| *lane == name).map(|index| index % 4)
}

impl std::fmt::Display for Layout {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Vector(scalar, lanes) => write!(f, "vec{lanes}<{scalar}>"),
            Self::Array { item, len: Some(len), .. } => write!(f, "array<{item}, {len}>"),
            Self::Array { item, .. } => write!(f, "array<{item}>"),
            Self::Struct { fields, .. } => {
                let fields: Vec<_> = fields.iter().map(|field| format!("{}: {}", field.name, field.layout)).collect();
                write!(f, "struct {{ {} }}", fields.join(", "))
            }
        }
    }
}
