//! Files from disk, from the binary or from memory, and spans in their text.
//!
//! Everything that a load looks at is remembered, failures too. That is the list of things to watch, and it lets
//! the pipeline be built again from the same bytes while the files on disk are half edited.

mod files;
mod path;
mod text;

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

pub use files::{Disk, Embedded, Files, InMemory};
pub use path::{FilePath, Root, builtin_names, is_relative, library_files, library_with};
pub use text::{decode, encode_like};

use crate::ids::{IdVec, id};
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

#[derive(Clone, Debug, PartialEq)]
pub struct TextFile {
    pub path: FilePath,
    /// The [`Sources::identity`] of `path`.
    pub identity: FilePath,
    pub text: Arc<str>,
}

type Outcome<T> = Result<T, String>;
type Bytes = Outcome<Arc<[u8]>>;

/// The [`Files`] behind each [`Root`].
#[derive(Clone)]
struct Roots {
    disk: Arc<dyn Files>,
    embedded: Arc<dyn Files>,
    memory: Arc<InMemory>,
}

impl Default for Roots {
    fn default() -> Self {
        Self { disk: Arc::new(Disk), embedded: Arc::new(Embedded), memory: Arc::default() }
    }
}

impl std::fmt::Debug for Roots {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Roots").finish_non_exhaustive()
    }
}

impl Roots {
    fn of(&self, path: &FilePath) -> &dyn Files {
        match path.root {
            Root::Disk => &*self.disk,
            Root::Embedded => &*self.embedded,
            Root::Memory => &*self.memory,
        }
    }

