//! The window on the simulation's device, and on one of its own.

use super::process::{counter, report};
use super::window::{Window, last_number};
use crate::inline::Project;

const SHARES: &str = "the window shares the simulation's device";
const MOVED: &str = "the window has moved to a device of its own";
/// Both are on the picture of a 640×400 window.
const UPPER: [usize; 2] = [500, 150];
const LOWER: [usize; 2] = [500, 390];
/// The fill of the panels and windows.
const PANEL: [u8; 3] = [0x18, 0x1a, 0x1f];

/// The screen's upper half has a colour that the key T changes, and its lower half is blue. While the key S has armed
/// it, each tick has `threads` slow threads.
fn two_colors(threads: u32) -> Project {
    let sections = format!(
        r##"uniforms: {{"tint": Color(default: "#804020"), "armed": Bool(key: "S")}},
        buffers: {{"count": Buffer(readback: true)}},
        tick: [
            Compute(name: "quick", entry: "quick", threads: 1),
            Compute(name: "crawl", entry: "crawl", threads: ({threads}, 2000), when: "armed"),
        ],
        frame: [Render(name: "show", targets: ["screen"])],
        ui: (keys: {{"T": Key(set: {{"tint": "#20c060"}})}})"##
    );
    let shader = "var<storage, read_write> count: u32;
        var<uniform> tint: vec4f;
        @compute @workgroup_size(1) fn quick() { count++; }
        @compute @workgroup_size(8, 8) fn crawl(@builtin(global_invocation_id) id: vec3u) {
            var x = id.x + id.y + count;
            for (var i = 0u; i < 60000u; i++) { x = x * x + i; }
            if x == 1u { count = x; }
        }
        @fragment fn show(@location(0) uv: vec2f) -> @location(0) vec4f {
            return select(tint, vec4f(0.0, 0.0, 1.0, 1.0), uv.y > 0.5);
        }";
    Project::new(&sections, shader)
}

/// On lavapipe only, since its shaders are made to be slow.
fn open(project: &Project, flags: &str) -> Window {
    Window::open(project, &format!("run p.ron --size 640x400 --json --adapter llvmpipe {flags}"), "1")
}

#[test]
fn the_picture_is_the_same_on_either_device() {
    for flags in ["--share-device true", ""] {
        let project = two_colors(8);
        let window = open(&project, flags);
        window.shows(UPPER, [0x80, 0x40, 0x20]);
        window.shows(LOWER, [0, 0, 255]);
        window.xdotool("key t");
        window.shows(UPPER, [0x20, 0xc0, 0x60]);
        window.xdotool("search --name passgraph windowsize 900 800");
        window.shows([850, 350], [0x20, 0xc0, 0x60]);
        window.shows([850, 790], [0, 0, 255]);
        let said = window.app.interrupt().expect(0, "").stderr;
        assert_eq!(said.contains(SHARES), !flags.is_empty(), "a software adapter shares only when asked to: {said}");
    }
}

#[test]
fn the_window_leaves_a_device_whose_ticks_are_slow_and_comes_back() {
    let project = two_colors(64);
    let window = open(&project, "--share-device true");
    window.app.says(SHARES);
    window.shows(UPPER, [0x80, 0x40, 0x20]);
    window.press("s", MOVED);
    window.focus();
    window.xdotool("key t");
    window.shows(UPPER, [0x20, 0xc0, 0x60]);
    window.press("s", SHARES);
    window.shows(LOWER, [0, 0, 255]);
    let last = window.app.interrupt().expect(0, "").json().pop().unwrap();
    assert_eq!(last["ticks"], last["readback"]["count"], "the run went on through both moves");
}

#[test]
fn the_controls_answer_during_a_tick_that_hangs_on_the_shared_device() {
    let project = two_colors(20_000);
    let window = open(&project, "--share-device true --deadline 8");
    window.app.says(SHARES);
    window.shows(UPPER, [0x80, 0x40, 0x20]);
    window.press("s", MOVED);
    window.focus();
    // The inspector's panel opens over the right of the picture, while the tick is still running.
    window.xdotool("key F4");
    window.shows(LOWER, PANEL);
    let said = window.app.said_so_far();
    assert!(!said.contains("new device"), "the panel came only after the tick was given up: {said}");
    let answers = window.app.says("paused, on a new device");
    window.xdotool("key F4");
    window.shows([630, 100], [0x80, 0x40, 0x20]);
    let last = window.app.interrupt().json().pop().unwrap();
    let back = last_number(answers.last().unwrap());
    assert!(last["ticks"] == back && last["readback"]["count"] == back, "{back}: {last}");
}

#[test]
fn bench_times_the_frame_both_ways() {
    let figures = report(&counter(), "bench p.ron --ticks 1 --warmup 1 --frame 64x48");
    for way in ["shared_device_ms", "own_device_ms"] {
        assert!(figures["frame"][way].as_f64().unwrap() > 0.0, "{figures}");
    }
}
