//! Loading and checking a pipeline, with no GPU.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Problems, unknown};
use crate::error::{Error, Result};
use crate::gpu::{Gpu, Kernels, check_fit};
use crate::graph::Dag;
use crate::model::{self, Model, ResourceId, Settings};
use crate::plan::{GraphFormat, Plan, export};
use crate::platform::with_deep_stack;
use crate::source::{FilePath, Files, Root, Sources, builtin_names};
use crate::syntax::pipeline::Stage;
use crate::syntax::value::Value;

/// Says where a pipeline is and which values it starts with. Finish with [`Loader::load`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Loader {
    pub(crate) sources: Sources,
    pub(crate) main: FilePath,
    pub(crate) settings: Settings,
}

/// A pipeline that has passed every check that needs no GPU. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Pipeline(Arc<Loaded>);

#[derive(Debug)]
struct Loaded {
    /// Its sources hold all that was read, so loading it again gives the same files.
    loader: Loader,
    model: Model,
    plan: Plan,
    warnings: Vec<Diagnostic>,
}

/// A pipeline that is checked against an adapter and compiled for it.
///
/// It is not exported. It is `pub` because Rust 1.96 refuses a narrower type in the viewer's `Host` trait.
#[derive(Clone, Debug)]
pub struct Prepared {
    pub pipeline: Pipeline,
    pub kernels: Kernels,
}

impl Loader {
    /// Starts from one of the pipeline's presets.
    pub fn preset(mut self, name: &str) -> Self {
        self.settings.preset = Some(name.into());
        self
    }

    /// Starts a uniform at `value`, whatever the preset says.
    pub fn set(mut self, uniform: &str, value: impl Into<Value>) -> Self {
        self.settings.values.insert(uniform.into(), value.into());
        self
    }

    /// Starts a texture or buffer from a PNG, JPEG, Radiance HDR, `.npy` or CSV file. A 2D texture takes the picture's size.
    ///
    /// The file wins over `init` passes that write the resource without reading it. Those that read it see the file.
    pub fn data(mut self, resource: &str, file: impl AsRef<Path>) -> Self {
        self.settings.data.insert(resource.into(), file.as_ref().into());
        self
    }

    /// With `false`, every optimisation is off, in this run and after each reload. That changes no integer, and no
    /// float beyond rounding, so it helps to tell a mistake in a shader from one in a driver or in passgraph.
    pub fn optimise(mut self, on: bool) -> Self {
        self.settings.unoptimised = !on;
        self
    }

    /// Reads from `files` whatever it would have read from the disk, now and in every reload.
    pub fn files(mut self, files: Arc<dyn Files>) -> Self {
        self.sources = self.sources.with_disk(files);
        self
    }

    /// Reads and checks the files. [`Error::Invalid`] lists every mistake in them.
    pub fn load(mut self) -> Result<Pipeline> {
        self.load_and_remember()
    }

    /// Afterwards `self.sources` holds everything that was looked at, even if loading failed.
    pub(crate) fn load_and_remember(&mut self) -> Result<Pipeline> {
        if self.main.root == Root::Embedded && self.sources.data(&self.main).is_err() {
            let name = self.main.path.file_stem().unwrap_or_default().to_string_lossy();
            return Err(Error::Input(unknown("built-in pipeline", &name, builtin_names())));
        }
        let mut problems = Problems::default();
        let built = self.build(&mut problems);
        let diagnostics = problems.render(&self.sources);
        match built.filter(|_| problems.errors() == 0) {
            Some((model, plan)) => {
                Ok(Pipeline(Arc::new(Loaded { loader: self.clone(), model, plan, warnings: diagnostics })))
            }
            None => Err(Error::Invalid(diagnostics)),
        }
    }

    /// `None` if the main file cannot be read. Otherwise the result may run only if no error was reported.
    pub(super) fn build(&mut self, problems: &mut Problems) -> Option<(Model, Plan)> {
        let built = with_deep_stack(|| {
            let model = model::build(&mut self.sources, &self.main, &self.settings, problems)?;
            if problems.errors() == 0 {
                super::idle_files::check(&model, problems);
            }
            let plan = Plan::new(&model, problems);
            Some((model, plan))
        })
        .flatten();
        if built.as_ref().is_none_or(|(model, _)| model.incomplete) && problems.errors() == 0 {
            problems.error(None, format!("an internal error stopped `{}` from being checked", self.main));
        }
        built
    }

    /// The same, but to be read afresh.
    pub(crate) fn reread(self) -> Self {
        Self { sources: self.sources.forgotten(), ..self }
    }
}

