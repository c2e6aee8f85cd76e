//! The text that is being typed into, and places in it. egui counts characters, and the workspace counts bytes.

use std::any::TypeId;
use std::ops::Range;

use egui::text::CharIndex;
use egui::{TextBuffer, Ui};

use crate::source::is_word;

const INDENT: &str = "    ";

/// Text in which Tab gives spaces, and Enter keeps the indentation.
pub struct CodeBuffer {
    pub text: String,
    pub is_mutable: bool,
}

impl TextBuffer for CodeBuffer {
    fn is_mutable(&self) -> bool {
        self.is_mutable
    }

    fn as_str(&self) -> &str {
        &self.text
    }

    fn insert_text(&mut self, typed: &str, index: CharIndex) -> usize {
        if !self.is_mutable {
            return 0;
        }
        let at = byte_at(&self.text, index.0);
        let inserted = match typed {
            "\t" => INDENT.to_owned(),
            "\n" => format!("\n{}", indent_after(&self.text[..at])),
            pasted => pasted.replace("\r\n", "\n").replace('\r', "\n"),
        };
        self.text.insert_str(at, &inserted);
        inserted.chars().count()
    }

    fn delete_char_range(&mut self, range: Range<CharIndex>) {
        if self.is_mutable {
            self.text.delete_char_range(range);
        }
    }

    fn type_id(&self) -> TypeId {
        TypeId::of::<Self>()
    }
}

/// The indentation of a new line after `before`: that of its last line, and more if that opens a bracket.
fn indent_after(before: &str) -> String {
    let line = before.rsplit('\n').next().unwrap_or_default();
    let indent = &line[..line.len() - line.trim_start().len()];
    let deeper = if line.trim_end().ends_with(['(', '[', '{']) { INDENT } else { "" };
    format!("{indent}{deeper}")
}

pub fn has_typed_a_letter(ui: &Ui) -> bool {
    let is_letter = |event: &egui::Event| matches!(event, egui::Event::Text(text) if text.ends_with(is_word));
    ui.input(|input| input.events.iter().any(is_letter))
}

/// Where a character starts, or the end of the text.
pub fn byte_at(text: &str, character: usize) -> usize {
    text.char_indices().nth(character).map_or(text.len(), |(at, _)| at)
}

/// How many characters come before a byte.
pub fn char_at(text: &str, byte: usize) -> usize {
    text[..text.floor_char_boundary(byte)].chars().count()
}

/// The byte at a line and a column, both counted from 1, or the nearest that there is.
pub fn offset_of(text: &str, line: usize, column: usize) -> usize {
    let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    start + byte_at(text[start..].lines().next().unwrap_or_default(), column.saturating_sub(1))
}

/// Where the part of `after` that differs from `before` ends.
pub fn end_of_change(before: &str, after: &str) -> Option<usize> {
    if before == after {
        return None;
    }
    let same_start = before.bytes().zip(after.bytes()).take_while(|(a, b)| a == b).count();
    let rest = before.as_bytes()[same_start..].iter().rev().zip(after.as_bytes()[same_start..].iter().rev());
    Some(after.floor_char_boundary(after.len() - rest.take_while(|(a, b)| a == b).count()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_count_characters_and_stay_within_the_text() {
        let text = "é\nçaé\n";
        assert_eq!([offset_of(text, 2, 2), offset_of(text, 2, 99), offset_of(text, 99, 1)], [5, 8, 9]);
        assert_eq!([char_at(text, 5), byte_at(text, 3)], [3, 5]);
        assert_eq!([end_of_change("aéz", "aèèz"), end_of_change("aaa", "aa")], [Some(5), Some(2)]);
    }
}
