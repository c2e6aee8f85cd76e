//! The one trait through which files are read, and the places that implement it.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, DirEntry, include_dir};

/// Where a pipeline's files come from. With [`Loader::files`](crate::Loader::files), an editor's unsaved text can
/// stand in for the [`Disk`].
pub trait Files: Send + Sync {
    /// A file's bytes. One of more than `limit` bytes is refused, so it may be left unread with
    /// [`io::ErrorKind::FileTooLarge`].
    fn read(&self, path: &Path, limit: usize) -> io::Result<Arc<[u8]>>;

    /// The names of the files directly in a folder, or `None` if there is no such folder. The empty path is the
    /// folder that relative paths start from.
    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>>;

    /// The same path for every way of reaching one file or folder. Where there are no links, it can be left out.
    fn canonical(&self, _path: &Path) -> Option<PathBuf> {
        None
    }
}

/// The machine's file system.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Arc<[u8]>> {
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        if metadata.len() > limit as u64 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        Ok(std::fs::read(path)?.into())
    }

    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        let entries = Path::new(".").join(folder).read_dir().ok()?.flatten();
        Some(entries.filter(|entry| entry.path().is_file()).map(|entry| entry.file_name().into()).collect())
    }

    fn canonical(&self, path: &Path) -> Option<PathBuf> {
        Path::new(".").join(path).canonicalize().ok()
    }
}

/// Files that were handed over as bytes, by their tidied paths.
#[derive(Default)]
pub struct InMemory(pub HashMap<PathBuf, Arc<[u8]>>);

impl Files for InMemory {
    fn read(&self, path: &Path, _: usize) -> io::Result<Arc<[u8]>> {
        self.0.get(path).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        let mut names = None;
        for below in self.0.keys().filter_map(|path| path.strip_prefix(folder).ok()) {
            match below.components().count() {
                0 => {}
                1 => names.get_or_insert_with(Vec::new).push(below.to_owned()),
                _ => _ = names.get_or_insert_with(Vec::new),
            }
        }
        names
    }
}

static PIPELINES: Dir = include_dir!("$CARGO_MANIFEST_DIR/pipelines");
static SHADERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders");
static MATERIALS: Dir = include_dir!("$CARGO_MANIFEST_DIR/materials");

/// The built-in pipelines and the shader library, which are part of the binary.
pub struct Embedded;

impl Embedded {
    /// The embedded folder that a path is in, and the rest of the path.
    fn split(path: &Path) -> Option<(&'static Dir<'static>, &Path)> {
        let tops = [("pipelines", &PIPELINES), ("shaders", &SHADERS), ("materials", &MATERIALS)];
        tops.into_iter().find_map(|(name, top)| Some((top, path.strip_prefix(name).ok()?)))
    }
}

impl Files for Embedded {
    fn read(&self, path: &Path, _: usize) -> io::Result<Arc<[u8]>> {
        let file = Self::split(path).and_then(|(top, rest)| top.get_file(rest));
        Ok(file.ok_or(io::ErrorKind::NotFound)?.contents().into())
    }

    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        let (top, rest) = Self::split(folder)?;
        let folder = if rest.as_os_str().is_empty() { top } else { top.get_dir(rest)? };
        let files = folder.entries().iter().filter_map(DirEntry::as_file);
        Some(files.filter_map(|file| Some(file.path().file_name()?.into())).collect())
    }
}
