//! Paths to URIs and back.
//!
//! The shader library is part of the binary, and an editor can only open files. So a library file that is pointed at is
//! first copied to the user's cache folder, and the copy stands for it from then on.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::source::{Disk, FilePath, Root, TextFile};
use crate::workspace::Storage;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// `None` unless it is a file on this machine.
pub fn disk_path(uri: &Uri) -> Option<PathBuf> {
    let rest = uri.0.strip_prefix("file:")?;
    let encoded = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    let path = percent_decode_str(encoded).decode_utf8().ok()?;
    // On Windows, a slash comes before the drive's letter.
    let path = PathBuf::from(if cfg!(windows) { path.strip_prefix('/')? } else { &path });
    path.is_absolute().then_some(path)
}

pub fn file_path(uri: &Uri) -> Option<FilePath> {
    let path = disk_path(uri)?;
    match library_copies().and_then(|folder| path.strip_prefix(folder).ok().map(Path::to_owned)) {
        Some(embedded) => Some(FilePath::new(Root::Embedded, embedded)),
        None => Some(FilePath::new(Root::Disk, path)),
    }
}

/// `None` for a library file that cannot be copied.
pub fn uri_of(file: &TextFile) -> Option<Uri> {
    if file.path.root == Root::Disk {
        return Some(of_disk_path(&file.path.path));
    }
    let copy = library_copies()?.join(&file.path.path);
    if !std::fs::read(&copy).is_ok_and(|bytes| bytes == file.text.as_bytes()) {
        Disk.write(&copy, file.text.as_bytes()).ok()?;
    }
    Some(of_disk_path(&copy))
}

fn of_disk_path(path: &Path) -> Uri {
    let text = path.to_string_lossy();
    let text = if cfg!(windows) { format!("/{}", text.replace('\\', "/")) } else { text.into_owned() };
    Uri(format!("file://{}", utf8_percent_encode(&text, ESCAPED)))
}

fn library_copies() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("passgraph").join(concat!("library-", env!("CARGO_PKG_VERSION"))))
}
