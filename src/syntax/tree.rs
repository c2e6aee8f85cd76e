//! Builds [`Node`]s from text that `ron` has found to be valid.
//!
//! `ron` keeps neither spans nor the names of structs, so this follows the brackets itself. It hands comments,
//! attributes, strings and numbers back to `ron`, so that every spelling means what it means there.

use serde::Deserialize;

use super::node::{Kind, Name, Node, number};
use crate::diagnostic::Problems;
use crate::source::{FileId, Span};

/// `text` must be valid RON, which also bounds the depth of the recursion.
pub fn build(file: FileId, text: &str, problems: &mut Problems) -> Option<Node> {
    Parser { file, text, at: 0, problems }.value()
}

struct Parser<'a> {
    file: FileId,
    text: &'a str,
    /// The offset of the next byte to read.
    at: usize,
    problems: &'a mut Problems,
}

/// Whether a name or a number ends before this character.
fn ends_word(letter: char) -> bool {
    letter.is_whitespace()
        || matches!(letter, '(' | ')' | '[' | ']' | '{' | '}' | ',' | ':' | '/' | '\u{200e}' | '\u{200f}')
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn span_from(&self, start: usize) -> Span {
        Span { file: self.file, start, end: self.at }
    }

    fn fail<T>(&mut self, start: usize, message: impl Into<String>) -> Option<T> {
        self.problems.error(self.span_from(start), message).none()
    }

    /// Moves past white space, comments and attributes, all of which a new deserializer skips.
    fn skip_trivia(&mut self) {
        self.at = self.text.len() - self.rest().trim_ascii_start().len();
        let may_be_trivia = self.rest().starts_with(|next| !matches!(next, '!'..='~') || matches!(next, '/' | '#'));
        if may_be_trivia && let Ok(deserializer) = ron::Deserializer::from_str(self.rest()) {
            self.at = self.text.len() - deserializer.remainder().len();
        }
    }

    /// Moves past `symbol` if it comes next, and otherwise stays where it is.
    fn eat(&mut self, symbol: char) -> bool {
        let start = self.at;
        self.skip_trivia();
        let found = self.rest().starts_with(symbol);
        self.at = if found { self.at + symbol.len_utf8() } else { start };
        found
    }

    fn word(&mut self) -> &'a str {
        let word = self.rest().split(ends_word).next().unwrap_or_default();
        self.at += word.len();
        word
    }

    fn name(&mut self) -> Name {
        let start = self.at;
        let word = self.word();
        Name { value: word.strip_prefix("r#").unwrap_or(word).into(), span: self.span_from(start) }
    }

    /// Has `ron` read the string, character or byte that comes next.
    fn literal<T: Deserialize<'a>>(&mut self) -> Option<T> {
        let read = |text: &'a str| -> ron::Result<(T, &'a str)> {
            let mut deserializer = ron::Deserializer::from_str(text)?;
            let value = T::deserialize(&mut deserializer)?;
            Ok((value, deserializer.remainder()))
        };
        match read(self.rest()) {
            Ok((value, remainder)) => {
                self.at = self.text.len() - remainder.len();
                Some(value)
            }
            Err(error) => self.fail(self.at, format!("invalid RON: {error}")),
        }
    }

    fn at_string(&self) -> bool {
        let rest = self.rest();
        rest.strip_prefix('r').map_or(rest, |raw| raw.trim_start_matches('#')).starts_with('"')
    }

    fn at_byte_string(&self) -> bool {
        ["b\"", "br\"", "br#"].iter().any(|opening| self.rest().starts_with(opening))
    }

    /// Whether `name:` comes next.
    fn at_field(&mut self) -> bool {
        let start = self.at;
        self.skip_trivia();
        let is_literal = self.at_string() || self.at_byte_string() || self.rest().starts_with('\'');
        let is_field = !is_literal && !self.rest().starts_with("b'") && !self.word().is_empty() && self.eat(':');
        self.at = start;
        is_field
    }

    fn value(&mut self) -> Option<Node> {
        self.skip_trivia();
        let start = self.at;
        let kind = match self.rest().chars().next() {
            Some('[') => {
                self.eat('[');
                Kind::List(self.sequence(']', Self::value)?)
            }
            Some('{') => {
                self.eat('{');
                Kind::Map(self.sequence('}', Self::entry)?)
            }
            Some('(') => {
                self.eat('(');
                self.parenthesised(None)?
            }
            Some('\'') => Kind::Text(self.literal::<char>()?.into(), None),
            Some('0'..='9' | '+' | '-' | '.') => self.number_or_range()?,
            Some('b') if self.rest().starts_with("b'") => Kind::Number(self.literal::<u8>()?.into()),
            _ if self.at_byte_string() => return self.fail(start, "bytes have no use here; remove the `b`"),
            _ if self.at_string() => self.string()?,
            _ => return self.named(),
        };
        Some(Node { kind, span: self.span_from(start) })
    }

    fn string(&mut self) -> Option<Kind> {
        let first_character = self.at + self.rest().find('"')? + 1;
        let is_raw = self.rest().starts_with('r');
        let text: String = self.literal()?;
        let is_verbatim = is_raw || !self.text[first_character..self.at].contains('\\');
        Some(Kind::Text(text, is_verbatim.then_some(first_character)))
    }

    /// `low..=high` is read as the pair `(low, high)`.
    fn number_or_range(&mut self) -> Option<Kind> {
        let start = self.at;
        let word = self.word();
        match word.split_once("..=") {
            Some((low, high)) if !low.is_empty() => {
                let ends = vec![self.number(low, start)?, self.number(high, self.at - high.len())?];
                Some(Kind::Tuple(None, ends))
            }
            _ if word.contains("..") => self.fail(start, "a range includes both of its ends; write `(low, high)`"),
            _ => Some(self.number(word, start)?.kind),
        }
    }

    fn number(&mut self, word: &str, start: usize) -> Option<Node> {
        let span = Span { file: self.file, start, end: start + word.len() };
        let Some(value) = number(word) else {
            return self.problems.error(span, format!("`{word}` is not a finite number")).none();
        };
        if super::node::is_rounded_integer(word, value) {
            let message = format!("`{word}` is read as {value:.0}: numbers in RON have the 53 bits of an f64");
            self.problems.warning(span, message).help("a `.npy` file keeps all the bits of 64-bit integers");
        }
        Some(Node { kind: Kind::Number(value), span })
    }

    /// A keyword, a bare name, or a name with brackets after it.
    fn named(&mut self) -> Option<Node> {
        let start = self.at;
        let name = self.name();
        let kind = match &self.text[start..self.at] {
            "" => return self.fail(start, "invalid RON: expected a value"),
            "true" => Kind::Bool(true),
            "false" => Kind::Bool(false),
            "None" => Kind::None,
            "Some" if self.eat('(') => return self.sequence(')', Self::value)?.pop(),
            word @ ("inf" | "inff32" | "inff64" | "NaN" | "NaNf32" | "NaNf64") => return self.number(word, start),
            _ if self.eat('(') => self.parenthesised(Some(name))?,
            _ => Kind::Tuple(Some(name), Vec::new()),
        };
        Some(Node { kind, span: self.span_from(start) })
    }

    /// What follows an opening parenthesis.
    fn parenthesised(&mut self, name: Option<Name>) -> Option<Kind> {
        if self.at_field() {
            return Some(Kind::Record(name, self.sequence(')', Self::field)?));
        }
        if name.as_ref().is_some_and(|name| name.value == "Computed") {
            return self.computed(name);
        }
        Some(Kind::Tuple(name, self.sequence(')', Self::value)?))
    }

    /// `Computed("a * b", doc: "…")` is read as `Computed(value: "a * b", doc: "…")`. That is passgraph's only addition
    /// to RON, and `ron` has seen a comma for each of its colons.
    fn computed(&mut self, name: Option<Name>) -> Option<Kind> {
        if self.eat(')') {
            return Some(Kind::Tuple(name, Vec::new()));
        }
        let value = self.value()?;
        self.eat(',');
        if self.eat(')') {
            return Some(Kind::Tuple(name, vec![value]));
        }
        let mut fields = vec![(Name { value: "value".into(), span: value.span }, value)];
        fields.extend(self.sequence(')', |parser| {
            parser.skip_trivia();
            if parser.at_field() {
                parser.field()
            } else {
                parser.fail(parser.at, "after the expression, `Computed` takes named fields, as in `doc: \"…\"`")
            }
        })?);
        Some(Kind::Record(name, fields))
    }

    fn field(&mut self) -> Option<(Name, Node)> {
        self.skip_trivia();
        let name = self.name();
        self.eat(':');
        Some((name, self.value()?))
    }

    fn entry(&mut self) -> Option<(Node, Node)> {
        let key = self.value()?;
        self.eat(':');
        Some((key, self.value()?))
    }

    /// The items up to and including the closing bracket.
    fn sequence<T>(&mut self, closing: char, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(closing) {
            items.push(item(self)?);
            self.eat(',');
        }
        // A long script or table is mostly short lists, whose spare room would add up.
        items.shrink_to_fit();
        Some(items)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tree of `text`, written in one plain spelling.
    fn plain(text: &str) -> String {
        let mut problems = Problems::default();
        Node::parse_text(FileId(0), text, &mut problems).map_or_else(|| problems.summary(), |node| write(&node))
    }

    fn write(node: &Node) -> String {
        let list = |nodes: &[Node]| nodes.iter().map(write).collect::<Vec<_>>().join(" ");
        let tag = node.tag().map_or("", |name| &name.value);
        match &node.kind {
            Kind::None => "none".into(),
            Kind::Bool(value) => value.to_string(),
            Kind::Number(value) => value.to_string(),
            Kind::Text(text, _) => format!("<{text}>"),
            Kind::List(items) => format!("[{}]", list(items)),
            Kind::Tuple(_, items) => format!("{tag}({})", list(items)),
            Kind::Map(entries) => {
                entries.iter().map(|(key, value)| format!("{}={};", write(key), write(value))).collect()
            }
            Kind::Record(_, fields) => {
                let fields: String =
                    fields.iter().map(|(key, value)| format!("{}:{};", key.value, write(value))).collect();
                format!("{tag}({fields})")
            }
        }
    }

    #[test]
    fn every_spelling_means_what_it_does_to_ron() {
        let cases = [
            (
                "[.5, 5., -.5, +5., 1.5f32, 0.1f32, 2f64, 1e3, 1E-2, 5.e1, 1_0.2_5, 1e_1]",
                "[0.5 5 -0.5 5 1.5 0.1 2 1000 0.01 50 10.25 10]",
            ),
            (
                "[1_000, 7u8, -7i64, 1_u32, 0xff, 0xFFu16, -0x10, +0b11, 0o17, 0x1f32, 007]",
                "[1000 7 -7 1 255 255 -16 3 15 7986 7]",
            ),
            (r"[b'a', b'\n', 'a', '\'', ':', '\u{e9}']", "[97 10 <a> <'> <:> <é>]"),
            (r###"[r"a\b", r#"a"b"#, r##"#"##, "\x41\u{e9}\"", "a//b:"]"###, r#"[<a\b> <a"b> <#> <Aé"> <a//b:>]"#),
            ("\"one \\\n    line\"", "<one line>"),
            (r#"(r"a:", b':')"#, "(<a:> 58)"),
            ("#![enable(implicit_some)] # ! [type = \"a]\"] /* /* ) */ */ A // (\n (a /**/ : 1, ) // end", "A(a:1;)"),
            (
                "(r#a.b-c: r#true, true: None, größe: Some( Some(false), ), r: br, b: ())",
                "(a.b-c:true();true:none;größe:false;r:br();b:();)",
            ),
            ("\u{200e}{a\u{200f}:\u{85}(\u{b}1\u{2028},),\"b\":B ( )}", "a()=(1);<b>=B();"),
            ("[0..=10, -1.5..=.5]", "[(0 10) (-1.5 0.5)]"),
            ("0..10", "a range includes both of its ends; write `(low, high)`"),
            ("[NaN]", "`NaN` is not a finite number"),
            ("-inf", "`-inf` is not a finite number"),
            ("1e999", "`1e999` is not a finite number"),
        ];
        for (text, expected) in cases {
            assert_eq!(plain(text), expected, "{text}");
        }
    }

    #[test]
    fn random_text_is_read_as_ron_reads_it() {
        /// How many numbers it holds.
        fn numbers(value: &ron::Value) -> usize {
            match value {
                ron::Value::Number(_) => 1,
                ron::Value::Seq(items) => items.iter().map(numbers).sum(),
                ron::Value::Map(entries) => entries.iter().map(|(key, value)| numbers(key) + numbers(value)).sum(),
                ron::Value::Option(Some(value)) => numbers(value),
                _ => 0,
            }
        }
        let pieces = r##"( ) ( ) [ ] , , : 7 7 7. .7 7e0 0x7 7u8 7f32 _ - r b a é r# " " ' # \ /**/ Some None true"##;
        let pieces: Vec<_> = pieces.split(' ').chain([" ", "//\n"]).collect();
        let mut random = fastrand::Rng::with_seed(1);
        let mut valid = 0;
        for _ in 0..200_000 {
            let soup: String = (0..random.usize(1..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let text = format!("({soup})");
            let Ok(expected) = ron::from_str::<ron::Value>(&text) else { continue };
            let found = plain(&text);
            let is_refused =
                ["a range includes", "bytes have no use", "not a finite"].iter().any(|it| found.contains(it));
            if !is_refused {
                let node = Node::parse_text(FileId(0), &text, &mut Problems::default());
                assert_eq!(node.as_ref().map(count_numbers), Some(numbers(&expected)), "{text}: {found}");
                valid += 1;
            }
        }
        assert!(valid > 10_000, "only {valid} were valid");
    }

    fn count_numbers(node: &Node) -> usize {
        match &node.kind {
            Kind::Number(_) => 1,
            Kind::List(items) | Kind::Tuple(_, items) => items.iter().map(count_numbers).sum(),
            Kind::Record(_, fields) => fields.iter().map(|(_, value)| count_numbers(value)).sum(),
            _ => 0,
        }
    }

    #[test]
    fn spans_cover_the_value_and_nothing_more() {
        let text = r##"[ Bare /* */ , A (a: 1) , r#"raw"# , "a\n" , Some( 2 ) ]"##;
        let list = Node::parse_text(FileId(0), text, &mut Problems::default()).unwrap();
        let items = list.items().unwrap();
        let covered: Vec<_> = items.iter().map(|item| &text[item.span.start..item.span.end]).collect();
        assert_eq!(covered, ["Bare", "A (a: 1)", r##"r#"raw"#"##, r#""a\n""#, "2"]);
        assert!(matches!(items[2].kind, Kind::Text(_, start) if start == text.find("raw")));
        assert!(matches!(items[3].kind, Kind::Text(_, None)));
    }

    #[test]
    fn an_integer_that_must_be_rounded_is_named() {
        for (text, rounded) in [("9007199254740993", true), ("0x20000000000001", true), ("9007199254740994", false)] {
            let mut problems = Problems::default();
            Node::parse_text(FileId(0), text, &mut problems).unwrap();
            assert_eq!(problems.summary().contains("is read as 9007199254740992"), rounded, "{text}");
        }
    }
}
