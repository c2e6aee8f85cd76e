//! A project's files, in memory.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::source::{Files, InMemory};
use crate::threads::lock;
use crate::workspace::Storage;
use crate::{Error, Result};

/// A path with its bytes.
pub type File = (PathBuf, Arc<[u8]>);

/// Whether it names a file under the project's folder, on any system that the project may be unpacked on.
pub fn is_inside(path: &Path) -> bool {
    let is_plain = |part: Component| matches!(part, Component::Normal(_));
    let has_odd_letter = path.to_string_lossy().contains(|letter: char| letter.is_control() || letter == ':');
    let leads_up = path.to_string_lossy().split(['/', '\\']).any(|part| part == ".." || part.is_empty());
    path.components().all(is_plain) && !has_odd_letter && !leads_up
}

#[derive(Default)]
pub struct MemoryStorage(Mutex<InMemory>);

impl MemoryStorage {
    pub fn new(files: &[File]) -> Self {
        Self(Mutex::new(InMemory(files.iter().cloned().collect())))
    }

    /// In the order of their paths.
    pub fn files(&self) -> Vec<File> {
        let mut files: Vec<_> = lock(&self.0).0.clone().into_iter().collect();
        files.sort();
        files
    }
}

impl Files for MemoryStorage {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Arc<[u8]>> {
        lock(&self.0).read(path, limit)
    }

    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        lock(&self.0).list(folder)
    }
}

impl Storage for MemoryStorage {
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        if !is_inside(path) {
            return Err(Error::Input(format!("`{}` would lie outside the project", path.display())));
        }
        lock(&self.0).0.insert(path.into(), bytes.into());
        Ok(())
    }

    /// A folder exists as soon as a file is in it.
    fn create_folder(&self, _: &Path) -> Result<()> {
        Ok(())
    }

    /// A page has no dialog that browses them.
    fn subfolders(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn can_hold(&self, path: &Path) -> bool {
        is_inside(path)
    }
}
