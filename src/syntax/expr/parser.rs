//! The text of an expression to a tree, by precedence climbing.

use super::{Operator, Term, TermKind};
use crate::diagnostic::Problems;
use crate::limits;
use crate::source::{Span, is_word};
use crate::syntax::field_path::{FieldPath, QUOTES};
use crate::syntax::node;

/// Each operator with how tightly it binds. A longer sign comes before its own prefix.
const OPERATORS: [(Operator, u8); 13] = [
    (Operator::Or, 1),
    (Operator::And, 2),
    (Operator::Equal, 3),
    (Operator::NotEqual, 3),
    (Operator::LessEqual, 3),
    (Operator::GreaterEqual, 3),
    (Operator::Less, 3),
    (Operator::Greater, 3),
    (Operator::Add, 4),
    (Operator::Subtract, 4),
    (Operator::Multiply, 5),
    (Operator::Divide, 5),
    (Operator::Remainder, 5),
];

const BITS_HELP: &str = "that is for tests, not bits: `floor(x / 4) % 2` is 1 if `x` has the bit worth 4";

/// Operators of other languages, and what does their job here. A longer sign comes before its own prefix.
const FOREIGN: [(&str, &str); 17] = [
    ("===", "=="),
    ("!==", "!="),
    ("**", "pow(a, b)"),
    ("//", "floor(a / b)"),
    ("<<", "a * pow(2, b)"),
    (">>", "floor(a / pow(2, b))"),
    ("<>", "!="),
    ("=<", "<="),
    ("=>", ">="),
    ("^", "pow(a, b)"),
    ("?", "if(test, a, b)"),
    ("×", "*"),
    ("≤", "<="),
    ("≥", ">="),
    ("and", "&&"),
    ("or", "||"),
    ("mod", "%"),
];

/// The largest whole number below which an `f64` holds every other.
const EXACT_IN_F64: u64 = 1 << f64::MANTISSA_DIGITS;

pub fn parse(text: &str, whole: Span, start: Option<usize>, problems: &mut Problems) -> Option<Term> {
    let mut parser = Parser { text, at: 0, whole, start, tokens: 0, problems };
    let term = parser.binary(0)?;
    if parser.rest().is_empty() { Some(term) } else { parser.expected("an operator") }
}

