//! `Render` passes.

use wgpu::{ColorWrites, Face, FrontFace, PrimitiveTopology, VertexStepMode};

use super::blend::Blend;
use super::depth::{DepthDecl, StencilDecl};
use super::expr::Term;
use super::node::{Kind, Name, Node, Spanned};
use super::pass::{ShaderUse, Target, shader_use};
use super::read::{Entries, Fields, Read, keywords};
use crate::diagnostic::Problems;

keywords!(PrimitiveTopology, "topology": TriangleList TriangleStrip LineList LineStrip PointList);
keywords!(Face, "face": Front Back);
keywords!(FrontFace, "winding": Ccw Cw);

#[derive(Clone, Debug, Default)]
pub struct RenderDecl {
    pub shader: ShaderUse,
    pub vertex_shader: Option<Name>,
    pub vertex: Option<Name>,
    pub fragment: Option<Name>,
    pub targets: Vec<Target>,
    pub mesh: Option<Name>,
    pub attributes: Entries<AttributeSource>,
    pub indices: Option<Name>,
    pub vertices: Option<Term>,
    pub instances: Option<Term>,
    pub indirect: Option<Name>,
    pub topology: PrimitiveTopology,
    pub cull: Option<Face>,
    pub front_face: Option<Spanned<FrontFace>>,
    pub blend: Option<Spanned<Vec<Blend>>>,
    pub blend_constant: Option<Spanned<Vec<Term>>>,
    pub write_mask: Option<Spanned<Vec<ColorWrites>>>,
    pub clear: Option<Spanned<Vec<Term>>>,
    pub depth: Option<DepthDecl>,
    pub stencil: Option<Spanned<StencilDecl>>,
    pub samples: Option<Spanned<u32>>,
    pub alpha_to_coverage: Option<Spanned<bool>>,
    pub viewport: Option<Spanned<Vec<Term>>>,
    pub scissor: Option<Spanned<Vec<Term>>>,
}

/// Where a vertex input comes from.
#[derive(Clone, Debug)]
pub struct AttributeSource {
    /// `"buffer"` or `"buffer.field"`.
    pub name: Name,
    pub step: VertexStepMode,
}

impl RenderDecl {
    pub const FIELDS: &str = "set constants shader bind overwrites vertex_shader vertex fragment targets mesh \
        attributes indices vertices instances indirect topology cull front_face blend blend_constant write_mask clear \
        depth stencil samples alpha_to_coverage viewport scissor";

    pub(super) fn read(fields: &mut Fields) -> Self {
        Self {
            shader: shader_use(fields),
            vertex_shader: fields.optional("vertex_shader"),
            vertex: fields.optional("vertex"),
            fragment: fields.optional("fragment"),
            targets: fields.or_default("targets"),
            mesh: fields.optional("mesh"),
            attributes: fields.or_default("attributes"),
            indices: fields.optional("indices"),
            vertices: fields.optional("vertices"),
            instances: fields.optional("instances"),
            indirect: fields.optional("indirect"),
            topology: fields.or_default("topology"),
            cull: fields.optional("cull"),
            front_face: fields.optional("front_face"),
            blend: fields.optional("blend"),
            blend_constant: fields.optional("blend_constant"),
            write_mask: fields.optional("write_mask"),
            clear: fields.optional("clear"),
            depth: fields.optional("depth"),
            stencil: fields.optional("stencil"),
            samples: fields.optional("samples"),
            alpha_to_coverage: fields.optional("alpha_to_coverage"),
            viewport: fields.optional("viewport"),
            scissor: fields.optional("scissor"),
        }
    }

    /// Without one, the pass draws the full-screen triangle.
    pub fn has_vertex_stage(&self) -> bool {
        let names = [&self.vertex, &self.vertex_shader, &self.mesh, &self.indices];
        names.iter().any(|name| name.is_some()) || !self.attributes.0.is_empty()
    }

    /// Without one, the pass writes only depth and stencil.
    pub fn has_fragment_stage(&self) -> bool {
        !self.has_vertex_stage() || self.fragment.is_some() || !self.targets.is_empty()
    }

    /// The buffer of `indices`, or else that of the mesh.
    pub fn index_buffer(&self) -> Option<Name> {
        let of_mesh = |mesh: &Name| Name { value: format!("{}.indices", mesh.value), span: mesh.span };
        self.indices.clone().or(self.mesh.as_ref().map(of_mesh))
    }
}

impl Read for AttributeSource {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        match &node.kind {
            Kind::Tuple(Some(tag), items) if tag.value == "Instance" && items.len() == 1 => {
                Some(Self { name: Name::read(&items[0], problems)?, step: VertexStepMode::Instance })
            }
            Kind::Text(..) => Some(Self { name: Name::read(node, problems)?, step: VertexStepMode::Vertex }),
            _ => node.expected("`\"buffer\"`, `\"buffer.field\"` or `Instance(\"buffer\")`", problems),
        }
    }
}
