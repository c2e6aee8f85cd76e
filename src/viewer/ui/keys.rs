//! The keyboard: the workbench's own commands, and the keys that the pipeline binds.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::Duration;

use egui::{Key, KeyboardShortcut, Modifiers, Ui};

use super::brush::BrushTool;
use super::state::{EditorCommand, FileCommand, Setting, State, Tool};
use super::toolbar;
use crate::driver::{BrushAction, Change};
use crate::model::key_names;
use crate::syntax::script::Event;
use crate::viewer::protocol::{Request, Status};
use crate::workspace::Document;

/// Something that a key, a button or a menu can do.
#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    TogglePause,
    Step,
    Faster,
    Slower,
    Reset,
    NextSeed,
    Rewind,
    Undo,
    Redo,
    ToggleDebug,
    BrushTool(BrushTool),
    GrowBrush,
    ShrinkBrush,
    SaveSnapshot,
    LoadSnapshot,
    Screenshot,
    ResetCamera,
    Help,
    Controls,
    Tool(Tool),
    Open,
    Save,
    SaveCopy,
    Close,
    PickFile,
    Find,
}

const fn plain(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

/// With Ctrl, or on a Mac with Cmd.
pub const fn with_command(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

/// The first that fits counts, so one with Shift comes before the same one without.
pub const SHORTCUTS: &[(KeyboardShortcut, Command)] = &[
    (plain(Key::Space), Command::TogglePause),
    (plain(Key::F10), Command::Step),
    (plain(Key::PageUp), Command::Faster),
    (plain(Key::PageDown), Command::Slower),
    (plain(Key::F5), Command::Reset),
    (plain(Key::F7), Command::Rewind),
    (KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z), Command::Redo),
    (with_command(Key::Z), Command::Undo),
    (with_command(Key::Y), Command::Redo),
    (with_command(Key::D), Command::ToggleDebug),
    (plain(Key::F8), Command::SaveSnapshot),
    (plain(Key::F9), Command::LoadSnapshot),
    (plain(Key::F12), Command::Screenshot),
    (plain(Key::Home), Command::ResetCamera),
    (plain(Key::F1), Command::Help),
    (plain(Key::F2), Command::Controls),
    (with_command(Key::E), Command::Tool(Tool::Editor)),
    (plain(Key::F3), Command::Tool(Tool::Passes)),
    (with_command(Key::M), Command::Tool(Tool::Tables)),
    (plain(Key::F4), Command::Tool(Tool::Inspector)),
    (plain(Key::F6), Command::Tool(Tool::Plots)),
    (with_command(Key::O), Command::Open),
    (with_command(Key::S), Command::Save),
    (with_command(Key::P), Command::PickFile),
    (with_command(Key::F), Command::Find),
    (with_command(Key::Q), Command::Close),
    (with_command(Key::Num1), Command::BrushTool(BrushTool::Freehand)),
    (with_command(Key::Num2), Command::BrushTool(BrushTool::Line)),
    (with_command(Key::Num3), Command::BrushTool(BrushTool::Box)),
    (with_command(Key::Num4), Command::BrushTool(BrushTool::Fill)),
    (with_command(Key::Num5), Command::BrushTool(BrushTool::Pick)),
    (plain(Key::OpenBracket), Command::ShrinkBrush),
    (plain(Key::CloseBracket), Command::GrowBrush),
];

impl Command {
    pub fn description(self) -> &'static str {
        match self {
            Self::TogglePause => "Pause or run",
            Self::Step => "One tick",
            Self::Faster => "Faster",
            Self::Slower => "Slower",
            Self::Reset => "Start again",
            Self::NextSeed => "Start again with another seed",
            Self::Rewind => "Rewind",
            Self::Undo => "Undo a stroke or a reset",
            Self::Redo => "Redo it",
            Self::ToggleDebug => "Check shaders as they run",
            Self::BrushTool(tool) => tool.description(),
            Self::GrowBrush => "A larger brush",
            Self::ShrinkBrush => "A smaller brush",
            Self::SaveSnapshot => "Save a snapshot",
            Self::LoadSnapshot => "Load the last snapshot",
            Self::Screenshot => "Save a screenshot",
            Self::ResetCamera => "Undo zooming and panning",
            Self::Help => "Help",
            Self::Controls => "Controls",
            Self::Tool(tool) => tool.name(),
            Self::Open => "Open a pipeline…",
            Self::Save => "Save the edits",
            Self::SaveCopy => "Save as a copy…",
            Self::Close => "Close",
            Self::PickFile => "Edit one of the pipeline's files",
            Self::Find => "Find and replace",
        }
    }

    /// Empty if it has no key.
    pub fn shortcut_text(self, ui: &Ui) -> String {
        let shortcut = SHORTCUTS.iter().rfind(|(_, command)| *command == self);
        shortcut.map(|(keys, _)| ui.ctx().format_shortcut(keys)).unwrap_or_default()
    }

    /// A page opens, saves and closes in its own way, and a picture in someone's page has no panels.
    pub fn is_offered(self, setting: Setting) -> bool {
        match setting {
            Setting::Desktop => true,
            Setting::Page => !matches!(self, Self::Open | Self::SaveCopy | Self::Close),
            Setting::Embedded => matches!(self, Self::TogglePause | Self::ResetCamera),
        }
    }

    pub fn is_enabled(self, status: &Status, state: &State) -> bool {
        let run = status.run.as_ref();
        let brush = run.and_then(|run| run.pipeline.model().ui.brush.as_ref());
        let edited = state.undone_file();
        let document = state.workspace.documents().find(|document| Some(document.path()) == edited.as_ref());
        match self {
            Self::Undo => document.map_or(run.is_some_and(|run| run.undo.is_some()), Document::can_undo),
            Self::Redo => document.map_or(run.is_some_and(|run| run.redo.is_some()), Document::can_redo),
            Self::BrushTool(tool) => brush.is_some_and(|brush| tool.is_offered_by(brush)),
            Self::GrowBrush | Self::ShrinkBrush => brush.is_some(),
            Self::SaveCopy => state.workspace.is_builtin(),
            _ => true,
        }
    }

    /// Whether its key means something else in a text field.
    fn yields_to_typing(self) -> bool {
        let moves_cursor = matches!(self, Self::Faster | Self::Slower | Self::ResetCamera);
        moves_cursor || self.is_for_brush() || matches!(self, Self::TogglePause | Self::Undo | Self::Redo)
    }

    pub fn is_for_brush(self) -> bool {
        matches!(self, Self::BrushTool(_) | Self::GrowBrush | Self::ShrinkBrush)
    }

    /// Whether holding its key does it again and again.
    fn repeats(self) -> bool {
        matches!(self, Self::Step | Self::GrowBrush | Self::ShrinkBrush)
    }

    /// For a menu. Undo and redo name what they would act on.
    pub fn label(self, status: &Status, state: &State) -> String {
        let (verb, change) = match (self, &status.run) {
            (Self::Undo, Some(run)) => ("Undo", run.undo),
            (Self::Redo, Some(run)) => ("Redo", run.redo),
            _ => return self.description().into(),
        };
        match (state.undone_file(), change) {
            (Some(path), _) => format!("{verb} in {}", path.file_name()),
            (None, Some(Change::Stroke)) => format!("{verb} the stroke"),
            (None, Some(Change::Restart)) => format!("{verb} the reset"),
            (None, None) => verb.into(),
        }
    }

    fn step_through_history(self, state: &mut State) {
        let Some(path) = state.undone_file() else {
            return state.requests.push(if self == Self::Undo { Request::Undo } else { Request::Redo });
        };
        match state.workspace.open(&path) {
            Ok(document) if self == Self::Undo => document.undo(),
            Ok(document) => document.redo(),
            Err(error) => state.notices.push(error.to_string()),
        }
        state.apply_after(Duration::ZERO);
    }

    pub fn run(self, status: &Status, state: &mut State) {
        let seed = status.run.as_ref().map_or(0, |run| run.seed);
        match self {
            Self::TogglePause => state.requests.push(Request::TogglePause),
            Self::Step => state.requests.push(Request::Step),
            Self::Faster => toolbar::change_speed(&mut state.view.speed, 1),
            Self::Slower => toolbar::change_speed(&mut state.view.speed, -1),
            Self::Reset => state.requests.push(Request::Reset { seed }),
            Self::NextSeed => state.requests.push(Request::Reset { seed: seed.wrapping_add(1) }),
            Self::Rewind => {
                let now = status.run.as_ref().map_or(0, |run| run.ticks);
                if let Some(&tick) = status.marks.iter().rfind(|&&mark| mark < now) {
                    state.requests.push(Request::Rewind { tick });
                }
            }
            Self::Undo | Self::Redo => self.step_through_history(state),
            Self::ToggleDebug => {
                let is_on = status.run.as_ref().is_some_and(|run| run.is_debugging);
                state.requests.push(Request::Debug(!is_on));
            }
            Self::BrushTool(tool) => state.brush_tool.choose(tool),
            Self::GrowBrush => state.requests.push(Request::Brush(BrushAction::Grow)),
            Self::ShrinkBrush => state.requests.push(Request::Brush(BrushAction::Shrink)),
            Self::SaveSnapshot => state.requests.push(Request::SaveSnapshot),
            Self::LoadSnapshot => state.requests.push(Request::LoadSnapshot(None)),
            Self::Screenshot => state.requests.push(Request::Screenshot),
            Self::ResetCamera => state.view.camera = Default::default(),
            Self::Help => state.shows_help = !state.shows_help,
            Self::Controls => state.toggle_controls(),
            Self::Tool(tool) => state.toggle(tool),
            Self::Open => state.file_command = Some(FileCommand::Open),
            Self::Save => state.file_command = Some(FileCommand::Save),
            Self::SaveCopy => state.file_command = Some(FileCommand::SaveCopy),
            Self::Close => state.file_command = Some(FileCommand::Close),
            Self::PickFile => state.open_editor(EditorCommand::PickFile),
            Self::Find => state.open_editor(EditorCommand::Find),
        }
    }
}

