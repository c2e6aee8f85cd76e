//! The workbench in a web page: on one thread, with its files in memory.
//!
//! The page draws a [`Page`] with egui, and once a frame awaits its [`PageSession`]. Nothing here knows of a browser.

mod archive;
mod host;
mod project;
mod storage;

use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};

pub(crate) use host::InlineHost;
use host::LastSnapshot;
pub use project::{Changes, Project};
use serde_json::json;

use super::painter::PICTURE_TEXTURE;
use super::protocol::{Request, SharedStatus};
use super::session::{Limits, NoOutputs, Session};
use super::ui::{Interface, Setting, apply_theme};
use crate::source::{builtin_names, decode};
use crate::threads::lock;
use crate::{Error, Gpu, Launch, Result, Script, Snapshot};

/// The names of the built-in pipelines.
pub fn builtins() -> Vec<String> {
    builtin_names()
}

/// The interface's side.
pub struct Page {
    interface: Interface,
    status: SharedStatus,
    project: Project,
    /// As they were last asked for.
    changes: Changes,
    last_snapshot: LastSnapshot,
    /// egui's, for the session to ask for a frame.
    context: Arc<Mutex<Option<egui::Context>>>,
}

/// The simulation's side.
pub struct PageSession {
    session: Session<InlineHost, NoOutputs>,
    requests: Receiver<Request>,
}

impl Page {
    /// `download` gets the name and the bytes of each screenshot and snapshot. Nothing runs until [`Self::open`].
    pub fn new(gpu: Gpu, is_embedded: bool, download: impl Fn(&str, &[u8]) + 'static) -> (Self, PageSession) {
        let context: Arc<Mutex<Option<egui::Context>>> = Arc::default();
        let woken = context.clone();
        let redraw = move || {
            if let Some(context) = &*lock(&woken) {
                context.request_repaint();
            }
        };
        let status = SharedStatus::new(|_| {}, redraw);
        let (sender, requests) = mpsc::channel();
        let project = Project::empty();
        let setting = if is_embedded { Setting::Embedded } else { Setting::Page };
        let interface = Interface::new(project.workspace(), status.clone(), sender, None).with_setting(setting);
        let host = InlineHost::new(download);
        let last_snapshot = host.last_snapshot();
        let session = Session::new(host, None, status.clone(), gpu, Limits::default());
        let page = Self { interface, status, project, changes: Changes::default(), last_snapshot, context };
        (page, PageSession { session, requests })
    }

    /// What egui is to draw with. After the session has moved to another device, ask again.
    pub fn wgpu_setup(&self) -> Option<egui_wgpu::WgpuSetup> {
        let gpu = self.status.lock().device.clone()?.gpu;
        let instance = gpu.instance()?.clone();
        Some(
            egui_wgpu::WgpuSetupExisting { instance, adapter: gpu.adapter, device: gpu.device, queue: gpu.queue }
                .into(),
        )
    }

    /// Call this before it is first shown in a context, which must draw with [`Self::wgpu_setup`].
    pub fn attach(&mut self, context: &egui::Context, render_state: &egui_wgpu::RenderState) {
        apply_theme(context);
        *lock(&self.context) = Some(context.clone());
        let Some(device) = self.status.lock().device.clone() else { return };
        let blank = super::painter::picture_texture(&device.gpu, [1, 1]);
        render_state.renderer.write().register_native_texture(&render_state.device, &blank, wgpu::FilterMode::Nearest);
        self.interface.forget_textures();
        self.interface.set_shared_device(Some(device.id));
    }

    /// Lays out one frame.
    pub fn show(&mut self, ui: &mut egui::Ui, render_state: &egui_wgpu::RenderState) {
        self.interface.show(ui);
        if let Some(picture) = self.interface.picture_texture() {
            let mut renderer = render_state.renderer.write();
            let filter = wgpu::FilterMode::Nearest;
            renderer.update_egui_texture_from_wgpu_texture(&render_state.device, &picture, filter, PICTURE_TEXTURE);
        }
    }

