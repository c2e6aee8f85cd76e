//! The first phase: reads the main file and those that it includes, and gives an id to everything that they declare.

mod bits;
mod consts;
mod includes;
mod meshes;
mod resources;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;
use wgpu::{TextureFormat, TextureViewDimension};

use super::budget::Budget;
use super::scope::{Entity, SCREEN_NAME, Scope, ScopeId, Scopes, check_name};
use super::usage::Usage;
use super::variable::TypeResolver;
use crate::data::DataFile;
use crate::diagnostic::Problems;
use crate::limits;
use crate::model::{Model, Resource, ResourceId, Role, SCREEN, SamplerId, Settings, Shape, StartFile};
use crate::model::{Table, TableId, Texture, Uniform, UniformId};
use crate::shader::Consts;
use crate::source::{FileId, FilePath, Sources, Span, is_identifier};
use crate::syntax::node::{Name, Node, Spanned};
use crate::syntax::pipeline::PipelineDecl;
use crate::syntax::read::{Read, Unique};
use crate::syntax::table::{FieldDecl, TableDecl};
use crate::syntax::uniform::UniformDecl;

/// How many rows a table holds if it gives no `max`.
const DEFAULT_TABLE_ROWS: u32 = 256;

/// The files that resources start from, opened but not yet decoded.
pub type StartFiles = HashMap<ResourceId, StartFile<DataFile>>;

/// Later code may assume that every declared name is in `scopes`, that names are valid and unique, and that includes
/// form a tree within the limits.
#[derive(Default)]
pub struct Declared {
    pub scopes: Scopes,
    /// Has its title, rate and samplers. Its resources have no sizes yet, its buffers no types, its tables no columns
    /// or rows, and its uniforms no values.
    pub model: Model,
    pub start_files: StartFiles,
    /// The resources whose files could not be read.
    pub broken_resources: HashSet<ResourceId>,
}

struct Declarer<'a> {
    sources: &'a mut Sources,
    settings: &'a Settings,
    budget: &'a mut Budget,
    usage: &'a mut Usage,
    problems: &'a mut Problems,
    /// Each file is parsed once, however often it is included. `None` stands for one with errors.
    parsed: HashMap<FileId, Option<Arc<PipelineDecl>>>,
    /// Likewise each WGSL file whose `const`s are asked for.
    consts: HashMap<FileId, Option<Arc<Consts>>>,
    declared: Declared,
}

/// `None` if the main file cannot be read or parsed.
pub fn declare(
    sources: &mut Sources,
    main: &FilePath,
    settings: &Settings,
    budget: &mut Budget,
    usage: &mut Usage,
    problems: &mut Problems,
) -> Option<Declared> {
    let mut declarer = Declarer {
        sources,
        settings,
        budget,
        usage,
        problems,
        parsed: HashMap::new(),
        consts: HashMap::new(),
        declared: Declared::default(),
    };
    declarer.declare_main(main)?;
    let mut declared = declarer.declared;
    declared.model.env.shapes = declared.model.resources.iter().map(|_| Shape::ONE).collect();
    if problems.errors() == 0 {
        check_given_files(&declared.model, settings, problems);
    }
    Some(declared)
}

/// Reports files that the user gave for something that is no resource or mesh.
fn check_given_files(model: &Model, settings: &Settings, problems: &mut Problems) {
    for name in settings.data.keys() {
        match model.resource(name) {
            Ok(SCREEN) => problems.error(None, "`screen` is the window, and cannot start from a file"),
            Ok(_) => continue,
            Err(_) if model.resource(&format!("{name}.indices")).is_ok() => continue,
            Err(message) => problems.error(None, message),
        };
    }
}

