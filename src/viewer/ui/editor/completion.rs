//! The list of words that is offered at the cursor.

use std::ops::Range;

use egui::{Align2, Area, Button, Frame, Id, Key, Modifiers, Order, Rect, RichText, Ui};

use crate::Pipeline;
use crate::workspace::completion::{candidates, matching, word_start};
use crate::workspace::{Document, Grouping};

const MOST_SHOWN: usize = 10;
/// About the height of a full list.
const LIST_HEIGHT: f32 = 230.0;

#[derive(Default)]
pub struct Completion {
    /// The bytes of the word that is being completed.
    word: Option<Range<usize>>,
    /// All that could stand where the word starts. It is worked out once for each word.
    candidates: Vec<String>,
    /// Those that fit what has been typed.
    offers: Vec<String>,
    selected: usize,
    /// Whether the user has asked for the list or moved in it. Only then does Enter take an offer.
    is_wanted: bool,
    is_hovered: bool,
    is_clicked: bool,
}

impl Completion {
    pub fn is_open(&self) -> bool {
        !self.offers.is_empty()
    }

    pub fn close(&mut self) {
        *self = Self::default();
    }

    /// Takes its keys before the text field sees them. If an offer is taken, returns where the cursor belongs.
    pub fn take_input(&mut self, ui: &mut Ui, document: &mut Document, is_typing: bool) -> Option<usize> {
        if !is_typing && !self.is_hovered {
            self.close();
        }
        if !self.is_open() {
            return None;
        }
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        for (key, step) in [(Key::ArrowDown, 1), (Key::ArrowUp, self.offers.len() - 1)] {
            if pressed(key) {
                self.selected = (self.selected + step) % self.offers.len();
                self.is_wanted = true;
            }
        }
        if pressed(Key::Escape) {
            self.close();
            return None;
        }
        if !(self.is_clicked || pressed(Key::Tab) || (self.is_wanted && pressed(Key::Enter))) {
            return None;
        }
        let Self { word, offers, selected, .. } = std::mem::take(self);
        let word = word?;
        let before = document.text().get(..word.start)?;
        let after = document.text().get(word.end..)?;
        // A field's name comes with its colon, which may be there already.
        let offer = if after.starts_with(':') { offers[selected].trim_end_matches(": ") } else { &offers[selected] };
        document.set_text(format!("{before}{offer}{after}"), Grouping::Continuous);
        Some(word.start + offer.len())
    }

    /// Follows the cursor. The list opens when a letter has been typed, or when it is asked for.
    pub fn update(
        &mut self,
        document: &Document,
        selection: Range<usize>,
        pipeline: Option<&Pipeline>,
        has_typed: bool,
        is_asked: bool,
    ) {
        let text = document.text();
        let cursor = text.floor_char_boundary(selection.end);
        let word = word_start(text, cursor)..cursor;
        let is_same_word = self.word.as_ref().is_some_and(|last| last.start == word.start);
        if !is_same_word || !selection.is_empty() || (word.is_empty() && !self.is_wanted) {
            self.close();
        }
        let is_number = text[word.clone()].starts_with(|first: char| first.is_ascii_digit());
        let opens = is_asked || (has_typed && !word.is_empty() && !is_number);
        if self.word.is_none() {
            if !opens {
                return;
            }
            self.candidates = candidates(document.path(), text, word.start, pipeline);
        }
        self.is_wanted |= is_asked;
        if self.word.as_ref() != Some(&word) {
            let typed = &text[word.clone()];
            self.offers = matching(&self.candidates, typed).into_iter().cloned().collect();
            if self.offers == [typed] {
                self.offers.clear();
            }
            self.selected = 0;
            self.word = Some(word);
        }
    }

    pub fn show(&mut self, ui: &Ui, cursor: Rect) {
        if !self.is_open() {
            return;
        }
        let first = self.selected.saturating_sub(MOST_SHOWN - 1);
        let has_room_below = cursor.bottom() + LIST_HEIGHT < ui.ctx().content_rect().bottom();
        let (pivot, corner) = if has_room_below {
            (Align2::LEFT_TOP, cursor.left_bottom())
        } else {
            (Align2::LEFT_BOTTOM, cursor.left_top())
        };
        let area =
            Area::new(Id::unique("completions")).order(Order::Foreground).pivot(pivot).fixed_pos(corner).fade_in(false);
        let list = area.show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).inner_margin(3).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                for (index, offer) in self.offers.iter().enumerate().skip(first).take(MOST_SHOWN) {
                    if ui.add(Button::selectable(index == self.selected, RichText::new(offer).monospace())).clicked() {
                        self.selected = index;
                        self.is_clicked = true;
                    }
                }
                let more = self.offers.len().saturating_sub(first + MOST_SHOWN);
                ui.small(if more > 0 { format!("Tab takes it; {more} more") } else { "Tab takes it".into() });
            });
        });
        self.is_hovered = list.response.contains_pointer();
    }
}
