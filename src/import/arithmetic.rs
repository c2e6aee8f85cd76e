//! The arithmetic of `#calcdefine` and `#if`. Whole numbers divide as integers do.

use std::collections::HashMap;
use std::fmt::{self, Display};

use crate::model::{Env, Expr, FUNCTIONS};
use crate::shader::tokens::{Kind, Token, text_at, tokenize};

/// From the loosest to the tightest. `**` binds tighter still.
const OPERATORS: [&[&str]; 6] = [&["||"], &["&&"], &["^"], &["<<", ">>"], &["+", "-"], &["*", "/", "%"]];
const MOST_TOKENS: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub enum Number {
    Whole(i64),
    Real(f64),
    /// A whole number that follows the size of the screen, as an expression of a pipeline.
    Varying(String),
}

impl Number {
    pub fn real(&self) -> Result<f64, String> {
        match self {
            Self::Whole(value) => Ok(*value as f64),
            Self::Real(value) => Ok(*value),
            Self::Varying(_) => {
                Err("the size of the screen can only be used with whole numbers and `+ - * / %`".into())
            }
        }
    }
}

impl Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Whole(value) => value.fmt(f),
            Self::Real(value) => write!(f, "{value:?}"),
            Self::Varying(expression) => expression.fmt(f),
        }
    }
}

struct Parser<'a> {
    rest: &'a [Token<'a>],
    varying: &'a HashMap<String, String>,
}

/// `varying` has the names that follow the size of the screen, each with its expression.
pub fn evaluate(text: &str, varying: &HashMap<String, String>) -> Result<Number, String> {
    let tokens = tokenize(text);
    if tokens.len() > MOST_TOKENS {
        return Err(format!("the expression is longer than {MOST_TOKENS} numbers and signs"));
    }
    let mut parser = Parser { rest: &tokens, varying };
    let value = parser.binary(0)?;
    match parser.rest.first() {
        Some(extra) => Err(format!("did not expect `{}`", extra.text)),
        None => Ok(value),
    }
}

/// The whole number that a text starts with, in decimal or hexadecimal.
pub fn leading_integer(text: &str) -> Option<i64> {
    let (digits, radix) = text.strip_prefix("0x").or(text.strip_prefix("0X")).map_or((text, 10), |digits| (digits, 16));
    let end = digits.find(|letter: char| !letter.is_digit(radix)).unwrap_or(digits.len());
    i64::from_str_radix(&digits[..end], radix).ok()
}

impl Parser<'_> {
    fn take(&mut self, text: &str) -> bool {
        let is_next = text_at(self.rest, 0) == text;
        self.rest = &self.rest[usize::from(is_next)..];
        is_next
    }

    fn binary(&mut self, level: usize) -> Result<Number, String> {
        let Some(operators) = OPERATORS.get(level) else { return self.power() };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.take(operator)) {
            left = apply(operator, left, self.binary(level + 1)?)?;
        }
        Ok(left)
    }

    fn power(&mut self) -> Result<Number, String> {
        let base = self.operand()?;
        if text_at(self.rest, 0) != "*" || text_at(self.rest, 1) != "*" {
            return Ok(base);
        }
        self.rest = &self.rest[2..];
        apply("**", base, self.power()?)
    }

    fn operand(&mut self) -> Result<Number, String> {
        let (token, rest) = self.rest.split_first().ok_or("the expression ends too soon")?;
        self.rest = rest;
        match (token.kind, token.text) {
            (_, "-") => apply("-", Number::Whole(0), self.operand()?),
            (_, "+") => self.operand(),
            (_, "(") => self.arguments()?.pop().ok_or("expected a number".into()),
            (Kind::Number, text) if text.starts_with("0x") || !text.contains(['.', 'e', 'E', 'f']) => {
                leading_integer(text).map(Number::Whole).ok_or(format!("`{text}` is too large"))
            }
            (Kind::Number, text) => {
                text.trim_end_matches('f').parse().map(Number::Real).map_err(|_| format!("`{text}` is not a number"))
            }
            (Kind::Word, name) if self.take("(") => call(name, &self.arguments()?),
            (_, name) => {
                self.varying.get(name).cloned().map(Number::Varying).ok_or(format!("`{name}` is not a number"))
            }
        }
    }

    /// Up to and with the closing parenthesis.
    fn arguments(&mut self) -> Result<Vec<Number>, String> {
        let mut values = vec![self.binary(0)?];
        while self.take(",") {
            values.push(self.binary(0)?);
        }
        if self.take(")") { Ok(values) } else { Err("expected `)`".into()) }
    }
}

