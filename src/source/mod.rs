//! Files from disk, from the binary or from memory, and spans in their text.
//!
//! Everything that a load looks at is remembered, failures too. That is the list of things to watch, and it lets
//! the pipeline be built again from the same bytes while the files on disk are half edited.

mod path;
mod text;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

pub use path::{FilePath, Root, builtin_names, library_with};
pub use text::encode_like;

use crate::ids::id;
use crate::limits;

id!(
    /// A text file in [`Sources`].
    FileId
);

/// A range of bytes in a text file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Debug)]
pub struct TextFile {
    pub path: FilePath,
    /// The [`FilePath::identity`] of `path`.
    pub identity: FilePath,
    pub text: Arc<str>,
}

type Outcome<T> = Result<T, String>;
type Bytes = Outcome<Arc<[u8]>>;

#[derive(Clone, Debug, Default)]
pub struct Sources {
    memory: Arc<path::Memory>,
    /// With the size limit that each was read under.
    files: HashMap<FilePath, (usize, Bytes)>,
    folders: HashMap<FilePath, Vec<FilePath>>,
    texts: Vec<TextFile>,
    text_ids: HashMap<FilePath, FileId>,
    /// By folder, then by relative path.
    siblings: HashMap<FilePath, HashMap<String, FilePath>>,
}

impl Sources {
    pub fn in_memory(files: impl IntoIterator<Item = (PathBuf, Arc<[u8]>)>) -> Self {
        let memory = files.into_iter().map(|(path, bytes)| (path::tidy(&path), bytes)).collect();
        Self { memory: Arc::new(memory), ..Self::default() }
    }

    /// The same places, with nothing remembered.
    pub fn forgotten(&self) -> Self {
        Self { memory: self.memory.clone(), ..Self::default() }
    }

    pub fn data(&mut self, path: &FilePath) -> Outcome<Arc<[u8]>> {
        self.bytes(path, limits::DATA_BYTES)
    }

    pub fn text(&mut self, path: &FilePath) -> Outcome<FileId> {
        if let Some(&id) = self.text_ids.get(path) {
            return Ok(id);
        }
        let text = text::decode(&self.bytes(path, limits::TEXT_BYTES)?)?;
        let id = FileId(self.texts.len());
        self.texts.push(TextFile { path: path.clone(), identity: path.identity(), text: text.into() });
        self.text_ids.insert(path.clone(), id);
        Ok(id)
    }

    /// As [`FilePath::sibling`], which asks the file system, and so is slow for a path that many files name.
    pub fn sibling(&mut self, file: FileId, relative: &str) -> FilePath {
        let from = &self.texts[file].path;
        let known = self.siblings.entry(from.parent()).or_default();
        known.entry(relative.into()).or_insert_with(|| from.sibling(relative)).clone()
    }

    /// The files in a folder, by name; none if it is missing.
    pub fn folder(&mut self, path: &FilePath) -> Vec<FilePath> {
        self.folders.entry(path.clone()).or_insert_with(|| path.list(&self.memory)).clone()
    }

    pub fn is_folder(&self, path: &FilePath) -> bool {
        path.is_folder(&self.memory)
    }

    /// The names of the files beside a missing one.
    pub fn neighbours(&self, path: &FilePath) -> Vec<String> {
        path.parent().list(&self.memory).iter().map(FilePath::file_name).collect()
    }

    pub fn file(&self, id: FileId) -> &TextFile {
        &self.texts[id]
    }

    pub fn texts(&self) -> &[TextFile] {
        &self.texts
    }

    /// Every file that was asked for.
    pub fn files(&self) -> impl Iterator<Item = &FilePath> {
        self.files.keys()
    }

    /// Every folder that was listed.
    pub fn folders(&self) -> impl Iterator<Item = &FilePath> {
        self.folders.keys()
    }

    /// Whether loading again would see anything different.
    pub fn changed(&self) -> bool {
        self.files.iter().any(|(path, (limit, seen))| path.read(&self.memory, *limit) != *seen)
            || self.folders.iter().any(|(path, seen)| path.list(&self.memory) != *seen)
    }

    fn bytes(&mut self, path: &FilePath, limit: usize) -> Outcome<Arc<[u8]>> {
        self.files.entry(path.clone()).or_insert_with(|| (limit, path.read(&self.memory, limit))).1.clone()
    }
}

/// Whether it can be part of a name, in WGSL or in an expression.
pub fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
