//! One device, used by several threads.

use std::thread;
use std::time::{Duration, Instant};

use passgraph::Gpu;

use crate::inline::{loader, start_on, words};

/// Longer than wgpu lets a thread wait for an OpenGL context.
const LONG_TICK: Duration = Duration::from_secs(7);

#[test]
fn a_long_tick_on_opengl_only_delays_the_other_threads() {
    let sections = r#"uniforms: {"groups": U32(default: 1)}, buffers: {"total": Buffer()},
        tick: [Compute(name: "churn", threads: "64 * groups")]"#;
    let shader = "var<storage, read_write> total: atomic<u32>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
            var noise = id.x + 1u;
            for (var i = 0u; i < 60000u; i++) { noise = (noise ^ (noise >> 7u)) * 2654435761u; }
            atomicAdd(&total, u32(noise != 0u));
        }";
    let gpu = Gpu::named("gl").unwrap().with_deadline(Duration::MAX);
    let start = |groups: u32| start_on(&gpu, loader(sections, shader).set("groups", groups));
    let total_after_a_tick = |simulation: &mut passgraph::Simulation| {
        simulation.step(1).unwrap();
        words(simulation, "total")[0]
    };

    // The work grows until one tick is long enough on this machine.
    let mut groups = 64;
    loop {
        let mut slow = start(groups);
        let mut idle = start(1);
        assert_eq!(total_after_a_tick(&mut idle), 64);
        let taken = thread::scope(|scope| {
            let let_it_begin = || thread::sleep(Duration::from_millis(200));
            scope.spawn(move || (let_it_begin(), drop(idle)));
            scope.spawn(move || (let_it_begin(), assert_eq!(total_after_a_tick(&mut start(2)), 128)));
            let began = Instant::now();
            assert_eq!(total_after_a_tick(&mut slow), 64 * groups);
            began.elapsed()
        });
        if taken > LONG_TICK {
            break;
        }
        groups = (f64::from(groups) * (1.2 * LONG_TICK.div_duration_f64(taken)).min(16.0)) as u32;
    }
}
