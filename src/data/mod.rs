//! The contents of textures and buffers on the CPU: to and from files, and from one layout to another.

mod migrate;
mod npy;
mod output;
mod png;
mod text;

use std::path::Path;

pub use migrate::{carry_over, losses};
pub use output::{Replacement, check_writable, remove_unfinished_files, resolve_links, write_atomically};
pub use png::encode_rgba;

use crate::layout::Layout;

/// A buffer, or one mip level of a texture.
#[derive(Clone, Debug, PartialEq)]
pub struct Contents {
    pub layout: Layout,
    /// The width, height and depth of the layout's runtime-sized array.
    pub grid: [usize; 3],
    /// How many of those axes it was declared with.
    pub rank: usize,
    pub bytes: Vec<u8>,
}

impl Contents {
    pub fn zeros(layout: Layout, grid: [usize; 3], rank: usize) -> Self {
        let bytes = vec![0; layout.size(grid.iter().product())];
        Self { layout, grid, rank, bytes }
    }

    pub fn count(&self) -> usize {
        self.grid.iter().product()
    }

    /// The column, row and layer of an element.
    pub fn coordinates(&self, index: usize) -> [usize; 3] {
        let [width, height, _] = self.grid;
        [index % width, index / width % height, index / width / height]
    }

    /// The grid's axes, outermost first.
    fn axes(&self) -> Vec<usize> {
        self.grid[..self.rank].iter().rev().copied().collect()
    }

    pub fn encode(&self, format: DumpFormat) -> Result<Vec<u8>, String> {
        match format {
            DumpFormat::Npy => Ok(npy::encode(self)),
            DumpFormat::Png => png::encode(self),
            DumpFormat::Csv => text::csv(self).map_err(|error| error.to_string()),
            DumpFormat::Json => Ok(format!("{}\n", self.json()).into_bytes()),
        }
    }

    pub fn json(&self) -> serde_json::Value {
        text::json(self)
    }

    /// Swaps red and blue, between a `Bgra8` texture and a file.
    pub fn swap_red_and_blue(&mut self) {
        self.bytes.chunks_exact_mut(4).for_each(|texel| texel.swap(0, 2));
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DumpFormat {
    Npy,
    Png,
    Csv,
    Json,
}

impl DumpFormat {
    pub fn of(path: &Path) -> Result<Self, String> {
        match &*extension(path) {
            "npy" => Ok(Self::Npy),
            "png" => Ok(Self::Png),
            "csv" => Ok(Self::Csv),
            "json" => Ok(Self::Json),
            _ => Err(format!("`{}` must end in .npy, .png, .csv or .json", path.display())),
        }
    }

    /// Whether a resource of this layout can be written so.
    pub fn check(self, layout: &Layout) -> Result<(), String> {
        if self == Self::Png { png::channels(layout).map(drop) } else { Ok(()) }
    }
}

/// In lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A file that a resource starts from.
#[derive(Debug)]
pub enum DataFile {
    Png(image::DynamicImage),
    Npy(npy::Array),
}

impl DataFile {
    /// The kind of file is told from its first bytes.
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        match bytes {
            [0x89, b'P', b'N', b'G', ..] => png::decode(bytes).map(Self::Png),
            [0x93, b'N', b'U', b'M', ..] => npy::Array::decode(bytes).map(Self::Npy),
            [0xff, 0xd8, 0xff, ..] => Err("it is a JPEG; save it as a PNG".into()),
            _ => Err("it is neither a PNG nor a .npy file".into()),
        }
    }

    /// Its width and height, if it is a picture.
    pub fn size(&self) -> Option<[usize; 2]> {
        match self {
            Self::Png(image) => Some([image.width() as usize, image.height() as usize]),
            Self::Npy(array) => match array.shape[..] {
                [height, width] | [height, width, 1..=4] => Some([width, height]),
                _ => None,
            },
        }
    }

    pub fn fill(&self, target: &mut Contents) -> Result<(), String> {
        match self {
            Self::Png(image) => png::fill(image, target),
            Self::Npy(array) => array.fill(target),
        }
    }
}