    /// Leaves the open project for another. `preset` wins over that of the changes, and must exist.
    pub fn open(&mut self, project: Project, changes: Changes, preset: Option<&str>) -> Result<()> {
        let workspace = project.edited(&changes)?;
        let mut loader = changes.tune(workspace.loader().clone());
        if let Some(preset) = preset {
            loader = loader.preset(preset);
        }
        self.interface.open(workspace, Launch::new(loader));
        self.project = project;
        self.changes = changes;
        *lock(&self.last_snapshot) = None;
        Ok(())
    }

    /// The edits and the values of the open project, as they are now.
    pub fn changes(&mut self) -> Changes {
        self.changes.take_edits(self.interface.workspace());
        // While requests are waiting, the status may be that of the project before.
        if self.interface.is_in_step()
            && let Some(run) = &self.status.lock().run
        {
            self.changes.take_values(run);
        }
        self.changes.clone()
    }

    /// The open project with its edits, as a zip file that runs natively once it is unpacked.
    pub fn archive(&mut self) -> Result<Vec<u8>> {
        let changes = self.changes();
        self.project.archive(&changes)
    }

    /// Continues from the bytes of a snapshot file.
    pub fn load_snapshot(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        *lock(&self.last_snapshot) = Some((Snapshot::from_bytes(bytes)?, name.into()));
        self.interface.send(Request::LoadSnapshot(None));
        Ok(())
    }

    /// Starts again with the bytes of a script file, and pauses at its end.
    pub fn play_script(&mut self, bytes: &[u8]) -> Result<()> {
        let script = Script::parse(&decode(bytes).map_err(Error::Input)?)?;
        let launch = Launch::new(self.interface.workspace().loader().clone()).script(script);
        self.interface.send(Request::Launch(Box::new(launch)));
        Ok(())
    }

    /// Shows a message over the picture for a few seconds.
    pub fn notice(&self, message: &str) {
        self.status.notice(message);
    }

    /// How the run stands, as JSON.
    pub fn status(&self) -> String {
        let is_settled = self.interface.is_in_step();
        let status = self.status.lock();
        let run = status.run.as_ref();
        let model = run.map(|run| run.pipeline.model());
        let tables = model.iter().flat_map(|model| &model.tables);
        let rows: serde_json::Map<_, _> =
            tables.map(|table| (table.name.clone(), json!(table.live_names().collect::<Vec<_>>()))).collect();
        let summary = json!({
            "settled": is_settled,
            "title": model.map(|model| &model.title),
            "ticks": run.map(|run| run.ticks),
            "paused": status.paused,
            "drawn": self.interface.picture_texture().is_some(),
            "problem": status.problem.as_ref().map(|problem| &problem.text),
            "notices": status.notices.iter().map(|(_, text)| text).collect::<Vec<_>>(),
            "overlay": status.overlay,
            "rows": rows,
        });
        summary.to_string()
    }
}

impl PageSession {
    /// Deals with the requests so far, runs the ticks that are due, and draws. Only a lost device is an error.
    pub async fn frame(&mut self) -> Result<()> {
        match self.try_frame().await {
            Err(error) if !matches!(error, Error::Gpu(_)) => self.session.recover(&error, None).await,
            outcome => outcome,
        }
    }

    async fn try_frame(&mut self) -> Result<()> {
        self.session.health()?;
        while let Ok(request) = self.requests.try_recv() {
            self.session.handle(request).await?;
        }
        self.session.maintain().await?;
        self.session.advance().await?;
        self.session.pause_if_over();
        Ok(())
    }

    /// After `error` from [`Self::frame`], goes back to the last snapshot, on another device.
    pub async fn move_to(&mut self, gpu: Gpu, error: &Error) -> Result<()> {
        self.session.recover(error, Some(gpu)).await
    }
}
