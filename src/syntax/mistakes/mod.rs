//! Says what is wrong with text that `ron` has refused, in words that need no knowledge of RON's grammar.
//!
//! `ron` reports the token that it expected, which is often "comma" whatever the cause. This follows the brackets, and
//! knows the slips that people make who are used to JSON, TOML, Python or Rust.

pub mod habits;
mod tokens;

use std::ops::Range;

use tokens::{Token, TokenKind, tokens};

use super::node::number;

pub struct Mistake {
    pub range: Range<usize>,
    pub message: String,
    pub help: String,
    /// The opening bracket that takes part, if one does.
    pub opened: Option<Range<usize>>,
}

impl Mistake {
    fn new(range: &Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { range: range.clone(), message: message.into(), help: help.into(), opened: None }
    }

    fn within(self, bracket: &Bracket) -> Self {
        Self { opened: Some(bracket.range.clone()), ..self }
    }
}

/// The first mistake in `text`, if it is one of those known here.
pub fn find(text: &str) -> Option<Mistake> {
    let outside = Bracket::new(' ', 0..0);
    let mut scanner = Scanner { text, outer: Vec::new(), bracket: outside, previous: None };
    for token in tokens(text) {
        if let Err(mistake) = scanner.take(&token) {
            return Some(mistake);
        }
        scanner.previous = Some(token);
    }
    let unclosed = scanner.outer.last().map(|_| &scanner.bracket)?;
    let help = format!("add `{}` where it ends", closing(unclosed.sign));
    Some(Mistake::new(&unclosed.range, format!("this `{}` is never closed", unclosed.sign), help))
}

/// `Computed("a * b", doc: "…")` has a value before its named fields, which RON does not allow. This gives the same
/// text with a comma for each colon there, so that `ron` can judge all the rest. `None` if there is no such colon.
pub fn mask_computed_fields(text: &str) -> Option<String> {
    let mut masked = None::<String>;
    // For each open bracket: whether it is that of a `Computed`, and whether its first item has ended, unnamed.
    let mut open: Vec<(bool, bool)> = Vec::new();
    let mut previous = "";
    for token in tokens(text) {
        match (token.kind, open.last_mut()) {
            (TokenKind::Sign('(' | '[' | '{'), _) => open.push((previous == "Computed", false)),
            (TokenKind::Sign(')' | ']' | '}'), _) => {
                open.pop();
            }
            (TokenKind::Sign(','), Some((_, has_value))) => *has_value = true,
            (TokenKind::Sign(':'), Some((is_computed, false))) => *is_computed = false,
            (TokenKind::Sign(':'), Some((true, true))) => {
                masked.get_or_insert_with(|| text.to_owned()).replace_range(token.range.clone(), ",");
            }
            _ => {}
        }
        previous = &text[token.range];
    }
    masked
}

fn closing(opening: char) -> char {
    match opening {
        '(' => ')',
        '[' => ']',
        _ => '}',
    }
}

/// What has been read since one opening bracket.
struct Bracket {
    /// A space stands for the file itself.
    sign: char,
    range: Range<usize>,
    /// The name before it, as in `Texture(`.
    tag: String,
    /// Whether its items have names, once the first has ended.
    has_names: Option<bool>,
    /// Whether the current item has had its colon.
    item_is_named: bool,
    /// The start of the current item's name or value, once that is complete.
    value: Option<Range<usize>>,
}

impl Bracket {
    fn new(sign: char, range: Range<usize>) -> Self {
        Self { sign, range, tag: String::new(), has_names: None, item_is_named: false, value: None }
    }
}

struct Scanner<'a> {
    text: &'a str,
    /// The innermost open bracket.
    bracket: Bracket,
    outer: Vec<Bracket>,
    previous: Option<Token>,
}

const QUOTES_HELP: &str = "a file name or an expression goes in double quotes, as in `\"life.wgsl\"` or `\"size * 2\"`";

