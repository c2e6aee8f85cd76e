//! Finds the pipelines that use a file. Nothing in a shader or in a file of rows says which those are.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};

use super::documents::Documents;
use crate::source::{FilePath, Root, Sources};
use crate::workspace::analysis::{FileCache, FileGraph};
use crate::workspace::tokens::Language;

/// How many folders above a file's own are searched. `docs/editors.md` gives these four numbers.
const PARENTS: usize = 4;
/// How many files and folders one search looks at.
const ENTRIES: usize = 20_000;
/// How many RON files it reads.
const RON_FILES: usize = 1_000;
/// How many pipelines are checked for one file.
const PIPELINES_PER_FILE: usize = 8;

/// Folders that are large, and hold no one's own pipelines.
const SKIPPED_FOLDERS: [&str; 2] = ["target", "node_modules"];

/// The RON files near the open documents and in the workspace folders, the nearest first.
pub fn search(documents: &Documents, folders: &[PathBuf]) -> Vec<FilePath> {
    let mut search = Search { entries_left: ENTRIES, found: IndexSet::new(), listed: IndexMap::new() };
    let paths = documents.iter().map(|document| document.file.path()).filter(|path| path.root == Root::Disk);
    for path in paths {
        for folder in path.path.ancestors().skip(1).take(PARENTS + 1) {
            for subfolder in search.list(folder) {
                search.list(&subfolder);
            }
            if folder.join(".git").exists() {
                break;
            }
        }
    }
    let mut waiting: VecDeque<_> = folders.iter().cloned().collect();
    while let Some(folder) = waiting.pop_front() {
        waiting.extend(search.list(&folder));
    }
    search.found.into_iter().take(RON_FILES).collect()
}

struct Search {
    entries_left: usize,
    found: IndexSet<FilePath>,
    /// Each folder that has been listed, with its subfolders.
    listed: IndexMap<PathBuf, Vec<PathBuf>>,
}

impl Search {
    /// Notes a folder's RON files, and returns its subfolders. Links to folders are not followed, so there is no ring.
    fn list(&mut self, folder: &Path) -> Vec<PathBuf> {
        if let Some(known) = self.listed.get(folder) {
            return known.clone();
        }
        if self.entries_left == 0 {
            return Vec::new();
        }
        let mut entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().take(self.entries_left).collect();
        self.entries_left -= entries.len();
        entries.sort_by_key(|entry| entry.file_name());
        let mut subfolders = Vec::new();
        for entry in entries {
            let path = FilePath::new(Root::Disk, entry.path());
            let name = path.file_name();
            if name.starts_with('.') || SKIPPED_FOLDERS.contains(&&*name) {
                continue;
            }
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                subfolders.push(path.path);
            } else if Language::of(&path) == Language::Ron {
                self.found.insert(path);
            }
        }
        self.listed.insert(folder.into(), subfolders.clone());
        subfolders
    }
}

/// A pipeline that uses an open document.
pub struct Found {
    pub main: FilePath,
    pub graph: FileGraph,
    /// Whether it is to be checked. One that another includes is checked only as part of that.
    pub is_chosen: bool,
}

/// Those of `candidates`, and of the documents themselves, that are pipelines and use one of the documents.
pub fn pipelines(
    documents: &Documents,
    candidates: &[FilePath],
    sources: &mut Sources,
    cache: &mut FileCache,
) -> Vec<Found> {
    let open = documents.iter().map(|document| document.file.path());
    let mut identities = Vec::new();
    let mut seen = HashSet::new();
    let mut found = Vec::new();
    for path in open.chain(candidates).filter(|path| path.root == Root::Disk && Language::of(path) == Language::Ron) {
        let Ok(id) = sources.text(path) else { continue };
        let source = sources.file(id).clone();
        // Looking for a word is far quicker than outlining a large file of some other program's.
        let may_be_one = source.text.contains("Pipeline") || source.text.contains("version");
        if !may_be_one || !seen.insert(source.identity.clone()) || !cache.get(&source).ron().is_pipeline() {
            continue;
        }
        let graph = FileGraph::of(sources, path, cache);
        if documents.iter().any(|document| graph.has(document.file.identity())) {
            identities.push(source.identity);
            found.push(Found { main: path.clone(), graph, is_chosen: false });
        }
    }

    let includes = |outer: usize, inner: usize| found[outer].graph.has(&identities[inner]);
    // Of files that include each other, all are kept, so that the cycle is reported.
    let is_outermost = |&inner: &usize| (0..found.len()).all(|outer| !includes(outer, inner) || includes(inner, outer));
    let outermost: Vec<_> = (0..found.len()).filter(is_outermost).collect();
    for document in documents.iter() {
        let users = outermost.iter().filter(|&&at| found[at].graph.has(document.file.identity()));
        for at in users.take(PIPELINES_PER_FILE).copied().collect::<Vec<_>>() {
            found[at].is_chosen = true;
        }
    }
    found
}
