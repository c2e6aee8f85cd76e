//! The editor for the pipeline's files.

mod completion;
mod files;
mod highlight;
mod search;
mod text;

use std::ops::Range;
use std::time::Duration;

use completion::Completion;
use egui::text::{CCursor, CCursorRange};
use egui::text_edit::TextEditOutput;
use egui::{
    Align, Button, EventFilter, FontId, Frame, Id, Key, Layout, Margin, Modifiers, Panel, ScrollArea, TextBuffer,
    TextEdit, Ui,
};
use files::FilePicker;
use highlight::Highlighter;
use search::Search;
use text::{CodeBuffer, byte_at, char_at};

use super::state::{EditorCommand, FileCommand, State};
use super::{messages, theme};
use crate::source::FilePath;
use crate::viewer::protocol::Status;
use crate::workspace::tokens::Language;
use crate::workspace::{Document, Grouping};

/// Typed text is run once there has been a pause this long.
const TYPING_PAUSE: Duration = Duration::from_millis(500);
const FONT: FontId = FontId::monospace(12.0);
/// The room for line numbers.
const GUTTER: i8 = 40;

pub struct Editor {
    /// `None` is the main file.
    path: Option<FilePath>,
    /// Whether text is run as it is typed, and not only when it is saved.
    is_live: bool,
    /// The bytes that are selected, which are none for a plain cursor.
    selection: Range<usize>,
    /// Whether `selection` has been set here, so that the text field must take it and scroll to it.
    selection_is_new: bool,
    wants_focus: bool,
    picker: Option<FilePicker>,
    search: Search,
    completion: Completion,
    highlighter: Highlighter,
}

impl Default for Editor {
    fn default() -> Self {
        Self {
            path: None,
            is_live: true,
            selection: 0..0,
            selection_is_new: false,
            wants_focus: false,
            picker: None,
            search: Search::default(),
            completion: Completion::default(),
            highlighter: Highlighter::default(),
        }
    }
}

impl Editor {
    pub fn show(&mut self, ui: &mut Ui, status: &Status, state: &mut State) {
        if let Some(command) = state.editor_command.take() {
            self.obey(command, state);
        }
        let path = self.path.clone().unwrap_or_else(|| state.workspace.main().clone());
        self.header(ui, &path, state);
        if let Some(picker) = &mut self.picker {
            match picker.show(ui, &status.sources, state) {
                files::Outcome::Undecided => return,
                files::Outcome::Cancelled => {}
                files::Outcome::Picked(path) => {
                    self.path = Some(path);
                    self.selection = 0..0;
                }
            }
            self.obey(EditorCommand::Focus, state);
            return ui.request_repaint();
        }
        if !status.diagnostics().is_empty() {
            let frame = Frame::new().inner_margin(Margin::symmetric(0, 6));
            let panel = Panel::bottom("diagnostics").frame(frame).resizable(true).default_size(130.0);
            panel.max_size(ui.available_height() * 0.6).show(ui, |ui| {
                let area = ScrollArea::both().auto_shrink(false);
                area.show(ui, |ui| messages::diagnostics(ui, status.diagnostics(), &status.sources, state));
            });
        }
        let document = match state.workspace.open(&path) {
            Ok(document) => document,
            Err(error) => {
                ui.colored_label(theme::BAD, error.to_string());
                return;
            }
        };
        let before = document.text().to_owned();
        self.show_search(ui, document);
        let runs_now = self.show_text(ui, document, status);
        let is_changed = document.text() != before;
        if runs_now {
            state.apply_after(Duration::ZERO);
        } else if is_changed && self.is_live {
            state.apply_after(TYPING_PAUSE);
        }
    }

    fn obey(&mut self, command: EditorCommand, state: &mut State) {
        self.picker = None;
        self.completion.close();
        match command {
            EditorCommand::GoTo { path, line, column } => {
                if let Ok(document) = state.workspace.open(&path) {
                    let offset = text::offset_of(document.text(), line, column);
                    self.select(offset..offset);
                }
                self.path = Some(path);
                self.wants_focus = true;
            }
            EditorCommand::Focus => self.wants_focus = true,
            EditorCommand::PickFile => self.picker = Some(FilePicker::default()),
            EditorCommand::Find => self.search.open(),
        }
    }

    fn select(&mut self, range: Range<usize>) {
        self.selection = range;
        self.selection_is_new = true;
    }