impl Declarer<'_> {
    fn declare_main(&mut self, path: &FilePath) -> Option<()> {
        let (file, decl) = self.parse(path, None)?;
        let start = Span { file, start: 0, end: 0 };
        let screen = Texture { format: TextureFormat::Rgba16Float, dimension: TextureViewDimension::D2 };
        let model = &mut self.declared.model;
        model.title = decl.title.clone().unwrap_or_else(|| path.file_name());
        model.rate = decl.rate;
        model.screen_color = decl.screen;
        model.env.rate = decl.rate;
        model.env.software = self.settings.software;
        model.debug = self.settings.debug;
        // An optimisation may merge passes, and so hide them or their accesses from the checks.
        model.unoptimised = self.settings.unoptimised || self.settings.debug;
        model.resources.push(Resource::new(SCREEN_NAME.into(), start, Some(screen), Role::Screen));
        self.budget.bytes.spend(self.sources.file(file).text.len(), start, self.problems);
        let scope = self.add_scope(file, decl);
        self.declare_contents(scope);
        self.declared.model.consts = self.scope(scope).consts.clone();
        Some(())
    }

    /// `named` is where another file names this one.
    fn parse(&mut self, path: &FilePath, named: Option<Span>) -> Option<(FileId, Arc<PipelineDecl>)> {
        let file = self.problems.open(self.sources, path, named)?;
        let read = || PipelineDecl::read(&Node::parse(self.sources, file, self.problems)?, self.problems).map(Arc::new);
        let decl = self.parsed.entry(file).or_insert_with(read).clone()?;
        Some((file, decl))
    }

    /// Adds a scope that has no names yet, and that nothing includes yet.
    fn add_scope(&mut self, file: FileId, decl: Arc<PipelineDecl>) -> ScopeId {
        self.declared.scopes.0.push_and_get_key(Scope {
            prefix: String::new(),
            path: self.sources.file(file).path.clone(),
            file,
            decl,
            parent: None,
            mentions: 0,
            loops: 0,
            aliases: IndexMap::new(),
            names: IndexMap::new(),
            uniforms: IndexMap::new(),
            consts: Vec::new(),
            bit_layouts: IndexMap::new(),
            children: IndexMap::new(),
        })
    }

    fn scope(&self, id: ScopeId) -> &Scope {
        &self.declared.scopes[id]
    }

    fn scope_mut(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.declared.scopes.0[id]
    }

    fn declare_contents(&mut self, scope: ScopeId) {
        let decl = self.scope(scope).decl.clone();
        self.scope_mut(scope).consts = self.load_consts(scope, &decl);
        let mut seen = Unique::default();
        for (name, texture) in &decl.textures.0 {
            if self.is_own_name(scope, name, &mut seen) {
                let id = texture.as_ref().and_then(|texture| self.declare_texture(scope, name, texture));
                self.add_name(scope, name, id.map(Entity::Resource));
            }
        }
        for (name, buffer) in &decl.buffers.0 {
            if self.is_own_name(scope, name, &mut seen) {
                let id = buffer.as_ref().map(|buffer| self.declare_buffer(scope, name, buffer));
                self.add_name(scope, name, id.map(Entity::Resource));
            }
        }
        for (name, mesh) in &decl.meshes.0 {
            if check_name(name, self.problems) && seen.admit(name, "name", self.problems) {
                self.declare_mesh(scope, name, mesh.as_ref());
            }
        }
        for (name, sampler) in &decl.samplers.0 {
            if self.is_own_name(scope, name, &mut seen) {
                let samplers = &mut self.declared.model.samplers;
                let id = sampler.map(|sampler| {
                    samplers.push(sampler);
                    SamplerId(samplers.len() - 1)
                });
                self.add_name(scope, name, id.map(Entity::Sampler));
            }
        }
        for (name, table) in &decl.tables.0 {
            if self.is_own_name(scope, name, &mut seen) && !self.inherits_table(scope, name) {
                let id = table.as_ref().map(|table| self.declare_table(scope, name, table));
                self.add_name(scope, name, id.map(Entity::Table));
            }
        }
        for (name, uniform) in &decl.uniforms.0 {
            if check_name(name, self.problems) && !self.inherits_uniform(scope, name) {
                let id = uniform.as_ref().and_then(|uniform| self.declare_uniform(scope, name, uniform));
                self.scope_mut(scope).uniforms.insert(name.value.clone(), Spanned { value: id, span: name.span });
            }
        }
        self.declare_bit_layouts(scope, &decl);
        for (name, _) in &decl.sizes.0 {
            self.check_size_name(scope, name);
        }
        self.declare_results(scope, &decl);
        self.declare_includes(scope, &decl);
    }

    /// `count: "name"` could mean an entry of `sizes` or a uniform, so a file cannot have both under one name.
    fn check_size_name(&mut self, scope: ScopeId, name: &Name) {
        let decl = &self.declared.scopes[scope].decl;
        let plain = decl.uniforms.get(&name.value).map(|(name, _)| name);
        let uniform = plain.or(decl.computed.get(&name.value).map(|(name, _)| name));
        if let Some(uniform) = uniform {
            let problem = self.problems.error(name.span, format!("`{}` is both a size and a uniform", name.value));
            problem.also(uniform.span, "the uniform").help("rename one of them");
        } else if check_name(name, self.problems) && !is_identifier(&name.value) {
            self.problems.error(name.span, "the name of a size can hold only letters, digits and `_`");
        }
    }

    /// Whether a declaration makes something new: its name is valid, unique, and not bound by the including file.
    fn is_own_name(&mut self, scope: ScopeId, name: &Name, seen: &mut Unique) -> bool {
        if !check_name(name, self.problems) || !seen.admit(name, "name", self.problems) {
            return false;
        }
        let Some(alias) = self.declared.scopes[scope].aliases.get(&name.value) else { return true };
        self.usage.keys.mark_used(alias.key);
        self.usage.references.add(alias.key, name.span);
        false
    }

    fn inherits_table(&self, scope: ScopeId, name: &Name) -> bool {
        let parent = self.scope(scope).parent;
        parent.is_some_and(|parent| self.declared.scopes.inherited_table(parent, &name.value).is_some())
    }

    fn inherits_uniform(&mut self, scope: ScopeId, name: &Name) -> bool {
        self.declared.scopes.find_uniform(scope, &name.value, self.usage).is_some()
    }

    /// `entity` is `None` if the declaration has errors.
    fn add_name(&mut self, scope: ScopeId, name: &Name, entity: Option<Entity>) {
        let declared = Spanned { value: entity.unwrap_or(Entity::Broken), span: name.span };
        self.scope_mut(scope).names.insert(name.value.clone(), declared);
    }

    fn declare_table(&mut self, scope: ScopeId, name: &Name, decl: &TableDecl) -> TableId {
        let has_rules = decl.fields.good().any(|(_, field)| matches!(field, FieldDecl::Rules(_)));
        let limit = if has_rules { limits::RULE_TABLE_ROWS } else { limits::TABLE_ROWS };
        if let Some(max) = &decl.max
            && !(1..=limit).contains(&max.value)
        {
            self.problems.error(max.span, format!("`max` must be from 1 to the limit of {limit}"));
        }
        let max = decl.max.as_ref().map_or(DEFAULT_TABLE_ROWS, |max| max.value.clamp(1, limit));
        let table = Table {
            name: self.scope(scope).qualified(name).value,
            span: name.span,
            max: max as usize,
            columns: Vec::new(),
            rule_sets: Vec::new(),
            rows: Vec::new(),
            ids: HashMap::new(),
        };
        let tables = &mut self.declared.model.tables;
        tables.push(table);
        TableId(tables.len() - 1)
    }

    /// Its default waits until the tables are loaded, since it may name a row.
    fn declare_uniform(&mut self, scope: ScopeId, name: &Name, decl: &UniformDecl) -> Option<UniformId> {
        let Declared { scopes, model, .. } = &mut self.declared;
        let mut types = TypeResolver {
            scopes,
            scope,
            tables: &model.tables,
            broken_tables: &HashSet::new(),
            usage: self.usage,
            problems: self.problems,
        };
        let variable = types.variable(name, &decl.variable, None)?;
        if decl.constant && !is_identifier(&name.value) {
            return self
                .problems
                .error(name.span, "the name of a constant can hold only letters, digits and `_`")
                .none();
        }
        let zero = variable.zero(&model.tables);
        model.uniforms.push(Uniform {
            name: scopes[scope].qualified(name).value,
            span: name.span,
            variable,
            base: zero.clone(),
            default: zero,
            group: decl.group.clone(),
            reset: decl.reset,
            structural: decl.constant,
            constant: decl.constant,
        });
        Some(UniformId(model.uniforms.len() - 1))
    }
}
