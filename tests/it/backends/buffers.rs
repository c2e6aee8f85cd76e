//! Buffers: where values lie in them, and every way to fill and move them.

use super::{Outcome, run_matrix, start};
use crate::inline::{loader, start_on, words};
use crate::support::software_gpus;

/// A type, and expressions that read floats from a `data` of it, each with the word that WGSL puts it in.
struct Layout {
    space: &'static str,
    declarations: &'static str,
    reads: &'static [(&'static str, u32)],
}

impl std::fmt::Display for Layout {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "var<{}> of {}", self.space, self.declarations)
    }
}

const LAYOUTS: [(&str, &[(&str, u32)]); 15] = [
    ("alias Data = mat2x2f;", &[("data[0].y", 1), ("data[1].x", 2)]),
    ("struct Data { m: mat2x2f, after: f32 }", &[("data.m[1].y", 3), ("data.after", 4)]),
    ("struct Data { before: f32, m: mat3x2f, after: f32 }", &[("data.m[2].x", 6), ("data.after", 8)]),
    ("struct Data { m: mat4x2f, after: vec2f }", &[("(data.m * vec4f(0, 0, 0, 1)).y", 7), ("data.after.y", 9)]),
    ("struct Data { m: array<mat2x2f, 2>, after: f32 }", &[("data.m[1][1].x", 6), ("data.after", 8)]),
    ("struct In { m: mat2x2f } struct Data { v: vec4f, inner: In }", &[("data.inner.m[1].x", 6)]),
    ("struct In { m: mat4x2f } alias Data = array<In, 2>;", &[("data[1].m[u32(data[0].m[1].x)].y", 13)]),
    (
        "struct Data { m: mat2x3f, n: mat3x3f, o: mat4x3f }",
        &[("data.m[1].z", 6), ("data.n[2].x", 16), ("data.o[3].y", 33)],
    ),
    (
        "struct Data { m: mat2x4f, n: mat3x4f, o: mat4x4f }",
        &[("data.m[1].w", 7), ("data.n[2].x", 16), ("data.o[3].y", 33)],
    ),
    ("struct Data { a: f32, v: vec3f, b: f32, w: vec2f }", &[("data.v.z", 6), ("data.b", 7), ("data.w.y", 9)]),
    ("struct Data { v: array<vec3f, 2>, after: f32 }", &[("data.v[1].z", 6), ("data.after", 8)]),
    ("struct In { a: f32 } struct Data { inner: In, after: vec4f }", &[("data.inner.a", 0), ("data.after.x", 4)]),
    ("struct In { a: vec2f, b: vec2f } struct Data { all: array<In, 2> }", &[("data.all[1].b.x", 6)]),
    ("struct Data { @size(32) a: f32, after: f32 }", &[("data.after", 8)]),
    ("struct Data { a: f32, @align(16) after: f32 }", &[("data.after", 4)]),
];

#[test]
fn values_lie_where_wgsl_puts_them() {
    let mut cells = Vec::new();
    for space in ["uniform", "storage"] {
        cells.extend(LAYOUTS.map(|(declarations, reads)| Layout { space, declarations, reads }));
    }
    run_matrix(&cells, &["OpenGL ignores @align and @size"], 26, |gpu, layout| {
        let reads: Vec<_> = layout.reads.iter().map(|(read, _)| *read).collect();
        let shader = format!(
            "{}\nvar<{}> data: Data;\nvar<storage, read_write> seen: array<f32, {}>;
            @compute @workgroup_size(1) fn main() {{ seen = array({}); }}",
            layout.declarations,
            layout.space,
            reads.len(),
            reads.join(", ")
        );
        let sections = r#"buffers: {"data": Buffer(), "seen": Buffer()}, tick: [Compute(name: "read", threads: 1)]"#;
        let mut simulation = match start(gpu, loader(sections, &shader)) {
            Ok(simulation) => simulation,
            Err(message) => return Outcome::Refused(message),
        };
        let counting: Vec<_> = (0..words(&mut simulation, "data").len()).map(|word| word as f32).collect();
        simulation.write("data", &counting).unwrap();
        simulation.step(1).unwrap();
        let seen = simulation.read::<f32>("seen").unwrap();
        let expected: Vec<_> = layout.reads.iter().map(|&(_, word)| word as f32).collect();
        if seen == expected { Outcome::Right } else { Outcome::Wrong(format!("read the words {seen:?}")) }
    });
}

