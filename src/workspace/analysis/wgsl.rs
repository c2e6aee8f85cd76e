//! Finds the declarations in WGSL text that may be half written. Places in it are indices into [`File::code`].

use std::ops::Range;
use std::sync::Arc;

use naga::ShaderStage;

use super::file::File;
use super::symbol::{Kind, Symbol};
use crate::source::is_identifier;
use crate::workspace::tokens::TokenKind;

/// A longer declaration, such as a table of constants, is cut short.
const SIGNATURE_BYTES: usize = 400;

/// The paths of the `#import`s. The search for a shader's pipeline asks this of many files, so it makes no tokens.
pub fn imports(text: &str) -> Vec<Range<usize>> {
    let mut paths = Vec::new();
    for (at, directive) in text.match_indices("#import") {
        let is_comment = text[..at].rsplit('\n').next().is_some_and(|before| before.contains("//"));
        if !is_comment
            && let Some(rest) = text[at + directive.len()..].trim_start().strip_prefix('"')
            && let Some(length) = rest.find(['"', '\n'])
        {
            let start = text.len() - rest.len();
            paths.push(start..start + length);
        }
    }
    paths
}

pub fn declarations(file: &File) -> Vec<Arc<Symbol>> {
    let mut symbols = Vec::new();
    let mut depth = 0_usize;
    // The first of the attributes that lead up to the present token.
    let mut attributes = None;
    for (at, token) in file.code().iter().enumerate() {
        match (token.kind, &file.text()[token.range.clone()]) {
            (TokenKind::Symbol, "{") => {
                depth += 1;
                attributes = None;
            }
            (TokenKind::Symbol, "}") => depth = depth.saturating_sub(1),
            (TokenKind::Attribute, name) if depth == 0 && name.starts_with('@') => _ = attributes.get_or_insert(at),
            // These never stand inside braces, so a missing brace spoils only its own declaration.
            (TokenKind::Keyword, "fn" | "struct" | "override" | "alias") => {
                depth = 0;
                symbols.extend(declaration(file, attributes.take().unwrap_or(at), at));
            }
            (TokenKind::Keyword, "const" | "var") if depth == 0 => {
                symbols.extend(declaration(file, attributes.take().unwrap_or(at), at));
            }
            _ => {}
        }
    }
    symbols.into_iter().map(Arc::new).collect()
}

/// `first` is its first attribute, or else its keyword.
fn declaration(file: &File, first: usize, keyword: usize) -> Option<Symbol> {
    let name = name_after(file, keyword)?;
    let end = statement_end(file, name);
    let has = |word: &str| (first..name).any(|at| file.token(at) == word);
    let kind = match file.token(keyword) {
        "fn" if has("@compute") => Kind::EntryPoint(ShaderStage::Compute),
        "fn" if has("@vertex") => Kind::EntryPoint(ShaderStage::Vertex),
        "fn" if has("@fragment") => Kind::EntryPoint(ShaderStage::Fragment),
        "fn" => Kind::Function,
        "struct" => Kind::Struct,
        "alias" => Kind::Alias,
        "const" => Kind::Constant,
        "override" => Kind::Override,
        _ if has("uniform") => Kind::UniformBlock,
        _ if has("private") || has("workgroup") => Kind::Variable,
        _ => Kind::Binding,
    };
    let mut symbol = named(file, kind, first, name, end);
    match kind {
        Kind::Function | Kind::EntryPoint(_) => {
            let arrow = (name..end).find(|&at| file.token(at) == "-" && file.token(at + 1) == ">");
            symbol.ty = arrow.and_then(|arrow| type_at(file, after_attributes(file, arrow + 2)));
        }
        Kind::Alias => symbol.ty = type_at(file, name + 2),
        Kind::Struct => {
            symbol.members = struct_fields(file, end + 1);
            let fields: String = symbol.members.iter().map(|field| format!("    {},\n", field.signature)).collect();
            symbol.signature = format!("struct {} {{\n{fields}}}", symbol.name);
            symbol.ty = Some(symbol.name.clone());
        }
        _ => {}
    }
    Some(symbol)
}

/// The symbol that the tokens from `first` up to `end` declare.
fn named(file: &File, kind: Kind, first: usize, name: usize, end: usize) -> Symbol {
    let whole = file.place(file.code()[first].range.start..file.code()[end - 1].range.end);
    let mut signature = whole.text().to_owned();
    if signature.len() > SIGNATURE_BYTES {
        signature.truncate(signature.floor_char_boundary(SIGNATURE_BYTES));
        signature.push('…');
    }
    Symbol {
        declared: Some(file.place(file.code()[name].range.clone())),
        signature,
        doc: whole.comment(),
        ty: if file.token(name + 1) == ":" { type_at(file, name + 2) } else { None },
        ..Symbol::new(file.token(name), kind)
    }
}

fn struct_fields(file: &File, start: usize) -> Vec<Arc<Symbol>> {
    let mut fields = Vec::new();
    let mut first = start;
    for at in start..statement_end(file, start) {
        if at >= first && is_typed_name(file, at) {
            let end = type_end(file, at + 2);
            fields.push(Arc::new(named(file, Kind::Field, first, at, end)));
            first = end + usize::from(file.token(end) == ",");
        }
    }
    fields
}

