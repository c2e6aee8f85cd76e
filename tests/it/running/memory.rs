//! The heap of passgraph and wgpu over long runs. Drivers allocate outside it: Mesa's shader compiler keeps some
//! kilobytes of every shader that it has ever seen.

use crate::heap::{is_alone, live_bytes};
use crate::inline::{Project, wgsl, words};

/// `work` is called to warm up, and then again to be measured.
fn assert_flat(mut work: impl FnMut(bool)) {
    let [before, after] = [false, true].map(|measured| {
        work(measured);
        live_bytes()
    });
    eprintln!("heap: {before} bytes, then {after}");
    assert!(after < before + 64 * 1024);
}

fn shader(step: u32) -> String {
    format!("var<storage, read_write> count: u32;\n@compute @workgroup_size(1) fn main() {{ count += {step}u; }}")
}

fn project() -> Project {
    Project::new(
        r#"buffers: {"count": Buffer()}, tick: [Compute(name: "add", threads: 1)], checks: {"runs": "tick >= 0"}"#,
        &shader(1),
    )
}

#[test]
fn a_thousand_new_shaders_leave_the_heap_flat() {
    if is_alone() {
        let project = project();
        let mut simulation = project.start();
        // The first ones fill the cache of spare pipelines.
        assert_flat(|measured| {
            for step in if measured { 150..1150 } else { 0..150 } {
                project.write("s.wgsl", wgsl(&shader(step)));
                simulation.reload().and_then(|_| simulation.step(1)).unwrap();
            }
        });
        assert_eq!(words(&mut simulation, "count"), [1149 * 1150 / 2]);
    }
}

#[test]
fn a_million_ticks_leave_the_heap_flat() {
    if is_alone() {
        let mut simulation = project().start();
        assert_flat(|measured| simulation.step(if measured { 1_000_000 } else { 50_000 }).unwrap());
        assert_eq!(words(&mut simulation, "count"), [1_050_000]);
    }
}
