//! The limits that must hold before naga parses a shader.

use super::constants;
use crate::diagnostic::Problems;
use crate::limits;
use crate::shader::imports::Expansion;
use crate::shader::tokens::{Kind, Token, text_at};

pub fn check_text(text: &Expansion, tokens: &[Token], problems: &mut Problems) -> Option<()> {
    let declarations = declarations(tokens);
    let (token, message, help) = if let Some(token) = overlong_expression(tokens) {
        (token, format!("an expression has more than {} operators", limits::SHADER_OPERATORS), "split it with `let`")
    } else if let Some(token) = overlong_chain(tokens) {
        let message = format!("there are more `else if` in a row than the limit of {}", limits::SHADER_ELSE_IFS);
        (token, message, "use a `switch`, or look the value up in an array")
    } else if let Some(extra) = declarations.get(limits::SHADER_DECLARATIONS) {
        let message = format!("the shader has more than the limit of {} declarations", limits::SHADER_DECLARATIONS);
        (extra[0], message, "split it into several shaders, or keep the data in a buffer")
    } else if let Some(declaration) = overlong_declaration(&declarations) {
        let what = if declaration[0].text == "fn" { "the function has" } else { "the types and constants have" };
        let message = format!("{what} more than the limit of {} words, numbers and symbols", limits::SHADER_TOKENS);
        (declaration[0], message, "split it into several functions, or keep the data in a buffer")
    } else if let Some(token) = constants::first_too_large(&declarations) {
        let limit = limits::SHADER_CONSTANT_NUMBERS;
        let message = format!("written out at each use, the constants have more than the limit of {limit} numbers");
        (token, message, "keep the data in a buffer")
    } else {
        return Some(());
    };
    problems.error(text.locate_range(token.range()), message).help(help).none()
}

/// The tokens of each declaration outside functions, from its keyword on.
fn declarations<'a, 't>(tokens: &'a [Token<'t>]) -> Vec<&'a [Token<'t>]> {
    let mut starts = Vec::new();
    let mut depth = 0_usize;
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            "alias" | "const" | "const_assert" | "fn" | "override" | "struct" | "var" if depth == 0 => {
                starts.push(index)
            }
            _ => {}
        }
    }
    starts.push(tokens.len());
    starts.windows(2).map(|ends| &tokens[ends[0]..ends[1]]).collect()
}

fn overlong_declaration<'a, 't>(declarations: &[&'a [Token<'t>]]) -> Option<&'a [Token<'t>]> {
    let mut outside_functions = 0;
    for &declaration in declarations {
        if declaration[0].text != "fn" {
            // A plain list of numbers is parsed in linear time.
            outside_functions += declaration.iter().filter(|it| it.kind != Kind::Number && it.text != ",").count();
        }
        let count = if declaration[0].text == "fn" { declaration.len() } else { outside_functions };
        if count > limits::SHADER_TOKENS {
            return Some(declaration);
        }
    }
    None
}

/// Where an expression passes the limit. Operators are counted for each open bracket, and start again at a comma.
fn overlong_expression<'t>(tokens: &[Token<'t>]) -> Option<Token<'t>> {
    let mut outer = Vec::new();
    let mut count = 0;
    for &token in tokens {
        match (token.kind, token.text) {
            (_, ";" | "{" | "}") => {
                count = 0;
                outer.clear();
            }
            (_, ",") => count = outer.last().copied().unwrap_or(0),
            (Kind::Open, _) => {
                count += 1;
                outer.push(count);
            }
            (Kind::Close, _) => count = outer.pop().unwrap_or(0),
            (Kind::Symbol, "=" | ":" | "@") => {}
            (Kind::Symbol, _) => count += 1,
            _ => {}
        }
        if count > limits::SHADER_OPERATORS {
            return Some(token);
        }
    }
    None
}

/// Where a chain of `else if` passes the limit. A chain inside a branch of another goes on from that one's count.
fn overlong_chain<'t>(tokens: &[Token<'t>]) -> Option<Token<'t>> {
    let mut outer = Vec::new();
    let mut count = 0;
    for (index, &token) in tokens.iter().enumerate() {
        match (token.text, text_at(tokens, index + 1)) {
            ("else", "if") => count += 1,
            ("{", _) => outer.push(count),
            ("}", "else") => count = outer.pop().unwrap_or(0),
            ("}", _) => {
                outer.pop();
                count = outer.last().copied().unwrap_or(0);
            }
            _ => {}
        }
        if count > limits::SHADER_ELSE_IFS {
            return Some(token);
        }
    }
    None
}
