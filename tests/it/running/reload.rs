//! What survives each kind of edit.

use passgraph::Simulation;

use crate::inline::{Project, diagnostics, words};

const SECTIONS: &str = r#"
    uniforms: {"gain": U32(default: 1), "other": U32(default: 1), "side": U32(default: 2), "era": U32(reset: true)},
    textures: {"grid": Texture(format: R32Uint, size: ("side", 2))},
    buffers: {"items": Buffer(count: 2)},
    init: [Clear(name: "seed", resource: "grid", value: 100)],
    tick: [
        Compute(name: "grow", entry: "grow", over: "grid", overwrites: true, bind: {"next": "grid"}),
        Compute(name: "age", entry: "age", over: "items"),
    ]"#;

const SHADER: &str = "struct Item { age: u32, id: u32 }
    var<uniform> gain: u32;
    var grid: texture_2d<u32>;
    var next: texture_storage_2d<r32uint, write>;
    var<storage, read_write> items: array<Item>;
    @compute @workgroup_size(1) fn grow(@builtin(global_invocation_id) id: vec3u) {
        textureStore(next, id.xy, textureLoad(grid, id.xy, 0) + gain + id.y);
    }
    @compute @workgroup_size(1) fn age(@builtin(global_invocation_id) id: vec3u) { items[id.x].age++; items[id.x].id = 7 + id.x; }";

const AGE: &str = r#"Compute(name: "age", entry: "age", over: "items"),"#;
/// The state after three ticks, which leave the grid on its second side.
const GRID: [u32; 4] = [103, 103, 106, 106];
const ITEMS: [u32; 4] = [3, 7, 3, 8];

fn running() -> (Project, Simulation) {
    let project = Project::new(SECTIONS, SHADER);
    let mut simulation = project.start();
    simulation.step(3).unwrap();
    (project, simulation)
}

fn state(simulation: &mut Simulation) -> [Vec<u32>; 2] {
    ["grid", "items"].map(|name| words(simulation, name))
}

#[test]
fn state_survives_reordering_removing_and_adding_passes() {
    let (project, mut simulation) = running();
    let edits = [(AGE, String::new()), ("tick: [", format!("tick: [{AGE}")), ("overwrites: true,", String::new())];
    for (from, to) in edits {
        project.edit("p.ron", from, &to);
        assert_eq!(simulation.reload().unwrap(), [""; 0]);
        assert_eq!((simulation.ticks(), state(&mut simulation)), (3, [GRID.into(), ITEMS.into()]));
    }
    simulation.step(1).unwrap();
    assert_eq!(state(&mut simulation), [[104, 104, 108, 108], [4, 7, 4, 8]]);
}

