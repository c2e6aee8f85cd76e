//! The contents of textures and buffers on the CPU: to and from files, and from one layout to another.

mod array;
mod csv;
mod json;
mod mesh;
mod migrate;
mod mips;
mod npy;
mod output;
mod picture;
mod png;
mod start;
mod vtk;

use std::path::Path;

pub use array::{Array, Element, ElementType, RecordField};
pub use mesh::{Mesh, MeshPart};
pub use migrate::{Misfits, carry_over, losses};
pub use output::{Replacement, check_writable, remove_unfinished_files, resolve_links, write_atomically};
pub use png::{BitDepth, encode_rgba};
pub use start::{DataFile, StartData};
use wgpu::TextureFormat;

use crate::layout::{Layout, Texel};

/// A buffer, or one mip level of a texture.
#[derive(Clone, Debug, PartialEq)]
pub struct Contents {
    pub layout: Layout,
    /// `None` for a buffer, and in a snapshot that does not name it.
    pub format: Option<TextureFormat>,
    /// The width, height and depth of the layout's runtime-sized array.
    pub grid: [usize; 3],
    /// How many of those axes it was declared with.
    pub rank: usize,
    pub bytes: Vec<u8>,
}

impl Contents {
    pub fn zeros(layout: Layout, grid: [usize; 3], rank: usize) -> Self {
        let bytes = vec![0; layout.size(grid.iter().product())];
        Self { layout, format: None, grid, rank, bytes }
    }

    pub fn count(&self) -> usize {
        self.grid.iter().product()
    }

    /// The column, row and layer of an element.
    pub fn coordinates(&self, index: usize) -> [usize; 3] {
        let [width, height, _] = self.grid;
        [index % width, index / width % height, index / width / height]
    }

    /// The texel and its stride, if it is a plain grid of numbers or vectors.
    fn texel(&self) -> Option<(Texel, usize)> {
        texel_of(&self.layout, self.format)
    }

    /// The bytes of a file. `name` is the resource's.
    pub fn encode(&self, format: DumpFormat, name: &str) -> Result<Vec<u8>, String> {
        match format {
            DumpFormat::Npy => Ok(npy::encode(self)),
            DumpFormat::Png(depth) => png::encode(self, depth),
            DumpFormat::Vtk => vtk::encode(self, name),
            DumpFormat::Csv => csv::encode(self).map_err(|error| error.to_string()),
            DumpFormat::Json => Ok(format!("{}\n", self.json()).into_bytes()),
        }
    }

    pub fn json(&self) -> serde_json::Value {
        json::json(self)
    }

    /// Puts red first, as files have it, if it is a `Bgra8` texture.
    pub fn into_rgba(mut self) -> Self {
        self.format = match self.format {
            Some(TextureFormat::Bgra8Unorm) => Some(TextureFormat::Rgba8Unorm),
            Some(TextureFormat::Bgra8UnormSrgb) => Some(TextureFormat::Rgba8UnormSrgb),
            _ => return self,
        };
        self.swap_red_and_blue();
        self
    }

    fn swap_red_and_blue(&mut self) {
        for texel in self.bytes.chunks_exact_mut(4) {
            texel.swap(0, 2);
        }
    }
}

/// A resource's type and size, without its contents.
#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    pub layout: Layout,
    /// As in [`Contents`].
    pub format: Option<TextureFormat>,
    /// The grid of each mip, the largest first. A buffer has one.
    pub mips: Vec<[usize; 3]>,
    pub rank: usize,
}

impl Outline {
    /// `levels` are a resource's mips, of which there is at least one.
    pub fn of(levels: &[Contents]) -> Self {
        let Contents { layout, format, rank, .. } = &levels[0];
        Self { layout: layout.clone(), format: *format, mips: levels.iter().map(|it| it.grid).collect(), rank: *rank }
    }

    /// Whether the same bytes mean the same values in both. A format that is not known is taken to be the other's.
    pub fn has_type_of(&self, other: &Self) -> bool {
        self.layout == other.layout && (self.format.is_none() || self.format == other.format)
    }

    /// Whether its contents can become those of `other` as they are.
    pub fn matches(&self, other: &Self) -> bool {
        self.has_type_of(other) && self.mips == other.mips
    }

    fn texel(&self) -> Option<(Texel, usize)> {
        texel_of(&self.layout, self.format)
    }

    /// For messages.
    fn type_name(&self) -> String {
        self.format.map_or_else(|| self.layout.to_string(), |format| format!("{format:?}"))
    }
}

fn texel_of(layout: &Layout, format: Option<TextureFormat>) -> Option<(Texel, usize)> {
    let Layout::Array { item, len: None, stride } = layout else { return None };
    let (scalar, lanes) = item.lanes()?;
    Some((format.map_or(Texel::plain(scalar, lanes), Texel::of), *stride))
}

/// `len` zeros, or an error where `vec!` would abort. The error is about a file.
pub fn zeroed<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>, String> {
    bytemuck::allocation::try_zeroed_vec(len).map_err(|()| {
        let mebibytes = len.saturating_mul(size_of::<T>()).div_ceil(1 << 20);
        format!("it needs another {mebibytes} MiB, and there is not that much memory")
    })
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DumpFormat {
    Npy,
    Png(BitDepth),
    Vtk,
    Csv,
    Json,
}

impl DumpFormat {
    /// The format that a file's name asks for. `depth` is for a PNG.
    pub fn of(path: &Path, depth: BitDepth) -> Result<Self, String> {
        match &*extension(path) {
            "npy" => Ok(Self::Npy),
            "png" => Ok(Self::Png(depth)),
            "vtk" => Ok(Self::Vtk),
            "csv" => Ok(Self::Csv),
            "json" => Ok(Self::Json),
            _ => Err(format!("`{}` must end in .npy, .png, .vtk, .csv or .json", path.display())),
        }
    }

    /// Whether a resource of this layout can be written so.
    pub fn check(self, layout: &Layout) -> Result<(), String> {
        match self {
            Self::Png(_) if texel_of(layout, None).is_none() => Err(png::not_a_grid(layout)),
            Self::Vtk if !matches!(layout, Layout::Array { .. }) => Err(vtk::not_an_array(layout)),
            _ => Ok(()),
        }
    }
}

/// In lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
