//! Textures and buffers.

use std::ops::Range;
use std::sync::Arc;

use wgpu::{TextureFormat, TextureSampleType, TextureViewDimension};

use super::bits::PackedWord;
use super::env::Env;
use super::expr::{Formula, Var};
use super::start_file::StartFile;
use crate::data::{Contents, Outline};
use crate::diagnostic::Problems;
use crate::ids::id;
use crate::layout::{Layout, Scalar};
use crate::source::Span;
use crate::syntax::resource::Edges;

id!(ResourceId);
id!(SamplerId);

pub const SCREEN: ResourceId = ResourceId(0);

#[derive(Clone, Debug)]
pub struct Resource {
    pub name: String,
    pub span: Span,
    /// `None` for a buffer.
    pub texture: Option<Texture>,
    pub role: Role,
    pub layout: Layout,
    /// Where a buffer's type was first declared. `None` for a texture, and for a buffer that no entry point uses.
    pub type_span: Option<Span>,
    /// The words of each element that have named bit fields.
    pub bits: Vec<PackedWord>,
    pub size: Size,
    /// Whether the one axis of its `size` counts bytes, and not elements.
    pub sized_in_bytes: bool,
    pub edges: Edges,
    pub window_sized: bool,
    pub readback: bool,
    /// For a cache, the resources that it says something about.
    pub watches: Vec<ResourceId>,
    /// A table's packed rows.
    pub start: Option<Arc<Contents>>,
    /// What a texture or buffer starts from, if not zeros.
    pub file: Option<Arc<StartFile>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    pub format: TextureFormat,
    /// `D2`, `D2Array` or `D3`; or `Cube`, for the copy that OpenGL samples in place of an array.
    pub dimension: TextureViewDimension,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Kept,
    Transient,
    /// Lasts from tick to tick but is no part of the state, and is zeroed whenever it may be out of date.
    Cache,
    Screen,
    /// A table, packed as some shader declares it.
    Table,
}

#[derive(Clone, Debug, Default)]
pub struct Size {
    /// An array texture's layers are its third axis.
    pub axes: Vec<Formula>,
    pub mips: Mips,
}

impl Size {
    /// The variables in its expressions.
    pub fn vars(&self) -> impl Iterator<Item = &Var> {
        let mips = if let Mips::Count(mips) = &self.mips { Some(mips) } else { None };
        self.axes.iter().chain(mips).flat_map(|formula| formula.expr.vars())
    }

    /// The resources whose sizes it is worked out from.
    pub fn dependencies(&self) -> impl Iterator<Item = ResourceId> {
        self.vars().filter_map(|var| if let Var::Measure(other, _) = var { Some(*other) } else { None })
    }
}

#[derive(Clone, Debug, Default)]
pub enum Mips {
    #[default]
    One,
    All,
    Count(Formula),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub size: [u32; 3],
    pub mips: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Axis(usize),
    Count,
    Mips,
}

impl Shape {
    pub const ONE: Self = Self { size: [1; 3], mips: 1 };

    pub fn count(&self) -> usize {
        self.size.iter().fold(1, |count, &len| count.saturating_mul(len as usize))
    }

    pub fn measure(&self, measure: Measure) -> f64 {
        match measure {
            Measure::Axis(axis) => self.size[axis].into(),
            Measure::Count => self.count() as f64,
            Measure::Mips => self.mips.into(),
        }
    }
}

impl Texture {
    pub fn is_layered(&self) -> bool {
        matches!(self.dimension, TextureViewDimension::D2Array | TextureViewDimension::Cube)
    }

    /// Of a texture with a stencil, that of its depth.
    pub fn sample_type(&self) -> Option<TextureSampleType> {
        self.format.sample_type(self.format.has_stencil_aspect().then_some(wgpu::TextureAspect::DepthOnly), None)
    }

    /// What a shader reads from it and writes to it.
    pub fn shader_scalar(&self) -> Scalar {
        match self.format.sample_type(None, None) {
            Some(TextureSampleType::Uint) => Scalar::U32,
            Some(TextureSampleType::Sint) => Scalar::I32,
            _ => Scalar::F32,
        }
    }

    /// Whether every adapter lets a shader write its format.
    pub fn is_storable(&self) -> bool {
        let features = self.format.guaranteed_format_features(wgpu::Features::empty());
        features.allowed_usages.contains(wgpu::TextureUsages::STORAGE_BINDING)
            && self.format.required_features().is_empty()
    }

    pub fn mip_size(&self, shape: Shape, mip: u32) -> [u32; 3] {
        let [width, height, depth] = shape.size.map(|len| (len >> mip).max(1));
        [width, height, if self.is_layered() { shape.size[2] } else { depth }]
    }
}

impl Resource {
    /// A resource of one element that starts as zeros. A buffer holds a `u32` until something gives it a type.
    pub fn new(name: String, span: Span, texture: Option<Texture>, role: Role) -> Self {
        Self {
            name,
            span,
            texture,
            role,
            layout: texture.map_or(Layout::Scalar(Scalar::U32), |texture| Layout::of_texture(texture.format)),
            type_span: None,
            bits: Vec::new(),
            size: Size::default(),
            sized_in_bytes: false,
            edges: Edges::default(),
            window_sized: role == Role::Screen,
            readback: false,
            watches: Vec::new(),
            start: None,
            file: None,
        }
    }

