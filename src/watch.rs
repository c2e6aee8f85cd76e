//! Rebuilds a pipeline on a thread of its own whenever its files change.
//!
//! Events only say when to look. Whether anything changed is decided by comparing contents, so it does not matter how
//! an editor saves, and a slow poll covers what no event reports, such as a symlink that is pointed elsewhere.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use notify::{RecursiveMode, Watcher as _};

use crate::Gpu;
use crate::error::Result;
use crate::runtime::{Loader, Prepared};
use crate::source::{Root, Sources};
use crate::threads::lock;

/// A save is over once there has been no event for this long.
const QUIET: Duration = Duration::from_millis(10);
/// A stream of events delays a look by no more than this.
const PATIENCE: Duration = Duration::from_millis(250);
/// A failure is held back this long, since a file may be half written, or deleted and about to be created.
const GRACE: Duration = Duration::from_millis(150);
const POLL: Duration = Duration::from_millis(500);

pub struct Build {
    pub outcome: Result<Prepared>,
    /// When the change was noticed.
    pub noticed: Instant,
}

pub struct Watcher {
    builds: Receiver<Build>,
    loader: Arc<Mutex<Loader>>,
}

impl Watcher {
    /// `loader` has been loaded, well or not, so its sources say what to watch.
    pub fn start(gpu: Gpu, loader: Loader) -> Self {
        let ((sender, builds), seen) = (mpsc::channel(), loader.sources.clone());
        let loader = Arc::new(Mutex::new(loader));
        let shared = Arc::downgrade(&loader);
        let latest = move || Some(lock(&*shared.upgrade()?).clone());
        std::thread::spawn(move || watch(&gpu, seen, &latest, &sender));
        Self { builds, loader }
    }

    /// Makes later builds with this loader's values and row ids.
    pub fn follow(&self, loader: Loader) {
        *lock(&self.loader) = loader;
    }

    /// The newest build since the last call.
    pub fn poll(&self) -> Option<Build> {
        self.builds.try_iter().last()
    }
}

/// Ends when the [`Watcher`] is dropped.
fn watch(gpu: &Gpu, mut seen: Sources, latest: &dyn Fn() -> Option<Loader>, builds: &Sender<Build>) -> Option<()> {
    let (wake, events) = mpsc::channel();
    let notify = wake.clone();
    let handler = move |event: notify::Result<notify::Event>| {
        if !event.is_ok_and(|event| event.kind.is_access()) {
            _ = notify.send(());
        }
    };
    // With no watcher, as when the system's limit on them is reached, the poll still works.
    let (mut watcher, mut watched) = (notify::recommended_watcher(handler).ok(), HashSet::new());
    let mut stamps = Vec::new();
    loop {
        let folders = folders(&seen);
        if let Some(watcher) = &mut watcher {
            watched.difference(&folders).for_each(|folder: &PathBuf| _ = watcher.unwatch(folder));
            // Again each time, since a folder may have been deleted and made anew.
            folders.iter().for_each(|folder| _ = watcher.watch(folder, RecursiveMode::NonRecursive));
        }
        watched = folders;

        let noticed = loop {
            let now = file_stamps(&seen);
            if std::mem::replace(&mut stamps, now) != stamps && seen.changed() {
                break Instant::now();
            } else if events.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                _ = latest()?;
                continue;
            }
            let noticed = Instant::now();
            while noticed.elapsed() < PATIENCE && events.recv_timeout(QUIET).is_ok() {}
            if seen.changed() {
                break noticed;
            }
        };
        let mut loader = latest()?.reread();
        let outcome = loader.load_and_remember().and_then(|pipeline| pipeline.prepare(gpu));
        (seen, stamps) = (loader.sources, Vec::new());
        while outcome.is_err() && noticed.elapsed() < GRACE && !seen.changed() {
            _ = events.recv_timeout(QUIET);
        }
        if outcome.is_ok() || !seen.changed() {
            builds.send(Build { outcome, noticed }).ok()?;
        }
    }
}

fn on_disk(seen: &Sources) -> impl Iterator<Item = PathBuf> {
    seen.files()
        .chain(seen.folders())
        .filter(|file| file.root == Root::Disk)
        .map(|file| Path::new(".").join(&file.path))
}

fn file_stamps(seen: &Sources) -> Vec<Option<(SystemTime, u64)>> {
    on_disk(seen).map(|path| path.metadata().ok().and_then(|it| Some((it.modified().ok()?, it.len())))).collect()
}

/// Folders are watched, not files, since a save by rename ends a watch on the file. For what is missing, that is the
/// nearest folder that exists; for a symlink, its own folder and its target's.
fn folders(seen: &Sources) -> HashSet<PathBuf> {
    let spellings = on_disk(seen).flat_map(|path| [path.canonicalize().ok(), Some(path)]).flatten();
    spellings.filter_map(|path| path.ancestors().find(|it| it.is_dir())?.canonicalize().ok()).collect()
}
