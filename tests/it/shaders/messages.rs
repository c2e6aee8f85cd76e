//! Mistakes in WGSL are told once, at their own line, in the shader's words.

use passgraph::Diagnostic;

use super::{BODY_LINE, SECTIONS, kernel};
use crate::inline::{diagnostics, loader, loader_with};

const DECLARATIONS: &str = "struct Pair { a: f32, b: u32 } fn half(x: f32) -> f32 { return x / 2; } \
    fn bump(p: ptr<function, f32>) { *p += 1; } \
    @group(1) @binding(0) var<storage, read_write> peak: atomic<f32>; @group(1) @binding(1) var<uniform> gain: f32; \
    @group(1) @binding(2) var picture: texture_2d<f32>; @group(1) @binding(3) var smoothly: sampler; \
    @group(1) @binding(4) var target_texture: texture_storage_2d<r32float, write>; var<workgroup> count: atomic<u32>;";

/// A statement, and part of what is said of it.
const STATEMENTS: &[(&str, &str)] = &[
    ("out[0] = f * i;", "write `f32(…)`"),
    ("let x = f * i;", "there is no `*` for f32 and i32"),
    ("let x = i * f;", "write `f32(…)` on the left"),
    ("let v = vec2f(f) + vec2i(i);", "write `vec2<f32>(…)` on the right"),
    ("let v = vec2f(f) + vec3f(f);", "for vec2<f32> and vec3<f32>"),
    ("let v = vec2f(f) < f;", "write `vec2<f32>(…)` on the right"),
    ("let n = u + i;", "for u32 and i32"),
    ("let n = u << i;", "u32"),
    ("out[0] = f ^ f;", "`pow(a, b)`"),
    ("let x = 1.5f * 2i;", "`*`"),
    ("let n = -u;", "there is no `-` for u32"),
    ("let n = !u;", "there is no `!` for u32"),
    ("let both = vec2(yes) && vec2(yes);", "`all(…)`"),
    ("let same = Pair(f, u) == Pair(f, u);", "one by one"),
    ("out[0] = u;", "write `f32(…)`"),
    ("out[0] = vec2f(f);", "vec2<f32>"),
    ("if u && yes { }", "`x != 0`"),
    ("let v = mat2x2f(f, f, f, f) * vec3f(f);", "vec3<f32>"),
    ("{ var x = 1; x = f; }", "write `i32(…)`"),
    ("{ var x = 1u; x += f; }", "write `u32(…)`"),
    ("gain = 1;", "`gain` is read-only"),
    ("out[f] = 1;", "an index must be i32 or u32, but is f32"),
    ("out[4] = 1;", "past the end of array<f32, 4>"),
    ("out[-1] = 1;", "negative"),
    ("let z = vec2f(f).xyz;", "`xyz`"),
    ("let v = vec3f(f, f);", "it takes 3 values, not 2"),
    ("let v = vec2f(f, u);", "from (f32, u32)"),
    ("let p = Pair(u, f);", "cannot make Pair"),
    ("if u { }", "a condition must be a bool, but is u32"),
    ("if vec2(yes) { }", "`all(…)`"),
    ("while i { }", "a condition must be a bool"),
    ("switch i { case 1: {} }", "`default`"),
    ("switch i { case 1, 1: {} default: {} }", "two cases for 1"),
    ("break;", "outside"),
    ("return f;", "no return type"),
    ("discard;", "`discard` needs a fragment shader"),
    ("out[0] = half(u);", "`x` of `half` is f32, but is given u32"),
    ("out[0] = half(f, f);", "`half` takes 1 argument, not 2"),
    ("{ var x = f; bump(x); }", "`&x`"),
    ("{ var x = f; var p = &x; }", "`let`"),
    ("out[0] = select(f, u, yes);", "select"),
    ("out[0] = select(f, f, u);", "the condition comes last"),
    ("out[0] = max(f, u);", "max"),
    ("let n = arrayLength(&out);", "an array with no length"),
    ("let n = bitcast<u32>(yes);", "cannot bitcast bool"),
    ("atomicMax(&peak, f);", "atomic<f32> can only be"),
    ("atomicMax(&peak, gain);", "atomic<f32> can only be"),
    ("atomicAdd(&count, i);", "write `u32(…)`"),
    ("let c = textureLoad(picture, vec2f(f), 0);", "vec2 of i32 or u32, but is vec2<f32>"),
    ("let c = textureLoad(picture, id, 0);", "but is vec3<u32>"),
    ("let c = textureSample(picture, smoothly, vec2f(f));", "textureSampleLevel"),
    ("let c = textureSampleLevel(picture, smoothly, vec2f(f), i);", "write `f32(…)`"),
    ("textureStore(target_texture, id.xy, f);", "takes vec4<f32> for this format, not f32"),
    ("textureStore(target_texture, id, vec4f(f));", "coordinates"),
    ("textureStore(picture, id.xy, vec4f(f));", "storage texture"),
    ("const A = mix(1.0, 2.0, 0.5);", "valid WGSL, but naga, the shader translator, cannot work out `mix`"),
    ("const A = bitcast<f32>(1u);", "`let x = bitcast(…);`"),
    ("const A = smoothstep(0.0, 1.0, 0.5);", "`smoothstep`"),
    ("let x = 0.5 * id.x;", "write `f32(…)` round the integer"),
    ("out[0] = mix(1.0, 2.0, 0.5);", "`1.5f` for `1.5`"),
    ("let v = array(array(1.0, 2.0), array(3.0, f));", "valid WGSL"),
    ("{ var v = vec3f(); v.xy = vec2f(); }", "one by one"),
    ("let first = subgroupElect();", "valid WGSL"),
];

