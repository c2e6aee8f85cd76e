//! The words that may be typed at a place in a RON or WGSL file.
//!
//! The text is half written, so it is never parsed as it stands. A name that cannot be right is put at the cursor, and
//! the file's outline says what stands around that. The names that a pipeline declares come from its [`Index`].

mod ron;
mod wgsl;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::analysis::{File, FileCache, FileGraph, Index, Kind, Project, Symbol};
use super::tokens::{Language, TokenKind};
use crate::runtime::Pipeline;
use crate::source::{FilePath, TextFile, is_word, library_files};

/// No field or keyword has this name.
const PROBE: &str = "zzzzzzzz";

/// Something that may be typed.
pub struct Offer {
    /// A field's name comes with its colon.
    pub text: String,
    pub symbol: Arc<Symbol>,
}

impl Offer {
    fn of(symbol: &Arc<Symbol>) -> Self {
        Self { text: symbol.own_name().into(), symbol: symbol.clone() }
    }

    fn field(symbol: &Arc<Symbol>) -> Self {
        Self { text: format!("{}: ", symbol.name), symbol: symbol.clone() }
    }

    /// A word of which nothing more is known.
    fn word(text: &str, kind: Kind) -> Self {
        Self { text: text.into(), symbol: Arc::new(Symbol::new(text, kind)) }
    }
}

impl AsRef<str> for Offer {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

/// Where the word that ends at `cursor` starts.
pub fn word_start(text: &str, cursor: usize) -> usize {
    text[..cursor].trim_end_matches(is_word).len()
}

/// The words that could stand at `start`, in order. `pipeline` is the last good build, if there has been one.
pub fn candidates(path: &FilePath, text: &str, start: usize, pipeline: Option<&Pipeline>) -> Vec<String> {
    let index = pipeline.map(index_of).unwrap_or_default();
    let file = File::new(TextFile { path: path.clone(), identity: index.sources.identity(path), text: text.into() });
    let open = [Arc::new(file)];
    offers(Project { index: &index, open: &open }, &open[0], start).into_iter().map(|offer| offer.text).collect()
}

fn index_of(pipeline: &Pipeline) -> Index {
    let mut sources = pipeline.loader().sources.clone();
    let graph = FileGraph::of(&mut sources, &pipeline.loader().main, &mut FileCache::default());
    Index::new(graph, &sources, Some(pipeline.model()), None)
}

/// All that could stand at `start`, in order.
pub fn offers(project: Project, file: &File, start: usize) -> Vec<Offer> {
    let (before, after) = file.text().split_at(start);
    let line_before = before.rsplit('\n').next().unwrap_or_default();
    let line_after = after.split('\n').next().unwrap_or_default();
    // A string that has only just been opened would swallow the rest of the file.
    let is_unclosed = line_before.matches('"').count() % 2 == 1 && line_after.matches('"').count() % 2 == 0;
    let quote = if is_unclosed { "\"" } else { "" };
    let probed = Arc::new(file.with_text(format!("{before}{PROBE}{quote}{}", after.trim_start_matches(is_word))));

    let at = probed.token_from(start);
    let offers = match probed.code().get(at) {
        // It is in a comment or a number.
        Some(token) if token.range.start > start || token.kind == TokenKind::Number => Vec::new(),
        None => Vec::new(),
        Some(_) if file.language() == Language::Wgsl => wgsl::offers(project, &probed, at, start),
        Some(_) => ron::offers(project, &probed, start),
    };
    let mut distinct = BTreeMap::new();
    for offer in offers.into_iter().filter(|offer| !offer.text.contains(PROBE)) {
        distinct.entry(offer.text.clone()).or_insert(offer);
    }
    distinct.into_values().collect()
}

/// Those of `candidates` that start with `typed`, and then those that hold it. Letter case does not matter.
pub fn matching<'a, T: AsRef<str>>(candidates: &'a [T], typed: &str) -> Vec<&'a T> {
    let typed = typed.to_lowercase();
    let mut starting = Vec::new();
    let mut holding = Vec::new();
    for candidate in candidates {
        match candidate.as_ref().to_lowercase().find(&typed) {
            Some(0) => starting.push(candidate),
            Some(_) => holding.push(candidate),
            None => {}
        }
    }
    starting.extend(holding);
    starting
}

/// What the pipeline declares, of some kinds.
fn declared(project: Project, file: &File, kinds: &[Kind]) -> Vec<Offer> {
    let visible = project.index.visible(file, kinds).into_iter();
    visible.map(|(name, symbol)| Offer { text: name.into(), symbol: symbol.clone() }).collect()
}

/// The rest of each file's name that can follow `written`, the start of a path.
fn file_names(project: Project, from: &File, written: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<Offer> {
    let (folder, stem) = written.split_at(written.rfind(['/', '\\']).map_or(0, |slash| slash + 1));
    let sources = &project.index.sources;
    let mut names = sources.neighbours(&sources.beside(from.path(), &format!("{folder}{PROBE}")));
    if folder.is_empty() {
        names.extend(library_files().iter().map(FilePath::to_string));
    }
    let wanted = names.iter().filter(|name| is_wanted(name));
    wanted.filter_map(|name| Some(Offer::word(name.strip_prefix(stem)?, Kind::File))).collect()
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
            ("s.wgsl", "#import \"passgraph/pipeline.wgsl\"\nfn f() { cells_a", "cells_at"),
            ("s.wgsl", "#import \"passgraph/ha", "hash.wgsl"),
            ("s.wgsl", "struct A { b: vec2f } var<private> a: array<A, 2>; fn f() { let c = &a[1]; (*c).b.", "x"),
            ("s.wgsl", "var<storage> ce", "cells"),
            ("s.wgsl", "override T_W", "T_WATER"),
            ("p.ron", "Pipeline(title: = 3 tick: [Clear(name: \"a\" val", "value: "),
            ("p.ron", "(tick: [Compute(shader: \"s.wgsl\", bind: {\"c", "cells"),
            ("p.ron", "(tick: [Compute(shader: \"s", "s.wgsl"),
            ("p.ron", "(uniforms: {\"a\": Row(table: \"t\", default: \"", "water"),
        ] {
            assert_eq!(offered(file, text).first().map(String::as_str), Some(expected), "{text}");
        }
    }

    #[test]
    fn a_local_is_offered_only_in_its_block() {
        assert_eq!(offered("s.wgsl", "fn f() { for (var qq = 0; ; ) { let qqq = 1; qq"), ["qq", "qqq"]);
        assert!(offered("s.wgsl", "fn f() { for (var qq = 0; ; ) { let qqq = 1; } qq").is_empty());
        assert!(offered("s.wgsl", "fn f(qq: u32) {} fn g() { qq").is_empty());
    }

    #[test]
    fn nothing_is_offered_in_prose() {
        assert!(offered("s.wgsl", "// the textureSt").is_empty());
        assert!(offered("p.ron", "(version: 1, title: \"ce").is_empty());
    }
}
