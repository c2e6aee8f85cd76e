//! The phase that finds the words of each resource that have bit fields.

use std::collections::HashMap;
use std::sync::Arc;

use super::expr::column_formula;
use super::resolver::Resolver;
use super::scope::ScopeId;
use crate::layout::{Layout, Region, Scalar};
use crate::model::table::{Column, ColumnKind};
use crate::model::{BitLayout, PackedWord, Resource, ResourceId};
use crate::source::Span;
use crate::syntax::bits::{BitLayoutDecl, PackedWordDecl, PackedWordsDecl};
use crate::syntax::field_path::FieldPath;

/// The resources that have bit fields. Later code may assume that each word is a `u32` of its own inside an element,
/// and that the `when`s of its fields are resolved.
pub fn packed_words(resolver: &mut Resolver) -> Vec<(ResourceId, Vec<PackedWord>)> {
    let mut layouts = HashMap::new();
    let mut resources = Vec::new();
    for (scope_id, scope) in resolver.scopes.iter() {
        for (name, decl) in scope.decl.bit_fields.good() {
            if let Some(layout) = &scope.bit_layouts[&name.value].value {
                layouts.insert(layout.span, Arc::new(with_conditions(resolver, scope_id, layout, decl)));
            }
        }
        let textures = scope.decl.textures.good().map(|(name, decl)| (name, &decl.bit_fields));
        let buffers = scope.decl.buffers.good().map(|(name, decl)| (name, &decl.bit_fields));
        for (name, decl) in textures.chain(buffers) {
            if let Some(id) = scope.declared_resource(name)
                && !decl.0.is_empty()
                && !resolver.broken.resources.contains(&id)
            {
                resources.push((id, words_of(resolver, scope_id, id, decl, &layouts)));
            }
        }
    }
    resources
}

/// The layout with the `when`s of its fields resolved.
fn with_conditions(resolver: &mut Resolver, scope: ScopeId, layout: &BitLayout, decl: &BitLayoutDecl) -> BitLayout {
    let mut columns = Vec::new();
    for (index, field) in layout.fields.iter().enumerate() {
        let mut column = Column::new(field.name.clone(), field.span, field.variable.clone(), index);
        column.kind = ColumnKind::BitField;
        columns.push(column);
    }
    let mut resolved = layout.clone();
    for (field, (_, decl)) in resolved.fields.iter_mut().zip(decl.good()) {
        if let Some(when) = &decl.when {
            field.when = column_formula(&mut resolver.types(scope), when, &columns);
        }
    }
    resolved
}

/// `layouts` has those of the scope and of all around it, by the places of their names.
fn words_of(
    resolver: &mut Resolver,
    scope: ScopeId,
    id: ResourceId,
    decl: &PackedWordsDecl,
    layouts: &HashMap<Span, Arc<BitLayout>>,
) -> Vec<PackedWord> {
    let resource = &resolver.model.resources[id];
    let mut words: Vec<PackedWord> = Vec::new();
    for PackedWordDecl { path, layout } in &decl.0 {
        let Some(layout) = resolver.types(scope).bit_layout(layout) else { continue };
        let cause = match word_offset(resource, &path.value) {
            Ok(offset) if let Some(other) = words.iter().find(|other| other.offset == offset) => {
                format!("`{}` is the same word as `{}`", path.value, other.path)
            }
            Ok(offset) => {
                words.push(PackedWord { path: path.value.clone(), offset, layout: layouts[&layout.span].clone() });
                continue;
            }
            Err(cause) => cause,
        };
        resolver.problems.error(path.span, cause).also(resource.type_span, "its type is declared here");
    }
    words
}

/// Where the `u32` at `path` lies within an element.
fn word_offset(resource: &Resource, path: &str) -> Result<usize, String> {
    let (element, _) = resource.element();
    let separator = if path.is_empty() || path.starts_with('[') { "" } else { "." };
    let parts = FieldPath::parse(&format!("{separator}{path}"))?.parts;
    match element.select(&parts, 1)? {
        Region { layout: Layout::Scalar(Scalar::U32), offset, repeats: None } => Ok(offset),
        _ if path.is_empty() => Err(format!(
            "bit fields lie in a u32, but an element of `{}` is {element}; name a word of it, as in `{{\"x\": …}}`",
            resource.name
        )),
        Region { layout, repeats: None, .. } => Err(format!("bit fields lie in a u32, but `{path}` is {layout}")),
        Region { .. } => Err(format!("`{path}` is in every element of an array; give an index")),
    }
}
