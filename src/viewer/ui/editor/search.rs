//! Finding and replacing in the open file.

use std::ops::Range;

use egui::text::CCursorRange;
use egui::{Id, Key, Modifiers, TextEdit, Ui};

use crate::workspace::{Document, Grouping};

#[derive(Default)]
pub struct Search {
    is_open: bool,
    wants_focus: bool,
    query: String,
    replacement: String,
}

#[derive(Default)]
pub struct Outcome {
    /// A match to select.
    pub found: Option<Range<usize>>,
    pub is_closed: bool,
}

impl Search {
    pub fn open(&mut self) {
        self.is_open = true;
        self.wants_focus = true;
    }

    /// Letter case matters only if the query has a capital.
    pub fn matches(&self, text: &str) -> Vec<Range<usize>> {
        if !self.is_open || self.query.is_empty() {
            return Vec::new();
        }
        // Only ASCII is folded, which leaves every offset as it was.
        let folded = if self.query.contains(char::is_uppercase) { text.to_owned() } else { text.to_ascii_lowercase() };
        folded.match_indices(&self.query).map(|(start, found)| start..start + found.len()).collect()
    }

    /// The first match that starts at or after `from`, going round to the top.
    fn next_match(&self, text: &str, from: usize) -> Option<Range<usize>> {
        let matches = self.matches(text);
        matches.iter().find(|found| found.start >= from).or(matches.first()).cloned()
    }

    fn previous_match(&self, text: &str, before: usize) -> Option<Range<usize>> {
        let matches = self.matches(text);
        matches.iter().rfind(|found| found.start < before).or(matches.last()).cloned()
    }

    pub fn show(&mut self, ui: &mut Ui, document: &mut Document, selection: Range<usize>) -> Outcome {
        let mut outcome = Outcome::default();
        if !self.is_open {
            return outcome;
        }
        let id = Id::unique("query");
        if std::mem::take(&mut self.wants_focus) {
            ui.memory_mut(|memory| memory.request_focus(id));
            let mut field = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
            field.cursor.set_char_range(Some(CCursorRange::select_all_str(&self.query)));
            field.store(ui.ctx(), id);
        }
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        let goes_back = has_focus && ui.input_mut(|input| input.consume_key(Modifiers::SHIFT, Key::Enter));
        let goes_on = has_focus && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
        let width = (ui.available_width() - 190.0).max(60.0);
        ui.horizontal(|ui| {
            if ui.add(TextEdit::singleline(&mut self.query).id(id).hint_text("Find").desired_width(width)).changed() {
                outcome.found = self.next_match(document.text(), selection.start);
            }
            if ui.button("↑").on_hover_text("Shift+Enter").clicked() || goes_back {
                outcome.found = self.previous_match(document.text(), selection.start);
            }
            if ui.button("↓").on_hover_text("Enter").clicked() || goes_on {
                outcome.found = self.next_match(document.text(), selection.start + 1);
            }
            outcome.is_closed = ui.button("×").on_hover_text("Esc").clicked();
            let matches = self.matches(document.text());
            let current = matches.iter().position(|found| *found == selection).map_or(0, |index| index + 1);
            ui.weak(format!("{current} of {}", matches.len()));
        });
        if !document.path().is_library() {
            ui.horizontal(|ui| {
                ui.add(TextEdit::singleline(&mut self.replacement).hint_text("Replace with").desired_width(width));
                if ui.button("Replace").clicked() {
                    outcome.found = self.replace_one(document, selection);
                }
                if ui.button("All").clicked() {
                    self.replace(document, self.matches(document.text()));
                }
            });
        }
        outcome.is_closed |= ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape));
        self.is_open = !outcome.is_closed;
        outcome
    }

    /// Replaces the selection if it is a match, and returns the next.
    fn replace_one(&self, document: &mut Document, selection: Range<usize>) -> Option<Range<usize>> {
        let mut from = selection.start;
        if self.matches(document.text()).contains(&selection) {
            self.replace(document, vec![selection]);
            from += self.replacement.len();
        }
        self.next_match(document.text(), from)
    }

    fn replace(&self, document: &mut Document, matches: Vec<Range<usize>>) {
        let mut text = document.text().to_owned();
        for range in matches.into_iter().rev() {
            text.replace_range(range, &self.replacement);
        }
        document.set_text(text, Grouping::Alone);
    }
}
