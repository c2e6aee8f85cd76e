//! An expression as it was written.

mod parser;

use super::field_path::FieldPath;
use super::node::{Kind, Node};
use super::read::Read;
use crate::diagnostic::Problems;
use crate::source::{Span, is_word};

#[derive(Clone, Debug)]
pub struct Term {
    pub kind: TermKind,
    pub span: Span,
    /// Whether it has parentheses of its own, which tell `(a < b) < c` from `a < b < c`.
    pub parenthesized: bool,
}

#[derive(Clone, Debug)]
pub enum TermKind {
    Number(f64),
    /// A whole number with more digits than an `f64` keeps.
    WideInteger(u64),
    Bool(bool),
    Quoted(String),
    Path(FieldPath),
    Negate(Box<Term>),
    Not(Box<Term>),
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

impl Operator {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Or => "||",
            Self::And => "&&",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessEqual => "<=",
            Self::Greater => ">",
            Self::GreaterEqual => ">=",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
        }
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }

    pub fn is_comparison(self) -> bool {
        self.is_equality() || matches!(self, Self::Less | Self::LessEqual | Self::Greater | Self::GreaterEqual)
    }

    /// Whether its result is true or false.
    pub fn is_test(self) -> bool {
        self.is_comparison() || matches!(self, Self::Or | Self::And)
    }
}

impl Read for Term {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        match &node.kind {
            Kind::Number(value) => Some(Self::new(TermKind::Number(*value), node.span)),
            Kind::Bool(value) => Some(Self::new(TermKind::Bool(*value), node.span)),
            Kind::Text(text, start) => Self::parse(text, node.span, *start, problems),
            _ if let Some(word) = node.word() => {
                let problem = problems.error(node.span, format!("expected a number or an expression, found `{word}`"));
                problem.help(format!("an expression is written in quotes, even a single name: `\"{word}\"`")).none()
            }
            _ => node.expected("a number or an expression in quotes", problems),
        }
    }
}

impl Term {
    fn new(kind: TermKind, span: Span) -> Self {
        Self { kind, span, parenthesized: false }
    }

    /// `start` is where `text` lies in the file, if it is there letter for letter; otherwise errors point at `whole`.
    pub fn parse(text: &str, whole: Span, start: Option<usize>, problems: &mut Problems) -> Option<Self> {
        parser::parse(text, whole, start, problems)
    }

    /// Its numbers, names, operators and calls.
    pub fn size(&self) -> usize {
        1 + match &self.kind {
            TermKind::Negate(operand) | TermKind::Not(operand) => operand.size(),
            TermKind::Binary(_, sides) => sides.iter().map(Self::size).sum(),
            TermKind::Call(_, arguments) => arguments.iter().map(Self::size).sum(),
            _ => 0,
        }
    }

    /// Its value, if it is a number written out, with or without a minus sign.
    pub fn literal(&self) -> Option<f64> {
        match &self.kind {
            TermKind::Number(value) => Some(*value),
            TermKind::Negate(operand) => Some(-operand.literal()?),
            _ => None,
        }
    }
}

/// Text that parses to the same term, for messages that say what to type.
impl std::fmt::Display for Term {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (open, close) = if self.parenthesized { ("(", ")") } else { ("", "") };
        f.write_str(open)?;
        match &self.kind {
            TermKind::Number(value) => write!(f, "{value}")?,
            TermKind::WideInteger(value) => write!(f, "{value}")?,
            TermKind::Bool(value) => write!(f, "{value}")?,
            TermKind::Quoted(name) => write!(f, "'{name}'")?,
            TermKind::Path(path) if path.root.chars().all(is_word) => write!(f, "{path}")?,
            TermKind::Path(path) => write!(f, "'{}'{}", path.root, &path.to_string()[path.root.len()..])?,
            TermKind::Negate(operand) => write!(f, "-{operand}")?,
            TermKind::Not(operand) => write!(f, "!{operand}")?,
            TermKind::Binary(operator, sides) => write!(f, "{} {} {}", sides[0], operator.sign(), sides[1])?,
            TermKind::Call(name, arguments) => {
                let arguments: Vec<_> = arguments.iter().map(Self::to_string).collect();
                write!(f, "{name}({})", arguments.join(", "))?;
            }
        }
        f.write_str(close)
    }
}
