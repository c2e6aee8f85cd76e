//! Mistakes are reported all at once, on both sides, with the nearest name.

use passgraph::{Pipeline, Severity};

use crate::inline::{diagnostics, loader, loader_with, ron, wgsl};

const SECTIONS: &str = r#"
uniforms: {"gain": F32(default: 1, range: (0, 2)), "view": Choice(options: [Side, Top])},
textures: {"cells": Texture(format: R32Uint, size: (8, 8))},
buffers: {"stats": Buffer(readback: true), "spare": Buffer(count: 4, transient: true)},
tick: [
    Compute(name: "grow", entry: "grow", over: "cells", bind: {"next": "cells"}),
    Compute(name: "count", entry: "count", over: "cells"),
],
frame: [Render(name: "show", targets: ["screen"], when: "view == 'Side'")],
"#;

const SHADER: &str = "
struct Uniforms { gain: f32, screen_size: vec2f }
struct Stats { total: atomic<u32>, mean: f32 }
var<uniform> u: Uniforms;
var cells: texture_2d<u32>;
var next: texture_storage_2d<r32uint, write>;
var<storage, read_write> stats: Stats;
var<storage, read_write> spare: array<u32>;
@compute @workgroup_size(8, 8)
fn grow(@builtin(global_invocation_id) id: vec3u) { textureStore(next, id.xy, vec4u(textureLoad(cells, id.xy, 0)) + u32(u.gain)); }
@compute @workgroup_size(8, 8)
fn count(@builtin(global_invocation_id) id: vec3u) { atomicAdd(&stats.total, u32(textureLoad(cells, id.xy, 0).x)); }
@fragment
fn show(@location(0) uv: vec2f) -> @location(0) vec4f { return vec4f(uv * u.screen_size, 0.0, 1.0); }
";

/// An edit to whichever file has `from`, part of the one error that it causes, and the lines that the error marks.
struct Mistake {
    from: &'static str,
    to: &'static str,
    says: &'static str,
    marks: &'static str,
}

const fn mistake(from: &'static str, to: &'static str, says: &'static str, marks: &'static str) -> Mistake {
    Mistake { from, to, says, marks }
}

const COUNT: &str = r#"entry: "count", over: "cells""#;

