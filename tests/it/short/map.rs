use passgraph::Pipeline;

use super::{run, run_on};
use crate::inline::{Project, start_on, words};
use crate::support::{gpu, software_gpus};

/// What lies at `index` along an axis of `length` elements.
fn along(edges: &str, index: i32, length: i32) -> Option<i32> {
    match edges {
        "Wrap" => Some(index.rem_euclid(length)),
        "Clamp" => Some(index.clamp(0, length - 1)),
        _ => Some(index).filter(|index| (0..length).contains(index)),
    }
}

/// Each element starts as its number, counted from 1, and each tick takes the one that lies at an offset.
fn shifted(edges: &str, size: [i32; 3], offset: [i32; 3], ticks: u32) -> Vec<u32> {
    let [width, height, depth] = size;
    let mut cells: Vec<u32> = (1..=(width * height * depth) as u32).collect();
    for _ in 0..ticks {
        let take = |index: i32| {
            let x = along(edges, index % width + offset[0], width)?;
            let y = along(edges, index / width % height + offset[1], height)?;
            let z = along(edges, index / (width * height) + offset[2], depth)?;
            Some(cells[((z * height + y) * width + x) as usize])
        };
        cells = (0..width * height * depth).map(|index| take(index).unwrap_or(0)).collect();
    }
    cells
}

#[test]
fn every_shape_and_kind_of_edge_matches_a_cpu_model_on_both_back_ends() {
    // The last offset of each shape is longer than its axis.
    let shapes = [
        ("buffers", "Buffer(count: 300, of: \"u32\"", [300, 1, 1], "i32", "i32(-7)", [-7, 0, 0]),
        ("buffers", "Buffer(count: (37, 9), of: \"u32\"", [37, 9, 1], "vec2i", "vec2i(2, -10)", [2, -10, 0]),
        ("buffers", "Buffer(count: (5, 3, 7), of: \"u32\"", [5, 3, 7], "vec3i", "vec3i(-1, 1, 2)", [-1, 1, 2]),
        ("textures", "Texture(format: R32Uint, size: (37, 9)", [37, 9, 1], "vec2i", "vec2i(-3, 1)", [-3, 1, 0]),
        ("textures", "Texture(format: R32Uint, size: (5, 3, 7)", [5, 3, 7], "vec3i", "vec3i(1, -1, 2)", [1, -1, 2]),
        ("textures", "Texture(format: R32Uint, size: (5, 3), layers: 4", [5, 3, 4], "vec3i", "vec3i(1)", [1, 1, 1]),
    ];
    let all_edges = ["Wrap", "Clamp", "Zero"];
    for (section, declaration, size, index, offset_text, offset) in shapes {
        let number = match index {
            "i32" => "p",
            "vec2i" => "p.y * size.x + p.x",
            _ => "(p.z * size.y + p.y) * size.x + p.x",
        };
        let each = |text: &dyn Fn(&str) -> String| all_edges.map(text).concat();
        let sections = format!(
            "{section}: {{{}}}, init: [{}], tick: [{}]",
            each(&|edges| format!("\"{edges}\": {declaration}, edges: {edges}),")),
            each(&|edges| format!("Map(name: \"{edges}\", entry: \"number\", over: \"{edges}\"),")),
            each(&|edges| format!(
                "Map(name: \"{edges}\", entry: \"shift\", over: \"{edges}\", bind: {{\"old\": \"{edges}\"}}),"
            )),
        );
        let shader = format!(
            "fn number(p: {index}) -> u32 {{ let size = Wrap_size(); return u32({number}) + 1; }}
            fn shift(p: {index}) -> u32 {{ return old_at(p + {offset_text}); }}"
        );
        for gpu in software_gpus() {
            let mut sim = run_on(gpu, &sections, &shader, 3);
            for edges in all_edges {
                assert_eq!(words(&mut sim, edges), shifted(edges, size, offset, 3), "{declaration}, {edges}");
            }
        }
    }
}

