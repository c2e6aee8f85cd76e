//! The words that may be typed at a place in a RON or WGSL file.
//!
//! The text is half written, so it is never parsed as it stands. A pipeline file's fields and keywords come from the
//! real reader: the text is cut off at the cursor, given a name that cannot be right, and closed, and the reader's
//! error says which names it would have taken. The names that a pipeline declares come from its last good build.

use std::collections::BTreeSet;

use super::tokens::{Language, Token, TokenKind, WGSL_KEYWORDS, tokenize};
use super::{ron_edit, rows};
use crate::diagnostic::Problems;
use crate::model::table::Column;
use crate::model::{Builtin, Model, Table};
use crate::runtime::Pipeline;
use crate::source::{FilePath, is_word};
use crate::syntax::pipeline::PipelineDecl;
use crate::syntax::read::Read;

/// No field or keyword has this name.
const PROBE: &str = "zzzzzzzz";

const WGSL_NAMES: &str = "abs acos all any array arrayLength asin atan atan2 atomic atomicAdd atomicAnd \
    atomicCompareExchangeWeak atomicExchange atomicLoad atomicMax atomicMin atomicOr atomicStore atomicSub atomicXor \
    binding bitcast bool builtin ceil clamp compute cos countOneBits cross degrees determinant distance dot dpdx dpdy \
    exp exp2 extractBits f32 firstLeadingBit firstTrailingBit floor fma fract fragment fwidth global_invocation_id \
    group i32 insertBits instance_index inverseSqrt length local_invocation_id local_invocation_index location log \
    log2 mat2x2f mat3x3f mat4x4f max min mix normalize num_workgroups pack2x16float pack4x8unorm position pow radians \
    reflect refract round sampler saturate select sign sin smoothstep sqrt step storageBarrier tan tanh texture_2d \
    texture_2d_array texture_3d texture_storage_2d textureDimensions textureLoad textureSample textureSampleLevel \
    textureStore transpose trunc u32 unpack2x16float unpack4x8unorm vec2f vec2i vec2u vec3f vec3i vec3u vec4f vec4i \
    vec4u vertex vertex_index workgroup_id workgroup_size workgroupBarrier";

/// Where the word that ends at `cursor` starts.
pub fn word_start(text: &str, cursor: usize) -> usize {
    text[..cursor].trim_end_matches(is_word).len()
}

/// The words that could stand at `start`, in order. `pipeline` is the last good build, if there has been one.
pub fn candidates(path: &FilePath, text: &str, start: usize, pipeline: Option<&Pipeline>) -> Vec<String> {
    let language = Language::of(path);
    let place = Place::at_end_of(&text[..start], language);
    let table = pipeline.and_then(|pipeline| Some((table_of(pipeline, path)?, pipeline.model())));
    let words = match (language, place.inside, table) {
        (_, TokenKind::Comment, _) | (Language::Wgsl, TokenKind::String, _) => BTreeSet::new(),
        (Language::Wgsl, ..) => wgsl_words(text, start, pipeline),
        (Language::Ron, _, Some((table, model))) => row_words(&place, table, model),
        (Language::Ron, TokenKind::String, _) => pipeline.map(|it| string_words(&place, it)).unwrap_or_default(),
        (Language::Ron, ..) => reader_words(&text[..start], &place),
    };
    words.into_iter().collect()
}

/// Those of `candidates` that start with `typed`, and then those that hold it. Letter case does not matter.
pub fn matching<'a>(candidates: &'a [String], typed: &str) -> Vec<&'a String> {
    let lower = typed.to_lowercase();
    let mut matches: Vec<_> = candidates.iter().filter(|word| word.to_lowercase().contains(&lower)).collect();
    matches.sort_by_key(|word| !word.to_lowercase().starts_with(&lower));
    matches
}

/// A bracket that is open, with the last field that was named directly in it.
struct Bracket<'a> {
    closing: char,
    field: Option<&'a str>,
}

/// What the text before the cursor says about the next word.
struct Place<'a> {
    /// The kind of token that the word would be part of.
    inside: TokenKind,
    /// The outermost first.
    brackets: Vec<Bracket<'a>>,
    /// Whether a field's name could come next.
    expects_field: bool,
}

