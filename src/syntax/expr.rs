//! The text of an expression to a tree.

use super::field_path::{FieldPath, QUOTES};
use super::node::{self, Kind, Node};
use super::read::Read;
use crate::diagnostic::Problems;
use crate::limits;
use crate::source::{Span, is_word};

#[derive(Clone, Debug)]
pub struct Term {
    pub kind: TermKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TermKind {
    Number(f64),
    Quoted(String),
    Path(FieldPath),
    Binary(Operator, Box<[Term; 2]>),
    Call(String, Vec<Term>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// Each operator with how tightly it binds. A longer sign comes before its own prefix.
const OPERATORS: [(&str, Operator, u8); 13] = [
    ("||", Operator::Or, 1),
    ("&&", Operator::And, 2),
    ("==", Operator::Equal, 3),
    ("!=", Operator::NotEqual, 3),
    ("<=", Operator::LessEqual, 3),
    (">=", Operator::GreaterEqual, 3),
    ("<", Operator::Less, 3),
    (">", Operator::Greater, 3),
    ("+", Operator::Add, 4),
    ("-", Operator::Subtract, 4),
    ("*", Operator::Multiply, 5),
    ("/", Operator::Divide, 5),
    ("%", Operator::Remainder, 5),
];

/// Operators of other languages, and what does their job here.
const FOREIGN: [(&str, &str); 7] =
    [("^", "pow(a, b)"), ("=", "=="), ("&", "&&"), ("and", "&&"), ("|", "||"), ("or", "||"), ("?", "if(test, a, b)")];

impl Read for Term {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        match &node.kind {
            Kind::Number(value) => Some(Self::number(*value, node.span)),
            Kind::Bool(value) => Some(Self::number(f64::from(*value), node.span)),
            Kind::Text(text, start) => Self::parse(text, node.span, *start, problems),
            _ => node.expected("a number or an expression in quotes", problems),
        }
    }
}

impl Term {
    pub fn number(value: f64, span: Span) -> Self {
        Self { kind: TermKind::Number(value), span }
    }

    /// Its numbers, names, operators and calls.
    pub fn size(&self) -> usize {
        1 + match &self.kind {
            TermKind::Binary(_, sides) => sides.iter().map(Self::size).sum(),
            TermKind::Call(_, arguments) => arguments.iter().map(Self::size).sum(),
            _ => 0,
        }
    }

    /// `start` is where `text` lies in the file, if it is there letter for letter; otherwise errors point at `whole`.
    pub fn parse(text: &str, whole: Span, start: Option<usize>, problems: &mut Problems) -> Option<Self> {
        let mut parser = Parser { text, at: 0, whole, start, tokens: 0, problems };
        let term = parser.binary(0)?;
        if parser.rest().is_empty() { Some(term) } else { parser.expected("an operator") }
    }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    whole: Span,
    start: Option<usize>,
    tokens: usize,
    problems: &'a mut Problems,
}

impl<'a> Parser<'a> {
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    fn eat(&mut self, sign: &str) -> bool {
        let found = self.rest().starts_with(sign);
        self.at += if found { sign.len() } else { 0 };
        found
    }

    fn take(&mut self, mut keep: impl FnMut(char) -> bool) -> &'a str {
        let rest = &self.text[self.at..];
        let taken = &rest[..rest.find(|letter| !keep(letter)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    fn span(&self, from: usize) -> Span {
        let to = from + self.text[from..self.at].trim_end().len();
        self.start.map_or(self.whole, |start| Span { start: start + from, end: start + to, ..self.whole })
    }

    fn expected<T>(&mut self, what: &str) -> Option<T> {
        let (rest, from) = (self.rest(), self.at);
        let next = match self.take(is_word) {
            "" => &rest[..rest.chars().next().map_or(0, char::len_utf8)],
            word => word,
        };
        self.at = from + next.len();
        let span = self.span(from);
        let found = if next.is_empty() { "its end".into() } else { format!("`{next}`") };
        let problem = self.problems.error(span, format!("expected {what} in the expression, found {found}"));
        if let Some((_, ours)) = FOREIGN.iter().find(|(theirs, _)| *theirs == next) {
            problem.help(format!("write `{ours}`"));
        }
        if ["&", "|"].contains(&next) {
            problem.help("that is for tests, not bits: `floor(x / 4) % 2` is 1 if `x` has the bit worth 4");
        }
        None
    }

    fn binary(&mut self, looser: u8) -> Option<Term> {
        self.rest();
        let from = self.at;
        let mut left = self.operand()?;
        loop {
            let rest = self.rest();
            let next = OPERATORS.iter().find(|(sign, ..)| rest.starts_with(sign));
            let Some(&(sign, operator, tightness)) = next.filter(|next| next.2 > looser) else { return Some(left) };
            self.at += sign.len();
            self.tokens += 1;
            let right = self.binary(tightness)?;
            left = Term { kind: TermKind::Binary(operator, Box::new([left, right])), span: self.span(from) };
        }
    }

    fn operand(&mut self) -> Option<Term> {
        self.tokens += 1;
        if self.tokens > limits::EXPRESSION_TOKENS {
            let limit = limits::EXPRESSION_TOKENS;
            return self.problems.error(self.whole, format!("the expression has more than {limit} terms")).none();
        }
        let (first, from) = (self.rest().chars().next(), self.at);
        let kind = match first {
            Some('(') => {
                self.at += 1;
                let inner = self.binary(0)?;
                return if self.eat(")") { Some(inner) } else { self.expected("`)`") };
            }
            Some(sign @ ('-' | '!')) => {
                self.at += 1;
                let operator = if sign == '-' { Operator::Subtract } else { Operator::Equal };
                TermKind::Binary(operator, Box::new([Term::number(0.0, self.span(from)), self.operand()?]))
            }
            Some('0'..='9' | '.') => self.number(from)?,
            Some(mark @ ('\'' | '"')) => {
                self.at += 1;
                let name = self.take(|letter| letter != mark);
                if !self.eat(mark.encode_utf8(&mut [0; 4])) {
                    return self.expected("a closing quote");
                }
                match self.text[self.at..].starts_with(['.', '[']) {
                    true => self.path(name, from)?,
                    false => TermKind::Quoted(name.into()),
                }
            }
            Some(letter) if is_word(letter) => match self.take(is_word) {
                "true" => TermKind::Number(1.0),
                "false" => TermKind::Number(0.0),
                name if self.eat("(") => TermKind::Call(name.into(), self.arguments()?),
                name => self.path(name, from)?,
            },
            _ => return self.expected("a value"),
        };
        Some(Term { kind, span: self.span(from) })
    }

    fn number(&mut self, from: usize) -> Option<TermKind> {
        let hexadecimal = self.rest().starts_with("0x");
        let mut exponent = false;
        let digits = self.take(|letter| {
            let keep = is_word(letter) || letter == '.' || (exponent && matches!(letter, '+' | '-'));
            exponent = !hexadecimal && matches!(letter, 'e' | 'E');
            keep
        });
        match node::number(digits) {
            Some(value) => Some(TermKind::Number(value)),
            None => self.problems.error(self.span(from), format!("`{digits}` is not a finite number")).none(),
        }
    }

    fn path(&mut self, root: &str, from: usize) -> Option<TermKind> {
        let stepping = self.text[self.at..].starts_with(['.', '[']);
        let mut quoted = false;
        let steps = self.take(|letter| {
            let is_quote = QUOTES.contains(&letter);
            quoted ^= is_quote;
            stepping && (quoted || is_quote || is_word(letter) || matches!(letter, '.' | '[' | ']'))
        });
        match FieldPath::parse(&format!("{root}{steps}")) {
            Ok(path) => Some(TermKind::Path(path)),
            Err(cause) => self.problems.error(self.span(from), cause).none(),
        }
    }

    fn arguments(&mut self) -> Option<Vec<Term>> {
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() && !self.eat(",") {
                return self.expected("`,` or `)`");
            }
            arguments.push(self.binary(0)?);
        }
        Some(arguments)
    }
}
