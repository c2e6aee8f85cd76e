//! Makes wgpu's OpenGL back end give what the others do. `docs/backends.md` says what is left over.
//!
//! That back end has no texture views, copies only what a framebuffer can hold, and translates WGSL without the
//! guards that the language asks for. Nothing here is used on any other back end.

mod fit;
mod images;
mod provoking_vertex;
mod shader;
mod stand_in;
mod transfer;

pub use fit::check_fit;
pub use shader::Adaptation;
pub use stand_in::{StandIn, StandIns};
pub use transfer::{copies_directly, copy_texture, read_band, reads_directly};

use wgpu::TextureViewDimension;

use crate::model::{Shape, Texture};

/// wgpu binds only the first slice of a 3D texture for storage, so shaders write an array that stands in for it.
pub fn storage_dimension(declared: TextureViewDimension) -> TextureViewDimension {
    if declared == TextureViewDimension::D3 { TextureViewDimension::D2Array } else { declared }
}

/// wgpu guesses a texture's kind from its size: one layer is no array, and a multiple of six square layers is a cube.
/// One more layer makes it guess right.
pub fn needs_spare_layer(texture: Texture, shape: Shape) -> bool {
    let [width, height, layers] = shape.size;
    texture.dimension == wgpu::TextureViewDimension::D2Array && (layers == 1 || (width == height && layers % 6 == 0))
}