impl<'a> Place<'a> {
    fn at_end_of(text: &'a str, language: Language) -> Self {
        let mut tokens = tokenize(&format!("{text}{PROBE}"), language);
        let inside = tokens.pop().map_or(TokenKind::Name, |probe| probe.kind);
        let mut place = Self { inside, brackets: Vec::new(), expects_field: false };
        for Token { kind, range } in tokens.into_iter().filter(|token| token.kind != TokenKind::Comment) {
            let token = &text[range];
            match token {
                "(" => place.brackets.push(Bracket { closing: ')', field: None }),
                "[" => place.brackets.push(Bracket { closing: ']', field: None }),
                "{" => place.brackets.push(Bracket { closing: '}', field: None }),
                ")" | "]" | "}" => _ = place.brackets.pop(),
                _ => {}
            }
            let Some(innermost) = place.brackets.last_mut() else { continue };
            if kind == TokenKind::Field {
                innermost.field = Some(token);
            }
            place.expects_field = innermost.closing == ')' && matches!(token, "(" | ",");
        }
        place
    }

    /// The fields that lead to this place, the innermost first.
    fn fields(&self) -> impl Iterator<Item = &'a str> {
        self.brackets.iter().rev().filter_map(|bracket| bracket.field)
    }
}

fn reader_words(before: &str, place: &Place) -> BTreeSet<String> {
    let closing: String = place.brackets.iter().rev().map(|bracket| bracket.closing).collect();
    let value = if place.expects_field { ": 0" } else { "" };
    let mut problems = Problems::default();
    if let Some(root) = ron_edit::parse(&format!("{before}{PROBE}{value}{closing}")) {
        PipelineDecl::read(&root, &mut problems);
    }
    let colon = if place.expects_field { ": " } else { "" };
    problems.expected_at(before.len()).iter().map(|word| format!("{word}{colon}")).collect()
}

/// What a string in a pipeline file may name.
fn string_words(place: &Place, pipeline: &Pipeline) -> BTreeSet<String> {
    let model = pipeline.model();
    match place.fields().next() {
        Some("doc" | "title" | "group" | "name" | "hint" | "shader" | "file" | "files" | "library") => BTreeSet::new(),
        Some("entry" | "vertex" | "fragment") => declared_in_shaders(pipeline, &["fn"]),
        Some("after") => model.passes.iter().map(|pass| pass.name.clone()).collect(),
        Some("over" | "resource" | "targets") => model.resources.iter().map(|it| it.name.clone()).collect(),
        _ => {
            let mut words = pipeline_names(model);
            for table in model.tables.iter() {
                words.extend(table.live_names().cloned());
            }
            words
        }
    }
}

fn pipeline_names(model: &Model) -> BTreeSet<String> {
    let mut names: BTreeSet<_> = Builtin::names().collect();
    names.extend(model.uniforms.iter().map(|uniform| uniform.name.clone()));
    names.extend(model.computed.keys().cloned());
    names.extend(model.resources.iter().map(|resource| resource.name.clone()));
    names
}

/// The table that reads its rows from a file.
fn table_of<'a>(pipeline: &'a Pipeline, path: &FilePath) -> Option<&'a Table> {
    pipeline.model().tables.iter().find(|table| {
        let has_row_there = table.live_names().any(|row| rows::file_of(pipeline, table, row) == Some(path));
        let files = || rows::user_files(pipeline, table).unwrap_or_default();
        has_row_there || files().iter().any(|entry| entry == path || *entry == path.parent())
    })
}

fn row_words(place: &Place, table: &Table, model: &Model) -> BTreeSet<String> {
    let in_string = place.inside == TokenKind::String;
    let names_field = place.expects_field && !in_string;
    // The last field of the innermost record is finished if another's name comes next.
    let finished = usize::from(names_field && place.brackets.last().is_some_and(|bracket| bracket.field.is_some()));
    let path: Vec<_> = place.fields().skip(finished).collect();
    let rule_set = table.rule_sets.iter().find(|set| path.contains(&set.name.as_str()));
    let columns = rule_set.map_or(&table.columns, |set| &set.columns);
    let options = |column: &Column| column.variable.options(&model.tables).into_iter().cloned().collect::<Vec<_>>();

    let mut words = BTreeSet::new();
    if names_field {
        let common = if rule_set.is_some() { "with unless" } else { "name like doc group hidden" };
        let written = columns.iter().filter(|column| column.formula().is_none()).map(|column| column.name.as_str());
        words.extend(common.split(' ').chain(written).map(|name| format!("{name}: ")));
    } else if let Some(column) = columns.iter().find(|column| path.first() == Some(&column.name.as_str())) {
        words.extend(options(column));
    } else if let Some(&field @ ("like" | "with" | "unless")) = path.first() {
        words.extend(table.live_names().cloned());
        if field != "like" {
            words.extend(table.columns.iter().filter(|column| column.is_tags()).flat_map(options));
        }
    }
    words
}

