//! The thread that builds the pipelines of the open documents whenever their text changes, here or on the disk.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use indexmap::{IndexMap, IndexSet};

use super::diagnostics::{Published, Report};
use super::discovery;
use super::documents::{Documents, Overlay};
use super::transport;
use crate::diagnostic::{Diagnostic, Problems, Severity};
use crate::model::Model;
use crate::runtime::Pipeline;
use crate::shader::{Expansion, Shader};
use crate::source::{FilePath, Root, Sources};
use crate::threads::{DEEP_STACK, lock};
use crate::workspace::analysis::{File, FileCache, FileGraph, Index};

/// A burst of keys is over once there has been none for this long.
const DEBOUNCE: Duration = Duration::from_millis(10);
/// A stream of keys delays a check by no more than this.
const LONGEST_DEBOUNCE: Duration = Duration::from_millis(300);
/// How often the files that are not open are looked at.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    /// The text of a document has changed.
    Edit,
    /// Files have been opened, closed or saved, so pipelines must be searched for again.
    Files,
}

struct Job {
    documents: Documents,
    folders: Vec<PathBuf>,
    cause: Cause,
}

type Indexes = Arc<Mutex<Vec<Arc<Index>>>>;

/// Its thread ends soon after it is dropped.
pub struct Checker {
    jobs: Sender<Job>,
    indexes: Indexes,
}

impl Checker {
    pub fn start() -> std::io::Result<Self> {
        let (jobs, received) = mpsc::channel();
        let indexes = Indexes::default();
        let worker = Worker { indexes: indexes.clone(), ..Worker::default() };
        std::thread::Builder::new().stack_size(DEEP_STACK).spawn(move || worker.run(&received))?;
        Ok(Self { jobs, indexes })
    }

    pub fn check(&self, documents: Documents, folders: Vec<PathBuf>, cause: Cause) {
        _ = self.jobs.send(Job { documents, folders, cause });
    }

    /// The latest index of each pipeline.
    pub fn indexes(&self) -> Vec<Arc<Index>> {
        lock(&self.indexes).clone()
    }
}

/// The latest build of one pipeline.
struct Build {
    sources: Sources,
    diagnostics: Vec<Diagnostic>,
    index: Arc<Index>,
    shaders: Vec<Arc<Shader>>,
    /// Those of the last build with no errors, which mending a mistake is likely to bring back.
    sound_shaders: Vec<Arc<Shader>>,
    /// While it lasts, so does the code of its passes, which the next build can take over.
    model: Option<Model>,
}

/// When a file was written, and its length.
type Stamp = Option<(SystemTime, u64)>;

#[derive(Default)]
struct Worker {
    /// Builds read through it, so it is also what [`Sources::changed`] compares with.
    documents: Arc<Overlay>,
    /// The pipelines that used some document when they were last searched for, or have since.
    candidates: IndexSet<FilePath>,
    cache: FileCache,
    /// By main file.
    builds: IndexMap<FilePath, Build>,
    stamps: Vec<Stamp>,
    indexes: Indexes,
    published: Published,
}

impl Worker {
    fn run(mut self, jobs: &Receiver<Job>) {
        loop {
            let job = match jobs.recv_timeout(POLL_INTERVAL) {
                Ok(first) => Some(last_of_burst(first, jobs)),
                Err(RecvTimeoutError::Timeout) if self.has_disk_changed() => None,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return,
            };
            if catch_unwind(AssertUnwindSafe(|| self.check(job))).is_err() {
                transport::log("an internal error stopped the files from being checked");
            }
        }
    }

