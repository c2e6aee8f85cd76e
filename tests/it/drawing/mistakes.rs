use super::OUT;
use crate::inline::{diagnostics, loader_with};

const SHADER: &str = "
    struct Corner { place: vec2f, id: u32 }
    struct U { matrix: mat4x4f }
    var<uniform> u: U;
    @vertex fn place(@location(0) position: vec4f) -> @builtin(position) vec4f { return u.matrix * position; }
    @fragment fn shade() -> @location(0) vec4f { return vec4f(1); }";
const FED: &str = r#"attributes: {"position": "corners.place"}"#;

#[test]
fn each_mismatch_is_found_with_no_gpu() {
    for (fields, message) in [
        (r#"vertex: "place""#, "takes the @location `position`, which no buffer feeds"),
        (r#"attributes: {"positon": "corners.place"}"#, "has no input `positon`"),
        (r#"attributes: {"position": "corners.id"}"#, "holds u32 and cannot feed `position`"),
        (r#"attributes: {"position": "corners"}"#, "a vertex input is one to four of"),
        (r#"attributes: {"position": "out"}"#, "`out` is not a buffer"),
        (r#"set: {"u.matrix": "matrix"}"#, "does not run `place`"),
        (r#"mesh: "teapot""#, "unknown mesh `teapot`"),
        ("FED, vertices: 4", "this is 4, but `corners` holds 3"),
        (r#"FED, indices: "corners.place""#, "indices must be u32"),
        (r#"FED, indices: "order""#, "holds the index 3, but `corners` has 3 elements"),
        (r#"FED, indices: "counts", indirect: "counts""#, "must be 5 u32 in a row"),
        ("FED, samples: 2", "`samples` must be 1 or 4"),
        (r#"FED, depth: "stencil", stencil: (reference: 256)"#, "`reference` is 256"),
        ("FED, alpha_to_coverage: true", "needs `samples: 4`"),
        ("FED, stencil: (pass: Replace)", "`stencil` needs a `depth`"),
        (r#"FED, depth: "z", stencil: (pass: Replace)"#, "needs a `depth` that has one"),
        (r#"FED, topology: LineList, depth: (target: "z", bias: 1)"#, "only triangles"),
        ("FED, blend: Blend(color: (Constant, One))", "needs a `blend_constant`"),
        ("FED, blend: Blend(color: (Src, One, Min))", "both factors must be `One`"),
        (r#"FED, write_mask: "xyz""#, "some of the letters"),
        ("FED, viewport: (0, 0, -1, 8)", "in a viewport it must be from 0"),
        ("FED, scissor: (0, 0, 8)", "expected `(x, y, width, height)`"),
        (r#"FED, set: {"u.matrix": "matrix * 2"}"#, "`2` is not a matrix"),
        (r#"FED, set: {"u.matrix": "translate(1)"}"#, "`translate` takes x, y and z"),
        (r#"FED, set: {"u.matrix": "view_projection"}"#, "cannot use `view_projection`"),
        (r#"FED, set: {"u.matrix": "matrix * matrix * matrix * matrix * matrix * matrix * matrix"}"#, "limit of 6"),
    ] {
        let sections = format!(
            r#"uniforms: {{"matrix": Mat4()}},
            textures: {{{OUT}, "z": Texture(format: Depth32Float, size: (8, 8), transient: true),
                "stencil": Texture(format: Depth24PlusStencil8, size: (8, 8), transient: true)}},
            buffers: {{"corners": Buffer(count: 3, of: "Corner"), "order": Buffer(file: "order.csv", of: "u32"),
                "counts": Buffer(count: 4, of: "u32")}},
            tick: [Render(name: "draw", targets: ["out"], {})]"#,
            fields.replace("FED", FED)
        );
        let found = diagnostics(loader_with(&sections, SHADER, &[("order.csv", "1\n2\n3\n")]).load());
        assert!(found.iter().any(|it| it.message.contains(message)), "{fields}: {found:#?}");
    }
}

#[test]
fn declarations_that_cannot_work_are_refused() {
    for (sections, message) in [
        (r#"textures: {"z": Texture(format: Depth24PlusStencil8, size: (8, 8))}"#, "a stencil cannot be saved"),
        (r#"samplers: {"s": Sampler(anisotropy: 4, filter: Nearest)}"#, "needs every filter"),
        (r#"samplers: {"s": Sampler(lod: (2, 1))}"#, "two mip levels"),
        (r#"buffers: {"b": Buffer(bytes: 8, of: "vec4f")}"#, "needs 16 bytes"),
        (r#"ui: (orbit: (distance: 0))"#, "needs a distance above zero"),
        (r#"ui: (orbit: (yaw: "camera_position.x"))"#, "cannot depend on itself"),
        (r#"uniforms: {"w": F32()}, ui: (window_size: ("w", "w"))"#, "must be a U32"),
    ] {
        let found = diagnostics(loader_with(sections, "", &[]).load());
        assert!(found.iter().any(|it| it.message.contains(message)), "{sections}: {found:#?}");
    }
}
