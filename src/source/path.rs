//! Where a file is.

use std::path::{Component, Path, PathBuf};

use super::files::{Embedded, Files};
use crate::limits;

/// Paths that start with this name the library that is embedded in the binary.
const LIBRARY: &str = "passgraph/";
/// Where that library is among the embedded files.
const LIBRARY_FOLDER: &str = "shaders/lib";

/// Which [`Files`] a path belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Root {
    /// The file system, or what the host has put in its place.
    Disk,
    Embedded,
    Memory,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FilePath {
    pub root: Root,
    pub path: PathBuf,
}

/// The names of the embedded pipelines.
pub fn builtin_names() -> Vec<String> {
    let mut names = Vec::new();
    for file in Embedded.list("pipelines".as_ref()).unwrap_or_default() {
        if let Some(name) = file.to_string_lossy().strip_suffix(".ron") {
            names.push(name.to_owned());
        }
    }
    names
}

/// The shaders and includes of the library, without the parts that only those use.
pub fn library_files() -> Vec<FilePath> {
    let mut names = Embedded.list(LIBRARY_FOLDER.as_ref()).unwrap_or_default();
    names.sort();
    names.into_iter().map(|name| FilePath::new(Root::Embedded, Path::new(LIBRARY_FOLDER).join(name))).collect()
}

/// Whether a path in a file starts from that file's folder, and not from the library or the root of the disk.
pub fn is_relative(written: &str) -> bool {
    let written = written.replace('\\', "/");
    !written.starts_with(LIBRARY) && !Path::new(&written).has_root()
}

/// The library shader that defines a function.
pub fn library_with(function: &str) -> Option<FilePath> {
    let head = format!("\nfn {function}(");
    let defines = |file: &FilePath| {
        Embedded.read(&file.path, limits::TEXT_BYTES).is_ok_and(|text| String::from_utf8_lossy(&text).contains(&head))
    };
    library_files().into_iter().find(defines)
}

impl FilePath {
    /// On a disk, `name/..` is kept, since after a symlinked folder it does not lead back.
    pub fn new(root: Root, path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        if root == Root::Disk {
            return Self { root, path: path.components().filter(|part| *part != Component::CurDir).collect() };
        }
        Self { root, path: tidy(path) }
    }

    pub fn builtin(name: &str) -> Self {
        Self::new(Root::Embedded, format!("pipelines/{name}.ron"))
    }

    /// The path that this file means by `relative`. [`Sources::beside`](super::Sources::beside) also tidies it.
    pub(super) fn sibling(&self, relative: &str) -> Self {
        let relative = relative.replace('\\', "/");
        match relative.strip_prefix(LIBRARY) {
            Some(name) => Self::new(Root::Embedded, Path::new(LIBRARY_FOLDER).join(name)),
            None => Self::new(self.root, self.parent().path.join(relative)),
        }
    }

    pub fn is_library(&self) -> bool {
        self.root == Root::Embedded && self.path.starts_with(LIBRARY_FOLDER)
    }

    pub fn parent(&self) -> Self {
        Self { root: self.root, path: self.path.parent().unwrap_or(&self.path).to_owned() }
    }

    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

impl std::fmt::Display for FilePath {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.path.strip_prefix(LIBRARY_FOLDER) {
            Ok(name) if self.is_library() => write!(f, "{LIBRARY}{}", name.display()),
            _ => self.path.display().fmt(f),
        }
    }
}

/// Removes `.` and `name/..` without asking the file system.
pub(super) fn tidy(path: &Path) -> PathBuf {
    let mut parts = Vec::new();
    for part in path.components() {
        match (part, parts.last()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sibling_is_relative_to_the_files_folder_or_in_the_library() {
        let main = FilePath::new(Root::Memory, "./sim/pipeline.ron");
        assert_eq!(main.sibling("..\\shared/./a.wgsl"), FilePath::new(Root::Memory, "shared/a.wgsl"));
        assert!(main.sibling("passgraph/hash.wgsl").is_library());
        assert_eq!(main.sibling("passgraph/hash.wgsl").to_string(), "passgraph/hash.wgsl");
    }

    #[test]
    fn tidying_keeps_the_steps_that_lead_above_the_start() {
        assert_eq!(tidy("../a/../../b".as_ref()), Path::new("../../b"));
    }
}
