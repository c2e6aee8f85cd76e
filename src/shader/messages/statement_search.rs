//! Finds the statement that a parse error is about. naga gives some no place, and some that of an earlier `let`.

use std::ops::Range;

use crate::shader::tokens::{Token, tokenize};

/// Parses the shader with ever fewer statements, until the error that says `message` goes away.
pub fn faulty_statement(wgsl: &str, message: &str) -> Option<Range<usize>> {
    let tokens = tokenize(wgsl);
    let depths = depths_in_functions(&tokens);
    let mut ends = vec![0];
    let mut open_parentheses = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "(" => open_parentheses += 1,
            ")" => open_parentheses -= 1,
            ";" | "{" if open_parentheses == 0 && depths[index] > 0 => ends.push(index + 1),
            _ => {}
        }
    }
    let first_failing = ends.partition_point(|&end| {
        let outcome = naga::front::wgsl::parse_str(&cut_short(&tokens, &depths, end));
        !outcome.is_err_and(|error| error.message() == message)
    });
    let statement = &tokens[ends[first_failing.checked_sub(1)?]..*ends.get(first_failing)?];
    let first = statement.iter().find(|token| token.text != "}")?;
    Some(first.start..statement.last()?.end())
}

/// How many braces of a function's body are open after each token.
fn depths_in_functions(tokens: &[Token]) -> Vec<usize> {
    let mut depths = Vec::new();
    let mut depth = 0_usize;
    let mut is_function = false;
    for token in tokens {
        match token.text {
            "fn" | "struct" => is_function = token.text == "fn",
            "{" if is_function => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        depths.push(depth);
    }
    depths
}

/// The shader with all its declarations, but without the statements from token `end` on.
fn cut_short(tokens: &[Token], depths: &[usize], end: usize) -> String {
    let mut words: Vec<_> = tokens[..end].iter().map(|token| token.text).collect();
    let mut depth = end.checked_sub(1).map_or(0, |last| depths[last]);
    words.extend(std::iter::repeat_n("}", depth));
    for (token, &depth_after) in tokens[end..].iter().zip(&depths[end..]) {
        if depth == 0 {
            words.push(if depth_after > 0 { "{ }" } else { token.text });
        }
        depth = depth_after;
    }
    words.join(" ")
}