fn is_typed_name(file: &File, at: usize) -> bool {
    file.token(at + 1) == ":" && is_identifier(file.token(at))
}

/// The name that a keyword declares, which in `var<storage> x` is not the next token.
fn name_after(file: &File, keyword: usize) -> Option<usize> {
    let mut name = keyword + 1;
    if file.token(name) == "<" {
        name = (name..statement_end(file, name)).find(|&at| file.token(at) == ">")? + 1;
    }
    let is_name = file.code().get(name)?.kind != TokenKind::Keyword && is_identifier(file.token(name));
    is_name.then_some(name)
}

/// The first `;` or brace from `start` on, or the next statement's keyword if that is missing.
fn statement_end(file: &File, start: usize) -> usize {
    let is_end = |&at: &usize| {
        matches!(file.token(at), ";" | "{" | "}" | "fn" | "struct" | "let" | "var" | "const" | "return" | "if" | "for")
    };
    (start..file.code().len()).find(is_end).unwrap_or(file.code().len())
}

fn after_attributes(file: &File, mut at: usize) -> usize {
    while file.token(at).starts_with('@') {
        at += 1;
        if file.token(at) == "(" {
            at = (at..file.code().len()).find(|&at| file.token(at) == ")").map_or(at, |closing| closing + 1);
        }
    }
    at
}

/// The token after the type that starts at `start`.
fn type_end(file: &File, start: usize) -> usize {
    if !is_identifier(file.token(start)) {
        return start;
    }
    if file.token(start + 1) != "<" {
        return start + 1;
    }
    let limit = statement_end(file, start);
    let mut depth = 0;
    for at in start + 1..limit {
        match file.token(at) {
            "<" => depth += 1,
            ">" if depth == 1 => return at + 1,
            ">" => depth -= 1,
            _ => {}
        }
    }
    limit
}

fn type_at(file: &File, start: usize) -> Option<String> {
    let last = file.code().get(start..type_end(file, start))?.last()?;
    Some(file.text()[file.code()[start].range.start..last.range.end].into())
}

/// A parameter, or a `let`, `var` or `const` in a function.
#[derive(Clone, Copy)]
pub struct Local {
    first: usize,
    pub name: usize,
    /// The token after its declaration.
    pub end: usize,
}

impl Local {
    pub fn symbol(self, file: &File) -> Symbol {
        named(file, Kind::Variable, self.first, self.name, self.end)
    }
}

/// The locals that the token at `place` can name, the innermost last.
pub fn locals(file: &File, place: usize) -> Vec<Local> {
    let mut locals = Vec::new();
    let Some(function) = (0..place).rev().find(|&at| file.token(at) == "fn") else { return locals };
    // How many locals there were before each open block. That of a function or a `for` starts before its brace.
    let mut blocks = Vec::new();
    let mut next_block = Some(0);
    for at in function + 1..place {
        match file.token(at) {
            "for" => next_block = Some(locals.len()),
            "{" => blocks.push(next_block.take().unwrap_or(locals.len())),
            "}" if blocks.len() <= 1 => return Vec::new(),
            "}" => locals.truncate(blocks.pop().unwrap_or_default()),
            "let" | "var" | "const" => {
                let Some(name) = name_after(file, at) else { continue };
                let end = statement_end(file, name);
                // In its own value, the name still means what it did before.
                if name == place || end <= place {
                    locals.push(Local { first: at, name, end });
                }
            }
            "(" | "," | ")" if blocks.is_empty() && is_typed_name(file, at + 1) => {
                locals.push(Local { first: at + 1, name: at + 1, end: type_end(file, at + 3) });
            }
            _ => {}
        }
    }
    locals
}

/// The keyword of the declaration that the token at `place` is in.
pub fn enclosing_keyword(file: &File, place: usize) -> &str {
    let mut depth = 0;
    for at in (0..place).rev() {
        match file.token(at) {
            "{" => depth += 1,
            "}" => depth -= 1,
            keyword @ ("fn" | "struct") => return if depth > 0 { keyword } else { "" },
            _ => {}
        }
    }
    ""
}

/// The bracket that the `)` or `]` at `closing` closes.
pub fn opening_bracket(file: &File, closing: usize) -> Option<usize> {
    let mut depth = 0;
    for at in (0..=closing).rev() {
        match file.token(at) {
            ")" | "]" => depth += 1,
            "(" | "[" if depth == 1 => return Some(at),
            "(" | "[" => depth -= 1,
            ";" | "{" | "}" => return None,
            _ => {}
        }
    }
    None
}

/// A type's name and its arguments: `array` with `vec2<f32>` and `4`.
pub fn split_type(ty: &str) -> (&str, Vec<&str>) {
    let Some((name, inside)) = ty.strip_suffix('>').and_then(|ty| ty.split_once('<')) else { return (ty, Vec::new()) };
    let mut depth = 0;
    let arguments = inside.split(|letter| {
        match letter {
            '<' => depth += 1,
            '>' => depth -= 1,
            _ => {}
        }
        letter == ',' && depth == 0
    });
    (name.trim(), arguments.map(str::trim).collect())
}
