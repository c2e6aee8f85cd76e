//! Warnings about input that is valid, but cannot do what it seems to ask for.

mod conditions;
mod launch;
mod overwrites;
mod passes;
mod ranges;
mod render;
mod steps;
mod tables;
mod unused;

use std::collections::HashSet;

pub use conditions::when;
pub use steps::{empty_entry, idle_after};
pub use tables::unused_table_data;

use super::resolver::Known;
use super::scope::Scopes;
use super::steps::Pending;
use super::usage::Usage;
use crate::diagnostic::Problems;
use crate::model::{Model, ResourceId};

/// Looks at a finished model that has no errors. It can change nothing but add warnings.
struct Linter<'a> {
    model: &'a Model,
    scopes: &'a Scopes,
    pending: &'a Pending,
    usage: &'a Usage,
    /// The buffers that no shader declares, which have a warning already.
    untyped: &'a HashSet<ResourceId>,
    problems: &'a mut Problems,
}

/// The last phase. What has errors is left out of the model, so with any error, much would only seem to be unused,
/// and this does nothing.
pub fn lint(known: &Known, pending: &Pending, usage: &Usage, untyped: &HashSet<ResourceId>, problems: &mut Problems) {
    let model = &known.model;
    if problems.errors() > 0 || model.incomplete {
        return;
    }
    for check in &model.checks {
        conditions::lint_check(model, check, problems);
    }
    let mut linter = Linter { model, scopes: &known.scopes, pending, usage, untyped, problems };
    linter.lint_passes();
    linter.lint_declarations();
}
