//! The file that a resource starts from.

use crate::data::StartData;
use crate::source::{FilePath, Span};

/// `T` is the opened file while the model is built, and its decoded contents afterwards.
#[derive(Debug)]
pub struct StartFile<T = StartData> {
    pub path: FilePath,
    /// Where the pipeline names it. `None` if the user gave it, in which case a 2D texture takes its size.
    pub span: Option<Span>,
    /// Whether the pipeline names a file for the resource, even if the user gave another.
    pub is_expected: bool,
    pub data: T,
}

impl<T> StartFile<T> {
    /// Whether it comes from `--file` or `Loader::data`.
    pub fn is_given(&self) -> bool {
        self.span.is_none()
    }
}
