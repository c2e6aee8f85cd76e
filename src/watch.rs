//! Rebuilds a pipeline on a thread of its own whenever its files change.
//!
//! Events only say when to look. Whether anything changed is decided by comparing contents, so it does not matter how
//! an editor saves, and a slow poll covers what no event reports, such as a symlink that is pointed elsewhere.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant, SystemTime};

use notify::{RecursiveMode, Watcher as _};

use crate::Gpu;
use crate::error::Result;
use crate::runtime::{Loader, Prepared, block_on};
use crate::source::{Root, Sources};
use crate::threads::lock;

/// A save is over once there has been no event for this long.
const DEBOUNCE: Duration = Duration::from_millis(10);
/// A stream of events delays a look at the files by no more than this.
const LONGEST_DEBOUNCE: Duration = Duration::from_millis(250);
/// A failure is held back this long, since a file may be half written, or deleted and about to be created.
const ERROR_DELAY: Duration = Duration::from_millis(150);
const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// The result of loading and compiling the files after a change.
pub struct Build {
    pub outcome: Result<Prepared>,
    /// The files as it read them.
    pub sources: Sources,
    /// When the change was noticed.
    pub noticed: Instant,
}

/// Its thread ends soon after it is dropped.
pub struct Watcher {
    builds: Receiver<Build>,
    loader: Arc<Mutex<Loader>>,
    events: Sender<()>,
}

impl Watcher {
    /// `loader` has been loaded, well or not, so its sources say what to watch.
    pub fn start(gpu: Gpu, loader: Loader) -> Self {
        let (build_sender, builds) = mpsc::channel();
        let (event_sender, events) = mpsc::channel();
        let seen = loader.sources.clone();
        let loader = Arc::new(Mutex::new(loader));
        let weak_loader = Arc::downgrade(&loader);
        let notifications = event_sender.clone();
        std::thread::spawn(move || {
            let folders = FolderWatch::new(notifications);
            WatchThread { gpu, loader: weak_loader, seen, folders, events, builds: build_sender }.run()
        });
        Self { builds, loader, events: event_sender }
    }

    /// Makes later builds with this loader's values and row ids.
    pub fn follow(&self, loader: Loader) {
        *lock(&self.loader) = loader;
    }

    /// Has it look at the files now, after a change that the file system knows nothing of.
    pub fn wake(&self) {
        _ = self.events.send(());
    }

    /// The newest build since the last call.
    pub fn poll(&self) -> Option<Build> {
        self.builds.try_iter().last()
    }
}

struct WatchThread {
    gpu: Gpu,
    loader: Weak<Mutex<Loader>>,
    /// The files as the last build saw them.
    seen: Sources,
    folders: FolderWatch,
    events: Receiver<()>,
    builds: Sender<Build>,
}

impl WatchThread {
    /// Returns `None` when the [`Watcher`] has been dropped.
    fn run(mut self) -> Option<()> {
        loop {
            self.folders.watch(folders(&self.seen));
            let noticed = self.wait_for_change()?;
            let mut loader = self.latest_loader()?.reread();
            let outcome = loader.load_and_remember().and_then(|pipeline| block_on(pipeline.prepare(&self.gpu)));
            self.seen = loader.sources;
            while outcome.is_err() && noticed.elapsed() < ERROR_DELAY && !self.seen.changed() {
                _ = self.events.recv_timeout(DEBOUNCE);
            }
            // An error about files that have changed again is out of date.
            if outcome.is_ok() || !self.seen.changed() {
                self.builds.send(Build { outcome, sources: self.seen.clone(), noticed }).ok()?;
            }
        }
    }

    fn latest_loader(&self) -> Option<Loader> {
        let loader = self.loader.upgrade()?;
        Some(lock(&loader).clone())
    }

    /// Returns when it noticed that the files differ from those of the last build.
    fn wait_for_change(&self) -> Option<Instant> {
        let mut stamps = None;
        while self.loader.strong_count() > 0 {
            // Reading every file twice a second would be wasteful, so the poll looks at times and lengths first.
            let new_stamps = Some(file_stamps(&self.seen));
            if new_stamps != stamps && self.seen.changed() {
                return Some(Instant::now());
            }
            stamps = new_stamps;
            if self.events.recv_timeout(POLL_INTERVAL).is_ok() {
                let noticed = Instant::now();
                while noticed.elapsed() < LONGEST_DEBOUNCE && self.events.recv_timeout(DEBOUNCE).is_ok() {}
                if self.seen.changed() {
                    return Some(noticed);
                }
            }
        }
        None
    }
}

/// The operating system's notifications for a set of folders.
struct FolderWatch {
    /// `None` if it could not start, as when the system's limit on watchers is reached. The poll still works then.
    watcher: Option<notify::RecommendedWatcher>,
    folders: HashSet<PathBuf>,
}

impl FolderWatch {
    fn new(events: Sender<()>) -> Self {
        let handler = move |event: notify::Result<notify::Event>| {
            if !event.is_ok_and(|event| event.kind.is_access()) {
                _ = events.send(());
            }
        };
        Self { watcher: notify::recommended_watcher(handler).ok(), folders: HashSet::new() }
    }

    fn watch(&mut self, folders: HashSet<PathBuf>) {
        let Some(watcher) = &mut self.watcher else { return };
        for folder in self.folders.difference(&folders) {
            _ = watcher.unwatch(folder);
        }
        // Even those that are watched already are added, since a folder may have been deleted and made anew.
        for folder in &folders {
            _ = watcher.watch(folder, RecursiveMode::NonRecursive);
        }
        self.folders = folders;
    }
}

fn paths_on_disk(seen: &Sources) -> impl Iterator<Item = PathBuf> {
    let all = seen.files().chain(seen.folders());
    all.filter(|file| file.root == Root::Disk).map(|file| Path::new(".").join(&file.path))
}

/// When each file was changed, and its length.
fn file_stamps(seen: &Sources) -> Vec<Option<(SystemTime, u64)>> {
    let stamp = |path: PathBuf| {
        let metadata = path.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    };
    paths_on_disk(seen).map(stamp).collect()
}

/// Folders are watched, not files, since a save by rename ends a watch on the file. For what is missing, that is the
/// nearest folder that exists; for a symlink, its own folder and its target's.
fn folders(seen: &Sources) -> HashSet<PathBuf> {
    let mut folders = HashSet::new();
    for path in paths_on_disk(seen) {
        let target = path.canonicalize().unwrap_or_else(|_| path.clone());
        for spelling in [path, target] {
            let nearest = spelling.ancestors().find(|ancestor| ancestor.is_dir());
            if let Some(folder) = nearest.and_then(|folder| folder.canonicalize().ok()) {
                folders.insert(folder);
            }
        }
    }
    folders
}