    /// The error completes a sentence about the file.
    fn read(&self, path: &FilePath, limit: usize) -> Bytes {
        let too_large = || format!("it is larger than the limit of {} MiB", limit >> 20);
        match self.of(path).read(&path.path, limit) {
            Ok(bytes) if bytes.len() > limit => Err(too_large()),
            Ok(bytes) => Ok(bytes),
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => Err(too_large()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err("there is no such file".into()),
            Err(error) => Err(error.to_string()),
        }
    }

    /// The files in a folder, by name, without hidden ones such as editors' lock and swap files.
    fn list(&self, folder: &FilePath) -> Vec<FilePath> {
        let names = self.of(folder).list(&folder.path).unwrap_or_default();
        let mut files: Vec<_> =
            names.iter().map(|name| FilePath { root: folder.root, path: folder.path.join(name) }).collect();
        files.retain(|file| !file.file_name().starts_with(['.', '#']) && !file.file_name().ends_with('~'));
        files.sort();
        files
    }

    /// Removes `name/..` from a path, unless `name` is a link to a folder elsewhere.
    fn tidied(&self, path: FilePath) -> FilePath {
        let tidied = FilePath { root: path.root, path: path::tidy(&path.path) };
        if tidied == path {
            return path;
        }
        let real_folder = |file: &FilePath| self.of(file).canonical(&file.parent().path);
        match real_folder(&path) {
            Some(folder) if real_folder(&tidied).as_ref() != Some(&folder) => path,
            _ => tidied,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Sources {
    roots: Roots,
    /// With the size limit that each was read under.
    files: HashMap<FilePath, (usize, Bytes)>,
    folders: HashMap<FilePath, Vec<FilePath>>,
    texts: IdVec<FileId, TextFile>,
    text_ids: HashMap<FilePath, FileId>,
    /// By folder, then by relative path.
    siblings: HashMap<FilePath, HashMap<String, FilePath>>,
}

impl Sources {
    pub fn in_memory(files: impl IntoIterator<Item = (PathBuf, Arc<[u8]>)>) -> Self {
        let memory = files.into_iter().map(|(path, bytes)| (path::tidy(&path), bytes)).collect();
        Self { roots: Roots { memory: Arc::new(InMemory(memory)), ..Roots::default() }, ..Self::default() }
    }

    /// The same places, but with `disk` for the file system, and nothing remembered.
    pub fn with_disk(&self, disk: Arc<dyn Files>) -> Self {
        Self { roots: Roots { disk, ..self.roots.clone() }, ..Self::default() }
    }

    /// As [`Self::with_disk`], for the files that are part of the binary.
    pub fn with_embedded(&self, embedded: Arc<dyn Files>) -> Self {
        Self { roots: Roots { embedded, ..self.roots.clone() }, ..Self::default() }
    }

    /// The same places, with nothing remembered.
    pub fn forgotten(&self) -> Self {
        Self { roots: self.roots.clone(), ..Self::default() }
    }

    pub fn data(&mut self, path: &FilePath) -> Outcome<Arc<[u8]>> {
        self.bytes(path, limits::DATA_BYTES)
    }

    pub fn text(&mut self, path: &FilePath) -> Outcome<FileId> {
        self.text_within(path, limits::TEXT_BYTES)
    }

    /// The limit counts only the first time that a file is asked for.
    pub fn text_within(&mut self, path: &FilePath, limit: usize) -> Outcome<FileId> {
        if let Some(&id) = self.text_ids.get(path) {
            return Ok(id);
        }
        let text = text::decode(&self.bytes(path, limit)?)?;
        let id = FileId(self.texts.len());
        self.texts.push(TextFile { path: path.clone(), identity: self.identity(path), text: text.into() });
        self.text_ids.insert(path.clone(), id);
        Ok(id)
    }

    /// Whether the path leads somewhere, on a file system that can have links.
    pub fn exists(&self, path: &FilePath) -> bool {
        self.roots.of(path).canonical(&path.path).is_some()
    }

    /// The same for every spelling of one file.
    pub fn identity(&self, path: &FilePath) -> FilePath {
        match self.roots.of(path).canonical(&path.path) {
            Some(canonical) => FilePath { root: path.root, path: canonical },
            None => path.clone(),
        }
    }

    /// The path that the file at `from` means by `relative`.
    pub fn beside(&self, from: &FilePath, relative: &str) -> FilePath {
        self.roots.tidied(from.sibling(relative))
    }

    /// As [`Self::beside`], but remembered, since that may ask the file system and many files name the same path.
    pub fn sibling(&mut self, file: FileId, relative: &str) -> FilePath {
        let from = &self.texts[file].path;
        let known = self.siblings.entry(from.parent()).or_default();
        known.entry(relative.into()).or_insert_with(|| self.roots.tidied(from.sibling(relative))).clone()
    }

    /// The files in a folder, by name; none if it is missing.
    pub fn folder(&mut self, path: &FilePath) -> Vec<FilePath> {
        self.folders.entry(path.clone()).or_insert_with(|| self.roots.list(path)).clone()
    }

    pub fn is_folder(&self, path: &FilePath) -> bool {
        self.roots.of(path).list(&path.path).is_some()
    }

    /// The names of the files beside a missing one.
    pub fn neighbours(&self, path: &FilePath) -> Vec<String> {
        self.roots.list(&path.parent()).iter().map(FilePath::file_name).collect()
    }

    pub fn file(&self, id: FileId) -> &TextFile {
        &self.texts[id]
    }

    pub fn texts(&self) -> &[TextFile] {
        &self.texts.raw
    }

    /// Every file that was asked for.
    pub fn files(&self) -> impl Iterator<Item = &FilePath> {
        self.files.keys()
    }

    /// Every file that could be read, with its bytes.
    pub fn contents(&self) -> impl Iterator<Item = (&FilePath, &Arc<[u8]>)> {
        self.files.iter().filter_map(|(path, (_, bytes))| Some((path, bytes.as_ref().ok()?)))
    }

    /// Every folder that was listed.
    pub fn folders(&self) -> impl Iterator<Item = &FilePath> {
        self.folders.keys()
    }

    /// Whether loading again would see anything different.
    pub fn changed(&self) -> bool {
        self.files.iter().any(|(path, (limit, seen))| self.roots.read(path, *limit) != *seen)
            || self.folders.iter().any(|(path, seen)| self.roots.list(path) != *seen)
    }

    fn bytes(&mut self, path: &FilePath, limit: usize) -> Outcome<Arc<[u8]>> {
        self.files.entry(path.clone()).or_insert_with(|| (limit, self.roots.read(path, limit))).1.clone()
    }
}

/// Whether it can be part of a name, in WGSL or in an expression.
pub fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Whether an expression would read it as one name.
pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_numeric()) && text.chars().all(is_word)
}
