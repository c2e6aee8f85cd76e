//! A pipeline's files while they are being edited.
//!
//! The files stay the truth. Typing, dragging a pass and moving a slider in a form all become changes to a
//! [`Document`]'s text, and unsaved text stands in for the stored file when the pipeline is loaded.

pub mod analysis;
pub mod completion;
mod copy;
mod document;
pub mod passes;
mod recent;
mod ron_edit;
pub mod rows;
mod storage;
pub mod templates;
pub mod tokens;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use copy::save_copy;
pub use document::{Document, Grouping};
pub use recent::Recent;
pub use storage::Storage;
use storage::{Overlay, UnsavedFiles};

use crate::error::{Error, Result};
use crate::limits;
use crate::runtime::Loader;
use crate::source::{Embedded, FilePath, Files, Root};
use crate::syntax::node::Node;

/// The two versions of a file that was changed both here and outside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Version {
    Mine,
    Theirs,
}

pub struct Workspace {
    storage: Arc<dyn Storage>,
    /// It reads through `unsaved`.
    loader: Loader,
    unsaved: UnsavedFiles,
    documents: BTreeMap<FilePath, Document>,
}

impl Workspace {
    pub fn new(storage: Arc<dyn Storage>, mut loader: Loader) -> Self {
        let unsaved = UnsavedFiles::default();
        let overlay = |root, below: Arc<dyn Files>| Arc::new(Overlay { root, below, unsaved: unsaved.clone() });
        loader.sources = loader
            .sources
            .with_disk(overlay(Root::Disk, storage.clone()))
            .with_embedded(overlay(Root::Embedded, Arc::new(Embedded)));
        Self { storage, loader, unsaved, documents: BTreeMap::new() }
    }

    /// Loads the pipeline with the text that was last [applied](Self::apply).
    pub fn loader(&self) -> &Loader {
        &self.loader
    }

    pub fn storage(&self) -> &Arc<dyn Storage> {
        &self.storage
    }

    pub fn main(&self) -> &FilePath {
        &self.loader.main
    }

    /// A built-in's edits stay in memory until it is [saved as a copy](Self::save_copy).
    pub fn is_builtin(&self) -> bool {
        self.main().root == Root::Embedded
    }

    /// The file that the main file would mean by `relative`.
    pub fn beside_main(&self, relative: &str) -> FilePath {
        self.loader.sources.beside(self.main(), relative)
    }

    /// The file that a pass of the main file would mean by `shader: name`.
    pub fn shader_of_main(&mut self, name: &str) -> Result<FilePath> {
        let main = self.main().clone();
        let root = self.open(&main)?.tree();
        Ok(match root.as_deref().and_then(ron_edit::shader_folder).and_then(Node::word) {
            Some(folder) => self.beside_main(&format!("{folder}/{name}")),
            None => self.beside_main(name),
        })
    }

