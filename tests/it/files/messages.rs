//! A beginner's slips in RON. Each gets one message, at its line, that says what to type.

use passgraph::{Error, Pipeline};

use crate::inline::{diagnostics, loader, run, wgsl, words};

const PIPELINE: &str = r#"Pipeline(
    version: 1,
    uniforms: {"size": U32(default: 64)},
    textures: {"t": Texture(format: Rgba8Unorm, size: (8, 8))},
    buffers: {"b": Buffer(count: "size", readback: true)},
    tick: [Compute(name: "step", shader: "s.wgsl", over: "b")],
    frame: [Render(name: "show", shader: "s.wgsl", targets: ["screen"])],
    checks: {"small": "b[0] < 99"},
)"#;

const SHADER: &str = "struct U { size: u32 }
    var<uniform> u: U;
    var<storage, read_write> b: array<u32>;
    var t: texture_2d<f32>;
    @compute @workgroup_size(64) fn step() { b[0] = u.size; }
    @fragment fn show() -> @location(0) vec4f { return textureLoad(t, vec2u(), 0); }";

/// Each slip replaces some text. It must give one message, on the line of that text, which holds the third string.
fn assert_each(slips: &[(&str, &str, &str)]) {
    let mut misses = String::new();
    for (from, to, says) in slips {
        let line = PIPELINE[..PIPELINE.find(from).expect(from)].split('\n').count();
        let files = [("p.ron", PIPELINE.replacen(from, to, 1)), ("s.wgsl", wgsl(SHADER))];
        let found = match Pipeline::memory("p.ron", files).load() {
            Err(Error::Invalid(found)) => found,
            _ => Vec::new(),
        };
        let all: Vec<_> = found.iter().map(ToString::to_string).collect();
        if found.len() != 1 || !all[0].contains(says) || !found[0].spans.iter().any(|span| span.line == line) {
            misses += &format!("`{to}` should say on line {line}: {says}\n{}\n\n", all.join("\n"));
        }
    }
    assert!(misses.is_empty(), "{misses}");
}

