//! The heap of passgraph and wgpu over long runs. Drivers allocate outside it: Mesa's shader compiler keeps some
//! kilobytes of every shader that it has ever seen.

use crate::heap::{is_alone, live_bytes};
use crate::inline::{Project, wgsl, words};
use crate::support::quick_or_long;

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
fn new_shaders_leave_the_heap_flat() {
    if is_alone() {
        let project = project();
        let mut simulation = project.start();
        let end = 150 + quick_or_long(200, 1000);
        // The first ones fill the cache of spare pipelines.
        assert_flat(|measured| {
            for step in if measured { 150..end } else { 0..150 } {
                project.write("s.wgsl", wgsl(&shader(step)));
                simulation.reload().and_then(|_| simulation.step(1)).unwrap();
            }
        });
        assert_eq!(words(&mut simulation, "count"), [(end - 1) * end / 2]);
    }
}

#[test]
fn many_ticks_leave_the_heap_flat() {
    if is_alone() {
        let mut simulation = project().start();
        let ticks = quick_or_long(100_000, 1_000_000);
        assert_flat(|measured| simulation.step(if measured { ticks } else { 50_000 }).unwrap());
        assert_eq!(words(&mut simulation, "count"), [50_000 + ticks]);
    }
}
