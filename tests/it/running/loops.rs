//! Loops that the GPU ends. `schedule` covers them further, at random.

use crate::inline::{diagnostics, loader, start_on, words};
use crate::support::software_gpus;

const SHADER: &str = "struct U { round: u32, wanted: u32 }
    struct Flags { outer: atomic<u32>, inner: u32 }
    var<uniform> u: U;
    var<storage, read_write> flags: Flags;
    var<storage> total: u32;
    var<storage, read_write> next_total: u32;
    var image: texture_2d<u32>;
    var next_image: texture_storage_2d<r32uint, write>;
    @compute @workgroup_size(1) fn work() {
        next_total = total + 1u;
        textureStore(next_image, vec2u(), textureLoad(image, vec2u(), 0) + 10u);
    }
    @compute @workgroup_size(1) fn outer() { if u.round + 1u < u.wanted { atomicAdd(&flags.outer, 1u); } }
    @compute @workgroup_size(1) fn inner() { if u.round + 1u < u.wanted { flags.inner = 1u; } }
    @fragment fn show() -> @location(0) u32 { return 1u; }";

const WORK: &str = r#"Compute(name: "work", entry: "work", threads: 1, overwrites: true, bind: {"next_total": "total", "next_image": "image"})"#;

fn sections(body: &str) -> String {
    format!(
        r#"uniforms: {{"wanted": U32(), "most": U32(default: 5)}}, buffers: {{"flags": Buffer(), "total": Buffer()}},
        textures: {{"image": Texture(format: R32Uint, size: (1, 1))}},
        tick: [Loop(name: "outer", max: "most", while: "flags.outer", passes: [{body}, Compute(name: "decide", entry: "outer", threads: 1)])]"#
    )
}

#[test]
fn a_loop_may_end_on_any_round() {
    for (gpu, most) in software_gpus().into_iter().flat_map(|gpu| [(gpu, 4), (gpu, 5)]) {
        let mut simulation = start_on(gpu, loader(&sections(WORK), SHADER).set("most", most));
        let mut total = 0;
        let mut hit_max = 0;
        for wanted in [1, 2, 3, 4, 5, 6, 1, 9, 2] {
            simulation.set("wanted", wanted).unwrap();
            simulation.step(3).unwrap();
            (total, hit_max) = (total + 3 * wanted.min(most), hit_max + 3 * u32::from(wanted > most));
            assert_eq!([words(&mut simulation, "total"), words(&mut simulation, "image")], [[total], [10 * total]]);
            let report = simulation.report().unwrap().loops["outer"];
            assert_eq!((report.rounds, report.hit_max), (wanted.min(most), hit_max));
        }
    }
}

#[test]
fn loops_nest() {
    // In the outer loop's round r, the inner one wants r + 1 rounds and gets at most 3.
    let inner = format!(
        r#"Loop(name: "once", max: 1, set: {{"u.wanted": "wanted"}}, passes: [Compute(name: "idle", entry: "inner", threads: 1)]),
        Loop(name: "inner", max: 3, while: "flags.inner", passes: [{WORK}, Compute(name: "again", entry: "inner", threads: 1)])"#
    );
    let sections = sections(&inner)
        .replace(r#"while: "flags.outer","#, r#"while: "flags.outer", set: {"u.wanted": "round + 1"},"#);
    let sections = sections.replace(r#"entry: "outer","#, r#"entry: "outer", set: {"u.wanted": "wanted"},"#);
    for gpu in software_gpus() {
        let mut simulation = start_on(gpu, loader(&sections, SHADER).set("wanted", 4));
        simulation.step(2).unwrap();
        let loops = simulation.report().unwrap().loops;
        let counts = ["outer", "once", "inner"].map(|name| (loops[name].rounds, loops[name].hit_max));
        assert_eq!(counts, [(4, 0), (4, 0), (1 + 2 + 3 + 3, 2)]);
        assert_eq!([words(&mut simulation, "total"), words(&mut simulation, "image")], [[18], [180]]);
    }
}

#[test]
fn a_long_loop_may_end_on_any_round_of_any_chunk() {
    for gpu in software_gpus() {
        let mut simulation = start_on(gpu, loader(&sections(WORK), SHADER).set("most", 150));
        let mut total = 0;
        let mut hit_max = 0;
        for wanted in [10, 12, 13, 16, 1, 2, 4, 70, 149, 150, 151, 3] {
            simulation.set("wanted", wanted).unwrap();
            simulation.step(2).unwrap();
            total += 2 * wanted.min(150);
            hit_max += 2 * u32::from(wanted > 150);
            assert_eq!([words(&mut simulation, "total"), words(&mut simulation, "image")], [[total], [10 * total]]);
            let report = simulation.report().unwrap().loops["outer"];
            assert_eq!((report.rounds, report.hit_max), (wanted.min(150), hit_max));
        }
    }
}

#[test]
fn long_loops_nest_in_every_stage_and_a_failed_check_still_stops_on_its_tick() {
    // In the outer loop's round r, the inner one takes 20r + 1 rounds.
    let stage = format!(
        r#"[Loop(name: "outer", max: 100, while: "flags.outer", set: {{"u.wanted": "20 * round + 1"}}, passes: [
            Loop(name: "inner", max: 100, while: "flags.inner", passes: [{WORK}, Compute(name: "again", entry: "inner", threads: 1)]),
            Compute(name: "decide", entry: "outer", threads: 1, set: {{"u.wanted": 3}}),
        ], when: "tick % 3 == 0")]"#
    );
    let sections = format!(
        r#"buffers: {{"flags": Buffer(), "total": Buffer(readback: true)}}, textures: {{"image": Texture(format: R32Uint, size: (1, 1))}},
        init: {stage}, input: {stage}, tick: {stage}, checks: {{"small": "total <= 6 * 63"}}"#
    );
    let mut simulation = start_on(software_gpus()[0], loader(&sections, SHADER));
    simulation.pointer([0.0; 2], 0).unwrap();
    assert_eq!(words(&mut simulation, "total"), [2 * (1 + 21 + 41)]);
    let error = simulation.step(40).unwrap_err();
    assert!(error.to_string().contains("in tick 12,"), "{error}");
    assert_eq!(simulation.ticks(), 13);
    assert_eq!([words(&mut simulation, "total"), words(&mut simulation, "image")], [[7 * 63], [70 * 63]]);
    let loops = simulation.report().unwrap().loops;
    assert_eq!([loops["outer"].rounds, loops["inner"].rounds], [3, 63]);
}

#[test]
fn a_while_loop_refuses_to_render() {
    let found = diagnostics(loader(&sections(r#"Render(name: "draw", targets: ["image"])"#), SHADER).load());
    assert_eq!(found[0].message, "a `while` loop cannot hold a Render pass");
}
