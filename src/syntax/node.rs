//! A RON document as a tree with spans.

use serde::de::IgnoredAny;

use super::{mistakes, tree};
use crate::diagnostic::{BACKSLASH_HELP, Problems};
use crate::limits;
use crate::source::{FileId, Sources, Span};

/// `ron` counts a level of brackets twice against this, and `Some` once.
const RECURSION_LIMIT: usize = 2 * limits::BRACKET_DEPTH;

#[derive(Clone, Debug)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

pub type Name = Spanned<String>;

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Kind {
    None,
    Bool(bool),
    Number(f64),
    /// A string, and where its characters start if they are in the file exactly as they are here.
    Text(String, Option<usize>),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
    /// `(a, b)`, `Name(a, b)`, or a bare `Name`.
    Tuple(Option<Name>, Vec<Node>),
    /// `(a: 1)` or `Name(a: 1)`.
    Record(Option<Name>, Vec<(Name, Node)>),
}

impl Node {
    pub fn parse(sources: &Sources, file: FileId, problems: &mut Problems) -> Option<Self> {
        Self::parse_text(file, &sources.file(file).text, problems)
    }

    /// As [`Self::parse`], for text whose spans are to be in `file`.
    pub fn parse_text(file: FileId, text: &str, problems: &mut Problems) -> Option<Self> {
        let validate = |text: &str| {
            let options = ron::Options::default().with_recursion_limit(RECURSION_LIMIT);
            options.from_str::<IgnoredAny>(text).err()
        };
        if let Some(error) = validate(text) {
            // The masked text has the same length, so offsets in it hold for the file.
            let masked = mistakes::mask_computed_fields(text);
            if let Some(error) = masked.as_deref().map_or(Some(error), validate) {
                report_invalid(file, masked.as_deref().unwrap_or(text), &error, problems);
                return None;
            }
        }
        tree::build(file, text, problems)
    }

    /// The name in `Name`, `Name(..)` or `Name(a: ..)`.
    pub fn tag(&self) -> Option<&Name> {
        match &self.kind {
            Kind::Tuple(name, _) | Kind::Record(name, _) => name.as_ref(),
            _ => None,
        }
    }

    /// A string or a bare name.
    pub fn word(&self) -> Option<&str> {
        match &self.kind {
            Kind::Text(text, _) => Some(text),
            Kind::Tuple(Some(name), items) if items.is_empty() => Some(&name.value),
            _ => None,
        }
    }

    /// The items of a list or an unnamed tuple.
    pub fn items(&self) -> Option<&[Node]> {
        match &self.kind {
            Kind::List(items) | Kind::Tuple(None, items) => Some(items),
            _ => None,
        }
    }

    /// The value of a record's field.
    pub fn field(&self, name: &str) -> Option<&Node> {
        let Kind::Record(_, fields) = &self.kind else { return None };
        fields.iter().find(|(key, _)| key.value == name).map(|(_, value)| value)
    }

    /// Its name if it has one, which is a better place to point at than the whole of it.
    pub fn head(&self) -> Span {
        self.tag().map_or(self.span, |name| name.span)
    }

    pub fn expected<T>(&self, what: &str, problems: &mut Problems) -> Option<T> {
        let found = match &self.kind {
            Kind::None => "`None`".into(),
            Kind::Bool(value) => format!("`{value}`"),
            Kind::Number(value) => format!("the number {value}"),
            Kind::Text(..) => "a string".into(),
            Kind::List(_) => "a list".into(),
            Kind::Map(_) => "a map".into(),
            Kind::Tuple(Some(name), _) | Kind::Record(Some(name), _) => format!("`{}`", name.value),
            Kind::Tuple(None, items) => format!("a tuple of {}", items.len()),
            Kind::Record(None, _) => "named fields".into(),
        };
        let problem = problems.error(self.head(), format!("expected {what}, found {found}"));
        if let Kind::Text(text, _) = &self.kind {
            let is_number = what.contains("number") && number(text).is_some();
            if is_number || what.contains(&format!("`{text}`")) {
                problem.help(format!("write it without the quotes: `{text}`"));
            }
        }
        None
    }
}

fn report_invalid(file: FileId, text: &str, error: &ron::error::SpannedError, problems: &mut Problems) {
    let end = offset(text, error.span.end);
    let span = Span { file, start: offset(text, error.span.start).min(end), end };
    let span_of = |range: std::ops::Range<usize>| Span { file, start: range.start, end: range.end };
    match &error.code {
        ron::Error::ExceededRecursionLimit => {
            problems.error(span, format!("brackets are nested deeper than the limit of {}", limits::BRACKET_DEPTH))
        }
        ron::Error::InvalidEscape(_) => {
            problems.error(span, format!("invalid RON: {}", error.code)).help(BACKSLASH_HELP)
        }
        _ if let Some(mistake) = mistakes::find(text) => {
            let problem = problems.error(span_of(mistake.range), mistake.message);
            problem.also(mistake.opened.map(span_of), "inside this bracket").help(mistake.help)
        }
        ron::Error::Eof => problems.error(span, "the file is empty, or ends too soon"),
        other => problems.error(span, format!("invalid RON: {other}")),
    };
}

/// The byte that a line and column stand for.
fn offset(text: &str, position: ron::error::Position) -> usize {
    let line: usize = text.split_inclusive('\n').take(position.line.saturating_sub(1)).map(str::len).sum();
    line + text[line..].chars().take(position.col.saturating_sub(1)).map(char::len_utf8).sum::<usize>()
}

/// A finite number in any of RON's spellings.
pub fn number(text: &str) -> Option<f64> {
    let text = text.replace('_', "");
    // The suffix is dropped, since `0.1f32` would otherwise lie just outside a range that ends at 0.1.
    let value = match text.strip_suffix("f32").unwrap_or(&text).parse() {
        Ok(decimal) => decimal,
        Err(_) => ron_number(&text)?.into_f64(),
    };
    value.is_finite().then_some(value)
}

fn ron_number(text: &str) -> Option<ron::Number> {
    match ron::from_str(text) {
        Ok(ron::Value::Number(number)) => Some(number),
        _ => None,
    }
}

/// Whether `text` is a 64-bit integer that is not exactly `value`.
pub fn is_rounded_integer(text: &str, value: f64) -> bool {
    const FIRST_GAP: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    if value.abs() < FIRST_GAP {
        return false;
    }
    match ron_number(text) {
        Some(ron::Number::U64(integer)) => i128::from(integer) != value as i128,
        Some(ron::Number::I64(integer)) => i128::from(integer) != value as i128,
        _ => false,
    }
}