#[test]
fn fields_carry_over_by_name_and_losses_are_told() {
    let (project, mut simulation) = running();
    project.edit("s.wgsl", "age: u32, id: u32", "fresh: u32, id: u32, age: u32");
    assert_eq!((simulation.reload().unwrap(), words(&mut simulation, "items")), (vec![], vec![0, 7, 3, 0, 8, 3]));
    project.edit("s.wgsl", "fresh: u32, id: u32, age: u32", "id: f32, age: u32");
    project.edit("s.wgsl", "7 + id.x", "0.0");
    assert_eq!(simulation.reload().unwrap(), ["`items` no longer has the field `fresh`"]);
    assert_eq!(words(&mut simulation, "items"), [7f32.to_bits(), 3, 8f32.to_bits(), 3]);
    project.edit("p.ron", AGE, "");
    project.edit("p.ron", r#""items": Buffer(count: 2)"#, "");
    assert_eq!(simulation.reload().unwrap(), ["`items` is no longer declared"]);
}

#[test]
fn resizing_keeps_the_overlap() {
    let (project, mut simulation) = running();
    simulation.set("side", 3).unwrap();
    assert_eq!(state(&mut simulation), [vec![103, 103, 100, 106, 106, 100], ITEMS.into()]);
    project.edit("p.ron", r#"("side", 2)"#, r#"("side", 1)"#);
    project.edit("p.ron", "count: 2", "count: 3");
    assert_eq!(simulation.reload().unwrap(), ["`grid` shrinks from 3×2 to 3"]);
    assert_eq!(state(&mut simulation), [vec![103, 103, 100], vec![3, 7, 3, 8, 0, 0]]);
}

#[test]
fn a_new_resource_gets_its_init_and_the_rest_is_not_wiped() {
    let (project, mut simulation) = running();
    project.edit("p.ron", "textures: {", r#"textures: {"echo": Texture(format: R32Uint, size: (2, 2)),"#);
    project.edit("p.ron", "value: 100)", r#"value: 100), Copy(name: "echo", from: "grid", to: "echo")"#);
    simulation.reload().unwrap();
    assert_eq!((words(&mut simulation, "echo"), state(&mut simulation)), (vec![100; 4], [GRID.into(), ITEMS.into()]));
}

#[test]
fn a_texture_survives_being_put_to_a_new_use() {
    let (project, mut simulation) = running();
    project.edit("s.wgsl", "struct Item", "@fragment fn show() -> @location(0) u32 { return 1u; } struct Item");
    project.edit("p.ron", "tick: [", r#"input: [Render(name: "show", targets: ["grid"])], tick: ["#);
    simulation.reload().unwrap();
    assert_eq!(words(&mut simulation, "grid"), GRID);
}

#[test]
fn tuned_values_survive_unless_their_default_is_edited() {
    let (project, mut simulation) = running();
    for name in ["gain", "other"] {
        simulation.set(name, 5).unwrap();
    }
    project.edit("p.ron", r#""other": U32(default: 1)"#, r#""other": U32(default: 2)"#);
    simulation.reload().unwrap();
    assert_eq!(simulation.value("gain * 10 + other").unwrap(), 52.0);

    simulation.set("era", 1).unwrap();
    assert_eq!((simulation.ticks(), words(&mut simulation, "grid")), (0, vec![100; 4]), "`reset` starts again");
    assert_eq!(simulation.value("gain").unwrap(), 5.0);
}

#[test]
fn a_bad_edit_leaves_the_last_good_pipeline_running() {
    let (project, mut simulation) = running();
    project.edit("s.wgsl", "age++", "age+++");
    assert_eq!(diagnostics(simulation.reload())[0].spans[0].line, 9);
    // Even a change that needs a rebuild uses the files as they last were good.
    simulation.set("side", 1).unwrap();
    simulation.step(1).unwrap();
    assert_eq!(state(&mut simulation), [vec![104, 108], vec![4, 7, 4, 8]]);
}

#[test]
fn drawing_at_any_size_never_touches_the_simulation() {
    let mut simulation =
        crate::inline::start_on(crate::support::gpu(), passgraph::Pipeline::file("tests/fixtures/everything.ron"));
    simulation.step(5).unwrap();
    let before = simulation.report().unwrap();
    for size in [[64, 48], [1, 1], [333, 7]] {
        assert_eq!(simulation.screenshot(size).unwrap().len() as u32, 4 * size[0] * size[1]);
    }
    assert_eq!(simulation.report().unwrap(), before);
}

#[test]
fn a_pass_that_is_switched_off_stays_off_though_it_was_briefly_missing() {
    let pass = r#"Clear(name: "mark", resource: "word", value: 7)"#;
    let project = Project::new(&format!(r#"buffers: {{"word": Buffer(count: 1)}}, tick: [{pass}]"#), "");
    let mut simulation = project.start();
    simulation.enable("mark", false).unwrap();
    for (from, to) in [("\"mark\"", "\"mar\""), ("\"mar\"", "\"mark\"")] {
        project.edit("p.ron", from, to);
        simulation.reload().unwrap();
    }
    simulation.step(1).unwrap();
    assert_eq!(words(&mut simulation, "word"), [0]);
}
