//! Splits RON into tokens. It accepts any text, since it is used on files that are not valid.

use std::ops::Range;

use crate::source::is_word;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    /// A name or a number.
    Word,
    /// A string or a character.
    Quoted,
    /// Any other single character, such as a bracket or a comma.
    Sign(char),
    /// The start of a string that never ends.
    OpenString,
    /// The start of a comment that never ends.
    OpenComment,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub range: Range<usize>,
}

/// Leaves out white space, comments and attributes.
pub fn tokens(text: &str) -> impl Iterator<Item = Token> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = text[at..].trim_start_matches(is_space);
            let start = text.len() - rest.len();
            let (kind, length) = next_piece(rest)?;
            at = start + length;
            if let Some(kind) = kind {
                return Some(Token { kind, range: start..at });
            }
        }
    })
}

fn is_space(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{200e}' | '\u{200f}')
}

/// The kind and length of what `rest` starts with. A comment or an attribute has no kind.
fn next_piece(rest: &str) -> Option<(Option<TokenKind>, usize)> {
    let first = rest.chars().next()?;
    if rest.starts_with("//") {
        return Some((None, rest.find('\n').unwrap_or(rest.len())));
    }
    if rest.starts_with("/*") {
        return Some(comment_length(rest).map_or((Some(TokenKind::OpenComment), rest.len()), |length| (None, length)));
    }
    if rest.strip_prefix('#').is_some_and(|after| after.trim_start().starts_with('!')) {
        return Some((None, rest.find(']').map_or(rest.len(), |end| end + 1)));
    }
    let after_prefix = rest.strip_prefix('b').unwrap_or(rest);
    let is_raw = after_prefix.strip_prefix('r').is_some_and(|raw| raw.trim_start_matches('#').starts_with('"'));
    let (kind, length) = if is_raw || after_prefix.starts_with(['"', '\'']) {
        let length = if is_raw { raw_string_length(after_prefix) } else { string_length(after_prefix) };
        match length {
            Some(length) => (TokenKind::Quoted, rest.len() - after_prefix.len() + length),
            None => (TokenKind::OpenString, rest.len()),
        }
    } else if is_word(first) || matches!(first, '+' | '-' | '.') {
        (TokenKind::Word, word_length(rest))
    } else {
        (TokenKind::Sign(first), first.len_utf8())
    };
    Some((Some(kind), length))
}

/// Block comments nest.
fn comment_length(rest: &str) -> Option<usize> {
    let mut depth = 0;
    let mut at = 0;
    loop {
        match rest.as_bytes().get(at..at + 2)? {
            b"/*" => depth += 1,
            b"*/" => depth -= 1,
            _ => {
                at += 1;
                continue;
            }
        }
        at += 2;
        if depth == 0 {
            return Some(at);
        }
    }
}

fn string_length(rest: &str) -> Option<usize> {
    let mut letters = rest.char_indices();
    let (_, mark) = letters.next()?;
    while let Some((at, letter)) = letters.next() {
        if letter == '\\' {
            letters.next();
        } else if letter == mark {
            return Some(at + 1);
        }
    }
    None
}

fn raw_string_length(rest: &str) -> Option<usize> {
    let quote = rest.find('"')?;
    let ending = format!("\"{}", &rest[1..quote]);
    Some(quote + 1 + rest[quote + 1..].find(&ending)? + ending.len())
}

/// Takes in the signs of `1e-5`, `0..=9` and `r#a.b-c`.
fn word_length(rest: &str) -> usize {
    let goes_on = |at: usize, letter: char| match letter {
        '+' | '-' | '.' => true,
        '#' => &rest[..at] == "r",
        '=' => rest[..at].ends_with(".."),
        _ => is_word(letter),
    };
    rest.char_indices().find(|&(at, letter)| !goes_on(at, letter)).map_or(rest.len(), |(at, _)| at)
}
