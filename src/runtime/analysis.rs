//! What an editor wants to know about files that may have mistakes.

use super::Loader;
use super::description::{Description, describe};
use crate::diagnostic::{Diagnostic, Location, Locator, Problems};
use crate::model::Model;

/// All that could be worked out about a pipeline: see [`Loader::analyse`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Analysis {
    /// Its errors, and then its warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// What it holds. A declaration with errors is missing or incomplete. `None` if the main file cannot be read.
    pub description: Option<Description>,
    /// Where each name is used, in RON and in WGSL.
    pub references: Vec<Reference>,
}

/// One use of a name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reference {
    /// Where it is written.
    pub used: Location,
    /// The declaration that it means.
    pub declared: Location,
}

impl Loader {
    /// Checks the files as [`Self::load`] does, but also gives what it can when they have errors.
    pub fn analyse(mut self) -> Analysis {
        let mut problems = Problems::default();
        let built = self.build(&mut problems);
        let mut analysis =
            Analysis { diagnostics: problems.render(&self.sources), description: None, references: Vec::new() };
        let Some((model, plan)) = built else { return analysis };
        analysis.description = Some(describe(&model, &plan));
        let locator = Locator::new(&self.sources);
        for reference in &model.references {
            if let Some(used) = locator.locate(reference.used)
                && let Some(declared) = locator.locate(reference.declared)
            {
                analysis.references.push(Reference { used, declared });
            }
        }
        analysis
    }

    /// As much of the model as can be built, and the diagnostics. Afterwards `self.sources` holds all that was read.
    pub(crate) fn partial_model(&mut self) -> (Option<Model>, Vec<Diagnostic>) {
        let mut problems = Problems::default();
        let built = self.build(&mut problems);
        (built.map(|(model, _)| model), problems.render(&self.sources))
    }
}
