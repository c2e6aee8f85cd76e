//! A RON document as a tree with spans.

use ron::value::RawValue;
use ron2::ast::{self, Expr};
use serde::de::IgnoredAny;

use crate::diagnostic::{BACKSLASH_HELP, Problems};
use crate::source::{FileId, Sources, Span};

/// ron2 keeps spans, but its error recovery can spin for ever, so it only gets what ron has found to be valid.
fn validator() -> ron::Options {
    // ron counts each level at least once, and ron2 takes 128 levels.
    ron::Options::default().with_recursion_limit(126)
}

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
        let text = &sources.file(file).text;
        let builder = Builder { file, text, base: 0 };
        if let Err(ron::error::SpannedError { code, span }) = validator().from_str::<IgnoredAny>(text) {
            let (start, end) = (builder.offset(span.start), builder.offset(span.end));
            let problem = problems.error(Span { file, start: start.min(end), end }, invalid(&code));
            if matches!(code, ron::Error::InvalidEscape(_)) {
                problem.help(BACKSLASH_HELP);
            }
            return None;
        }
        builder.document(text, problems)
    }

    /// As [`Self::parse`], for a file that may be a long list. ron2's tree is large, so it gets an item at a time.
    pub fn parse_long(sources: &Sources, file: FileId, problems: &mut Problems) -> Option<Self> {
        let text = &sources.file(file).text;
        let Ok(items) = validator().from_str::<Vec<&RawValue>>(text) else {
            return Self::parse(sources, file, problems);
        };
        let items = items.into_iter().map(RawValue::get_ron).map(|item| {
            Builder { file, text, base: item.as_ptr().addr() - text.as_ptr().addr() }.document(item, problems)
        });
        Some(Self { kind: Kind::List(items.collect::<Option<_>>()?), span: Span { file, start: 0, end: text.len() } })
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
        problems.error(self.head(), format!("expected {what}, found {found}")).none()
    }
}

fn invalid(error: &ron::Error) -> String {
    match error {
        ron::Error::Eof => "the file is empty, or ends too soon".into(),
        ron::Error::ExceededRecursionLimit => "brackets are nested deeper than the limit".into(),
        other => format!("invalid RON: {other}"),
    }
}

struct Builder<'a> {
    file: FileId,
    text: &'a str,
    /// Where in `text` the part that ron2 parses starts.
    base: usize,
}

impl Builder<'_> {
    fn document(&self, part: &str, problems: &mut Problems) -> Option<Node> {
        let document = ast::parse_document(part)
            .map_err(|error| _ = problems.error(self.span(error.span()), format!("invalid RON: {}", error.kind())))
            .ok()?;
        match &document.value {
            Some(value) => self.node(value, problems),
            None => problems.error(Span { file: self.file, start: 0, end: 0 }, "the file is empty").none(),
        }
    }

    fn span(&self, span: &ron2::error::Span) -> Span {
        let start = self.text.floor_char_boundary(self.base + span.start_offset);
        Span { file: self.file, start, end: self.text.ceil_char_boundary(self.base + span.end_offset).max(start) }
    }

    fn offset(&self, position: ron::error::Position) -> usize {
        let line: usize = self.text.split_inclusive('\n').take(position.line.saturating_sub(1)).map(str::len).sum();
        line + self.text[line..].chars().take(position.col.saturating_sub(1)).map(char::len_utf8).sum::<usize>()
    }

    fn name(&self, name: &ast::Ident) -> Name {
        Name { value: name.name.trim_start_matches("r#").into(), span: self.span(&name.span) }
    }

    fn nodes<'e>(&self, items: impl Iterator<Item = &'e Expr<'e>>, problems: &mut Problems) -> Option<Vec<Node>> {
        items.map(|item| self.node(item, problems)).collect()
    }

    fn fields(&self, fields: &[ast::StructField], problems: &mut Problems) -> Option<Vec<(Name, Node)>> {
        // `collect` would leave spare room in each of a table's rows.
        let mut nodes = Vec::with_capacity(fields.len());
        for field in fields {
            nodes.push((self.name(&field.name), self.node(&field.value, problems)?));
        }
        Some(nodes)
    }

    fn node(&self, expr: &Expr, problems: &mut Problems) -> Option<Node> {
        let span = self.span(expr.span());
        let kind = match expr {
            Expr::Unit(_) => Kind::Tuple(None, Vec::new()),
            Expr::Bool(it) => Kind::Bool(it.value),
            Expr::Char(it) => Kind::Text(it.value.into(), None),
            Expr::String(it) => {
                let verbatim = self.text.get(span.start + 1..span.end.saturating_sub(1)) == Some(&it.value);
                Kind::Text(it.value.clone(), verbatim.then_some(span.start + 1))
            }
            Expr::Number(it) => match number(&it.raw) {
                Some(value) => Kind::Number(value),
                None => return problems.error(span, format!("`{}` is not a finite number", it.raw)).none(),
            },
            Expr::Option(it) => match &it.value {
                Some(some) => return self.node(&some.expr, problems),
                None => Kind::None,
            },
            Expr::Seq(it) => Kind::List(self.nodes(it.items.iter().map(|item| &item.expr), problems)?),
            Expr::Tuple(it) => Kind::Tuple(None, self.nodes(it.elements.iter().map(|item| &item.expr), problems)?),
            Expr::Map(it) => {
                let keys = self.nodes(it.entries.iter().map(|entry| &entry.key), problems)?;
                let values = self.nodes(it.entries.iter().map(|entry| &entry.value), problems)?;
                Kind::Map(keys.into_iter().zip(values).collect())
            }
            Expr::AnonStruct(it) => Kind::Record(None, self.fields(&it.fields, problems)?),
            Expr::Struct(it) => {
                let name = Some(self.name(&it.name));
                match &it.body {
                    None => Kind::Tuple(name, Vec::new()),
                    Some(ast::StructBody::Fields(body)) => Kind::Record(name, self.fields(&body.fields, problems)?),
                    Some(ast::StructBody::Tuple(body)) => {
                        Kind::Tuple(name, self.nodes(body.elements.iter().map(|item| &item.expr), problems)?)
                    }
                }
            }
            Expr::Byte(_) | Expr::Bytes(_) => return problems.error(span, "bytes have no use here").none(),
            Expr::Error(it) => return problems.error(span, format!("invalid RON: {}", it.error.kind())).none(),
        };
        Some(Node { kind, span })
    }
}

/// A finite decimal, hexadecimal, octal or binary number.
pub fn number(text: &str) -> Option<f64> {
    let text = text.replace('_', "");
    let (sign, digits) = text.strip_prefix('-').map_or((1.0, &*text), |digits| (-1.0, digits));
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find(|(prefix, _)| digits.starts_with(prefix));
    let value = match radix {
        Some((prefix, radix)) => sign * u64::from_str_radix(&digits[prefix.len()..], radix).ok()? as f64,
        None => text.parse().ok()?,
    };
    value.is_finite().then_some(value)
}
