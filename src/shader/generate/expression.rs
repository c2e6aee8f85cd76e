//! WGSL expressions that are written outside a shader, as a `Show`'s `value` is.

use crate::shader::tokens::{Kind, Token, text_at, tokenize};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Expression {
    text: String,
    pub span: Span,
}

impl Expression {
    /// `None` if the text could end the statement that it is pasted into. naga finds any other mistake.
    pub fn parse(text: &str, span: Span) -> Option<Self> {
        let tokens = tokenize(text);
        let mut depth = 0_usize;
        for token in &tokens {
            if token.kind == Kind::Quoted || token.text.starts_with(['{', '}', ';', '@', '#', '"']) {
                return None;
            }
            match token.kind {
                Kind::Open => depth += 1,
                Kind::Close => depth = depth.checked_sub(1)?,
                _ if token.text.starts_with("/*") => return None,
                _ => {}
            }
        }
        let last = tokens.last().filter(|_| depth == 0)?;
        // A comment at the end would swallow what follows the expression.
        Some(Self { text: text[tokens[0].start..last.end()].into(), span })
    }

    pub(super) fn tokens(&self) -> Vec<Token<'_>> {
        tokenize(&self.text)
    }

    /// The names that it uses as values, each once.
    pub fn variables(&self) -> Vec<&str> {
        let tokens = self.tokens();
        let mut names = indexmap::IndexSet::new();
        for (index, token) in tokens.iter().enumerate() {
            let is_a_field = index > 0 && tokens[index - 1].text == ".";
            if token.kind == Kind::Word && !is_a_field && text_at(&tokens, index + 1) != "(" {
                names.insert(token.text);
            }
        }
        names.into_iter().collect()
    }

    /// The functions that it calls.
    pub fn functions(&self) -> Vec<&str> {
        let tokens = self.tokens();
        let calls = tokens.windows(2).filter(|pair| pair[0].kind == Kind::Word && pair[1].text == "(");
        calls.map(|pair| pair[0].text).collect()
    }
}

impl std::fmt::Display for Expression {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::FileId;

    fn parse(text: &str) -> Option<Expression> {
        Expression::parse(text, Span { file: FileId(0), start: 0, end: 0 })
    }

    #[test]
    fn fields_and_functions_are_not_variables() {
        let expression = parse("length(cells.velocity) * gain + cells.heat // scaled").unwrap();
        assert_eq!(expression.variables(), ["cells", "gain"]);
        assert_eq!(expression.functions(), ["length"]);
        assert!(expression.to_string().ends_with("heat"));
    }

    #[test]
    fn text_that_leaves_its_statement_is_refused() {
        for text in ["", "1); return (2", "1) + (2", "a }", "a /* b", "(a"] {
            assert!(parse(text).is_none(), "{text}");
        }
    }
}
