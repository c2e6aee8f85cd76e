//! `enable`, `requires` and `diagnostic`, in whichever of a shader's files they stand.

use std::ops::Range;

use super::browser;
use super::debug::Rule;
use super::tokens::{Kind, Token, bracket_length, text_at};
use crate::diagnostic::Problems;
use crate::source::{FileId, Span};

/// Extensions whose features work, but whose names naga refuses.
const IMPLIED: [(&str, &str); 6] = [
    ("enable", "subgroups"),
    ("requires", "subgroup_id"),
    ("requires", "subgroup_uniformity"),
    ("requires", "texture_and_sampler_let"),
    ("requires", "texture_formats_tier1"),
    ("requires", "unrestricted_pointer_parameters"),
];

/// What the directives say that naga does not keep.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Directives {
    pub enables_subgroups: bool,
    /// Each comes after those whose scope holds its own.
    filters: Vec<Filter>,
}

/// A `diagnostic` directive or attribute.
#[derive(Clone, Debug, PartialEq)]
struct Filter {
    rule: String,
    is_error: bool,
    /// The function or statement that it applies to. `None` is the whole shader.
    scope: Option<Span>,
}

impl Directives {
    /// Whether breaking `rule` at `place` is an error, as it is unless a `diagnostic` says otherwise.
    pub fn enforces(&self, rule: &str, place: Span) -> bool {
        let holds = |scope: Span| scope.file == place.file && (scope.start..scope.end).contains(&place.start);
        let filters = || self.filters.iter().rev().filter(|filter| filter.rule == rule);
        let innermost = filters().find(|filter| filter.scope.is_some_and(holds));
        let shader_wide = filters().find(|filter| filter.scope.is_none());
        innermost.or(shader_wide).is_none_or(|filter| filter.is_error)
    }

    /// Takes note of a directive, up to and with its `;`. Returns those of its tokens that naga is to see.
    pub fn add_directive<'a>(&mut self, directive: &[Token<'a>]) -> Vec<Token<'a>> {
        let keyword = directive[0].text;
        if keyword == "diagnostic" {
            if let Some(filter) = Filter::read(&directive[1..directive.len() - 1], None) {
                self.filters.push(filter);
            }
            return directive.to_vec();
        }
        let mut kept = Vec::new();
        let mut tokens = directive.iter().peekable();
        while let Some(token) = tokens.next() {
            if IMPLIED.contains(&(keyword, token.text)) {
                self.enables_subgroups |= token.text == "subgroups";
                tokens.next_if(|next| next.text == ",");
            } else {
                kept.push(*token);
            }
        }
        let has_names = kept.len() > 2;
        if has_names { kept } else { Vec::new() }
    }

    /// Takes note of the `@diagnostic(…)` that `tokens` start with, and returns its length if it is well formed.
    pub fn add_attribute(&mut self, file: FileId, tokens: &[Token]) -> Option<usize> {
        let length = 2 + bracket_length(&tokens[2..]);
        let Range { start, end } = statement_range(tokens);
        self.filters.push(Filter::read(&tokens[2..length], Some(Span { file, start, end }))?);
        Some(length)
    }
}

impl Filter {
    /// Reads `(severity, rule)`.
    fn read(tokens: &[Token], scope: Option<Span>) -> Option<Self> {
        let words: Vec<_> = tokens.iter().map(|token| token.text).collect();
        let ["(", severity @ ("off" | "info" | "warning" | "error"), ",", ref rule @ .., ")"] = words[..] else {
            return None;
        };
        let rule = rule.strip_suffix(&[","]).unwrap_or(rule).concat();
        Some(Self { rule, is_error: severity == "error", scope })
    }
}

/// How many tokens the directive at the start has before its `;`. `None` if they do not start with a directive.
pub fn directive_length(tokens: &[Token]) -> Option<usize> {
    match (tokens.first()?.text, tokens.get(1)?) {
        ("diagnostic", Token { text: "(", .. }) => Some(1 + bracket_length(&tokens[1..])),
        ("enable" | "requires", Token { kind: Kind::Word, .. }) => {
            let in_list = |(index, token): &(usize, &Token)| match index % 2 {
                0 => token.kind == Kind::Word,
                _ => token.text == ",",
            };
            Some(1 + tokens[1..].iter().enumerate().take_while(in_list).count())
        }
        _ => None,
    }
}

/// Whether the attributes that `tokens` start with belong to a function.
pub fn precede_function(mut tokens: &[Token]) -> bool {
    while text_at(tokens, 0) == "@" && tokens.len() > 2 {
        tokens = &tokens[2..];
        if text_at(tokens, 0) == "(" {
            tokens = &tokens[bracket_length(tokens)..];
        }
    }
    text_at(tokens, 0) == "fn"
}

/// Warns of each `diagnostic` that names a rule of passgraph's which does not exist, since it would do nothing.
pub fn check_rule_names(file: FileId, tokens: &[Token], problems: &mut Problems) {
    let mut known = vec![browser::RULE];
    known.extend(Rule::ALL.map(Rule::name));
    for window in tokens.windows(7).filter(|window| window[0].text == "diagnostic") {
        let name = format!("passgraph.{}", window[6].text);
        if window[4].text == "passgraph" && window[5].text == "." && !known.contains(&name.as_str()) {
            let span = Span { file, start: window[4].start, end: window[6].end() };
            problems.warning(span, format!("unknown rule `{name}`")).suggest(&name, &known);
        }
    }
}

/// From the first token to the end of the next block or to a `;` before that, and for an `if` to the end of its last
/// `else`.
fn statement_range(tokens: &[Token]) -> Range<usize> {
    let mut length = 0;
    let mut is_if = false;
    while let Some(token) = tokens.get(length) {
        is_if |= token.text == "if";
        length += if token.kind == Kind::Open { bracket_length(&tokens[length..]) } else { 1 };
        let has_else = is_if && text_at(tokens, length) == "else";
        if token.text == ";" || (token.text == "{" && !has_else) {
            break;
        }
    }
    tokens[0].start..tokens[length - 1].end()
}
