//! Interruptions, full disks, closed pipes, slow shaders and running out of memory.

use std::io::Read;
use std::process::{Command, Stdio};

use passgraph::Snapshot;

use super::process::{BINARY, Outcome, Running, counter, expect, passgraph};
use crate::inline::Project;

/// `passgraph` after some shell commands.
pub fn limited(project: &Project, set_up: &str, arguments: &str) -> Command {
    let mut command = Command::new("sh");
    command.current_dir(project.path("")).args(["-c", &format!("{set_up}; exec \"$0\" {arguments}"), BINARY]);
    command
}

#[test]
fn ctrl_c_still_writes_what_was_asked_for() {
    let project = counter();
    let running = Running::start(&mut passgraph(
        &project,
        "run p.ron --headless --ticks 100000000000 --json --every 50 --save last",
    ));
    running.line();
    let last = running.interrupt().expect(0, "").json().pop();
    let saved = Snapshot::load(project.path("last")).unwrap().ticks();
    // If it stopped at the report that was already read, there is no further line.
    assert_eq!(
        last.map_or([50; 2].map(Some), |it| [it["ticks"].as_u64(), it["readback"]["count"].as_u64()]),
        [Some(saved); 2]
    );
}

#[test]
fn an_unwritable_output_is_found_before_the_run() {
    let project = counter();
    project.write("folder.png/file", "");
    for output in
        ["--save no/such", "--dump count=no/such.npy", "--screenshot folder.png", "--trace p.ron/x", "--record no/such"]
    {
        expect(
            &project,
            &format!("run p.ron --headless --ticks 100000000000 {output}"),
            2,
            output.rsplit([' ', '=']).next().unwrap(),
        );
    }
}

#[test]
fn a_full_disk_or_a_kill_leaves_the_previous_file_whole() {
    let shader = "#import \"passgraph/hash.wgsl\"\nvar<storage, read_write> noise: array<u32>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { noise[id.x] = hash(id.x + noise[id.x]); }";
    let project = Project::new(
        r#"buffers: {"noise": Buffer(count: 1048576)}, tick: [Compute(name: "stir", over: "noise")]"#,
        shader,
    );
    expect(&project, "run p.ron --headless --ticks 1 --save state", 0, "");
    // Past this size, a write kills the process, or fails if that signal is ignored.
    let again = "run p.ron --headless --ticks 2 --save state";
    Outcome::of(&mut limited(&project, "ulimit -f 4096; trap '' XFSZ", again)).expect(2, "state: File too large");
    assert_eq!(Outcome::of(&mut limited(&project, "ulimit -f 4096; ulimit -c 0", again)).code, None);
    assert_eq!(Snapshot::load(project.path("state")).unwrap().ticks(), 1);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let project = counter();
    let mut command = passgraph(&project, "run p.ron --headless --ticks 100000000000 --json --every 1 --save last");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""));
    assert!(Snapshot::load(project.path("last")).unwrap().ticks() > 0);
}

/// A pass that would take hours on a software adapter, from the tick `from` on. It is finite all the same.
pub fn slow_project(from: u32) -> Project {
    let sections = format!(
        r#"uniforms: {{"armed": Bool(default: true, key: "S")}}, buffers: {{"count": Buffer(readback: true)}}, tick: [
            Compute(name: "quick", entry: "quick", threads: 1),
            Compute(name: "crawl", entry: "crawl", threads: (2000, 2000), when: "armed && tick >= {from}"),
        ]"#
    );
    let shader = "var<storage, read_write> count: u32;
        @compute @workgroup_size(1) fn quick() { count++; }
        @compute @workgroup_size(8, 8) fn crawl(@builtin(global_invocation_id) id: vec3u) {
            var x = id.x + id.y + count;
            for (var i = 0u; i < 60000u; i++) { x = x * x + i; }
            if x == 1u { count = x; }
        }";
    Project::new(&sections, shader)
}

#[test]
fn work_past_the_deadline_exits_3_and_names_the_pass() {
    // Only ever on a software adapter.
    for backend in ["vulkan", "gl"] {
        let project = slow_project(0);
        let arguments = "run p.ron --headless --ticks 1 --deadline 3 --adapter llvmpipe";
        let says = "pass \"crawl\" in tick 0 took longer than the deadline of 3 s";
        Outcome::of(passgraph(&project, arguments).env("WGPU_BACKEND", backend)).expect(3, says);
    }
}

#[test]
fn running_out_of_memory_in_a_reload_keeps_the_old_pipeline() {
    let project = counter();
    let arguments = "run p.ron --headless --watch --rate 50 --json --every 1 --adapter llvmpipe";
    let running = Running::start(&mut limited(
        &project,
        "ulimit -v 4000000; export MALLOC_ARENA_MAX=2 LP_NUM_THREADS=2",
        arguments,
    ));
    running.line();
    let huge: String =
        (0..40).map(|at| format!(r#""t{at}": Texture(format: R32Float, size: (8192, 8192)),"#)).collect();
    project.edit("p.ron", "tick: [", &format!("textures: {{{huge}}}, tick: ["));
    running.says("out of GPU memory");
    running.says("the last good pipeline is still running");
    project.edit("p.ron", &huge, "");
    running.says("reloaded");
    running.reports(|it| it["ticks"] == it["readback"]["count"]);
    running.interrupt().expect(0, "");
}