    /// Stamps only say when to look. Contents decide whether a pipeline is built again.
    fn has_disk_changed(&mut self) -> bool {
        let paths = self.builds.values().flat_map(|build| build.sources.files().chain(build.sources.folders()));
        let stamp = |path: &FilePath| {
            let metadata = path.path.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len()))
        };
        let stamps: Vec<_> = paths.filter(|path| path.root == Root::Disk).map(stamp).collect();
        let has_changed = stamps != self.stamps;
        self.stamps = stamps;
        has_changed
    }

    fn check(&mut self, job: Option<Job>) {
        let mut candidates: Vec<_> = self.candidates.iter().cloned().collect();
        if let Some(job) = job {
            if job.cause == Cause::Files {
                candidates = discovery::search(&job.documents, &job.folders);
                self.candidates.clear();
            }
            *lock(&self.documents.0) = job.documents;
        }
        let documents = lock(&self.documents.0).clone();
        let mut sources = Sources::default().with_disk(self.documents.clone());
        let found = discovery::pipelines(&documents, &candidates, &mut sources, &mut self.cache);
        self.candidates.extend(found.iter().map(|pipeline| pipeline.main.clone()));

        let mut earlier_builds = std::mem::take(&mut self.builds);
        let mut report = Report::default();
        for pipeline in found.iter().filter(|pipeline| pipeline.is_chosen) {
            let build = match earlier_builds.shift_remove(&pipeline.main) {
                Some(earlier) if !earlier.sources.changed() => earlier,
                earlier => self.build(&pipeline.main, earlier),
            };
            if let Some(main) = pipeline.graph.files().next() {
                report.add(&build.diagnostics, &build.sources, &main.source, &documents);
            }
            self.builds.insert(pipeline.main.clone(), build);
        }
        for file in documents.iter().map(|document| &document.file) {
            if !self.builds.values().any(|build| build.index.graph.has(file.identity())) {
                let diagnostics = check_lone_shader(file, &mut sources);
                report.add(&diagnostics, &sources, &file.source, &documents);
            }
        }
        *lock(&self.indexes) = self.builds.values().map(|build| build.index.clone()).collect();
        self.published.update(report, &documents);
    }

    fn build(&mut self, main: &FilePath, earlier: Option<Build>) -> Build {
        let mut loader = Pipeline::file(&main.path).files(self.documents.clone()).optimise(false);
        if let Some(earlier) = &earlier {
            let mut seen = HashSet::new();
            let shaders = earlier.shaders.iter().chain(&earlier.sound_shaders);
            loader.settings.shaders = shaders.filter(|shader| seen.insert(Arc::as_ptr(shader))).cloned().collect();
            loader.settings.shader_files = earlier.model.iter().flat_map(|model| model.shader_files.clone()).collect();
        }
        let (model, diagnostics) = loader.partial_model();
        let has_errors = diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        let earlier = if has_errors { earlier } else { None };

        let mut sources = loader.sources;
        let graph = FileGraph::of(&mut sources, main, &mut self.cache);
        let index = Index::new(graph, &sources, model.as_ref(), earlier.as_ref().map(|earlier| &*earlier.index));
        index.outline_files();
        let shaders = model.as_ref().map(|model| model.shaders.clone()).unwrap_or_default();
        let sound_shaders = earlier.map_or_else(|| shaders.clone(), |earlier| earlier.sound_shaders);
        Build { sources, diagnostics, index: Arc::new(index), shaders, sound_shaders, model }
    }
}

fn last_of_burst(first: Job, jobs: &Receiver<Job>) -> Job {
    let started = Instant::now();
    let mut job = first;
    loop {
        let patience = if started.elapsed() < LONGEST_DEBOUNCE { DEBOUNCE } else { Duration::ZERO };
        let Ok(next) = jobs.recv_timeout(patience) else { return job };
        let cause = if job.cause == Cause::Files { Cause::Files } else { next.cause };
        job = Job { cause, ..next };
    }
}

/// The errors of a shader that no pipeline uses. Some pipeline might supply the names that it lacks.
fn check_lone_shader(file: &File, sources: &mut Sources) -> Vec<Diagnostic> {
    let path = file.path();
    if path.root != Root::Disk || !path.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("wgsl")) {
        return Vec::new();
    }
    let mut problems = Problems::default();
    if let Some(id) = problems.open(sources, path, None)
        && let Some(text) = Expansion::of(sources, id, &mut problems)
    {
        problems = Shader::errors_before_generating(&Arc::new(text));
    }
    problems.render(sources)
}
