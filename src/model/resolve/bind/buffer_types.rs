//! Types for the buffers that no entry point uses.

use std::collections::{HashMap, VecDeque};

use super::BoundProgram;
use crate::ids::IdSlice;
use crate::layout::{Layout, Scalar};
use crate::model::resolve::declare::StartFiles;
use crate::model::resolve::passes::attribute_source;
use crate::model::resolve::resolver::Resolver;
use crate::model::resolve::scope::Entity;
use crate::model::resolve::shaders::Shaders;
use crate::model::resolve::steps::PendingPass;
use crate::model::{Resource, ResourceId};
use crate::syntax::render::RenderDecl;

fn needs_type(resource: &Resource) -> bool {
    resource.texture.is_none() && resource.type_span.is_none()
}

/// Gives a buffer with no type that of the vertex input which it feeds, and makes one that holds indices `u32`.
pub fn type_from_vertex_inputs(
    resources: &mut IdSlice<ResourceId, Resource>,
    resolver: &mut Resolver,
    pass: &PendingPass,
    decl: &RenderDecl,
    program: &BoundProgram,
) {
    let Some(vertex) = program.entry(naga::ShaderStage::Vertex) else { return };
    let inputs = vertex.attributes.iter().filter_map(|input| {
        let source = attribute_source(decl, &input.name, vertex.span)?;
        Some((source.name, input.layout.clone()))
    });
    for (name, element) in inputs.chain(decl.index_buffer().map(|name| (name, Layout::Scalar(Scalar::U32)))) {
        let found = resolver.find(pass.context.site.scope, &name.value);
        if let Some(Entity::Resource(id)) = found.map(|found| found.entity)
            && needs_type(&resources[id])
        {
            resources[id].layout = Layout::wgsl_array(element);
            resources[id].type_span = Some(name.span);
        }
    }
}

/// Gives a buffer with no type that of the nearest buffer that it is copied from or to. `copies` has the two ends of
/// each `Copy`.
pub fn spread_along_copies(resources: &mut IdSlice<ResourceId, Resource>, copies: &[[ResourceId; 2]]) {
    let mut partners = HashMap::<ResourceId, Vec<ResourceId>>::new();
    for &[from, to] in copies {
        partners.entry(from).or_default().push(to);
        partners.entry(to).or_default().push(from);
    }
    let ends = copies.iter().flatten().copied();
    let mut typed: VecDeque<_> = ends.filter(|&id| resources[id].type_span.is_some()).collect();
    while let Some(source) = typed.pop_front() {
        for partner in partners.remove(&source).unwrap_or_default() {
            if needs_type(&resources[partner]) {
                resources[partner].layout = resources[source].layout.clone();
                resources[partner].type_span = resources[source].type_span;
                typed.push_back(partner);
            }
        }
    }
}

/// Gives each buffer that still has no type that of an unused global of its name, or else the one that it had before a
/// reload. Returns those that have neither, which are made to hold `u32`.
pub fn type_unused_buffers(
    resources: &mut IdSlice<ResourceId, Resource>,
    shaders: &Shaders,
    earlier_layouts: &HashMap<String, Layout>,
    files: &StartFiles,
) -> Vec<ResourceId> {
    let mut unknown = Vec::new();
    for (index, buffer) in resources.iter_mut().enumerate() {
        if !needs_type(buffer) {
            continue;
        }
        let has_count = !buffer.size.axes.is_empty();
        let own_name = buffer.name.rsplit('/').next().unwrap_or_default();
        let declared = shaders.valid().filter_map(|shader| shader.storage_layout(own_name));
        let earlier = earlier_layouts.get(&buffer.name).cloned();
        let file_can_give_count = !has_count && files.contains_key(&ResourceId(index));
        let known = declared.chain(earlier).find(|layout| layout.tail().is_some() == has_count || file_can_give_count);
        if known.is_none() {
            unknown.push(ResourceId(index));
        }
        let word = Layout::Scalar(Scalar::U32);
        buffer.layout = known.unwrap_or(if has_count { Layout::runtime_array(word) } else { word });
    }
    unknown
}
