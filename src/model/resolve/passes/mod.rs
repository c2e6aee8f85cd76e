//! The phase that finishes each pass, with whatever needs the types and sizes of the resources.

mod compute;
mod draw_state;
mod generated;
mod geometry;
mod named_constants;
mod overrides;
mod render;
mod transfer;

use std::collections::HashMap;

pub use geometry::attribute_source;
use named_constants::NamedConstants;

use super::bind::BoundProgram;
use super::expr::Site;
use super::resolver::Resolver;
use super::steps::{PassContext, Pending, PendingPass};
use crate::diagnostic::all;
use crate::model::{LoopId, MapPass, Pass, PassId, PassKind, ResourceId, Role, Use, UseKind, View, Words};
use crate::syntax::node::Name;
use crate::syntax::pass::{Body, Target};
use crate::syntax::resource::FlagOrNames;

/// Later code may assume that a pass in here uses only resources without errors, that `uses` has all that it touches,
/// and that its code is ready for a device.
pub struct ResolvedPasses {
    /// Those with errors are left out.
    pub passes: Vec<(PassId, ResolvedPass)>,
    /// More about those that were written as a `Map`.
    pub maps: Vec<(PassId, MapPass)>,
    /// Where the `while` field of each loop lies.
    pub loop_flags: Vec<(LoopId, Words)>,
    /// Whether anything is left out.
    pub incomplete: bool,
}

pub struct ResolvedPass {
    pub kind: PassKind,
    pub uses: Vec<Use>,
}

/// Resolves one pass.
struct PassResolver<'r, 'a> {
    resolver: &'r mut Resolver<'a>,
    named_constants: &'r mut NamedConstants,
    /// It has its name, its span and its place among the steps.
    pass: &'a Pass,
    context: &'r PassContext,
    pending: &'r PendingPass,
}

pub fn resolve(
    resolver: &mut Resolver,
    pending: &Pending,
    mut programs: HashMap<PassId, BoundProgram>,
) -> ResolvedPasses {
    let mut resolved =
        ResolvedPasses { passes: Vec::new(), maps: Vec::new(), loop_flags: Vec::new(), incomplete: false };
    let _code = overrides::specialise_in_advance(resolver, pending, &programs);
    let mut named_constants = NamedConstants::default();
    for pending in &pending.passes {
        let context = &pending.context;
        resolver.enter(context);
        let pass = &resolver.model.passes[pending.id];
        let mut pass_resolver =
            PassResolver { resolver, named_constants: &mut named_constants, pass, context, pending };
        let pass = pass_resolver.resolve(&pending.body, programs.remove(&pending.id));
        match pass.zip(pass_resolver.map_pass()) {
            Some((pass, map)) => {
                resolved.passes.push((pending.id, pass));
                if let Some(map) = map {
                    resolved.maps.push((pending.id, map));
                }
            }
            None => {
                resolved.incomplete = true;
                resolver.usage.keys.excuse(context, resolver.scopes);
            }
        }
    }
    for flag in &pending.flags {
        match resolver.words(&flag.field, 1, flag.site) {
            Some(words) => resolved.loop_flags.push((flag.id, words)),
            None => resolved.incomplete = true,
        }
    }
    draw_state::check_stencil_samples(resolver, &resolved.passes);
    check_shared_binds(resolver);
    resolved
}

/// Reports the entries of `defaults.bind` and of an `Include`'s `bind` that name nothing, even if no pass uses them.
fn check_shared_binds(resolver: &mut Resolver) {
    for (scope_id, scope) in resolver.scopes.iter() {
        for (_, target) in scope.decl.defaults.bind.good() {
            resolver.check_bind_target(scope_id, target);
        }
        let Some(parent) = scope.parent else { continue };
        for alias in scope.aliases.values() {
            let name = &alias.target.name;
            if resolver.find_uniform(parent, &name.value, name.span).is_none() {
                resolver.check_bind_target(parent, &alias.target);
            }
        }
    }
}

impl PassResolver<'_, '_> {
    /// `program` is `None` for a pass that has no shader, or whose shader has errors.
    fn resolve(&mut self, body: &Body, program: Option<BoundProgram>) -> Option<ResolvedPass> {
        let resolved = match body {
            Body::Compute(decl) => self.compute(decl, program)?,
            Body::Render(decl) => self.render(decl, program)?,
            Body::Clear { resource, value } => self.clear(resource, value.as_ref())?,
            Body::Copy { from, to } => self.copy(from, to)?,
            Body::Loop { .. } | Body::Include { .. } | Body::Map(_) | Body::Reduce(_) | Body::Show(_) => return None,
        };
        let broken = &self.resolver.broken.resources;
        if resolved.uses.iter().any(|used| broken.contains(&used.view.resource)) { None } else { Some(resolved) }
    }

    fn site(&self) -> Site {
        self.context.site
    }

    /// Adds the buffer that the pass takes its counts from to `uses`.
    fn use_indirect(&mut self, counts: Words, uses: &mut Vec<Use>) -> Option<()> {
        let draws = uses.iter().any(|used| used.how == UseKind::Attachment);
        let clashes = |used: &&Use| used.view.resource == counts.buffer && (used.writes || (draws && used.writable));
        if let Some(clash) = uses.iter().find(clashes) {
            let buffer = &self.resolver.model.resources[counts.buffer].name;
            let message = format!("pass \"{}\" writes `{buffer}`, its own indirect buffer", self.pass.name);
            let problem = self.resolver.problems.error(counts.span, message).also(clash.global, "written here");
            return problem.help("write the counts in an earlier pass").none();
        }
        uses.push(Use::read(View::whole(counts.buffer, counts.span), UseKind::Indirect));
        Some(())
    }

    /// Marks the uses that the pass's `overwrites` promises to write in full.
    fn promise_overwrites(&mut self, decl: &FlagOrNames, uses: &mut [Use]) -> Option<()> {
        let promised = match decl {
            FlagOrNames::No => Vec::new(),
            FlagOrNames::Yes => self.implied_overwrites(uses),
            FlagOrNames::Named(names) => all(names.iter().map(|name| self.written_resource(name, uses)))?,
        };
        for used in uses {
            if used.writes && promised.contains(&used.view.resource) {
                used.overwrites = true;
            }
        }
        Some(())
    }

    /// What `overwrites: true` stands for: the double-buffered resources, or if there are none, the transients.
    fn implied_overwrites(&self, uses: &[Use]) -> Vec<ResourceId> {
        let written = || uses.iter().filter(|used| used.writes).map(|used| used.view.resource);
        let is_also_read = |id: &ResourceId| uses.iter().any(|used| used.view.resource == *id && !used.writes);
        let double_buffered: Vec<_> = written().filter(is_also_read).collect();
        if !double_buffered.is_empty() {
            return double_buffered;
        }
        written().filter(|&id| self.resolver.model.resources[id].role == Role::Transient).collect()
    }

    fn written_resource(&mut self, name: &Name, uses: &[Use]) -> Option<ResourceId> {
        let id = self.resolver.view(&Target::whole(&name.value, name.span), self.site())?.resource;
        if uses.iter().any(|used| used.view.resource == id && used.writes) {
            return Some(id);
        }
        self.resolver.problems.error(name.span, format!("the pass does not write `{}`", name.value)).none()
    }
}
