//! Where a finding leaves the run, and how it goes on.

use passgraph::{Error, Pipeline};

use super::{checked, finding, with_entry};
use crate::inline::{Project, start_on, words};
use crate::support::{gpu, software_gpus};

/// `count` is double-buffered, and `go` fails in the second round of tick 40.
const SECTIONS: &str = r#"buffers: {"a": Buffer(count: 8, readback: true), "b": Buffer(count: 8)},
    tick: [
        Compute(name: "count", over: "a", bind: {"next": "a"}, overwrites: true),
        Loop(name: "rounds", max: 3, passes: [Compute(name: "go", over: "b")]),
    ]"#;
const SHADER: &str = "var<storage> a: array<u32>;
    var<storage, read_write> next: array<u32>;
    var<storage, read_write> b: array<u32>;
    @compute @workgroup_size(8) fn count(@builtin(global_invocation_id) id: vec3u) { next[id.x] = a[id.x] + 1u; }
    GO { b[id.x] += 1u + 0u * (5u / (121u - b[id.x])); }";

#[test]
fn the_state_is_that_just_before_the_pass() {
    for gpu in software_gpus() {
        let mut simulation = start_on(gpu, checked(SECTIONS, SHADER));
        // Going on finds the same thing again, and runs no pass twice.
        for _ in 0..2 {
            assert_eq!(finding(simulation.step(100)).tick, 40);
            assert_eq!(simulation.ticks(), 40);
            assert_eq!([words(&mut simulation, "a"), words(&mut simulation, "b")], [[41; 8], [121; 8]]);
        }
    }
}

#[test]
fn a_stopped_run_goes_on_from_the_start_of_its_tick() {
    let project = Project::new(SECTIONS, &with_entry(SHADER));
    let mut simulation = start_on(gpu(), Pipeline::file(project.path("p.ron")));
    simulation.step(7).unwrap();
    simulation.set_debug(true).unwrap();
    assert_eq!((simulation.is_debugging(), words(&mut simulation, "a")[0]), (true, 7));
    finding(simulation.step(100));

    let snapshot = simulation.snapshot().unwrap();
    assert_eq!(words(&mut simulation, "a"), [41; 8], "taking a snapshot changes nothing");
    let mut restored = project.start();
    restored.restore(&snapshot).unwrap();
    assert_eq!([words(&mut restored, "a"), words(&mut restored, "b")], [[40; 8], [120; 8]]);

    project.edit("s.wgsl", "121u", "1000u");
    simulation.reload().unwrap();
    simulation.step(10).unwrap();
    assert!(simulation.is_debugging());
    assert_eq!([words(&mut simulation, "a"), words(&mut simulation, "b")], [[50; 8], [150; 8]]);
}

#[test]
fn a_check_that_fails_in_an_earlier_tick_comes_first() {
    let sections = format!(r#"{SECTIONS}, checks: {{"few": "a[0] < 39"}}"#);
    let mut simulation = start_on(gpu(), checked(&sections, SHADER));
    assert!(matches!(simulation.step(100), Err(Error::Check(failure)) if failure.ticks == 39));
    assert_eq!([words(&mut simulation, "a"), words(&mut simulation, "b")], [[39; 8], [117; 8]]);
}

#[test]
fn a_finding_in_a_while_loop_stops_in_its_round() {
    let shader = "#import \"passgraph/debug.wgsl\"
        struct S { again: u32, rounds: u32 }
        var<storage, read_write> s: S;
        @compute @workgroup_size(1) fn go() { s.rounds++; s.again = s.rounds % 30u; assert(s.rounds != 80u); }";
    // The longer loop is run in chunks.
    for max in [30, 900] {
        let sections = format!(
            r#"buffers: {{"s": Buffer()}},
            tick: [Loop(name: "l", max: {max}, while: "s.again", passes: [Compute(name: "go", threads: 1)])]"#
        );
        let mut simulation = start_on(gpu(), checked(&sections, shader));
        simulation.step(1).unwrap();
        assert_eq!(simulation.report().unwrap().loops["l"].rounds, 30);
        for _ in 0..2 {
            assert_eq!(finding(simulation.step(10)).tick, 2);
            assert_eq!(words(&mut simulation, "s")[1], 79);
        }
    }
}

#[test]
fn an_input_that_fails_is_undone_and_a_frame_is_reported_once() {
    let sections = r#"buffers: {"a": Buffer(count: 8)},
        input: [Compute(name: "count", over: "a"), Compute(name: "go", over: "a")],
        frame: [Render(name: "paint", targets: ["screen"])]"#;
    let shader = "var<storage, read_write> a: array<u32>;
        var<uniform> pointer: vec2f;
        @compute @workgroup_size(8) fn count(@builtin(global_invocation_id) id: vec3u) { a[id.x] += 1u; }
        GO { if id.x == 0u { a[u32(pointer.x)] += 10u; } }
        @fragment fn paint() -> @location(0) vec4f { return vec4f(1, 1, 1, 1.0 / pointer.y); }";
    let mut simulation = start_on(gpu(), checked(sections, shader));
    let outside = finding(simulation.pointer([9.0, 0.0], 1));
    assert_eq!((&*outside.stage, outside.resource.as_deref(), outside.cell), ("input", Some("a"), Some([7, 0, 0])));
    simulation.pointer([2.0, 0.0], 1).unwrap();
    assert_eq!(words(&mut simulation, "a"), [1, 1, 11, 1, 1, 1, 1, 1]);

    assert_eq!(finding(simulation.screenshot([2, 2])).stage, "frame");
    assert_eq!(simulation.screenshot([2, 2]).unwrap()[..3], [255; 3]);
}
