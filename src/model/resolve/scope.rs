//! What names mean in the main file and in each instance of an included one.

use std::sync::Arc;

use indexmap::IndexMap;

use super::usage::Usage;
use crate::diagnostic::Problems;
use crate::ids::{IdVec, id};
use crate::limits;
use crate::model::{BitLayout, ResourceId, SCREEN, SamplerId, TableId, UniformId};
use crate::shader::Consts;
use crate::source::{FileId, FilePath, Span};
use crate::syntax::expr::Term;
use crate::syntax::node::{Name, Spanned};
use crate::syntax::pass::Target;
use crate::syntax::pipeline::PipelineDecl;
use crate::syntax::resource::Axes;
use crate::syntax::uniform::UniformDecl;

id!(ScopeId);

pub const MAIN: ScopeId = ScopeId(0);

/// The name of [`SCREEN`], which every scope has.
pub const SCREEN_NAME: &str = "screen";

/// The main file, or one instance of an included file.
pub struct Scope {
    /// `name/` for each `Include` around it.
    pub prefix: String,
    pub path: FilePath,
    pub file: FileId,
    pub decl: Arc<PipelineDecl>,
    pub parent: Option<ScopeId>,
    /// How many `Include`s name this instance, in all stages.
    pub mentions: usize,
    /// How many loops are around the last of those.
    pub loops: usize,
    /// Its `Include`'s `bind`.
    pub aliases: IndexMap<String, Alias>,
    /// Its textures, buffers, samplers and tables, each with the place of its declaration.
    pub names: IndexMap<String, Spanned<Entity>>,
    /// Its own uniforms, without the `Computed` ones. The id is `None` where the declaration has errors.
    pub uniforms: IndexMap<String, Spanned<Option<UniformId>>>,
    /// The WGSL files whose `const`s its expressions can name.
    pub consts: Vec<Arc<Consts>>,
    /// Its `bit_fields`, whose `when`s are not resolved. A layout is `None` where the declaration has errors.
    pub bit_layouts: IndexMap<String, Spanned<Option<BitLayout>>>,
    /// The instances that it includes. The id is `None` where the file could not be read.
    pub children: IndexMap<String, Option<ScopeId>>,
}

/// An entry of an `Include`'s `bind`, which makes a name of the included file stand for one of the including file.
pub struct Alias {
    pub key: Span,
    pub target: Target,
}

/// Something that can be bound.
#[derive(Clone, Copy, Debug)]
pub enum Entity {
    Resource(ResourceId),
    Sampler(SamplerId),
    Table(TableId),
    /// Its declaration has errors, so a use of it is dropped in silence.
    Broken,
}

/// What a name turned out to mean.
pub struct Found<'a> {
    pub entity: Entity,
    /// `None` for the screen, and for a name that leads nowhere.
    pub declared: Option<Span>,
    /// The aliases that led to it, each with the instance that has it.
    pub through: Vec<(ScopeId, &'a Alias)>,
}

/// What the name of a uniform turned out to mean.
pub enum FoundUniform<'a> {
    Plain(UniformId),
    Computed(ComputedUniform<'a>),
    /// Its declaration has errors, so a use of it is dropped in silence.
    Broken,
}

pub struct ComputedUniform<'a> {
    /// With the prefix of its instance.
    pub name: Name,
    pub scope: ScopeId,
    pub term: &'a Term,
}

impl Scope {
    /// A name of this scope as the whole pipeline knows it.
    pub fn qualified(&self, name: &Name) -> Name {
        Name { value: format!("{}{}", self.prefix, name.value), span: name.span }
    }

    pub fn entity(&self, name: &str) -> Option<Entity> {
        self.names.get(name).map(|declared| declared.value)
    }

    /// The expressions that `axes` stands for: its own, or those of the entry of `sizes` that it names. `None` if that
    /// entry has errors.
    pub fn axes<'a>(&'a self, axes: &'a Axes, usage: &mut Usage) -> Option<&'a [Term]> {
        let Some(name) = axes.lone_name() else { return Some(&axes.0) };
        let Some((declared, size)) = self.decl.sizes.get(&name.value) else { return Some(&axes.0) };
        usage.sizes.insert(declared.span);
        usage.references.add(name.span, declared.span);
        Some(&size.as_ref()?.0)
    }

    /// The resource that one of its declarations made. `None` if the declaration has errors, repeats a name, or is
    /// bound to a resource of the including file.
    pub fn declared_resource(&self, name: &Name) -> Option<ResourceId> {
        match *self.names.get(&name.value)? {
            Spanned { value: Entity::Resource(id), span } if span == name.span => Some(id),
            _ => None,
        }
    }
}

/// Every scope. An including file comes before those that it includes.
#[derive(Default)]
pub struct Scopes(pub IdVec<ScopeId, Scope>);

impl std::ops::Index<ScopeId> for Scopes {
    type Output = Scope;

    fn index(&self, id: ScopeId) -> &Scope {
        &self.0[id]
    }
}

impl Scopes {
    pub fn iter(&self) -> impl Iterator<Item = (ScopeId, &Scope)> {
        self.0.iter_enumerated()
    }

    /// A scope, and then each that includes it, out to the main file.
    pub fn lineage(&self, scope: ScopeId) -> impl Iterator<Item = &Scope> {
        std::iter::successors(Some(&self[scope]), |scope| Some(&self[scope.parent?]))
    }