fn wgsl_words(text: &str, start: usize, pipeline: Option<&Pipeline>) -> BTreeSet<String> {
    let mut words: BTreeSet<_> =
        [WGSL_KEYWORDS, WGSL_NAMES].iter().flat_map(|list| list.split_whitespace()).map(String::from).collect();
    for token in tokenize(text, Language::Wgsl) {
        let is_name = matches!(token.kind, TokenKind::Name | TokenKind::Function | TokenKind::Type);
        if is_name && token.range.start != start {
            words.insert(text[token.range].into());
        }
    }
    if let Some(pipeline) = pipeline {
        words.extend(pipeline_names(pipeline.model()));
        words.extend(declared_in_shaders(pipeline, &["fn", "const", "struct", "override", "alias"]));
    }
    words
}

/// The names that follow any of `keywords` in the pipeline's shaders.
fn declared_in_shaders(pipeline: &Pipeline, keywords: &[&str]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for file in pipeline.loader().sources.texts().iter().filter(|file| Language::of(&file.path) == Language::Wgsl) {
        let words: Vec<_> =
            file.text.lines().flat_map(|line| line.split("//").take(1)).flat_map(str::split_whitespace).collect();
        for pair in words.windows(2).filter(|pair| keywords.contains(&pair[0])) {
            names.extend(pair[1].split(|letter| !is_word(letter)).take(1).map(String::from));
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Root;

    /// What is offered at the end of `text`, in a file of a small pipeline.
    fn offered(file: &str, text: &str) -> Vec<String> {
        let main = r#"(version: 1, uniforms: {"gain": U32()}, buffers: {"cells": Buffer()},
            tables: {"t": Table(files: ["rows/"], fields: {
                "kind": Choice(options: [Powder, Liquid], default: Powder), "tags": Tags(options: [wet]),
                "rules": Rules(fields: {"chance": F32(default: 1)}),
            })},
            tick: [Compute(name: "a", shader: "s.wgsl", threads: 1)])"#;
        let shader = "@group(0) @binding(0) var<storage, read_write> cells: u32;
            @compute @workgroup_size(1) fn advance() { cells++; }";
        let files = [("p.ron", main), ("s.wgsl", shader), ("rows/a.ron", r#"[(name: "water")]"#)];
        let pipeline = Pipeline::memory("p.ron", files).load().unwrap();
        let start = word_start(text, text.len());
        let all = candidates(&FilePath::new(Root::Memory, file), text, start, Some(&pipeline));
        matching(&all, &text[start..]).into_iter().cloned().collect()
    }

    #[test]
    fn the_first_offer_fits_the_place() {
        for (file, text, expected) in [
            ("p.ron", "(version: 1, tex", "textures: "),
            ("p.ron", "(version: 1, tick: [Comp", "Compute"),
            ("p.ron", "(version: 1, tick: [Compute(name: \"a\", // (\n overw", "overwrites: "),
            ("p.ron", "(version: 1, textures: {\"a\": Texture(format: r32u", "R32Uint"),
            ("p.ron", "(version: 1, tick: [Compute(entry: \"ad", "advance"),
            ("p.ron", "(version: 1, tick: [Compute(over: \"ce", "cells"),
            ("p.ron", "(version: 1, tick: [Compute(when: \"1 < ga", "gain"),
            ("rows/new.ron", "[(name: \"a\", rules: [], ki", "kind: "),
            ("rows/new.ron", "[(name: \"a\", kind: L", "Liquid"),
            ("rows/a.ron", "[(rules: [(with: \"wa", "water"),
            ("rows/a.ron", "[(rules: [(with: \"wet\", ch", "chance: "),
            ("s.wgsl", "fn f(neighbors: u32) { neig", "neighbors"),
            ("s.wgsl", "fn f() { textureSt", "textureStore"),
            ("s.wgsl", "fn f() { params.gai", "gain"),
        ] {
            assert_eq!(offered(file, text).first().map(String::as_str), Some(expected), "{text}");
        }
    }

    #[test]
    fn nothing_is_offered_in_prose() {
        assert!(offered("s.wgsl", "// the textureSt").is_empty());
        assert!(offered("p.ron", "(version: 1, title: \"ce").is_empty());
    }
}
