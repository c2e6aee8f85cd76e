//! Gives ids to everything that the main file and its includes declare.

use std::sync::Arc;

use indexmap::IndexMap;
use wgpu::{TextureFormat, TextureViewDimension};

use super::Builder;
use super::expr::Purpose;
use super::scope::{Entity, Scope, ScopeId};
use super::steps::descendants;
use crate::data::DataFile;
use crate::diagnostic::cycle_text;
use crate::layout::{Layout, Scalar};
use crate::limits;
use crate::model::{Resource, ResourceId, Role, SCREEN, SamplerId, Shape, Size, StartFile, Texture};
use crate::source::{FileId, FilePath, Root, Span};
use crate::syntax::node::{Name, Node};
use crate::syntax::pass::{Body, PassDecl, Passes, Target};
use crate::syntax::pipeline::PipelineDecl;
use crate::syntax::read::{Read, Unique};
use crate::syntax::resource::{Axes, BufferDecl, FlagOrNames, TextureDecl, TextureSize};

impl Builder<'_> {
    pub fn declare_main(&mut self, path: &FilePath) -> Option<()> {
        let (file, decl) = self.pipeline_file(path, None)?;
        self.model.title = decl.title.clone().unwrap_or_else(|| path.file_name());
        (self.model.rate, self.model.env.rate) = (decl.rate, decl.rate);
        let screen = Name { value: "screen".into(), span: Span { file, start: 0, end: 0 } };
        let texture = Texture { format: TextureFormat::Rgba16Float, dimension: TextureViewDimension::D2 };
        self.add_resource(&screen, Some(texture), Role::Screen);
        self.budget.bytes.spend(self.sources.file(file).text.len(), screen.span, self.problems);
        self.declare_scope(String::new(), file, decl, None, &[]);
        if self.problems.errors() == 0 {
            for name in self.settings.data.keys() {
                match self.model.resource(name) {
                    Ok(SCREEN) => _ = self.problems.error(None, "`screen` is the window, and cannot start from a file"),
                    Ok(_) => {}
                    Err(message) => _ = self.problems.error(None, message),
                }
            }
        }
        Some(())
    }

    fn pipeline_file(&mut self, path: &FilePath, named: Option<Span>) -> Option<(FileId, Arc<PipelineDecl>)> {
        let file = self.problems.open(self.sources, path, named)?;
        let read = || PipelineDecl::read(&Node::parse(self.sources, file, self.problems)?, self.problems).map(Arc::new);
        Some((file, self.pipelines.entry(file).or_insert_with(read).clone()?))
    }

    pub fn add_resource(&mut self, name: &Name, texture: Option<Texture>, role: Role) -> ResourceId {
        self.model.env.shapes.push(Shape::ONE);
        self.model.resources.push(Resource {
            name: name.value.clone(),
            span: name.span,
            texture,
            role,
            layout: texture.map_or(Layout::Scalar(Scalar::U32), |texture| Layout::of_texture(texture.format)),
            size: Size::default(),
            window_sized: role == Role::Screen,
            readback: false,
            watches: Vec::new(),
            start: None,
            file: None,
        });
        ResourceId(self.model.resources.len() - 1)
    }

    /// `mentions` are the `Include`s of this instance, one for each stage that has it.
    fn declare_scope(
        &mut self,
        prefix: String,
        file: FileId,
        decl: Arc<PipelineDecl>,
        parent: Option<ScopeId>,
        mentions: &[&PassDecl],
    ) -> ScopeId {
        let scope = ScopeId(self.scopes.len());
        self.scopes.push(Scope {
            prefix,
            path: self.sources.file(file).path.clone(),
            file,
            decl: decl.clone(),
            parent,
            mentions: mentions.len(),
            loops: 0,
            mapped: IndexMap::new(),
            names: IndexMap::new(),
            uniforms: IndexMap::new(),
            children: IndexMap::new(),
        });
        for mention in mentions {
            self.map_names(scope, mention);
        }

        let mut seen = Unique::default();
        let mut own = |this: &mut Self, name: &Name| {
            this.valid_name(name) && seen.admit(name, "name", this.problems) && !this.is_mapped(scope, name)
        };
        for (name, texture) in &decl.textures.0 {
            if own(self, name) {
                let id = texture.as_ref().and_then(|texture| self.declare_texture(scope, name, texture));
                self.scopes[scope].names.insert(name.value.clone(), id.map_or(Entity::Broken, Entity::Resource));
            }
        }
        for (name, buffer) in &decl.buffers.0 {
            if own(self, name) {
                let id = buffer.as_ref().map(|buffer| self.declare_buffer(scope, name, buffer));
                self.scopes[scope].names.insert(name.value.clone(), id.map_or(Entity::Broken, Entity::Resource));
            }
        }
        for (name, sampler) in &decl.samplers.0 {
            if own(self, name) {
                let id = sampler.map(|_| SamplerId(self.model.samplers.len()));
                self.model.samplers.extend(*sampler);
                self.scopes[scope].names.insert(name.value.clone(), id.map_or(Entity::Broken, Entity::Sampler));
            }
        }
        for (name, table) in &decl.tables.0 {
            if own(self, name) && parent.is_none_or(|parent| self.inherited_table(parent, &name.value).is_none()) {
                let id = table.as_ref().map(|table| self.declare_table(scope, name, table));
                self.scopes[scope].names.insert(name.value.clone(), id.map_or(Entity::Broken, Entity::Table));
            }
        }
        for (name, uniform) in &decl.uniforms.0 {
            if self.valid_name(name) && !self.is_uniform(scope, &name.value) {
                let id = uniform.as_ref().and_then(|uniform| self.declare_uniform(scope, name, uniform));
                self.scopes[scope].uniforms.insert(name.value.clone(), id);
            }
        }

        let mut includes = IndexMap::new();
        decl.stages.iter().for_each(|passes| find_includes(passes, &mut includes));
        for (name, mentions) in includes {
            let child = self.declare_include(scope, &mentions);
            self.scopes[scope].children.insert(name.into(), child);
        }
        scope
    }

    fn is_mapped(&mut self, scope: ScopeId, name: &Name) -> bool {
        let key = self.scopes[scope].mapped.get(&name.value).map(|(key, _)| *key);
        key.inspect(|key| self.mark_used(*key)).is_some()
    }

    pub fn valid_name(&mut self, name: &Name) -> bool {
        let problem = match &*name.value {
            "" => "a name cannot be empty",
            "screen" => "`screen` is the window; choose another name",
            other if other.contains(['.', '/', '[', '=']) => "a name cannot hold `.`, `/`, `[` or `=`",
            _ => return true,
        };
        self.problems.error(name.span, problem);
        false
    }

    fn map_names(&mut self, scope: ScopeId, mention: &PassDecl) {
        let Some(Body::Include { bind, .. }) = &mention.body else { return };
        for (key, target) in bind.good() {
            let (first, mapped) =
                self.scopes[scope].mapped.entry(key.value.clone()).or_insert((key.span, target.clone()));
            if !mapped.is_same(target) {
                let message =
                    format!("`{}` is bound in two ways, but \"{}\" is one instance", key.value, mention.name.value);
                self.problems.error(key.span, message).also(*first, "first bound here");
            } else if *first == key.span {
                self.expect_use(key, "the included file does not use", Some(scope));
            }
        }
    }

    fn declare_include(&mut self, parent: ScopeId, mentions: &[&PassDecl]) -> Option<ScopeId> {
        let name = &mentions[0].name;
        let mut files = mentions.iter().filter_map(|mention| match &mention.body {
            Some(Body::Include { file, .. }) => file.as_ref(),
            _ => None,
        });
        let Some(file) = files.next() else {
            return self.problems.error(name.span, "Include needs the field `file`").none();
        };
        if self.budget.is_spent() {
            return None;
        }
        let from = self.scopes[parent].file;
        let path = self.sources.sibling(from, &file.value);
        if let Some(other) = files.find(|other| self.sources.sibling(from, &other.value) != path) {
            let message = format!("\"{}\" includes two different files", name.value);
            return self.problems.error(other.span, message).also(file.span, "first included here").none();
        }
        let (included, decl) = self.pipeline_file(&path, Some(file.span))?;
        let included_text = self.sources.file(included);
        let mut chain: Vec<_> = self.lineage(parent).map(|scope| self.sources.file(scope.file)).collect();
        chain.reverse();
        if let Some(first) = chain.iter().position(|open| open.identity == included_text.identity) {
            let ring = chain[first..].iter().chain([&included_text]);
            let ring: Vec<_> = ring.map(|text| text.path.to_string()).collect();
            return self.problems.error(file.span, format!("include cycle: {}", cycle_text(&ring))).none();
        } else if chain.len() > limits::DEPTH {
            let message = format!("includes are nested deeper than the limit of {}", limits::DEPTH);
            return self.problems.error(file.span, message).none();
        }
        self.budget.instances.spend(1, name.span, self.problems)?;
        let prefix = format!("{}/", self.qualified(parent, name).value);
        let bytes = included_text.text.len() + prefix.len() * count_names(&decl);
        self.budget.bytes.spend(bytes, name.span, self.problems)?;
        Some(self.declare_scope(prefix, included, decl, Some(parent), mentions))
    }

    pub fn qualified(&self, scope: ScopeId, name: &Name) -> Name {
        Name { value: format!("{}{}", self.scopes[scope].prefix, name.value), span: name.span }
    }

    fn declare_texture(&mut self, scope: ScopeId, name: &Name, decl: &TextureDecl) -> Option<ResourceId> {
        let deep = matches!(&decl.size, Some(TextureSize::Axes(Axes(axes))) if axes.len() == 3);
        let dimension = match (&decl.layers, deep) {
            (Some(layers), true) => return self.problems.error(layers.span, "a 3D texture cannot have layers").none(),
            (Some(_), false) => TextureViewDimension::D2Array,
            (None, true) => TextureViewDimension::D3,
            (None, false) => TextureViewDimension::D2,
        };
        let format = decl.format.as_ref().map_or(TextureFormat::Rgba8UnormSrgb, |format| format.value);
        let has_file = decl.file.is_some() || self.settings.data.contains_key(&self.qualified(scope, name).value);
        if format.is_depth_stencil_format() && (deep || has_file) {
            return self.problems.error(name.span, "a depth texture cannot be 3D or come from a file").none();
        }
        let id = self.declare_resource(scope, name, Some(Texture { format, dimension }), decl.transient, &decl.file);
        if let (None, Some(file)) = (&decl.format, self.data.get(&id)) {
            let format = file.data.default_format();
            self.model.resources[id].texture = Some(Texture { format, dimension });
            self.model.resources[id].layout = Layout::of_texture(format);
        }
        Some(id)
    }

    fn declare_buffer(&mut self, scope: ScopeId, name: &Name, decl: &BufferDecl) -> ResourceId {
        let id = self.declare_resource(scope, name, None, decl.transient, &decl.file);
        if decl.readback && decl.transient {
            self.problems.error(name.span, "a transient buffer does not last long enough for `readback`");
        }
        self.model.resources[id].readback = decl.readback;
        if !matches!(decl.cache, FlagOrNames::No) {
            if decl.transient || self.data.contains_key(&id) {
                self.problems.error(name.span, "a cache cannot be transient, or start from a file");
            }
            self.model.resources[id].role = Role::Cache;
        }
        id
    }

    /// Finds the resources that each cache watches, which may be declared after it.
    pub fn resolve_caches(&mut self) {
        for scope in (0..self.scopes.len()).map(ScopeId) {
            for (name, buffer) in self.scopes[scope].decl.clone().buffers.good() {
                let (FlagOrNames::Named(watched), Some(&Entity::Resource(id))) =
                    (&buffer.cache, self.scopes[scope].names.get(&name.value))
                else {
                    continue;
                };
                let site = Purpose::BufferSize.at_top(scope);
                let views = watched.iter().filter_map(|it| self.view(&Target::whole(&it.value, it.span), site));
                self.model.resources[id].watches = views.map(|view| view.resource).collect();
            }
        }
    }

    fn declare_resource(
        &mut self,
        scope: ScopeId,
        name: &Name,
        texture: Option<Texture>,
        transient: bool,
        file: &Option<Name>,
    ) -> ResourceId {
        let name = self.qualified(scope, name);
        let id = self.add_resource(&name, texture, if transient { Role::Transient } else { Role::Kept });
        let (path, span) = match (self.settings.data.get(&name.value), file) {
            (Some(given), _) => (FilePath::new(Root::Disk, given), None),
            (None, Some(file)) => (self.sources.beside(&self.scopes[scope].path, &file.value), Some(file.span)),
            (None, None) => return id,
        };
        match self.sources.data(&path).and_then(DataFile::open) {
            Ok(_) if transient => _ = self.problems.error(name.span, "a transient cannot start from a file"),
            Ok(data) => _ = self.data.insert(id, StartFile { path, span, is_expected: file.is_some(), data }),
            Err(cause) => {
                self.problems.unreadable(self.sources, &path, span, &cause);
                self.spoiled.insert(id);
            }
        }
        id
    }
}

/// How many of a file's names get the prefix of an instance.
fn count_names(decl: &PipelineDecl) -> usize {
    let passes = decl.stages.iter().map(|stage| descendants(stage).len());
    let sections = [
        decl.uniforms.0.len(),
        decl.computed.len(),
        decl.textures.0.len(),
        decl.buffers.0.len(),
        decl.tables.0.len(),
        decl.checks.0.len(),
    ];
    passes.chain(sections).sum()
}

fn find_includes<'a>(passes: &'a Passes, found: &mut IndexMap<&'a str, Vec<&'a PassDecl>>) {
    for pass in &passes.list {
        match &pass.body {
            Some(Body::Include { .. }) => found.entry(&pass.name.value).or_default().push(pass),
            Some(Body::Loop { passes, .. }) => find_includes(passes, found),
            _ => {}
        }
    }
}