fn apply(operator: &str, left: Number, right: Number) -> Result<Number, String> {
    use Number::*;
    let value = match (&left, operator, &right) {
        (&Whole(a), _, &Whole(b)) => whole(operator, a, b).map(Whole),
        (Whole(_) | Varying(_), "/", Whole(_) | Varying(_)) => Some(Varying(format!("floor({left} / {right})"))),
        (Whole(_) | Varying(_), "+" | "-" | "*" | "%", Whole(_) | Varying(_)) => {
            Some(Varying(format!("({left} {operator} {right})")))
        }
        _ => real(operator, left.real()?, right.real()?).filter(|value| value.is_finite()).map(Real),
    };
    value.ok_or(format!("cannot work out `{left} {operator} {right}`"))
}

fn whole(operator: &str, a: i64, b: i64) -> Option<i64> {
    match operator {
        "+" => a.checked_add(b),
        "-" => a.checked_sub(b),
        "*" => a.checked_mul(b),
        "/" => a.checked_div(b),
        "%" => a.checked_rem(b),
        "**" => a.checked_pow(b.try_into().ok()?),
        "<<" => a.checked_mul(2i64.checked_pow(b.try_into().ok()?)?),
        ">>" => a.checked_shr(b.try_into().ok()?),
        "^" => Some(a ^ b),
        "&&" => Some(if a == 0 { a } else { b }),
        _ => Some(if a == 0 { b } else { a }),
    }
}

fn real(operator: &str, a: f64, b: f64) -> Option<f64> {
    match operator {
        "+" => Some(a + b),
        "-" => Some(a - b),
        "*" => Some(a * b),
        "/" => Some(a / b),
        "%" => Some(a % b),
        "**" => Some(a.powf(b)),
        _ => None,
    }
}

/// The functions are those of a pipeline's expressions.
fn call(name: &str, arguments: &[Number]) -> Result<Number, String> {
    if !FUNCTIONS.iter().any(|function| function.name == name && function.arguments == arguments.len()) {
        return Err(format!("there is no function `{name}` of {} arguments here", arguments.len()));
    }
    let values = arguments.iter().map(|argument| argument.real().map(Expr::Number)).collect::<Result<_, _>>()?;
    let value = Expr::call(name, values).eval(&Env::default(), &|_| 0.0);
    let stays_whole =
        ["abs", "min", "max"].contains(&name) && arguments.iter().all(|it| matches!(it, Number::Whole(_)));
    match value {
        _ if !value.is_finite() => Err(format!("`{name}` gives {value}")),
        _ if stays_whole => Ok(Number::Whole(value as i64)),
        _ => Ok(Number::Real(value)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_stay_whole_and_the_screen_stays_an_expression() {
        let varying = HashMap::from([("W".to_owned(), "W".to_owned())]);
        for (text, expected) in [
            ("(7 + 0x10u) / 2", "11"),
            ("2 * 3 ** 2 << 1", "36"),
            ("7 / 2.0 - max(1, -4)", "2.5"),
            ("(W + 15) / 16", "floor((W + 15) / 16)"),
        ] {
            assert_eq!(evaluate(text, &varying).unwrap().to_string(), expected);
        }
        for text in ["1 / 0", "2 ** 64", "W * 0.5", "(1", "1 1", "", "nothing(1)"] {
            assert!(evaluate(text, &varying).is_err(), "{text}");
        }
    }
}
