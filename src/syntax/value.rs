//! Values as users write them, before they meet a type.

use serde::{Deserialize, Serialize};

use super::node::{self, Kind, Node};
use super::read::Read;
use crate::diagnostic::{Problems, all};
use crate::source::FileId;

/// Lists in `--set` nest no deeper than a matrix does, with room to spare.
const LIST_DEPTH: usize = 8;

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
    /// Reads what follows the `=` of `--set`: RON, in which the outer brackets and the quotes may be left out.
    ///
    /// Anything else, such as `,5` or `(1, 2`, stays text as it was typed, and the uniform's type then refuses it.
    pub(crate) fn parse(text: &str) -> Self {
        Self::parse_loosely(text, 0).unwrap_or_else(|| Self::Text(text.trim().into()))
    }

    fn parse_loosely(text: &str, depth: usize) -> Option<Self> {
        let text = text.trim();
        if text.is_empty() || depth > LIST_DEPTH {
            return None;
        }
        if let Ok(value) = text.to_ascii_lowercase().parse() {
            return Some(Self::Bool(value));
        }
        let mut ignored = Problems::default();
        if let Some(node) = Node::parse_text(FileId(0), text, &mut ignored)
            && let Some(value) = Self::read(&node, &mut ignored)
        {
            return Some(value);
        }

        let mut items = split_at_commas(text)?;
        if items.len() == 1 {
            let inside = |open: char, close: char| text.strip_prefix(open)?.strip_suffix(close);
            if let Some(quoted) = inside('"', '"').or(inside('\'', '\'')) {
                return Some(Self::Text(quoted.into()));
            }
            let Some(list) = inside('(', ')').or(inside('[', ']')) else {
                return Some(node::number(text).map_or_else(|| Self::Text(text.into()), Self::Number));
            };
            items = split_at_commas(list)?;
        }
        // As in RON, a comma may follow the last item.
        items.pop_if(|last| last.trim().is_empty());
        let values = items.into_iter().map(|item| Self::parse_loosely(item, depth + 1));
        values.collect::<Option<_>>().map(Self::List)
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

/// Splits at the commas that are outside brackets and quotes. `None` if those are not closed in order.
fn split_at_commas(text: &str) -> Option<Vec<&str>> {
    let mut items = Vec::new();
    let mut start = 0;
    let mut awaited = Vec::new();
    let mut in_word = false;
    for (at, letter) in text.char_indices() {
        match (letter, awaited.last()) {
            (_, Some(&closing)) if letter == closing => _ = awaited.pop(),
            (_, Some('"' | '\'')) => {}
            // Inside a word, a quote is an apostrophe.
            ('"' | '\'', _) if !in_word => awaited.push(letter),
            ('(', _) => awaited.push(')'),
            ('[', _) => awaited.push(']'),
            (')' | ']', _) => return None,
            (',', None) => {
                items.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
        in_word = letter.is_alphanumeric();
    }
    items.push(&text[start..]);
    awaited.is_empty().then_some(items)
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

#[cfg(test)]
mod tests {
    use super::Value;

    #[test]
    fn arguments_are_ron_with_brackets_and_quotes_optional() {
        let cases = [
            (" .5 ", "0.5"),
            ("1.5f32", "1.5"),
            ("0xffu8", "255"),
            ("Some(1_000)", "1000"),
            ("TRUE", "true"),
            ("1, .5,0,", "(1, 0.5, 0)"),
            ("(1,2),[3,4]", "[(1, 2), (3, 4)]"),
            ("[]", "[]"),
            ("#f80", r##""#f80""##),
            ("None", r#""None""#),
            ("'Top view'", r#""Top view""#),
            (r##"r#"a,b"#"##, r#""a,b""#),
            (r#""a","b,c""#, r#"["a", "b,c"]"#),
            ("[pale blue, cat's eye]", r#"["pale blue", "cat's eye"]"#),
        ];
        for (typed, ron) in cases {
            assert_eq!(Value::parse(typed).to_string().replace('\\', ""), ron, "{typed}");
        }
    }

    #[test]
    fn a_malformed_list_is_not_tidied_into_numbers() {
        for typed in [",5", "1,,2", "5,,", "(1,2", "1,2)", "(1,2]", "(1)(2)", "[,5]", ")5(", "1 2", "1;2", "", ","] {
            assert_eq!(Value::parse(typed), Value::Text(typed.into()));
        }
    }
}
