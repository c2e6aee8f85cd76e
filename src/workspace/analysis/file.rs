//! One version of a file's text, and places in it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::ron::RonOutline;
use super::symbol::Symbol;
use super::wgsl;
use crate::source::{FilePath, TextFile, is_word};
use crate::workspace::tokens::{Language, Token, TokenKind, tokenize};

/// What is worked out from its text is worked out once, when it is first needed.
pub struct File {
    pub source: Arc<TextFile>,
    code: OnceLock<Vec<Token>>,
    ron: OnceLock<RonOutline>,
    declarations: OnceLock<Vec<Arc<Symbol>>>,
    imports: OnceLock<Vec<Range<usize>>>,
}

impl File {
    pub fn new(source: TextFile) -> Self {
        Self {
            source: Arc::new(source),
            code: OnceLock::new(),
            ron: OnceLock::new(),
            declarations: OnceLock::new(),
            imports: OnceLock::new(),
        }
    }

    /// The same file with another text.
    pub fn with_text(&self, text: String) -> Self {
        Self::new(TextFile { path: self.path().clone(), identity: self.identity().clone(), text: text.into() })
    }

    pub fn path(&self) -> &FilePath {
        &self.source.path
    }

    pub fn identity(&self) -> &FilePath {
        &self.source.identity
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }

    pub fn language(&self) -> Language {
        Language::of(self.path())
    }

    pub fn place(&self, range: Range<usize>) -> Place {
        Place { file: self.source.clone(), range }
    }

    /// Its tokens, without the comments.
    pub fn code(&self) -> &[Token] {
        self.code.get_or_init(|| {
            let mut tokens = tokenize(self.text(), self.language());
            tokens.retain(|token| token.kind != TokenKind::Comment);
            tokens
        })
    }

    /// The text of a token of [`Self::code`]; empty past the end.
    pub fn token(&self, index: usize) -> &str {
        self.code().get(index).map_or("", |token| &self.text()[token.range.clone()])
    }

    /// The text of the token before that one; empty at the start.
    pub fn token_before(&self, index: usize) -> &str {
        index.checked_sub(1).map_or("", |before| self.token(before))
    }

    /// The index of the first token that ends after `offset`.
    pub fn token_from(&self, offset: usize) -> usize {
        self.code().partition_point(|token| token.range.end <= offset)
    }

    /// The word that `offset` is in, or at the end of.
    pub fn word_at(&self, offset: usize) -> Range<usize> {
        let (before, after) = self.text().split_at(offset);
        before.trim_end_matches(is_word).len()..self.text().len() - after.trim_start_matches(is_word).len()
    }

    pub fn ron(&self) -> &RonOutline {
        self.ron.get_or_init(|| RonOutline::of(self))
    }

    /// What a shader declares outside its functions.
    pub fn declarations(&self) -> &[Arc<Symbol>] {
        self.declarations.get_or_init(|| wgsl::declarations(self))
    }

    /// The path of each `#import`, without its quotes.
    pub fn imports(&self) -> &[Range<usize>] {
        self.imports.get_or_init(|| wgsl::imports(self.text()))
    }
}

/// Keeps the latest version of each file, so that one that has not changed is not outlined again.
#[derive(Default)]
pub struct FileCache(HashMap<FilePath, Arc<File>>);

impl FileCache {
    pub fn get(&mut self, source: &TextFile) -> Arc<File> {
        if let Some(known) = self.0.get(&source.path).filter(|known| known.text() == &*source.text) {
            return known.clone();
        }
        let file = Arc::new(File::new(source.clone()));
        self.0.insert(source.path.clone(), file.clone());
        file
    }
}

/// A range of bytes in one version of a file.
#[derive(Clone)]
pub struct Place {
    pub file: Arc<TextFile>,
    pub range: Range<usize>,
}

impl Place {
    pub fn text(&self) -> &str {
        &self.file.text[self.range.clone()]
    }

    /// Whether they share a byte, or start together. Both must be in the same version of their files.
    pub fn meets(&self, other: &Self) -> bool {
        let overlaps = self.range.start < other.range.end && other.range.start < self.range.end;
        (overlaps || self.range == other.range) && self.file.identity == other.file.identity
    }

    /// The same words in another version of the file, if they are still there.
    pub fn moved_to(&self, file: &Arc<TextFile>) -> Option<Self> {
        let start = if Arc::ptr_eq(&self.file, file) { self.range.start } else { self.start_in(&file.text)? };
        Some(Self { file: file.clone(), range: start..start + self.range.len() })
    }

    fn start_in(&self, new: &str) -> Option<usize> {
        let old = &*self.file.text;
        let Range { start, end } = self.range;
        // The character on each side must stay too, or a name would be found in a longer one.
        let before = old.floor_char_boundary(start.saturating_sub(1));
        let after = old.ceil_char_boundary(end + 1);
        if end == 0 || new.starts_with(&old[..after]) {
            return Some(start);
        }
        if new.ends_with(&old[before..]) {
            return Some(new.len() - (old.len() - start));
        }

        // There are changes on both sides of it. Its line, or the part on one side of it, is looked for.
        let line = line_around(old, start).start..line_around(old, end).end.max(after);
        let surroundings = [line.clone(), line.start..after, before..line.end];
        surroundings.into_iter().find_map(|around| {
            let starts = new.match_indices(&old[around.clone()]).map(|(at, _)| at + (start - around.start));
            starts.min_by_key(|found| found.abs_diff(start))
        })
    }

    /// The comment lines just above it, or else the comment at the end of its line. What does not start its line has
    /// neither.
    pub fn comment(&self) -> String {
        let text = &*self.file.text;
        let line = line_around(text, self.range.start);
        if !text[line.start..self.range.start].trim().is_empty() {
            return String::new();
        }
        let above = text[..line.start].lines().rev().map_while(|line| line.trim_start().strip_prefix("//"));
        let mut lines: Vec<_> = above.map(|line| line.trim_start_matches('/').trim()).collect();
        lines.reverse();
        if lines.is_empty()
            && let Some((code, comment)) = text[line].split_once("//")
            && code.matches('"').count() % 2 == 0
        {
            lines.push(comment.trim());
        }
        lines.join("\n")
    }
}

/// The line that `offset` is in, without its line break.
fn line_around(text: &str, offset: usize) -> Range<usize> {
    let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
    start..text[offset..].find('\n').map_or(text.len(), |length| offset + length)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Root;

    #[test]
    fn a_place_follows_its_words_through_edits() {
        let path = FilePath::new(Root::Memory, "a.wgsl");
        let old = "const A = 1;\nconst é = 2;\nconst B = 3;\n";
        let file = File::new(TextFile { path: path.clone(), identity: path, text: old.into() });
        let place = file.place(file.word_at(old.find('é').unwrap()));
        for new in ["const A = 1;\nconst é = 22;", "// ü\nconst é = 2;\nconst B = 3;\n", "\n\nconst é = 5;\n//"] {
            let moved = place.moved_to(&file.with_text(new.into()).source).unwrap();
            assert_eq!(Some(moved.range.start), new.find('é'));
        }
        for new in ["const A = 1;\nconst éé = 2;\nconst B = 3;\n", "const A = 1;\nconst B = 3;\n", ""] {
            assert!(place.moved_to(&file.with_text(new.into()).source).is_none(), "{new}");
        }
    }
}
