//! Finds the resources that generated code is about.
//!
//! A shader may name a resource in a function that a given pass never calls, so nothing here counts as a use or is
//! held against the pass. Binding does both, for what the entry point really reaches.

use wgpu::TextureViewDimension;

use crate::diagnostic::Problems;
use crate::model::resolve::resolver::Known;
use crate::model::resolve::scope::{Entity, ScopeId, Scopes};
use crate::model::resolve::shaders::ShaderFile;
use crate::model::resolve::steps::PendingPass;
use crate::model::resolve::usage::Usage;
use crate::model::{Model, ResourceId};
use crate::shader::generate::{Accessor, Extent, Grid, Storage, TypeName};
use crate::source::Span;
use crate::syntax::node::Name;
use crate::syntax::pass::Target;

/// A resource, and whether a `View` narrows it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Meaning {
    pub resource: ResourceId,
    has_mip: bool,
    has_layer: bool,
}

pub enum Lookup {
    Resource(Meaning),
    /// A table or a sampler.
    Other,
    /// Something with errors, which have been reported or will be.
    Broken,
    Nothing,
}

impl Meaning {
    pub fn extent(self, model: &Model) -> Extent {
        let resource = &model.resources[self.resource];
        let is_one_layer = self.has_layer && resource.texture.is_some_and(|texture| texture.is_layered());
        let rank = resource.size.axes.len() - usize::from(is_one_layer);
        Extent { rank, is_fixed: !resource.window_sized && !self.has_mip }
    }

    pub fn storage(self, model: &Model) -> Storage {
        let Some(texture) = model.resources[self.resource].texture else { return Storage::Buffer };
        let dimension =
            if self.has_layer && texture.is_layered() { TextureViewDimension::D2 } else { texture.dimension };
        Storage::Texture { format: texture.format, dimension }
    }

    pub fn grid(self, model: &Model, element: TypeName) -> Grid {
        let edges = model.resources[self.resource].edges;
        Grid { extent: self.extent(model), edges, storage: self.storage(model), element }
    }

    /// Reports a texture that WGSL cannot store to.
    pub fn check_writable(self, model: &Model, written: Span, problems: &mut Problems) -> Option<()> {
        if self.storage(model).is_writable() {
            return Some(());
        }
        let texture = &model.resources[self.resource];
        let problem = problems.error(written, format!("a function cannot write the format of `{}`", texture.name));
        problem.also(texture.span, "declared here");
        problem.help("choose one such as Rgba8Unorm, Rgba16Float or R32Float; or draw to it with a Render pass").none()
    }
}

pub fn look_up(known: &Known, scope: ScopeId, target: &Target) -> Lookup {
    let found = known.scopes.find(scope, &target.name.value, &mut Usage::default(), &mut Problems::default());
    let Some(found) = found else { return Lookup::Nothing };
    let steps = || found.through.iter().map(|(_, alias)| &alias.target).chain([target]);
    match found.entity {
        Entity::Resource(resource) if !known.broken.resources.contains(&resource) => Lookup::Resource(Meaning {
            resource,
            has_mip: steps().any(|step| step.mip.is_some()),
            has_layer: steps().any(|step| step.layer.is_some()),
        }),
        Entity::Resource(_) | Entity::Broken => Lookup::Broken,
        Entity::Table(_) | Entity::Sampler(_) => Lookup::Other,
    }
}

/// The entry for `name` in the pass's `bind`, or else in its file's default.
pub fn bind_entry<'a>(scopes: &'a Scopes, pass: &'a PendingPass, name: &str) -> Option<&'a (Name, Option<Target>)> {
    let own = pass.body.shader_use().and_then(|decl| decl.bind.get(name));
    own.or(scopes[pass.context.site.scope].decl.defaults.bind.get(name))
}

/// What `name` means to a pass, through its `bind`.
pub fn look_up_name(known: &Known, pass: &PendingPass, name: &str) -> Lookup {
    let scope = pass.context.site.scope;
    match bind_entry(&known.scopes, pass, name) {
        Some((_, Some(target))) => match look_up(known, scope, target) {
            // Binding reports an entry that names nothing.
            Lookup::Nothing if !target.name.value.contains('.') => Lookup::Broken,
            Lookup::Nothing => Lookup::Other,
            found => found,
        },
        Some((_, None)) => Lookup::Broken,
        None => look_up(known, scope, &Target::whole(name, known.model.passes[pass.id].span)),
    }
}

/// The names in a pass's own `bind` whose accessors its shader asks for.
pub fn rebound(known: &Known, shader: &ShaderFile, pass: &PendingPass) -> Vec<(String, Meaning)> {
    let mut names = Vec::new();
    for (key, target) in pass.body.shader_use().into_iter().flat_map(|decl| decl.bind.good()) {
        let is_wanted = Accessor::ALL.iter().any(|it| shader.outline().wants(&it.function(&key.value)).is_some());
        if is_wanted && let Lookup::Resource(meaning) = look_up(known, pass.context.site.scope, target) {
            names.push((key.value.clone(), meaning));
        }
    }
    names
}

/// What a `Map`, a `Reduce` or a `Show` runs over, which must have a shape.
pub fn look_up_over(known: &Known, scope: ScopeId, target: &Target, problems: &mut Problems) -> Option<Meaning> {
    let Name { value: name, span } = &target.name;
    match look_up(known, scope, target) {
        Lookup::Resource(meaning) if meaning.extent(&known.model).rank > 0 => Some(meaning),
        Lookup::Resource(meaning) => {
            let problem = problems.error(*span, format!("`{name}` has no `count`, and so no elements to go over"));
            problem.also(known.model.resources[meaning.resource].span, "declared here");
            problem.help("give it a `count`; or to take that from its `file`, its element's type as `of`").none()
        }
        Lookup::Other => problems.error(*span, format!("`{name}` is not a texture or a buffer")).none(),
        Lookup::Broken => None,
        Lookup::Nothing => {
            known.scopes.report_unknown_resource(scope, &target.name, problems);
            None
        }
    }
}
