//! Values as users write them, before they meet a type.

use serde::{Deserialize, Serialize};

use super::node::{self, Kind, Node};
use super::read::Read;
use crate::diagnostic::{Problems, all};

/// A value for a uniform. Make one with `into()` from a number, a `bool`, a string or an array.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// For a `Bool`.
    Bool(bool),
    /// For a `U32`, `I32` or `F32`.
    Number(f64),
    /// An option of a `Choice`, the name of a `Row`, or a colour such as `"#ff8800"`.
    Text(String),
    /// The numbers of a vector, matrix or colour, or the names of `Tags`.
    List(Vec<Value>),
}

impl Value {
    /// Reads what follows the `=` of `--set`, where brackets and quotes may be left out.
    pub(crate) fn parse(text: &str) -> Self {
        let text = text.trim();
        let bracketed = text.starts_with(['(', '[']);
        if let Some(quoted) = ['"', '\''].iter().find_map(|&mark| text.strip_prefix(mark)?.strip_suffix(mark)) {
            Self::Text(quoted.into())
        } else if bracketed || text.contains(',') {
            let items = text.split([',', '(', ')', '[', ']']).filter(|item| !item.trim().is_empty());
            Self::List(items.map(Self::parse).collect())
        } else if let Ok(value) = text.to_ascii_lowercase().parse() {
            Self::Bool(value)
        } else {
            node::number(text).map_or_else(|| Self::Text(text.into()), Self::Number)
        }
    }

    /// Its numbers, with nested lists flattened; `None` if it holds anything else.
    pub(crate) fn numbers(&self) -> Option<Vec<f64>> {
        match self {
            Self::Number(value) => Some(vec![*value]),
            Self::List(items) => Some(items.iter().map(Self::numbers).collect::<Option<Vec<_>>>()?.concat()),
            _ => None,
        }
    }
}

/// RON, which reads back as the same value.
impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Number(value) => value.fmt(f),
            Self::Text(text) => f.write_str(&ron::to_string(text).map_err(|_| std::fmt::Error)?),
            Self::List(items) => {
                let joined = items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
                match items[..] {
                    [Self::Number(_), _, ..] => write!(f, "({joined})"),
                    _ => write!(f, "[{joined}]"),
                }
            }
        }
    }
}

impl Read for Value {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        match (&node.kind, node.word(), node.items()) {
            (Kind::Bool(value), ..) => Some(Self::Bool(*value)),
            (Kind::Number(value), ..) => Some(Self::Number(*value)),
            (_, Some(word), _) => Some(Self::Text(word.into())),
            (_, _, Some(items)) => all(items.iter().map(|item| Self::read(item, problems))).map(Self::List),
            _ => node.expected("a value", problems),
        }
    }
}

macro_rules! from {
    ($($type:ty => $variant:ident),+) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}
from!(bool => Bool, u32 => Number, i32 => Number, f32 => Number, f64 => Number, &str => Text, String => Text);

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Self::List(items.map(T::into).into())
    }
}
