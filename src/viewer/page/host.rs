//! The session's files where there is no disk and no second thread.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::runtime::Prepared;
use crate::source::Sources;
use crate::threads::lock;
use crate::viewer::session::Host;
use crate::{Error, Gpu, Loader, Result, Simulation, Snapshot};

/// The one that was last saved or dropped, with its name.
pub type LastSnapshot = Arc<Mutex<Option<(Snapshot, PathBuf)>>>;
/// Takes a file's name and its bytes.
type Download = Box<dyn Fn(&str, &[u8])>;

/// Builds between two frames, whenever the editor's text has changed.
pub struct InlineHost {
    watched: Option<(Gpu, Loader)>,
    has_changes: bool,
    last_snapshot: LastSnapshot,
    download: Download,
}

impl InlineHost {
    pub fn new(download: impl Fn(&str, &[u8]) + 'static) -> Self {
        Self { watched: None, has_changes: false, last_snapshot: Arc::default(), download: Box::new(download) }
    }

    pub fn last_snapshot(&self) -> LastSnapshot {
        self.last_snapshot.clone()
    }

    fn save(&self, simulation: &Simulation, extension: &str, bytes: &[u8]) -> PathBuf {
        let main = &simulation.pipeline().loader().main.path;
        let stem = Path::new(main.file_stem().unwrap_or_default()).display();
        let name = format!("{stem}-{}.{extension}", simulation.ticks());
        (self.download)(&name, bytes);
        name.into()
    }
}

impl Host for InlineHost {
    fn watch(&mut self, gpu: &Gpu, loader: Loader) {
        self.watched = Some((gpu.clone(), loader));
    }

    fn follow(&mut self, loader: Loader) {
        if let Some((_, watched)) = &mut self.watched {
            *watched = loader;
        }
    }

    fn files_changed(&mut self) {
        self.has_changes = true;
    }

    async fn take_build(&mut self) -> Option<(Result<Prepared>, Sources)> {
        if !std::mem::take(&mut self.has_changes) {
            return None;
        }
        let (gpu, loader) = self.watched.clone()?;
        let mut loader = loader.reread();
        let build = match loader.load_and_remember() {
            Ok(pipeline) => pipeline.prepare(&gpu).await,
            Err(error) => Err(error),
        };
        Some((build, loader.sources))
    }

    fn save_screenshot(&mut self, simulation: &Simulation, png: &[u8]) -> Result<PathBuf> {
        Ok(self.save(simulation, "png", png))
    }

    fn save_snapshot(&mut self, simulation: &Simulation, snapshot: Snapshot) -> Result<PathBuf> {
        let name = self.save(simulation, "snapshot", &snapshot.to_bytes());
        *lock(&self.last_snapshot) = Some((snapshot, name.clone()));
        Ok(name)
    }

    fn load_snapshot(&mut self, _: &Simulation, _: Option<PathBuf>) -> Result<(Snapshot, PathBuf)> {
        let last = lock(&self.last_snapshot).clone();
        last.ok_or_else(|| Error::Input("no snapshot has been saved yet; drop one on the page".into()))
    }
}
