//! Warns of start files that the passes hide or never look at.

use super::init::writes_blindly;
use crate::diagnostic::Problems;
use crate::model::{DispatchSize, DrawCounts, Formula, Model, Pass, PassKind, Resource, ResourceId, StartFile, Var};
use crate::source::Span;
use crate::syntax::pipeline::Stage;

pub fn check(model: &Model, problems: &mut Problems) {
    for id in model.resource_ids() {
        let resource = &model.resources[id];
        let Some(file) = &resource.file else { continue };
        let usage = Usage { model, id, resource, file };
        if let Some(finding) = usage.in_init().or_else(|| usage.after_init()).or_else(|| usage.unread()) {
            let warning = problems.warning(file.span.unwrap_or(resource.span), finding.message);
            warning.also(finding.span, finding.label).help(finding.help);
        }
    }
}

struct Finding {
    message: String,
    span: Span,
    label: &'static str,
    help: &'static str,
}

/// One resource with a file, and the passes that use it.
struct Usage<'a> {
    model: &'a Model,
    id: ResourceId,
    resource: &'a Resource,
    file: &'a StartFile,
}

impl Usage<'_> {
    /// The passes of a stage that use the resource, in order.
    fn passes(&self, stage: Stage) -> impl Iterator<Item = &Pass> {
        let all = self.model.leaves(self.model.stage(stage)).into_iter().map(|id| &self.model.passes[id]);
        all.filter(|pass| pass.uses.iter().any(|used| used.view.resource == self.id))
    }

    fn reads(&self, pass: &Pass) -> bool {
        pass.uses.iter().any(|used| used.view.resource == self.id && used.reads)
    }

    fn writes(&self, pass: &Pass) -> bool {
        pass.uses.iter().any(|used| used.view.resource == self.id && used.writes)
    }

    /// The value of a formula that depends on nothing but the uniforms and sizes.
    fn known(&self, formula: &Formula) -> Option<f64> {
        let is_known = formula.expr.vars().iter().all(|var| matches!(var, Var::Uniform(..) | Var::Measure(..)));
        is_known.then(|| formula.value(&self.model.env))
    }

    fn is_skipped(&self, pass: &Pass) -> bool {
        pass.when.as_ref().is_some_and(|when| self.known(when) == Some(0.0))
    }

    fn replaces(&self, pass: &Pass) -> bool {
        let replaces = pass.uses.iter().any(|used| used.view.resource == self.id && used.replaces_resource());
        replaces && !self.reads(pass)
    }

    /// Whether the pass has a thread or a fragment for every element, and so is likely to write them all.
    fn covers(&self, pass: &Pass) -> bool {
        let product = |axes: &[Formula]| axes.iter().map(|axis| self.known(axis)).product::<Option<f64>>();
        let threads = match &pass.kind {
            PassKind::Compute(_, DispatchSize::Over(view)) => Some(self.model.env.shapes[view.resource].count() as f64),
            PassKind::Compute(_, DispatchSize::Threads(axes)) => product(axes),
            PassKind::Compute(program, DispatchSize::Workgroups(axes)) => {
                let workgroup = program.code[0].entry().workgroup_size.map(f64::from);
                product(axes).map(|groups| groups * workgroup.iter().product::<f64>())
            }
            PassKind::Render(_, draw) if matches!(&draw.counts, DrawCounts::Direct([vertices, _]) if self.known(vertices) == Some(3.0)) => {
                Some(f64::INFINITY)
            }
            _ => None,
        };
        let is_whole = pass.uses.iter().all(|used| used.view.resource != self.id || used.view.is_whole());
        is_whole && threads.is_some_and(|threads| threads >= self.model.env.shapes[self.id].count() as f64)
    }

    fn in_init(&self) -> Option<Finding> {
        let name = &self.resource.name;
        let path = &self.file.path;
        let mut running = self.passes(Stage::Init).filter(|pass| !self.is_skipped(pass));
        // A pipeline that names a file of its own means to work on it.
        if self.file.is_given() && !self.file.is_expected {
            let pass = running.find(|pass| self.reads(pass) && self.writes(pass))?;
            return Some(Finding {
                message: format!("`{name}` starts from `{path}` as the `init` pass \"{}\" changes it", pass.name),
                span: pass.span,
                label: "reads and writes it",
                help: "to keep the file as it is, skip the pass with `when`, or make it write without reading",
            });
        }
        let pass = running.take_while(|pass| !self.reads(pass)).find(|pass| {
            if self.replaces(pass) {
                // A file that the user gave is put back after such a pass.
                return !self.file.is_given();
            }
            writes_blindly(pass, self.id) && self.covers(pass) && self.file.data.is_complete()
        })?;
        let effect = if self.replaces(pass) { "has no effect" } else { "may have no effect" };
        Some(Finding {
            message: format!("`{path}` {effect}: the `init` pass \"{}\" writes `{name}` without reading it", pass.name),
            span: pass.span,
            label: "written here",
            help: "remove the pass or the `file`; with no `file` here, one that is given with `--file` wins over such a pass",
        })
    }

    fn after_init(&self) -> Option<Finding> {
        if self.passes(Stage::Init).chain(self.passes(Stage::Input)).any(|pass| self.reads(pass)) {
            return None;
        }
        let pass = self.passes(Stage::Tick).chain(self.passes(Stage::Frame)).next()?;
        if pass.when.is_some() || pass.parent.is_some() || !self.replaces(pass) {
            return None;
        }
        Some(Finding {
            message: format!(
                "`{}` has no effect: the `{}` pass \"{}\" replaces `{}` before anything reads it",
                self.file.path,
                pass.stage.name(),
                pass.name,
                self.resource.name
            ),
            span: pass.span,
            label: "replaced here",
            help: "give the file to a resource that the passes read",
        })
    }

    /// A file that the user gave, for a resource that only skipped `init` passes read.
    fn unread(&self) -> Option<Finding> {
        let mut readers = Stage::ALL.into_iter().flat_map(|stage| self.passes(stage)).filter(|pass| self.reads(pass));
        let first = readers.next()?;
        let is_idle = |pass: &Pass| pass.stage == Stage::Init && self.is_skipped(pass);
        if !self.file.is_given() || self.resource.readback || !is_idle(first) || !readers.all(is_idle) {
            return None;
        }
        Some(Finding {
            message: format!(
                "`{}` has no effect: the `init` pass \"{}\", which reads `{}`, is skipped",
                self.file.path, first.name, self.resource.name
            ),
            span: first.when.as_ref()?.span,
            label: "this is false",
            help: "make it true with `--set NAME=VALUE`",
        })
    }
}