#[derive(Default)]
pub struct Keyboard {
    /// The name of each of the pipeline's keys that is down. Shift changes the name of a key, so a release is
    /// matched to its press by where the key is on the keyboard.
    down: HashMap<PhysicalKey, &'static str>,
}

/// Something on the keyboard that can be held down.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum PhysicalKey {
    Key(Key),
    Shift,
    Ctrl,
    Alt,
}

/// As a pipeline names it.
fn name_of(key: Key) -> &'static str {
    match key {
        Key::ArrowUp | Key::ArrowDown | Key::ArrowLeft | Key::ArrowRight => key.name(),
        Key::Minus => "-",
        Key::Quote => "'",
        _ => key.symbol_or_name(),
    }
}

fn is_bound(status: &Status, name: &str) -> bool {
    status.run.as_ref().is_some_and(|run| run.pipeline.model().ui.bound_key(name).is_some())
}

fn is_taken_by_pipeline(status: &Status, name: &str) -> bool {
    status.run.as_ref().is_some_and(|run| run.pipeline.model().ui.takes_key(name))
}

/// The command that a key stands for. A pipeline that binds all of a shortcut's keys keeps them, except in a text field.
fn command_for(key: Key, modifiers: Modifiers, is_typing: bool, status: &Status) -> Option<Command> {
    let is_pressed =
        |shortcut: &KeyboardShortcut| shortcut.logical_key == key && modifiers.contains(shortcut.modifiers);
    let &(shortcut, command) = SHORTCUTS.iter().find(|(shortcut, _)| is_pressed(shortcut))?;
    let is_pipelines = if shortcut.modifiers.command {
        is_bound(status, name_of(key)) && is_bound(status, "Ctrl")
    } else {
        is_taken_by_pipeline(status, name_of(key))
    };
    let is_taken = if is_typing { command.yields_to_typing() } else { is_pipelines };
    // On Windows, AltGr arrives as Ctrl and Alt.
    let is_alt_gr = modifiers.ctrl && modifiers.alt;
    (!is_taken && !is_alt_gr).then_some(command)
}

