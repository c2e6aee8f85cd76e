//! Brood that grows up in a tenth of the time, so that a quick run has births to look at.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use passgraph::{Disk, Files, Loader};

use crate::ant_farm::farm::is_long_run;

const FILE: &str = "quick_brood.ron";
const ROWS: &str = r#"[(name: "egg", like: "egg", lifetime: 110), (name: "pupa", like: "pupa", lifetime: 180)]"#;

/// The disk, with one more file of materials.
struct WithRows;

impl Files for WithRows {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Arc<[u8]>> {
        if path.ends_with(FILE) { Ok(ROWS.as_bytes().into()) } else { Disk.read(path, limit) }
    }

    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        let mut names = Disk.list(folder)?;
        if folder.ends_with("materials/ant_farm") {
            names.push(FILE.into());
        }
        Some(names)
    }

    fn canonical(&self, path: &Path) -> Option<PathBuf> {
        Disk.canonical(path)
    }
}

/// The long run keeps the shipped brood.
pub fn with_quick_brood(loader: Loader) -> Loader {
    if is_long_run() { loader } else { loader.files(Arc::new(WithRows)) }
}
