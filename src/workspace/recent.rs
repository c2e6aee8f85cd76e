//! The pipelines that were opened last, kept as a JSON list of paths.

use std::path::PathBuf;

use super::Workspace;
use crate::limits;
use crate::source::Root;

const MOST_RECENT: usize = 12;

pub struct Recent {
    /// `None` keeps the list only in memory.
    file: Option<PathBuf>,
    paths: Vec<PathBuf>,
}

impl Recent {
    pub fn new(file: Option<PathBuf>) -> Self {
        Self { file, paths: Vec::new() }
    }

    /// The latest first.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// Puts the workspace's pipeline first, unless it is a built-in. The list is a convenience, so a failure to read or
    /// write it stops nothing.
    pub fn add(&mut self, workspace: &Workspace) {
        let storage = workspace.storage();
        // Another window may have added to it.
        let stored = self.file.as_ref().and_then(|file| storage.read(file, limits::TEXT_BYTES).ok());
        if let Some(paths) = stored.and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            self.paths = paths;
        }
        let main = workspace.main();
        if main.root != Root::Disk {
            return;
        }
        let path = storage.canonical(&main.path).unwrap_or(main.path.clone());
        self.paths.retain(|other| *other != path);
        self.paths.insert(0, path);
        self.paths.truncate(MOST_RECENT);
        if let (Some(file), Ok(json)) = (&self.file, serde_json::to_vec_pretty(&self.paths)) {
            _ = storage.write(file, &json);
        }
    }
}
