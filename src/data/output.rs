//! Writing files so that a failure leaves the previous one whole.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};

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
            Some(it) if it.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Some(it) if !it.is_file() => return Ok(Self { temporary: None, target: path.into() }),
            Some(it) if it.permissions().readonly() => return Err(io::ErrorKind::PermissionDenied.into()),
            _ => {}
        }
        let target = path.canonicalize().unwrap_or_else(|_| Path::new(".").join(path));
        let folder = target.parent().unwrap_or(Path::new("."));
        // `create_new` gives the user's usual permissions, where a temporary file would be private.
        let temporary = tempfile::Builder::new().prefix(".passgraph").make_in(folder, |path| File::create_new(path))?;
        existing.map(|existing| temporary.as_file().set_permissions(existing.permissions())).transpose()?;
        Ok(Self { temporary: Some(temporary), target })
    }

    /// Where to write.
    pub fn path(&self) -> &Path {
        self.temporary.as_ref().map_or(&self.target, NamedTempFile::path)
    }

    pub fn open(&self) -> io::Result<File> {
        File::create(self.path())
    }

    pub fn commit(self) -> io::Result<()> {
        let Some(temporary) = self.temporary else { return Ok(()) };
        temporary.as_file().sync_all()?;
        temporary.persist(self.target)?;
        Ok(())
    }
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
