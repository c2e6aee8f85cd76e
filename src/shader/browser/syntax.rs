//! What only the text shows: operators that need parentheses, and names that WGSL does not have.

use std::collections::HashSet;

use super::Warnings;
use crate::shader::tokens::{Kind, Token, text_at};

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Logical,
    Comparison,
    Shift,
    Arithmetic,
    Bitwise,
}

impl Class {
    fn of(symbol: &str) -> Option<Self> {
        Some(match symbol {
            "&&" | "||" => Self::Logical,
            "<" | ">" | "<=" | ">=" | "==" | "!=" => Self::Comparison,
            "<<" | ">>" => Self::Shift,
            "+" | "-" | "*" | "/" | "%" => Self::Arithmetic,
            "&" | "|" | "^" => Self::Bitwise,
            _ => return None,
        })
    }
}

/// The operators so far within one pair of brackets that a later one could clash with.
#[derive(Clone, Copy, Default)]
struct Operators<'a> {
    last: Option<&'a str>,
    logical: Option<&'a str>,
    /// Since the last logical operator.
    comparison: Option<&'a str>,
}

impl<'a> Operators<'a> {
    /// Returns the earlier operator that WGSL's grammar does not let this one follow.
    fn add(&mut self, symbol: &'a str, class: Class) -> Option<&'a str> {
        let last = self.last.replace(symbol);
        let clashes_with_last = match (last.and_then(Class::of), class) {
            (None, _) => false,
            (Some(Class::Bitwise), _) | (_, Class::Bitwise) => last != Some(symbol),
            (Some(Class::Shift), Class::Shift | Class::Arithmetic) | (Some(Class::Arithmetic), Class::Shift) => true,
            _ => false,
        };
        match class {
            _ if clashes_with_last => last,
            Class::Logical => {
                self.comparison = None;
                self.logical.replace(symbol).filter(|earlier| *earlier != symbol)
            }
            Class::Comparison => self.comparison.replace(symbol),
            _ => None,
        }
    }
}

/// naga gives all operators a precedence, as C does. WGSL gives some pairs none.
pub fn check_operators(tokens: &[Token], warnings: &mut Warnings) {
    let mut outer = Vec::new();
    let mut operators = Operators::default();
    let mut follows_operand = false;
    for token in tokens {
        match (token.kind, Class::of(token.text)) {
            (Kind::Open, _) if token.text == "{" => operators = Operators::default(),
            (Kind::Close, _) if token.text == "}" => operators = Operators::default(),
            (Kind::Open, _) => outer.push(std::mem::take(&mut operators)),
            (Kind::Close, _) => operators = outer.pop().unwrap_or_default(),
            (Kind::Symbol, Some(class)) if follows_operand => {
                if let Some(earlier) = operators.add(token.text, class) {
                    let what = format!("`{earlier}` and `{}` are mixed without parentheses", token.text);
                    let place = warnings.text.locate_range(token.range());
                    warnings.warn(place, &what, "put parentheses around what is to be worked out first");
                    operators = Operators::default();
                }
            }
            (Kind::Symbol, None) if !matches!(token.text, "." | "!" | "~") => operators = Operators::default(),
            _ => {}
        }
        follows_operand = match token.kind {
            Kind::Word => !matches!(token.text, "return" | "if" | "while" | "switch" | "case" | "const_assert"),
            Kind::Number => true,
            Kind::Close => token.text != "}",
            _ => false,
        };
    }
}

const NATIVE_ONLY: &str =
    "native adapters may have it; `diagnostic(off, passgraph.browser);` says that they are enough";

pub fn check_names(tokens: &[Token], warnings: &mut Warnings) {
    let declares = |pair: &&[Token]| {
        matches!(pair[0].text, "fn" | "struct" | "alias" | "const" | "override" | "let" | "var")
            && pair[1].kind == Kind::Word
    };
    let mut declared: HashSet<&str> = tokens.windows(2).filter(declares).map(|pair| pair[1].text).collect();
    declared.extend(tokens.windows(2).filter(|pair| pair[1].text == ":").map(|pair| pair[0].text));

    for (index, token) in tokens.iter().enumerate() {
        let text = token.text;
        let (what, help) = match token.kind {
            Kind::Word if text == "atomic" && text_at(tokens, index + 2) == "f32" => {
                ("atomic<f32> is not part of WGSL".into(), NATIVE_ONLY)
            }
            Kind::Word if is_native_only(text) && !declared.contains(text) => {
                (format!("`{text}` is not part of WGSL"), NATIVE_ONLY)
            }
            Kind::Number if text.ends_with("lf") || text.ends_with("li") || text.ends_with("lu") => {
                ("numbers of 64 bits are not part of WGSL".into(), NATIVE_ONLY)
            }
            Kind::Word
                if is_of_subgroups(text) && !declared.contains(text) && !warnings.text.directives.enables_subgroups =>
            {
                ("subgroups are used without being enabled".into(), "add `enable subgroups;`")
            }
            _ => continue,
        };
        warnings.warn_once(warnings.text.locate_range(token.range()), &what, help);
    }
}

fn is_native_only(name: &str) -> bool {
    matches!(name, "f64" | "i64" | "u64" | "subgroupBarrier")
        || name
            .strip_prefix("textureAtomic")
            .is_some_and(|op| matches!(op, "Add" | "And" | "Max" | "Min" | "Or" | "Xor"))
}

fn is_of_subgroups(name: &str) -> bool {
    let is_function = name.strip_prefix("subgroup").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    is_function
        || matches!(name, "quadBroadcast" | "quadSwapX" | "quadSwapY" | "quadSwapDiagonal")
        || matches!(name, "subgroup_id" | "subgroup_size" | "subgroup_invocation_id" | "num_subgroups")
}
