//! A pipeline as a page has it: files that never change, and the user's changes on top of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::archive;
use super::storage::{File, MemoryStorage, is_inside};
use crate::diagnostic::unknown;
use crate::model::Tuned;
use crate::source::{FilePath, Root, builtin_names, decode};
use crate::viewer::protocol::RunStatus;
use crate::workspace::{Grouping, Storage, Workspace, save_copy};
use crate::{Error, Loader, Pipeline, Result};

/// A built-in, or someone's files.
#[derive(Clone, Debug)]
pub struct Project {
    name: String,
    main: FilePath,
    /// None for a built-in.
    files: Vec<File>,
}

/// What the user has done to a project. Browsers store it and links carry it, as JSON, so its form must last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Changes {
    /// The whole text of each file that is edited or new, by its path.
    edits: BTreeMap<String, String>,
    preset: Option<String>,
    values: IndexMap<String, Tuned>,
}

fn refusal(what: &str) -> impl Fn(String) -> Error {
    move |cause| Error::Input(format!("cannot use {what}: {cause}"))
}

impl Project {
    pub(super) fn empty() -> Self {
        Self { name: String::new(), main: FilePath::new(Root::Disk, "pipeline.ron"), files: Vec::new() }
    }

    /// One of the pipelines that come with passgraph.
    pub fn builtin(name: &str) -> Result<Self> {
        if !builtin_names().iter().any(|known| known == name) {
            return Err(Error::Input(unknown("built-in pipeline", name, builtin_names())));
        }
        Ok(Self { name: name.into(), main: FilePath::builtin(name), files: Vec::new() })
    }

    /// From a zip file. If all its files are in one folder, that is the project's, and gives its name.
    pub fn from_archive(bytes: &[u8]) -> Result<Self> {
        archive::unpack(bytes).and_then(Self::of_files).map_err(refusal("the archive"))
    }

    /// From files that were picked or dropped together, each with its path.
    pub fn from_files(files: Vec<(PathBuf, Arc<[u8]>)>) -> Result<Self> {
        let checked = archive::check_size(files.len(), files.iter().map(|(_, bytes)| bytes.len()).sum());
        checked.and_then(|()| Self::of_files(files)).map_err(refusal("the files"))
    }

    /// The files that a pipeline was loaded from, under the folder that holds them all.
    pub(crate) fn of_pipeline(pipeline: &Pipeline, name: &str) -> Result<Self> {
        let mut files = pipeline.files();
        if pipeline.loader().main.root == Root::Disk {
            for (path, _) in &mut files {
                *path = FilePath::new(Root::Memory, std::path::absolute(&*path).map_err(Error::io(path))?).path;
            }
        }
        let holds_all = |folder: &&Path| files.iter().all(|(path, _)| path.starts_with(folder));
        let folder = files[0].0.ancestors().skip(1).find(holds_all).unwrap_or(Path::new("")).to_owned();
        for (path, _) in &mut files {
            *path = path.strip_prefix(&folder).unwrap_or(path).to_owned();
        }
        let project = Self { name: name.into(), main: FilePath::new(Root::Disk, &files[0].0), files };
        // A file that is named by its absolute path is not found there.
        project.workspace().loader().clone().load()?;
        Ok(project)
    }

    fn of_files(mut files: Vec<File>) -> std::result::Result<Self, String> {
        if let Some((path, _)) = files.iter().find(|(path, _)| !is_inside(path)) {
            return Err(format!("`{}` would lie outside the project", path.display()));
        }
        let mut folder = None;
        if let Some(top) = files.first().and_then(|(path, _)| path.iter().next()).map(PathBuf::from)
            && files.iter().all(|(path, _)| path.starts_with(&top) && *path != top)
        {
            for (path, _) in &mut files {
                *path = path.iter().skip(1).collect();
            }
            folder = Some(top);
        }
        let main = find_main(&files).ok_or("there is no pipeline.ron, and no other RON file with a pipeline")?.clone();
        let name = folder.unwrap_or_else(|| main.file_stem().unwrap_or_default().into());
        Ok(Self { name: name.to_string_lossy().into(), main: FilePath::new(Root::Disk, main), files })
    }

