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
