//! glTF 2: all the triangles of a file's scene, where its nodes put them.

use std::collections::{HashMap, HashSet};

use glam::{DMat3, DMat4, DVec4, Mat4, Quat, Vec3, Vec4};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Index, Root};

use super::accessor::{Accessor, Buffers, look_up};
use super::{Mesh, ReadBeside, Vertex};
use crate::limits;

/// The extensions that a file may require, since they change nothing that is read here, by how their names start.
const HARMLESS_EXTENSIONS: [&str; 5] =
    ["KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_", "KHR_mesh_quantization"];
const GLB_HEADER_BYTES: u32 = 12;

/// One use of a primitive.
struct Placed<'a> {
    primitive: &'a Primitive,
    transform: DMat4,
}

pub fn read(bytes: &[u8], read_beside: &mut ReadBeside) -> Result<Mesh, String> {
    // The crate subtracts the header from this length without looking.
    let length = bytes.get(8..12).map(bytemuck::pod_read_unaligned::<u32>);
    if bytes.starts_with(b"glTF") && length.is_none_or(|length| length < GLB_HEADER_BYTES) {
        return Err("it is damaged or cut short".into());
    }
    let file = gltf::Gltf::from_slice_without_validation(bytes)
        .map_err(|error| format!("it is damaged, cut short or not glTF 2: {error}"))?;
    let root = file.document.into_json();
    let is_harmless = |name: &String| HARMLESS_EXTENSIONS.iter().any(|start| name.starts_with(start));
    if let Some(extension) = root.extensions_required.iter().find(|name| !is_harmless(name)) {
        return Err(format!("it requires {extension:?}; export the mesh without that"));
    }
    let placed = placed_primitives(&root)?;
    let mut mesh = Mesh::default();
    check_size(&root, &placed, &mesh)?;
    let mut buffers = Buffers { root: &root, embedded: file.blob.map(Into::into), read_beside, loaded: HashMap::new() };
    for placed in &placed {
        add_primitive(placed, &mut buffers, &mut mesh)?;
    }
    Ok(mesh)
}

/// Those of the default scene; or with no scene, each once where it lies. Points and lines are left out.
fn placed_primitives(root: &Root) -> Result<Vec<Placed<'_>>, String> {
    let mut meshes: Vec<(&json::Mesh, DMat4)> = Vec::new();
    let mut waiting = Vec::new();
    if root.scenes.is_empty() {
        meshes.extend(root.meshes.iter().map(|mesh| (mesh, DMat4::IDENTITY)));
    } else {
        let scene = look_up(root, root.scene.unwrap_or(Index::new(0)), "scene")?;
        waiting.extend(scene.nodes.iter().rev().map(|&node| (node, DMat4::IDENTITY)));
    }
    let mut seen = HashSet::new();
    while let Some((index, parent)) = waiting.pop() {
        if !seen.insert(index.value()) {
            return Err(format!("its node {} is within itself, or has two parents", index.value()));
        }
        let node = look_up(root, index, "node")?;
        let transform = parent * transform_of(node).as_dmat4();
        if let Some(mesh) = node.mesh {
            meshes.push((look_up(root, mesh, "mesh")?, transform));
        }
        waiting.extend(node.children.iter().flatten().rev().map(|&child| (child, transform)));
    }
    if meshes.iter().map(|(mesh, _)| mesh.primitives.len() as u64).sum::<u64>() > limits::MESH_PARTS as u64 {
        return Err(format!("it places more parts than the limit of {}", limits::MESH_PARTS));
    }
    let mut placed = Vec::new();
    for (mesh, transform) in meshes {
        for primitive in &mesh.primitives {
            if matches!(primitive.mode, Checked::Valid(Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) {
                placed.push(Placed { primitive, transform });
            }
        }
    }
    Ok(placed)
}

