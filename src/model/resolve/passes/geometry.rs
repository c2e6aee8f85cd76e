//! The buffers that feed a `Render`'s vertex stage.

use wgpu::{VertexAttribute, VertexFormat, VertexStepMode};

use super::PassResolver;
use crate::data::MeshPart;
use crate::diagnostic::all;
use crate::layout::{Layout, Scalar};
use crate::model::{Elements, Geometry, Use, UseKind, VertexBuffer, View};
use crate::shader::{Attribute, Entry};
use crate::source::Span;
use crate::syntax::node::Name;
use crate::syntax::pass::Target;
use crate::syntax::render::{AttributeSource, RenderDecl};

/// What WebGPU promises.
const MOST_BUFFERS: usize = 8;
const MOST_LOCATIONS: u32 = 16;
const LONGEST_STRIDE: usize = 2048;

/// An array in a buffer, or one field of each of its elements.
struct Column {
    view: View,
    element: Layout,
    offset: usize,
    stride: usize,
    count: usize,
}

/// A vertex input, with what feeds it.
struct Feed {
    column: Column,
    step: VertexStepMode,
    format: VertexFormat,
    location: u32,
}

/// Its entry of `attributes`; or else the mesh's part of its name; or else the buffer of its name, which is then taken to
/// be named at `declared`. `None` if the entry has errors.
pub fn attribute_source(decl: &RenderDecl, input: &str, declared: Span) -> Option<AttributeSource> {
    if let Some((_, source)) = decl.attributes.get(input) {
        return source.clone();
    }
    let name = match &decl.mesh {
        Some(mesh) if MeshPart::ALL.iter().any(|part| part.name() == input) => {
            Name { value: format!("{}.{input}", mesh.value), span: mesh.span }
        }
        _ => Name { value: input.into(), span: declared },
    };
    Some(AttributeSource { name, step: VertexStepMode::Vertex })
}

impl PassResolver<'_, '_> {
    /// Adds the buffers to `uses`.
    pub(super) fn geometry(&mut self, decl: &RenderDecl, vertex: &Entry, uses: &mut Vec<Use>) -> Option<Geometry> {
        self.check_names(decl, vertex)?;
        let feeds = all(vertex.attributes.iter().map(|input| self.feed(decl, vertex, input)));
        let indices = decl.index_buffer().map(|name| self.index_column(&name));
        let mut feeds = feeds?;
        let mut geometry = Geometry::default();
        if let Some(indices) = indices {
            let indices = indices?;
            self.check_stored_indices(&indices, &feeds);
            geometry.indices = Some(use_column(indices, UseKind::Indices, uses));
        }

        // The fields of one array share a vertex buffer, which starts at the first of them.
        feeds.sort_by_key(|feed| (feed.column.view.resource, feed.step as u8, feed.column.offset));
        for Feed { column, step, format, location } in feeds {
            let start = column.offset;
            let holds_it = |buffer: &VertexBuffer| {
                let Elements { buffer: index, offset, stride, count } = buffer.elements;
                let is_alike = buffer.step == step && stride == column.stride && count == column.count;
                is_alike
                    && uses[index].view.resource == column.view.resource
                    && start + format.size() as usize <= offset + stride
            };
            if !geometry.vertex_buffers.last().is_some_and(holds_it) {
                let elements = use_column(column, UseKind::Vertices, uses);
                geometry.vertex_buffers.push(VertexBuffer { elements, step, attributes: Vec::new() });
            }
            let buffer = geometry.vertex_buffers.last_mut()?;
            let offset = (start - buffer.elements.offset) as u64;
            buffer.attributes.push(VertexAttribute { format, offset, shader_location: location });
        }
        if geometry.vertex_buffers.len() > MOST_BUFFERS {
            let message = format!("the pass has more vertex buffers than the limit of {MOST_BUFFERS}");
            return self.resolver.problems.error(self.pass.span, message).help("put some in one struct").none();
        }
        Some(geometry)
    }

    fn check_names(&mut self, decl: &RenderDecl, vertex: &Entry) -> Option<()> {
        let inputs = || vertex.attributes.iter().map(|input| &input.name);
        for (key, _) in decl.attributes.good().filter(|(key, _)| !inputs().any(|name| *name == key.value)) {
            let problem =
                self.resolver.problems.error(key.span, format!("`{}` has no input `{}`", vertex.name, key.value));
            problem.also(vertex.span, "declared here").suggest(&key.value, inputs());
        }
        let Some(mesh) = &decl.mesh else { return Some(()) };
        let scope = self.site().scope;
        if self.resolver.find_at(scope, &format!("{}.indices", mesh.value), mesh.span).is_some() {
            return Some(());
        }
        let meshes = self.resolver.scopes[scope].decl.meshes.0.iter().map(|(name, _)| &name.value);
        self.resolver.problems.unknown(mesh.span, "mesh", &mesh.value, meshes).none()
    }

