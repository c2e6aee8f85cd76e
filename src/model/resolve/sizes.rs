//! The phase that resolves the expressions for resources' sizes. [`measure`](super::measure) works them out later.

use std::collections::HashSet;

use wgpu::TextureViewDimension;

use super::declare::StartFiles;
use super::expr::Purpose;
use super::order::order;
use super::resolver::{Known, Resolver};
use super::scope::ScopeId;
use crate::diagnostic::{Problems, cycle_text};
use crate::ids::{IdSlice, IdVec};
use crate::model::{Builtin, Expr, Formula, Mips, Resource, ResourceId, SCREEN, Size, Var};
use crate::source::Span;
use crate::syntax::pass::Target;
use crate::syntax::resource::{Axes, FlagOrNames, OrAll, TextureDecl, TextureSize};

/// Later code may assume that a size names only uniforms, other sizes and, for a texture, `screen_size`.
pub struct Sizes {
    /// With their `size` and `window_sized`.
    pub resources: IdVec<ResourceId, Resource>,
    /// An order in which each size needs only those before it, or else is broken.
    pub order: Vec<ResourceId>,
    /// The resources whose sizes have errors or form a cycle.
    pub broken: HashSet<ResourceId>,
}

pub fn resolve(resolver: &mut Resolver, files: &StartFiles) -> Sizes {
    let mut resources = resolver.model.resources.clone();
    let mut broken = HashSet::new();
    resources[SCREEN].size.axes = screen_axes(resources[SCREEN].span);
    let mut set_size = |id: ResourceId, size: Option<Size>| match size {
        Some(size) => resources[id].size = size,
        None => _ = broken.insert(id),
    };
    for (scope_id, scope) in resolver.scopes.iter() {
        for (name, texture) in scope.decl.textures.good() {
            if let Some(id) = scope.declared_resource(name) {
                set_size(id, texture_size(resolver, scope_id, id, texture, files));
            }
        }
        for (name, buffer) in scope.decl.buffers.good() {
            if let Some(id) = scope.declared_resource(name) {
                let axes = match &buffer.count {
                    Some(count) => resolver.axes(count, Purpose::BufferSize.at_top(scope_id)),
                    None => Some(Vec::new()),
                };
                set_size(id, axes.map(|axes| Size { axes, mips: Mips::One }));
            }
        }
    }

    let order = size_order(&resources, &mut broken, resolver.problems);
    for &id in &order {
        let size = &resources[id].size;
        let names_screen_size = size.vars().any(|var| matches!(var, Var::Builtin(..)));
        let window_sized = names_screen_size || size.dependencies().any(|other| resources[other].window_sized);
        let resource = &mut resources[id];
        resource.window_sized = window_sized;
        if window_sized && (resource.readback || files.contains_key(&id)) {
            resolver.problems.error(resource.span, "what is sized from the screen cannot have `readback` or a `file`");
        }
    }
    Sizes { resources, order, broken }
}

fn screen_axes(span: Span) -> Vec<Formula> {
    [0, 1].map(|lane| Formula { expr: Expr::Var(Var::Builtin(Builtin::ScreenSize, lane)), span }).into()
}

fn texture_size(
    resolver: &mut Resolver,
    scope: ScopeId,
    id: ResourceId,
    decl: &TextureDecl,
    files: &StartFiles,
) -> Option<Size> {
    let site = Purpose::TextureSize.at_top(scope);
    let resource = &resolver.model.resources[id];
    let span = resource.span;
    let is_flat = resource.texture?.dimension == TextureViewDimension::D2;
    let deciding_file = files.get(&id).filter(|file| decl.size.is_none() || (file.is_given() && is_flat));
    let axes = match (deciding_file.and_then(|file| file.data.size()), &decl.size) {
        (Some(size), _) => Some(size.map(|len| Formula::number(len as f64, span)).into()),
        (None, Some(TextureSize::Screen)) => Some(screen_axes(span)),
        (None, Some(TextureSize::Axes(axes))) => resolver.axes(axes, site),
        (None, None) if resolver.broken.resources.contains(&id) => None,
        (None, None) => {
            resolver.problems.error(span, "its file is not a picture, so the texture needs a `size`").none()
        }
    };
    let layers = resolver.formulas(decl.layers.as_slice(), site);
    let mips = match &decl.mips {
        None => Mips::One,
        Some(OrAll(None)) => Mips::All,
        Some(OrAll(Some(term))) => Mips::Count(resolver.formula(term, site)?),
    };
    Some(Size { axes: [axes?, layers?].concat(), mips })
}

