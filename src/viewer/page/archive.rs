//! Projects as zip files.

use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};

use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::storage::{File, is_inside};
use crate::limits::{ARCHIVE_BYTES, ARCHIVE_FILES};

/// The files go under `folder`, in their order.
pub fn pack(folder: &str, files: &[File]) -> Result<Vec<u8>, String> {
    check_size(files.len(), files.iter().map(|(_, bytes)| bytes.len()).sum())?;
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        let name = format!("{folder}/{}", path.to_string_lossy().replace('\\', "/"));
        writer.start_file(name, SimpleFileOptions::default()).map_err(|error| error.to_string())?;
        writer.write_all(bytes).map_err(|error| error.to_string())?;
    }
    Ok(writer.finish().map_err(|error| error.to_string())?.into_inner())
}

/// What macOS adds to an archive, and hidden files and folders such as `.git`, are left out.
pub fn unpack(archive: &[u8]) -> Result<Vec<File>, String> {
    check_size(0, archive.len())?;
    let damaged = |error: &dyn std::fmt::Display| format!("it is damaged, or no zip file ({error})");
    let mut archive = ZipArchive::new(Cursor::new(archive)).map_err(|error| damaged(&error))?;
    let mut files = Vec::new();
    let mut total = 0;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|error| damaged(&error))?;
        let name = entry.name().map_err(|error| damaged(&error))?.replace('\\', "/");
        let path = PathBuf::from(name.strip_prefix("./").unwrap_or(&name));
        if entry.is_dir() {
            continue;
        }
        if entry.is_symlink() || !is_inside(&path) {
            return Err(format!("`{}` would lie outside the project", name.escape_debug()));
        }
        if is_clutter(&path) {
            continue;
        }
        // The sizes that an archive states are not trusted.
        let mut bytes = Vec::new();
        entry.take((ARCHIVE_BYTES - total + 1) as u64).read_to_end(&mut bytes).map_err(|error| damaged(&error))?;
        total += bytes.len();
        files.push((path, bytes.into()));
        check_size(files.len(), total)?;
    }
    Ok(files)
}

fn is_clutter(path: &Path) -> bool {
    path.iter().any(|part| part == "__MACOSX" || part.to_string_lossy().starts_with('.'))
}

pub fn check_size(files: usize, bytes: usize) -> Result<(), String> {
    if files > ARCHIVE_FILES {
        return Err(format!("it has more than the limit of {ARCHIVE_FILES} files"));
    }
    if bytes > ARCHIVE_BYTES {
        return Err(format!("it is larger than the limit of {} MiB", ARCHIVE_BYTES >> 20));
    }
    Ok(())
}