#[rustfmt::skip]
const MISTAKES: &[Mistake] = &[
    mistake("size: (8, 8)", "size: (8, 8), transeint: true", "did you mean `transient`?", "p.ron:3"),
    mistake("R32Uint", "R32Unit", "did you mean `R32Uint`?", "p.ron:3"),
    mistake("size: (8, 8)", "size: (8, 8), size: (4, 4)", "duplicate field `size`", "p.ron:3"),
    mistake("size: (8, 8)", "size: (0, 8)", "is 0, but must be at least 1", "p.ron:3"),
    mistake("size: (8, 8)", r#"size: ("7 / 2", 8)"#, "is 3.5, but must be a whole number", "p.ron:3"),
    mistake("size: (8, 8)", r#"size: ("gian", 8)"#, "did you mean `gain`?", "p.ron:3"),
    mistake("size: (8, 8)", r#"size: ("tick", 8)"#, "a size cannot depend on `tick`", "p.ron:3"),
    mistake("size: (8, 8)", r#"size: ("height(cells)", 8)"#, "size cycle: cells -> cells", "p.ron:3"),
    mistake("size: (8, 8)", "size: (8, 8), mips: 5", "must be at most 4", "p.ron:3"),
    mistake(r#""spare": Buffer"#, r#""cells": Buffer"#, "duplicate name `cells`", "p.ron:4 p.ron:3"),
    mistake(r#"name: "count""#, r#"name: "grow""#, "duplicate pass `grow`", "p.ron:7 p.ron:6"),
    mistake("default: 1,", "default: 3,", "3 is outside the range 0 to 2", "p.ron:2"),
    mistake("Buffer(readback: true)", "Buffer(count: 3, readback: true)", "takes no `count`", "p.ron:4 s.wgsl:7"),
    mistake(r#"entry: "count""#, r#"entry: "cuont""#, "did you mean `count`?", "p.ron:7 s.wgsl:1"),
    mistake(r#"name: "count", entry: "count""#, r#"name: "tally""#, "several @compute entry points", "p.ron:7"),
    mistake("count: 4", "size: 4", "expected `count`", "p.ron:4"),
    mistake("size: (8, 8)", r#"size: ("2 ^ 3", 8)"#, "write `pow(a, b)`", "p.ron:3"),
    mistake("size: (8, 8)", r#"size: ("1 and 1", 8)"#, "found `and`", "p.ron:3"),
    mistake("size: (8, 8)", r#"size: ("3 & 2", 8)"#, "not bits", "p.ron:3"),
    mistake("frame: [", r#"ui: (overlay: ["{gain:5.1f}"]), frame: ["#, "expected `:.2`", "p.ron:9"),
    mistake("struct Stats { ", "override N = 4u; struct Stats { bins: array<u32, N>, ", "give the buffer a `count`", "s.wgsl:3"),
    mistake("u32(u.gain)", "hash2(1u, 2u)", "add `#import \"passgraph/hash.wgsl\"`", "s.wgsl:10"),
    mistake("frame: [", r#"checks: {"c": "stats.total['tree']"}, frame: ["#, "unknown row `tree`", "p.ron:9"),
    mistake(r#"entry: "count""#, r#"shader: "z.wgsl""#, "did you mean `s.wgsl`?", "p.ron:7"),
    mistake(COUNT, r#"entry: "count", over: "cell""#, "did you mean `cells`?", "p.ron:7"),
    mistake(COUNT, r#"entry: "count""#, "needs one of `over`", "p.ron:7"),
    mistake(COUNT, r#"entry: "count", threads: (0, 1, 1)"#, "must be at least 1", "p.ron:7"),
    mistake(COUNT, r#"entry: "count", over: "screen""#, "`tick` cannot use the screen", "p.ron:7"),
    mistake(COUNT, r#"entry: "count", over: View("cells", 2)"#, "the mip is 2, but must be at most 0", "p.ron:7"),
    mistake(COUNT, r#"entry: "count", indirect: "stats""#, "must be 3 u32 in a row", "p.ron:7 s.wgsl:7"),
    mistake(COUNT, r#"entry: "count", over: "cells", when: "view == 'Tpo'""#, "did you mean `Top`?", "p.ron:7"),
    mistake(COUNT, r#"entry: "count", over: "cells", when: "gain >""#, "expected a value", "p.ron:7"),
    mistake(COUNT, r#"entry: "count", over: "cells", after: ["grwo"]"#, "did you mean `grow`?", "p.ron:7"),
    mistake(COUNT, r#"entry: "count", over: "cells", after: ["show"]"#, "in another stage", "p.ron:7 p.ron:9"),
    mistake(COUNT, r#"entry: "count", over: "cells", bind: {"stat": "stats"}"#, "did you mean `stats`?", "p.ron:7 s.wgsl:1"),
    mistake(r#"entry: "grow""#, r#"entry: "grow", set: {"u.gian": 1}"#, "did you mean `u.gain`?", "p.ron:6"),
    mistake(r#"entry: "grow""#, r#"entry: "grow", constants: {"N": 1}"#, "no shader here has the override `N`", "p.ron:6"),
    mistake(r#", bind: {"next": "cells"}"#, "", "`next`, which is bound to nothing", "s.wgsl:6 p.ron:6"),
    mistake(r#""next": "cells""#, r#""next": "stats""#, "is a buffer, but pass \"grow\" declares it as a texture", "p.ron:4 s.wgsl:6"),
    mistake(r#"targets: ["screen"]"#, r#"targets: ["stats"]"#, "cannot be a target", "p.ron:9 p.ron:4"),
    mistake(r#"targets: ["screen"]"#, r#"targets: ["screen"], depth: "cells""#, "needs a depth format", "p.ron:9"),
    mistake("frame: [", r#"frame: [Clear(name: "wipe", resource: "cells"), "#, "writes `cells`, which `tick` uses", "p.ron:9 p.ron:6"),
    mistake("tick: [", r#"tick: [Clear(name: "wipe", resource: "stats.totl"),"#, "did you mean `total`?", "p.ron:5 s.wgsl:7"),
    mistake("tick: [", r#"tick: [Clear(name: "wipe", resource: "stats", value: 1),"#, "clear each field instead", "p.ron:5"),
    mistake("tick: [", r#"tick: [Copy(name: "keep", from: "cells", to: "stats"),"#, "cannot copy `cells`", "p.ron:5 p.ron:3 p.ron:4"),
    mistake("tick: [", r#"tick: [Compuet(name: "more", entry: "count", over: "cells"),"#, "did you mean `Compute`?", "p.ron:5"),
    mistake("tick: [", r#"tick: [Loop(name: "again", max: 3, while: "stats.mean", passes: []),"#, "must be one u32", "p.ron:5 s.wgsl:7"),
    mistake("tick: [", r#"tick: [Include(name: "self", file: "p.ron"),"#, "include cycle: p.ron -> p.ron", "p.ron:5"),
    mistake("frame: [", r#"checks: {"c": "stats.totl > 0"}, frame: ["#, "did you mean `total`?", "p.ron:9"),
    mistake("frame: [", r#"presets: {"p": {"view": Front}}, frame: ["#, "unknown option `Front`", "p.ron:9"),
    mistake("frame: [", r#"ui: (overlay: ["{gain"]), frame: ["#, "a `{` is not closed", "p.ron:9"),
    mistake("texture_2d<u32>", "texture_2d<f32>", "reads it as floats", "p.ron:3 s.wgsl:5"),
    mistake("r32uint, write", "rg32uint, write", "stores it as Rg32Uint", "p.ron:3 s.wgsl:6 p.ron:6"),
    mistake("size: (8, 8)", "size: (8, 8), layers: 2", "declares it as 2d", "p.ron:3 s.wgsl:5"),
    mistake("gain: f32,", "gain: u32,", "`gain` is a F32, but the shader declares it as u32", "s.wgsl:2 p.ron:2"),
    mistake(r#""gain":"#, r#""gains":"#, "did you mean `gains`?", "s.wgsl:2 p.ron:2"),
    mistake("u32(u.gain)", "u32(u.screen_size.x)", "`tick` cannot use `screen_size`", "s.wgsl:2 p.ron:6"),
    mistake("u32(u.gain)", "spare[0]", "reads the transient `spare` before it is written", "p.ron:6 s.wgsl:8"),
    mistake("&stats.total", "&stast.total", "did you mean `stats`?", "s.wgsl:12"),
    mistake("@fragment", "fn bad() -> u32 { return; } @fragment", "bad", "s.wgsl:13"),
    mistake("@fragment", "#import \"s.wgsl\"\n@fragment", "import cycle: s.wgsl -> s.wgsl", "s.wgsl:13"),
    mistake("@fragment", "#import \"passgraph/hsah.wgsl\"\n@fragment", "did you mean `hash.wgsl`?", "s.wgsl:13"),
    mistake("@location(0) uv", "@location(1) uv", "the vertex stage does not supply", "s.wgsl:14 p.ron:9"),
    mistake("vec4f { return vec4f(uv * u.screen_size, 0.0, 1.0)", "f32 { return uv.x", "needs vec4<f32>", "p.ron:9 s.wgsl:14"),
];

#[test]
fn the_sample_is_sound() {
    let by_name = SECTIONS.replace(r#"entry: "count", "#, "").replace(r#"entry: "grow", "#, "");
    for sections in [SECTIONS, &by_name] {
        let pipeline = loader(sections, SHADER).load().unwrap();
        let warnings: Vec<_> = pipeline.warnings().iter().map(|warning| &*warning.message).collect();
        // Only some of the mistakes below use it.
        assert_eq!(warnings, ["no pass uses the buffer `spare`"]);
    }
}

#[test]
fn each_mistake_is_named_at_its_lines() {
    for Mistake { from, to, says, marks } in MISTAKES {
        assert!(SECTIONS.contains(from) || SHADER.contains(from), "{from}");
        let outcome = loader(&SECTIONS.replacen(from, to, 1), &SHADER.replacen(from, to, 1)).load();
        assert!(outcome.is_err(), "`{to}` was accepted");
        let found = diagnostics(outcome);
        let all = found.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
        assert!(found[0].to_string().contains(says), "`{to}` should say: {says}\n{all}");
        let lines: Vec<_> = found[0].spans.iter().map(|span| format!("{}:{}", span.file, span.line)).collect();
        assert!(
            marks.split(' ').all(|mark| lines.iter().any(|line| line == mark)),
            "`{to}` should mark {marks}\n{all}"
        );
    }
}

#[test]
fn an_error_reads_well() {
    let found = diagnostics(loader(SECTIONS, &SHADER.replace("r32uint, write", "rg32uint, write")).load());
    let expected = r#"error: `cells` is an R32Uint texture, but pass "grow" stores it as Rg32Uint
  --> p.ron:3:12
  |
3 | textures: {"cells": Texture(format: R32Uint, size: (8, 8))},
  |            ^^^^^^^ declared here
  .
6 |     Compute(name: "grow", entry: "grow", over: "cells", bind: {"next": "cells"}),
  |                                                                        ------- bound here
  |
  --> s.wgsl:6:27
  |
6 | @group(0) @binding(5) var next: texture_storage_2d<rg32uint, write>;
  |                           ---- used here
help: declare it with r32uint, or change the format"#;
    assert_eq!(found.iter().map(ToString::to_string).collect::<Vec<_>>(), [expected]);
}

#[test]
fn unrelated_mistakes_come_in_one_go() {
    let sections = SECTIONS.replace("default: 1,", "default: 3,").replace(r#"entry: "count""#, r#"entry: "cuont""#);
    let sections = sections.replace("targets:", "blend: Ad, targets:").replace("count: 4", "count: 0");
    let found = diagnostics(loader(&sections, &SHADER.replace("r32uint, write", "rg32uint, write")).load());
    let mut lines: Vec<_> = found.iter().map(|it| it.spans[0].line).collect();
    lines.sort();
    assert_eq!(lines, [2, 3, 4, 7, 9], "{found:#?}");
}

#[test]
fn a_pass_cycle_is_given_as_a_path() {
    let sections = SECTIONS.replace(r#"entry: "grow""#, r#"entry: "grow", after: ["count"]"#);
    let found = diagnostics(
        loader(&sections.replace(r#"entry: "count""#, r#"entry: "count", after: ["grow"]"#), SHADER).load(),
    );
    assert_eq!(found[0].message, r#"pass cycle: "grow" -> "count" -> "grow""#);
}

#[test]
fn errors_in_imports_point_at_their_own_file() {
    let library = "// é, /* and\n/* #import \"no.wgsl\"\n*/\nfn twice(x: u32) -> u32 { return 2u * y; }";
    let shader = format!("#import \"lib/twice.wgsl\"\n#import \"lib/../lib/twice.wgsl\"{SHADER}");
    let found = diagnostics(loader_with(SECTIONS, &shader, &[("lib/twice.wgsl", library)]).load());
    let span = &found[0].spans[0];
    assert_eq!((found.len(), &*span.file, span.line, span.column), (1, "lib/twice.wgsl", 4, 39));
}

#[test]
fn a_newer_version_is_refused_alone() {
    let text = ron("lasers: true").replace("version: 1", "version: 2");
    let found = diagnostics(Pipeline::memory("p.ron", [("p.ron", text), ("s.wgsl", wgsl(""))]).load());
    assert!(found.len() == 1 && found[0].message.contains("version 2, newer than"), "{found:#?}");
}

#[test]
fn a_pass_may_not_write_its_own_indirect_buffer() {
    let shader = "var<storage, read_write> counts: vec3u;\n@compute @workgroup_size(1) fn main() { counts.x = 1u; }";
    let found = diagnostics(
        loader(r#"buffers: {"counts": Buffer()}, tick: [Compute(name: "a", indirect: "counts")]"#, shader).load(),
    );
    assert!(found[0].message.contains("its own indirect buffer"));
}

#[test]
fn dead_passes_and_reads_of_cleared_resources_are_warnings() {
    let clears = r#"tick: [Clear(name: "idle", resource: "spare"), Clear(name: "wipe", resource: "cells"),
        Compute(name: "early", entry: "count", over: "cells"),"#;
    let pipeline = loader(&SECTIONS.replace("tick: [", clears), SHADER).load().unwrap();
    let messages: Vec<_> =
        pipeline.warnings().iter().filter(|it| it.severity == Severity::Warning).map(|it| &*it.message).collect();
    let dead = r#"pass "idle" has no effect and is skipped: nothing reads what it writes"#;
    assert_eq!(messages, [r#"pass "early" reads `cells`, whose last write was a Clear"#, dead]);
}
