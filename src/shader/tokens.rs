//! WGSL's tokens, for what must be known before naga parses a shader, or what its IR does not keep.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Word,
    Number,
    /// In double quotes, as the path of an `#import` is.
    Quoted,
    /// `(`, `[`, `{`, or the `<` of a template list.
    Open,
    Close,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }
}

/// Longer ones come before their own beginnings.
const LONG_SYMBOLS: [&str; 21] = [
    "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "->", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=",
];

/// Everything but blanks and comments. What is not WGSL becomes symbols, for naga to report.
pub fn tokenize(text: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut templates = Templates::default();
    let mut rest = skip_blanks(text);
    while let Some(first) = rest.chars().next() {
        let (kind, length) = match first {
            '>' if templates.close(&mut tokens) => (Kind::Close, 1),
            '(' | '[' | '{' => (Kind::Open, 1),
            ')' | ']' | '}' => (Kind::Close, 1),
            '"' => quoted_length(rest).map_or((Kind::Symbol, 1), |length| (Kind::Quoted, length)),
            // Only a comment that never ends is left.
            '/' if rest.starts_with("/*") => (Kind::Symbol, rest.len()),
            _ if rest.strip_prefix('.').unwrap_or(rest).starts_with(|it: char| it.is_ascii_digit()) => {
                (Kind::Number, number_length(rest))
            }
            _ if is_word_part(first) => (Kind::Word, rest.find(|it| !is_word_part(it)).unwrap_or(rest.len())),
            _ if !rest[1..].starts_with(['<', '>', '=', '&', '|', '+', '-']) => (Kind::Symbol, 1),
            _ => (Kind::Symbol, LONG_SYMBOLS.iter().find(|it| rest.starts_with(**it)).map_or(1, |it| it.len())),
        };
        let token = Token { kind, text: &rest[..length], start: text.len() - rest.len() };
        templates.note(token, &tokens);
        tokens.push(token);
        rest = skip_blanks(&rest[length..]);
    }
    tokens
}

/// How many tokens the bracket at the start spans, with the one that closes it. All of them if none does.
pub fn bracket_length(tokens: &[Token]) -> usize {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            Kind::Open => depth += 1,
            Kind::Close if depth <= 1 => return index + 1,
            Kind::Close => depth -= 1,
            _ => {}
        }
    }
    tokens.len()
}

/// The text of the token at `index`, or nothing past the end.
pub fn text_at<'a>(tokens: &[Token<'a>], index: usize) -> &'a str {
    tokens.get(index).map_or("", |token| token.text)
}

/// Tells the brackets of `array<u32, 4>` from comparisons, by WGSL's template list discovery.
#[derive(Default)]
struct Templates {
    /// The index and the depth of each `<` that may yet be closed.
    candidates: Vec<(usize, usize)>,
    /// How many round and square brackets are open.
    depth: usize,
}

impl Templates {
    /// Whether a `>` that comes next closes a template list.
    fn close(&mut self, tokens: &mut [Token]) -> bool {
        let Some((index, _)) = self.candidates.pop_if(|(_, depth)| *depth == self.depth) else { return false };
        tokens[index].kind = Kind::Open;
        true
    }

    fn note(&mut self, token: Token, earlier: &[Token]) {
        match token.text {
            "<" if earlier.last().is_some_and(|last| last.kind == Kind::Word) => {
                self.candidates.push((earlier.len(), self.depth));
            }
            "(" | "[" => self.depth += 1,
            ")" | "]" => {
                self.drop_candidates();
                self.depth = self.depth.saturating_sub(1);
            }
            "&&" | "||" => self.drop_candidates(),
            ";" | "{" | ":" | "=" => *self = Self::default(),
            _ => {}
        }
    }

    fn drop_candidates(&mut self) {
        while self.candidates.pop_if(|(_, depth)| *depth >= self.depth).is_some() {}
    }
}

fn is_line_break(letter: char) -> bool {
    matches!(letter, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_blank(letter: char) -> bool {
    is_line_break(letter) || matches!(letter, ' ' | '\t' | '\u{200e}' | '\u{200f}')
}

/// naga decides which letters beyond ASCII a name may have.
fn is_word_part(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || (!letter.is_ascii() && !is_blank(letter))
}

fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(is_blank);
        if text.starts_with("//") {
            text = text.trim_start_matches(|letter| !is_line_break(letter));
        } else if let Some(length) = block_comment_length(text) {
            text = &text[length..];
        } else {
            return text;
        }
    }
}

fn block_comment_length(text: &str) -> Option<usize> {
    if !text.starts_with("/*") {
        return None;
    }
    let mut depth = 1;
    let mut length = 2;
    while depth > 0 {
        match text.as_bytes().get(length..length + 2)? {
            b"/*" => depth += 1,
            b"*/" => depth -= 1,
            _ => {
                length += 1;
                continue;
            }
        }
        length += 2;
    }
    Some(length)
}

fn quoted_length(text: &str) -> Option<usize> {
    let end = 1 + text[1..].find(['"', '\n'])?;
    text[end..].starts_with('"').then_some(end + 1)
}

fn number_length(text: &str) -> usize {
    let is_hex = text.starts_with("0x") || text.starts_with("0X");
    let exponent = if is_hex { b'p' } else { b'e' };
    let bytes = text.as_bytes();
    let belongs = |at: usize| match bytes[at] {
        b'+' | b'-' => bytes[at - 1].to_ascii_lowercase() == exponent,
        other => other.is_ascii_alphanumeric() || other == b'.',
    };
    (1..bytes.len()).find(|&at| !belongs(at)).unwrap_or(bytes.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spaced(text: &str) -> String {
        let show = |token: &Token| match (token.kind, token.text) {
            (Kind::Open, "<") => "«".to_owned(),
            (Kind::Close, ">") => "»".to_owned(),
            (_, text) => text.to_owned(),
        };
        tokenize(text).iter().map(show).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn comments_nest_and_do_not_start_inside_quotes() {
        assert_eq!(spaced("a /* b /* c */ d */ e // f\u{2028}g \"h//i\" /* j"), "a e g \"h//i\" /* j");
    }

    #[test]
    fn numbers_keep_their_exponents() {
        assert_eq!(spaced("1e-3+.5f-0x1e-0x1p+2 v.x"), "1e-3 + .5f - 0x1e - 0x1p+2 v . x");
    }

    #[test]
    fn templates_are_told_from_comparisons() {
        assert_eq!(spaced("x:array<vec2<u32>>=a>>b;"), "x : array « vec2 « u32 » » = a >> b ;");
        assert_eq!(spaced("a<b&&c>d; f(a<b)>=c"), "a < b && c > d ; f ( a < b ) >= c");
    }
}
