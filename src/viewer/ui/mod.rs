//! The interface, all of it generated from the pipeline. It never touches the simulation: it sends requests.

mod controls;
mod heat;
mod inspector;
mod keys;
mod messages;
mod palette;
mod passes;
mod plots;
mod presets;
mod theme;
mod toolbar;
mod viewport;

use std::path::PathBuf;

use egui::{CentralPanel, Panel, ScrollArea, Ui};

use super::link::{Front, Request, Status, Wishes};

pub struct Interface {
    front: Front,
    /// As they were last sent.
    told: Wishes,
    title: String,
    state: State,
    controls: controls::Controls,
    viewport: viewport::Viewport,
    inspector: inspector::Inspector,
    plots: plots::Plots,
    keyboard: keys::Keyboard,
}

/// What the panels share.
#[derive(Default)]
struct State {
    wishes: Wishes,
    requests: Vec<Request>,
    hide_controls: bool,
    help: bool,
    tool: Option<Tool>,
}

/// What the right-hand panel shows.
#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Passes,
    Inspector,
    Plots,
}

impl State {
    fn toggle(&mut self, tool: Tool) {
        self.tool = (self.tool != Some(tool)).then_some(tool);
    }
}

impl Interface {
    pub fn new(front: Front) -> Self {
        let (told, title, state, controls, viewport, inspector, plots, keyboard) = Default::default();
        Self { front, told, title, state, controls, viewport, inspector, plots, keyboard }
    }

    /// Starts to draw with a new context, in which no texture of an earlier one exists.
    pub fn attach(&mut self, context: &egui::Context) {
        theme::apply(context);
        (self.viewport, self.inspector, self.told) = Default::default();
    }

    pub fn is_finished(&self) -> bool {
        self.front.status.lock().finished
    }

    pub fn drop_file(&mut self, path: PathBuf) {
        self.front.send(Request::LoadSnapshot(Some(path)));
    }

    /// The window's title, if it has changed.
    pub fn new_title(&mut self) -> Option<String> {
        let title = format!("{} - passgraph", self.front.status.lock().run.as_ref()?.pipeline.model().title);
        (std::mem::replace(&mut self.title, title.clone()) != title).then_some(title)
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let shared = self.front.status.clone();
        self.panels(ui, &mut shared.lock());
        self.state.wishes.timed = self.state.tool == Some(Tool::Passes);
        if self.told != self.state.wishes {
            self.told = self.state.wishes.clone();
            self.front.send(Request::Wishes(self.told.clone()));
        }
        self.state.requests.drain(..).for_each(|request| self.front.send(request));
    }

    fn panels(&mut self, ui: &mut Ui, status: &mut Status) {
        let state = &mut self.state;
        self.keyboard.read(ui, status, state);
        Panel::top("toolbar").frame(theme::panel(ui)).show(ui, |ui| toolbar::show(ui, status, state));
        state.wishes.inspection = None;
        if let Some(run) = &status.run {
            self.controls.follow(run, status.handled == self.front.sent);
            self.plots.follow(run, &mut state.wishes.plots);
            if !state.hide_controls && !run.pipeline.model().uniforms.is_empty() {
                Panel::left("controls").frame(theme::panel(ui)).default_size(280.0).show(ui, |ui| {
                    ScrollArea::vertical()
                        .auto_shrink(false)
                        .show(ui, |ui| self.controls.show(ui, run, &mut state.requests));
                });
            }
            if let Some(tool) = state.tool {
                Panel::right("tool").frame(theme::panel(ui)).default_size(320.0).show(ui, |ui| {
                    ScrollArea::vertical().id_salt(tool as u8).auto_shrink(false).show(ui, |ui| match tool {
                        Tool::Passes => passes::show(ui, status, run, &mut state.requests),
                        Tool::Inspector => {
                            state.wishes.inspection = self.inspector.show(ui, run, status.inspected.as_ref())
                        }
                        Tool::Plots => self.plots.show(ui, status, run, &mut state.wishes.plots),
                    });
                });
            }
        }
        let area = CentralPanel::no_frame().show(ui, |ui| self.viewport.show(ui, status, state)).response.rect;
        messages::show(ui, area, status, &mut state.requests);
        keys::help(ui, status, &mut state.help);
    }
}