/// The operator of another language that `text` starts with, and ours.
fn foreign_operator(text: &str) -> Option<(&'static str, &'static str)> {
    let halves = [("=", "=="), ("&", "&&"), ("|", "||")];
    let is_whole = |sign: &str, rest: &str| !(sign.starts_with(is_word) && rest.starts_with(is_word));
    let known = FOREIGN.into_iter().find(|(sign, _)| text.strip_prefix(sign).is_some_and(|rest| is_whole(sign, rest)));
    known.or_else(|| halves.into_iter().find(|(half, ours)| text.starts_with(half) && !text.starts_with(ours)))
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
    /// Skips white space, and returns what follows it.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    fn eat(&mut self, sign: &str) -> bool {
        let found = self.rest().starts_with(sign);
        if found {
            self.at += sign.len();
        }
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
        let rest = self.rest();
        let from = self.at;
        let foreign = foreign_operator(rest);
        let next = match (foreign, self.take(is_word)) {
            (Some((sign, _)), _) => sign,
            (None, "") => &rest[..rest.chars().next().map_or(0, char::len_utf8)],
            (None, word) => word,
        };
        self.at = from + next.len();
        let span = self.span(from);
        let before = self.text[..from].trim_end();
        let found = if next.is_empty() { "its end".into() } else { format!("`{next}`") };
        let problem = self.problems.error(span, format!("expected {what} in the expression, found {found}"));
        if let Some((_, ours)) = foreign {
            problem.help(format!("write `{ours}`"));
        }
        match next {
            "&" | "|" => problem.help(BITS_HELP),
            "{" | "$" => problem.help("a name needs nothing around it: write `size * 2`"),
            "#" => problem.help("a colour is a tuple here, such as `(1, 0.5, 0, 1)`, in linear light"),
            "," if what == "an operator" => problem.help("each value is a string of its own: `(\"a\", \"b\")`"),
            "" if before.ends_with('%') => problem.help("`%` is the remainder; write 50% as `0.5`"),
            _ if before.rsplit(|letter| !is_word(letter)).next() == Some("not") => problem.help("write `!(test)`"),
            _ => problem,
        };
        None
    }

    /// An operand, with all the operators after it that bind more tightly than `looser`.
    fn binary(&mut self, looser: u8) -> Option<Term> {
        self.rest();
        let from = self.at;
        let mut left = self.operand()?;
        loop {
            let rest = self.rest();
            if foreign_operator(rest).is_some() {
                return self.expected("an operator");
            }
            let next = OPERATORS.into_iter().find(|(operator, _)| rest.starts_with(operator.sign()));
            let Some((operator, tightness)) = next.filter(|(_, tightness)| *tightness > looser) else {
                return Some(left);
            };
            self.at += operator.sign().len();
            self.tokens += 1;
            let right = self.binary(tightness)?;
            left = Term::new(TermKind::Binary(operator, Box::new([left, right])), self.span(from));
        }
    }

    fn operand(&mut self) -> Option<Term> {
        self.tokens += 1;
        if self.tokens > limits::EXPRESSION_TOKENS {
            let message = format!("the expression has more than {} terms", limits::EXPRESSION_TOKENS);
            return self.problems.error(self.whole, message).help("name parts of it as `Computed` uniforms").none();
        }
        let first = self.rest().chars().next();
        let from = self.at;
        let kind = match first {
            Some('(') => {
                self.at += 1;
                let inner = Term { parenthesized: true, ..self.binary(0)? };
                return if self.eat(")") { Some(inner) } else { self.expected("`)`") };
            }
            Some('-') => {
                self.at += 1;
                TermKind::Negate(Box::new(self.operand()?))
            }
            Some('!') => {
                self.at += 1;
                TermKind::Not(Box::new(self.operand()?))
            }
            Some('0'..='9' | '.') => self.number(from)?,
            Some(mark @ ('\'' | '"')) => self.quoted(mark, from)?,
            Some(letter) if is_word(letter) => match self.take(is_word) {
                "true" => TermKind::Bool(true),
                "false" => TermKind::Bool(false),
                name if self.eat("(") => TermKind::Call(name.into(), self.arguments()?),
                name => self.path(name, from)?,
            },
            _ => return self.expected("a value"),
        };
        Some(Term::new(kind, self.span(from)))
    }

    fn quoted(&mut self, mark: char, from: usize) -> Option<TermKind> {
        self.at += 1;
        let name = self.take(|letter| letter != mark);
        if !self.eat(mark.encode_utf8(&mut [0; 4])) {
            return self.expected("a closing quote");
        }
        if self.text[self.at..].starts_with(['.', '[']) {
            self.path(name, from)
        } else {
            Some(TermKind::Quoted(name.into()))
        }
    }

    fn number(&mut self, from: usize) -> Option<TermKind> {
        let hexadecimal = self.rest().starts_with("0x");
        let mut after_exponent = false;
        let digits = self.take(|letter| {
            let keep = is_word(letter) || letter == '.' || (after_exponent && matches!(letter, '+' | '-'));
            after_exponent = !hexadecimal && matches!(letter, 'e' | 'E');
            keep
        });
        let plain = digits.replace('_', "");
        let integer = if hexadecimal { u64::from_str_radix(&plain[2..], 16) } else { plain.parse() };
        if let Ok(wide @ EXACT_IN_F64..) = integer {
            return Some(TermKind::WideInteger(wide));
        }
        if let Some(value) = node::number(digits) {
            return Some(TermKind::Number(value));
        }
        let problem = self.problems.error(self.span(from), format!("`{digits}` is not a finite number"));
        let (number, suffix) = digits.split_at(digits.trim_end_matches(char::is_alphabetic).len());
        match suffix {
            "" => problem,
            "u" | "i" | "f" | "h" => problem.help(format!("numbers have no type here: write `{number}`")),
            name => problem.help(format!("to multiply, write `{number} * {name}`")),
        };
        None
    }

    fn path(&mut self, root: &str, from: usize) -> Option<TermKind> {
        let has_steps = self.text[self.at..].starts_with(['.', '[']);
        let mut in_quotes = false;
        let steps = self.take(|letter| {
            let is_quote = QUOTES.contains(&letter);
            in_quotes ^= is_quote;
            has_steps && (in_quotes || is_quote || is_word(letter) || matches!(letter, '.' | '[' | ']'))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::FileId;

    fn parsed(text: &str) -> Result<Term, String> {
        let mut problems = Problems::default();
        let whole = Span { file: FileId(0), start: 0, end: text.len() };
        parse(text, whole, Some(0), &mut problems).ok_or_else(|| problems.summary())
    }

    #[test]
    fn a_term_prints_as_it_was_written() {
        for text in ["-(a + 1) * b.x[2] < 3 || !c", "min('a/b'.n, 0.5) == 'Side'", "18446744073709551615", "order"] {
            assert_eq!(parsed(text).unwrap().to_string(), text);
        }
    }

    #[test]
    fn operators_bind_as_in_arithmetic() {
        let term = parsed("1 - 2 * 3 - 4 < 5 && 6").unwrap();
        let mut left_edge = Vec::new();
        let mut next = &term;
        while let TermKind::Binary(operator, sides) = &next.kind {
            left_edge.push(operator.sign());
            next = &sides[0];
        }
        assert_eq!(left_edge, ["&&", "<", "-", "-"]);
    }

    #[test]
    fn the_spellings_of_other_languages_are_translated() {
        for (text, help) in [
            ("2 ** 3", "write `pow(a, b)`"),
            ("7 // 2", "write `floor(a / b)`"),
            ("1 << 4", "write `a * pow(2, b)`"),
            ("a === b", "write `==`"),
            ("a = b", "write `==`"),
            ("(a or b)", "write `||`"),
            ("not a", "write `!(test)`"),
            ("4u", "write `4`"),
            ("2pi", "write `2 * pi`"),
            ("50%", "write 50% as `0.5`"),
        ] {
            let message = parsed(text).unwrap_err();
            assert!(message.contains(help), "{text}: {message}");
        }
    }
}
