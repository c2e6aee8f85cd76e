//! `defaults`, and groups of uniforms.

use super::Example;
use crate::inline::words;

const ADD: &str = "struct Step { by: u32 }
    override SCALE = 1u;
    var<uniform> step: Step;
    var<storage, read_write> total: u32;
    @compute @workgroup_size(1) fn add() { total += step.by * SCALE; }";

const DOUBLE: &str = "var<storage, read_write> total: u32;
    @compute @workgroup_size(1) fn double() { total *= 2u; }";

fn example() -> Example {
    let sections = r#"
        buffers: {"total": Buffer()},
        defaults: (shader_folder: "wgsl/", over: "total", set: {"step.by": "round + 1"}, constants: {"SCALE": 10}),
        tick: [
            Compute(name: "add"),
            Compute(name: "double"),
            Loop(name: "thrice", max: 3, passes: [Compute(name: "again", shader: "add.wgsl")]),
            Compute(name: "own", shader: "add.wgsl", set: {"step.by": 7}, constants: {"SCALE": 1}),
        ]"#;
    Example::new(sections, &[("wgsl/add.wgsl", ADD), ("wgsl/double.wgsl", DOUBLE)])
}

#[test]
fn passes_take_their_folder_and_values_from_the_defaults() {
    assert_eq!(words(&mut example().run(), "total"), [10 * 2 + (10 + 20 + 30) + 7]);
}

#[test]
fn a_default_that_nothing_takes_is_reported() {
    example().assert_errors(&[
        (r#"set: {"#, r#"set: {"step.bye": 1, "#, "did you mean `step.by`?"),
        (r#"constants: {"#, r#"constants: {"SCAL": 1, "#, "no shader here has the override `SCAL`"),
        ("round + 1", "rund + 1", "did you mean `round`?"),
        (r#"name: "double""#, r#"name: "duble""#, "cannot read `wgsl/duble.wgsl`"),
        ("shader_folder", "shaders", "expected `shader_folder`"),
    ]);
    let overruled = example().with("max: 3,", r#"max: 3, set: {"step.by": 2},"#);
    overruled.assert_warnings(&[(r#"name: "add""#, r#"name: "add", set: {"step.by": 3}"#, "each pass sets its own")]);
}

#[test]
fn defaults_stay_in_their_own_file_and_give_way_to_an_include() {
    let inner = r#"(version: 1, defaults: (shader: "add.wgsl", set: {"step.by": 5, "shown.only": 1}),
        tick: [Compute(name: "add", threads: 1)], frame: [Compute(name: "show", threads: 1)])"#;
    let outer = r#"buffers: {"total": Buffer()}, defaults: (shader: "add.wgsl", set: {"step.by": 100}),
        tick: [
            Compute(name: "add", threads: 1),
            Include(name: "plain", file: "inner.ron", bind: {"total": "total"}),
            Include(name: "set", file: "inner.ron", bind: {"total": "total"}, set: {"step.by": 20}),
        ]"#;
    let example = Example::new(outer, &[("inner.ron", inner), ("add.wgsl", ADD)]);
    assert_eq!(words(&mut example.run(), "total"), [125]);
    // Only the `frame` that is never run could have excused the other key.
    example.assert_errors(&[(r#", frame: [Compute(name: "show", threads: 1)]"#, "", "`shown.only`")]);
}

#[test]
fn a_map_inside_uniforms_is_a_group() {
    let sections = r#"uniforms: {
            "World": {"side": U32(default: 2), "area": Computed("side * side"), "World": U32(default: 1)},
            "loose": U32(default: 1),
            "tagged": U32(default: 1, group: "Old"),
        },
        ui: (overlay: ["{area} {World} {loose} {tagged}"])"#;
    let example = Example::new(sections, &[]);
    let description = example.loader().load().unwrap().describe();
    let groups: Vec<_> = description.uniforms.iter().map(|uniform| (&*uniform.name, &*uniform.group)).collect();
    assert_eq!(groups, [("side", "World"), ("World", "World"), ("loose", ""), ("tagged", "Old")]);

    example.assert_errors(&[
        ("default: 2", r#"default: 2, group: "Other""#, "is in the group \"World\" already"),
        (r#""loose":"#, r#""side": U32(), "loose":"#, "duplicate name `side`"),
        (r#""side":"#, r#""Inner": {"a": U32()}, "side":"#, "a group cannot hold another group"),
    ]);
    example.assert_warnings(&[(r#""loose":"#, r#""Empty": {}, "loose":"#, "has no uniforms")]);
}
