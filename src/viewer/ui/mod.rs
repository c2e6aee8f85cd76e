//! The interface, all of it generated from the pipeline. It never touches the simulation: it sends requests.

mod brush;
mod camera;
mod controls;
mod dialogs;
mod editor;
mod fingers;
mod graph;
mod heat;
mod help;
mod inspector;
mod keys;
mod messages;
mod palette;
mod passes;
mod picture;
mod plots;
mod presets;
mod state;
mod tables;
#[cfg(test)]
mod tests;
mod theme;
mod toolbar;
mod values;

use std::path::PathBuf;
use std::sync::mpsc::Sender;

use egui::{CentralPanel, Panel, ScrollArea, Ui};
pub use picture::ShownPicture;
pub use state::Setting;
use state::{State, Tool};
pub use theme::apply as apply_theme;

use super::protocol::{DeviceId, Request, SharedStatus, Status, ViewSettings};
use crate::Launch;
use crate::workspace::Workspace;

/// A narrower window has room for only one panel beside the picture.
const TWO_PANEL_WIDTH: f32 = 960.0;
/// The panels leave at least this much for the picture.
const LEAST_PICTURE_WIDTH: f32 = 160.0;
/// In a narrower window still, such as a phone's, a panel lies below the picture.
const SIDE_PANEL_WIDTH: f32 = 600.0;
const CONTROLS_WIDTH: f32 = 280.0;

/// An egui context with the workbench's fonts and colours.
pub fn new_context() -> egui::Context {
    let context = egui::Context::default();
    theme::apply(&context);
    context
}

pub struct Interface {
    status: SharedStatus,
    requests: Sender<Request>,
    /// How many requests have been sent.
    sent: u64,
    sent_view: ViewSettings,
    keyboard: keys::Keyboard,
    state: State,
    panels: Panels,
    dialogs: dialogs::Dialogs,
}

/// What each panel remembers. It starts afresh with each pipeline that is opened.
#[derive(Default)]
struct Panels {
    controls: controls::Controls,
    picture: picture::PictureView,
    editor: editor::Editor,
    passes: passes::Passes,
    tables: tables::Tables,
    inspector: inspector::Inspector,
    plots: plots::Plots,
}

impl Interface {
    /// The list of recent pipelines is kept in `recent_file`, in the workspace's storage.
    pub fn new(
        workspace: Workspace,
        status: SharedStatus,
        requests: Sender<Request>,
        recent_file: Option<PathBuf>,
    ) -> Self {
        Self {
            status,
            requests,
            sent: 0,
            sent_view: ViewSettings::default(),
            keyboard: keys::Keyboard::default(),
            dialogs: dialogs::Dialogs::new(&workspace, recent_file),
            state: State::new(workspace),
            panels: Panels::default(),
        }
    }

    pub fn with_setting(mut self, setting: Setting) -> Self {
        self.state.setting = setting;
        self
    }

    pub fn workspace(&self) -> &Workspace {
        &self.state.workspace
    }

    /// Leaves the open pipeline, whatever edits it has. `launch` must have been made from the workspace's loader.
    pub fn open(&mut self, workspace: Workspace, launch: Launch) {
        self.state.replace_workspace(workspace, false);
        self.send(Request::Launch(Box::new(launch)));
    }

    pub fn send(&mut self, request: Request) {
        if matches!(request, Request::Open { .. } | Request::Launch(_)) {
            self.panels = Panels::default();
        }
        if self.requests.send(request).is_ok() {
            self.sent += 1;
        }
    }

    /// Whether the status takes in every request that has been sent.
    pub fn is_in_step(&self) -> bool {
        self.status.lock().handled == self.sent
    }

    /// For when it is to be shown in another egui context, which has none of the old one's textures.
    pub fn forget_textures(&mut self) {
        self.panels.inspector = inspector::Inspector::default();
        self.panels.picture = picture::PictureView::default();
    }

    /// Says which of the session's devices it is drawn on, if any.
    pub fn set_shared_device(&mut self, device: Option<DeviceId>) {
        self.state.view.shared_device = device;
    }

    /// The texture that the last frame showed as its picture.
    pub fn picture_texture(&self) -> Option<wgpu::TextureView> {
        self.panels.picture.shown.texture()
    }

    pub fn title(&self) -> String {
        let unsaved = if self.state.workspace.modified().next().is_some() { "*" } else { "" };
        match &self.status.lock().run {
            Some(run) => format!("{unsaved}{} - passgraph", run.pipeline.model().title),
            None => format!("{unsaved}passgraph"),
        }
    }

    /// Closes at once, unless there are unsaved edits to ask about.
    pub fn ask_to_close(&mut self) {
        self.dialogs.leave(dialogs::Destination::Close, &mut self.state);
    }

