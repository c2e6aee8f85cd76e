//! What a shader declares and asks for, read from its tokens. naga cannot parse it until the generated text is there.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

use super::{Expression, TypeName};
use crate::limits;
use crate::shader::imports::Expansion;
use crate::shader::tokens::{Kind, Token, bracket_length, text_at, tokenize};
use crate::source::Span;

/// A shader that is not valid WGSL still has an outline. It may be wrong, but naga then reports the real mistake.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// Every word, whatever it names.
    words: FxHashSet<String>,
    /// The names that are declared outside functions.
    declared: IndexSet<String>,
    /// The functions that are called and not declared, each with its first call.
    missing_functions: IndexMap<String, Span>,
    functions: IndexMap<String, Signature>,
    aliases: HashMap<String, TypeName>,
    /// The type of each `var<storage>` and `var<uniform>`.
    buffers: IndexMap<String, TypeName>,
    /// Each word that follows a `.`, with its first use.
    fields: IndexMap<String, Span>,
    /// Each `x` of `params.x`, with its first use.
    param_fields: IndexMap<String, Span>,
    /// The first `params` that no field follows. It may be a local of that name, or the whole struct being passed on.
    bare_params: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct Signature {
    /// Of `fn name`.
    pub span: Span,
    pub parameters: Vec<TypeName>,
    pub result: Option<TypeName>,
    pub is_entry_point: bool,
}

impl Outline {
    pub fn of(text: &Expansion) -> Self {
        let tokens = tokenize(&text.wgsl);
        let mut reader = Reader { text, outline: Self::default() };
        reader.outline.read_words(&tokens, &|token| text.locate_range(token.range()));
        let mut rest = &tokens[..];
        while !rest.is_empty() {
            let (declaration, later) = rest.split_at(declaration_length(rest));
            reader.read_declaration(declaration);
            rest = later;
        }
        let mut outline = reader.outline;
        outline.missing_functions.retain(|name, _| !outline.declared.contains(name));
        outline
    }

    /// Takes note of an expression that is added to the shader, so that it too gets what it asks for.
    pub fn add_expression(&mut self, expression: &Expression) {
        self.read_words(&expression.tokens(), &|_| expression.span);
        for function in expression.functions() {
            if !self.declares(function) {
                self.missing_functions.entry(function.into()).or_insert(expression.span);
            }
        }
    }

    pub fn declares(&self, name: &str) -> bool {
        self.declared.contains(name)
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    /// The first call of a function that the shader does not declare.
    pub fn wants(&self, function: &str) -> Option<Span> {
        self.missing_functions.get(function).copied()
    }

    /// The functions that the shader calls and does not declare, WGSL's own among them.
    pub fn wanted_functions(&self) -> impl Iterator<Item = (&str, Span)> {
        self.missing_functions.iter().map(|(name, span)| (name.as_str(), *span))
    }

    pub fn function(&self, name: &str) -> Option<&Signature> {
        self.functions.get(name)
    }

    /// The functions that are not entry points.
    pub fn plain_function_names(&self) -> impl Iterator<Item = &str> {
        self.functions.iter().filter(|(_, function)| !function.is_entry_point).map(|(name, _)| name.as_str())
    }

    pub fn buffer_type(&self, global: &str) -> Option<TypeName> {
        self.buffers.get(global).map(|ty| self.without_alias(ty))
    }

    pub fn buffer_names(&self) -> impl Iterator<Item = &str> {
        self.buffers.keys().map(String::as_str)
    }

    pub fn declared_names(&self) -> impl Iterator<Item = &str> {
        self.declared.iter().map(String::as_str)
    }

    /// The fields that are read from anything.
    pub fn fields(&self) -> impl Iterator<Item = (&str, Span)> {
        self.fields.iter().map(|(name, span)| (name.as_str(), *span))
    }

    /// The fields that are read as `params.field`.
    pub fn param_fields(&self) -> impl Iterator<Item = (&str, Span)> {
        self.param_fields.iter().map(|(name, span)| (name.as_str(), *span))
    }

    pub fn bare_params(&self) -> Option<Span> {
        self.bare_params
    }

    /// What `ty` stands for, if it is an alias. It keeps its own place.
    pub fn without_alias(&self, ty: &TypeName) -> TypeName {
        let chain = std::iter::successors(Some(ty), |ty| self.aliases.get(ty.as_str()));
        let mut meant = chain.take(limits::DEPTH).last().unwrap_or(ty).clone();
        meant.span = ty.span;
        meant
    }

    fn read_words(&mut self, tokens: &[Token], locate: &dyn Fn(&Token) -> Span) {
        for (index, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Word) {
            if !self.words.contains(token.text) {
                self.words.insert(token.text.into());
            }
            let is_a_field = index > 0 && tokens[index - 1].text == ".";
            if is_a_field && !self.fields.contains_key(token.text) {
                self.fields.insert(token.text.into(), locate(token));
            }
            if token.text != "params" || is_a_field {
                continue;
            }
            match tokens[index..] {
                [_, Token { text: ".", .. }, field @ Token { kind: Kind::Word, .. }, ..] => {
                    let span = locate(&field);
                    self.param_fields.entry(field.text.into()).or_insert(span);
                }
                _ => self.bare_params = self.bare_params.or(Some(locate(token))),
            }
        }
    }

    /// `pg_`, or else `pg1_` and so on: the first that no word of the shader starts with.
    pub(super) fn free_prefix(&self) -> String {
        let taken: HashSet<_> = self.words.iter().filter_map(|word| Some(word.split_once('_')?.0)).collect();
        let mut prefix = "pg".to_owned();
        let mut number = 0;
        while taken.contains(prefix.as_str()) {
            number += 1;
            prefix = format!("pg{number}");
        }
        prefix + "_"
    }
}

struct Reader<'a> {
    text: &'a Expansion,
    outline: Outline,
}

