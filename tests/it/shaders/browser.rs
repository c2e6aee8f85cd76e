//! Warnings of what Chrome's compiler refuses. Chromium 148 refuses and accepts the same snippets as the lists here.

use passgraph::{Diagnostic, Pipeline};

use super::warnings;

const DECLARATIONS: &str = "enable subgroups;
    @group(0) @binding(0) var<storage, read_write> out: array<u32>;
    @group(0) @binding(1) var<storage> given: array<u32>;
    @group(0) @binding(2) var<uniform> tick: u32;
    @group(0) @binding(3) var picture: texture_2d<f32>;
    @group(0) @binding(4) var smoothly: sampler;
    var<workgroup> tile: array<u32, 64>; var<workgroup> count: atomic<u32>; var<private> own: u32;
    fn wait() { workgroupBarrier(); }
    fn wait_if(n: u32) { if n > 0 { wait(); } }
    fn wait_for(p: ptr<function, u32>) { wait_if(*p); }
    fn first(a: u32, b: u32) -> u32 { return a; }
    fn sign_of(n: u32) -> u32 { if n > 0 { return 1; } return 0; }
    fn put(p: ptr<function, u32>, n: u32) { *p = n; }
    fn add(p: ptr<function, u32>, q: ptr<function, u32>) { *p += *q; }
    fn total(p: ptr<function, u32>, q: ptr<function, u32>) -> u32 { return *p + *q; }
    fn set_own(p: ptr<private, u32>) { *p = own + 1; }
    fn look(uv: vec2f) -> vec4f { return textureSample(picture, smoothly, uv); }
    @diagnostic(off, derivative_uniformity) fn peek(uv: vec2f) -> vec4f { return textureSample(picture, smoothly, uv); }";

const COMPUTE: &str = "@compute @workgroup_size(64) \
    fn go(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) { out[t] = 1;";
const FRAGMENT: &str =
    "@compute @workgroup_size(1) fn go() { out[0] = 1; } @fragment fn show(@location(0) uv: vec2f) {";

const REFUSED_IN_COMPUTE: &[&str] = &[
    "if t >= arrayLength(&out) { return; } workgroupBarrier();",
    "if t == 0 { storageBarrier(); }",
    "if t > 3 { return; } let n = workgroupUniformLoad(&tile[0]);",
    "let n = workgroupUniformLoad(&tile[t]);",
    "if t > 3 { return; } if tick > 0 { wait(); }",
    "wait_if(t);",
    "wait_if(sign_of(t));",
    "wait_if(out[0]);",
    "wait_if(tile[0]);",
    "wait_if(own);",
    "wait_if(given[t]);",
    "wait_if(atomicLoad(&count));",
    "wait_if(atomicAdd(&count, 1));",
    "wait_if(subgroupAdd(1u));",
    "for (var k = t; k < 64; k += 8) { wait(); }",
    "for (var k = 0u; k < 8; k++) { wait(); if k == t { break; } }",
    "for (var k = 0u; k < 8; k++) { if k == t { continue; } wait(); }",
    "for (var k = 0u; k < 8; k++) { if k == t { return; } } wait();",
    "var n = 0u; loop { wait_if(n); n = t; if tick > 0 { break; } }",
    "var n = 0u; loop { wait(); continuing { n++; break if n > t; } }",
    "var n = 0u; while n < t { n++; } wait_if(n);",
    "var n = 0u; if t > 0 { n = 1; } wait_if(n);",
    "var n = 0u; switch tick { case 1: { n = t; break; } default: {} } wait_if(n);",
    "switch t { case 0: { return; } default: {} } wait();",
    "var v = vec2u(t, 0); v.x = 0; wait_if(v.y);",
    "var n = 0u; put(&n, t); wait_for(&n);",
    "var list = array(0u, 0u); put(&list[t], 1); wait_if(list[0]);",
    "let both = t > 0 && workgroupUniformLoad(&tile[0]) > 0;",
    "if t > 0 { out[0] = subgroupAdd(t); }",
    "if subgroupAdd(t) > 0 { out[0] = subgroupMax(t); }",
    "var n = 0u; add(&n, &n);",
    "var list = array(0u, 0u); add(&list[0], &list[1]);",
    "set_own(&own);",
    "if t > 0 && t < 3 || t == 9 { }",
    "out[0] = t & 1 | 2;",
    "out[0] = t ^ t >> 3;",
    "out[0] = t * 2 << 1;",
    "out[0] = u32(t == 1 == true);",
    "out[0] = u32(f64(t));",
    "out[0] = u32(u64(t));",
    "out[0] = clamp(t, 2u, 1u);",
    "out[0] = u32(smoothstep(1.0, 1.0, f32(t)));",
    "out[0] = extractBits(t, 30, 5);",
    "out[0] = u32(bitcast<f32>(0x7f800000u));",
    "if t > 99 { loop { } }",
    "var k = 0u; loop { if k > 2 { break; } if t > 0 { continue; } let more = k + 1; continuing { k += more; } }",
];

