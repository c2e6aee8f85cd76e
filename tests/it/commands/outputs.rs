//! No output destroys a file, and no flag is accepted without effect.

use std::os::unix::fs::symlink;

use super::faults::limited;
use super::process::{Outcome, counter, expect};
use crate::inline::Project;

const RUN: &str = "run p.ron --headless --ticks 2";

/// A pipeline that reads a file of each kind.
fn reader() -> Project {
    let sections = r#"buffers: {"count": Buffer(readback: true)}, textures: {"picture": Texture(file: "in.png")},
        tables: {"kinds": Table(files: ["rows/"])},
        tick: [Compute(name: "add", threads: 1), Include(name: "part", file: "part.ron")]"#;
    let shader = "#import \"lib.wgsl\"\nvar<storage, read_write> count: u32;\n@compute @workgroup_size(1) fn add() { count += ONE; }";
    let project = Project::new(sections, shader);
    project.write("lib.wgsl", "const ONE = 1u;");
    project.write(
        "part.ron",
        r#"Pipeline(version: 1, buffers: {"b": Buffer(count: 1)}, tick: [Clear(name: "wipe", resource: "b")])"#,
    );
    project.write("rows/a.ron", r#"[(name: "a")]"#);
    project.write("script.ron", "Script(version: 1)");
    image::RgbaImage::new(2, 2).save(project.path("in.png")).unwrap();
    project
}

#[test]
fn no_output_replaces_a_file_that_the_run_reads() {
    let project = reader();
    expect(&project, &format!("{RUN} --save state --dump picture=f000002.png"), 0, "");
    symlink("p.ron", project.path("link")).unwrap();
    symlink(".", project.path("here")).unwrap();
    std::fs::hard_link(project.path("s.wgsl"), project.path("twin")).unwrap();
    let absolute = format!("--record {}", project.path("p.ron").display());
    for (flags, input) in [
        ("--record ./p.ron", "p.ron"),
        (&absolute, "p.ron"),
        ("--save link", "p.ron"),
        ("--trace here/rows/../p.ron", "p.ron"),
        ("--series twin", "s.wgsl"),
        ("--trace lib.wgsl", "lib.wgsl"),
        ("--record part.ron", "part.ron"),
        ("--record rows/a.ron", "rows/a.ron"),
        ("--screenshot in.png", "in.png"),
        ("--script script.ron --record script.ron", "script.ron"),
        ("--load state --trace state", "state"),
        ("--file picture=f000002.png --dump picture=./f000002.png", "f000002.png"),
        ("--file picture=f000002.png --screenshot f{tick}.png", "f000002.png"),
    ] {
        let before = std::fs::read(project.path(input)).unwrap();
        expect(&project, &format!("{RUN} {flags}"), 2, "which this run reads");
        assert_eq!(std::fs::read(project.path(input)).unwrap(), before, "{flags}");
    }
    expect(&project, "bench p.ron --ticks 1 --chrome-trace ./s.wgsl", 2, "which this run reads");
    expect(&project, &format!("{RUN} --record rows/new.ron"), 2, "would be read as rows");

    expect(&project, &format!("{RUN} --load state --save ./state"), 0, "");
    assert_eq!(passgraph::Snapshot::load(project.path("state")).unwrap().ticks(), 4);
    expect(&project, "run p.ron --headless --ticks 1 --file picture=f000002.png --screenshot f{tick}.png", 0, "");
}

#[test]
fn no_output_replaces_another() {
    let project = reader();
    symlink("later", project.path("dangling")).unwrap();
    for flags in [
        "--save out --trace ./out",
        "--save later --series dangling",
        "--screenshot x.png --dump picture=rows/../x.png",
        "--screenshot x{tick}.png --dump picture=./x{tick}.png",
        "--screenshot x000001.png --dump picture=x{tick}.png --every 1",
    ] {
        expect(&project, &format!("{RUN} {flags}"), 2, "is named twice");
    }
    Outcome::of(&mut limited(&project, "true", &format!("{RUN} --json --save out >out"))).expect(2, "would be mixed");
    expect(&project, &format!("{RUN} --save /dev/null --trace /dev/null"), 0, "");
}

#[test]
fn a_dash_is_standard_output() {
    let project = counter();
    assert_eq!(expect(&project, &format!("{RUN} --series -"), 0, "").stdout, "ticks,count\n0,0\n1,1\n2,2\n");
    assert_eq!(expect(&project, &format!("{RUN} --trace -"), 0, "").json().len(), 3);
    assert!(expect(&project, &format!("{RUN} --record -"), 0, "").stdout.starts_with("Script("));
    expect(&project, &format!("{RUN} --series - --json"), 2, "would be mixed");
    for flag in ["--save -", "--screenshot -", "--video -", "--dump count=-"] {
        expect(&project, &format!("{RUN} {flag}"), 2, "needs a file name");
    }
    assert!(!project.path("-").exists());
}

#[test]
fn a_flag_or_event_with_no_effect_is_warned_of() {
    let project = counter();
    project
        .write("late.ron", r#"(version: 1, ticks: 3, events: [Set(tick: 1, values: {}), Set(tick: 9, values: {})])"#);
    expect(&project, &format!("{RUN} --save two"), 0, "");
    for (flags, says) in [
        ("--every 1", "--every has no effect"),
        ("--size 9x9", "--size has no effect"),
        ("--series s{tick}.csv", "one file for the whole run"),
        ("--set gain=2 --set gain=3", "gives `gain` twice"),
        ("--script late.ron", "ends at tick 3, before its event at tick 9"),
        ("--script late.ron --load two", "events before tick 2, where the snapshot is, are not played"),
    ] {
        expect(&project, &format!("{RUN} {flags}"), 0, says);
    }
}