#[test]
fn a_two_row_matrix_is_filled_for_each_dispatch_and_draw() {
    let sections = r#"buffers: {"sum": Buffer()}, textures: {"dot": Texture(format: Rg8Uint, size: (1, 1))}, tick: [
        Compute(name: "add", threads: 1, set: {"p.turn": (1, 2, 3, "tick"), "p.scale": 10}),
        Render(name: "show", targets: ["dot"], set: {"p.turn": (5, 6, 7, 8), "p.scale": 2}),
    ]"#;
    let shader = "struct P { turn: mat2x2f, scale: f32 }\nvar<uniform> p: P;\nvar<storage, read_write> sum: vec2f;
        @compute @workgroup_size(1) fn add() { sum += p.turn[1] * p.scale; }
        @fragment fn show() -> @location(0) vec2u { return vec2u(p.turn[1] * p.scale); }";
    for gpu in software_gpus() {
        let mut simulation = start_on(gpu, loader(sections, shader));
        simulation.step(20).unwrap();
        assert_eq!(simulation.read::<f32>("sum").unwrap(), [600.0, 1900.0]);
        assert_eq!(simulation.read::<u8>("dot").unwrap(), [14, 16]);
    }
}

#[test]
fn buffers_of_any_length_are_cleared_copied_double_buffered_and_saved() {
    let shader = "var<storage> old: array<u32>;\nvar<storage, read_write> next: array<u32>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
            if id.x > 0u { next[id.x] = old[arrayLength(&old) - 1u - id.x]; }
        }";
    for gpu in software_gpus() {
        for count in [1, 3, 4, 1024, 1025] {
            let sections = format!(
                r#"buffers: {{"a": Buffer(count: {count}), "b": Buffer(count: {count}), "c": Buffer(count: {count})}}, tick: [
                    Copy(name: "copy", from: "b", to: "a"),
                    Compute(name: "mirror", over: "a", bind: {{"old": "a", "next": "a"}}),
                    Clear(name: "fill", resource: "b", value: 7),
                    Clear(name: "zero", resource: "c"),
                ]"#
            );
            let mut first = start_on(gpu, loader(&sections, shader));
            let counting: Vec<u32> = (1..=count).collect();
            first.write("b", &counting).unwrap();
            first.write("c", &counting).unwrap();
            first.step(1).unwrap();
            let mut restored = start_on(gpu, loader(&sections, shader));
            restored.restore(&first.snapshot().unwrap()).unwrap();
            let mirrored: Vec<_> = [1].into_iter().chain((1..count).rev()).collect();
            assert_eq!(words(&mut restored, "a"), mirrored);
            assert_eq!(words(&mut restored, "b"), vec![7; count as usize]);
            assert_eq!(words(&mut restored, "c"), vec![0; count as usize]);
        }
    }
}

/// It is past the 64 MiB that one staging buffer holds.
#[test]
fn a_large_volume_goes_up_and_comes_back_in_bands() {
    let sections = r#"textures: {"a": Texture(format: Rg32Uint, size: (1024, 1025, 8))}"#;
    let counting: Vec<u32> = (0..2 * 1024 * 1025 * 8).collect();
    for gpu in software_gpus() {
        let mut simulation = start_on(gpu, loader(sections, ""));
        simulation.write("a", &counting).unwrap();
        assert!(words(&mut simulation, "a") == counting);
    }
}
