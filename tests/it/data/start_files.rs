//! Start files against `init`, reloads and snapshots.

use super::{assert_refused, loader, python};
use crate::commands::process::{expect, report};
use crate::inline::{Project, start_on, words};
use crate::support::gpu;

const SHADER: &str = "struct Item { n: u32, id: u32 }
    var<storage, read_write> items: array<Item>;
    var<storage, read_write> total: u32;
    @compute @workgroup_size(1) fn seed(@builtin(global_invocation_id) id: vec3u) { items[id.x] = Item(5, 70 + id.x); }
    @compute @workgroup_size(1) fn double(@builtin(global_invocation_id) id: vec3u) { items[id.x].n *= 2u; }
    @compute @workgroup_size(1) fn sum() { total = items[0].n + items[1].n; }";

const SEED: &str = r#"Compute(name: "seed", over: "items")"#;
const DOUBLE: &str = r#"Compute(name: "double", over: "items")"#;
const SUM: &str = r#"Compute(name: "sum", threads: 1)"#;
const CLEAR: &str = r#"Clear(name: "wipe", resource: "items")"#;

/// `all.npy` has both fields of `items`, and `some.npy` only `n`.
fn project(file: &str, stages: &str) -> Project {
    let sections = format!(
        r#"uniforms: {{"on": Bool()}}, buffers: {{"items": Buffer(count: 2, {file}), "total": Buffer()}}, {stages}"#
    );
    let project = Project::new(&sections, SHADER);
    python(
        &project,
        "items = np.array([(100, 1), (200, 2)], [('n', 'u4'), ('id', 'u4')])
np.save('all', items); np.save('some', items[['n']])",
    );
    project
}

/// The warnings that name a start file.
fn warnings(loader: passgraph::Loader) -> String {
    let pipeline = loader.load().unwrap();
    pipeline.warnings().iter().map(|warning| &*warning.message).filter(|message| message.contains(".npy")).collect()
}

