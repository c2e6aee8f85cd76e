//! The `sizes` section.

use super::Example;
use crate::inline::words;

fn example() -> Example {
    let sections = r#"
        uniforms: {"side": U32(default: 3)},
        sizes: {"grid": ("side", 2), "volume": ("side", 2, 2)},
        buffers: {"cells": Buffer(count: "grid")},
        textures: {"block": Texture(format: R32Uint, size: "volume")},
        defaults: (shader: "s.wgsl"),
        tick: [
            Compute(name: "by threads", threads: "grid"),
            Compute(name: "by workgroups", workgroups: "volume"),
        ]"#;
    let shader = "var<storage, read_write> cells: array<atomic<u32>>;
        var block: texture_3d<u32>;
        @compute @workgroup_size(1) fn count(@builtin(global_invocation_id) id: vec3u) {
            atomicAdd(&cells[id.y * textureDimensions(block).x + id.x], 1u + id.z);
        }";
    Example::new(sections, &[("s.wgsl", shader)])
}

#[test]
fn a_named_size_shapes_resources_and_launches_and_follows_its_uniforms() {
    let mut simulation = example().run();
    assert_eq!(words(&mut simulation, "cells"), [1 + (1 + 2); 6]);
    simulation.set("side", 5).unwrap();
    assert_eq!(simulation.value("count(cells) * 100 + count(block)").unwrap(), 1020.0);
}

#[test]
fn mistakes_with_sizes_are_told() {
    example().assert_errors(&[
        (r#"threads: "grid""#, r#"threads: "gird""#, "did you mean `grid`?"),
        (r#"threads: "grid""#, r#"threads: ("grid", 2)"#, "`grid` is a size, not a number"),
        (r#"size: "volume""#, r#"size: "volum""#, "did you mean `volume`?"),
        (r#"("side", 2, 2)"#, r#""side""#, "this size has only one axis"),
        (r#"("side", 2, 2)"#, "(1, 2, 3, 4)", "one to three sizes"),
        (r#"("side", 2)"#, r#"("sid", 2)"#, "did you mean `side`?"),
        ("uniforms: {", r#"uniforms: {"grid": U32(), "#, "both a size and a uniform"),
        ("sizes: {", r#"sizes: {"a b": 1, "#, "only letters, digits and `_`"),
    ]);
    example().assert_warnings(&[("sizes: {", r#"sizes: {"spare": (1, 2), "#, "nothing has the size `spare`")]);
}