impl Keyboard {
    /// Runs the commands among this frame's events, and passes the pipeline's keys on. The widgets get the rest.
    pub fn read(&mut self, ui: &Ui, status: &Status, state: &mut State, has_dialog: bool) {
        let is_typing = ui.text_edit_focused() || has_dialog;
        // The question about a reload is answered with Enter, which a pipeline may bind.
        let reaches_pipeline =
            |name: &str| !is_typing && status.pending_losses.is_empty() && is_taken_by_pipeline(status, name);
        let mut kept = Vec::new();
        for event in ui.input_mut(|input| std::mem::take(&mut input.events)) {
            match event {
                egui::Event::Key { key, pressed: true, repeat, modifiers, .. }
                    if let Some(command) = command_for(key, modifiers, is_typing, status)
                        && command.is_offered(state.setting) =>
                {
                    // The status may not know yet of a stroke that has just been made, so the session decides.
                    let is_history = matches!(command, Command::Undo | Command::Redo);
                    if (!repeat || command.repeats()) && (is_history || command.is_enabled(status, state)) {
                        command.run(status, state);
                    }
                    continue;
                }
                egui::Event::Key { key, physical_key, pressed, .. } => {
                    let physical_key = physical_key.unwrap_or(key);
                    // With Shift down, `1` arrives as `!`, which no pipeline can bind.
                    let is_bindable = key_names().any(|bindable| bindable == name_of(key));
                    let name = name_of(if is_bindable { key } else { physical_key });
                    if !pressed {
                        self.release(PhysicalKey::Key(physical_key), state);
                    } else if reaches_pipeline(name) {
                        self.press(PhysicalKey::Key(physical_key), name, state);
                    }
                }
                egui::Event::ModifiersChanged(now) => {
                    for (key, name, is_down) in [
                        (PhysicalKey::Shift, "Shift", now.shift),
                        (PhysicalKey::Ctrl, "Ctrl", now.ctrl),
                        (PhysicalKey::Alt, "Alt", now.alt),
                    ] {
                        if !is_down {
                            self.release(key, state);
                        } else if reaches_pipeline(name) {
                            self.press(key, name, state);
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

    fn press(&mut self, key: PhysicalKey, name: &'static str, state: &mut State) {
        if let Entry::Vacant(entry) = self.down.entry(key) {
            entry.insert(name);
            state.requests.push(key_request(name, true));
        }
    }

    fn release(&mut self, key: PhysicalKey, state: &mut State) {
        if let Some(name) = self.down.remove(&key) {
            state.requests.push(key_request(name, false));
        }
    }
}

fn key_request(name: &str, down: bool) -> Request {
    Request::Input(Event::Key { key: name.into(), down })
}