    pub fn is_closed(&self) -> bool {
        self.state.is_closed
    }

    /// For when it is closed with no chance to ask: writes unsaved text beside the files that it belongs to.
    pub fn rescue_unsaved_edits(&mut self) {
        if self.state.is_closed {
            return;
        }
        for outcome in self.state.workspace.rescue() {
            match outcome {
                Ok(path) => self.status.log(format_args!("unsaved edits are in {}", path.display())),
                Err(error) => self.status.log(format_args!("error: unsaved edits are lost: {error}")),
            }
        }
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let shared = self.status.clone();
        self.lay_out(ui, &mut shared.lock());
        self.state.sync_files(ui);
        self.state.view.times_passes = self.state.tool == Some(Tool::Passes);
        if self.sent_view != self.state.view {
            self.sent_view = self.state.view.clone();
            self.state.requests.insert(0, Request::View(self.sent_view.clone()));
        }
        for request in std::mem::take(&mut self.state.requests) {
            self.send(request);
        }
        for notice in self.state.notices.drain(..) {
            self.status.notice(notice);
        }
    }

    fn lay_out(&mut self, ui: &mut Ui, status: &mut Status) {
        let state = &mut self.state;
        let panels = &mut self.panels;
        let width = ui.available_width();
        state.is_narrow = width < TWO_PANEL_WIDTH;
        state.is_tiny = width < SIDE_PANEL_WIDTH;
        self.keyboard.read(ui, status, state, self.dialogs.is_open());
        if state.setting == Setting::Embedded {
            let area = CentralPanel::no_frame().show(ui, |ui| panels.picture.show(ui, status, state)).response.rect;
            return messages::show(ui, area, status, state);
        }
        if let Some(place) = status.finding_place.take() {
            panels.inspector.point_at(place);
            // Someone who is editing a shader may well be in the middle of a word.
            if state.tool != Some(Tool::Editor) {
                state.tool = Some(Tool::Inspector);
            }
        }
        Panel::top("toolbar").frame(theme::panel(ui)).show(ui, |ui| toolbar::show(ui, status, state));
        state.view.inspection = None;
        if let Some(run) = &status.run {
            panels.controls.follow(run, status.handled == self.sent);
            panels.tables.follow(run, state);
            panels.plots.follow(run, &mut state.view.plots);
            if state.shows_controls() && !run.pipeline.model().uniforms.is_empty() {
                let beside = Panel::left("controls").default_size(CONTROLS_WIDTH).max_size(width / 2.0);
                beside_or_below(ui, beside, state).show(ui, |ui| {
                    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| panels.controls.show(ui, run, state));
                });
            }
        }
        if let Some(tool) = state.tool {
            let (id, usual_width) =
                if tool == Tool::Editor { ("editor", (width * 0.42).max(480.0)) } else { ("tool", 330.0) };
            let room = (ui.available_width() - LEAST_PICTURE_WIDTH).max(LEAST_PICTURE_WIDTH);
            let panel = Panel::right(id).default_size(usual_width).max_size(room);
            beside_or_below(ui, panel, state).show(ui, |ui| panels.show_tool(ui, tool, status, state));
        }
        if let Some(brush) = status.run.as_ref().and_then(|run| run.pipeline.model().ui.brush.as_ref()) {
            Panel::top("brush").frame(theme::panel(ui)).show(ui, |ui| brush::bar(ui, brush, status, state));
        }
        let area = CentralPanel::no_frame().show(ui, |ui| panels.picture.show(ui, status, state)).response.rect;
        messages::show(ui, area, status, state);
        help::show(ui, status, state);
        self.dialogs.show(ui, state);
    }
}

fn beside_or_below(ui: &Ui, beside: Panel, state: &State) -> Panel {
    let height = ui.available_height();
    let below = || Panel::bottom("below").resizable(true).default_size(height * 0.5).max_size(height * 0.8);
    if state.is_tiny { below() } else { beside }.frame(theme::panel(ui))
}

impl Panels {
    fn show_tool(&mut self, ui: &mut Ui, tool: Tool, status: &Status, state: &mut State) {
        if tool == Tool::Editor {
            return self.editor.show(ui, status, state);
        }
        ScrollArea::vertical().id_salt(tool.name()).auto_shrink(false).show(ui, |ui| match (tool, &status.run) {
            (Tool::Passes, Some(run)) => self.passes.show(ui, status, run, state),
            (Tool::Tables, Some(run)) => self.tables.show(ui, run, state),
            (Tool::Inspector, Some(run)) => {
                state.view.inspection = self.inspector.show(ui, run, status.inspected.as_ref(), state.pointer);
            }
            (Tool::Plots, Some(run)) => self.plots.show(ui, status, run, &mut state.view.plots),
            _ => _ = ui.weak("Nothing is running yet."),
        });
    }
}
