//! What the names in a pipeline's files mean, for completion, hover and navigation.
//!
//! Text that is being typed seldom parses. So each [`File`] has an outline that can be made from any text, and an
//! [`Index`] adds what the latest build knew. The index may be older than the text: a [`Place`] keeps the text that it
//! was found in, and is moved to the present text when it is needed.

mod declared;
mod file;
mod generated;
pub mod glossary;
mod index;
mod links;
mod navigation;
pub mod ron;
mod ron_names;
mod scope;
mod symbol;
mod wgsl;

use std::sync::Arc;

pub use file::{File, FileCache, Place};
pub use index::Index;
pub use links::{FileGraph, ShaderDefaults};
pub use scope::ShaderScope;
pub use symbol::{Kind, Symbol};

use crate::source::FilePath;

/// A pipeline as an editor sees it: its latest index, and the files that may have changed since.
#[derive(Clone, Copy)]
pub struct Project<'a> {
    pub index: &'a Index,
    pub open: &'a [Arc<File>],
}

impl Project<'_> {
    /// The present text of a file.
    pub fn file(&self, identity: &FilePath) -> Option<Arc<File>> {
        let open = self.open.iter().find(|file| file.identity() == identity);
        open.or_else(|| self.index.graph.file(identity)).cloned()
    }

    /// The file that `from` means by a path. One that the index lacks is read now.
    pub fn linked_file(&self, from: &File, written: &str) -> Option<Arc<File>> {
        if let Some(target) = self.index.graph.target(from.identity(), written) {
            return self.file(target);
        }
        let mut sources = self.index.sources.forgotten();
        let path = sources.beside(from.path(), written);
        if let Some(known) = self.file(&sources.identity(&path)) {
            return Some(known);
        }
        let id = sources.text(&path).ok()?;
        Some(Arc::new(File::new(sources.file(id).clone())))
    }

    /// Where a place is in the present text of its file. `None` if what stood there is gone.
    pub fn present(&self, place: &Place) -> Option<Place> {
        match self.file(&place.file.identity) {
            Some(file) => place.moved_to(&file.source),
            None => Some(place.clone()),
        }
    }
}
