//! What passes with generated entry points need once the resources have been measured.

use super::PassResolver;
use crate::layout::Layout;
use crate::model::resolve::expr::{Purpose, Site};
use crate::model::resolve::generate::{Job, fold_workgroups};
use crate::model::{DispatchSize, Expr, Formula, MapPass};
use crate::shader::generate::{Link, Subject};
use crate::source::Span;
use crate::syntax::expr::Operator;
use crate::syntax::node::Name;
use crate::syntax::pass::Target;

/// The workgroup size of a `Map` over a resource of this size.
///
/// Threads that follow one another along a row read memory that lies together, so the rows come first. Where those
/// are short, the threads that are left over go to the next axis.
fn workgroup_shape(size: [u32; 3]) -> [u32; 3] {
    const THREADS: u32 = 256;
    const MOST_IN_A_ROW: u32 = 32;
    const MOST_IN_DEPTH: u32 = 64;
    let [width, height, depth] = size.map(|length| length.clamp(1, THREADS).next_power_of_two());
    let across = width.min(MOST_IN_A_ROW.max(THREADS / (height * depth)));
    let down = height.min(THREADS / across);
    [across, down, depth.min(THREADS / (across * down)).min(MOST_IN_DEPTH)]
}

impl PassResolver<'_, '_> {
    /// The value of a generated override, which is declared at `span`.
    pub(super) fn linked_value(&mut self, link: &Link, span: Span) -> Option<f64> {
        match (link, &self.pending.wiring.job) {
            (Link::Axis(subject, axis), _) => Some(self.measured_size(subject, span)?[*axis].into()),
            (Link::Workgroup(axis), _) => {
                Some(workgroup_shape(self.measured_size(&Subject::Over, span)?)[*axis].into())
            }
            (Link::ResultIndex, Job::Finish { into, layout }) => self.result_index(into, layout),
            _ => None,
        }
    }

    /// The size of the whole resource; for one that follows the window, at the window's usual size.
    fn measured_size(&mut self, subject: &Subject, span: Span) -> Option<[u32; 3]> {
        let view = self.resolver.subject_view(self.pending, subject, span)?;
        let [width, height, depth] = self.resolver.model.env.shapes[view.resource].size;
        Some([width, height, if view.layer.is_some() { 1 } else { depth }])
    }

    /// Where a `Reduce`'s result goes, counted in its scalars.
    fn result_index(&mut self, into: &Name, result: &Layout) -> Option<f64> {
        let (view, region) = self.resolver.region(&Target::whole(&into.value, into.span), self.site())?;
        if self.resolver.model.resources[view.resource].texture.is_some() {
            // Binding has reported it.
            return None;
        }
        if region.repeats.is_none() && region.layout.agrees_with(result) {
            return Some((region.offset / result.sole_scalar()?.size()) as f64);
        }
        let found = if region.repeats.is_some() { "a field of each element".into() } else { region.layout.to_string() };
        let message = format!("the result of \"{}\" is {result}, but `{}` is {found}", self.reduce_name(), into.value);
        let declared = self.resolver.model.resources[view.resource].type_span;
        self.resolver.problems.error(into.span, message).also(declared, "its type is declared here").none()
    }

    fn reduce_name(&self) -> &str {
        self.pass.name.trim_end_matches(".finish")
    }

    /// The launch of one of a `Reduce`'s passes.
    pub(super) fn reduce_launch(&mut self) -> Option<DispatchSize> {
        let span = self.pass.span;
        if let Job::Finish { .. } = self.pending.wiring.job {
            return Some(DispatchSize::Workgroups(vec![Formula::number(1.0, span)]));
        }
        let view = self.resolver.subject_view(self.pending, &Subject::Over, span)?;
        let axes = self.resolver.view_size(&view).map(|axis| axis.expr);
        let count = axes.into_iter().reduce(|a, b| Expr::binary(Operator::Multiply, a, b))?;
        Some(DispatchSize::Workgroups(vec![Formula { expr: fold_workgroups(&count), span }]))
    }

    /// `Some(None)` for a pass that is no `Map`.
    pub(super) fn map_pass(&mut self) -> Option<Option<MapPass>> {
        let Job::Map { reach } = &self.pending.wiring.job else { return Some(None) };
        let over = self.resolver.subject_view(self.pending, &Subject::Over, self.pass.span)?.resource;
        let reach = match reach {
            Some(term) => {
                let formula = self.resolver.formula(term, Site { purpose: Purpose::Constant, ..self.site() })?;
                Some(formula.whole(&self.resolver.model.env, "`reach`", [0, u32::MAX], self.resolver.problems)?)
            }
            None => None,
        };
        Some(Some(MapPass { over, reach }))
    }
}
