//! Whatever a pipeline says has its effect, or a message says why not.

use passgraph::{Diagnostic, Error, Pipeline, Severity};

use crate::inline::wgsl;

const PIPELINE: &str = r#"Pipeline(version: 1,
uniforms: {"gain": F32(default: 1), "on": Bool(key: "O")},
textures: {"ink": Texture(format: Rgba8Unorm, size: (8, 8)), "ids": Texture(format: R32Uint, size: (8, 8))},
buffers: {"total": Buffer(), "again": Buffer(), "z": Buffer()},
samplers: {"soft": Sampler()},
defaults: (shader: "s.wgsl"),
tick: [
    Compute(name: "add", threads: 1, when: "on"),
    Clear(name: "wipe", resource: "ids", value: 1),
    Render(name: "dots", vertex: "place", fragment: "paint", targets: ["ink"], clear: 0),
    Loop(name: "settle", max: 2, while: "again", passes: [Compute(name: "ask", threads: 1)]),
    Include(name: "part", file: "part.ron", bind: {"word": "z"}),
],
frame: [Render(name: "show", fragment: "show", targets: ["screen"])],
ui: (keys: {"A": Key(set: {"gain": 2})}),
)"#;

const PART: &str = r#"Pipeline(version: 1,
buffers: {"word": Buffer()},
tick: [Compute(name: "bump", shader: "s.wgsl", threads: 1, bind: {"again": "word"}, entry: "ask")],
)"#;

const SHADER: &str = "struct U { gain: f32, tick: u32 }
    override STEP = 1u;
    override SPARE = 1u;
    var<uniform> u: U;
    var<storage, read_write> total: u32;
    var<storage, read_write> again: u32;
    var ink: texture_2d<f32>;
    var soft: sampler;
    @compute @workgroup_size(1) fn add() { total += u32(u.gain) * STEP; }
    @compute @workgroup_size(1) fn ask() { again += 1u; }
    @vertex fn place() -> @builtin(position) vec4f { return vec4f(1); }
    @fragment fn paint() -> @location(0) vec4f { return vec4f(1); }
    @fragment fn number() -> @location(0) u32 { return 1u; }
    @fragment fn show(@location(0) uv: vec2f) -> @location(0) vec4f { return textureSample(ink, soft, uv); }";

/// What checking says after `from` is replaced in the main file, or else in the included one.
fn after_edit(from: &str, to: &str) -> Vec<Diagnostic> {
    let mut files = [("p.ron", PIPELINE.to_owned()), ("part.ron", PART.to_owned()), ("s.wgsl", wgsl(SHADER))];
    let (_, text) = files.iter_mut().find(|(_, text)| text.contains(from)).expect(from);
    *text = text.replacen(from, to, 1);
    match Pipeline::memory("p.ron", files).load() {
        Ok(pipeline) => pipeline.warnings().to_vec(),
        Err(Error::Invalid(diagnostics)) => diagnostics,
        Err(other) => panic!("{other}"),
    }
}

/// Each case adds some text after `anchor`, and must give a message of this severity.
fn assert_each(severity: Severity, cases: &[(&str, &str, &str)]) {
    let mut misses = String::new();
    for (anchor, added, says) in cases {
        let found = after_edit(anchor, &format!("{anchor}{added}"));
        let matches =
            |it: &Diagnostic| it.severity == severity && !it.spans.is_empty() && it.to_string().contains(says);
        if !found.first().is_some_and(|first| first.severity == severity) || !found.iter().any(matches) {
            let found: Vec<_> = found.iter().map(ToString::to_string).collect();
            misses += &format!("`{added}` should say: {says}\n{}\n\n", found.join("\n"));
        }
    }
    assert!(misses.is_empty(), "{misses}");
}

const ADD: &str = r#"name: "add", "#;
const DOTS: &str = r#"name: "dots", "#;
const SHOW: &str = r#"name: "show", "#;
const TICK: &str = "tick: [";

#[test]
fn the_sample_has_no_message() {
    assert!(after_edit("", "").is_empty(), "{:#?}", after_edit("", ""));
}

