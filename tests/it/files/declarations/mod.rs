//! The ways of saying something once: defaults, groups, named sizes, WGSL consts, fixed point and bit fields.

mod bit_fields;
mod brush;
mod consts;
mod defaults;
mod numbers;
mod packed_rows;
mod sizes;

use passgraph::{Diagnostic, Loader, Pipeline, Simulation};

use crate::inline::{diagnostics, start_on, wgsl};
use crate::support::gpu;

/// A pipeline's sections and its other files, as a base for variations.
#[derive(Clone)]
struct Example {
    files: Vec<(&'static str, String)>,
}

impl Example {
    fn new(sections: &str, others: &[(&'static str, &str)]) -> Self {
        let mut files = vec![("p.ron", format!("Pipeline(version: 1, {sections})"))];
        for &(name, text) in others {
            files.push((name, if name.ends_with(".wgsl") { wgsl(text) } else { text.into() }));
        }
        Self { files }
    }

    /// With the first `from` replaced, in the first file that has it.
    #[track_caller]
    fn with(&self, from: &str, to: &str) -> Self {
        let mut changed = self.clone();
        let Some((_, text)) = changed.files.iter_mut().find(|(_, text)| text.contains(from)) else {
            panic!("no file has `{from}`");
        };
        *text = text.replacen(from, to, 1);
        changed
    }

    fn loader(&self) -> Loader {
        Pipeline::memory("p.ron", self.files.clone())
    }

    /// Runs one tick of a pipeline that must have no warnings.
    #[track_caller]
    fn run(&self) -> Simulation {
        assert_eq!(texts(&self.warnings()), "");
        let mut simulation = start_on(gpu(), self.loader());
        simulation.step(1).unwrap();
        simulation
    }

    #[track_caller]
    fn warnings(&self) -> Vec<Diagnostic> {
        self.loader().load().unwrap_or_else(|error| panic!("{error}")).warnings().to_vec()
    }

    /// Checks that each edit gives one error, which says this and has a place.
    #[track_caller]
    fn assert_errors(&self, edits: &[(&str, &str, &str)]) {
        for (from, to, says) in edits {
            let mut found = diagnostics(self.with(from, to).loader().load());
            found.retain(|diagnostic| diagnostic.severity == passgraph::Severity::Error);
            assert_says(&found, to, says);
        }
    }

    /// Checks that each edit gives one warning, which says this and has a place.
    #[track_caller]
    fn assert_warnings(&self, edits: &[(&str, &str, &str)]) {
        for (from, to, says) in edits {
            assert_says(&self.with(from, to).warnings(), to, says);
        }
    }
}

fn texts(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect()
}

#[track_caller]
fn assert_says(found: &[Diagnostic], edit: &str, says: &str) {
    let text = texts(found);
    assert!(found.len() == 1 && text.contains(says), "`{edit}` should say only \"{says}\":\n{text}");
    assert!(!found[0].spans.is_empty(), "{text}");
}
