//! `Include`.

use crate::inline::{diagnostics, loader_with, start_on, wgsl, words};
use crate::support::gpu;

const PART: &str = r#"Pipeline(
    version: 1,
    uniforms: {"gain": U32(default: 100), "start": U32(default: 5)},
    buffers: {"data": Buffer(count: 1), "runs": Buffer(count: "count(data)", readback: true)},
    init: [Clear(name: "begin", resource: "runs", value: "start")],
    tick: [Loop(name: "twice", max: 2, passes: [Compute(name: "add", shader: "add.wgsl", over: "data")])],
    checks: {"counts up": "runs[0] >= start"},
)"#;

const ADD: &str = "struct U { gain: u32 }
    var<uniform> u: U;
    var<storage, read_write> data: array<u32>;
    var<storage, read_write> runs: array<u32>;
    override SCALE: u32 = 1;
    @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] += u.gain * SCALE; runs[id.x]++; }";

const MAIN: &str = r#"uniforms: {"gain": U32(default: 3)}, buffers: {"left": Buffer(count: 2), "right": Buffer(count: 3)},
    tick: [
        Include(name: "a", file: "parts/part.ron", bind: {"data": "left"}),
        Include(name: "b", file: "parts/part.ron", bind: {"data": "right"}, set: {"u.gain": 7}, constants: {"SCALE": 10}, when: "tick == 0"),
    ],
    input: [Include(name: "a", stage: Tick)]"#;

fn load(main: &str) -> passgraph::Loader {
    loader_with(main, "", &[("parts/part.ron", PART), ("parts/add.wgsl", &wgsl(ADD))])
}

#[test]
fn instances_share_what_is_bound_and_own_the_rest() {
    let mut simulation = start_on(gpu(), load(MAIN).set("b/start", 20));
    simulation.step(2).unwrap();
    simulation.pointer([0.0; 2], 0).unwrap();
    let contents = ["left", "a/runs", "right", "b/runs"].map(|name| words(&mut simulation, name));
    assert_eq!(contents, [vec![3 * 6; 2], vec![5 + 6; 2], vec![70 * 2; 3], vec![20 + 2; 3]]);
    let loops = simulation.report().unwrap().loops;
    assert_eq!([loops["a/twice"].rounds, loops["b/twice"].rounds], [2, 0]);

    simulation.enable("a", false).unwrap();
    simulation.step(1).unwrap();
    assert_eq!(simulation.value("'a/runs'[0]").unwrap(), 11.0);
}

#[test]
fn a_binding_that_the_file_does_not_have_is_an_error() {
    let found = diagnostics(load(&MAIN.replace(r#""data": "left""#, r#""dtaa": "left""#)).load());
    assert!(found[0].to_string().contains("did you mean `data`?"), "{}", found[0]);
}