    fn feed(&mut self, decl: &RenderDecl, vertex: &Entry, input: &Attribute) -> Option<Feed> {
        let AttributeSource { name, step } = attribute_source(decl, &input.name, self.pass.span)?;
        let is_named = decl.attributes.get(&input.name).is_some();
        if !is_named && self.resolver.find(self.site().scope, &name.value).is_none() {
            let message = format!("`{}` takes the @location `{}`, which no buffer feeds", vertex.name, input.name);
            let problem = self.resolver.problems.error(vertex.span, message).also(self.pass.span, "in this pass");
            return problem.help(format!("add `attributes: {{\"{}\": \"buffer.field\"}}`", input.name)).none();
        }
        if input.location >= MOST_LOCATIONS {
            let message = format!("the @location of `{}` must be below {MOST_LOCATIONS}", input.name);
            return self.resolver.problems.error(vertex.span, message).none();
        }
        let column = self.column(&name)?;
        let (wanted, _) = input.layout.lanes()?;
        let is_float = |scalar| matches!(scalar, Scalar::F16 | Scalar::F32);
        let cause = match vertex_format(&column.element) {
            None => "a vertex input is one to four of f32, f16, u32 or i32".into(),
            Some((_, scalar)) if scalar != wanted && !(is_float(scalar) && is_float(wanted)) => {
                format!("the input is {}", input.layout)
            }
            _ if column.stride > LONGEST_STRIDE => format!("its elements lie more than {LONGEST_STRIDE} bytes apart"),
            _ if column.stride % 4 != 0 || column.offset % 4 != 0 => "it does not lie on whole 32-bit words".into(),
            Some((format, _)) => return Some(Feed { column, step, format, location: input.location }),
        };
        let message = format!("`{}` holds {} and cannot feed `{}`: {cause}", name.value, column.element, input.name);
        let problem = self.resolver.problems.error(name.span, message).also(vertex.span, "in this entry point");
        if let Layout::Struct { fields, .. } = &column.element {
            problem.help(format!("name one field, as in `\"{}.{}\"`", name.value, fields[0].name));
        }
        None
    }

    fn column(&mut self, name: &Name) -> Option<Column> {
        let (view, region) = self.resolver.region(&Target::whole(&name.value, name.span), self.site())?;
        let resource = &self.resolver.model.resources[view.resource];
        let (element, stride, count) = match (region.layout, region.repeats) {
            _ if resource.texture.is_some() => {
                return self.resolver.problems.error(name.span, format!("`{}` is not a buffer", name.value)).none();
            }
            (field, Some(repeats)) => (field, repeats.stride, repeats.count),
            (Layout::Array { item, len, stride }, None) => {
                (*item, stride, len.unwrap_or(self.resolver.model.env.shapes[view.resource].count()))
            }
            (other, None) => {
                let problem =
                    self.resolver.problems.error(name.span, format!("`{}` is {other}, not an array", name.value));
                return problem.also(resource.type_span, "its type is declared here").none();
            }
        };
        Some(Column { view, element, offset: region.offset, stride, count })
    }

    /// Elements of several `u32`, such as `array<u32, 3>`, count as that many indices.
    fn index_column(&mut self, name: &Name) -> Option<Column> {
        let column = self.column(name)?;
        let is_packed = column.element.size(0) == column.stride && !matches!(column.element, Layout::Struct { .. });
        if column.element.sole_scalar() == Some(Scalar::U32) && is_packed {
            return Some(Column { stride: 4, count: column.count * column.stride / 4, ..column });
        }
        let message =
            format!("indices must be u32 with no gaps between them, but `{}` holds {}", name.value, column.element);
        let declared = self.resolver.model.resources[column.view.resource].type_span;
        self.resolver.problems.error(name.span, message).also(declared, "its type is declared here").none()
    }

    /// What a GPU makes of an index beyond the vertices is not defined.
    fn check_stored_indices(&mut self, indices: &Column, feeds: &[Feed]) -> Option<()> {
        let per_vertex = feeds.iter().filter(|feed| feed.step == VertexStepMode::Vertex);
        let shortest = per_vertex.map(|feed| &feed.column).min_by_key(|column| column.count)?;
        let resources = &self.resolver.model.resources;
        let file = resources[indices.view.resource].file.as_ref()?;
        let bytes = file.data.levels[0].bytes.get(indices.offset..indices.offset + 4 * indices.count)?;
        // The largest number ends a strip.
        let stored = bytes.chunks_exact(4).map(bytemuck::pod_read_unaligned::<u32>).filter(|&index| index != u32::MAX);
        let largest = stored.max().filter(|&index| index as usize >= shortest.count)?;
        let vertices = &resources[shortest.view.resource].name;
        let message =
            format!("`{}` holds the index {largest}, but `{vertices}` has {} elements", file.path, shortest.count);
        self.resolver.problems.error(indices.view.span, message).help("indices count from 0").none()
    }
}

fn use_column(column: Column, how: UseKind, uses: &mut Vec<Use>) -> Elements {
    uses.push(Use::read(column.view, how));
    Elements { buffer: uses.len() - 1, offset: column.offset, stride: column.stride, count: column.count }
}

/// A short array counts as a vector, since `array<f32, 3>` is how three numbers lie in a buffer with no gap.
fn vertex_format(element: &Layout) -> Option<(VertexFormat, Scalar)> {
    use VertexFormat::*;
    let (scalar, lanes) = match element {
        Layout::Array { item, len: Some(len), .. } if let Layout::Scalar(scalar) = **item => (scalar, *len),
        _ => element.lanes()?,
    };
    let format = match (scalar, lanes) {
        (Scalar::F32, 1..=4) => [Float32, Float32x2, Float32x3, Float32x4][lanes - 1],
        (Scalar::U32, 1..=4) => [Uint32, Uint32x2, Uint32x3, Uint32x4][lanes - 1],
        (Scalar::I32, 1..=4) => [Sint32, Sint32x2, Sint32x3, Sint32x4][lanes - 1],
        (Scalar::F16, 1) => Float16,
        (Scalar::F16, 2) => Float16x2,
        (Scalar::F16, 4) => Float16x4,
        _ => return None,
    };
    Some((format, scalar))
}
