//! Declares textures and buffers, and opens the files that they start from.

use std::collections::HashSet;

use wgpu::{TextureFormat, TextureViewDimension};

use super::Declarer;
use crate::data::DataFile;
use crate::layout::Layout;
use crate::model::resolve::scope::{Entity, ScopeId};
use crate::model::resolve::usage::Usage;
use crate::model::{Builtin, Resource, ResourceId, Role, StartFile, Texture};
use crate::source::{FilePath, Root};
use crate::syntax::node::Name;
use crate::syntax::pass::{Body, Passes};
use crate::syntax::pipeline::PipelineDecl;
use crate::syntax::read::Unique;
use crate::syntax::resource::{Axes, BufferDecl, FlagOrNames, TEXTURE_SIZES, TextureDecl, TextureSize};

impl Declarer<'_> {
    pub(super) fn declare_texture(&mut self, scope: ScopeId, name: &Name, decl: &TextureDecl) -> Option<ResourceId> {
        let is_3d = match &decl.size {
            Some(TextureSize::Axes(axes)) => self.count_texture_axes(scope, axes)? == 3,
            Some(TextureSize::Screen) | None => false,
        };
        let dimension = match (&decl.layers, is_3d) {
            (Some(layers), true) => return self.problems.error(layers.span, "a 3D texture cannot have layers").none(),
            (Some(_), false) => TextureViewDimension::D2Array,
            (None, true) => TextureViewDimension::D3,
            (None, false) => TextureViewDimension::D2,
        };
        let format = decl.format.as_ref().map_or(TextureFormat::Rgba8UnormSrgb, |format| format.value);
        let name = self.scope(scope).qualified(name);
        let has_file = !decl.files.is_empty() || self.settings.data.contains_key(&name.value);
        if format.is_depth_stencil_format() && (is_3d || has_file) {
            return self.problems.error(name.span, "a depth texture cannot be 3D or come from a file").none();
        }
        if format.has_stencil_aspect() && !decl.transient {
            let problem =
                self.problems.error(name.span, "a stencil cannot be saved, so it lasts for one run of a stage");
            return problem.help("add `transient: true`").none();
        }
        let id = self.add_resource(name, Some(Texture { format, dimension }), decl.transient);
        self.declared.model.resources[id].edges = decl.edges.as_ref().map(|edges| edges.value).unwrap_or_default();
        self.open_start_file(scope, id, &decl.files);
        if decl.format.is_none()
            && let Some(file) = self.declared.start_files.get(&id)
        {
            let format = file.data.default_format();
            let resource = &mut self.declared.model.resources[id];
            resource.texture = Some(Texture { format, dimension });
            resource.layout = Layout::of_texture(format);
        }
        Some(id)
    }

    /// Two or three.
    fn count_texture_axes(&mut self, scope: ScopeId, axes: &Axes) -> Option<usize> {
        let scope = &self.declared.scopes[scope];
        let count = scope.axes(axes, self.usage)?.len();
        if count > 1 {
            return Some(count);
        }
        let name = axes.lone_name()?;
        let problem = self.problems.error(name.span, format!("expected {TEXTURE_SIZES}, found a string"));
        match scope.decl.sizes.get(&name.value) {
            Some((declared, _)) => problem.also(declared.span, "this size has only one axis").none(),
            None => problem.suggest_near(&name.value, scope.decl.sizes.0.iter().map(|(name, _)| &name.value)).none(),
        }
    }

    pub(super) fn declare_buffer(&mut self, scope: ScopeId, name: &Name, decl: &BufferDecl) -> ResourceId {
        let id = self.add_resource(self.scope(scope).qualified(name), None, decl.transient);
        self.open_start_file(scope, id, decl.file.as_slice());
        if decl.readback && decl.transient {
            self.problems.error(name.span, "a transient buffer does not last long enough for `readback`");
        }
        let resource = &mut self.declared.model.resources[id];
        resource.readback = decl.readback;
        resource.sized_in_bytes = decl.in_bytes;
        resource.edges = decl.edges.as_ref().map(|edges| edges.value).unwrap_or_default();
        if !matches!(decl.cache, FlagOrNames::No) {
            if decl.transient || self.declared.start_files.contains_key(&id) {
                self.problems.error(name.span, "a cache cannot be transient, or start from a file");
            }
            resource.role = Role::Cache;
        }
        id
    }

    /// A `Reduce` with no `into` has a readback buffer of its name. Those of one name in several stages share it.
    pub(super) fn declare_results(&mut self, scope: ScopeId, decl: &PipelineDecl) {
        let mut seen = HashSet::new();
        for pass in decl.stages.iter().flat_map(Passes::descendants) {
            let name = &pass.name;
            let has_result = matches!(&pass.body, Some(Body::Reduce(reduce)) if reduce.into.is_none());
            if !has_result || !seen.insert(&name.value) {
                continue;
            }
            let resource = self.scope(scope).names.get(&name.value).map(|other| other.span);
            let uniform = self.declared.scopes.find_uniform(scope, &name.value, &mut Usage::default());
            let is_builtin = Builtin::is_reserved(&name.value);
            let other = resource.or(uniform.map(|other| other.span));
            if other.is_some() || is_builtin {
                let message = format!("the result of a Reduce has the pass's name, but `{}` is taken", name.value);
                let problem = self.problems.error(name.span, message).also(other, "by this");
                problem.help("rename the pass; or say where the result goes, with `into: \"buffer.field\"`");
                self.add_name(scope, name, None);
            } else if self.is_own_name(scope, name, &mut Unique::default()) {
                let id = self.add_resource(self.scope(scope).qualified(name), None, false);
                self.declared.model.resources[id].readback = true;
                self.add_name(scope, name, Some(Entity::Resource(id)));
            }
        }
    }

    pub(super) fn add_resource(&mut self, name: Name, texture: Option<Texture>, transient: bool) -> ResourceId {
        let role = if transient { Role::Transient } else { Role::Kept };
        let resources = &mut self.declared.model.resources;
        resources.push(Resource::new(name.value, name.span, texture, role));
        ResourceId(resources.len() - 1)
    }

    /// A file that the user gives wins over those that the pipeline names.
    pub(super) fn open_start_file(&mut self, scope: ScopeId, id: ResourceId, named: &[Name]) {
        let resource = &self.declared.model.resources[id];
        let beside = |file: &Name| (self.sources.beside(&self.scope(scope).path, &file.value), Some(file.span));
        let paths: Vec<_> = match self.settings.data.get(&resource.name) {
            Some(given) => vec![(FilePath::new(Root::Disk, given), None)],
            None => named.iter().map(beside).collect(),
        };
        let mut opened: Option<DataFile> = None;
        for (path, span) in &paths {
            let next = self.sources.data(path).and_then(DataFile::open);
            let joined = match opened.take() {
                Some(earlier) => next.and_then(|next| earlier.with_layer(next)),
                None => next,
            };
            match joined {
                Ok(joined) => opened = Some(joined),
                Err(cause) => {
                    self.problems.unreadable(self.sources, path, *span, &cause);
                    self.declared.broken_resources.insert(id);
                    return;
                }
            }
        }
        let (Some(data), Some((path, span))) = (opened, paths.into_iter().next()) else { return };
        if resource.role == Role::Transient {
            self.problems.error(resource.span, "a transient cannot start from a file");
            return;
        }
        self.declared.start_files.insert(id, StartFile { path, span, is_expected: !named.is_empty(), data });
    }
}
