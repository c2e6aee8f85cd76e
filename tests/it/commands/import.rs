//! `passgraph import`, on programs that are written here in the dialect of compute.toys.

use serde_json::{Value, json};

use super::process::expect;
use crate::inline::Project;

const TOY: &str = r#"#define CELLS 4
#define DOUBLED 2u * // not a number, so it is written out
#calcdefine COLUMNS SCREEN_WIDTH / 2
#include "me/helpers"
#storage log array<f32>
#storage grid array<uint, COLUMNS>
#dispatch_once begin
#workgroup_count begin 1 1 1
@compute @workgroup_size(1)
fn begin() { log[0] += 1; }

#dispatch_count count CELLS
#workgroup_count count 1/9 1 1
@compute @workgroup_size(1)
fn count() {
    passStore(1, int2(0), passLoad(1, int2(0), 0) + float(DOUBLED dispatch.id));
    grid[COLUMNS - 1] = time.frame;
}

@compute @workgroup_size(4, 4)
fn main_image(@builtin(global_invocation_id) id: uint3) {
    textureStore(screen, id.xy, float4(custom.time, 0, CELLS.0, 1));
    if any(id.xy != uint2(0)) { return; }
#ifdef NOTHING
    not WGSL at all
#else
    log[1] = passLoad(1, int2(0), 0).x;
#endif
    log[2] = tripled(custom.time);
    log[3] = float(mouse.pos.x) + 100 * float(mouse.click) + 1000 * float(mouse.start.y);
    log[4] = mouse.zoom;
    log[5] = float(keyDown(32)) + 2 * float(keyDown(65)) + 4 * float(keyDown(37));
    log[6] = time.elapsed / time.delta;
    log[7] = SCREEN_WIDTH. + textureSampleLevel(channel0, trilinear, float2(0.5), 9).g;
    log[8] = float(arrayLength(&log));
}
"#;

fn toy() -> Project {
    let project = Project::new("", "");
    let body = json!({
        "uniforms": [{"name": "time", "value": 0.5}, {"name": "unused", "value": 0}],
        "textures": [{"img": "/textures/green.png"}, {"img": "/textures/blank.png"}],
    });
    project.write("toy.wgsl", TOY);
    project.write("toy.json", json!({"name": "A \"toy\"\n)", "body": body}).to_string());
    project.write("include/me/helpers.wgsl", "fn tripled(x: float) -> float { return 3 * x; }");
    std::fs::create_dir(project.path("textures")).unwrap();
    image::RgbImage::from_pixel(4, 4, image::Rgb([0, 255, 0])).save(project.path("textures/green.png")).unwrap();
    project
}

/// The first numbers of `log` after three frames, in a buffer that is made small enough to dump.
fn logged(project: &Project, arguments: &str) -> Vec<f64> {
    expect(project, &format!("run out --headless --ticks 3 --size 16x8 --dump log=log.json {arguments}"), 0, "");
    let log: Vec<Value> = serde_json::from_str(&project.read("log.json")).unwrap();
    log[..9].iter().map(|number| (number.as_f64().unwrap() * 1e4).round() / 1e4).collect()
}

#[test]
fn a_program_runs_as_on_the_site_with_its_sliders_pointer_keys_and_pictures() {
    let project = toy();
    expect(&project, "import toy.wgsl out", 0, "passgraph run");
    assert_eq!(expect(&project, "check out", 0, "ok").stderr, "");
    project.edit("out/pipeline.ron", "128 * 1024 * 1024", "66");
    assert_eq!(logged(&project, ""), [1.0, 36.0, 1.5, 8.0, 1.0, 0.0, 2.0, 17.0, 16.0]);

    let events = r#"Pointer(tick: 0, at: (1, 2), buttons: [Left]), Pointer(tick: 0, at: (5.5, 3), buttons: [Left]),
        Pointer(tick: 1, at: (9, 9)), Wheel(tick: 1, steps: 2), Key(tick: 1, key: "A"),
        Key(tick: 1, key: "Space", down: true), Key(tick: 1, key: "Left", down: true)"#;
    project.write("inputs.ron", format!("Script(version: 1, events: [{events}])"));
    let played = logged(&project, "--script inputs.ron --set time_=1 --record again.ron");
    assert_eq!(played[2..6], [3.0, 2005.0, 1.1025, 5.0]);
    expect(&project, "run out --headless --script again.ron --dump log=again.json", 0, "");
    assert_eq!(project.read("again.json"), project.read("log.json"), "the recording holds the size too");
}

#[test]
fn the_shader_keeps_its_lines_and_an_error_names_its_own() {
    let project = toy();
    project.edit("toy.wgsl", "log[4] = mouse.zoom", "log[4] = mouse.zom");
    let line = TOY.lines().position(|line| line.contains("mouse.zoom")).unwrap() + 1;
    expect(&project, "import toy.wgsl out", 2, &format!("main.wgsl:{line}:"));
    assert!(project.read("out/main.wgsl").starts_with("const CELLS = 4;\n// #define DOUBLED"));
    project.edit("out/main.wgsl", "mouse.zom", "mouse.zoom");
    expect(&project, "check out", 0, "ok");
}

#[test]
fn it_says_what_it_needs_and_where_to_put_it() {
    let project = toy();
    std::fs::rename(project.path("textures"), project.path("elsewhere")).unwrap();
    expect(&project, "import toy.wgsl out", 2, "textures/green.png\"; save that as out/textures/green.png");
    std::fs::rename(project.path("elsewhere"), project.path("out/textures")).unwrap();
    expect(&project, "check out", 0, "ok");
    expect(&project, "import toy.wgsl out", 2, "`out` is not empty");

    std::fs::remove_dir_all(project.path("include")).unwrap();
    expect(&project, "import toy.wgsl other", 2, "save it as `include/me/helpers.wgsl`");
    assert!(!project.path("other").exists());
}

#[test]
fn a_bad_directive_is_refused_at_its_line() {
    let doubling: String = (1..40).map(|n| format!("#define A{n} A{0}+A{0}\n", n - 1)).collect();
    for (text, says) in [
        ("\n#pragma once", "toy.wgsl:2:"),
        ("#include \"../toy\"", "is not the name of an include"),
        ("#endif", "has no `#if`"),
        ("#define N 1\n#define N 2", "`N` is defined already"),
        ("#workgroup_count main x 1 1", "does not start with a whole number"),
        ("#calcdefine N 1/0", "cannot work out `1 / 0`"),
        (&doubling, "over the limit of 16 MiB"),
        ("fn main() {}", "there is nothing to run"),
    ] {
        let project = toy();
        project.write("toy.wgsl", text);
        expect(&project, "import toy.wgsl out", 2, says);
    }
}

#[test]
fn a_program_reads_the_same_however_it_was_saved() {
    let project = toy();
    expect(&project, "import toy.wgsl clean", 0, "");
    project.write("toy.wgsl", format!("\u{feff}{}", TOY.replace('\n', "\r\n")));
    expect(&project, "import toy.wgsl windows", 0, "");
    assert_eq!(project.read("windows/main.wgsl"), project.read("clean/main.wgsl"));
}
