//! Byte offsets to the protocol's positions, whose columns count UTF-16 units, and back.
//!
//! Texts here have `\n` for every line end and no byte-order mark, as the loader's have.

use lsp_types::{Position, Range};

pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    /// Whether the editor's text has a byte-order mark, which takes a column of its first line.
    has_mark: bool,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str, has_mark: bool) -> Self {
        let starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { text, starts, has_mark }
    }

    fn first_column(&self, line: usize) -> usize {
        usize::from(line == 0 && self.has_mark)
    }

    /// The start and the text of a line. Past the last, an empty one at the end.
    fn line(&self, line: usize) -> (usize, &str) {
        let start = self.starts.get(line).copied().unwrap_or(self.text.len());
        (start, self.text[start..].split('\n').next().unwrap_or_default())
    }

    /// A position past the end of its line means that end, and one inside a character means its start.
    pub fn offset(&self, position: Position) -> usize {
        let (start, text) = self.line(position.line as usize);
        let mut column = self.first_column(position.line as usize);
        for (at, letter) in text.char_indices() {
            column += letter.len_utf16();
            if column > position.character as usize {
                return start + at;
            }
        }
        start + text.len()
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let before = &self.text[self.starts[line]..self.text.floor_char_boundary(offset)];
        Position { line: line as u32, character: (self.first_column(line) + before.encode_utf16().count()) as u32 }
    }

    pub fn range(&self, range: std::ops::Range<usize>) -> Range {
        Range { start: self.position(range.start), end: self.position(range.end) }
    }

    /// For a line and a column as diagnostics have them, which count characters from 1.
    pub fn offset_of_character(&self, line: usize, column: usize) -> usize {
        let (start, text) = self.line(line.saturating_sub(1));
        start + text.char_indices().nth(column.saturating_sub(1)).map_or(text.len(), |(at, _)| at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf16_units_and_the_mark() {
        let text = "é🐜a\n🐜b";
        let lines = Lines::new(text, true);
        for (letter, line, character) in [('é', 0, 1), ('a', 0, 4), ('b', 1, 2)] {
            let offset = text.find(letter).unwrap();
            assert_eq!(lines.position(offset), Position { line, character });
            assert_eq!(lines.offset(Position { line, character }), offset);
        }
        assert_eq!(lines.offset(Position { line: 0, character: 3 }), "é".len());
        assert_eq!(lines.offset(Position { line: 0, character: 99 }), "é🐜a".len());
        assert_eq!(lines.offset(Position { line: 99, character: 0 }), text.len());
    }
}
