//! The values of a WGSL file's `const`s, for use outside the shader.
//!
//! The file need not be a whole shader, and may use declarations that are generated later. So naga gets only the
//! `const` that is asked for, with the declarations that it is made from.

use std::collections::HashMap;
use std::sync::Mutex;

use indexmap::IndexSet;

use super::catch_translator_panic;
use super::imports::Expansion;
use super::tokens::{Kind, Token, bracket_length, text_at, tokenize};
use crate::diagnostic::Problems;
use crate::source::{FileId, Sources, Span};
use crate::threads::lock;

/// The `const`s that a file and its imports declare outside functions.
#[derive(Debug)]
pub struct Consts {
    text: Expansion,
    /// With the aliases and structs, which a `const` may be made from.
    declarations: HashMap<String, Declaration>,
    /// What has been worked out so far, by path. Many passes may name one `const`.
    values: Mutex<HashMap<String, Result<f64, String>>>,
}

#[derive(Debug)]
struct Declaration {
    is_const: bool,
    /// Of its name.
    span: Span,
    /// Where all of it lies in the expanded text.
    range: std::ops::Range<usize>,
}

impl Consts {
    pub fn of(sources: &mut Sources, file: FileId, problems: &mut Problems) -> Option<Self> {
        let text = Expansion::of(sources, file, problems)?;
        let tokens = tokenize(&text.wgsl);
        let mut declarations = HashMap::new();
        let mut rest = &tokens[..];
        while !rest.is_empty() {
            let (declaration, later) = rest.split_at(declaration_length(rest));
            if let [keyword @ Token { text: "const" | "alias" | "struct", .. }, name, .., last] = declaration {
                let span = text.locate_range(name.range());
                let found = Declaration { is_const: keyword.text == "const", span, range: keyword.start..last.end() };
                declarations.insert(name.text.to_owned(), found);
            }
            rest = later;
        }
        Some(Self { text, declarations, values: Mutex::default() })
    }

    /// The start of the file.
    pub fn start(&self) -> Span {
        self.text.start()
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.declarations.iter().filter(|(_, declaration)| declaration.is_const).map(|(name, _)| name)
    }

    /// Where the `const` of this name is declared, if there is one.
    pub fn span(&self, name: &str) -> Option<Span> {
        let declaration = self.declarations.get(name)?;
        if declaration.is_const { Some(declaration.span) } else { None }
    }

    /// The number that `path`, such as `TILE` or `TILE.x`, stands for. The error completes a sentence about it.
    pub fn value(&self, path: &str) -> Result<f64, String> {
        lock(&self.values).entry(path.into()).or_insert_with(|| self.work_out(path)).clone()
    }

    fn work_out(&self, path: &str) -> Result<f64, String> {
        let declarations = self.declarations_behind(path);
        // The conversion keeps every digit of a number with no type, which `f32` and `i32` would not.
        let source = format!("{declarations}var<private> passgraph_value = f64({path});");
        let module = match self.parse(&source) {
            Ok(module) => module,
            Err(_) => {
                self.parse(&declarations).map_err(|cause| format!("cannot be worked out: {cause}"))?;
                return Err("is not a single number".into());
            }
        };
        let value = module.global_variables.iter().find_map(|(_, global)| global.init);
        match value.map(|value| &module.global_expressions[value]) {
            Some(naga::Expression::Literal(naga::Literal::F64(value))) => Ok(*value),
            _ => Err("is not a single number".into()),
        }
    }

    fn parse(&self, declarations: &str) -> Result<naga::Module, String> {
        let source = format!("enable f16;\n{declarations}");
        let parse = || {
            let text = Expansion::of_text(source, self.text.start().file);
            let mut problems = Problems::default();
            // Text that is nested too deeply would overflow naga's stack.
            super::size::check_text(&text, &tokenize(&text.wgsl), &mut problems).ok_or_else(|| problems.summary())?;
            naga::front::wgsl::parse_str(&text.wgsl).map_err(|error| error.message().to_owned())
        };
        catch_translator_panic(parse).unwrap_or_else(|_| Err("the shader translator failed on it".into()))
    }

    /// The text of every declaration that `expression` names, directly or through others.
    fn declarations_behind(&self, expression: &str) -> String {
        let mut texts = IndexSet::from([expression]);
        let mut next = 0;
        while let Some(&text) = texts.get_index(next) {
            let tokens = tokenize(text);
            for (index, token) in tokens.iter().enumerate() {
                let is_field = index > 0 && text_at(&tokens, index - 1) == ".";
                if let (Kind::Word, false, Some(named)) = (token.kind, is_field, self.declarations.get(token.text)) {
                    texts.insert(&self.text.wgsl[named.range.clone()]);
                }
            }
            next += 1;
        }
        texts.into_iter().skip(1).flat_map(|text| [text, "\n"]).collect()
    }
}

/// A declaration ends with a `;` or with a block.
fn declaration_length(tokens: &[Token]) -> usize {
    match tokens.iter().position(|token| token.text == ";" || token.text == "{") {
        Some(end) if tokens[end].text == "{" => end + bracket_length(&tokens[end..]),
        Some(end) => end + 1,
        None => tokens.len(),
    }
}
