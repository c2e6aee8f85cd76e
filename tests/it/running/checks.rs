//! `checks`.

use passgraph::Error;

use crate::inline::{loader, run, start_on};
use crate::support::gpu;

const SHADER: &str = "struct Stats { unused: vec4u, mass: u32 }
    var<uniform> tick: u32;
    var<storage, read_write> stats: Stats;
    @compute @workgroup_size(1) fn main() { stats.mass += u32(tick == 700u) - u32(tick == 701u); }";

const SECTIONS: &str = r#"buffers: {"stats": Buffer(readback: true)}, init: [Clear(name: "fill", resource: "stats.mass", value: 40)],
    tick: [Compute(name: "leak", threads: 1)], checks: {"mass is kept": "stats.mass == start(stats.mass)"}"#;

#[test]
fn a_failure_of_one_tick_is_caught_inside_a_batch() {
    let Err(Error::Check(failure)) = run(SECTIONS, SHADER, 0).step(2000) else { panic!("the check should fail") };
    let expected = "check \"mass is kept\" failed in tick 700, with 701 ticks run: stats.mass == start(stats.mass)
  stats.mass = 41
  start(stats.mass) = 40
note: pass \"leak\" broke it";
    assert_eq!(failure.to_string(), expected);
}

#[test]
fn a_failed_check_shows_its_hint() {
    let check = r#"Check(test: "stats.mass == 0", hint: "Empty it first")"#;
    let sections = SECTIONS.replace(r#""stats.mass == start(stats.mass)""#, check);
    let pipeline = loader(&sections, SHADER).load().unwrap();
    let Err(Error::Check(failure)) = passgraph::Simulation::new(gpu(), pipeline, 0) else { panic!("it should fail") };
    assert_eq!(failure.hint.as_deref(), Some("Empty it first"));
    assert!(failure.to_string().ends_with("stats.mass == 0\n  stats.mass = 40\nhelp: Empty it first"), "{failure}");
}

#[test]
fn checks_apply_just_after_init() {
    let pipeline = loader(&SECTIONS.replace("start(stats.mass)", "0"), SHADER).load().unwrap();
    assert!(matches!(passgraph::Simulation::new(gpu(), pipeline, 0), Err(Error::Check(failure)) if failure.ticks == 0));
}

#[test]
fn the_start_is_kept_by_a_snapshot_and_renewed_by_a_write() {
    let mut first = run(SECTIONS, SHADER, 700);
    let mut second = run(SECTIONS, SHADER, 0);
    assert!(first.step(1).is_err());
    second.restore(&first.snapshot().unwrap()).unwrap();
    assert_eq!(second.value("stats.mass - start(stats.mass)").unwrap(), 1.0);
    second.step(5).unwrap();
    second.write("stats", &[9u32; 8]).unwrap();
    second.step(5).unwrap();
    assert_eq!(second.value("start(stats.mass)").unwrap(), 9.0);
}

#[test]
fn a_readback_array_is_indexed_by_a_rows_name() {
    let sections = r#"tables: {"kinds": Table(files: ["kinds.ron"]), "tools": Table(files: ["tools.ron"])},
        buffers: {"census": Buffer(count: 3, readback: true)}, tick: [Compute(name: "a", threads: 1)],
        checks: {"trees": "census['old tree'] == 20 * tick"}, ui: (overlay: ["{census['kinds.fire'] / 7:.1%}"])"#;
    let shader = "var<storage, read_write> census: array<u32>;
        @compute @workgroup_size(1) fn a() { for (var i = 0u; i < 3u; i++) { census[i] += 10u * (i + 1u); } }";
    let rows = [
        ("kinds.ron", r#"[(name: "soil"), (name: "old tree"), (name: "fire")]"#),
        ("tools.ron", r#"[(name: "fire")]"#),
    ];
    let mut simulation =
        crate::inline::start_on(crate::support::gpu(), crate::inline::loader_with(sections, shader, &rows));
    simulation.step(2).unwrap();
    let values =
        ["old tree", "kinds.fire", "tools.fire"].map(|row| simulation.value(&format!("census['{row}']")).unwrap());
    assert_eq!(values, [40.0, 60.0, 20.0]);
    assert!(simulation.value("census['fire']").unwrap_err().to_string().contains("write `'kinds.fire'`"));
}

/// A counter, a texture that is swapped in every tick, and a loop whose rounds the GPU counts.
const COUNTING: &str = r#"buffers: {"count": Buffer(readback: true), "again": Buffer()},
    textures: {"cells": Texture(format: R32Uint, size: (4, 4))},
    tick: [
        Compute(name: "add", threads: 1),
        Compute(name: "grow", over: "cells", bind: {"next": "cells"}, overwrites: true),
        Loop(name: "settle", max: 3, while: "again", passes: [Compute(name: "stir", threads: 1)]),
    ]"#;

const COUNTING_SHADER: &str = "var<storage, read_write> count: u32;
    var<storage, read_write> again: u32;
    var cells: texture_2d<u32>;
    var next: texture_storage_2d<r32uint, write>;
    @compute @workgroup_size(1) fn add() { count++; }
    @compute @workgroup_size(1) fn stir() { again = count % 2u; }
    @compute @workgroup_size(4, 4) fn grow(@builtin(global_invocation_id) id: vec3u) {
        textureStore(next, id.xy, textureLoad(cells, id.xy, 0) * 3u + count + id.x);
    }";

#[test]
fn a_failed_check_leaves_the_state_of_exactly_its_tick() {
    for gpu in crate::support::software_gpus() {
        for stop in [1, 2, 7, 100, 1301] {
            let checked = format!(r#"{COUNTING}, checks: {{"small": "count != {stop}"}}"#);
            let mut stopped = start_on(gpu, loader(&checked, COUNTING_SHADER));
            assert!(matches!(stopped.step(100_000), Err(Error::Check(failure)) if failure.ticks == stop));
            let mut straight = start_on(gpu, loader(COUNTING, COUNTING_SHADER));
            straight.step(stop as u32).unwrap();
            assert_eq!(stopped.report().unwrap(), straight.report().unwrap());

            stopped.step(50).unwrap();
            straight.step(50).unwrap();
            assert_eq!(stopped.report().unwrap(), straight.report().unwrap());
        }
    }
}

#[test]
fn a_change_from_outside_is_kept_when_the_run_goes_back_to_a_failure() {
    let checked = format!(r#"{COUNTING}, checks: {{"small": "count != 5040"}}"#);
    let mut simulation = run(&checked, COUNTING_SHADER, 30);
    simulation.write("count", &[5000u32]).unwrap();
    assert!(simulation.step(1000).is_err());
    assert_eq!((simulation.ticks(), simulation.value("count").unwrap()), (70, 5040.0));
}

/// `mass` is the sum of `cells`, which leak in tick 5.
const LEAKING: &str = r#"uniforms: {"size": U32(default: 4), "spare_size": U32(default: 4)},
    buffers: {"cells": Buffer(count: "size"), "spare": Buffer(count: "spare_size"), "mass": Buffer(readback: true)},
    init: [Clear(name: "fill", resource: "cells", value: 10), Compute(name: "weigh", threads: 1)],
    tick: [Compute(name: "leak", threads: 1, when: "tick == 5"), Compute(name: "weigh", threads: 1)],
    checks: {"mass is kept": "mass == start(mass)"}"#;

const LEAKING_SHADER: &str = "var<storage, read_write> cells: array<u32>;
    var<storage, read_write> mass: u32;
    @compute @workgroup_size(1) fn leak() { cells[0]--; }
    @compute @workgroup_size(1) fn weigh() { mass = 0u; for (var i = 0u; i < arrayLength(&cells); i++) { mass += cells[i]; } }";

#[test]
fn a_resize_hides_no_failure_in_the_next_tick() {
    for (uniform, mass) in [("spare_size", 40.0), ("size", 60.0)] {
        let mut simulation = run(LEAKING, LEAKING_SHADER, 5);
        simulation.set(uniform, 6).unwrap();
        let Err(Error::Check(failure)) = simulation.step(10) else { panic!("`{uniform}` hid the leak") };
        assert_eq!(failure.ticks, 6);
        assert_eq!(failure.values, [("mass".into(), mass - 1.0), ("start(mass)".into(), mass)]);
    }
}

#[test]
fn a_resize_is_not_itself_a_failure() {
    let mut simulation = run(LEAKING, LEAKING_SHADER, 1);
    simulation.set("size", 9).unwrap();
    simulation.step(3).unwrap();
    assert_eq!(simulation.value("start(mass)").unwrap(), 90.0);
}
