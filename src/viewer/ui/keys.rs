//! The keyboard. The viewer's own keys are ones that no pipeline can bind.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use egui::{Key, Ui};

use super::{State, Tool, theme, toolbar};
use crate::model::key_names;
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
        let now = status.run.as_ref().map_or(0, |run| run.ticks);
        if let Some(&tick) = status.moments.iter().rfind(|&&moment| moment < now) {
            state.requests.push(Request::Rewind { tick });
        }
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
    /// The name of each of the pipeline's keys that is down. Shift changes the name of a key, so a release is
    /// matched to its press by where the key is on the keyboard.
    down: HashMap<Switch, &'static str>,
}

/// Something on the keyboard that can be held down.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Switch {
    Key(Key),
    Shift,
    Ctrl,
    Alt,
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
        let is_bound = |name: &str| {
            let mut keys = status.run.iter().flat_map(|run| &run.pipeline.model().ui.keys);
            listening && keys.any(|key| key.name == name)
        };
        let mut kept = Vec::new();
        for event in ui.input_mut(|input| std::mem::take(&mut input.events)) {
            match event {
                egui::Event::Key { key, physical_key, pressed, repeat, .. } => {
                    if let Some((.., action)) = KEYS.iter().find(|(own, ..)| *own == key)
                        && listening
                        && pressed
                    {
                        if !repeat || key == Key::F10 {
                            action(status, state);
                        }
                        continue;
                    }
                    let switch = Switch::Key(physical_key.unwrap_or(key));
                    // With Shift down, `1` arrives as `!`, which no pipeline can bind.
                    let is_bindable = key_names().any(|bindable| bindable == name(key));
                    let name = name(if is_bindable { key } else { physical_key.unwrap_or(key) });
                    if !pressed {
                        self.release(switch, state);
                    } else if is_bound(name) {
                        self.press(switch, name, state);
                    }
                }
                egui::Event::ModifiersChanged(now) => {
                    for (switch, name, down) in [
                        (Switch::Shift, "Shift", now.shift),
                        (Switch::Ctrl, "Ctrl", now.ctrl),
                        (Switch::Alt, "Alt", now.alt),
                    ] {
                        if !down {
                            self.release(switch, state);
                        } else if is_bound(name) {
                            self.press(switch, name, state);
                        }
                    }
                }
                egui::Event::WindowFocused(false) => {
                    for (_, name) in self.down.drain() {
                        state.requests.push(key_request(name, false));
                    }
                }
                _ => {}
            }
            kept.push(event);
        }
        ui.input_mut(|input| input.events = kept);
    }

    fn press(&mut self, switch: Switch, name: &'static str, state: &mut State) {
        if let Entry::Vacant(entry) = self.down.entry(switch) {
            entry.insert(name);
            state.requests.push(key_request(name, true));
        }
    }

    fn release(&mut self, switch: Switch, state: &mut State) {
        if let Some(name) = self.down.remove(&switch) {
            state.requests.push(key_request(name, false));
        }
    }
}

fn key_request(name: &str, down: bool) -> Request {
    Request::Input(Event::Key { key: name.into(), down })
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
