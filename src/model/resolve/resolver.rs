//! Looks up what a declaration names: resources, their views and their fields.

use std::collections::HashSet;

use super::expr::{ComputedCache, Purpose, Site};
use super::scope::{Entity, Found, FoundUniform, ScopeId, Scopes};
use super::steps::PassContext;
use super::usage::Usage;
use super::variable::TypeResolver;
use crate::diagnostic::{Problem, Problems};
use crate::layout::{Region, Scalar};
use crate::model::{Formula, Mips, Model, ResourceId, SCREEN, TableId, UniformId, View, Words};
use crate::source::Span;
use crate::syntax::expr::Term;
use crate::syntax::field_path::FieldPath;
use crate::syntax::node::Name;
use crate::syntax::pass::Target;

/// What the phases so far have returned.
pub struct Known {
    /// The parts that later phases fill in are still empty.
    pub model: Model,
    pub scopes: Scopes,
    pub broken: Broken,
}

/// What has an id, but has had errors since. Its errors have been reported, so a use of it is dropped in silence.
#[derive(Default)]
pub struct Broken {
    pub resources: HashSet<ResourceId>,
    pub tables: HashSet<TableId>,
    /// Uniforms whose defaults have errors, so that no size or constant can be worked out from them.
    pub defaults: HashSet<UniformId>,
}

/// Gives names their meanings, for one phase. It cannot change the model. A method that returns `None` has reported
/// why, unless it says otherwise.
pub struct Resolver<'a> {
    pub model: &'a Model,
    pub scopes: &'a Scopes,
    pub broken: &'a Broken,
    pub usage: &'a mut Usage,
    pub problems: &'a mut Problems,
    pub(super) computed: ComputedCache,
    /// The includes around the pass that is being resolved, each with the number of loops around it.
    includes: Vec<(ScopeId, usize)>,
}

impl Known {
    pub fn resolver<'a>(&'a self, usage: &'a mut Usage, problems: &'a mut Problems) -> Resolver<'a> {
        Resolver {
            model: &self.model,
            scopes: &self.scopes,
            broken: &self.broken,
            usage,
            problems,
            computed: ComputedCache::default(),
            includes: Vec::new(),
        }
    }
}

/// The two ways in which a `View` narrows a texture.
#[derive(Clone, Copy, PartialEq)]
enum Narrowing {
    Mip,
    Layer,
}

