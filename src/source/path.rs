//! Where a file is, and how to get at it.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, include_dir};

static PIPELINES: Dir = include_dir!("$CARGO_MANIFEST_DIR/pipelines");
static SHADERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders");
static MATERIALS: Dir = include_dir!("$CARGO_MANIFEST_DIR/materials");

/// Paths that start with this name the library that is embedded in the binary.
const LIBRARY: &str = "passgraph/";

pub(super) type Memory = HashMap<PathBuf, Arc<[u8]>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Root {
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
    let files = PIPELINES.files().map(|file| file.path()).filter(|path| path.extension() == Some("ron".as_ref()));
    files.filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned())).collect()
}

/// The library shader that defines a function.
pub fn library_with(function: &str) -> Option<FilePath> {
    let (mut files, head) = (SHADERS.get_dir("lib")?.files(), format!("\nfn {function}("));
    let file = files.find(|file| file.contents_utf8().is_some_and(|text| text.contains(&head)))?;
    Some(FilePath::new(Root::Embedded, Path::new("shaders").join(file.path())))
}

impl FilePath {
    pub fn new(root: Root, path: impl AsRef<Path>) -> Self {
        let (path, tidied) = (path.as_ref(), tidy(path.as_ref()));
        // After a symlinked folder, `..` does not undo the name before it.
        let real_folder = |path: &Path| Path::new(".").join(path).parent().and_then(|it| it.canonicalize().ok());
        let climbs = path.components().any(|part| part == Component::ParentDir);
        let linked =
            root == Root::Disk && climbs && real_folder(path).is_some_and(|it| Some(it) != real_folder(&tidied));
        Self { root, path: if linked { path.to_owned() } else { tidied } }
    }

    pub fn builtin(name: &str) -> Self {
        Self::new(Root::Embedded, format!("pipelines/{name}.ron"))
    }

    /// The path that this file means by `relative`.
    pub fn sibling(&self, relative: &str) -> Self {
        let relative = relative.replace('\\', "/");
        match relative.strip_prefix(LIBRARY) {
            Some(name) => Self::new(Root::Embedded, Path::new("shaders/lib").join(name)),
            None => Self::new(self.root, self.parent().path.join(relative)),
        }
    }

    pub fn is_library(&self) -> bool {
        self.root == Root::Embedded && self.path.starts_with("shaders/lib")
    }

    pub fn parent(&self) -> Self {
        Self { root: self.root, path: self.path.parent().unwrap_or(&self.path).to_owned() }
    }

    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The same for every spelling of one file.
    pub fn identity(&self) -> Self {
        match self.root {
            Root::Disk => Self { root: self.root, path: self.path.canonicalize().unwrap_or(self.path.clone()) },
            _ => self.clone(),
        }
    }

    pub(super) fn read(&self, memory: &Memory, limit: usize) -> Result<Arc<[u8]>, String> {
        let missing = || "there is no such file".to_owned();
        let too_large = || format!("it is larger than the limit of {} MiB", limit >> 20);
        let bytes: Arc<[u8]> = match self.root {
            Root::Memory => memory.get(&self.path).ok_or_else(missing)?.clone(),
            Root::Embedded => {
                let file = self.embedded().and_then(|(top, rest)| top.get_file(rest));
                file.ok_or_else(missing)?.contents().into()
            }
            Root::Disk => {
                let cause = |error: std::io::Error| match error.kind() {
                    std::io::ErrorKind::NotFound => missing(),
                    _ => error.to_string(),
                };
                let metadata = self.path.metadata().map_err(cause)?;
                if !metadata.is_file() {
                    return Err("it is not a plain file".into());
                } else if metadata.len() > limit as u64 {
                    return Err(too_large());
                }
                std::fs::read(&self.path).map_err(cause)?.into()
            }
        };
        if bytes.len() > limit { Err(too_large()) } else { Ok(bytes) }
    }

    pub(super) fn is_folder(&self, memory: &Memory) -> bool {
        match self.root {
            Root::Memory => memory.keys().any(|path| *path != self.path && path.starts_with(&self.path)),
            Root::Embedded => {
                self.embedded().is_some_and(|(top, rest)| rest.as_os_str().is_empty() || top.get_dir(rest).is_some())
            }
            Root::Disk => Path::new(".").join(&self.path).is_dir(),
        }
    }

    /// The files in this folder, without hidden ones such as editors' lock and swap files.
    pub(super) fn list(&self, memory: &Memory) -> Vec<Self> {
        let paths: Vec<PathBuf> = match self.root {
            Root::Memory => memory.keys().filter(|path| path.parent() == Some(&self.path)).cloned().collect(),
            Root::Embedded => {
                let folder = self.embedded().and_then(|(top, rest)| match rest.as_os_str().is_empty() {
                    true => Some(top),
                    false => top.get_dir(rest),
                });
                folder.iter().flat_map(|it| it.files()).map(|file| file.path().to_owned()).collect()
            }
            Root::Disk => {
                let entries = Path::new(".").join(&self.path).read_dir().into_iter().flatten().flatten();
                entries.map(|entry| entry.path()).filter(|path| path.is_file()).collect()
            }
        };
        let names = paths.iter().filter_map(|path| path.file_name());
        let mut files: Vec<_> = names.map(|name| Self { root: self.root, path: self.path.join(name) }).collect();
        files.retain(|file| !file.file_name().starts_with(['.', '#']) && !file.file_name().ends_with('~'));
        files.sort();
        files
    }

    fn embedded(&self) -> Option<(&'static Dir<'static>, &Path)> {
        let tops = [("pipelines", &PIPELINES), ("shaders", &SHADERS), ("materials", &MATERIALS)];
        tops.into_iter().find_map(|(name, top)| Some((top, self.path.strip_prefix(name).ok()?)))
    }
}

impl std::fmt::Display for FilePath {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.path.strip_prefix("shaders/lib") {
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
