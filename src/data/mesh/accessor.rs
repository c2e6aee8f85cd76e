//! The numbers of a glTF file. The `gltf` crate's own readers panic on some damaged files, so these check everything.

use std::collections::HashMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use gltf::json::accessor::{ComponentType, GenericComponentType};
use gltf::json::root::Get;
use gltf::json::validation::Checked;
use gltf::json::{self, Index, Root};

use super::ReadBeside;
use crate::layout::Scalar;

/// A file's buffers, each read when it is first needed.
pub struct Buffers<'a, 'r> {
    pub root: &'a Root,
    /// What a `.glb` holds after its JSON.
    pub embedded: Option<Arc<[u8]>>,
    pub read_beside: &'a mut ReadBeside<'r>,
    pub loaded: HashMap<usize, Arc<[u8]>>,
}

/// A list of numbers or vectors, all of which lie within its bytes.
pub struct Accessor {
    bytes: Arc<[u8]>,
    offset: usize,
    stride: usize,
    scalar: Scalar,
    lanes: usize,
    pub count: usize,
}

/// `what` names the kind of thing, for the error.
pub fn look_up<'a, T>(root: &'a Root, index: Index<T>, what: &str) -> Result<&'a T, String>
where
    Root: Get<T>,
{
    let number = index.value();
    root.get(index).ok_or_else(|| format!("it names {what} {number}, which it does not have"))
}

impl Buffers<'_, '_> {
    pub fn accessor(&mut self, index: Index<json::Accessor>) -> Result<Accessor, String> {
        let accessor = look_up(self.root, index, "accessor")?;
        let refusal = |cause: &str| format!("its accessor {} {cause}", index.value());
        let (Some(view), None) = (accessor.buffer_view, &accessor.sparse) else {
            return Err(refusal("is sparse or compressed; export the mesh without that"));
        };
        let (Checked::Valid(GenericComponentType(component)), Checked::Valid(shape)) =
            (accessor.component_type, accessor.type_)
        else {
            return Err(refusal("has an unknown type"));
        };
        let view = look_up(self.root, view, "buffer view")?;
        let bytes = self.buffer(view.buffer)?;
        let scalar = scalar_of(component, accessor.normalized);
        let size = scalar.size() * shape.multiplicity();
        let stride = view.byte_stride.map_or(size, |stride| stride.0);
        let view_start = u128::from(view.byte_offset.unwrap_or_default().0);
        let view_end = view_start + u128::from(view.byte_length.0);
        let start = view_start + u128::from(accessor.byte_offset.unwrap_or_default().0);
        let last = u128::from(accessor.count.0.saturating_sub(1)) * stride as u128;
        if stride < size || view_end > bytes.len() as u128 || last.saturating_add(start + size as u128) > view_end {
            return Err(refusal("does not fit in its buffer, so the file is damaged or cut short"));
        }
        let count = accessor.count.0 as usize;
        Ok(Accessor { bytes, offset: start as usize, stride, scalar, lanes: shape.multiplicity(), count })
    }

    fn buffer(&mut self, index: Index<json::Buffer>) -> Result<Arc<[u8]>, String> {
        if let Some(bytes) = self.loaded.get(&index.value()) {
            return Ok(bytes.clone());
        }
        let damaged = || format!("its buffer {} is damaged or missing", index.value());
        let bytes: Arc<[u8]> = match look_up(self.root, index, "buffer")?.uri.as_deref() {
            None => self.embedded.clone().ok_or_else(damaged)?,
            Some(uri) if uri.starts_with("data:") => {
                let (_, letters) = uri.split_once(";base64,").ok_or_else(damaged)?;
                BASE64_STANDARD.decode(letters).map_err(|_| damaged())?.into()
            }
            Some(uri) => (self.read_beside)(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy())?,
        };
        self.loaded.insert(index.value(), bytes.clone());
        Ok(bytes)
    }
}

fn scalar_of(component: ComponentType, is_normalised: bool) -> Scalar {
    match (component, is_normalised) {
        (ComponentType::I8, false) => Scalar::I8,
        (ComponentType::I8, true) => Scalar::Snorm8,
        (ComponentType::U8, false) => Scalar::U8,
        (ComponentType::U8, true) => Scalar::Unorm8,
        (ComponentType::I16, false) => Scalar::I16,
        (ComponentType::I16, true) => Scalar::Snorm16,
        (ComponentType::U16, false) => Scalar::U16,
        (ComponentType::U16, true) => Scalar::Unorm16,
        (ComponentType::U32, _) => Scalar::U32,
        (ComponentType::F32, _) => Scalar::F32,
    }
}

impl Accessor {
    /// An element, with `missing` in the lanes that it lacks.
    pub fn get(&self, index: usize, missing: f64) -> glam::DVec4 {
        let mut lanes = [missing; 4];
        for (lane, value) in lanes.iter_mut().enumerate().take(self.lanes) {
            *value = self.scalar.read(&self.bytes[self.offset + index * self.stride + lane * self.scalar.size()..]);
        }
        lanes.into()
    }
}