const ACCEPTED_IN_COMPUTE: &[&str] = &[
    "if t < 3 { tile[t] = 1; } workgroupBarrier();",
    "if group.x >= arrayLength(&out) { return; } wait();",
    "wait_if(tick + given[group.x] + textureDimensions(picture).x + u32(textureLoad(picture, group.xy, 0).x));",
    "wait_if(workgroupUniformLoad(&tile[tick]));",
    "wait_if(first(tick, t));",
    "out[t] = sign_of(t); wait();",
    "wait(); if t > 0 { return; }",
    "for (var k = 32u; k > 0; k /= 2) { if t < k { tile[t] += tile[t + k]; } wait(); }",
    "for (var k = t; k < 64; k += 8) { if k == 9 { break; } if k == 3 { continue; } } wait();",
    "switch t { case 0: { break; } default: {} } wait();",
    "var n = t; n = 1; wait_if(n);",
    "var n = t; put(&n, 1); wait_for(&n);",
    "var n = 0u; if tick > 0 { n = t; return; } wait_if(n);",
    "for (var k = 0; k < 3; k++) { var n: u32; wait_if(n); n = t; }",
    "loop { wait(); if t > 0 { out[0] = 1; } break; }",
    "if subgroupAdd(tick) > 0 { out[0] = subgroupMax(t); }",
    "@diagnostic(off, subgroup_uniformity) if t > 0 { out[0] = subgroupAdd(t); }",
    "var n = 0u; out[0] = total(&n, &n);",
    "if (t > 0 && t < 3) || t << 1 == 8 + 2 * t || !(t == 1) { out[0] = t & ~1u & (t | 2); out[1] = -(-1) * -2 + 3; }",
    "var v: array<vec2<u32>, 2>; let p = &v[0]; out[0] = p.x & (*p).y; out[1] = bitcast<u32>(1.0f) >> v[1].x;",
    "let bits = 0x7f800000u; out[0] = u32(bitcast<f32>(bits)) + u32(smoothstep(1.0, 0.0, f32(t)));",
];

const REFUSED_IN_FRAGMENT: &[&str] = &[
    "if uv.x > 0 { let c = textureSample(picture, smoothly, uv); }",
    "if uv.x > 0 { return; } let c = look(uv);",
    "for (var x = uv.x; x < 1; x += 0.1) { let d = fwidth(x); }",
    "if look(vec2f()).a > 0 { let d = dpdx(uv); }",
    "@diagnostic(off, derivative_uniformity) if uv.x > 0 { let c = look(uv); }",
];

const ACCEPTED_IN_FRAGMENT: &[&str] = &[
    "if uv.x > 0 { discard; } let c = look(uv);",
    "if uv.x > 0 { let c = textureSampleLevel(picture, smoothly, uv, 0) + textureGather(0, picture, smoothly, uv); }",
    "if uv.x > 0 { let c = peek(uv); }",
    "if tick > 0 { let c = look(uv); }",
    "@diagnostic(off, derivative_uniformity) if uv.x > 0 { } else { let d = dpdy(uv); }",
];

fn chrome_warnings(shader: &str) -> Vec<Diagnostic> {
    let ron = r#"Pipeline(version: 1, buffers: {"out": Buffer(count: 64), "given": Buffer(count: 64)},
        textures: {"picture": Texture(format: Rgba8Unorm, size: (2, 2))},
        tick: [Compute(name: "go", shader: "s.wgsl", threads: 1)])"#;
    warnings(Pipeline::memory("p.ron", [("p.ron", ron), ("s.wgsl", shader)]), "Chrome")
}

#[test]
fn what_chrome_refuses_is_warned_of_once_and_nothing_else_is() {
    let lists = [
        (COMPUTE, REFUSED_IN_COMPUTE, 1),
        (COMPUTE, ACCEPTED_IN_COMPUTE, 0),
        (FRAGMENT, REFUSED_IN_FRAGMENT, 1),
        (FRAGMENT, ACCEPTED_IN_FRAGMENT, 0),
    ];
    let mut wrong = Vec::new();
    for (header, bodies, expected) in lists {
        for body in bodies {
            let found = chrome_warnings(&format!("{DECLARATIONS}\n{header}\n{body}\n}}"));
            if found.len() != expected {
                wrong.push(format!("{} warnings for: {body}", found.len()));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

const GUARDED: &str = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
    fn wait() { workgroupBarrier(); }
    @compute @workgroup_size(64) fn go(@builtin(global_invocation_id) id: vec3u) {
        if id.x >= 50 { return; }
        out[id.x] = 1;
        wait();
    }";

#[test]
fn a_warning_marks_the_barrier_the_call_the_guard_and_the_cause() {
    let found = chrome_warnings(GUARDED);
    assert!(found[0].message.starts_with("`workgroupBarrier` is in non-uniform control flow"), "{}", found[0]);
    assert_eq!(found[0].spans.iter().map(|span| span.line).collect::<Vec<_>>(), [2, 6, 4, 3]);
}

#[test]
fn directives_decide_what_is_warned_of() {
    assert!(chrome_warnings(&format!("diagnostic(off, passgraph.browser); {GUARDED}")).is_empty());
    let sampling = format!("{DECLARATIONS}\n{FRAGMENT} {} }}", REFUSED_IN_FRAGMENT[0]);
    assert!(chrome_warnings(&format!("diagnostic (off, derivative_uniformity); {sampling}")).is_empty());
    let summing = GUARDED.replace("wait();", "").replace("if id.x >= 50 { return; }", "out[0] = subgroupAdd(1u);");
    assert_eq!(chrome_warnings(&summing)[0].help, ["add `enable subgroups;`"]);
}

#[test]
fn no_shipped_pipeline_is_warned_of() {
    let files = std::fs::read_dir("pipelines").unwrap().map(|entry| entry.unwrap().path());
    let pipelines: Vec<_> = files.filter(|path| path.is_file()).collect();
    assert!(pipelines.len() >= 10);
    for path in pipelines {
        let found: Vec<_> = warnings(Pipeline::file(&path), "").iter().map(Diagnostic::to_string).collect();
        assert!(found.is_empty(), "{}", found.join("\n"));
    }
}