#[test]
fn a_given_file_wins_over_init_and_later_passes_see_it() {
    let project = project("", &format!(r#"init: [{CLEAR}, Loop(name: "twice", max: 2, passes: [{SEED}]), {SUM}]"#));
    for (file, items) in [("all.npy", [100, 1, 200, 2]), ("some.npy", [100, 70, 200, 71])] {
        let given = loader(&project).data("items", project.path(file));
        assert_eq!(warnings(given.clone()), "");
        let mut simulation = start_on(gpu(), given);
        for _ in 0..2 {
            assert_eq!(words(&mut simulation, "items"), items);
            assert_eq!(words(&mut simulation, "total"), [300]);
            simulation.reset(1).unwrap();
        }
    }
    let arguments = "run p.ron --headless --ticks 0 --file items=all.npy";
    assert_eq!(report(&project, &format!("{arguments} --trace t")), report(&project, arguments));
}

#[test]
fn life_starts_from_the_given_cells() {
    let project = Project::new("", "");
    python(&project, "cells = np.zeros((16, 16), bool)\ncells[5:7, 5:7] = True\nnp.save('block', cells)");
    let report = report(&project, "run life --headless --set size=16 --file cells=block.npy --ticks 3");
    assert_eq!(report["readback"]["census"]["alive"], 4);
    let arguments = "run life --headless --set size=32 --file cells=block.npy --ticks 0";
    expect(&project, arguments, 0, "makes `cells` 16×16, where the uniforms make it 32×32");
}

#[test]
fn an_init_that_reads_the_file_still_transforms_it() {
    let project = project(r#"file: "all.npy""#, &format!("init: [{DOUBLE}, {SUM}]"));
    for loader in [loader(&project), loader(&project).data("items", project.path("some.npy"))] {
        assert_eq!(warnings(loader.clone()), "");
        assert_eq!(words(&mut start_on(gpu(), loader), "total"), [600]);
    }
    project.edit("p.ron", r#"file: "all.npy""#, "");
    let given = loader(&project).data("items", project.path("all.npy"));
    assert!(warnings(given.clone()).contains(r#"as the `init` pass "double" changes it"#));
    assert_eq!(words(&mut start_on(gpu(), given), "total"), [600]);
}

#[test]
fn a_file_that_can_have_no_effect_gets_a_message() {
    let project = project(r#"file: "all.npy""#, "STAGES");
    let template = project.read("p.ron");
    let cases = [
        (format!("init: [{CLEAR}], tick: [{DOUBLE}]"), r#"has no effect: the `init` pass "wipe""#),
        (format!("init: [{SEED}]"), r#"may have no effect: the `init` pass "seed""#),
        (format!("tick: [{CLEAR}, {DOUBLE}]"), r#"has no effect: the `tick` pass "wipe""#),
        (format!("init: [{SUM}, {SEED}]"), ""),
        (r#"init: [Compute(name: "seed", threads: 1)]"#.into(), ""),
        (r#"init: [Compute(name: "seed", over: "items", when: "on")]"#.into(), ""),
    ];
    for (stages, message) in cases {
        project.write("p.ron", template.replace("STAGES", &stages));
        let found = warnings(loader(&project));
        assert!(found.contains(message) && found.contains("all.npy") != message.is_empty(), "{stages}: {found}");
    }

    project.write("p.ron", template.replace("STAGES", r#"init: [Compute(name: "sum", threads: 1, when: "on")]"#));
    let given = loader(&project).data("items", project.path("all.npy"));
    assert!(warnings(given.clone()).contains(r#""sum", which reads `items`, is skipped"#));
    assert_eq!(warnings(given.set("on", true)), "");
    expect(&project, "run p.ron --headless --ticks 0 --save s", 0, "");
    let arguments = "run p.ron --headless --ticks 0 --set on=true --load s --file items=some.npy";
    expect(&project, arguments, 0, "`items` continues from the snapshot, so `some.npy` has no effect");

    assert_refused(loader(&project).data("screen", project.path("all.npy")), &["`screen` is the window"]);
    project.edit("p.ron", "buffers:", r#"textures: {"z": Texture(format: Depth32Float, size: (1, 1))}, buffers:"#);
    assert_refused(loader(&project).data("z", project.path("all.npy")), &["depth texture"]);
    project.edit("p.ron", "count: 2,", "count: 2, transient: true,");
    assert_refused(loader(&project), &["a transient cannot start from a file"]);
}

#[test]
fn only_an_edit_of_the_file_starts_its_resource_again() {
    let project = project(r#"file: "some.npy""#, &format!("tick: [{DOUBLE}]"));
    let mut simulation = project.start();
    simulation.step(1).unwrap();
    let snapshot = simulation.snapshot().unwrap();
    project.edit("s.wgsl", "n: u32, id: u32", "id: u32, n: u32, extra: f32");
    project.edit("s.wgsl", "70 + id.x", "0, 0");
    assert_eq!(simulation.reload().unwrap(), [""; 0]);
    assert_eq!(words(&mut simulation, "items"), [0, 200, 0, 0, 400, 0]);
    assert_eq!(simulation.restore(&snapshot).unwrap(), [""; 0]);
    assert_eq!(words(&mut simulation, "items"), [0, 200, 0, 0, 400, 0]);

    std::fs::copy(project.path("all.npy"), project.path("some.npy")).unwrap();
    simulation.reload().unwrap();
    assert_eq!(words(&mut simulation, "items"), [1, 100, 0, 2, 200, 0]);
}

#[test]
fn a_picture_that_was_drawn_on_survives_a_new_format() {
    let project = Project::new(r#"textures: {"t": Texture(format: Rgba8Unorm, file: "t.png")}"#, "");
    image::RgbImage::new(1, 1).save(project.path("t.png")).unwrap();
    let mut simulation = project.start();
    simulation.write("t", &[255u8, 0, 0, 255]).unwrap();
    project.edit("p.ron", "Rgba8Unorm", "Rgba32Float");
    simulation.reload().unwrap();
    assert_eq!(simulation.read::<f32>("t").unwrap(), [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn init_draws_on_a_given_file_as_it_does_on_the_pipelines_own() {
    let sections = r#"buffers: {"row": Buffer(count: 2, file: "own.png", readback: true)},
        init: [Compute(name: "stamp", threads: 1)], tick: [Compute(name: "swap", threads: 1)],
        checks: {"kept": "row[0] + row[1] == start(row[0]) + start(row[1])"}"#;
    let shader = "var<storage, read_write> row: array<u32>;
        @compute @workgroup_size(1) fn stamp() { row[0] = 99u; }
        @compute @workgroup_size(1) fn swap() { let first = row[0]; row[0] = row[1]; row[1] = first; }";
    let project = Project::new(sections, shader);
    for (name, level) in [("own.png", 1), ("given.png", 2)] {
        image::GrayImage::from_pixel(2, 1, image::Luma([level])).save(project.path(name)).unwrap();
    }
    let outcome = expect(&project, "run p.ron --headless --ticks 2 --json --file row=given.png", 0, "");
    assert_eq!(outcome.json()[0]["readback"]["row"], serde_json::json!([99, 2]));

    // A start that comes from the file alone is no cause for a warning.
    project.edit("p.ron", r#"init: [Compute(name: "stamp", threads: 1)],"#, "");
    assert_eq!(expect(&project, "check p.ron", 0, "").stderr, "");
}
