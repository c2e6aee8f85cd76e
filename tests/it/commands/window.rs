//! A real window, under Xvfb, driven by xdotool.

use std::path::PathBuf;
use std::process::Command;

use passgraph::Snapshot;

use super::process::{Outcome, Running, counter, expect, passgraph, report};
use crate::inline::Project;

pub struct Window {
    pub app: Running,
    display: String,
    /// The file in which Xvfb keeps the screen.
    screen: PathBuf,
    _server: Running,
}

impl Window {
    pub fn open(project: &Project, arguments: &str, scale: &str) -> Self {
        let server = Running::start(
            Command::new("Xvfb")
                .args("-displayfd 1 -nolisten tcp -screen 0 1600x1000x24 -fbdir".split(' '))
                .arg(project.path("")),
        );
        let display = format!(":{}", server.line());
        let mut command = passgraph(project, arguments);
        command.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY").env("WINIT_X11_SCALE_FACTOR", scale);
        // The list of recent pipelines goes here, and not among the user's own.
        command.env("XDG_STATE_HOME", project.path("state"));
        let window =
            Self { app: Running::start(&mut command), display, screen: project.path("Xvfb_screen0"), _server: server };
        window.focus();
        window
    }

    pub fn focus(&self) {
        self.xdotool("search --sync --onlyvisible --name passgraph windowfocus --sync");
    }

    pub fn xdotool(&self, commands: &str) {
        Outcome::of(Command::new("xdotool").env("DISPLAY", &self.display).args(commands.split(' '))).expect(0, "");
    }

    pub fn type_text(&self, text: &str) {
        let mut command = Command::new("xdotool");
        Outcome::of(command.env("DISPLAY", &self.display).args(["type", "--delay", "1", "--", text])).expect(0, "");
    }

