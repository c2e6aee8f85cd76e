//! Pipelines that can be made at any size, each of which stresses one part of checking. The benchmark times them, and
//! a test counts their allocations.

use passgraph::{Loader, Pipeline};

pub struct Family {
    pub name: &'static str,
    /// Whether it loads. The others are full of mistakes.
    pub is_valid: bool,
    sections: fn(usize) -> String,
}

const SHADER: &str = "@group(0) @binding(0) var<storage, read_write> word: u32;
    @compute @workgroup_size(1) fn add() { word += 1u; }";
const WORD: &str = r#"buffers: {"word": Buffer(readback: true)}"#;
const ADD: &str = r#"Compute(name: "add", shader: "add.wgsl", threads: 1)"#;

impl Family {
    pub fn loader(&self, size: usize) -> Loader {
        let main = format!("Pipeline(version: 1, {})", (self.sections)(size));
        let part = format!(r#"(version: 1, uniforms: {{"own": U32()}}, {WORD}, tick: [{ADD}])"#);
        let diamond =
            r#"(version: 1, tick: [Include(name: "a", file: "part.ron"), Include(name: "b", file: "part.ron")])"#;
        Pipeline::memory("p.ron", [("p.ron", &*main), ("add.wgsl", SHADER), ("part.ron", &part), ("two.ron", diamond)])
    }
}

/// All on one line, as a generated file often is.
fn each(size: usize, item: impl Fn(usize) -> String) -> String {
    (0..size).map(|at| item(at) + ",").collect()
}

fn uniforms(size: usize) -> String {
    each(size, |at| format!(r#""u{at}": U32()"#))
}

/// `word`, and buffers `b0` to `b{size}` with these fields.
fn buffers(size: usize, fields: &str) -> String {
    format!(r#"buffers: {{"word": Buffer(), {}}}"#, each(size + 1, |at| format!(r#""b{at}": Buffer({fields})"#)))
}

fn copy(from: &str, to: &str) -> String {
    format!(r#"Copy(name: "{from} to {to}", from: "{from}", to: "{to}")"#)
}

fn copy_on(at: usize) -> String {
    copy(&format!("b{at}"), &format!("b{}", at + 1))
}

fn clear(at: usize, fields: &str) -> String {
    format!(r#"Clear(name: "c{at}", resource: "word", {fields})"#)
}

const fn valid(name: &'static str, sections: fn(usize) -> String) -> Family {
    Family { name, is_valid: true, sections }
}

const fn invalid(name: &'static str, sections: fn(usize) -> String) -> Family {
    Family { name, is_valid: false, sections }
}

pub const FAMILIES: &[Family] = &[
    valid("uniforms", |size| format!("uniforms: {{{}}}", uniforms(size))),
    valid("computed uniforms", |size| {
        let computed = each(size, |at| format!(r#""c{at}": Computed("u{at} + 1")"#));
        format!("uniforms: {{{} {computed}}}", uniforms(size))
    }),
    valid("chained computed uniforms", |size| {
        // A chain of this length is just within the limit on terms for a size of 10,000.
        let chain = each(size / 10, |at| format!(r#""c{}": Computed("-c{at}")"#, at + 1));
        format!(r#"uniforms: {{"c0": I32(), {chain}}}"#)
    }),
    valid("presets", |size| {
        let presets = each(size, |at| format!(r#""p{at}": {{"u{at}": 1}}"#));
        format!("uniforms: {{{}}}, presets: {{{presets}}}", uniforms(size))
    }),
    valid("options", |size| {
        let options = each(size, |at| format!("o{at}"));
        let presets = each(size, |at| format!(r#""p{at}": {{"c": o{at}}}"#));
        let checks = each(size, |at| format!(r#""c{at}": "c != 'o{at}' || tick < 9""#));
        format!(r#"uniforms: {{"c": Choice(options: [{options}])}}, presets: {{{presets}}}, checks: {{{checks}}}"#)
    }),
    valid("uniforms that one key sets", |size| {
        let values = each(size, |at| format!(r#""u{at}": 1"#));
        format!(r#"uniforms: {{{}}}, ui: (keys: {{"A": Key(set: {{{values}}})}})"#, uniforms(size))
    }),
    valid("checks", |size| {
        format!("{WORD}, tick: [{ADD}], checks: {{{}}}", each(size, |at| format!(r#""c{at}": "word != {at}""#)))
    }),
    valid("textures sized from each other", |size| {
        let texture = |at| format!(r#""t{at}": Texture(format: R8Unorm, size: ("width(t{})", 1))"#, at + 1);
        format!(r#"textures: {{{} "t{size}": Texture(format: R8Unorm, size: (1, 1))}}"#, each(size, texture))
    }),
    valid("chained copies", |size| {
        format!("{}, tick: [{} {}, {ADD}]", buffers(size, ""), each(size, copy_on), copy(&format!("b{size}"), "word"))
    }),
    valid("chained transients", |size| {
        let last = copy(&format!("b{size}"), "word");
        let passes = format!("{ADD}, {}, {} {last}", copy("word", "b0"), each(size, copy_on));
        format!("{}, tick: [{passes}]", buffers(size, "transient: true"))
    }),
    valid("transients in use together", |size| {
        let out = each(size / 2, |at| copy("word", &format!("b{at}")));
        let back = each(size / 2, |at| copy(&format!("b{at}"), "word"));
        format!("{}, tick: [{ADD}, {out} {back}]", buffers(size / 2, "transient: true"))
    }),
    valid("a loop that feeds itself backwards", |size| {
        let clears = each(size / 2 + 1, |at| format!(r#"Clear(name: "c{at}", resource: "b{at}")"#));
        let copies = each(size / 2, |at| copy_on(size / 2 - 1 - at));
        let body = format!("{ADD}, {}, {copies}", copy(&format!("b{}", size / 2), "word"));
        let the_loop = format!(r#"Loop(name: "loop", max: 2, while: "word", passes: [{body}])"#);
        format!("{}, tick: [{clears} {the_loop}]", buffers(size / 2, "transient: true"))
    }),
    valid("caches", |size| {
        let caches = each(size, |at| format!(r#""k{at}": Buffer(cache: ["b{at}"]), "b{at}": Buffer()"#));
        let clears = each(size, |at| format!(r#"Clear(name: "c{at}", resource: "b{at}")"#));
        format!("buffers: {{{caches}}}, tick: [{clears}]")
    }),
    valid("a chain of `after`", |size| {
        let passes = each(size, |at| clear(at, &format!(r#"after: ["c{}"]"#, at + 1)));
        format!("{WORD}, tick: [{passes} {}]", clear(size, ""))
    }),
    valid("skipped passes", |size| format!("{WORD}, tick: [{}]", each(size, |at| clear(at, r#"when: "tick > 9""#)))),
    valid("empty loops", |size| {
        let inner = |at| format!(r#"Loop(name: "inner {at}", max: 2, passes: [])"#);
        format!("tick: [{}]", each(size / 2, |at| format!(r#"Loop(name: "{at}", max: 2, passes: [{}])"#, inner(at))))
    }),
    valid("includes", |size| {
        format!("tick: [{}]", each(size, |at| format!(r#"Include(name: "{at}", file: "part.ron")"#)))
    }),
    valid("include diamonds", |size| {
        format!("tick: [{}]", each(size / 2, |at| format!(r#"Include(name: "{at}", file: "two.ron")"#)))
    }),
    invalid("unknown uniforms", |size| {
        format!("uniforms: {{{}}}, checks: {{{}}}", uniforms(size), each(size, |at| format!(r#""c{at}": "v{at} > 0""#)))
    }),
    invalid("unknown resources", |size| {
        let clears = each(size, |at| format!(r#"Clear(name: "c{at}", resource: "d{at}")"#));
        format!("{}, tick: [{clears}]", buffers(size, ""))
    }),
    invalid("unknown passes", |size| {
        format!("{WORD}, tick: [{}]", each(size, |at| clear(at, &format!(r#"after: ["d{at}"]"#))))
    }),
    invalid("unknown fields", |size| {
        format!("uniforms: {{{}}}", each(size, |at| format!(r#""u{at}": U32(defalt: 1)"#)))
    }),
    invalid("one long cycle", |size| {
        format!("{WORD}, tick: [{}]", each(size, |at| clear(at, &format!(r#"after: ["c{}"]"#, (at + 1) % size))))
    }),
    invalid("unused keys", |size| {
        let keys = each(size, |at| format!(r#""u.f{at}": 1"#));
        format!(r#"{WORD}, tick: [Loop(name: "loop", max: 1, set: {{{keys}}}, passes: [{ADD}])]"#)
    }),
];
