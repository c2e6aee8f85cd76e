//! Estimates how many numbers a shader's constants come to.
//!
//! While it parses, naga writes a constant out in full wherever it is used, and likewise a zero value such as
//! `array<f32, N>()`. So a few lines can ask for gigabytes, and only the text can show that beforehand.

use std::collections::HashMap;

use petgraph::graph::{DiGraph, NodeIndex};

use crate::limits;
use crate::shader::tokens::{Kind, Token, bracket_length, text_at};

/// Values no larger than a matrix are not counted.
const SMALL: f64 = 16.0;
/// naga refuses brackets that are nested deeper than this.
const DEEPEST: usize = 200;

/// The use of a constant or zero value at which their total passes the limit.
pub fn first_too_large<'t>(declarations: &[&[Token<'t>]]) -> Option<Token<'t>> {
    let mut names = Names::default();
    for declaration in in_dependency_order(declarations) {
        names.declare(declaration);
    }
    let mut total = 0.0;
    for declaration in declarations {
        let mut shadowed = Vec::new();
        for (index, token) in declaration.iter().enumerate().skip(2) {
            let rest = &declaration[index..];
            let numbers = match token.text {
                "const" => {
                    let name = text_at(rest, 1);
                    shadowed.push((name, names.0.get(name).copied()));
                    names.declare(rest);
                    continue;
                }
                _ if token.kind != Kind::Word || matches!(declaration[index - 1].text, "." | "const") => continue,
                _ => names.numbers_written_out(rest),
            };
            if numbers > SMALL {
                total += numbers;
            }
            if total > limits::SHADER_CONSTANT_NUMBERS as f64 {
                return Some(*token);
            }
        }
        for (name, earlier) in shadowed.into_iter().rev() {
            match earlier {
                Some(meaning) => names.0.insert(name, meaning),
                None => names.0.remove(name),
            };
        }
    }
    None
}

/// Constants and types, each after those that it names. None if they form a cycle, which naga reports.
fn in_dependency_order<'a, 't>(declarations: &[&'a [Token<'t>]]) -> Vec<&'a [Token<'t>]> {
    let mut graph = DiGraph::new();
    let mut nodes: HashMap<&str, NodeIndex> = HashMap::new();
    for &declaration in declarations.iter().filter(|it| matches!(it[0].text, "alias" | "const" | "struct")) {
        nodes.insert(text_at(declaration, 1), graph.add_node(declaration));
    }
    for node in graph.node_indices() {
        let declaration = graph[node];
        for index in 2..declaration.len() {
            let is_field = declaration[index - 1].text == "." || text_at(declaration, index + 1) == ":";
            if !is_field && let Some(&named) = nodes.get(declaration[index].text) {
                graph.add_edge(named, node, ());
            }
        }
    }
    let order = petgraph::algo::toposort(&graph, None).unwrap_or_default();
    order.into_iter().map(|node| graph[node]).collect()
}

#[derive(Clone, Copy)]
enum Meaning {
    Type {
        numbers: f64,
    },
    /// `value` is known for a whole number that simple arithmetic gives.
    Constant {
        numbers: f64,
        value: Option<f64>,
    },
}

#[derive(Default)]
struct Names<'t>(HashMap<&'t str, Meaning>);

