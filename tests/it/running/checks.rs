//! `checks`.

use passgraph::Error;

use crate::inline::{loader, run};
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
  start(stats.mass) = 40";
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
    let (mut first, mut second) = (run(SECTIONS, SHADER, 700), run(SECTIONS, SHADER, 0));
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
