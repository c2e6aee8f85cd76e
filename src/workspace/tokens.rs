//! Splits RON or WGSL into tokens, for colouring and completion. Unlike the parsers, it takes any text.

use std::ops::Range;
use std::sync::LazyLock;

use crate::source::{FilePath, is_word};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Ron,
    Wgsl,
}

impl Language {
    pub fn of(path: &FilePath) -> Self {
        let is_ron = path.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"));
        if is_ron { Self::Ron } else { Self::Wgsl }
    }

    fn is_keyword(self, word: &str) -> bool {
        static IN_WGSL: LazyLock<Vec<&str>> = LazyLock::new(|| {
            let mut keywords: Vec<_> = WGSL_KEYWORDS.split_whitespace().collect();
            keywords.sort_unstable();
            keywords
        });
        match self {
            Self::Ron => matches!(word, "true" | "false" | "None" | "Some"),
            Self::Wgsl => IN_WGSL.binary_search(&word).is_ok(),
        }
    }
}

pub const WGSL_KEYWORDS: &str = "alias break case const const_assert continue continuing default diagnostic discard \
    else enable false fn for if let loop override requires return struct switch true var while function private \
    workgroup uniform storage read write read_write";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenKind {
    Comment,
    String,
    Number,
    Keyword,
    Type,
    /// A name before `(` in WGSL.
    Function,
    /// A name before `:` in RON.
    Field,
    /// `@name` or `#name`.
    Attribute,
    Name,
    Symbol,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub kind: TokenKind,
    pub range: Range<usize>,
}

/// Every token, in order. Only white space lies between them.
pub fn tokenize(text: &str, language: Language) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let (kind, length) = next_token(rest, first, language);
        let start = text.len() - rest.len();
        tokens.push(Token { kind, range: start..start + length });
        rest = rest[length..].trim_start();
    }
    tokens
}

/// The kind and the length of the token that `text` starts with.
fn next_token(text: &str, first: char, language: Language) -> (TokenKind, usize) {
    if text.starts_with("//") {
        return (TokenKind::Comment, text.find('\n').unwrap_or(text.len()));
    }
    if text.starts_with("/*") {
        return (TokenKind::Comment, block_comment_length(text));
    }
    if let Some(length) = raw_string_length(text) {
        return (TokenKind::String, length);
    }
    match first {
        '"' => (TokenKind::String, string_length(text)),
        '@' | '#' => (TokenKind::Attribute, 1 + word_length(&text[1..])),
        '0'..='9' => (TokenKind::Number, text.find(|next| !is_word(next) && next != '.').unwrap_or(text.len())),
        _ if is_word(first) => {
            let (word, after) = text.split_at(word_length(text));
            (word_kind(word, after.trim_start(), language), word.len())
        }
        _ => (TokenKind::Symbol, first.len_utf8()),
    }
}

fn word_kind(word: &str, after: &str, language: Language) -> TokenKind {
    let is_capitalised = word.starts_with(char::is_uppercase);
    match language {
        Language::Ron if after.starts_with(':') => TokenKind::Field,
        _ if language.is_keyword(word) => TokenKind::Keyword,
        Language::Ron if is_capitalised => TokenKind::Type,
        Language::Wgsl if is_wgsl_type(word) || (is_capitalised && word.contains(char::is_lowercase)) => {
            TokenKind::Type
        }
        Language::Wgsl if after.starts_with('(') => TokenKind::Function,
        _ => TokenKind::Name,
    }
}

fn is_wgsl_type(word: &str) -> bool {
    let is_sized = |prefix| word.strip_prefix(prefix).is_some_and(|rest: &str| rest.starts_with(['2', '3', '4']));
    matches!(word, "bool" | "f16" | "f32" | "i32" | "u32" | "array" | "atomic" | "ptr" | "sampler")
        || word.starts_with("texture_")
        || is_sized("vec")
        || is_sized("mat")
}

fn word_length(text: &str) -> usize {
    text.find(|next| !is_word(next)).unwrap_or(text.len())
}

/// Block comments nest in both languages.
fn block_comment_length(text: &str) -> usize {
    let mut depth = 0;
    let mut at = 0;
    while let Some(pair) = text.as_bytes().get(at..at + 2) {
        match pair {
            b"/*" => depth += 1,
            b"*/" => depth -= 1,
            _ => {
                at += 1;
                continue;
            }
        }
        at += 2;
        if depth == 0 {
            return at;
        }
    }
    text.len()
}

/// A string whose closing quote has not been typed yet ends with its line, before the brackets that close there.
/// Otherwise it would turn the rest of the file inside out.
fn string_length(text: &str) -> usize {
    if let Some(length) = closed_string_length(text) {
        let after = text[length..].trim_start();
        let ends_value = after.is_empty() || after.starts_with([',', ':', ')', ']', '}', '/']);
        if ends_value || !text[..length].contains('\n') {
            return length;
        }
    }
    text.lines().next().unwrap_or(text).trim_end_matches([' ', ',', ')', ']', '}']).len()
}

fn closed_string_length(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    for (at, letter) in text.char_indices().skip(1) {
        if letter == '"' && !is_escaped {
            return Some(at + 1);
        }
        is_escaped = letter == '\\' && !is_escaped;
    }
    None
}

fn raw_string_length(text: &str) -> Option<usize> {
    let after_r = text.strip_prefix('r')?;
    let inside = after_r.trim_start_matches('#').strip_prefix('"')?;
    let closing = format!("\"{}", "#".repeat(after_r.len() - inside.len() - 1));
    let length_inside = inside.find(&closing).map_or(inside.len(), |at| at + closing.len());
    Some(text.len() - inside.len() + length_inside)
}

#[cfg(test)]
mod tests {
    use super::TokenKind::*;
    use super::{Language, TokenKind, tokenize};

    fn tokens(text: &str, language: Language) -> Vec<(TokenKind, &str)> {
        let all = tokenize(text, language).into_iter().map(|token| (token.kind, &text[token.range]));
        all.filter(|(kind, _)| *kind != Symbol).collect()
    }

    #[test]
    fn an_unclosed_string_ends_with_its_line() {
        assert_eq!(
            tokens("(a: \"open),\nb: \"two\nlines\")", Language::Ron),
            [(Field, "a"), (String, "\"open"), (Field, "b"), (String, "\"two\nlines\"")]
        );
    }

    #[test]
    fn ron_and_wgsl_are_told_apart() {
        assert_eq!(
            tokens(r##"Clear(name: "a\"//", on: true, x: r#"""#) /* /* é */ */ 1.5 "open"##, Language::Ron),
            [
                (Type, "Clear"),
                (Field, "name"),
                (String, r#""a\"//""#),
                (Field, "on"),
                (Keyword, "true"),
                (Field, "x"),
                (String, r##"r#"""#"##),
                (Comment, "/* /* é */ */"),
                (Number, "1.5"),
                (String, "\"open"),
            ]
        );
        assert_eq!(
            tokens("@compute fn f(p: vec2i) { MAX } // end", Language::Wgsl),
            [
                (Attribute, "@compute"),
                (Keyword, "fn"),
                (Function, "f"),
                (Name, "p"),
                (Type, "vec2i"),
                (Name, "MAX"),
                (Comment, "// end"),
            ]
        );
    }
}
