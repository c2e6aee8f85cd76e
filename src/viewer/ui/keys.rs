//! The keyboard. The viewer's own keys are ones that no pipeline can bind.

use std::collections::HashSet;

use egui::{Key, Ui};

use super::{State, Tool, theme, toolbar};
use crate::syntax::script::Event;
use crate::viewer::link::{Request, Status};

type Action = fn(&Status, &mut State);

const KEYS: [(Key, &str, Action); 15] = [
    (Key::Space, "Pause or run", |_, state| state.requests.push(Request::TogglePause)),
    (Key::F10, "One tick", |_, state| state.requests.push(Request::Step)),
    (Key::PageUp, "Faster", |_, state| toolbar::change_speed(&mut state.wishes.speed, 1)),
    (Key::PageDown, "Slower", |_, state| toolbar::change_speed(&mut state.wishes.speed, -1)),
    (Key::F5, "Reset", |status, state| {
        state.requests.extend(status.run.as_ref().map(|run| Request::Reset { seed: run.seed }))
    }),
    (Key::F7, "Rewind", |status, state| {
        let earlier =
            status.moments.iter().rposition(|&moment| status.run.as_ref().is_some_and(|run| moment < run.ticks));
        state.requests.extend(earlier.map(Request::Rewind));
    }),
    (Key::F8, "Save a snapshot", |_, state| state.requests.push(Request::SaveSnapshot)),
    (Key::F9, "Load the last snapshot", |_, state| state.requests.push(Request::LoadSnapshot(None))),
    (Key::F12, "Save a screenshot", |_, state| state.requests.push(Request::Screenshot)),
    (Key::Home, "Undo zooming and panning", |_, state| state.wishes.gaze = Default::default()),
    (Key::F1, "Help", |_, state| state.help ^= true),
    (Key::F2, "Controls", |_, state| state.hide_controls ^= true),
    (Key::F3, "Passes", |_, state| state.toggle(Tool::Passes)),
    (Key::F4, "Inspector", |_, state| state.toggle(Tool::Inspector)),
    (Key::F6, "Plots", |_, state| state.toggle(Tool::Plots)),
];

const POINTER: [(&str, &str); 3] =
    [("Wheel", "Zoom"), ("Middle drag, Alt + drag", "Pan"), ("Drop a file", "Load a snapshot")];

#[derive(Default)]
pub struct Keyboard {
    /// The pipeline's keys that are down.
    down: HashSet<String>,
}

/// As a pipeline names it.
fn name(key: Key) -> &'static str {
    match key {
        Key::ArrowUp | Key::ArrowDown | Key::ArrowLeft | Key::ArrowRight => key.name(),
        Key::Minus => "-",
        Key::Quote => "'",
        _ => key.symbol_or_name(),
    }
}

impl Keyboard {
    pub fn read(&mut self, ui: &Ui, status: &Status, state: &mut State) {
        let listening = !ui.text_edit_focused() && status.threatened.is_empty();
        let mut moves: Vec<(String, bool)> = Vec::new();
        ui.input_mut(|input| {
            input.events.retain(|event| match *event {
                egui::Event::Key { key, pressed, repeat, .. } => {
                    let own = KEYS.iter().find(|(own, ..)| *own == key).filter(|_| listening && pressed);
                    own.filter(|_| !repeat || key == Key::F10).inspect(|(.., action)| action(status, state));
                    moves.push((name(key).into(), pressed));
                    own.is_none()
                }
                egui::Event::ModifiersChanged(now) => {
                    moves.extend(
                        [("Shift", now.shift), ("Ctrl", now.ctrl), ("Alt", now.alt)]
                            .map(|(name, down)| (name.into(), down)),
                    );
                    true
                }
                egui::Event::WindowFocused(false) => {
                    moves.extend(self.down.iter().map(|key| (key.clone(), false)));
                    true
                }
                _ => true,
            });
        });
        let bound =
            |key: &str| status.run.iter().flat_map(|run| &run.pipeline.model().ui.keys).any(|it| it.name == key);
        for (key, down) in moves.into_iter().filter(|(key, down)| bound(key) && (listening || !down)) {
            let changed = if down { self.down.insert(key.clone()) } else { self.down.remove(&key) };
            state.requests.extend(changed.then_some(Request::Input(Event::Key { key, down })));
        }
    }
}

pub fn help(ui: &Ui, status: &Status, open: &mut bool) {
    *open &= !ui.input(|input| input.key_pressed(Key::Escape));
    let window = egui::Window::new("Keys")
        .open(open)
        .collapsible(false)
        .resizable(false)
        .scroll([false, true])
        .default_height(600.0);
    window.anchor(egui::Align2::CENTER_CENTER, [0.0; 2]).show(ui.ctx(), |ui| {
        egui::Grid::new("keys").spacing([24.0, 4.0]).show(ui, |ui| {
            let declared =
                status.run.iter().flat_map(|run| &run.pipeline.model().ui.keys).map(|key| (&*key.name, &*key.doc));
            for (key, meaning) in declared.chain(KEYS.map(|(key, meaning, _)| (key.name(), meaning))).chain(POINTER) {
                ui.label(theme::heading(key).monospace());
                ui.label(meaning);
                ui.end_row();
            }
        });
    });
}
