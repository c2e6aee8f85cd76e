//! The one error type of the public API.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Finding};

/// Everything that can go wrong. Its `Display` is written for the user.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Mistakes in a pipeline's files, or things that the adapter cannot do for it. Warnings come along.
    #[error("{}", .0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))]
    Invalid(Vec<Diagnostic>),
    /// A wrong argument: an unknown name, a value out of range, a damaged snapshot.
    #[error("{0}")]
    Input(String),
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: std::io::Error,
    },
    /// No usable adapter, a lost device, or work that passed the deadline.
    #[error("{0}")]
    Gpu(String),
    /// One of the pipeline's `checks` does not hold.
    #[error(transparent)]
    Check(CheckFailure),
    /// A shader went wrong in a run that is [checked](crate::Loader::debug). The state is as it was just before that
    /// pass, and goes back to the start of the tick before anything else runs.
    #[error(transparent)]
    Finding(Box<Finding>),
    /// How the front ends hear that the pipeline's `until` has come true. No public function returns it.
    #[doc(hidden)]
    #[error("`{expression}` is true after {ticks} ticks")]
    UntilReached { expression: String, ticks: u64 },
}

/// The same as `Display`, so that `unwrap`, and `?` in `main`, show diagnostics as they are meant to be read.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Self + '_ {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}

/// The first time that a check did not hold.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("check \"{name}\" failed {}: {expression}{}{}{}", when(*.ticks), list(.values), culprit(.pass.as_deref()), help(.hint.as_deref()))]
#[non_exhaustive]
pub struct CheckFailure {
    /// Its name in the pipeline.
    pub name: String,
    /// The number of ticks that had run; 0 is just after `init`.
    pub ticks: u64,
    /// The expression, as written.
    pub expression: String,
    /// Each uniform and field that it uses, with its value then.
    pub values: Vec<(String, f64)>,
    /// What the pipeline's author says to do about it.
    pub hint: Option<String>,
    /// The pass that broke it, where running the tick again with fewer passes can tell.
    pub pass: Option<Box<str>>,
}

fn when(ticks: u64) -> String {
    ticks.checked_sub(1).map_or("just after init".into(), |tick| format!("in tick {tick}, with {ticks} ticks run"))
}

fn list(values: &[(String, f64)]) -> String {
    values.iter().map(|(name, value)| format!("\n  {name} = {value}")).collect()
}

fn culprit(pass: Option<&str>) -> String {
    pass.map(|pass| format!("\nnote: pass \"{pass}\" broke it")).unwrap_or_default()
}

fn help(hint: Option<&str>) -> String {
    hint.map(|hint| format!("\nhelp: {hint}")).unwrap_or_default()
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;