impl Scanner<'_> {
    fn take(&mut self, token: &Token) -> Result<(), Mistake> {
        let range = &token.range;
        match token.kind {
            TokenKind::Word | TokenKind::Quoted => self.value(token),
            TokenKind::Sign(sign @ ('(' | '[' | '{')) => self.open(sign, token),
            TokenKind::Sign(sign @ (')' | ']' | '}')) => self.close(sign, range),
            TokenKind::Sign(':') => self.colon(range),
            TokenKind::Sign(',') if self.outer.is_empty() => Err(self.after_the_end(range)),
            TokenKind::Sign(',') if self.bracket.value.is_none() && !self.bracket.item_is_named => {
                Err(Mistake::new(range, "there is nothing before this comma", "remove it"))
            }
            TokenKind::Sign(',') => self.end_item(range),
            TokenKind::Sign(sign) => Err(self.foreign_sign(sign, range)),
            TokenKind::OpenString => {
                Err(Mistake::new(&(range.start..range.start + 1), "this string never ends", "add its closing quote"))
            }
            TokenKind::OpenComment => {
                Err(Mistake::new(&(range.start..range.start + 2), "this comment never ends", "close it with `*/`"))
            }
        }
    }

    fn value(&mut self, token: &Token) -> Result<(), Mistake> {
        let range = &token.range;
        let written = &self.text[range.clone()];
        if token.kind == TokenKind::Word && matches!(written, "+" | "-") {
            return Err(Mistake::new(range, "an expression must be in quotes", QUOTES_HELP));
        }
        self.start_value(token)?;
        if token.kind == TokenKind::Word && !is_name_or_number(written) {
            let help = match written.split_once('x') {
                Some((width, height)) if number(width).and(number(height)).is_some() => {
                    format!("a size is written `({width}, {height})`")
                }
                _ if let Some(digits) = written.strip_suffix(['u', 'i', 'f'])
                    && number(digits).is_some() =>
                {
                    format!("write `{digits}`")
                }
                _ => format!("put it in double quotes: `\"{written}\"`"),
            };
            return Err(Mistake::new(range, format!("`{written}` is not a number or a plain name"), help));
        }
        if let Some(inside) = written.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''))
            && !inside.starts_with('\\')
            && inside.chars().count() != 1
        {
            return Err(Mistake::new(range, "a string takes double quotes", format!("write `\"{inside}\"`")));
        }
        Ok(())
    }

    /// A value may only follow a bracket that opens, a comma or a colon.
    fn start_value(&mut self, token: &Token) -> Result<(), Mistake> {
        let earlier = self.bracket.value.replace(token.range.clone());
        let (Some(_), Some(previous)) = (earlier, &self.previous) else { return Ok(()) };
        let last_letter = self.text.floor_char_boundary(previous.range.end - 1)..previous.range.end;
        let touches = previous.range.end == token.range.start;
        let spans_lines = self.text[previous.range.clone()].contains('\n');
        let needs_name = self.bracket.sign == '{' || self.bracket.has_names == Some(true);
        Err(if self.outer.is_empty() {
            self.after_the_end(&token.range)
        } else if previous.kind == TokenKind::Quoted && (spans_lines || (touches && token.kind == TokenKind::Word)) {
            let help = "add a missing closing quote; inside a string, use single quotes, as in `\"view == 'Top'\"`";
            Mistake::new(&previous.range, "this string does not end where it should", help)
        } else if needs_name && !self.bracket.item_is_named {
            Mistake::new(&last_letter, "a `:` is missing after this", "write `name: value`")
        } else {
            Mistake::new(&last_letter, "a `,` is missing after this", "items are separated by commas, on any line")
        })
    }

    fn open(&mut self, sign: char, token: &Token) -> Result<(), Mistake> {
        let mut bracket = Bracket::new(sign, token.range.clone());
        let name = self.previous.as_ref().filter(|previous| previous.kind == TokenKind::Word);
        let name = name.map(|name| &self.text[name.range.clone()]).filter(|name| number(name).is_none());
        match name {
            Some(name) if sign == '(' => bracket.tag = name.into(),
            Some(name) if name.starts_with(char::is_uppercase) => {
                let message = format!("`{name}` takes round brackets");
                return Err(Mistake::new(&token.range, message, format!("write `{name}(…)`")));
            }
            _ => self.start_value(token)?,
        }
        self.outer.push(std::mem::replace(&mut self.bracket, bracket));
        Ok(())
    }

    fn close(&mut self, sign: char, range: &Range<usize>) -> Result<(), Mistake> {
        if self.outer.is_empty() {
            return Err(Mistake::new(range, format!("this `{sign}` closes nothing"), "remove it, or an earlier one"));
        }
        let wanted = closing(self.bracket.sign);
        if sign != wanted {
            let message = format!("found `{sign}`, but a `{}` is still open", self.bracket.sign);
            let help = format!("add the missing `{wanted}`, or remove this `{sign}` if it is one too many");
            return Err(Mistake::new(range, message, help).within(&self.bracket));
        }
        self.end_item(range)?;
        if let Some(outer) = self.outer.pop() {
            self.bracket = outer;
        }
        Ok(())
    }

    fn colon(&mut self, range: &Range<usize>) -> Result<(), Mistake> {
        let bracket = &mut self.bracket;
        if self.text[range.end..].starts_with(':') {
            return Err(Mistake::new(range, "a name has no `::` path", "write only its last part, as in `R32Float`"));
        }
        let Some(key) = bracket.value.take() else {
            return Err(Mistake::new(range, "there is no name before this `:`", "write `name: value`"));
        };
        let name = &self.text[key.clone()];
        let mistake = match bracket.sign {
            ' ' => Mistake::new(&key, "this field is outside all brackets", "a file is `Pipeline(version: 1, …)`"),
            _ if bracket.item_is_named => {
                Mistake::new(&key, "a value is missing before this name", "write `name: value, name: value`")
            }
            '[' => {
                let help = "if a `]` is not missing before this, use a map: `{\"name\": value}`";
                Mistake::new(&key, "the items of a list have no names", help).within(bracket)
            }
            '(' if name.starts_with('"') => {
                let help = "fields go in round brackets, as in `(size: 8)`; your own names in braces: `{\"cells\": …}`";
                Mistake::new(&key, "a field's name takes no quotes", help).within(bracket)
            }
            '(' if bracket.has_names == Some(false) => {
                let tag = &*bracket.tag;
                let help = match habits::first_field(tag) {
                    Some(first) => format!("name the first value too, as in `{tag}({first}: …, {name}: …)`"),
                    None if tag == "View" => "write `View(texture: \"name\", mip: 1)` or `View(\"name\", 1)`".into(),
                    None => "if a `)` is not missing before this, name every value".into(),
                };
                Mistake::new(&key, "a named field follows a value with no name", help).within(bracket)
            }
            _ => {
                bracket.item_is_named = true;
                return Ok(());
            }
        };
        Err(mistake)
    }

    /// At a comma or a closing bracket, which is at `end`.
    fn end_item(&mut self, end: &Range<usize>) -> Result<(), Mistake> {
        let bracket = &mut self.bracket;
        let is_named = std::mem::take(&mut bracket.item_is_named);
        let Some(value) = bracket.value.take() else {
            if is_named {
                return Err(Mistake::new(end, "a value is missing before this", "add it, or remove the field"));
            }
            return Ok(());
        };
        if bracket.sign == '{' && !is_named {
            let help = "in braces, write `\"name\": value`; a list takes square brackets, `[a, b]`";
            return Err(Mistake::new(&value, "this value has no name", help).within(bracket));
        }
        if *bracket.has_names.get_or_insert(is_named) && !is_named {
            let help =
                "write `name: value`, with several values in brackets, as in `size: (8, 8)`; or add a missing `)`";
            return Err(Mistake::new(&value, "this value has no field name", help).within(bracket));
        }
        Ok(())
    }

    fn after_the_end(&self, range: &Range<usize>) -> Mistake {
        let help =
            "a file is one value, such as `Pipeline(…)` or a list `[…]`; look for a bracket that closes too soon";
        Mistake::new(range, "the file goes on after its value has ended", help)
    }

    fn foreign_sign(&self, sign: char, range: &Range<usize>) -> Mistake {
        let after = &self.text[range.end..];
        let help = match sign {
            '=' if !after.starts_with('=') => "write `:` between a name and its value",
            ';' => "write `,` between items",
            '#' if self.bracket.item_is_named && self.bracket.value.is_none() => {
                "a colour goes in double quotes, as in `\"#ff8800\"`"
            }
            '#' => "a comment starts with `//`",
            '“' | '”' | '‘' | '’' | '`' => "write plain double quotes, `\"`",
            '=' | '*' | '/' | '\\' | '%' | '<' | '>' | '!' | '&' | '|' | '^' => QUOTES_HELP,
            _ => "remove it, or put the text that it is part of in double quotes",
        };
        Mistake::new(range, format!("`{}` cannot stand outside a string", sign.escape_debug()), help)
    }
}

