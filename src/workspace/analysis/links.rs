//! Which files a pipeline is made of. That is read from outlines, so it is quick, and holds while files have errors.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;

use super::file::{File, FileCache};
use super::ron::{Group, Role, RonOutline};
use crate::source::{FilePath, Sources, is_relative};
use crate::workspace::tokens::Language;

/// A place where one file names another, or a folder of rows.
pub struct Link {
    pub range: Range<usize>,
    /// From the folder of the file that has it.
    pub path: String,
    /// The table whose rows are there.
    pub table: Option<String>,
}

/// The fields of a pipeline that give shaders.
const SHADER_FIELDS: [&str; 2] = ["shader", "consts"];

/// The links to shaders, included files and rows.
pub fn links(file: &File) -> Vec<Link> {
    if file.language() == Language::Wgsl {
        let link =
            |range: &Range<usize>| Link { range: range.clone(), path: file.text()[range.clone()].into(), table: None };
        return file.imports().iter().map(link).collect();
    }
    let outline = file.ron();
    let defaults = ShaderDefaults::of(outline);
    let mut links = Vec::new();
    for atom in outline.atoms.iter().filter(|atom| atom.is_string && atom.role == Role::Value) {
        let mut table = None;
        let path = match outline.field(atom) {
            field if SHADER_FIELDS.contains(&field) => Some(defaults.path(&atom.text)),
            "file" if outline.pass(atom).is_some() => Some(atom.text.clone()),
            "files" | "library" => {
                table = outline.key(atom).map(|key| key.text.clone());
                Some(atom.text.clone())
            }
            "name" => outline.pass(atom).and_then(|pass| defaults.shader_of(outline, pass)),
            _ => None,
        };
        links.extend(path.map(|path| Link { range: atom.range.clone(), path, table }));
    }
    links
}

/// What a file's `defaults` say about the paths of shaders.
pub struct ShaderDefaults<'a> {
    folder: Option<&'a str>,
    pub shader: Option<&'a str>,
}

impl<'a> ShaderDefaults<'a> {
    pub fn of(outline: &'a RonOutline) -> Self {
        Self { folder: outline.default_of("shader_folder"), shader: outline.default_of("shader") }
    }

    /// The path, from the pipeline's file, of a shader that the file calls `name`.
    pub fn path(&self, name: &str) -> String {
        match self.folder {
            Some(folder) if !folder.is_empty() && is_relative(name) => format!("{folder}/{name}"),
            _ => name.into(),
        }
    }

    pub fn shader_of(&self, outline: &RonOutline, pass: &Group) -> Option<String> {
        if matches!(outline.tag(pass), "Clear" | "Copy" | "Loop" | "Include") {
            return None;
        }
        match outline.value(pass, "shader").map(|shader| &*shader.text).or(self.shader) {
            Some(shader) => Some(self.path(shader)),
            None if self.folder.is_some() => Some(self.path(&format!("{}.wgsl", outline.value(pass, "name")?.text))),
            None => None,
        }
    }
}

/// A pipeline's files, and how they name each other. Every path in it is an [identity](Sources::identity).
#[derive(Default)]
pub struct FileGraph {
    /// The main file is the first.
    files: IndexMap<FilePath, Arc<File>>,
    /// What each file's paths lead to.
    targets: HashMap<FilePath, HashMap<String, FilePath>>,
    /// The files that name each file.
    users: HashMap<FilePath, Vec<FilePath>>,
    /// The table that each file or folder of rows belongs to.
    tables: HashMap<FilePath, String>,
}

impl FileGraph {
    pub fn of(sources: &mut Sources, main: &FilePath, cache: &mut FileCache) -> Self {
        let mut graph = Self::default();
        graph.add(sources, main, cache);
        // The list grows as links are followed.
        let mut next = 0;
        while let Some((identity, file)) = graph.files.get_index(next) {
            next += 1;
            if !graph.tables.contains_key(identity) {
                graph.follow_links(&file.clone(), sources, cache);
            }
        }
        graph
    }

    fn follow_links(&mut self, file: &File, sources: &mut Sources, cache: &mut FileCache) {
        let Ok(id) = sources.text(file.path()) else { return };
        for link in links(file) {
            let path = sources.sibling(id, &link.path);
            let mut paths = vec![path.clone()];
            if let Some(table) = &link.table {
                self.tables.insert(sources.identity(&path), table.clone());
                if sources.is_folder(&path) {
                    paths = sources.folder(&path);
                    paths.retain(|path| Language::of(path) == Language::Ron);
                }
            }
            for found in &paths {
                let Some(identity) = self.add(sources, found, cache) else { continue };
                self.users.entry(identity.clone()).or_default().push(file.identity().clone());
                if let Some(table) = &link.table {
                    self.tables.insert(identity.clone(), table.clone());
                }
                if *found == path {
                    self.targets.entry(file.identity().clone()).or_default().insert(link.path.clone(), identity);
                }
            }
        }
    }

    /// Returns the file's identity, if it can be read.
    fn add(&mut self, sources: &mut Sources, path: &FilePath, cache: &mut FileCache) -> Option<FilePath> {
        let id = sources.text(path).ok()?;
        let source = sources.file(id);
        if !self.files.contains_key(&source.identity) {
            self.files.insert(source.identity.clone(), cache.get(source));
        }
        Some(source.identity.clone())
    }

    pub fn files(&self) -> impl Iterator<Item = &Arc<File>> {
        self.files.values()
    }

    pub fn file(&self, identity: &FilePath) -> Option<&Arc<File>> {
        self.files.get(identity)
    }

    /// Whether a file is part of the pipeline, or lies in one of its folders of rows.
    pub fn has(&self, identity: &FilePath) -> bool {
        self.files.contains_key(identity) || self.table_of(identity).is_some()
    }

    pub fn target(&self, from: &FilePath, written: &str) -> Option<&FilePath> {
        self.targets.get(from)?.get(written)
    }

    /// The name of the table whose rows a file holds, as the file that declares the table spells it.
    pub fn table_of(&self, identity: &FilePath) -> Option<&str> {
        if Language::of(identity) != Language::Ron {
            return None;
        }
        self.tables.get(identity).or_else(|| self.tables.get(&identity.parent())).map(String::as_str)
    }

    /// A file, and each file from which links lead to it, the nearest first.
    pub fn leading_to<'a>(&'a self, identity: &'a FilePath) -> Vec<&'a FilePath> {
        let mut found = vec![identity];
        let mut seen = HashSet::from([identity]);
        let mut next = 0;
        while let Some(&file) = found.get(next) {
            next += 1;
            found.extend(self.users.get(file).into_iter().flatten().filter(|user| seen.insert(*user)));
        }
        found
    }

    /// The nearest shader that a pass names, and that is this file or imports it.
    pub fn whole_shader<'a>(&'a self, identity: &'a FilePath) -> Option<&'a FilePath> {
        let is_ron = |path: &FilePath| Language::of(path) == Language::Ron;
        let is_named = |shader: &&FilePath| self.users.get(*shader).is_some_and(|users| users.iter().any(is_ron));
        self.leading_to(identity).into_iter().find(is_named)
    }
}
