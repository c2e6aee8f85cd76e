use passgraph::{Launch, Script, Simulation};

use crate::commands::process::expect;
use crate::inline::{Project, loader, run};
use crate::support::gpu;

/// Writes where the camera is, and where the point (1, 0, 0) of a model lands on the screen.
const PROBE: &str = "
    struct U { camera_position: vec3f, mvp: mat4x4f }
    var<uniform> u: U;
    var<storage, read_write> seen: array<vec4f, 2>;
    @compute @workgroup_size(1) fn probe() {
        let clip = u.mvp * vec4f(1, 0, 0, 1);
        seen = array(vec4f(u.camera_position, 0), clip / clip.w);
    }";

fn probe(orbit: &str, matrix: &str) -> String {
    format!(
        r#"buffers: {{"seen": Buffer()}}, ui: (orbit: ({orbit})),
        frame: [Compute(name: "probe", threads: 1, set: {{"u.mvp": "{matrix}"}})]"#
    )
}

fn seen(simulation: &mut Simulation, screen: [u32; 2]) -> Vec<f32> {
    simulation.screenshot(screen).unwrap();
    simulation.read::<f32>("seen").unwrap().iter().map(|number| (number * 1000.0).round() / 1000.0).collect()
}

#[test]
fn the_matrices_are_those_of_a_pinhole_camera() {
    let orbit = "yaw: 0, pitch: 0, distance: 4, fov: 90, near: 1, far: 5";
    let mut simulation = run(&probe(orbit, "view_projection"), PROBE, 0);
    assert_eq!(seen(&mut simulation, [200, 100])[..7], [0.0, 0.0, 4.0, 0.0, 0.125, 0.0, 0.938]);
    assert_eq!(seen(&mut simulation, [100, 200])[4], 0.25, "the angle spans the shorter side");

    let product = "projection_matrix * view_matrix * translate(0, 0, 2) * rotate_z(pi / 2) * scale(0.5)";
    assert_eq!(seen(&mut run(&probe(orbit, product), PROBE, 0), [100, 100])[4..6], [0.0, 0.25]);
    let z_up = probe("yaw: 0, pitch: 30, distance: 2, up: Z", "inverse_view_projection * view_projection");
    assert_eq!(seen(&mut run(&z_up, PROBE, 0), [100, 100])[..7], [0.0, -1.732, 1.0, 0.0, 1.0, 0.0, 0.0]);
}

#[test]
fn a_script_places_the_camera_and_a_snapshot_keeps_that() {
    let loader = loader(&probe("yaw: 0, pitch: 0, distance: 4", "view_projection"), PROBE);
    let script = "Script(version: 1, events: [Camera(tick: 1, yaw: 90), Camera(tick: 2, target: (0, 1, 0))])";
    let script = Script::parse(&Script::parse(script).unwrap().to_string()).unwrap();
    let mut driver = Launch::new(loader.clone()).script(script).start(gpu()).unwrap();
    driver.step(3).unwrap();
    let saved = driver.simulation().snapshot().unwrap();
    let mut resumed = Launch::new(loader).snapshot(saved).start(gpu()).unwrap();
    assert_eq!(seen(resumed.simulation(), [8, 8])[..3], [4.0, 1.0, 0.0]);
}

#[test]
fn flags_place_the_camera() {
    let project = Project::new(&probe("pitch: 0", "view_projection"), PROBE);
    let run = "run p.ron --headless --ticks 0 --screenshot s.png";
    expect(
        &project,
        &format!("{run} --camera yaw=0 --camera distance=7 --camera target=1,2,3 --dump seen=seen.json"),
        0,
        "",
    );
    let seen: serde_json::Value = serde_json::from_str(&project.read("seen.json")).unwrap();
    assert_eq!(seen[0], serde_json::json!([1.0, 2.0, 10.0, 0.0]));
    expect(&project, &format!("{run} --camera distance=-1"), 2, "must be above zero");
    expect(
        &project,
        "run life --headless --ticks 0 --camera yaw=1",
        2,
        "nothing in the pipeline follows an orbit camera",
    );
}

#[test]
fn the_default_view_of_a_volume_is_seen_through_the_camera() {
    let sections =
        r#"buffers: {"smoke": Buffer(count: (8, 8, 8), of: "f32")}, init: [Map(name: "puff", over: "smoke")]"#;
    let shader = "fn puff(p: vec3i) -> f32 { return f32(p.x < 3 && p.y < 3); }";
    for (yaw, lit_half) in [(0, 0), (180, 1)] {
        let mut simulation = run(&format!("{sections}, ui: (orbit: (yaw: {yaw}, pitch: 0))"), shader, 0);
        let picture = simulation.screenshot([400, 400]).unwrap();
        let is_yellow = |x: usize, y: usize| picture[4 * (400 * y + x)] > 200;
        assert_eq!([is_yellow(140, 140), is_yellow(260, 140)], [lit_half == 0, lit_half == 1], "yaw {yaw}");
        assert!(!is_yellow(140, 260) && !is_yellow(260, 260), "the first row is at the top");
    }
}

#[test]
fn a_name_of_the_pipelines_own_wins_over_a_builtin_that_gives_way() {
    let sections = r#"buffers: {"wheel": Buffer(readback: true)}, tick: [Compute(name: "turn", threads: 1)],
        checks: {"turns": "wheel == 2 * tick"}"#;
    let shader = "var<storage, read_write> wheel: u32;\n@compute @workgroup_size(1) fn turn() { wheel += 2; }";
    assert_eq!(run(sections, shader, 3).value("wheel").unwrap(), 6.0);
}
