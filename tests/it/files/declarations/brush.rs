//! The `brush` of the `ui` section.

use super::Example;

fn example() -> Example {
    let sections = r#"
        uniforms: {
            "radius": U32(range: (0, 4)),
            "kind": Row(table: "kinds"),
            "on": Bool(),
            "size": U32(default: 8, range: (1, 8), reset: true),
        },
        tables: {"kinds": Table(files: ["kinds.ron"])},
        bit_fields: {"cell": {"kind": Row(table: "kinds")}},
        buffers: {
            "cells": Buffer(count: ("size", "size"), of: "u32", bit_fields: "cell"),
            "heat": Buffer(count: (8, 8), of: "f32"),
            "list": Buffer(count: 8, of: "u32"),
        },
        input: [Map(name: "paint", shader: "s.wgsl", over: "cells", when: "on")],
        ui: (brush: (radius: "radius", row: "kind", on_pick: {"on": true}, step: "size / 4", grid: "cells.kind"))"#;
    let shader = r#"#import "passgraph/pipeline.wgsl"
        fn paint(p: vec2i) -> u32 { return params.kind + params.radius + list_at(0) + u32(heat_at(p)); }"#;
    Example::new(sections, &[("s.wgsl", shader), ("kinds.ron", r#"[(name: "air")]"#)])
}

#[test]
fn a_brush_names_what_its_tools_can_use() {
    example().run();
    example().with("cells.kind", "cells").run();
    example().assert_errors(&[
        (r#"radius: "radius""#, r#"radius: "raduis""#, "did you mean `radius`?"),
        (r#"radius: "radius""#, r#"radius: "on""#, "must be a U32 or an F32"),
        (r#"radius: "radius""#, r#"radius: "size""#, "starts the run again"),
        ("U32(range: (0, 4))", "U32()", "with a `range`"),
        (r#"row: "kind""#, r#"row: "on""#, "must be a Row"),
        (r#"{"on": true}"#, r#"{"on": 3}"#, "expected `true` or `false`"),
        ("cells.kind", "cells.knid", "did you mean `kind`?"),
        ("cells.kind", "heat", "is not one u32"),
        ("cells.kind", "list", "must have two axes"),
        ("cells.kind", "kinds", "must be a texture or a buffer"),
    ]);
    example().assert_warnings(&[
        (r#"row: "kind", "#, "", "`on_pick` has no effect"),
        ("input: [", "tick: [", "the brush has no effect"),
    ]);
}