    /// Waits until a pixel of the screen has this red, green and blue, to within one level.
    #[track_caller]
    pub fn shows(&self, [x, y]: [usize; 2], color: [u8; 3]) {
        let mut seen = [0; 3];
        for _ in 0..1200 {
            seen = pixel(&std::fs::read(&self.screen).unwrap(), [x, y]);
            if seen.iter().zip(color).all(|(seen, wanted)| seen.abs_diff(wanted) <= 1) {
                return;
            }
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        panic!("({x}, {y}) is {seen:?}, and not {color:?}");
    }

    /// Waits until `count` bands of this colour cross the screen's column `x`, and returns the middle row of each.
    #[track_caller]
    pub fn bands(&self, x: usize, color: [u8; 3], count: usize) -> Vec<u32> {
        let mut middles = Vec::new();
        for _ in 0..1200 {
            let file = std::fs::read(&self.screen).unwrap();
            let rows: Vec<_> = (0..1000).filter(|&y| pixel(&file, [x, y as usize]) == color).collect();
            let bands = rows.chunk_by(|above: &u32, below| above + 1 == *below);
            middles = bands.filter(|band| band.len() > 8).map(|band| band[band.len() / 2]).collect();
            if middles.len() >= count {
                return middles;
            }
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        panic!("column {x} has {color:?} only round {middles:?}");
    }

    /// Presses a key, and returns the line that answers it.
    #[track_caller]
    pub fn press(&self, key: &str, answer: &str) -> String {
        self.xdotool(&format!("key {key}"));
        self.app.says(answer).pop().unwrap()
    }

    /// Returns once the interface has been drawn with the pipeline's panels, and has seen all earlier input.
    pub fn settle(&self) {
        self.press("F8", "saved");
        self.press("F8", "saved");
    }

    /// The interface learns where the pointer is before the button goes down, as it would from a hand.
    pub fn drag(&self, from: [u32; 2], to: [u32; 2]) {
        for commands in [
            format!("mousemove {} {}", from[0], from[1]),
            "mousedown 1".into(),
            format!("mousemove {} {}", to[0], to[1]),
            "mouseup 1".into(),
        ] {
            self.xdotool(&commands);
            self.settle();
        }
    }
}

/// An XWD file ends with its pixels, which here are blue, green, red and a spare byte.
fn pixel(screen: &[u8], [x, y]: [usize; 2]) -> [u8; 3] {
    let bytes = &screen[screen.len() - 4 * (1600 * (1000 - y) - x)..];
    [bytes[2], bytes[1], bytes[0]]
}

pub fn last_number(line: &str) -> u64 {
    line.rsplit(|letter: char| !letter.is_ascii_digit()).find(|digits| !digits.is_empty()).unwrap().parse().unwrap()
}

#[test]
fn a_session_in_the_ant_farm_replays_headless() {
    let project = counter();
    expect(&project, "new farm --from ant_farm", 0, "");
    // The slider that is dragged goes first, so that its place does not depend on the palette.
    let pipeline = project.read("farm/pipeline.ron");
    let slider = pipeline.lines().find(|line| line.contains(r#""brush_radius": U32"#)).unwrap();
    project.write(
        "farm/pipeline.ron",
        pipeline.replacen(slider, "", 1).replacen(r#""Brush": {"#, &format!(r#""Brush": {{{slider}"#), 1),
    );
    let run = "run farm/pipeline.ron --set world_size=64 --set brush=rock --set brush_radius=1 --set seed_world=false";
    let window = Window::open(
        &project,
        &format!("{run} --size 800x500 --json --record session.ron --dump cells=cells.json"),
        "1",
    );
    window.app.says("running on");
    window.press("space", "paused");
    window.settle();
    window.drag([400, 300], [700, 300]);
    window.press("space", "running");
    window.xdotool("key a");
    window.drag([500, 200], [520, 200]);
    window.xdotool("key v");
    window.drag([130, SLIDER_ROW], [170, SLIDER_ROW]);

    let (shader, good) = ("farm/shaders/ant_farm/screen.wgsl", project.read("farm/shaders/ant_farm/screen.wgsl"));
    project.write(shader, format!("{good}\nfn broken("));
    window.app.says("screen.wgsl:");
    let broken_at = last_number(&window.press("space", "paused"));
    window.press("space", "running");
    project.write(shader, format!("{good}\n// Mended.\n"));
    assert!(last_number(&window.app.says("reloaded at tick").pop().unwrap()) >= broken_at, "the run did not restart");
    window.press("F12", ".png");

    let live = window.app.interrupt().expect(0, "").json().pop().unwrap();
    let session = project.read("session.ron");
    assert!(live["readback"]["stats"]["active_ants"].as_u64() > Some(4), "A picks the ant brush: {live}");
    assert!(session.contains(r#"key: "V", down: true"#) && session.contains(r#"values: {"brush_"#), "{session}");
    // The world is 64 cells over the pixels below the bars, and centred beside the controls.
    let cells: Vec<Vec<u32>> = serde_json::from_str(&project.read("cells.json")).unwrap();
    assert!(cells[35][14..53].iter().all(|cell| cell & 0xff == 3), "the stroke is rock with no gaps: {:?}", cells[35]);
    assert_eq!(report(&project, "run farm/pipeline.ron --headless --script session.ron"), live);
}

const SLIDER_ROW: u32 = 110;

#[test]
fn the_pointer_maps_to_the_world_at_any_scale() {
    let sections = r#"buffers: {"place": Buffer(readback: true)}, input: [Compute(name: "note", threads: 1, when: "buttons == 1")],
        ui: (camera: (world: (100, 50), fit: Stretch))"#;
    let shader = "var<uniform> pointer: vec2f;\nvar<storage, read_write> place: vec2f;\n@compute @workgroup_size(1) fn main() { place = pointer; }";
    for scale in [1, 2] {
        let project = Project::new(sections, shader);
        let window = Window::open(&project, "run p.ron --size 800x400 --json", &scale.to_string());
        window.app.says("running on");
        window.settle();
        window.drag([300 * scale, 200 * scale], [200 * scale, 400 * scale - 1]);
        let place = window.app.interrupt().json().pop().unwrap()["readback"]["place"].take();
        let [x, y]: [f64; 2] = serde_json::from_value(place).unwrap();
        assert!((x - 25.0).abs() < 0.1 && (y - 50.0).abs() < 0.2, "({x}, {y}) at scale {scale}");
    }
}

#[test]
fn it_opens_on_a_broken_file_and_asks_before_losing_state() {
    let project = counter();
    project.edit("s.wgsl", "count +=", "count +-=");
    let window = Window::open(&project, "run p.ron --size 640x400 --json", "1");
    window.app.says("s.wgsl:3");
    project.edit("p.ron", "buffers: {", r#"buffers: {"spare": Buffer(count: 1),"#);
    project.edit("s.wgsl", "+-=", "+=");
    window.app.says("running on");
    project.edit("p.ron", r#""spare": Buffer(count: 1),"#, "");
    window.app.says("this edit would lose state: `spare` is no longer declared");
    window.press("Return", "reloaded");
    let last = window.app.interrupt().json().pop().unwrap();
    assert!(last["hashes"]["spare"].is_null() && last["ticks"] == last["readback"]["count"]);
}

#[test]
fn it_pauses_on_the_tick_that_fails_a_check_and_rewinds_to_play_it_again() {
    let project = counter();
    project.edit("p.ron", "tick: [", r#"rate: 5000, checks: {"small": "count != 777"}, tick: ["#);
    let window = Window::open(&project, "run p.ron --size 640x400 --json", "1");
    window.app.says("check \"small\" failed in tick 776");
    window.press("F8", "saved p-777.snapshot");
    assert_eq!(Snapshot::load(project.path("p-777.snapshot")).unwrap().ticks(), 777);

    let back = last_number(&window.press("F7", "rewound to tick"));
    project.edit("s.wgsl", "+= gain", "+= 1000u * gain");
    window.app.says("reloaded");
    window.xdotool("key F10");
    window.settle();
    let last = window.app.interrupt().json().pop().unwrap();
    assert_eq!([last["ticks"].as_u64(), last["readback"]["count"].as_u64()], [Some(back + 1), Some(back + 1000)]);
}

#[test]
fn it_comes_back_from_its_last_snapshot_when_the_device_is_given_up() {
    let project = super::faults::slow_project(900);
    let window = Window::open(&project, "run p.ron --size 640x400 --json --deadline 3 --adapter llvmpipe", "1");
    let back = last_number(&window.app.says("paused, on a new device").pop().unwrap());
    window.app.says("took longer than the deadline");
    window.xdotool("key s key F10");
    window.settle();
    let last = window.app.interrupt().json().pop().unwrap();
    assert!(back > 0 && last["ticks"] == back + 1 && last["readback"]["count"] == back + 1, "{back}: {last}");
}

#[test]
fn a_later_run_loads_the_last_snapshot_and_lets_go_of_its_button() {
    let project = Project::new("", "");
    let sections =
        r#"buffers: {"held": Buffer(readback: true)}, tick: [Clear(name: "note", resource: "held", value: "buttons")]"#;
    project.write("sim/pipeline.ron", crate::inline::ron(sections));
    project.write("press.ron", "(version: 1, events: [Pointer(tick: 0, at: (0, 0), buttons: [Left])])");
    let held = report(&project, "run sim --headless --ticks 5 --script press.ron --save sim-5.snapshot");
    assert_eq!(held["readback"]["held"], 1);

    let window = Window::open(&project, "run sim --size 640x400 --json --record session.ron", "1");
    window.app.says("running on");
    window.press("space", "paused");
    window.press("F9", "loaded sim-5.snapshot");
    window.xdotool("key F10");
    window.settle();
    assert_eq!(window.app.interrupt().json().pop().unwrap()["readback"]["held"], 0);
    expect(&project, "run sim --headless --script session.ron", 0, "began at a snapshot of tick 5");
}

/// A pipeline whose `held` shows what the key `1` holds.
fn holding() -> Project {
    let sections = r#"uniforms: {"gain": U32(default: 1)}, buffers: {"held": Buffer(readback: true)},
        tick: [Clear(name: "note", resource: "held", value: "gain")], ui: (keys: {"1": Key(hold: {"gain": 100})})"#;
    Project::new(sections, "")
}

#[test]
fn a_held_key_is_released_though_shift_went_down_meanwhile() {
    let project = holding();
    let window = Window::open(&project, "run p.ron --size 640x400 --json --record session.ron", "1");
    window.app.says("running on");
    for command in ["keydown 1", "keydown shift", "keyup 1", "keyup shift", "key F10"] {
        window.xdotool(command);
        window.settle();
    }
    assert_eq!(window.app.interrupt().json().pop().unwrap()["readback"]["held"], 1);
    assert!(project.read("session.ron").contains(r#"key: "1", down: true"#));
}

#[test]
fn a_key_that_is_down_in_a_snapshot_is_released_in_the_window() {
    let project = holding();
    project.write("press.ron", r#"(version: 1, events: [Key(tick: 0, key: "1", down: true)])"#);
    assert_eq!(report(&project, "run p.ron --headless --ticks 5 --script press.ron --save s")["readback"]["held"], 100);
    let window = Window::open(&project, "run p.ron --size 640x400 --json --load s", "1");
    window.app.says("running on");
    window.xdotool("key F10");
    window.settle();
    assert_eq!(window.app.interrupt().json().pop().unwrap()["readback"]["held"], 1);
}

#[test]
fn f9_passes_over_the_snapshots_of_other_pipelines() {
    let project = counter();
    project.write("other/p.ron", project.read("p.ron"));
    project.write("other/s.wgsl", project.read("s.wgsl"));
    let other = Window::open(&project, "run other/p.ron --size 640x400", "1");
    other.app.says("running on");
    other.press("F8", "saved p-");
    other.app.interrupt();
    // These are the names that `p-big.ron` and `p-2.ron` would get.
    expect(&project, "run p.ron --headless --ticks 5 --save p-big-5.snapshot", 0, "");
    expect(&project, "run p.ron --headless --ticks 5 --save p-2-5.snapshot", 0, "");

    let window = Window::open(&project, "run p.ron --size 640x400", "1");
    window.app.says("running on");
    let answer = window.press("F9", "snapshot");
    assert!(answer.contains("no snapshot has been saved yet"), "{answer}");
}

#[test]
fn the_window_fits_the_monitor_and_sigterm_still_writes() {
    let project = counter();
    let window = Window::open(&project, "run p.ron --save last", "1.5");
    window.app.says("running on");
    let mut geometry = Command::new("xdotool");
    geometry.env("DISPLAY", &window.display).args(["search", "--name", "passgraph", "getwindowgeometry"]);
    // The monitor is 1600x1000, and the usual size would be 1920x1080.
    Outcome::of(&mut geometry).expect(0, "1440x900");
    window.app.signal("TERM");
    window.app.wait().expect(0, "");
    assert!(Snapshot::load(project.path("last")).is_ok());
}

#[test]
fn save_as_takes_pasted_text_and_replaces_no_preset_unasked() {
    let project = counter();
    project.edit("p.ron", "tick: [", r#"presets: {"loud": {"gain": 9}}, tick: ["#);
    let window = Window::open(&project, "run p.ron --size 640x400 --set gain=3", "1");
    window.app.says("running on");
    window.settle();
    window.xdotool(&format!("mousemove {} {}", SAVE_AS[0], SAVE_AS[1]));
    window.settle();
    window.xdotool("click 1");
    // While text is being typed the viewer gives no answer to wait for, so the keys are tried until they arrive.
    for _ in 0..100 {
        if project.read("p.ron").contains("loudloud") {
            break;
        }
        for command in ["key ctrl+a", "type loud", "key Return", "key ctrl+a ctrl+c", "key End ctrl+v Return"] {
            window.xdotool(command);
            std::thread::sleep(std::time::Duration::from_millis(200));
        }
    }
    let text = project.read("p.ron");
    assert!(text.contains(r#""loud": {"gain": 9}"#) && text.contains(r#""loudloud": {"gain": 3}"#), "{text}");
}

const SAVE_AS: [u32; 2] = [230, 50];

#[test]
fn a_drag_turns_the_orbit_camera_and_home_turns_it_back() {
    let sections = r#"ui: (orbit: (yaw: 0, pitch: 0)), frame: [Render(name: "sides", targets: ["screen"])]"#;
    let shader = "var<uniform> camera_position: vec3f;
        @fragment fn sides() -> @location(0) vec4f { return vec4f(vec3f(camera_position > vec3f(0.5)), 1); }";
    let project = Project::new(sections, shader);
    let window = Window::open(&project, "run p.ron --size 900x600", "1");
    window.shows([600, 400], [0, 0, 255]);
    window.drag([700, 300], [600, 400]);
    window.shows([600, 400], [255, 255, 255]);
    window.xdotool("key Home");
    window.shows([600, 400], [0, 0, 255]);
}

#[test]
fn uniforms_follow_the_window_and_a_recording_holds_its_size_keys_and_wheel() {
    let sections = r#"uniforms: {"w": U32(default: 1), "h": U32(default: 1)}, ui: (window_size: ("w", "h")),
        buffers: {"seen": Buffer(readback: true)}, tick: [Compute(name: "note", threads: 1)],
        frame: [Render(name: "show", targets: ["screen"])]"#;
    let shader = "struct U { w: u32, h: u32, wheel: f32, keys: array<vec4u, 2> }
        var<uniform> u: U;
        var<storage, read_write> seen: vec4u;
        @compute @workgroup_size(1) fn note() { seen = vec4u(u.w, u.h, u32(u.wheel > 0), seen.w | u.keys[0].y); }
        @fragment fn show() -> @location(0) vec4f { return vec4f(vec3f(vec3(seen.y > 600, seen.z > 0, seen.w > 0)), 1); }";
    let project = Project::new(sections, shader);
    let window = Window::open(&project, "run p.ron --size 900x600 --record r.ron --json", "1");
    window.xdotool("mousemove 600 400 click 4 keydown space");
    window.shows([600, 400], [0, 255, 255]);
    window.xdotool("keyup space getwindowfocus windowsize 1000 800");
    window.shows([600, 400], [255, 255, 255]);
    let last = window.app.interrupt().json().pop().unwrap();
    assert_eq!(report(&project, "run p.ron --headless --script r.ron")["readback"], last["readback"]);
}
