//! `--deadline`: what it blames, and what it lets pass. These run only on software adapters.

use std::process::Command;
use std::time::{Duration, Instant};

use super::process::{Outcome, Running, passgraph};
use crate::inline::Project;

const BACKENDS: [&str; 2] = ["vulkan", "gl"];

/// Quick ticks, and then from tick `first` to `last` a pass of `groups` slow workgroups. Only the GPU knows when.
fn heavy_between(first: u32, last: u32) -> Project {
    let sections = r#"uniforms: {"groups": U32(default: 1)}, buffers: {"counts": Buffer(), "noise": Buffer(readback: true)},
        tick: [Compute(name: "decide", threads: 1), Compute(name: "crawl", indirect: "counts")]"#;
    let shader = format!(
        "var<uniform> tick: u32;\nvar<uniform> groups: u32;
        var<storage, read_write> counts: vec3u;\nvar<storage, read_write> noise: u32;
        @compute @workgroup_size(1) fn decide() {{
            counts = vec3u(select(0u, groups, tick >= {first}u && tick <= {last}u), 100u, 1u);
        }}
        @compute @workgroup_size(64) fn crawl(@builtin(global_invocation_id) id: vec3u) {{
            var x = id.x + id.y + noise;
            for (var i = 0u; i < 30000u; i++) {{ x = x * x + i; }}
            if x == 1u {{ noise = x; }}
        }}"
    );
    Project::new(sections, &shader)
}

fn run(project: &Project, backend: &str, arguments: &str) -> Command {
    let mut command = passgraph(project, &format!("run p.ron --headless --adapter llvmpipe {arguments}"));
    command.env("WGPU_BACKEND", backend);
    command
}

#[test]
fn the_tick_that_overruns_is_the_one_blamed() {
    let project = heavy_between(700, 700);
    for backend in BACKENDS {
        Outcome::of(&mut run(&project, backend, "--ticks 5000 --deadline 2 --set groups=60000"))
            .expect(3, "tick 700 took longer than the deadline of 2 s");
    }
}

#[test]
fn slow_ticks_after_quick_ones_each_have_the_whole_deadline() {
    const DEADLINE: Duration = Duration::from_secs(2);
    for backend in BACKENDS {
        // The slow ticks grow in number until together they pass the deadline on this machine.
        for slow_ticks in (0..).map(|step| 50 << (2 * step)) {
            let project = heavy_between(700, 700 + slow_ticks);
            let started = Instant::now();
            Outcome::of(&mut run(&project, backend, &format!("--ticks {} --deadline 2", 800 + slow_ticks)))
                .expect(0, "");
            if started.elapsed() > 2 * DEADLINE {
                break;
            }
        }
    }
}

#[test]
fn a_run_that_is_stopped_for_longer_than_the_deadline_goes_on() {
    let project = heavy_between(0, u32::MAX);
    for backend in BACKENDS {
        let running = Running::start(&mut run(&project, backend, "--ticks 100000000 --deadline 2 --json --every 5"));
        running.line();
        // The run is nearly always waiting for the GPU by then.
        std::thread::sleep(Duration::from_millis(30));
        running.signal("STOP");
        std::thread::sleep(Duration::from_millis(2500));
        running.signal("CONT");
        running.line();
        running.interrupt().expect(0, "");
    }
}
