//! Writing files so that a failure leaves the previous one whole.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::NamedTempFile;

use crate::error::{Error, Result};
use crate::threads::lock;

/// More symlinks in a row than this are taken for a loop, as Linux takes them.
const MOST_LINKS: usize = 40;

/// The temporary files that exist now.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A file that is written beside another, and renamed over it once it is complete. Devices and pipes are written
/// directly.
pub struct Replacement {
    temporary: Option<NamedTempFile>,
    target: PathBuf,
}

impl Replacement {
    pub fn of(path: &Path) -> io::Result<Self> {
        let existing = path.metadata().ok();
        match &existing {
            Some(file) if file.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Some(file) if !file.is_file() => return Ok(Self { temporary: None, target: path.into() }),
            Some(file) if file.permissions().readonly() => return Err(io::ErrorKind::PermissionDenied.into()),
            None if path.to_string_lossy().ends_with(std::path::is_separator) => {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            _ => {}
        }
        let target = resolve_links(path);
        let folder = target.parent().unwrap_or(Path::new("."));
        // `create_new` gives the user's usual permissions, where a temporary file would be private.
        let temporary = tempfile::Builder::new().prefix(".passgraph").make_in(folder, |path| File::create_new(path))?;
        if let Some(existing) = existing {
            temporary.as_file().set_permissions(existing.permissions())?;
        }
        lock(&UNFINISHED).push(temporary.path().to_owned());
        Ok(Self { temporary: Some(temporary), target })
    }

    /// Where to write.
    pub fn path(&self) -> &Path {
        self.temporary.as_ref().map_or(&self.target, NamedTempFile::path)
    }

    pub fn open(&self) -> io::Result<File> {
        File::create(self.path())
    }

    pub fn commit(mut self) -> io::Result<()> {
        if let Some(temporary) = &self.temporary {
            temporary.as_file().sync_all()?;
        }
        if let Some(temporary) = self.take_temporary() {
            temporary.persist(&self.target)?;
        }
        Ok(())
    }

    fn take_temporary(&mut self) -> Option<NamedTempFile> {
        let temporary = self.temporary.take()?;
        lock(&UNFINISHED).retain(|path| path != temporary.path());
        Some(temporary)
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        self.take_temporary();
    }
}

/// For a process that is about to exit without dropping anything.
pub fn remove_unfinished_files() {
    for path in lock(&UNFINISHED).drain(..) {
        _ = std::fs::remove_file(path);
    }
}

/// The file that writing to `path` would write. Unlike `canonicalize`, it need not exist yet.
pub fn resolve_links(path: &Path) -> PathBuf {
    let mut path = Path::new(".").join(path);
    for _ in 0..MOST_LINKS {
        if let Ok(resolved) = path.canonicalize() {
            return resolved;
        }
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { break };
        match path.read_link() {
            Ok(target) => path = folder.join(target),
            Err(_) => return folder.canonicalize().map_or(path.clone(), |folder| folder.join(name)),
        }
    }
    path
}

/// Finds out, before any work is done, that `path` could not be written.
pub fn check_writable(path: &Path) -> Result<()> {
    Replacement::of(path).map(drop).map_err(Error::io(path))
}

pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let attempt = || {
        let replacement = Replacement::of(path)?;
        write(&mut replacement.open()?)?;
        replacement.commit()
    };
    attempt().map_err(Error::io(path))
}