/// A declaration, and part of what is said of it.
const DECLARED: &[(&str, &str)] = &[
    (
        "@group(1) @binding(0) var<storage> list: array<u32>; fn a() -> u32 { return arrayLength(list); }",
        "`arrayLength(&name)`",
    ),
    ("fn a(x: f32) -> f32 { if x > 0 { return 1; } }", "`a` must return f32, but can end without a value"),
    ("fn a(x: u32) -> f32 { return x; }", "`a` returns f32, but this is u32"),
    ("fn a(x: array<f32>) { }", "cannot be array<f32>"),
    ("struct S { list: array<f32>, last: f32 }", "`list` has no fixed size"),
    ("struct S { t: texture_2d<f32> }", "S cannot hold texture_2d<f32>"),
    ("@group(1) @binding(0) var<uniform> a: array<f32, 4>;", "4 bytes apart"),
    ("@group(1) @binding(0) var<uniform> a: array<vec4f>;", "`var<storage>`"),
    ("struct S { on: bool } @group(1) @binding(0) var<storage> a: S;", "bool"),
    (
        "struct A { x: f32 } struct B { x: f32, a: A } @group(1) @binding(0) var<uniform> b: B;",
        "`a` of B is not aligned",
    ),
    ("const Z = 0; var a: f32;", "address space"),
    ("const Z = 0; var<private> a: atomic<u32>;", "cannot be in a `var<private>`"),
    ("const Z = 0; var<workgroup> a: f32 = 1;", "initial value"),
    ("const V = vec3f(1, 2);", "3"),
    ("@compute @workgroup_size(0) fn a() { }", "workgroup_size"),
    ("@compute @workgroup_size(1) fn a(id: vec3u) { }", "the argument `id` needs a @builtin"),
    ("@compute @workgroup_size(1) fn a(@builtin(global_invocation_id) id: vec2u) { }", "must be vec3u"),
    ("@compute @workgroup_size(1) fn a(@builtin(position) p: vec4f) { }", "in this stage"),
    ("@fragment fn a() -> vec4f { return vec4f(); }", "the result of `a` needs"),
    ("@fragment fn a(@location(0) on: bool) { }", "cannot be or hold bool"),
    ("@fragment fn a() { workgroupBarrier(); }", "a barrier needs a compute shader"),
    ("@vertex fn a() -> @location(0) vec4f { return vec4f(); }", "@builtin(position)"),
];

/// What is wrong with the one diagnostic that a shader should have, if anything.
fn complaint(shader: &str, says: &str, line: usize) -> Option<String> {
    let found = match loader(SECTIONS, shader).load() {
        Ok(_) => return Some(format!("no error, but expected: {says}")),
        outcome => diagnostics(outcome),
    };
    let Diagnostic { message, help, spans, .. } = &found[0];
    let labels = spans.iter().map(|span| &span.label);
    let words = [message].into_iter().chain(help).chain(labels).cloned().collect::<Vec<_>>().join("\n");
    let has_internals =
        ["[0]", "[1]", "[2]", " { ", "Some(", "Scalar", "Abstract", "::"].iter().any(|it| words.contains(it));
    let is_right = found.len() == 1 && words.contains(says) && !has_internals && spans[0].line == line;
    (!is_right).then(|| format!("expected `{says}` on line {line}, got line {}: {words}", spans[0].line))
}

#[test]
fn typical_mistakes_are_told_plainly() {
    let in_bodies = STATEMENTS.iter().map(|(code, says)| complaint(&kernel(DECLARATIONS, code), says, BODY_LINE));
    let declared = DECLARED.iter().map(|(code, says)| complaint(&kernel(&format!("\n{code}"), ""), says, 2));
    let complaints: Vec<_> = in_bodies.chain(declared).flatten().collect();
    assert!(complaints.is_empty(), "{}", complaints.join("\n\n"));
}

#[test]
fn an_override_that_naga_cannot_work_out_is_told_at_its_line() {
    let shader = kernel("override LOW = 1.0;\noverride MIDDLE = mix(LOW, 2.0, 0.5);", "out[0] = MIDDLE;");
    assert_eq!(complaint(&shader, "cannot work out `mix`", 2), None);
}

#[test]
fn one_broken_file_gives_one_message() {
    let buffers = r#"buffers: {"out": Buffer(readback: true), "list": Buffer(count: 4)}, checks: {"c": "out[1] == 0"}"#;
    let two_passes = |shader: &str| {
        format!(
            r#"Compute(name: "a", shader: "{shader}", threads: 1), Compute(name: "b", shader: "{shader}", threads: 1)"#
        )
    };
    let files = [
        ("typo.wgsl", "fn broken( {"),
        ("imports_typo.wgsl", "#import \"typo.wgsl\""),
        ("imports_nothing.wgsl", "#import \"missing.wgsl\""),
        ("typo.ron", "(version: 1, tick: ["),
    ];
    let stages = [
        two_passes("missing.wgsl"),
        two_passes("imports_nothing.wgsl"),
        two_passes("typo.wgsl").replacen("typo", "imports_typo", 1),
        r#"Include(name: "a", file: "missing.ron")"#.into(),
        r#"Include(name: "a", file: "typo.ron", bind: {"inner": "list"})"#.into(),
    ];
    for passes in stages {
        let found = diagnostics(loader_with(&format!("{buffers}, tick: [{passes}]"), "", &files).load());
        let all: Vec<_> = found.iter().map(Diagnostic::to_string).collect();
        assert_eq!(all.len(), 1, "{}", all.join("\n"));
    }
}