#[test]
fn a_function_that_returns_nothing_writes_with_set_and_reads_the_old_contents() {
    let sections = r#"
        buffers: {"ring": Buffer(count: 4, of: "u32", edges: Wrap), "row": Buffer(count: 4, of: "u32")},
        init: [Map(name: "number", over: "ring")],
        tick: [Map(name: "push", over: "ring")]"#;
    let shader = "
        fn number(i: u32) -> u32 { return i + 1; }
        fn push(i: u32) {
            if i != 1 { ring_set(i + 1, ring_at(i) * 10); }
            row_set(i + 2, ring_at(i));
        }";
    let mut sim = run(sections, shader, 1);
    assert_eq!(words(&mut sim, "ring"), [40, 10, 3, 30]);
    // The writes beyond `row` are dropped, not clamped.
    assert_eq!(words(&mut sim, "row"), [0, 0, 1, 2]);
}

#[test]
fn element_types_come_from_of_from_a_global_or_from_what_a_map_returns() {
    let sections = r#"
        buffers: {
            "bodies": Buffer(count: 2, of: "Body"), "declared": Buffer(count: 2), "returned": Buffer(count: 2),
            "single": Buffer(of: "vec2u"), "bins": Buffer(count: 2, of: "u32"),
        },
        tick: [
            Map(name: "make", over: "bodies"), Map(name: "scale", over: "returned"), Map(name: "gather", over: "declared"),
        ]"#;
    let shader = "
        const PARTS = 2;
        alias Pair = vec2<u32>;
        struct Body { mass: u32, parts: array<u32, PARTS> }
        override TILE = 4;
        alias Tile = array<f32, TILE>;
        var<storage> declared: array<u32>;
        var<storage, read_write> bins: array<atomic<u32>>;
        fn make(i: i32) -> Body { single_set(vec2u(5, 6)); return Body(u32(i) + 1, array(7, 8)); }
        fn scale(i: i32) -> Pair { return single_at() * bodies_at(i).mass; }
        fn gather(i: i32) -> u32 { atomicAdd(&bins[1], 1u); return declared_at(i) + returned_at(i).y; }";
    let mut sim = run(sections, shader, 2);
    assert_eq!(words(&mut sim, "bodies"), [1, 7, 8, 2, 7, 8]);
    assert_eq!(words(&mut sim, "returned"), [5, 6, 10, 12]);
    assert_eq!(words(&mut sim, "declared"), [12, 24]);
    assert_eq!(words(&mut sim, "bins"), [0, 4]);
}

#[test]
fn params_has_uniforms_computed_values_builtins_and_what_passes_set() {
    let sections = r#"
        uniforms: {
            "size": U32(default: 6), "tint": Vec2(default: (0.5, 2)), "area": Computed("size * size"),
            "less": Computed("size - 8"), "half": Computed("size / 4"), "twice": Computed("size * 2.0"),
        },
        buffers: {"out": Buffer(count: 9, of: "f32")},
        tick: [Loop(name: "l", max: 3, passes: [
            Map(name: "fill", over: "out", set: {"params.step": ("round", "-1"), "params.gain": 3.0}),
        ])]"#;
    // Each typed `let` fails to compile if its field has another type.
    let shader = "fn fill(i: i32) -> f32 {
        let area: u32 = params.area;
        let less: i32 = params.less;
        let step: vec2i = params.step;
        var all = array(
            f32(area), f32(less), params.half, params.twice, params.tint.y, f32(params.tick), f32(params.round),
            f32(step.x + step.y), params.gain,
        );
        return all[i];
    }";
    let out = run(sections, shader, 5).read::<f32>("out").unwrap();
    assert_eq!(out, [36.0, -2.0, 1.5, 12.0, 2.0, 4.0, 2.0, 1.0, 3.0]);
}