    fn header(&mut self, ui: &mut Ui, path: &FilePath, state: &mut State) {
        let mark = if state.workspace.modified().any(|document| document.path() == path) { "*" } else { "" };
        let mode = if path.is_library() { " (read only)" } else { "" };
        let name = format!("{}{mark}{mode} ▾", files::label(path, &state.workspace));
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.add_enabled(state.workspace.modified().next().is_some(), Button::new("Save")).clicked() {
                    state.file_command = Some(FileCommand::Save);
                }
                let live = ui.checkbox(&mut self.is_live, "Live");
                if live.on_hover_text("Run the text as you type. Otherwise Ctrl+Enter or saving does").changed()
                    && self.is_live
                {
                    state.apply_after(Duration::ZERO);
                }
                if ui.button("Find").clicked() {
                    self.obey(EditorCommand::Find, state);
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    if ui
                        .add(Button::new(theme::heading(&name)).truncate())
                        .on_hover_text("Pick or make a file")
                        .clicked()
                    {
                        self.obey(
                            if self.picker.is_some() { EditorCommand::Focus } else { EditorCommand::PickFile },
                            state,
                        );
                    }
                });
            });
        });
    }

    fn show_search(&mut self, ui: &mut Ui, document: &mut Document) {
        let outcome = self.search.show(ui, document, self.selection.clone());
        if let Some(found) = outcome.found {
            self.select(found);
        }
        if outcome.is_closed {
            // A text field drops its selection while it lacks the focus, so the match is selected again.
            self.selection_is_new = true;
            self.wants_focus = true;
        }
    }

    /// Says whether the user has asked for the text to be run now.
    fn show_text(&mut self, ui: &mut Ui, document: &mut Document, status: &Status) -> bool {
        let id = Id::unique(("code", document.path()));
        if std::mem::take(&mut self.wants_focus) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let is_typing = ui.memory(|memory| memory.has_focus(id)) && !document.path().is_library();
        let runs_now = is_typing && ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::Enter));
        let asks_completion = is_typing && ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::Space));
        if is_typing {
            self.step_through_history(ui, document);
        }
        if let Some(cursor) = self.completion.take_input(ui, document, is_typing) {
            self.select(cursor..cursor);
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let scrolls = std::mem::take(&mut self.selection_is_new);
        if scrolls {
            let [start, end] =
                [self.selection.start, self.selection.end].map(|at| CCursor::new(char_at(document.text(), at)));
            let mut field = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
            field.cursor.set_char_range(Some(CCursorRange::two(start, end)));
            field.store(ui.ctx(), id);
        }

        Frame::new().fill(theme::BACKDROP).corner_radius(4).show(ui, |ui| {
            ScrollArea::vertical().id_salt(document.path()).auto_shrink(false).animated(false).show(ui, |ui| {
                let output = self.text_field(ui, id, document);
                let text = document.text();
                if let Some(range) = output.cursor_range {
                    let characters = range.as_sorted_char_range();
                    self.selection = byte_at(text, characters.start.0)..byte_at(text, characters.end.0);
                }
                let cursor = highlight::rect_at(&output, char_at(text, self.selection.end));
                if scrolls && !ui.clip_rect().contains_rect(cursor) {
                    ui.scroll_to_rect(cursor, Some(Align::Center));
                }
                highlight::paint_matches(ui, &output, text, &self.search.matches(text), &self.selection);
                highlight::paint_margin(ui, &output, text, &document.path().to_string(), status.diagnostics());
                let pipeline = status.run.as_ref().map(|run| &run.pipeline);
                let has_typed = output.response.changed() && text::has_typed_a_letter(ui);
                self.completion.update(document, self.selection.clone(), pipeline, has_typed, asks_completion);
                self.completion.show(ui, cursor);
            });
        });
        runs_now
    }

    fn text_field(&mut self, ui: &mut Ui, id: Id, document: &mut Document) -> TextEditOutput {
        let language = Language::of(document.path());
        let mut buffer = CodeBuffer { text: document.text().into(), is_mutable: !document.path().is_library() };
        let mut layouter =
            |ui: &Ui, text: &dyn TextBuffer, width: f32| self.highlighter.lay_out(ui, text.as_str(), language, width);
        // Escape closes the list of completions first, and leaves the text only after that.
        let filter = EventFilter {
            tab: true,
            horizontal_arrows: true,
            vertical_arrows: true,
            escape: self.completion.is_open(),
        };
        let output = TextEdit::multiline(&mut buffer)
            .id(id)
            .font(FONT)
            .cursor_at_end(false)
            .event_filter(filter)
            .frame(Frame::new().inner_margin(Margin { left: GUTTER, right: 10, top: 4, bottom: 4 }))
            .desired_width(f32::INFINITY)
            .min_size(ui.available_size())
            .layouter(&mut layouter)
            .show(ui);
        document.set_text(buffer.text, Grouping::Continuous);
        output
    }

    /// The document's own history is used, and not the text field's, since forms and drags add to it too.
    fn step_through_history(&mut self, ui: &mut Ui, document: &mut Document) {
        let presses = |modifiers, key| ui.input_mut(|input| input.count_and_consume_key(modifiers, key));
        let redos = presses(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z) + presses(Modifiers::COMMAND, Key::Y);
        let undos = presses(Modifiers::COMMAND, Key::Z);
        if undos + redos == 0 {
            return;
        }
        let before = document.text().to_owned();
        for _ in 0..undos {
            document.undo();
        }
        for _ in 0..redos {
            document.redo();
        }
        if let Some(cursor) = text::end_of_change(&before, document.text()) {
            self.select(cursor..cursor);
        }
    }
}