    /// Finds a texture, buffer, sampler or table. Only an alias that leads nowhere is reported.
    pub fn find(&self, scope: ScopeId, name: &str, usage: &mut Usage, problems: &mut Problems) -> Option<Found<'_>> {
        let mut scope = scope;
        let mut name = name;
        let mut through = Vec::new();
        // An alias may point back into an include, so the walk could go round for ever.
        for _ in 0..4 * limits::DEPTH {
            let here = &self[scope];
            if let (Some(alias), Some(parent)) = (here.aliases.get(name), here.parent) {
                usage.keys.mark_used(alias.key);
                through.push((scope, alias));
                scope = parent;
                name = &alias.target.name.value;
            } else if let Some(own) = here.names.get(name) {
                return Some(Found { entity: own.value, declared: Some(own.span), through });
            } else if let Some((instance, rest)) = name.split_once('/')
                && let Some(&child) = here.children.get(instance)
            {
                let Some(child) = child else { return Some(Found { entity: Entity::Broken, declared: None, through }) };
                scope = child;
                name = rest;
            } else if name == SCREEN_NAME {
                return Some(Found { entity: Entity::Resource(SCREEN), declared: None, through });
            } else if let Some(table) = self.inherited_table(scope, name) {
                return Some(Found { entity: table.value, declared: Some(table.span), through });
            } else {
                let (instance, alias) = through.pop()?;
                self.report_unknown_resource(self[instance].parent?, &alias.target.name, problems);
                return Some(Found { entity: Entity::Broken, declared: None, through });
            }
        }
        None
    }

    /// An included file sees the tables of the files that include it.
    pub fn inherited_table(&self, scope: ScopeId, name: &str) -> Option<&Spanned<Entity>> {
        self.lineage(scope).find_map(|scope| {
            let declared = scope.names.get(name)?;
            match declared.value {
                Entity::Table(_) => Some(declared),
                Entity::Broken if scope.decl.tables.get(name).is_some() => Some(declared),
                _ => None,
            }
        })
    }

    /// Finds a uniform, and where it is declared. An including file's declaration wins over the included file's own.
    pub fn find_uniform(&self, scope: ScopeId, name: &str, usage: &mut Usage) -> Option<Spanned<FoundUniform<'_>>> {
        if let Some(Spanned { value, span }) = self.find_plain_uniform(scope, name, usage) {
            return Some(Spanned { value: value.map_or(FoundUniform::Broken, FoundUniform::Plain), span });
        }
        let computed = self.find_computed_uniform(scope, name, usage)?;
        Some(Spanned { span: computed.name.span, value: FoundUniform::Computed(computed) })
    }

    fn find_plain_uniform(&self, scope: ScopeId, name: &str, usage: &mut Usage) -> Option<Spanned<Option<UniformId>>> {
        let here = &self[scope];
        if let Some(own) = here.uniforms.get(name) {
            return Some(own.clone());
        }
        if let Some((instance, rest)) = name.split_once('/') {
            return match *here.children.get(instance)? {
                Some(child) => self.find_plain_uniform(child, rest, usage),
                None => Some(Spanned { value: None, span: Span { file: here.file, start: 0, end: 0 } }),
            };
        }
        let alias = here.aliases.get(name);
        let outer_name = alias.map_or(name, |alias| &alias.target.name.value);
        let found = self.find_plain_uniform(here.parent?, outer_name, usage)?;
        if let Some(alias) = alias {
            usage.keys.mark_used(alias.key);
        }
        Some(found)
    }

    fn find_computed_uniform(&self, scope: ScopeId, name: &str, usage: &mut Usage) -> Option<ComputedUniform<'_>> {
        let here = &self[scope];
        let alias = here.aliases.get(name);
        let outer_name = alias.map_or(name, |alias| &alias.target.name.value);
        if let Some(outer) = here.parent.and_then(|parent| self.find_computed_uniform(parent, outer_name, usage)) {
            if let Some(alias) = alias {
                usage.keys.mark_used(alias.key);
            }
            return Some(outer);
        }
        let (name, term) = here.decl.computed.get(name)?;
        Some(ComputedUniform { name: here.qualified(name), scope, term })
    }

    /// The names of the uniforms that a scope can see, `Computed` ones too.
    pub fn uniform_names(&self, scope: ScopeId) -> impl Iterator<Item = &String> {
        self.lineage(scope).flat_map(|scope| scope.uniforms.keys().chain(scope.decl.computed.keys()))
    }

    /// The names of what a scope can bind.
    pub fn resource_names(&self, scope: ScopeId) -> impl Iterator<Item = &str> {
        let here = &self[scope];
        here.names.keys().chain(here.aliases.keys()).map(String::as_str).chain([SCREEN_NAME])
    }

    /// Each uniform with its declaration.
    pub fn declared_uniforms(&self) -> impl Iterator<Item = (UniformId, &UniformDecl)> {
        self.0.iter().flat_map(|scope| {
            let declarations = scope.decl.uniforms.good();
            declarations.filter_map(|(name, decl)| Some((scope.uniforms.get(&name.value)?.value?, decl)))
        })
    }

    pub fn report_unknown_resource(&self, scope: ScopeId, name: &Name, problems: &mut Problems) {
        if self[scope].uniforms.contains_key(&name.value) {
            let help = "a shader gets a uniform by its name; to launch that many threads, write `threads:` for `over:`";
            problems.error(name.span, format!("`{}` is a uniform, not a resource", name.value)).help(help);
        } else {
            problems.unknown(name.span, "resource", &name.value, self.resource_names(scope));
        }
    }
}

/// Whether a declaration may have this name. Reports why not.
pub fn check_name(name: &Name, problems: &mut Problems) -> bool {
    let message = match &*name.value {
        "" => "a name cannot be empty",
        SCREEN_NAME => "`screen` is the window; choose another name",
        other if other.contains(['.', '/', '[', '=']) => "a name cannot hold `.`, `/`, `[` or `=`",
        _ => return true,
    };
    problems.error(name.span, message);
    false
}
