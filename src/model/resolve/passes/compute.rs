//! `Compute` passes, and how many threads they launch.

use super::{PassResolver, ResolvedPass};
use crate::diagnostic::all;
use crate::model::resolve::bind::BoundProgram;
use crate::model::resolve::generate::Job;
use crate::model::resolve::scope::Entity;
use crate::model::{DispatchSize, Formula, PassKind};
use crate::syntax::pass::{ComputeDecl, LaunchDecl, Target};
use crate::syntax::resource::Axes;

impl PassResolver<'_, '_> {
    pub(super) fn compute(&mut self, decl: &ComputeDecl, program: Option<BoundProgram>) -> Option<ResolvedPass> {
        let launch = match self.pending.wiring.job {
            Job::Fold | Job::Finish { .. } => self.reduce_launch(),
            _ => self.launch(decl.launch.as_ref()),
        };
        let (program, mut uses) = self.fill_overrides(program?)?;
        if let Some(DispatchSize::Indirect(counts)) = launch {
            self.use_indirect(counts, &mut uses)?;
        }
        self.promise_overwrites(&decl.shader.overwrites, &mut uses)?;
        Some(ResolvedPass { kind: PassKind::Compute(program, launch?), uses })
    }

    fn launch(&mut self, decl: Option<&LaunchDecl>) -> Option<DispatchSize> {
        let defaults = &self.resolver.scopes[self.site().scope].decl.defaults;
        match decl {
            Some(LaunchDecl::Threads(axes)) => self.counts(axes, "a thread count").map(DispatchSize::Threads),
            Some(LaunchDecl::Workgroups(axes)) => self.counts(axes, "a workgroup count").map(DispatchSize::Workgroups),
            Some(LaunchDecl::Indirect(name)) => self.resolver.words(name, 3, self.site()).map(DispatchSize::Indirect),
            Some(LaunchDecl::Over(target)) => self.launch_over(target),
            None if let Some(target) = &defaults.over => self.launch_over(target),
            None => {
                let message = "a Compute pass needs one of `over`, `threads`, `workgroups` and `indirect`";
                self.resolver.problems.error(self.pass.span, message).none()
            }
        }
    }

    fn counts(&mut self, axes: &Axes, what: &str) -> Option<Vec<Formula>> {
        let terms = self.resolver.scopes[self.site().scope].axes(axes, self.resolver.usage)?;
        all(terms.iter().map(|term| self.resolver.count(term, what, u32::MAX, self.context.site)))
    }

    fn launch_over(&mut self, target: &Target) -> Option<DispatchSize> {
        let found = self.resolver.require(self.site().scope, &target.name)?;
        if let Entity::Table(table) = found.entity {
            let rows = self.resolver.model.tables[table].max;
            return Some(DispatchSize::Threads(vec![Formula::number(rows as f64, target.name.span)]));
        }
        self.resolver.view_of(found, target, self.site()).map(DispatchSize::Over)
    }
}
