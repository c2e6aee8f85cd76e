//! `--watch`, through every way of saving and every kind of file.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::Value;

use super::process::{Outcome, Running, passgraph};
use crate::inline::Project;

const SECTIONS: &str = r#"
    tables: {"rows": Table(files: ["rows.ron", "more/"], fields: {"worth": U32()})},
    textures: {"image": Texture(format: Rgba8Uint, file: "image.png")},
    buffers: {"state": Buffer(readback: true)},
    tick: [Compute(name: "count", threads: 1), Include(name: "part", file: "part.ron", bind: {"state": "state"})]"#;

const SHADER: &str = "#import \"lib/value.wgsl\"
    struct State { ticks: u32, value: u32, worth: u32, red: u32, part: u32 }
    struct Row { worth: u32 }
    var<storage, read_write> state: State;
    var<storage> rows: array<Row>;
    var image: texture_2d<u32>;
    @compute @workgroup_size(1) fn main() {
        state = State(state.ticks + 1u, VALUE, rows[0].worth + rows[1].worth, textureLoad(image, vec2u(), 0).r, 0u);
    }";

const VALUE_FILE: &str = "lib/value.wgsl";

fn value(value: u32) -> String {
    format!("const VALUE = {value}u;\n")
}

fn project() -> Project {
    let project = Project::new(SECTIONS, SHADER);
    project.write(VALUE_FILE, value(0));
    project.write("rows.ron", r#"[(name: "a", worth: 1)]"#);
    project.write("part.ron", r#"(version: 1, tick: [Clear(name: "mark", resource: "state.part", value: 1)])"#);
    image::RgbaImage::new(1, 1).save(project.path("image.png")).unwrap();
    project
}

fn watch(project: &Project) -> Running {
    Running::start(&mut passgraph(project, "run p.ron --headless --watch --rate 100 --json --every 1"))
}

/// Waits for a field to have a value, and checks that the count of ticks in the state has never been lost.
#[track_caller]
fn carries_on_with(running: &Running, field: &str, expected: u32) {
    let report: Value = running.reports(|it| it["readback"]["state"][field] == expected);
    assert_eq!(report["readback"]["state"]["ticks"], report["ticks"]);
}

#[test]
fn every_way_of_saving_works_again_and_again() {
    let project = project();
    let running = watch(&project);
    let path = project.path(VALUE_FILE);
    let git = |arguments: &str| {
        let identity = "-c user.name=test -c user.email=test@example.invalid".split(' ');
        Outcome::of(Command::new("git").current_dir(project.path("")).args(identity).args(arguments.split(' ')))
            .expect(0, "");
    };
    git("init -q");
    let saves: [&dyn Fn(u32); 8] = [
        &|it| project.write(VALUE_FILE, value(it)),
        &|it| {
            project.write("lib/.value.tmp", value(it));
            fs::rename(project.path("lib/.value.tmp"), &path).unwrap();
        },
        &|it| {
            fs::remove_file(&path).unwrap();
            running.says("there is no such file");
            project.write(VALUE_FILE, value(it));
        },
        &|it| {
            project.write(VALUE_FILE, &value(it)[..9]);
            running.says("the last good pipeline is still running");
            project.write(VALUE_FILE, value(it));
        },
        &|it| {
            for number in (it + 1000..it + 1050).chain([it]) {
                project.write(VALUE_FILE, value(number));
            }
        },
        &|it| {
            project.write(VALUE_FILE, value(it));
            git("add -A");
            git("commit -qm save");
            project.write(VALUE_FILE, value(it + 1000));
            carries_on_with(&running, "value", it + 1000);
            git("checkout -q .");
        },
        &|it| {
            fs::remove_dir_all(project.path("lib")).unwrap();
            project.write(VALUE_FILE, value(it));
        },
        // The next round saves through this link.
        &|it| {
            project.write(&format!("elsewhere{it}/value.wgsl"), value(it));
            fs::remove_dir_all(project.path("lib")).unwrap();
            symlink(format!("elsewhere{it}"), project.path("lib")).unwrap();
        },
    ];
    carries_on_with(&running, "value", 0);
    for (save, number) in saves.iter().cycle().zip(1..=24) {
        save(number);
        carries_on_with(&running, "value", number);
    }
}

#[test]
fn every_kind_of_file_reloads() {
    let project = project();
    let running = watch(&project);
    carries_on_with(&running, "worth", 1);
    project.edit("rows.ron", "worth: 1", "worth: 2");
    carries_on_with(&running, "worth", 2);
    project.write("more/b.ron", r#"[(name: "b", worth: 30)]"#);
    carries_on_with(&running, "worth", 32);
    image::RgbaImage::from_pixel(2, 2, image::Rgba([9; 4])).save(project.path("image.png")).unwrap();
    carries_on_with(&running, "red", 9);
    project.edit("part.ron", "value: 1", "value: 2");
    carries_on_with(&running, "part", 2);
    project.edit("s.wgsl", "lib/value.wgsl", "new/value.wgsl");
    running.says("cannot read");
    project.write("new/value.wgsl", value(5));
    carries_on_with(&running, "value", 5);

    project.edit("p.ron", "threads: 1)", r#"threads: 1, after: ["part"])"#);
    carries_on_with(&running, "part", 0);
    project.edit("p.ron", "buffers: {", r#"init: [Clear(name: "fill", resource: "extra", value: 7)], buffers: {"extra": Buffer(count: 2, readback: true),"#);
    running.reports(|it| it["readback"]["extra"] == serde_json::json!([7, 7]));
    project.edit("p.ron", "count: 2", "count: 1");
    running.says("state is lost: `extra` shrinks from 2 to 1");
    let reordered = project.read("s.wgsl").replace("ticks: u32, value: u32", "value: u32, ticks: u32");
    project.write("s.wgsl", reordered.replace("state.ticks + 1u, VALUE", "VALUE + 1u, state.ticks + 1u"));
    carries_on_with(&running, "value", 6);
}

#[test]
fn only_what_changed_is_rebuilt() {
    let project = project();
    let running = watch(&project);
    running.line();
    project.write(VALUE_FILE, value(0));
    let now = running.reports(|_| true)["ticks"].as_u64().unwrap();
    running.reports(|it| it["ticks"].as_u64() > Some(now + 100));
    project.write(VALUE_FILE, format!("// A comment.\nfn unused() {{}}\n{}", value(0)));
    let heard = running.says("reloaded").pop().unwrap();
    let tick: u64 = heard.split(' ').nth(3).unwrap().parse().unwrap();
    assert!(tick > now + 100 && heard.ends_with("pipelines compiled: 0"), "the same bytes do nothing: {heard:?}");
    project.write(VALUE_FILE, value(1));
    assert!(running.says("reloaded").pop().unwrap().ends_with("pipelines compiled: 1"));
}

#[test]
fn starting_on_a_broken_file_waits() {
    let project = project();
    project.write(VALUE_FILE, "const");
    let running = watch(&project);
    running.says("waiting for the files to be mended");
    project.write(VALUE_FILE, value(3));
    carries_on_with(&running, "value", 3);
}

#[test]
fn many_reloads_leave_memory_flat() {
    let project = project();
    let running = watch(&project);
    let resident_kib_after = |values: std::ops::Range<u32>| {
        for number in values {
            // Few different shaders, since the driver keeps a little of each. `running::memory` covers new ones.
            project.write(VALUE_FILE, value(number % 50));
            carries_on_with(&running, "value", number % 50);
        }
        let status = fs::read_to_string(format!("/proc/{}/status", running.child.id())).unwrap();
        status.split("VmRSS:").nth(1).unwrap().split_whitespace().next().unwrap().parse::<u64>().unwrap()
    };
    let before = resident_kib_after(0..150);
    let after = resident_kib_after(150..150 + crate::support::quick_or_long(200, 1000));
    println!("resident: {before} KiB, then {after} KiB");
    assert!(after < before + 4096, "{before} KiB grew to {after} KiB");
}
