//! WGSL `const`s in expressions.

use super::Example;
use crate::inline::{Project, words};

const SHARED: &str = "
    #import \"units.wgsl\"
    alias Pair = vec2u;
    const TILE = Pair(HALF * 2u, 3u);
    const WEIGHTS = array(0.5, 0.25);
    const BIG = 5000000000;
    const IS_ON = true;
    fn never_compiled() -> u32 { const LOCAL = 1; return declared_elsewhere(); }";

fn example() -> Example {
    let sections = r#"
        consts: ["shared.wgsl"],
        tables: {"kinds": Table(files: ["kinds.ron"], fields: {"reach": F32(), "units": Computed("round(reach * UNIT)")})},
        buffers: {"cells": Buffer(count: "TILE.x * TILE[1]")},
        defaults: (shader: "s.wgsl"),
        tick: [Compute(name: "fill", threads: "THREADS")]"#;
    let shader = "const THREADS = 2;
        struct Kind { units: u32 }
        var<storage> kinds: array<Kind>;
        var<storage, read_write> cells: array<u32>;
        @compute @workgroup_size(1) fn fill(@builtin(global_invocation_id) id: vec3u) { cells[id.x] = kinds[0].units; }";
    let files = [
        ("s.wgsl", shader),
        ("shared.wgsl", SHARED),
        ("units.wgsl", "const HALF = 1u;\nconst UNIT = 73.9;"),
        ("kinds.ron", r#"[(name: "far", reach: 10)]"#),
    ];
    Example::new(sections, &files)
}

#[test]
fn expressions_read_consts_with_all_their_digits() {
    let mut simulation = example().run();
    assert_eq!(words(&mut simulation, "cells"), [739, 739, 0, 0, 0, 0]);
    for (expression, value) in [("UNIT", 73.9), ("WEIGHTS[1]", 0.25), ("BIG", 5e9), ("IS_ON", 1.0)] {
        assert_eq!(simulation.value(expression).unwrap(), value, "{expression}");
    }
}

#[test]
fn a_uniform_comes_before_a_const_of_its_name() {
    let example = example().with("buffers:", r#"uniforms: {"THREADS": U32(default: 1)}, buffers:"#);
    assert_eq!(words(&mut example.run(), "cells"), [739, 0, 0, 0, 0, 0]);
}

#[test]
fn an_edit_to_a_const_resizes_what_depends_on_it() {
    let shader = "const COUNT = 2;
        var<storage, read_write> cells: array<u32>;
        @compute @workgroup_size(1) fn fill() { cells[0] = 1u; }";
    let sections = r#"buffers: {"cells": Buffer(count: "COUNT")}, tick: [Compute(name: "fill", threads: 1)]"#;
    let project = Project::new(sections, shader);
    let mut simulation = project.start();
    project.edit("s.wgsl", "COUNT = 2", "COUNT = 5");
    simulation.reload().unwrap();
    assert_eq!(words(&mut simulation, "cells").len(), 5);
}

#[test]
fn mistakes_with_consts_are_told() {
    let nested = format!("BIG = {}1{}", "(".repeat(2_000), ")".repeat(2_000));
    example().with("TILE.x", "BIG").assert_errors(&[("BIG = 5000000000", &nested, "cannot be worked out")]);
    example().assert_errors(&[
        ("TILE.x", "TILE", "the const `TILE` is not a single number"),
        ("TILE.x", "TILE.z", "the const `TILE.z` is not a single number"),
        ("TILE.x", "TLIE.x", "did you mean `TILE`?"),
        ("TILE.x", "LOCAL", "unknown name `LOCAL`"),
        ("UNIT = 73.9", "UNIT = missing + 1", "cannot be worked out"),
        ("const BIG", "const THREADS = 3; const BIG", "two files give the const `THREADS` different values"),
        (r#"["shared.wgsl"]"#, r#"["shared.wgsl", "gone.wgsl"]"#, "cannot read `gone.wgsl`"),
    ]);
    let unused = r#"["shared.wgsl", "passgraph/hash.wgsl"]"#;
    example().assert_warnings(&[(r#"["shared.wgsl"]"#, unused, "no expression names a const of")]);
}
