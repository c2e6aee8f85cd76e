//! What names mean in the main file and in each instance of an included one.

use std::sync::Arc;

use indexmap::IndexMap;

use super::Builder;
use super::expr::{Purpose, Site};
use crate::ids::id;
use crate::limits;
use crate::model::{Mips, ResourceId, SCREEN, SamplerId, TableId, UniformId, View};
use crate::source::{FileId, FilePath, Span};
use crate::syntax::node::Name;
use crate::syntax::pass::Target;
use crate::syntax::pipeline::PipelineDecl;

id!(ScopeId);

pub const MAIN: ScopeId = ScopeId(0);

pub struct Scope {
    /// `name/` for each `Include` around it.
    pub prefix: String,
    pub path: FilePath,
    pub file: FileId,
    pub decl: Arc<PipelineDecl>,
    pub parent: Option<ScopeId>,
    /// How many `Include`s name this instance, in all stages.
    pub mentions: usize,
    /// How many loops are around the `Include` that is being resolved.
    pub loops: usize,
    /// Its `Include`'s `bind`.
    pub mapped: IndexMap<String, (Span, Target)>,
    pub names: IndexMap<String, Entity>,
    /// `None` where the declaration has errors.
    pub uniforms: IndexMap<String, Option<UniformId>>,
    pub children: IndexMap<String, Option<ScopeId>>,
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

/// An entity, with the views that were passed through on the way to it.
pub struct Found {
    pub entity: Entity,
    pub through: Vec<(Target, Site)>,
}

impl Builder<'_> {
    pub fn find(&mut self, scope: ScopeId, name: &str, purpose: Purpose) -> Option<Found> {
        let (mut scope, mut name, mut through) = (scope, name.to_owned(), Vec::new());
        // A `bind` may point back into an include, so the walk could go round for ever.
        for _ in 0..4 * limits::DEPTH {
            let here = &self.scopes[scope];
            if let (Some((key, target)), Some(parent)) = (here.mapped.get(&name).cloned(), here.parent) {
                through.push((target.clone(), Site { scope: parent, loops: here.loops, purpose }));
                self.mark_used(key);
                (scope, name) = (parent, target.name.value);
            } else if let Some(&entity) = here.names.get(&name) {
                let spoiled = matches!(entity, Entity::Resource(id) if self.spoiled.contains(&id));
                return Some(Found { entity: if spoiled { Entity::Broken } else { entity }, through });
            } else if let Some((&child, rest)) =
                name.split_once('/').and_then(|(it, rest)| Some((here.children.get(it)?, rest)))
            {
                let Some(child) = child else { return Some(Found { entity: Entity::Broken, through }) };
                (scope, name) = (child, rest.to_owned());
            } else if name == self.model.resources[SCREEN].name {
                return Some(Found { entity: Entity::Resource(SCREEN), through });
            } else if let Some(entity) = self.inherited_table(scope, &name) {
                return Some(Found { entity, through });
            } else {
                let (target, site) = through.pop()?;
                self.unknown_resource(site.scope, &target.name);
                return Some(Found { entity: Entity::Broken, through });
            }
        }
        None
    }

    pub fn inherited_table(&self, scope: ScopeId, name: &str) -> Option<Entity> {
        self.lineage(scope).find_map(|scope| match *scope.names.get(name)? {
            table @ Entity::Table(_) => Some(table),
            Entity::Broken if scope.decl.tables.get(name).is_some() => Some(Entity::Broken),
            _ => None,
        })
    }

    /// `Some(None)` if its declaration has errors.
    pub fn find_uniform(&mut self, scope: ScopeId, name: &str) -> Option<Option<UniformId>> {
        let here = &self.scopes[scope];
        if let Some(&own) = here.uniforms.get(name) {
            return Some(own);
        } else if let Some((child, rest)) = name.split_once('/') {
            return here.children.get(child)?.map_or(Some(None), |child| self.find_uniform(child, rest));
        }
        let (parent, mapped) = (here.parent?, here.mapped.get(name).cloned());
        let found = self.find_uniform(parent, mapped.as_ref().map_or(name, |(_, target)| &target.name.value))?;
        mapped.inspect(|(key, _)| self.mark_used(*key));
        Some(found)
    }

