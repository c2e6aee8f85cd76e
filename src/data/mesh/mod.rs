//! Triangle meshes, from glTF and OBJ files.

mod accessor;
mod gltf;
mod obj;

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::{Array, ElementType};
use crate::layout::{Layout, Scalar};
use crate::limits;
use crate::source::decode;

/// Reads a file that a mesh names, by its path from the mesh's folder.
pub type ReadBeside<'a> = dyn FnMut(&str) -> Result<Arc<[u8]>, String> + 'a;

/// Every index names a vertex, and there is at least one triangle.
#[derive(Debug, Default)]
pub struct Mesh {
    vertices: Vec<Vertex>,
    /// Counter-clockwise when they are seen from outside.
    triangles: Vec<[u32; 3]>,
}

#[derive(Clone, Copy, Debug)]
struct Vertex {
    position: Vec3,
    /// Zero where the file gives none.
    normal: Vec3,
    /// (0, 0) is the top left of a picture.
    uv: Vec2,
    /// Linear.
    color: Vec4,
}

/// Each becomes a buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MeshPart {
    Position,
    Normal,
    Uv,
    Color,
    Indices,
}

impl MeshPart {
    pub const ALL: [Self; 5] = [Self::Position, Self::Normal, Self::Uv, Self::Color, Self::Indices];

    pub fn name(self) -> &'static str {
        ["position", "normal", "uv", "color", "indices"][self as usize]
    }

    pub fn layout(self) -> Layout {
        Layout::wgsl_array(match self {
            Self::Position | Self::Normal => Layout::Vector(Scalar::F32, 3),
            Self::Uv => Layout::Vector(Scalar::F32, 2),
            Self::Color => Layout::Vector(Scalar::F32, 4),
            Self::Indices => Layout::Scalar(Scalar::U32),
        })
    }
}

impl Mesh {
    /// The kind of file is told from its contents, whatever its name. The error completes "cannot read the file: ".
    pub fn read(bytes: &[u8], read_beside: &mut ReadBeside) -> Result<Self, String> {
        let mut mesh = if bytes.starts_with(b"glTF") {
            gltf::read(bytes, read_beside)?
        } else {
            let text = decode(bytes).map_err(|cause| format!("it is no glTF file, and as OBJ {cause}"))?;
            if text.trim_start().starts_with('{') {
                gltf::read(text.as_bytes(), read_beside)?
            } else {
                obj::read(&text)?
            }
        };
        if mesh.triangles.is_empty() {
            return Err("it has no triangles; a mesh is a .glb, .gltf or .obj file with faces".into());
        }
        let is_finite = |it: &Vertex| it.position.is_finite() && it.uv.is_finite() && it.color.is_finite();
        if let Some(index) = mesh.vertices.iter().position(|vertex| !is_finite(vertex)) {
            return Err(format!("its vertex {index} holds a number that is not finite"));
        }
        mesh.fill_in_normals();
        Ok(mesh)
    }

    /// Centres it on the origin, and scales its longest side to `size`.
    pub fn fit(&mut self, size: f32) {
        let positions = || self.vertices.iter().map(|vertex| vertex.position);
        let low = positions().fold(Vec3::INFINITY, Vec3::min);
        let high = positions().fold(Vec3::NEG_INFINITY, Vec3::max);
        let longest = (high - low).max_element().max(f32::MIN_POSITIVE);
        for vertex in &mut self.vertices {
            vertex.position = (vertex.position - low.midpoint(high)) / longest * size;
        }
    }

    pub fn array(&self, part: MeshPart) -> Array {
        match part {
            MeshPart::Position => self.column(|vertex| vertex.position.to_array()),
            MeshPart::Normal => self.column(|vertex| vertex.normal.to_array()),
            MeshPart::Uv => self.column(|vertex| vertex.uv.to_array()),
            MeshPart::Color => self.column(|vertex| vertex.color.to_array()),
            MeshPart::Indices => {
                let indices = self.triangles.as_flattened();
                Array {
                    shape: vec![indices.len()],
                    element: ElementType::U32,
                    bytes: bytemuck::cast_slice(indices).into(),
                }
            }
        }
    }

    fn column<const LANES: usize>(&self, part: impl Fn(&Vertex) -> [f32; LANES]) -> Array {
        let bytes = self.vertices.iter().flat_map(part).flat_map(f32::to_le_bytes).collect();
        Array { shape: vec![self.vertices.len(), LANES], element: ElementType::F32, bytes }
    }

    /// Refuses to grow beyond the limit, before the memory is taken.
    fn check_room(&self, vertices: usize, triangles: usize) -> Result<(), String> {
        let totals = [self.vertices.len().saturating_add(vertices), self.triangles.len().saturating_add(triangles)];
        if totals.iter().any(|&total| total > limits::MESH_ELEMENTS) {
            return Err(format!("it has more vertices or triangles than the limit of {}", limits::MESH_ELEMENTS));
        }
        Ok(())
    }

    /// A vertex with no normal gets the mean of its triangles', weighted by their areas.
    fn fill_in_normals(&mut self) {
        let mut sums = vec![Vec3::ZERO; self.vertices.len()];
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|index| self.vertices[index as usize].position);
            for &index in triangle {
                sums[index as usize] += (b - a).cross(c - a);
            }
        }
        for (vertex, sum) in self.vertices.iter_mut().zip(sums) {
            vertex.normal = vertex.normal.normalize_or(sum.normalize_or(Vec3::Y));
        }
    }
}