    pub fn exists(&self, path: &FilePath) -> bool {
        self.documents.contains_key(path) || !matches!(self.read_stored(path), Ok(None))
    }

    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.documents.values()
    }

    pub fn modified(&self) -> impl Iterator<Item = &Document> {
        self.documents().filter(|document| document.is_modified())
    }

    /// Reads the file, unless it is open already.
    pub fn open(&mut self, path: &FilePath) -> Result<&mut Document> {
        if !self.documents.contains_key(path) {
            let bytes = self.read_stored(path)?.ok_or_else(|| Error::Input(format!("there is no file `{path}`")))?;
            self.documents.insert(path.clone(), Document::stored(path.clone(), bytes)?);
        }
        Ok(self.documents.get_mut(path).expect("it has just been opened"))
    }

    /// Adds a file, which is unsaved at first.
    pub fn create(&mut self, path: &FilePath, text: &str) -> Result<()> {
        if self.exists(path) {
            return Err(Error::Input(format!("there is a file `{path}` already")));
        }
        if path.is_library() {
            return Err(Error::Input("names that start with `passgraph/` belong to the shader library".into()));
        }
        if !self.storage.can_hold(&path.path) {
            return Err(Error::Input(format!("`{path}` would lie outside the project")));
        }
        self.documents.insert(path.clone(), Document::new(path.clone(), text));
        Ok(())
    }

    /// Changes a RON file. `change` is given its text and its tree, and returns the new text.
    pub fn edit_ron(
        &mut self,
        path: &FilePath,
        grouping: Grouping,
        change: impl FnOnce(&str, &Node) -> Option<String>,
    ) -> Result<()> {
        if path.is_library() {
            return Err(Error::Input(format!("`{path}` belongs to the library, and cannot be changed")));
        }
        let document = self.open(path)?;
        let tree = document.tree().ok_or_else(|| Error::Input(format!("mend `{path}` first: it is not valid RON")))?;
        match change(document.text(), &tree) {
            Some(text) if ron_edit::parse(&text).is_some() => {
                document.set_text(text, grouping);
                Ok(())
            }
            _ => Err(Error::Input(format!("that change does not fit the way `{path}` is written; use the editor"))),
        }
    }

    /// Lets later loads see the documents as they now are. Says whether that changes anything.
    pub fn apply(&mut self) -> bool {
        self.unsaved.replace(self.modified().map(|document| (document.path().clone(), document.bytes())).collect())
    }

    /// Takes in what other programs have done to the open files. Says whether any had changed.
    pub fn refresh(&mut self) -> bool {
        let paths: Vec<_> = self.documents.keys().cloned().collect();
        let mut changed = false;
        for path in paths {
            // A file that cannot be read now is tried again next time, and saving it says what is wrong.
            changed |= self.refresh_file(&path).unwrap_or(false);
        }
        changed
    }

    fn refresh_file(&mut self, path: &FilePath) -> Result<bool> {
        let bytes = self.read_stored(path)?;
        let document = self.open(path)?;
        if bytes.is_none() && !document.is_modified() {
            self.documents.remove(path);
            return Ok(true);
        }
        document.take_in(bytes)
    }

    /// Writes one document, unless that would overwrite a change from outside.
    pub fn save(&mut self, path: &FilePath) -> Result<()> {
        if path.root != Root::Disk {
            return Err(Error::Input("a built-in cannot be changed; save it as a copy".into()));
        }
        self.refresh_file(path)?;
        let storage = self.storage.clone();
        let document = self.open(path)?;
        if document.conflict().is_some() {
            return Err(Error::Input(format!("`{path}` was also changed outside; choose which version to keep")));
        }
        storage.write(&path.path, &document.bytes())?;
        document.mark_saved();
        Ok(())
    }

    /// A file that cannot be saved does not stop the rest.
    pub fn save_all(&mut self) -> Result<()> {
        let paths: Vec<_> = self.modified().map(|document| document.path().clone()).collect();
        let mut outcome = Ok(());
        for path in paths {
            outcome = outcome.and(self.save(&path));
        }
        outcome
    }

    /// Goes on with one version of a file in conflict. The other is written beside it, to the path that is returned.
    pub fn resolve_conflict(&mut self, path: &FilePath, keep: Version) -> Result<PathBuf> {
        let backup = self.unused_path(path, if keep == Version::Mine { "theirs" } else { "mine" });
        let storage = self.storage.clone();
        let document = self.open(path)?;
        let theirs = document.conflict().ok_or_else(|| Error::Input(format!("`{path}` has only one version")))?;
        let other = if keep == Version::Mine { theirs } else { document.bytes() };
        storage.write(&backup, &other)?;
        document.resolve_conflict(keep);
        Ok(backup)
    }

    /// Writes each unsaved text beside its file, or a built-in's into the working folder. Returns where each went.
    pub fn rescue(&self) -> Vec<Result<PathBuf>> {
        let mut outcomes = Vec::new();
        for document in self.modified() {
            let path = document.path();
            let stored =
                if path.root == Root::Disk { path.clone() } else { FilePath::new(Root::Disk, path.file_name()) };
            let backup = self.unused_path(&stored, "unsaved");
            outcomes.push(self.storage.write(&backup, &document.bytes()).map(|()| backup));
        }
        outcomes
    }

    /// Writes the whole pipeline, with its edits, into an empty folder. Returns the path of its main file.
    pub fn save_copy(&mut self, folder: &Path) -> Result<PathBuf> {
        self.apply();
        let edited: Vec<_> = self.modified().map(|document| document.path().clone()).collect();
        save_copy(&self.loader, &edited, &*self.storage, folder)
    }

    /// The suffix comes after the extension, so that a table's folder does not take the file for rows.
    fn unused_path(&self, path: &FilePath, suffix: &str) -> PathBuf {
        let mut copy = 1;
        loop {
            let number = if copy == 1 { String::new() } else { copy.to_string() };
            let candidate = FilePath::new(path.root, path.path.with_added_extension(format!("{suffix}{number}")));
            if !self.exists(&candidate) {
                return candidate.path;
            }
            copy += 1;
        }
    }

    /// `None` if there is no such file.
    fn read_stored(&self, path: &FilePath) -> Result<Option<Arc<[u8]>>> {
        let files: &dyn Files = if path.root == Root::Embedded { &Embedded } else { &*self.storage };
        match files.read(&path.path, limits::TEXT_BYTES) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::io(&path.path)(error)),
        }
    }
}

#[cfg(test)]
mod tests;
