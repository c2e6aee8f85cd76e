//! Finds and parses a table's row files.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::diagnostic::Problems;
use crate::source::{FileId, FilePath, Sources, Span};
use crate::syntax::node::{Kind, Name, Node};

pub struct RowFiles<'a> {
    pub sources: &'a mut Sources,
    pub problems: &'a mut Problems,
    /// The pipeline file, which paths are relative to.
    pub pipeline: &'a FilePath,
    /// The identities of the files read so far. A file may be named alone and also lie in a listed folder.
    pub opened: HashSet<FilePath>,
}

impl RowFiles<'_> {
    /// The rows in a list of files and folders, in order.
    pub fn read(&mut self, entries: &[Name]) -> Vec<Node> {
        let mut rows = Vec::new();
        for entry in entries {
            let path = self.sources.beside(self.pipeline, &entry.value);
            let has_slash = entry.value.ends_with(['/', '\\']);
            if self.sources.is_folder(&path) {
                rows.extend(self.read_folder(&path, entry.span));
            } else if has_slash || (path.path.extension().is_none() && self.sources.text(&path).is_err()) {
                self.warn_of_missing_folder(&path, entry.span);
            } else if let Some(file) = self.open(&path, entry.span) {
                rows.extend(self.parse(file));
            }
        }
        rows
    }

    fn read_folder(&mut self, folder: &FilePath, named: Span) -> Vec<Node> {
        let mut rows = Vec::new();
        let mut texts = HashMap::<Arc<str>, FilePath>::new();
        for path in self.sources.folder(folder) {
            let name = path.file_name().to_lowercase();
            if name.ends_with(".ron.txt") {
                let message = format!("`{path}` is not read, since its name does not end in `.ron`");
                self.problems.warning(named, message).help("take the `.txt` off its name");
            }
            // Office programs keep a lock file, `~$name`, beside a file that is open.
            if !name.ends_with(".ron") || name.starts_with("~$") {
                continue;
            }
            let Some(file) = self.open(&path, named) else { continue };
            let text = self.sources.file(file).text.clone();
            if is_blank(&text) {
                continue;
            }
            if let Some(original) = texts.get(&text) {
                let message = format!("`{path}` adds no rows, since it is a copy of `{original}`");
                self.problems.warning(named, message).help("remove one of them, or give its rows names of their own");
                continue;
            }
            texts.insert(text, path);
            rows.extend(self.parse(file));
        }
        rows
    }

    fn warn_of_missing_folder(&mut self, path: &FilePath, named: Span) {
        // Listing it makes hot reload notice when the folder appears.
        self.sources.folder(path);
        let name = path.file_name();
        let neighbours = self.sources.neighbours(path);
        let problem = self.problems.warning(named, format!("there is no folder `{path}`, so it adds no rows"));
        let as_file = if path.path.extension().is_some() { name } else { format!("{name}.ron") };
        problem.suggest_near(&as_file, neighbours);
        problem.help("correct the name, or make the folder");
    }

    /// `None` if it cannot be read, or has been read already.
    fn open(&mut self, path: &FilePath, named: Span) -> Option<FileId> {
        let file = self.problems.open(self.sources, path, Some(named))?;
        let is_new = self.opened.insert(self.sources.file(file).identity.clone());
        is_new.then_some(file)
    }

    fn parse(&mut self, file: FileId) -> Vec<Node> {
        match Node::parse(self.sources, file, self.problems) {
            Some(Node { kind: Kind::List(rows), .. }) => rows,
            Some(row @ Node { kind: Kind::Record(..), .. }) => vec![row],
            Some(other) => other.expected("a list of rows, `[(name: …), …]`", self.problems).unwrap_or_default(),
            None => Vec::new(),
        }
    }
}

/// Whether a RON file has nothing but white space and comments.
fn is_blank(text: &str) -> bool {
    ron::Deserializer::from_str(text).is_ok_and(|mut reader| reader.end().is_ok())
}