impl Reader<'_> {
    fn span(&self, tokens: &[Token]) -> Span {
        match (tokens.first(), tokens.last()) {
            (Some(first), Some(last)) => self.text.locate_range(first.start..last.end()),
            _ => self.text.start(),
        }
    }

    fn type_name(&self, tokens: &[Token]) -> TypeName {
        TypeName::from_tokens(tokens, self.span(tokens))
    }

    fn read_declaration(&mut self, tokens: &[Token]) {
        let (attributes, declaration) = tokens.split_at(attributes_length(tokens));
        let keyword = text_at(declaration, 0);
        if !["fn", "struct", "alias", "const", "override", "var"].contains(&keyword) {
            return;
        }
        let address_space = match text_at(declaration, 1) {
            "<" => &declaration[1..=bracket_length(&declaration[1..])],
            _ => &[],
        };
        let Some((name, rest)) = declaration[1 + address_space.len()..].split_first() else { return };
        self.outline.declared.insert(name.text.into());
        match (keyword, rest) {
            ("fn", _) => {
                let stages = ["compute", "vertex", "fragment"];
                let is_entry_point = attributes.iter().any(|token| stages.contains(&token.text));
                let signature = self.signature(self.span(&declaration[..2]), rest, is_entry_point);
                for call in rest.windows(2).filter(|pair| pair[0].kind == Kind::Word && pair[1].text == "(") {
                    if !self.outline.missing_functions.contains_key(call[0].text) {
                        self.outline.missing_functions.insert(call[0].text.into(), self.span(&call[..1]));
                    }
                }
                self.outline.functions.insert(name.text.into(), signature);
            }
            ("alias", [_equals, ty @ .., _semicolon]) => {
                self.outline.aliases.insert(name.text.into(), self.type_name(ty));
            }
            ("var", [_colon, ty @ .., _semicolon]) if ["storage", "uniform"].contains(&text_at(address_space, 1)) => {
                self.outline.buffers.insert(name.text.into(), self.type_name(ty));
            }
            _ => {}
        }
    }

    /// `tokens` are what follows the function's name.
    fn signature(&self, span: Span, tokens: &[Token], is_entry_point: bool) -> Signature {
        let (parameter_list, rest) = tokens.split_at(bracket_length(tokens));
        let body_start = rest.iter().position(|token| token.text == "{").unwrap_or(rest.len());
        let result = &rest[..body_start];

        let mut parameters = Vec::new();
        let mut inside = parameter_list.get(1..parameter_list.len().saturating_sub(1)).unwrap_or_default();
        while !inside.is_empty() {
            let parameter = &inside[..length_before(inside, ",")];
            parameters.push(self.type_name(parameter.get(attributes_length(parameter) + 2..).unwrap_or_default()));
            inside = inside.get(parameter.len() + 1..).unwrap_or_default();
        }
        let result = match result {
            [Token { text: "->", .. }, ty @ ..] => Some(self.type_name(&ty[attributes_length(ty)..])),
            _ => None,
        };
        Signature { span, parameters, result, is_entry_point }
    }
}

/// The tokens of the declarations of `names`, and of all that those name in turn. Functions and variables are left out.
pub fn type_declarations<'a>(tokens: &[Token<'a>], names: &[&'a str]) -> Vec<Token<'a>> {
    let mut unreached = HashMap::new();
    let mut rest = tokens;
    while !rest.is_empty() {
        let (declaration, later) = rest.split_at(declaration_length(rest));
        if ["struct", "alias", "const"].contains(&text_at(declaration, 0)) {
            unreached.insert(text_at(declaration, 1), declaration);
        }
        rest = later;
    }
    let mut kept = Vec::new();
    let mut waiting = names.to_vec();
    while let Some(name) = waiting.pop() {
        for token in unreached.remove(name).unwrap_or_default() {
            kept.push(*token);
            waiting.push(token.text);
        }
    }
    kept.sort_by_key(|token| token.start);
    kept
}

/// How many tokens come before the first `symbol` that is outside all brackets.
fn length_before(tokens: &[Token], symbol: &str) -> usize {
    let mut length = 0;
    while let Some(token) = tokens.get(length)
        && token.text != symbol
    {
        length += if token.kind == Kind::Open { bracket_length(&tokens[length..]) } else { 1 };
    }
    length
}

/// A declaration ends with a `;` or with a block.
fn declaration_length(tokens: &[Token]) -> usize {
    match tokens.iter().position(|token| token.text == ";" || token.text == "{") {
        Some(end) if tokens[end].text == "{" => end + bracket_length(&tokens[end..]),
        Some(end) => end + 1,
        None => tokens.len(),
    }
}

fn attributes_length(tokens: &[Token]) -> usize {
    let mut length = 0;
    while text_at(tokens, length) == "@" && length + 2 <= tokens.len() {
        length += 2;
        if text_at(tokens, length) == "(" {
            length += bracket_length(&tokens[length..]);
        }
    }
    length
}