    /// For lists and file names.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn workspace(&self) -> Workspace {
        let loader = Loader { main: self.main.clone(), ..Pipeline::file("") };
        Workspace::new(Arc::new(MemoryStorage::new(&self.files)), loader)
    }

    pub(super) fn edited(&self, changes: &Changes) -> Result<Workspace> {
        let mut workspace = self.workspace();
        for (path, text) in &changes.edits {
            let path = FilePath::new(self.main.root, path);
            if path.is_library() {
                return Err(Error::Input(format!("`{path}` belongs to the library, and cannot be changed")));
            } else if workspace.exists(&path) {
                workspace.open(&path)?.set_text(text.clone(), Grouping::Alone);
            } else {
                workspace.create(&path, text)?;
            }
        }
        workspace.apply();
        Ok(workspace)
    }

    /// As a zip file with one folder, in which the main file comes first.
    pub fn archive(&self, changes: &Changes) -> Result<Vec<u8>> {
        let workspace = self.edited(changes)?;
        let storage = MemoryStorage::new(&self.files);
        let mut main = self.main.path.clone();
        if workspace.is_builtin() {
            let edited: Vec<_> = workspace.modified().map(|document| document.path().clone()).collect();
            main = save_copy(workspace.loader(), &edited, &storage, Path::new(""))?;
        } else {
            for document in workspace.modified() {
                storage.write(&document.path().path, &document.bytes())?;
            }
        }
        let mut files = storage.files();
        files.sort_by_key(|(path, _)| *path != main);
        archive::pack(&self.name, &files).map_err(|cause| Error::Input(format!("cannot pack the project: {cause}")))
    }
}

/// The `pipeline.ron` at the top, or else the first RON file that begins as a pipeline does.
fn find_main(files: &[File]) -> Option<&PathBuf> {
    let is_pipeline = |(path, bytes): &&File| {
        let is_ron = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"));
        let text = decode(bytes).unwrap_or_default();
        let mut code = text.lines().map(str::trim_start).filter(|line| !line.is_empty() && !line.starts_with("//"));
        is_ron && code.next().is_some_and(|first| first.starts_with("Pipeline") || first.starts_with('('))
    };
    let at_the_top = files.iter().find(|(path, _)| path == Path::new("pipeline.ron"));
    at_the_top.or_else(|| files.iter().find(is_pipeline)).map(|(path, _)| path)
}

impl Changes {
    /// It may come from a stranger's link.
    pub fn from_json(text: &str) -> Result<Self> {
        let read = || {
            let changes: Self = serde_json::from_str(text).map_err(|error| format!("they are damaged ({error})"))?;
            archive::check_size(changes.edits.len(), text.len())?;
            match changes.edits.keys().find(|path| !is_inside(Path::new(path))) {
                Some(path) => Err(format!("`{}` would lie outside the project", path.escape_debug())),
                None => Ok(changes),
            }
        };
        read().map_err(refusal("the changes"))
    }

    /// What [`Self::from_json`] reads.
    pub fn to_json(&self) -> String {
        serde_json::json!(self).to_string()
    }

    /// A value or a preset that the files no longer have is left out, and is no error.
    pub(super) fn tune(&self, mut loader: Loader) -> Loader {
        loader.settings.kept_preset.clone_from(&self.preset);
        loader.settings.tuned.clone_from(&self.values);
        loader.settings.default_view = true;
        loader
    }

    pub(super) fn take_edits(&mut self, workspace: &Workspace) {
        self.edits.clear();
        for document in workspace.modified() {
            self.edits.insert(document.path().path.to_string_lossy().replace('\\', "/"), document.text().into());
        }
    }

    pub(super) fn take_values(&mut self, run: &RunStatus) {
        self.preset.clone_from(&run.preset);
        self.values.clear();
        for (uniform, value) in run.pipeline.model().uniforms.iter().zip(&run.values) {
            if *value != uniform.base {
                self.values.insert(uniform.name.clone(), Tuned { value: value.clone(), base: uniform.base.clone() });
            }
        }
    }
}
