//! Textures that are bound in the place of views which OpenGL cannot express.
//!
//! A stand-in is a whole texture of the view's own shape. It is filled before each call that binds it, and copied back
//! afterwards if the call may write it.

use rustc_hash::FxHashMap;
use wgpu::{BindingType, StorageTextureAccess, TextureUsages, TextureViewDimension};

use crate::gpu::Gpu;
use crate::gpu::encoder::{EncodeResult, Encoder};
use crate::gpu::image::{Image, Level};
use crate::model::{Shape, Subresource, Texture};
use crate::plan::Place;

#[derive(Clone)]
pub struct StandIn {
    pub image: Image,
    original: Image,
    part: Subresource,
    written: bool,
}

/// Calls that bind the same view share a stand-in.
#[derive(Default)]
pub struct StandIns(FxHashMap<(Place, TextureViewDimension), Image>);

impl StandIns {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The stand-in for binding `place`, which lies in `original`, if it needs one. `places` is all that the call binds.
    pub fn find(
        &mut self,
        gpu: &Gpu,
        binding: BindingType,
        place: Place,
        original: &Image,
        places: &[Place],
    ) -> Option<StandIn> {
        let part = place.part();
        let (dimension, usage, written) = match binding {
            BindingType::Texture { view_dimension, .. } if !can_sample(view_dimension, place, original, places) => {
                (view_dimension, TextureUsages::empty(), false)
            }
            // Only one slice of a 3D texture can be bound for storage, so the shader has been given an array instead.
            BindingType::StorageTexture { view_dimension, access, .. } if original.is_volume() => {
                (view_dimension, TextureUsages::STORAGE_BINDING, access != StorageTextureAccess::ReadOnly)
            }
            _ => return None,
        };
        let image = self.0.entry((place, dimension)).or_insert_with(|| {
            let mut size = original.level(part).size();
            if part.layer.is_some() {
                size[2] = 1;
            }
            let shape = Shape { size, mips: part.mips(original.shape).len() as u32 };
            let usage = usage | (original.raw.usage() - TextureUsages::STORAGE_BINDING);
            Image::new(gpu, "stand-in", Texture { dimension, ..original.texture }, shape, usage)
        });
        Some(StandIn { image: image.clone(), original: original.clone(), part, written })
    }
}

fn can_sample(dimension: TextureViewDimension, place: Place, image: &Image, places: &[Place]) -> bool {
    let part = place.part();
    if dimension == TextureViewDimension::Cube || part.layer.is_some() {
        return false;
    }
    if part.mip.is_none() || image.shape.mips == 1 {
        return true;
    }
    // Sampling one mip narrows the texture itself. That drops stores to its other mips, and hides them from the call.
    let sees_another_part = places.iter().any(|other| *other != place && other.whole() == place.whole());
    !image.raw.usage().contains(TextureUsages::STORAGE_BINDING) && !sees_another_part
}

impl StandIn {
    pub fn fill(&self, encoder: &mut Encoder) -> EncodeResult {
        for (own, original) in self.levels() {
            encoder.copy_texture(original, own, own.size()[2])?;
        }
        Ok(())
    }

    pub fn write_back(&self, encoder: &mut Encoder) -> EncodeResult {
        if self.written {
            for (own, original) in self.levels() {
                encoder.copy_texture(own, original, own.size()[2])?;
            }
        }
        Ok(())
    }

    /// Each of its mips, with the one that it stands for.
    fn levels(&self) -> impl Iterator<Item = (Level<'_>, Level<'_>)> {
        let first = self.original.level(self.part);
        (0..self.image.shape.mips).map(move |mip| (self.image.mip(mip), Level { mip: first.mip + mip, ..first }))
    }
}
