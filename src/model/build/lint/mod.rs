//! Warnings about input that is valid, but cannot do what it seems to ask for.

mod conditions;
mod launch;
mod overwrites;
mod passes;
mod ranges;
mod render;
mod unused;

use std::collections::HashSet;

use super::Builder;
use super::steps::Pending;
use crate::model::{ResourceId, UniformId};
use crate::source::Span;
use crate::syntax::node::Name;

/// What the earlier phases looked up, where the model itself does not show it.
#[derive(Default)]
pub struct Usage {
    /// Named in an expression.
    pub uniforms: HashSet<UniformId>,
    /// The declarations of the `Computed` uniforms that something names.
    pub computed: HashSet<Span>,
    /// Bound, drawn to, copied, cleared, measured or read back.
    pub resources: HashSet<ResourceId>,
    /// The buffers that no shader declares.
    pub untyped: HashSet<ResourceId>,
    /// The expressions that filled an override.
    pub constants: HashSet<Span>,
    /// Whether an expression names a builtin that follows the camera.
    pub camera: bool,
    /// The entries of `after` that name a pass inside an include, in full.
    pub included_after: Vec<Name>,
}

impl Builder<'_> {
    /// What has errors is left out of the model, so with any error, much would only seem to be unused.
    pub fn lint(&mut self, pending: &Pending) {
        if self.problems.errors() > 0 || self.model.incomplete {
            return;
        }
        for check in &self.model.checks {
            conditions::lint_check(&self.model, check, self.problems);
        }
        self.lint_passes(pending);
        self.lint_declarations(pending);
    }

    /// The library's files serve many pipelines, and a user cannot edit them.
    fn is_in_library(&self, span: Span) -> bool {
        self.sources.file(span.file).path.is_library()
    }
}
