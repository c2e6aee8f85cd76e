//! WGSL types as text, for the time before naga has seen a shader.

use crate::layout::{Layout, Scalar};
use crate::shader::tokens::{Kind, Token, bracket_length, tokenize};
use crate::source::Span;

const SCALARS: [(&str, Scalar); 7] = [
    ("f32", Scalar::F32),
    ("u32", Scalar::U32),
    ("i32", Scalar::I32),
    ("f16", Scalar::F16),
    ("f64", Scalar::F64),
    ("u64", Scalar::U64),
    ("i64", Scalar::I64),
];

/// The scalars that have a letter, as in `vec2f`.
const SUFFIXES: [(&str, &str); 4] = [("f32", "f"), ("u32", "u"), ("i32", "i"), ("f16", "h")];

/// A type in one spelling: `vec2f` for `vec2<f32>`, and `u32` for `atomic<u32>`, which has the same layout.
#[derive(Clone, Debug)]
pub struct TypeName {
    text: String,
    /// Where the user wrote it.
    pub span: Span,
}

impl TypeName {
    /// Reads a type that is written outside a shader. `None` if the text is anything but one type, so that it cannot
    /// add declarations to the text that it is pasted into.
    pub fn parse(text: &str, span: Span) -> Option<Self> {
        let tokens = tokenize(text);
        let (head, arguments) = tokens.split_first()?;
        let is_allowed = |token: &Token| match token.kind {
            Kind::Word | Kind::Number => true,
            _ => ["<", ">", "(", ")", ",", "+", "-", "*", "/"].contains(&token.text),
        };
        let count = |kind| arguments.iter().filter(|token| token.kind == kind).count();
        let is_one_list = arguments.first().is_none_or(|first| first.text == "<" && first.kind == Kind::Open)
            && bracket_length(arguments) == arguments.len()
            && count(Kind::Open) == count(Kind::Close);
        if head.kind != Kind::Word || !is_one_list || !arguments.iter().all(is_allowed) {
            return None;
        }
        Some(Self::from_tokens(&tokens, span))
    }

    pub(super) fn from_tokens(mut tokens: &[Token], span: Span) -> Self {
        let mut text = String::new();
        while let Some(first) = tokens.first() {
            let (spelling, length) = shorter_spelling(tokens).unwrap_or((first.text.into(), 1));
            let is_operator = first.kind == Kind::Symbol && first.text != ",";
            let joins_words = first.kind != Kind::Open && first.kind != Kind::Close && first.text != ",";
            if is_operator || (joins_words && !text.is_empty() && !text.ends_with(['<', '('])) {
                text.push(' ');
            }
            text.push_str(&spelling);
            tokens = &tokens[length..];
        }
        Self { text, span }
    }

    /// A scalar, or a vector if it has several `lanes`.
    pub fn numeric(scalar: Scalar, lanes: usize, span: Span) -> Self {
        let scalar = scalar.to_string();
        let text = match (lanes, suffix(&scalar)) {
            (1, _) => scalar,
            (_, Some(letter)) => format!("vec{lanes}{letter}"),
            (_, None) => format!("vec{lanes}<{scalar}>"),
        };
        Self { text, span }
    }

    /// The type of a uniform. The only array among those is the matrix.
    pub fn of_uniform(layout: &Layout, span: Span) -> Self {
        match layout.lanes() {
            Some((scalar, lanes)) => Self::numeric(scalar, lanes, span),
            None => Self::matrix(span),
        }
    }

    pub fn matrix(span: Span) -> Self {
        Self { text: "mat4x4f".into(), span }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn runtime_array(&self) -> Self {
        Self { text: format!("array<{}>", self.text), span: self.span }
    }

    /// `T`, if this is `array<T>` with no length.
    pub fn runtime_array_element(&self) -> Option<Self> {
        let inner = self.text.strip_prefix("array<")?.strip_suffix('>')?;
        Self::parse(inner, self.span)
    }

    /// The scalar and the number of lanes, if this is a number or a vector of numbers.
    pub fn lanes(&self) -> Option<(Scalar, usize)> {
        let mut candidates = SCALARS.iter().flat_map(|&(_, scalar)| (1..=4).map(move |lanes| (scalar, lanes)));
        candidates.find(|&(scalar, lanes)| Self::numeric(scalar, lanes, self.span).text == self.text)
    }

    /// The number of lanes, if this is a `bool` or a vector of them.
    pub fn bool_lanes(&self) -> Option<usize> {
        let spellings = ["bool", "vec2<bool>", "vec3<bool>", "vec4<bool>"];
        spellings.iter().position(|spelling| *spelling == self.text).map(|index| index + 1)
    }

    /// The structs, aliases and constants that a shader must declare for this type to mean something.
    pub fn own_names(&self) -> Vec<&str> {
        let words = tokenize(&self.text).into_iter().filter(|token| token.kind == Kind::Word);
        words.map(|token| token.text).filter(|word| !is_type(word)).collect()
    }
}

impl std::fmt::Display for TypeName {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

fn suffix(scalar: &str) -> Option<&'static str> {
    SUFFIXES.iter().find(|(name, _)| *name == scalar).map(|(_, letter)| *letter)
}

/// Whether it is `vec3` or `mat2x4`, say, with no element type.
fn is_vector_or_matrix(word: &str) -> bool {
    matches!(word.as_bytes(), [b'v', b'e', b'c', b'2'..=b'4'] | [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4'])
}

/// Whether WGSL itself has a type of this name.
pub fn is_type(word: &str) -> bool {
    SCALARS.iter().any(|(name, _)| *name == word)
        || ["array", "atomic", "bool"].contains(&word)
        || is_vector_or_matrix(word.strip_suffix(['f', 'u', 'i', 'h']).unwrap_or(word))
}

/// One word for the `atomic<u32>` or `vec2<f32>` that `tokens` start with, and how many tokens it replaces.
fn shorter_spelling(tokens: &[Token]) -> Option<(String, usize)> {
    let [outer, Token { text: "<", .. }, scalar, Token { text: ">", .. }, ..] = tokens else { return None };
    if outer.text == "atomic" {
        return Some((scalar.text.into(), 4));
    }
    if !is_vector_or_matrix(outer.text) {
        return None;
    }
    Some((format!("{}{}", outer.text, suffix(scalar.text)?), 4))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::FileId;

    fn parse(text: &str) -> Option<TypeName> {
        TypeName::parse(text, Span { file: FileId(0), start: 0, end: 0 })
    }

    #[test]
    fn a_type_has_one_spelling() {
        let ty = parse(" array< vec2<f32>,N*2 > // pairs").unwrap();
        assert_eq!(ty.as_str(), "array<vec2f, N * 2>");
        assert_eq!(ty.own_names(), ["N"]);
        assert_eq!(parse("atomic<u32>").unwrap().lanes(), Some((Scalar::U32, 1)));
        assert_eq!(parse("vec3<f64>").unwrap().lanes(), Some((Scalar::F64, 3)));
    }

    #[test]
    fn only_an_array_with_no_length_has_a_runtime_element() {
        let element = |text| parse(text).unwrap().runtime_array_element().map(|it| it.to_string());
        assert_eq!(element("array<array<f32, 9>>").as_deref(), Some("array<f32, 9>"));
        assert_eq!(element("array<f32, 9>"), None);
    }

    #[test]
    fn text_that_is_more_than_a_type_is_refused() {
        for text in ["", "f32; fn f() {}", "f32>, x<u32", "array<f32", "3", "f32 /*", "vec2f vec2f"] {
            assert!(parse(text).is_none(), "{text}");
        }
    }
}