impl<'t> Names<'t> {
    /// `tokens` start with the keyword of a declaration, and may go on past its end.
    fn declare(&mut self, tokens: &[Token<'t>]) {
        let meaning = if tokens[0].text == "struct" {
            let fields = &tokens[..tokens.iter().position(|token| token.text == "}").unwrap_or(tokens.len())];
            let types = (0..fields.len()).filter(|&index| fields[index].text == ":");
            Meaning::Type { numbers: types.map(|colon| self.numbers(&fields[colon + 1..], 0)).sum() }
        } else {
            let statement = tokens.iter().skip(1).take_while(|token| !matches!(token.text, ";" | "const")).count();
            let statement = &tokens[..=statement];
            let Some(equals) = statement.iter().position(|token| token.text == "=") else { return };
            let right = &statement[equals + 1..];
            match tokens[0].text {
                "alias" => Meaning::Type { numbers: self.numbers(right, 0) },
                _ => Meaning::Constant { numbers: self.numbers(right, 0), value: self.evaluate(right, 0) },
            }
        };
        self.0.insert(text_at(tokens, 1), meaning);
    }

    /// The numbers in the constant or zero value that `tokens` start with; 0 for anything else.
    fn numbers_written_out(&self, tokens: &[Token]) -> f64 {
        let type_length = match self.0.get(tokens[0].text) {
            Some(Meaning::Constant { numbers, .. }) => return *numbers,
            Some(Meaning::Type { .. }) => 1,
            None if tokens[0].text == "array" => 1 + bracket(tokens, 1, "<").len(),
            None => return 0.0,
        };
        let is_zero_value = text_at(tokens, type_length) == "(" && text_at(tokens, type_length + 1) == ")";
        if is_zero_value { self.numbers(tokens, 0) } else { 0.0 }
    }

    /// The numbers in the type or value that `tokens` start with. Each array counts one more, so that depth adds up.
    fn numbers(&self, tokens: &[Token], depth: usize) -> f64 {
        if depth > DEEPEST {
            return 1.0;
        }
        match (self.0.get(text_at(tokens, 0)), text_at(tokens, 0)) {
            (Some(Meaning::Constant { .. }), _) if matches!(text_at(tokens, 1), "." | "[") => 1.0,
            (Some(Meaning::Type { numbers } | Meaning::Constant { numbers, .. }), _) => *numbers,
            (None, "(") => self.numbers(&tokens[1..], depth + 1),
            (None, "array") => match arguments(bracket(tokens, 1, "<"))[..] {
                [element, length, ..] => {
                    let length = self.evaluate(length, 0).unwrap_or(1.0).max(1.0);
                    1.0 + length * self.numbers(element, depth + 1)
                }
                _ => {
                    let elements = arguments(bracket(tokens, 1, "("));
                    1.0 + elements.iter().map(|element| self.numbers(element, depth + 1)).sum::<f64>()
                }
            },
            _ => 1.0,
        }
    }

    /// The value of an expression of whole numbers, constants, casts and `+ - * / <<`.
    fn evaluate(&self, tokens: &[Token], depth: usize) -> Option<f64> {
        if depth > DEEPEST {
            return None;
        }
        for operators in [&["<<"][..], &["+", "-"], &["*", "/"]] {
            if let Some(&at) = outside_brackets(tokens, operators).last() {
                let left = self.evaluate(&tokens[..at], depth + 1)?;
                let right = self.evaluate(&tokens[at + 1..], depth + 1)?;
                return Some(match tokens[at].text {
                    "<<" => left * right.exp2(),
                    "+" => left + right,
                    "-" => left - right,
                    "*" => left * right,
                    _ => (left / right).floor(),
                });
            }
        }
        match *tokens {
            [Token { kind: Kind::Number, text, .. }] => {
                let digits = text.trim_end_matches(['u', 'i']);
                let whole = digits.strip_prefix("0x").map_or(digits.parse(), |hex| u64::from_str_radix(hex, 16));
                whole.ok().map(|whole| whole as f64)
            }
            [name] => match self.0.get(name.text)? {
                Meaning::Constant { value, .. } => *value,
                Meaning::Type { .. } => None,
            },
            [Token { text: "u32" | "i32", .. }, ref inner @ ..] | [Token { text: "(", .. }, ref inner @ .., _] => {
                self.evaluate(inner, depth + 1)
            }
            _ => None,
        }
    }
}

/// The tokens of the bracket at `index`, if it opens with `open`.
fn bracket<'a, 't>(tokens: &'a [Token<'t>], index: usize, open: &str) -> &'a [Token<'t>] {
    match tokens.get(index) {
        Some(token) if token.kind == Kind::Open && token.text == open => {
            &tokens[index..index + bracket_length(&tokens[index..])]
        }
        _ => &[],
    }
}

/// What the commas of a bracket separate.
fn arguments<'a, 't>(bracket: &'a [Token<'t>]) -> Vec<&'a [Token<'t>]> {
    let [_, inside @ .., _] = bracket else { return Vec::new() };
    let mut arguments = Vec::new();
    let mut start = 0;
    for end in outside_brackets(inside, &[","]).into_iter().chain([inside.len()]) {
        if end > start {
            arguments.push(&inside[start..end]);
        }
        start = end + 1;
    }
    arguments
}

/// The indices of the `symbols` that no bracket holds.
fn outside_brackets(tokens: &[Token], symbols: &[&str]) -> Vec<usize> {
    let mut found = Vec::new();
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        if symbols.contains(&token.text) {
            found.push(index);
        }
        index += if token.kind == Kind::Open { bracket_length(&tokens[index..]) } else { 1 };
    }
    found
}
