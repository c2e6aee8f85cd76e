//! The session's files on a desktop. Snapshots and screenshots go in the working folder, as `NAME-TICK` or
//! `NAME-TICK-COPY`.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use twox_hash::XxHash3_64;

use crate::data::write_atomically;
use crate::runtime::Prepared;
use crate::source::{FilePath, Sources};
use crate::viewer::session::Host;
use crate::watch::Watcher;
use crate::{Error, Gpu, Loader, Result, Simulation, Snapshot};

pub struct DiskHost {
    watcher: Option<Watcher>,
    /// The pipeline that is being watched.
    main: Option<FilePath>,
    /// The snapshot that was last saved or loaded.
    last_snapshot: Option<PathBuf>,
}

impl DiskHost {
    pub fn new(last_snapshot: Option<PathBuf>) -> Self {
        Self { watcher: None, main: None, last_snapshot }
    }
}

impl Host for DiskHost {
    fn watch(&mut self, gpu: &Gpu, loader: Loader) {
        if self.main.replace(loader.main.clone()).is_some_and(|before| before != loader.main) {
            self.last_snapshot = None;
        }
        self.watcher = Some(Watcher::start(gpu.clone(), loader));
    }

    fn follow(&mut self, loader: Loader) {
        if let Some(watcher) = &self.watcher {
            watcher.follow(loader);
        }
    }

    fn files_changed(&mut self) {
        if let Some(watcher) = &self.watcher {
            watcher.wake();
        }
    }

    async fn take_build(&mut self) -> Option<(Result<Prepared>, Sources)> {
        let build = self.watcher.as_ref()?.poll()?;
        Some((build.outcome, build.sources))
    }

    fn save_screenshot(&mut self, simulation: &Simulation, png: &[u8]) -> Result<PathBuf> {
        let path = fresh_name(simulation, "png");
        write_atomically(&path, |file| file.write_all(png))?;
        Ok(path)
    }

    fn save_snapshot(&mut self, simulation: &Simulation, mut snapshot: Snapshot) -> Result<PathBuf> {
        let path = fresh_name(simulation, "snapshot");
        snapshot.header.origin = Some(origin(simulation));
        snapshot.save(&path)?;
        self.last_snapshot = Some(path.clone());
        Ok(path)
    }

    fn load_snapshot(&mut self, simulation: &Simulation, path: Option<PathBuf>) -> Result<(Snapshot, PathBuf)> {
        let path = path.or(self.last_snapshot.clone()).or_else(|| newest_snapshot(simulation));
        let path = path.ok_or_else(|| Error::Input("no snapshot has been saved yet; drop one on the window".into()))?;
        let snapshot = Snapshot::load(&path)?;
        self.last_snapshot = Some(path.clone());
        Ok((snapshot, path))
    }
}

fn main_file(simulation: &Simulation) -> FilePath {
    let loader = simulation.pipeline().loader();
    loader.sources.identity(&loader.main)
}

/// The pipeline's file name, or for a `pipeline.ron` its folder's.
fn pipeline_name(simulation: &Simulation) -> String {
    let main = main_file(simulation);
    let named = if main.file_name() == "pipeline.ron" { main.path.parent() } else { Some(&*main.path) };
    named.and_then(Path::file_stem).unwrap_or_default().to_string_lossy().into()
}

/// Tells a pipeline from others of the same name, without giving its path away.
fn origin(simulation: &Simulation) -> String {
    let main = main_file(simulation);
    format!("{:016x}", XxHash3_64::oneshot(main.path.as_os_str().as_encoded_bytes()))
}

/// A name that no file has yet.
fn fresh_name(simulation: &Simulation, extension: &str) -> PathBuf {
    let stem = format!("{}-{}", pipeline_name(simulation), simulation.ticks());
    let mut path = PathBuf::from(format!("{stem}.{extension}"));
    let mut copy = 1;
    while path.symlink_metadata().is_ok() {
        copy += 1;
        path = format!("{stem}-{copy}.{extension}").into();
    }
    path
}

/// The snapshot of this pipeline that was saved last, by this run or an earlier one.
fn newest_snapshot(simulation: &Simulation) -> Option<PathBuf> {
    let name = pipeline_name(simulation);
    let origin = origin(simulation);
    let mut files: Vec<_> = Path::new(".").read_dir().ok()?.flatten().collect();
    files.sort_by_cached_key(|file| Reverse(file.metadata().and_then(|metadata| metadata.modified()).ok()));
    for file in files {
        let path = PathBuf::from(file.file_name());
        let Some(tick) = tick_in_name(&path.to_string_lossy(), &name) else { continue };
        // A damaged one is returned, so that loading it says what is wrong.
        let Ok(snapshot) = Snapshot::load(&path) else { return Some(path) };
        // `life-2-100.snapshot` may be from `life-2.ron`, and another folder may have a `life.ron` too.
        if snapshot.ticks() == tick && snapshot.header.origin.is_none_or(|other| other == origin) {
            return Some(path);
        }
    }
    None
}

fn tick_in_name(file_name: &str, pipeline_name: &str) -> Option<u64> {
    let numbers = file_name.strip_prefix(pipeline_name)?.strip_prefix('-')?.strip_suffix(".snapshot")?;
    let (tick, copy) = numbers.split_once('-').unwrap_or((numbers, "1"));
    copy.parse::<u32>().ok()?;
    tick.parse().ok()
}