impl Pipeline {
    /// The pipeline in a RON file.
    pub fn file(path: impl AsRef<Path>) -> Loader {
        Loader { sources: Sources::default(), main: FilePath::new(Root::Disk, path), settings: Settings::default() }
    }

    /// One of the pipelines that come with passgraph, by the name that `passgraph list` shows.
    pub fn builtin(name: &str) -> Loader {
        Loader { main: FilePath::builtin(name), ..Self::file("") }
    }

    /// What the command line takes: a RON file, a folder with a `pipeline.ron`, or else the name of a built-in.
    pub fn find(pipeline: impl AsRef<Path>) -> Loader {
        let pipeline = pipeline.as_ref();
        let in_folder = pipeline.join("pipeline.ron");
        if in_folder.is_file() {
            return Self::file(in_folder);
        }
        if pipeline.is_file() {
            return Self::file(pipeline);
        }
        let name = pipeline.to_string_lossy().replace('-', "_");
        // A bare word that names nothing is taken for a misspelt built-in, so that the error suggests one.
        let is_bare_word = !name.contains(['.', '/', '\\']);
        if builtin_names().contains(&name) || (is_bare_word && !pipeline.exists()) {
            return Self::builtin(&name);
        }
        Self::file(pipeline)
    }

    /// A pipeline whose files are given as paths and contents. `main` is the path of the RON file among them.
    pub fn memory<P: Into<PathBuf>, C: AsRef<[u8]>>(main: &str, files: impl IntoIterator<Item = (P, C)>) -> Loader {
        let sources =
            Sources::in_memory(files.into_iter().map(|(path, contents)| (path.into(), contents.as_ref().into())));
        Loader { sources, main: FilePath::new(Root::Memory, main), settings: Settings::default() }
    }

    /// The path and the bytes of each file that it was loaded from, the main one first. Those of the shader library
    /// are left out. With [`Self::memory`], they load on a machine that has none of them.
    pub fn files(&self) -> Vec<(PathBuf, Arc<[u8]>)> {
        let Loader { sources, main, .. } = self.loader();
        let mut files: Vec<_> = sources.contents().filter(|(path, _)| !path.is_library()).collect();
        files.sort_by_key(|(path, _)| (*path != main, *path));
        files.into_iter().map(|(file, bytes)| (file.path.clone(), bytes.clone())).collect()
    }

    /// What is doubtful in its files, though not wrong.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// Its passes and the versions of resources between them, as text.
    pub(crate) fn export_graph(&self, format: GraphFormat) -> String {
        export(self.model(), self.plan(), format)
    }

    /// How the steps of a stage depend on each other.
    pub(crate) fn dag(&self, stage: Stage) -> &Dag {
        &self.plan().dags[stage as usize]
    }

    /// The resources that make up a run's state.
    pub(crate) fn state(&self) -> &[ResourceId] {
        &self.plan().state
    }

    /// The memory that a run of it takes.
    pub(crate) fn gpu_bytes(&self) -> u64 {
        self.plan().bytes(self.model(), &self.model().env)
    }

    /// Whether it is a clone of `other`.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn model(&self) -> &Model {
        &self.0.model
    }

    pub(super) fn plan(&self) -> &Plan {
        &self.0.plan
    }

    pub(crate) fn loader(&self) -> &Loader {
        &self.0.loader
    }

    /// Runs `work`, and fails with whatever errors it reports about this pipeline's files.
    pub(crate) fn reporting<T>(&self, work: impl FnOnce(&mut Problems) -> T) -> Result<T> {
        let mut problems = Problems::default();
        let value = work(&mut problems);
        self.fail_on_errors(&problems)?;
        Ok(value)
    }

    /// `problems` are about this pipeline's files.
    pub(super) fn fail_on_errors(&self, problems: &Problems) -> Result<()> {
        if problems.errors() == 0 { Ok(()) } else { Err(Error::Invalid(problems.render(&self.loader().sources))) }
    }

    /// Checks it against an adapter, and compiles its passes.
    pub(crate) async fn prepare(mut self, gpu: &Gpu) -> Result<Prepared> {
        if self.model().is_tuned && self.model().env.software != gpu.is_software() {
            let mut loader = self.loader().clone().reusing(&self);
            loader.settings.software = gpu.is_software();
            self = loader.load()?;
        }
        self.reporting(|problems| check_fit(gpu, self.model(), self.plan(), &self.model().env, problems))?;
        let mut problems = Problems::default();
        let kernels = Kernels::compile(gpu, self.model(), &mut problems).await;
        gpu.health()?;
        self.fail_on_errors(&problems)?;
        Ok(Prepared { kernels, pipeline: self })
    }
}