fn is_name_or_number(word: &str) -> bool {
    let is_name = !word.starts_with(|first: char| first.is_ascii_digit()) && !word.contains(['+', '-', '.']);
    // Ranges, and numbers that are not finite, have messages of their own.
    let is_numeric = number(word).is_some() || word.parse::<f64>().is_ok() || word.contains("..");
    is_name || is_numeric || word.starts_with("r#")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn valid_text_has_no_mistake() {
        let text = r###"#![enable(implicit_some)] /* a /* ) */ */ A(r#a.b: [1e-5, -.5, 0..=9, 0xff, 7u8], // ]
            b: {"k": Some('"'), (1, 2): r#"raw " text"#, c: b'x'}, d: (), e: "a\"b",)"###;
        assert!(find(text).is_none());
        assert!(mask_computed_fields(text).is_none());
    }

    #[test]
    fn only_the_colons_after_a_computed_value_are_masked() {
        let text = r#"{"a": Computed("b: c", doc: "d"), "e": Computed(value: "f", doc: "g"), "h": View("i", mip: 1)}"#;
        assert_eq!(mask_computed_fields(text).unwrap(), text.replacen("doc:", "doc,", 1));
    }

    #[test]
    fn any_cut_of_a_file_is_scanned_to_its_end() {
        let text = "A(é: [r#\"ü\"#, 'ß', \"\\é\"], /* ö */ b: {c: #![é] “x”})";
        for (cut, _) in text.char_indices() {
            for part in [&text[..cut], &text[cut..]] {
                let Some(mistake) = find(part) else { continue };
                assert!(part.get(mistake.range).is_some(), "{part}");
            }
        }
    }
}