fn transform_of(node: &json::Node) -> Mat4 {
    match &node.matrix {
        Some(columns) => Mat4::from_cols_array(columns),
        None => Mat4::from_scale_rotation_translation(
            node.scale.map_or(Vec3::ONE, Vec3::from),
            node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)),
            node.translation.map_or(Vec3::ZERO, Vec3::from),
        ),
    }
}

fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<json::Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

fn triangle_count(primitive: &Primitive, corners: usize) -> usize {
    if primitive.mode == Checked::Valid(Mode::Triangles) { corners / 3 } else { corners.saturating_sub(2) }
}

/// A small file can place a large mesh many times, so the sum is known before anything is read.
fn check_size(root: &Root, placed: &[Placed], mesh: &Mesh) -> Result<(), String> {
    let count = |index| look_up(root, index, "accessor").map(|it: &json::Accessor| it.count.0.min(1 << 30) as usize);
    let mut vertices = 0;
    let mut triangles = 0;
    for Placed { primitive, .. } in placed {
        let Some(positions) = attribute(primitive, Semantic::Positions) else { continue };
        vertices += count(positions)?;
        triangles += triangle_count(primitive, count(primitive.indices.unwrap_or(positions))?);
        mesh.check_room(vertices, triangles)?;
    }
    Ok(())
}

fn add_primitive(placed: &Placed, buffers: &mut Buffers, mesh: &mut Mesh) -> Result<(), String> {
    let Placed { primitive, transform } = *placed;
    let mut read = |index: Option<_>| index.map(|index| buffers.accessor(index)).transpose();
    let Some(positions) = read(attribute(primitive, Semantic::Positions))? else { return Ok(()) };
    let normals = read(attribute(primitive, Semantic::Normals))?;
    let uvs = read(attribute(primitive, Semantic::TexCoords(0)))?;
    let colors = read(attribute(primitive, Semantic::Colors(0)))?;
    let indices = read(primitive.indices)?;
    if [&normals, &uvs, &colors].into_iter().flatten().any(|other| other.count != positions.count) {
        return Err("the attributes of one of its parts differ in length".into());
    }
    let material = primitive.material.map(|index| look_up(buffers.root, index, "material")).transpose()?;
    let tint = material.map_or(Vec4::ONE, |material| material.pbr_metallic_roughness.base_color_factor.0.into());

    let first = mesh.vertices.len() as u32;
    let for_normals = DMat3::from_mat4(transform).inverse().transpose();
    for index in 0..positions.count {
        let value = |accessor: &Option<Accessor>, missing| {
            accessor.as_ref().map_or(DVec4::splat(missing), |accessor| accessor.get(index, missing))
        };
        mesh.vertices.push(Vertex {
            position: transform.transform_point3(positions.get(index, 0.0).truncate()).as_vec3(),
            normal: (for_normals * value(&normals, 0.0).truncate()).normalize_or_zero().as_vec3(),
            uv: value(&uvs, 0.0).truncate().truncate().as_vec2(),
            color: value(&colors, 1.0).as_vec4() * tint,
        });
    }
    let is_mirrored = transform.determinant() < 0.0;
    for triangle in 0..triangle_count(primitive, indices.as_ref().unwrap_or(&positions).count) {
        let corners = match primitive.mode {
            Checked::Valid(Mode::TriangleStrip) => [triangle, triangle + 1 + triangle % 2, triangle + 2 - triangle % 2],
            Checked::Valid(Mode::TriangleFan) => [0, triangle + 1, triangle + 2],
            _ => [0, 1, 2].map(|corner| 3 * triangle + corner),
        };
        let mut named = corners.map(|corner| indices.as_ref().map_or(corner as f64, |list| list.get(corner, 0.0).x));
        if let Some(bad) = named.iter().find(|&&index| !(0.0..positions.count as f64).contains(&index)) {
            return Err(format!("a triangle names vertex {bad} of a part that has {}", positions.count));
        }
        if is_mirrored {
            named.swap(1, 2);
        }
        mesh.triangles.push(named.map(|index| first + index as u32));
    }
    Ok(())
}