#[test]
fn generated_names_give_way_to_the_shaders_own() {
    let sections = r#"
        uniforms: {"gain": U32(default: 3)},
        buffers: {"cells": Buffer(count: 2, of: "u32"), "copy": Buffer(count: 2)},
        tick: [Map(name: "value", over: "cells"), Compute(name: "plain", threads: 1), Reduce(name: "total", over: "cells", op: Sum)]"#;
    let shader = "
        struct Own { gain: u32 }
        @group(3) @binding(1) var<uniform> params: Own;
        @group(3) @binding(1) var<storage, read_write> copy: array<u32>;
        const pg_old_cells = 10u;
        fn cells_size() -> u32 { return 100; }
        fn value(p: i32) -> u32 { return cells_at(p) + params.gain + pg_old_cells + cells_size(); }
        fn total(p: i32) -> u32 { return cells_at(p); }
        @compute @workgroup_size(1) fn only() { copy[1] = cells_at(0) + params.gain; }";
    let mut sim = run(sections, shader, 1);
    assert_eq!(words(&mut sim, "copy"), [0, 116]);
    assert_eq!(sim.value("total").unwrap(), 226.0);
}

#[test]
fn maps_go_over_mips_and_the_screen() {
    let sections = r#"
        textures: {"chain": Texture(format: R32Float, size: (8, 4), mips: All)},
        init: [
            Map(name: "ones", over: "chain"),
            Loop(name: "l", max: 3, passes: [
                Map(name: "halve", over: View("chain", "round + 1"), bind: {"finer": View("chain", "round")}),
            ]),
            Reduce(name: "top", over: View("chain", 3), op: Sum, bind: {"finer": View("chain", 3)}),
        ],
        frame: [Map(name: "paint", over: "screen")]"#;
    let shader = "
        fn ones(p: vec2i) -> f32 { return 1; }
        fn halve(p: vec2i) -> f32 { return finer_at(2 * p) + f32(finer_size().x); }
        fn top(p: vec2i) -> f32 { return finer_at(p); }
        fn paint(p: vec2i) -> vec4f { return vec4f(vec2f(p + 1 == screen_size()), 0, 1); }";
    let mut sim = run(sections, shader, 0);
    assert_eq!(sim.value("top").unwrap(), 1.0 + 8.0 + 4.0 + 2.0);
    for size in [[3, 2], [40, 9]] {
        let pixels = sim.screenshot(size).unwrap();
        assert_eq!(pixels[..4], [0, 0, 0, 255]);
        assert_eq!(pixels[pixels.len() - 4..], [255, 255, 0, 255]);
    }
}

#[test]
fn an_included_file_maps_over_what_is_bound_to_it() {
    let inner = r#"(version: 1, defaults: (shader: "s.wgsl", over: "values"), tick: [Map(name: "bump"), Reduce(name: "sum", op: Sum)])"#;
    let outer = r#"(version: 1, buffers: {"a": Buffer(count: 3, of: "u32"), "b": Buffer(count: 5, of: "u32", edges: Zero)}, tick: [
        Include(name: "first", file: "inner.ron", bind: {"values": "a"}),
        Include(name: "second", file: "inner.ron", bind: {"values": "b"}),
    ])"#;
    let shader = "#import \"passgraph/pipeline.wgsl\"
        fn bump(i: i32) -> u32 { return values_at(i - 1) + 1; }
        fn sum(i: i32) -> u32 { return values_at(i); }";
    let mut sim =
        start_on(gpu(), Pipeline::memory("p.ron", [("p.ron", outer), ("inner.ron", inner), ("s.wgsl", shader)]));
    sim.step(2).unwrap();
    assert_eq!([sim.value("'first/sum'").unwrap(), sim.value("'second/sum'").unwrap()], [6.0, 9.0]);
}

#[test]
fn a_buffer_with_of_takes_its_count_from_its_file_and_survives_edits() {
    let sections =
        r#"buffers: {"points": Buffer(file: "p.csv", of: "vec2f")}, tick: [Map(name: "drift", over: "points")]"#;
    let shader = "#import \"passgraph/pipeline.wgsl\"\nfn drift(i: i32) -> vec2f { return points_at(i) + 1; }";
    let project = Project::new(sections, shader);
    project.write("p.csv", "x,y\n1,2\n3,4\n5,6\n");
    let mut sim = project.start();
    sim.step(1).unwrap();
    project.edit("s.wgsl", "+ 1", "* f32(points_size())");
    assert!(sim.reload().unwrap().is_empty());
    sim.step(1).unwrap();
    assert_eq!(sim.read::<f32>("points").unwrap(), [6.0, 9.0, 12.0, 15.0, 18.0, 21.0]);
}