#[test]
fn slips_of_punctuation() {
    assert_each(&[
        ("version: 1,", "version: 1", "a `,` is missing after this"),
        ("64)},", "64)}", "a `,` is missing after this"),
        ("version: 1,", "version: 1;", "write `,` between items"),
        ("version: 1,", "version = 1,", "write `:` between a name and its value"),
        ("version: 1,", "version: 1,,", "nothing before this comma"),
        ("version: 1,", "version: ,", "a value is missing"),
        ("version: 1,", "version: 1, # one", "a comment starts with `//`"),
        ("version: 1,", "version: 1, /* one", "close it with `*/`"),
        (r#""size": U32"#, r#""size" U32"#, "a `:` is missing after this"),
        ("(8, 8))}", "(8, 8)}", "add the missing `)`"),
        ("(8, 8))}", "(8, 8)))}", "a `{` is still open"),
        ("size: (8, 8)", "size: 8, 8", "as in `size: (8, 8)`"),
        ("size: (8, 8)", "size: 8x8", "a size is written `(8, 8)`"),
        ("U32(default: 64)", "U32 { default: 64 }", "write `U32(…)`"),
        ("default: 64", "default: 64u", "write `64`"),
        ("default: 64", "default: #ff8800", "a colour goes in double quotes"),
        ("Rgba8Unorm", "TextureFormat::Rgba8Unorm", "write only its last part"),
        (r#""s.wgsl""#, "s.wgsl", r#"put it in double quotes: `"s.wgsl"`"#),
        (r#""s.wgsl""#, "shaders/s.wgsl", "a file name or an expression goes in double quotes"),
        (r#""s.wgsl""#, "'s.wgsl'", r#"write `"s.wgsl"`"#),
        (r#""s.wgsl""#, "“s.wgsl”", "write plain double quotes"),
        (r#"count: "size""#, "count: size * 2", "an expression goes in double quotes"),
        (r#"count: "size""#, "count: size + 2", "an expression goes in double quotes"),
        (r#""step","#, r#""step,"#, "add a missing closing quote"),
        (r#""b[0] < 99""#, r#""view == "Top"""#, "inside a string, use single quotes"),
        (r#"name: "step""#, r#""step""#, "as in `Compute(name: …, shader: …)`"),
        (r#"over: "b""#, r#"over: View("t", mip: 1)"#, r#"write `View(texture: "name", mip: 1)`"#),
        ("default: 64", r#""default": 64"#, "a field's name takes no quotes"),
        (r#"["screen"]"#, r#"{"screen"}"#, "a list takes square brackets"),
        (r#"{"small": "b[0] < 99"}"#, r#"["small": "b[0] < 99"]"#, "use a map"),
        ("Pipeline(", "Pipeline(a: (", "this `(` is never closed"),
    ]);
}

#[test]
fn slips_of_form() {
    assert_each(&[
        ("U32(default: 64)", "64", "write `U32(default: 64)`"),
        ("U32(default: 64)", r#""8 * 8""#, r#"write `Computed("8 * 8")`"#),
        ("U32(default: 64)", "U32(64)", "write `U32(default: …)`"),
        ("U32(default: 64)", "Choice([A, B])", "write `Choice(options: …)`"),
        ("U32(default: 64)", r#"Computed("8", "doc")"#, "as in `doc: "),
        ("default: 64", r#"default: "64""#, "write `64`"),
        ("default: 64", r#"default: "8 * 8""#, "only `Computed"),
        ("default: 64", "default: 6.5", "expected a whole number"),
        (r#"{"size": U32(default: 64)}"#, "(size: U32(default: 64))", "expected a map"),
        ("readback: true", r#"readback: "true""#, "without the quotes"),
        (r#"count: "size""#, "count: size", r#"in quotes, even a single name: `"size"`"#),
        (r#"count: "size""#, r#"count: "u.size""#, "write just `size`"),
        (r#"count: "size""#, r#"count: "t.width""#, "write `width(t)`"),
        (r#"over: "b""#, "over: 64", "write `threads:` for `over:`"),
        (r#"over: "b""#, r#"over: "size""#, "write `threads:` for `over:`"),
        (r#"over: "b""#, r#"over: "b", set: {"size": 3}"#, "did you mean `u.size`?"),
        (r#"over: "b""#, r#"over: "b", when: "b[0] > 1""#, "to let the GPU decide"),
        (r#""s.wgsl""#, r#""s""#, "did you mean `s.wgsl`?"),
        (r#", targets: ["screen"]"#, "", r#"write `targets: ["screen"]`"#),
        ("tick: [", r#"tick: [Loop(name: "l", max: 3, while: "b[0] > 0", passes: []),"#, "takes a field, not a test"),
        ("b[0] < 99", "b < 99", "as in `b.field` or `b[0]`"),
    ]);
}

#[test]
fn words_from_other_tools() {
    assert_each(&[
        ("U32", "Int", "a whole number is a `U32`"),
        ("U32", "Double", "is an `F32`, which has 32 bits"),
        ("default:", "value:", "expected `default`"),
        ("default: 64", "default: 64, max: 99", "write `range: (min, max)`"),
        ("uniforms:", "params:", "expected `uniforms`"),
        ("buffers:", "resources:", "under `textures`, `buffers` or `samplers`"),
        ("version: 1,", r#"version: 1, name: "x","#, "expected `title`"),
        ("size: (8, 8)", "width: 8", "write `size: (width, height)`"),
        ("Rgba8Unorm", "RGBA8", "`Rgba8Unorm`, `Rgba8UnormSrgb`"),
        ("Rgba8Unorm", "f32", "R32Float"),
        (r#"shader: "s.wgsl""#, r#"file: "s.wgsl""#, "expected `shader`"),
        (r#"over: "b""#, "dispatch: 1", "expected `workgroups`"),
        ("b[0] < 99", "sum(b) < 99", "have a pass work that out"),
    ]);
}

#[test]
fn a_suggestion_never_changes_the_meaning_in_silence() {
    assert_each(&[
        ("Rgba8Unorm", "Rgb8Unorm", "write `Rgba` for `Rgb`"),
        (r#"over: "b""#, r#"over: "b", reads: ["b"]"#, "reads and writes follow from the shader"),
        (r#"over: "b""#, r#"over: "b", workgroup_size: 64"#, "`@workgroup_size`"),
        ("b[0] <", "ln(b[0]) <", "write `log(x)`"),
        ("b[0] <", "exp2(b[0]) <", "write `pow(2, x)`"),
        ("b[0] <", "sign(b[0]) <", "write `(x > 0) - (x < 0)`"),
        ("b[0] <", "asin(b[0]) <", "a shader can work out anything else"),
        ("b[0] <", "log3(b[0]) <", "did you mean `log`, the natural logarithm?"),
        ("b[0] <", "log(b[0], 3) <", "write `log(x) / log(base)`"),
    ]);
}

#[test]
fn a_fractional_size_points_at_the_computed_uniform_behind_it() {
    let sections = "uniforms: {\"n\": U32(default: 7),
        \"twice\": Computed(\"2 * n\"),
        \"half\": Computed(\"n / 2\")},
        buffers: {\"b\": Buffer(count: \"twice + half\")}";
    let found = diagnostics(loader(sections, "").load());
    let places: Vec<_> = found[0].spans.iter().map(|span| (span.line, &*span.label)).collect();
    assert_eq!(places, [(4, ""), (3, "`half` is 3.5")]);
}

#[test]
fn a_computed_uniform_may_have_a_doc() {
    let sections = r#"uniforms: {"a": Computed("2 + 1", doc: "Three: a, b"), "c": Computed(value: "a", doc: "Too",)},
        buffers: {"b": Buffer(count: "a * c")}"#;
    assert_eq!(words(&mut run(sections, "", 0), "b").len(), 9);
    let typo = diagnostics(loader(&sections.replacen("doc", "dok", 1), "").load());
    assert_eq!(typo[0].help, ["did you mean `doc`?"]);
}
