//! Where edited files are kept, and the layer of unsaved text that lies over it.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::data::write_atomically;
use crate::error::{Error, Result};
use crate::source::{Disk, FilePath, Files, Root};
use crate::threads::lock;

/// [`Files`] that can also be written and browsed.
pub trait Storage: Files {
    /// Replaces a file as a whole, or makes it and the folders above it.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()>;

    fn create_folder(&self, path: &Path) -> Result<()>;

    /// The names of the folders directly in a folder.
    fn subfolders(&self, folder: &Path) -> Vec<PathBuf>;

    /// Whether a file can be made there.
    fn can_hold(&self, _path: &Path) -> bool {
        true
    }
}

impl Storage for Disk {
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        if let Some(folder) = path.parent() {
            self.create_folder(folder)?;
        }
        write_atomically(path, |file| file.write_all(bytes))
    }

    fn create_folder(&self, path: &Path) -> Result<()> {
        std::fs::create_dir_all(path).map_err(Error::io(path))
    }

    fn subfolders(&self, folder: &Path) -> Vec<PathBuf> {
        let Ok(entries) = Path::new(".").join(folder).read_dir() else { return Vec::new() };
        entries.flatten().filter(|entry| entry.path().is_dir()).map(|entry| entry.file_name().into()).collect()
    }
}

type Contents = HashMap<FilePath, Arc<[u8]>>;

/// The bytes that saving would write. Clones share them, since pipelines may be loaded on another thread.
#[derive(Clone, Default)]
pub struct UnsavedFiles(Arc<Mutex<Contents>>);

impl UnsavedFiles {
    /// Says whether they differ from those before.
    pub fn replace(&self, contents: Contents) -> bool {
        let mut current = lock(&self.0);
        let differs = *current != contents;
        *current = contents;
        differs
    }
}

/// The files of one root, with the unsaved ones in place of those below.
pub struct Overlay {
    pub root: Root,
    pub below: Arc<dyn Files>,
    pub unsaved: UnsavedFiles,
}

impl Files for Overlay {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Arc<[u8]>> {
        let unsaved = lock(&self.unsaved.0).get(&FilePath::new(self.root, path)).cloned();
        match unsaved {
            Some(bytes) => Ok(bytes),
            None => self.below.read(path, limit),
        }
    }

    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        let mut names = self.below.list(folder);
        let folder = FilePath::new(self.root, folder);
        for path in lock(&self.unsaved.0).keys().filter(|path| path.parent() == folder) {
            let names = names.get_or_insert_default();
            let name = PathBuf::from(path.file_name());
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    fn canonical(&self, path: &Path) -> Option<PathBuf> {
        self.below.canonical(path)
    }
}