impl<'a> Resolver<'a> {
    /// One for the same phase that adds to other records.
    pub fn with_records<'b>(&'b self, usage: &'b mut Usage, problems: &'b mut Problems) -> Resolver<'b> {
        let Self { model, scopes, broken, .. } = *self;
        Resolver { model, scopes, broken, usage, problems, computed: ComputedCache::default(), includes: Vec::new() }
    }

    /// Call this before resolving a pass. An instance may be included at different loop depths in different stages,
    /// which changes what `round` means in its `Include`'s `bind`.
    pub fn enter(&mut self, context: &PassContext) {
        self.includes.clone_from(&context.includes);
    }

    /// How many loops are around the `Include` of an instance.
    pub fn loops_around(&self, instance: ScopeId) -> usize {
        let entered = self.includes.iter().find(|(scope, _)| *scope == instance);
        entered.map_or(self.scopes[instance].loops, |(_, loops)| *loops)
    }

    /// Finds a texture, buffer, sampler or table. A name that means none is not reported.
    pub fn find(&mut self, scope: ScopeId, name: &str) -> Option<Found<'a>> {
        let mut found = self.scopes.find(scope, name, self.usage, self.problems)?;
        let is_broken = match found.entity {
            Entity::Resource(id) => self.broken.resources.contains(&id),
            Entity::Table(id) => self.broken.tables.contains(&id),
            Entity::Sampler(_) | Entity::Broken => false,
        };
        if is_broken {
            found.entity = Entity::Broken;
        }
        Some(found)
    }

    /// As [`Self::find`], for a name that is written at `used`.
    pub fn find_at(&mut self, scope: ScopeId, name: &str, used: Span) -> Option<Found<'a>> {
        let found = self.find(scope, name)?;
        if let Some(declared) = found.declared {
            self.usage.references.add(used, declared);
        }
        Some(found)
    }

    /// A texture, buffer, sampler or table that has no errors.
    pub fn require(&mut self, scope: ScopeId, name: &Name) -> Option<Found<'a>> {
        let Some(found) = self.find_at(scope, &name.value, name.span) else {
            self.scopes.report_unknown_resource(scope, name, self.problems);
            return None;
        };
        if matches!(found.entity, Entity::Broken) { None } else { Some(found) }
    }

    /// Finds the uniform whose name is written at `used`. A name that means none is not reported.
    pub fn find_uniform(&mut self, scope: ScopeId, name: &str, used: Span) -> Option<FoundUniform<'a>> {
        let found = self.scopes.find_uniform(scope, name, self.usage)?;
        self.usage.references.add(used, found.span);
        Some(found.value)
    }

    pub fn is_uniform(&mut self, scope: ScopeId, name: &str) -> bool {
        self.scopes.find_uniform(scope, name, self.usage).is_some()
    }

    /// For what a scope's types can name: tables and bit fields.
    pub fn types(&mut self, scope: ScopeId) -> TypeResolver<'_> {
        TypeResolver {
            scopes: self.scopes,
            scope,
            tables: &self.model.tables,
            broken_tables: &self.broken.tables,
            usage: self.usage,
            problems: self.problems,
        }
    }

    /// Reports a `bind` entry that names nothing, whether or not a pass uses it.
    pub fn check_bind_target(&mut self, scope: ScopeId, target: &Target) {
        let (root, _) = self.split_field(scope, &target.name);
        self.require(scope, &root);
    }

    /// As [`split_field`], but the part of a mesh is one name, dot and all.
    pub fn split_field<'n>(&mut self, scope: ScopeId, name: &'n Name) -> (Name, Option<&'n str>) {
        if self.is_mesh_part(scope, &name.value) { (name.clone(), None) } else { split_field(name) }
    }

    fn is_mesh_part(&mut self, scope: ScopeId, name: &str) -> bool {
        name.contains('.') && self.find(scope, name).is_some()
    }

    /// A texture or buffer that the site may use.
    pub fn view(&mut self, target: &Target, site: Site) -> Option<View> {
        let found = self.require(site.scope, &target.name)?;
        self.view_of(found, target, site)
    }

    /// As [`Self::view`], where the target's name has been looked up already.
    pub fn view_of(&mut self, found: Found, target: &Target, site: Site) -> Option<View> {
        let Name { value: name, span } = &target.name;
        let Entity::Resource(id) = found.entity else {
            return self.problems.error(*span, format!("`{name}` is not a texture or a buffer")).none();
        };
        self.usage.resources.insert(id);
        if self.model.resources[id].window_sized && !site.purpose.may_use_screen_size() {
            let what =
                if id == SCREEN { "the screen".into() } else { format!("`{name}`, which is sized from the screen") };
            return self.forbid_display(*span, &what, site.purpose).none();
        }
        let mut view = View::whole(id, *span);
        for (instance, alias) in found.through {
            let outside = Site { scope: self.scopes[instance].parent?, loops: self.loops_around(instance), ..site };
            self.narrow(&mut view, name, &alias.target, outside)?;
        }
        self.narrow(&mut view, name, target, site)?;
        Some(view)
    }

    /// Applies the mip and the layer of `target` to the view that is written as `name`.
    fn narrow(&mut self, view: &mut View, name: &str, target: &Target, site: Site) -> Option<()> {
        if let Some(mip) = &target.mip {
            self.narrow_to(view, name, Narrowing::Mip, mip, site)?;
        }
        if let Some(layer) = &target.layer {
            self.narrow_to(view, name, Narrowing::Layer, layer, site)?;
        }
        Some(())
    }

    fn narrow_to(&mut self, view: &mut View, name: &str, kind: Narrowing, term: &Term, site: Site) -> Option<()> {
        let resource = &self.model.resources[view.resource];
        let formula = self.formula(term, site)?;
        let (index, has_any, plural) = match kind {
            Narrowing::Mip => (&mut view.mip, resource.texture.is_some(), "mips"),
            Narrowing::Layer => (&mut view.layer, resource.texture.is_some_and(|it| it.is_layered()), "layers"),
        };
        if index.is_some() {
            return self.problems.error(term.span, format!("`{name}` is already one of the {plural}")).none();
        }
        let is_first =
            resource.texture.is_some() && formula.expr.is_constant() && formula.value(&self.model.env) == 0.0;
        if !has_any && !is_first {
            let message = format!("the {} `{name}` has no {plural}", resource.kind());
            return self.problems.error(term.span, message).also(resource.span, "declared here").none();
        }
        // The first of only one is the whole texture.
        let has_only_one = !has_any || (kind == Narrowing::Mip && matches!(resource.size.mips, Mips::One));
        if !(has_only_one && is_first) {
            *index = Some(formula);
        }
        Some(())
    }

    /// Makes a view one mip level, as whatever is written must be. That is the largest, unless the view names another.
    pub fn narrow_to_one_mip(&self, view: &mut View) {
        if !matches!(self.model.resources[view.resource].size.mips, Mips::One) {
            view.mip.get_or_insert(Formula::number(0.0, view.span));
        }
    }

    /// What `"resource"` or `"buffer.field"` selects. The resources must have been measured.
    pub fn region(&mut self, target: &Target, site: Site) -> Option<(View, Region)> {
        let span = target.name.span;
        let path = match FieldPath::parse(&target.name.value) {
            _ if self.is_mesh_part(site.scope, &target.name.value) => {
                FieldPath { root: target.name.value.clone(), parts: Vec::new() }
            }
            Ok(path) => path,
            Err(cause) => return self.problems.error(span, cause).none(),
        };
        let view = self.view(&Target { name: Name { value: path.root.clone(), span }, ..target.clone() }, site)?;
        let resource = &self.model.resources[view.resource];
        let selected = if resource.texture.is_some() && !path.parts.is_empty() {
            Err(format!("`{}` is a texture, which has no fields", path.root))
        } else {
            resource.layout.select(&path.parts, self.model.env.shapes[view.resource].count())
        };
        match selected {
            Ok(region) => Some((view, region)),
            Err(cause) => self.problems.error(span, cause).also(resource.type_span, "its type is declared here").none(),
        }
    }

    /// The place of `count` consecutive `u32` in a buffer. A single one must be named exactly.
    pub fn words(&mut self, name: &Name, count: usize, site: Site) -> Option<Words> {
        let (view, region) = self.region(&Target::whole(&name.value, name.span), site)?;
        let resource = &self.model.resources[view.resource];
        let size = region.layout.size(self.model.env.shapes[view.resource].count());
        let has_room = if count == 1 { size == 4 } else { size >= 4 * count };
        let is_word = |index: usize| match region.layout.scalar_at(index * 4) {
            // The fourth of an indexed draw's five counts is the base vertex, which has a sign.
            Some(Scalar::I32) => count == 5 && index == 3,
            scalar => scalar == Some(Scalar::U32),
        };
        if resource.texture.is_none() && region.repeats.is_none() && has_room && (0..count).all(is_word) {
            return Some(Words { buffer: view.resource, offset: region.offset, span: name.span });
        }
        let wanted = if count == 1 { "one u32".into() } else { format!("{count} u32 in a row") };
        let found =
            if resource.texture.is_some() { "a texture".into() } else { format!("{size} bytes of {}", region.layout) };
        let message = format!("`{}` must be {wanted} in a buffer, but is {found}", name.value);
        self.problems.error(name.span, message).also(resource.type_span, "its type is declared here").none()
    }

    /// Reports a use of something that depends on the window, where that is not allowed.
    pub fn forbid_display(&mut self, span: Span, what: &str, purpose: Purpose) -> &mut Problem {
        let problem = self.problems.error(span, format!("{} cannot use {what}", purpose.describe()));
        problem.help("only `frame` may depend on the window, so that a run is the same at any size")
    }
}

/// Splits `"table.field"` at its dot.
pub fn split_field(name: &Name) -> (Name, Option<&str>) {
    match name.value.split_once('.') {
        Some((root, field)) => (Name { value: root.into(), span: name.span }, Some(field)),
        None => (name.clone(), None),
    }
}
