//! Mistakes are reported at the user's own lines, in the user's own names.

use super::loader;
use crate::inline::diagnostics;

const SECTIONS: &str = r#"
uniforms: {"gain": F32(default: 1)},
buffers: {"cells": Buffer(count: (4, 4), of: "vec2f"), "stats": Buffer(of: "Stats")},
textures: {"photo": Texture(format: Rgba8UnormSrgb, size: (4, 4))},
tick: [
    Map(name: "grow", over: "cells", reach: 1),
    Reduce(name: "mass", over: "cells", op: Sum, into: "stats.mass"),
],
frame: [Show(value: "cells.x")],
"#;

const SHADER: &str = "
struct Stats { mass: f32, count: u32 }
fn grow(p: vec2i) -> vec2f {
    return cells_at(p) * params.gain + photo_at(p).xy;
}
fn mass(p: vec2i) -> f32 { return cells_at(p).x; }
";

/// An edit to whichever file has the first text, part of the one error that it causes, and that error's place.
#[rustfmt::skip]
const MISTAKES: &[[&str; 4]] = &[
    ["params.gain", "params.gian", "did you mean `gain`?", "s.wgsl:4"],
    ["params.gain", "params.screen_size", "`tick` cannot use `screen_size`", "s.wgsl:4"],
    ["cells_at(p) *", "cels_at(p) *", "did you mean `cells_at`?", "s.wgsl:4"],
    ["cells_at(p) *", "cells_at(p.x) *", "vec2<i32>", "s.wgsl:4"],
    ["cells_at(p) *", "cells_at(vec2f(p)) *", "vec2<i32>", "s.wgsl:4"],
    ["    return cells", "    photo_set(p, vec4f()); return cells", "cannot write the format of `photo`", "s.wgsl:4"],
    ["    return cells", "    cells_set(p, vec2f()); return cells", "more than one writable use of `cells`", "p.ron:6"],
    ["grow(p: vec2i) -> vec2f {", "grow(i: i32) -> vec2f { let p = vec2i(i);", "as a `vec2i` or a `vec2u`", "s.wgsl:3"],
    ["grow(p: vec2i)", "grow(p: vec2i, q: f32)", "must take one parameter", "s.wgsl:3"],
    ["-> vec2f {", "-> f32 { return 1; } fn other(p: vec2i) -> vec2f {", "returns `f32`, but an element of `cells` is `vec2f`", "s.wgsl:3"],
    ["fn grow", "fn grwo", "did you mean `grwo`?", "p.ron:6"],
    ["fn grow", "@compute @workgroup_size(1) fn grow() {} fn other", "is an entry point", "p.ron:6"],
    [".xy;\n}", ".xy;\n", "expected", "s.wgsl:6"],
    ["-> f32 { return cells_at(p).x; }", "{ }", "must return a number or a vector", "s.wgsl:6"],
    ["stats.mass", "stats.count", "is f32, but `stats.count` is u32", "p.ron:7"],
    ["stats.mass", "stats.mas", "did you mean `mass`?", "p.ron:7"],
    ["stats.mass", "photo", "is a texture", "p.ron:7"],
    ["\"mass\", over: \"cells\", op: Sum, into: \"stats.mass\"", "\"gain\", entry: \"mass\", over: \"cells\", op: Sum", "`gain` is taken", "p.ron:7"],
    ["op: Sum", "op: Average", "write `Mean`", "p.ron:7"],
    ["over: \"cells\", reach", "over: \"cell\", reach", "did you mean `cells`?", "p.ron:6"],
    ["over: \"cells\", reach", "over: \"stats\", reach", "has no `count`", "p.ron:6"],
    ["over: \"cells\", reach", "reach", "needs `over`", "p.ron:6"],
    ["reach: 1", "reach: 1.5", "`reach`", "p.ron:6"],
    ["reach: 1", "bind: {\"phot\": \"photo\"}", "did you mean `photo`?", "p.ron:6"],
    ["reach: 1", "bind: {\"photo\": \"foto\"}", "unknown resource `foto`", "p.ron:6"],
    ["of: \"Stats\"", "of: \"Stat\"", "did you mean `Stats`?", "p.ron:3"],
    ["of: \"vec2f\"", "of: \"vec2f; fn f() {}\"", "expected a WGSL type", "p.ron:3"],
    ["of: \"vec2f\"", "of: \"array<vec2f>\"", "write `of: \"vec2f\"`", "p.ron:3"],
    ["of: \"vec2f\"", "of: \"array<f32, 0>\"", "positive", "p.ron:3"],
    ["\"cells.x\"", "\"cels.x\"", "did you mean `cells`?", "p.ron:9"],
    ["\"cells.x\"", "\"cells.z\"", "`z`", "p.ron:9"],
    ["\"cells.x\"", "\"stats\"", "not a number or a vector", "p.ron:9"],
    ["\"cells.x\"", "\"cells.x); } fn f() { (1\"", "one WGSL expression", "p.ron:9"],
    ["\"cells.x\"", "\"cells.x\", slice: Z", "not a volume", "p.ron:9"],
    ["\"cells.x\"", "\"cells.x\", radius: 2", "only for a Show of `particles`", "p.ron:9"],
    ["\"cells.x\"", "\"cells\", colors: Rgb", "3 or 4 numbers", "p.ron:9"],
    ["value: \"cells.x\"", "particles: \"cells.x\"", "a position must be a vector", "p.ron:9"],
    ["value: \"cells.x\"", "particles: \"cells\", bounds: ((0, 0, 0), (1, 1, 1))", "each of 2 numbers", "p.ron:9"],
    ["frame: [", "input: [", "belongs in `frame`", "p.ron:9"],
];

#[test]
fn each_mistake_is_one_error_at_its_own_line() {
    assert!(loader(SECTIONS, SHADER).load().unwrap().warnings().is_empty());
    let mut wrong = Vec::new();
    for [from, to, says, place] in MISTAKES {
        assert_ne!(SECTIONS.contains(from), SHADER.contains(from), "{from}");
        let found = diagnostics(loader(&SECTIONS.replacen(from, to, 1), &SHADER.replacen(from, to, 1)).load());
        let text: String = found.iter().map(|diagnostic| format!("{diagnostic}\n")).collect();
        let first = found[0].spans.first().map(|span| format!("{}:{}", span.file, span.line));
        if found.len() != 1 || !text.contains(says) || first.as_deref() != Some(place) || text.contains("pg_") {
            wrong.push(format!("`{to}` should say `{says}` at {place}:\n{text}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_missing_import_and_idle_edges_are_pointed_out() {
    let found = diagnostics(crate::inline::loader(SECTIONS, SHADER).load());
    assert!(found[0].to_string().contains("add `#import \"passgraph/pipeline.wgsl\"`"), "{}", found[0]);
    let sections = SECTIONS.replace("of: \"Stats\"", "of: \"Stats\", edges: Wrap");
    let pipeline = loader(&sections, SHADER).load().unwrap();
    assert!(pipeline.warnings()[0].message.starts_with("`edges` has no effect"));
}