    pub fn is_uniform(&mut self, scope: ScopeId, name: &str) -> bool {
        self.find_uniform(scope, name).is_some() || self.find_computed(scope, name).is_some()
    }

    pub fn lineage(&self, scope: ScopeId) -> impl Iterator<Item = &Scope> {
        std::iter::successors(Some(&self.scopes[scope]), |scope| Some(&self.scopes[scope.parent?]))
    }

    pub fn each_uniform_name(&self, scope: ScopeId) -> impl Iterator<Item = &String> {
        self.lineage(scope).flat_map(|scope| scope.uniforms.keys().chain(scope.decl.computed.keys()))
    }

    pub fn uniform_names(&self, scope: ScopeId) -> Vec<String> {
        self.each_uniform_name(scope).cloned().collect()
    }

    /// The names to search for a suggestion, which may be only some of them.
    pub fn resource_names(&self, scope: ScopeId) -> Vec<String> {
        let here = &self.scopes[scope];
        let names = here.names.keys().chain(here.mapped.keys()).chain([&self.model.resources[SCREEN].name]);
        names.take(self.problems.names_to_search()).cloned().collect()
    }

    pub fn unknown_resource(&mut self, scope: ScopeId, name: &Name) {
        if self.scopes[scope].uniforms.contains_key(&name.value) {
            let problem = self.problems.error(name.span, format!("`{}` is a uniform, not a resource", name.value));
            problem
                .help("a shader gets a uniform by its name; to launch that many threads, write `threads:` for `over:`");
            return;
        }
        let known = self.resource_names(scope);
        self.problems.unknown(name.span, "resource", &name.value, known);
    }

    pub fn find_named(&mut self, name: &Name, site: Site) -> Option<Found> {
        let found = self.find(site.scope, &name.value, site.purpose);
        if found.is_none() {
            self.unknown_resource(site.scope, name);
        }
        found.filter(|found| !matches!(found.entity, Entity::Broken))
    }

    /// A texture or buffer that the site may use.
    pub fn view(&mut self, target: &Target, site: Site) -> Option<View> {
        let found = self.find_named(&target.name, site)?;
        self.view_of(found, target, site)
    }

    pub fn view_of(&mut self, found: Found, target: &Target, site: Site) -> Option<View> {
        let Name { value: name, span } = &target.name;
        let Entity::Resource(id) = found.entity else {
            return self.problems.error(*span, format!("`{name}` is not a texture or a buffer")).none();
        };
        self.usage.resources.insert(id);
        let resource = self.model.resources[id].clone();
        if resource.window_sized && !site.purpose.may_use_screen_size() {
            let what =
                if id == SCREEN { "the screen".into() } else { format!("`{name}`, which is sized from the screen") };
            self.forbid_display(*span, &what, site.purpose);
            return None;
        }
        let mut view = View::whole(id, *span);
        for (step, site) in found.through.iter().map(|(step, site)| (step, *site)).chain([(target, site)]) {
            let layered = resource.texture.is_some_and(|texture| texture.is_layered());
            let indices = [
                (&step.mip, &mut view.mip, resource.texture.is_some(), "mips"),
                (&step.layer, &mut view.layer, layered, "layers"),
            ];
            for (term, index, possible, what) in indices {
                let Some(term) = term else { continue };
                let formula = self.formula(term, site)?;
                let zero =
                    resource.texture.is_some() && formula.expr.is_constant() && formula.value(&self.model.env) == 0.0;
                let trivial = !possible || (what == "mips" && matches!(resource.size.mips, Mips::One));
                if index.is_some() {
                    return self.problems.error(term.span, format!("`{name}` is already one of the {what}")).none();
                } else if !possible && !zero {
                    let message = format!("the {} `{name}` has no {what}", resource.kind());
                    return self.problems.error(term.span, message).also(resource.span, "declared here").none();
                } else if !(trivial && zero) {
                    *index = Some(formula);
                }
            }
        }
        Some(view)
    }

    pub fn forbid_display(&mut self, span: Span, what: &str, purpose: Purpose) -> &mut crate::diagnostic::Problem {
        let problem = self.problems.error(span, format!("{} cannot use {what}", purpose.describe()));
        problem.help("only `frame` may depend on the window, so that a run is the same at any size")
    }
}