    pub fn kind(&self) -> &'static str {
        if self.texture.is_some() { "texture" } else { "buffer" }
    }

    pub fn mip_size(&self, shape: Shape, mip: u32) -> [u32; 3] {
        self.texture.map_or(shape.size, |texture| texture.mip_size(shape, mip))
    }

    pub fn is_depth(&self) -> bool {
        self.texture.is_some_and(|texture| texture.format.is_depth_stencil_format())
    }

    pub fn bytes(&self, shape: Shape) -> u64 {
        let level = |mip| self.layout.size(Shape { size: self.mip_size(shape, mip), mips: 1 }.count()) as u64;
        (0..shape.mips).map(level).fold(0, u64::saturating_add)
    }

    /// One mip level made of `bytes`, which are cut or padded with zeros to its size.
    pub fn holding(&self, shape: Shape, mip: u32, mut bytes: Vec<u8>) -> Contents {
        let grid = self.mip_size(shape, mip).map(|len| len as usize);
        bytes.resize(self.layout.size(grid.iter().product()), 0);
        let format = self.texture.map(|texture| texture.format);
        Contents { layout: self.layout.clone(), format, grid, rank: self.size.axes.len(), bytes }
    }

    pub fn outline(&self, shape: Shape) -> Outline {
        Outline {
            layout: self.layout.clone(),
            format: self.texture.map(|texture| texture.format),
            mips: (0..shape.mips).map(|mip| self.mip_size(shape, mip).map(|len| len as usize)).collect(),
            rank: self.size.axes.len(),
        }
    }

    pub fn measure(&self, env: &Env, problems: &mut Problems) -> Option<Shape> {
        let mut size = [Some(1); 3];
        if let Layout::Array { len: Some(len), .. } = self.layout {
            size[0] = Some(len as u32);
        }
        for (len, axis) in size.iter_mut().zip(&self.size.axes) {
            *len = axis.whole(env, &format!("a size of `{}`", self.name), [1, u32::MAX], problems);
        }
        let mut size = [size[0]?, size[1]?, size[2]?];
        if let (true, Some((head, _, stride))) = (self.sized_in_bytes, self.layout.tail()) {
            size[0] = ((size[0] as usize).saturating_sub(head) / stride) as u32;
            if size[0] == 0 {
                let message = format!("`{}` needs {} bytes to hold one element", self.name, head + stride);
                return problems.error(self.size.axes[0].span, message).none();
            }
        }
        let shrinking = if self.texture.is_some_and(|texture| texture.is_layered()) { &size[..2] } else { &size };
        let chain = shrinking.iter().max()?.ilog2() + 1;
        let mips = match &self.size.mips {
            Mips::One => 1,
            Mips::All => chain,
            // A small window must not be an error.
            Mips::Count(mips) if self.window_sized => mips.whole(env, "`mips`", [1, 32], problems)?.min(chain),
            Mips::Count(mips) => mips.whole(env, "`mips`", [1, chain], problems)?,
        };
        Some(Shape { size, mips })
    }
}

/// A resource, or some of a texture's mips and layers.
#[derive(Clone, Debug)]
pub struct View {
    pub resource: ResourceId,
    pub mip: Option<Formula>,
    pub layer: Option<Formula>,
    pub span: Span,
}

/// A [`View`] worked out: one mip or all, of one layer or all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Subresource {
    pub mip: Option<u32>,
    pub layer: Option<u32>,
}

impl View {
    pub fn whole(resource: ResourceId, span: Span) -> Self {
        Self { resource, mip: None, layer: None, span }
    }

    pub fn is_whole(&self) -> bool {
        self.mip.is_none() && self.layer.is_none()
    }

    pub fn part(&self, env: &Env, problems: &mut Problems) -> Option<Subresource> {
        let shape = env.shapes[self.resource];
        let mut index = |index: &Option<Formula>, what: &str, len: u32| match index {
            Some(index) => index.whole(env, what, [0, len - 1], problems).map(Some),
            None => Some(None),
        };
        let mip = index(&self.mip, "the mip", shape.mips);
        let layer = index(&self.layer, "the layer", shape.size[2]);
        Some(Subresource { mip: mip?, layer: layer? })
    }
}

impl Subresource {
    pub fn overlaps(&self, other: &Self) -> bool {
        let meet = |a: Option<u32>, b: Option<u32>| a.is_none() || b.is_none() || a == b;
        meet(self.mip, other.mip) && meet(self.layer, other.layer)
    }

    pub fn mips(&self, shape: Shape) -> Range<u32> {
        self.mip.map_or(0..shape.mips, |mip| mip..mip + 1)
    }

    /// The size of its largest mip.
    pub fn size(&self, resource: &Resource, shape: Shape) -> [u32; 3] {
        let [width, height, depth] = resource.mip_size(shape, self.mip.unwrap_or(0));
        [width, height, if self.layer.is_some() { 1 } else { depth }]
    }
}
