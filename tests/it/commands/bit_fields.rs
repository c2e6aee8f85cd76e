//! Bit fields by name in `--dump` and `diff`.

use super::process::expect;
use crate::inline::Project;

fn project() -> Project {
    let sections = r#"
        uniforms: {"chosen": U32(default: 0)},
        tables: {"kinds": Table(files: ["kinds.ron"])},
        bit_fields: {"state": {"kind": Row(table: "kinds"), "speed": I32(bits: 4), "fuse": U32(bits: 4, when: "speed == 0")}},
        buffers: {"cells": Buffer(count: 2, bit_fields: {"y": "state"})},
        tick: [Compute(name: "fill", threads: 1)]"#;
    let shader = "var<uniform> chosen: u32;
        var<storage, read_write> cells: array<vec2u>;
        @compute @workgroup_size(1) fn fill() {
            cells[0] = vec2u(7u, 0x5000u);
            cells[1] = vec2u(7u, 0x5e00u | chosen);
        }";
    let project = Project::new(sections, shader);
    project.write("kinds.ron", r#"[(name: "air"), (name: "sand")]"#);
    project
}

#[test]
fn a_dump_unpacks_one_bit_field_or_all() {
    let project = project();
    let run = "run p.ron --headless --ticks 1 --set chosen=1";
    let dumps = "--dump cells.y.speed=speed.json --dump cells.bit_fields=all.csv --dump cells=packed.json";
    expect(&project, &format!("{run} {dumps}"), 0, "");
    assert_eq!(project.read("speed.json"), "[0,-2]\n");
    assert_eq!(project.read("all.csv"), "index,y.kind,y.speed,y.fuse\n0,0,0,5\n1,1,-2,0\n");
    assert_eq!(project.read("packed.json"), "[[7,20480],[7,24065]]\n");
    expect(&project, &format!("{run} --dump cells.y.sped=x.json"), 2, "did you mean `y.speed`?");
}

#[test]
fn diff_names_the_bit_field_and_its_rows() {
    let project = project();
    expect(&project, "run p.ron --headless --ticks 1 --save a.snapshot", 0, "");
    expect(&project, "run p.ron --headless --ticks 1 --set chosen=1 --save b.snapshot", 0, "");
    expect(&project, "diff a.snapshot b.snapshot", 1, "cell (1) in the bit field `y.kind`: air and sand");
}

#[test]
fn a_dump_needs_a_fields_word_only_if_another_has_its_name() {
    let project = project();
    let run = "run p.ron --headless --ticks 1 --dump cells.speed=speed.json";
    expect(&project, run, 0, "");
    assert_eq!(project.read("speed.json"), "[0,-2]\n");
    project.edit("p.ron", r#"{"y": "state"}"#, r#"{"x": "state", "y": "state"}"#);
    expect(&project, run, 2, "say which, as in `x.speed` or `y.speed`");
}

#[test]
fn diff_measures_each_bit_field_as_a_number() {
    let project = project();
    // `speed` goes from -2 to -1, which adds 256 to the word. Bit 20 is in no field.
    for (name, chosen) in [("a", 0), ("b", 0x100), ("c", 0x10_0000)] {
        expect(&project, &format!("run p.ron --headless --ticks 1 --set chosen={chosen} --save {name}"), 0, "");
    }
    expect(&project, "diff a b", 1, "the largest difference is 1 at cell (1) in the bit field `y.speed`: -2 and -1");
    assert!(!expect(&project, "diff a b --tolerance 1", 1, "the uniform `chosen`").stdout.contains("`cells`"));
    expect(&project, "diff a c --tolerance 1", 1, "the largest difference is 1048576 at cell (1) in the field `y`");
}

#[test]
fn diff_takes_the_names_from_whichever_snapshot_has_them() {
    let project = project();
    expect(&project, "run p.ron --headless --ticks 1 --set chosen=1 --save named", 0, "");
    project.edit("p.ron", r#", bit_fields: {"y": "state"}"#, "");
    expect(&project, "run p.ron --headless --ticks 1 --save plain", 0, "");
    expect(&project, "diff plain named", 1, "in the bit field `y.kind`: air and sand");
}