#[test]
fn a_declaration_that_nothing_uses_is_a_warning() {
    assert_each(
        Severity::Warning,
        &[
            ("uniforms: {", r#""speed": F32(),"#, "the uniform `speed` has no effect"),
            (ADD, r#"set: {"u.gain": 2},"#, "the uniform `gain` has no effect"),
            ("uniforms: {", r#""twice": Computed("2 * gain"),"#, "`twice` is computed, but nothing reads it"),
            ("uniforms: {", r#""seed": U32(),"#, "not that of `--seed`"),
            ("uniforms: {", r#""round": Computed("1"),"#, "`round` hides the builtin"),
            ("textures: {", r#""idle": Texture(format: R8Unorm, size: (1, 1)),"#, "no pass uses the texture `idle`"),
            ("buffers: {", r#""gain": Buffer(readback: true),"#, "`gain` means the uniform, not this buffer"),
            ("buffers: {", r#""time": Buffer(readback: true),"#, "`time` means the builtin, not this buffer"),
            ("samplers: {", r#""hard": Sampler(filter: Nearest),"#, "no pass uses the sampler `hard`"),
            (r#""total": Buffer("#, r#"cache: ["total"]"#, "in its own `cache` has no effect"),
            ("Rgba8Unorm, ", "mips: All,", "passes write only mip 0 of `ink`"),
            ("defaults: (", r#"bind: {"totl": "z"},"#, "did you mean `total`?"),
            ("defaults: (", r#"over: "ink","#, "the default `over` has no effect"),
            ("ui: (", "budget_ms: 0,", "`budget_ms` has no effect"),
            ("ui: (", "camera: (world: (8, 8)),", "the camera has no effect"),
            ("ui: (", "camera: (world: (0, 8)),", "is taken to be 1"),
            ("keys: {", r#""B": Key(doc: "Blow up"),"#, "the key B has no effect"),
            (r#""A": Key("#, r#"hold: {"gain": 3},"#, "both sets and holds `gain`"),
        ],
    );
}

#[test]
fn a_field_of_a_pass_that_cannot_apply_is_a_warning() {
    let idle_loop = r#"Loop(name: "l", max: 2, while: "total", passes: [Clear(name: "c", resource: "z")]),"#;
    let overridden = r#"Loop(name: "l", max: 2, constants: {"STEP": 2}, passes: [
        Compute(name: "c", entry: "add", threads: 1, constants: {"STEP": 3})]),"#;
    assert_each(
        Severity::Warning,
        &[
            (ADD, r#"set: {"u.tick": 2},"#, "the value for `u.tick` has no effect"),
            (ADD, r#"constants: {"SPARE": 2},"#, "the value for `SPARE` has no effect"),
            (TICK, overridden, "each pass inside sets its own"),
            (ADD, r#"bind: {"again": "z"},"#, "binding `again` has no effect"),
            (r#"name: "dots", "#, "overwrites: true,", "`overwrites` has no effect"),
            (DOTS, r#"after: ["add"],"#, "`after` has no effect"),
            (ADD, r#"after: ["part/bupm"],"#, "did you mean `part/bump`?"),
            (TICK, r#"Loop(name: "l", max: 2, passes: []),"#, "the loop \"l\" has no passes"),
            (TICK, idle_loop, "ends after one round"),
            (SHOW, "vertices: 6,", "`vertices` is for a pass with a `vertex`"),
            (SHOW, "topology: PointList,", "`topology` is for a pass with a `vertex`"),
            (SHOW, "cull: Back,", "`cull` is for a pass with a `vertex`"),
            (DOTS, "topology: LineList, cull: Back,", "a line has no front or back"),
            (SHOW, "clear: true,", "`clear: true` fills the targets with the number 1"),
            ("Rgba8Unorm, ", "mips: true,", "for all of them, write `All`"),
            (DOTS, "vertices: 1,", "add `topology: PointList`"),
        ],
    );
}

#[test]
fn a_depth_pass_takes_no_colour_settings_and_must_let_something_through() {
    let depth = r#"textures: {"depth": Texture(format: Depth32Float, size: (8, 8))}, frame: [Render(name: "r", vertex: "place","#;
    for (fields, says) in [
        (r#"depth: "depth", clear: 0"#, "`clear` has no effect"),
        (r#"depth: "depth", blend: Add"#, "`blend` has no effect"),
        (r#"depth: (target: "depth", compare: Greater)"#, "write `clear: 0.0`"),
    ] {
        let pipeline = crate::inline::loader(&format!("{depth} {fields})]"), SHADER).load().unwrap();
        let found = pipeline.warnings();
        assert!(found.len() == 1 && found[0].to_string().contains(says), "{fields}: {found:#?}");
    }
}

#[test]
fn a_value_that_the_format_cannot_hold_is_named() {
    let draw_ids = |clear: &str| format!(r#"Render(name: "r", fragment: "number", targets: ["ids"], clear: {clear}),"#);
    assert_each(
        Severity::Warning,
        &[
            (TICK, r#"Clear(name: "c", resource: "ink", value: (255, 128, 0, 255)),"#, r#"write `"255 / 255"`"#),
            (TICK, r#"Clear(name: "c", resource: "ink", value: -0.5),"#, "takes numbers from 0 to 1"),
            (ADD, r#"set: {"u.gain": 1e39},"#, "the run will stop once this pass's `when` holds"),
            (TICK, r#"Clear(name: "c", resource: "z", value: 0.5, when: "on"),"#, "0.5 does not fit in u32"),
            (TICK, &draw_ids("0.5"), "`ids` cannot hold 0.5"),
            (TICK, &draw_ids("-1"), "`ids` cannot hold -1"),
            (TICK, &draw_ids("(1, 2)"), "no target has 2 channels"),
        ],
    );
    assert_each(
        Severity::Error,
        &[
            (r#""ids", value: 1"#, ".5", "1.5, which does not fit in u32"),
            (TICK, r#"Clear(name: "c", resource: "z", value: -1),"#, "-1, which does not fit in u32"),
            (TICK, r#"Compute(name: "c", entry: "add", threads: 1, set: {"u.gain": 1e39}),"#, "does not fit in f32"),
            (ADD, r#"constants: {"STEP": 0.5},"#, "cannot hold 0.5"),
            (TICK, r#"Render(name: "r", fragment: "number", targets: ["ids"], blend: Add),"#, "cannot be blended"),
        ],
    );
}

#[test]
fn what_an_include_leaves_out_is_a_warning() {
    const IN_PART: &str = r#"buffers: {"word": Buffer()},"#;
    assert_each(
        Severity::Warning,
        &[
            ("frame: [", r#"Include(name: "other", file: "part.ron"),"#, "add `stage: Tick`"),
            ("version: 1,", r#"init: [Include(name: "other", file: "part.ron")],"#, "add `stage: Tick`"),
            (IN_PART, "rate: 5,", "`rate` has no effect in an included file"),
            (IN_PART, r#"presets: {"p": {}},"#, "`presets` has no effect in an included file"),
            (IN_PART, r#"ui: (overlay: ["hello"]),"#, "`ui` has no effect in an included file"),
        ],
    );
}

#[test]
fn a_key_in_a_file_that_is_included_twice_is_a_warning() {
    let main = r#"(version: 1, tick: [Include(name: "a", file: "k.ron"), Include(name: "b", file: "k.ron")])"#;
    let part = r#"(version: 1, uniforms: {"on": Bool(key: "K")})"#;
    let pipeline = Pipeline::memory("p.ron", [("p.ron", main), ("k.ron", part)]).load().unwrap();
    assert_eq!(pipeline.warnings()[0].message, "the key K works only in the first instance of this file");
}

#[test]
fn of_two_things_that_cannot_both_apply_neither_is_dropped() {
    let other_view = r#"input: [Include(name: "part", bind: {"word": View("z", 0)})],"#;
    assert_each(
        Severity::Error,
        &[
            ("version: 1,", "tick: [],", "duplicate field `tick`"),
            ("uniforms: {", r#""gain": Computed("1"),"#, "duplicate name `gain`"),
            (r#"set: {"gain": 2"#, r#", "gain": 3"#, "duplicate name `gain`"),
            ("keys: {", r#""a": Key(set: {"gain": 0}),"#, "the key A is bound twice"),
            ("keys: {", r#""O": Key(set: {"gain": 0}),"#, "the key O is bound twice"),
            ("keys: {", r#""Space": Key(set: {"gain": 0}),"#, "the viewer keeps Space"),
            ("keys: {", r#""F5": Key(set: {"gain": 0}),"#, "the viewer keeps Space"),
            (ADD, "workgroups: 1,", "give only one of"),
            ("version: 1,", other_view, "`word` is bound in two ways"),
        ],
    );
}