/// Reports each cycle, and adds its resources to `broken`.
fn size_order(
    resources: &IdSlice<ResourceId, Resource>,
    broken: &mut HashSet<ResourceId>,
    problems: &mut Problems,
) -> Vec<ResourceId> {
    let needs: Vec<Vec<usize>> =
        resources.iter().map(|resource| resource.size.dependencies().map(usize::from).collect()).collect();
    let (sorted, cycles) = order(&needs);
    for cycle in cycles {
        let ids: Vec<_> = cycle.into_iter().map(ResourceId).collect();
        let names: Vec<_> = ids.iter().map(|&id| &resources[id].name).collect();
        problems.error(resources[ids[0]].span, format!("size cycle: {}", cycle_text(&names)));
        broken.extend(ids);
    }
    sorted.into_iter().map(ResourceId).collect()
}

/// The size of each buffer that has a file and no `count`. It follows from the buffer's type, so it is known only once
/// the shaders are bound. `None` stands for a file that does not fit that type.
pub fn counts_from_files(
    known: &Known,
    files: &StartFiles,
    problems: &mut Problems,
) -> Vec<(ResourceId, Option<Size>)> {
    let mut sizes = Vec::new();
    for id in known.model.resource_ids().filter(|id| !known.broken.resources.contains(id)) {
        let resource = &known.model.resources[id];
        let Some(file) = files.get(&id) else { continue };
        if resource.layout.tail().is_none() || !resource.size.axes.is_empty() {
            continue;
        }
        let size = match file.data.grid_for(&resource.layout) {
            Ok(grid) => {
                let axes = grid.into_iter().map(|len| Formula::number(len as f64, resource.span)).collect();
                Some(Size { axes, mips: Mips::One })
            }
            Err(cause) => {
                let message = format!("`{}` cannot take its count from `{}`: {cause}", resource.name, file.path);
                problems.error(file.span.unwrap_or(resource.span), message).none()
            }
        };
        sizes.push((id, size));
    }
    sizes
}

/// Each cache that names resources, with those resources.
pub fn watched_resources(resolver: &mut Resolver) -> Vec<(ResourceId, Vec<ResourceId>)> {
    let mut caches = Vec::new();
    for (scope_id, scope) in resolver.scopes.iter() {
        let site = Purpose::BufferSize.at_top(scope_id);
        for (name, buffer) in scope.decl.buffers.good() {
            if let FlagOrNames::Named(watched) = &buffer.cache
                && let Some(id) = scope.declared_resource(name)
            {
                let views =
                    watched.iter().filter_map(|name| resolver.view(&Target::whole(&name.value, name.span), site));
                caches.push((id, views.map(|view| view.resource).collect()));
            }
        }
    }
    caches
}

/// Warns when a picture that the user gives resizes a texture whose size the uniforms also hold. Shaders and other
/// resources may go by those uniforms, and would then cover too little or too much of it.
pub fn warn_of_resizing_files(resolver: &mut Resolver, files: &StartFiles) {
    for (scope_id, scope) in resolver.scopes.iter() {
        for (name, texture) in scope.decl.textures.good() {
            if let Some(id) = scope.declared_resource(name)
                && let Some(TextureSize::Axes(axes)) = &texture.size
            {
                warn_of_resizing_file(resolver, scope_id, id, axes, files);
            }
        }
    }
}

fn warn_of_resizing_file(
    resolver: &mut Resolver,
    scope: ScopeId,
    id: ResourceId,
    declared_size: &Axes,
    files: &StartFiles,
) -> Option<()> {
    let model = resolver.model;
    let file = files.get(&id)?;
    if !file.is_given() || model.resources[id].texture?.dimension != TextureViewDimension::D2 {
        return None;
    }
    let [width, height] = file.data.size()?;
    let axes = resolver.axes(declared_size, Purpose::TextureSize.at_top(scope))?;
    let mut uniforms = Vec::new();
    for var in axes.iter().flat_map(|axis| axis.expr.vars()) {
        let Var::Uniform(uniform, _) = var else { return None };
        uniforms.push(&model.uniforms[*uniform].name);
    }
    let uniform = uniforms.first()?;
    let expected: Vec<_> = axes.iter().map(|axis| axis.value(&model.env)).collect();
    if expected != [width as f64, height as f64] {
        let message = format!(
            "`{}` makes `{}` {width}×{height}, where the uniforms make it {}×{}",
            file.path, model.resources[id].name, expected[0], expected[1]
        );
        let help = format!("passes may go by the uniforms; make them agree with `--set {uniform}=…`");
        resolver.problems.warning(axes[0].span, message).help(help);
    }
    Some(())
}
