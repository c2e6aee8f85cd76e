use super::{OUT, on_each, pixel, row};
use crate::inline::{loader, loader_with};

/// A compute pass writes a quad over the left quarter, and two instances of it.
const QUADS: &str = "
    struct Corner { pad: f32, place: vec2f }
    struct Copy { tint: vec3f, shift: f32 }
    struct Draw { indices: u32, instances: u32, first: u32, base: i32, first_instance: u32 }
    var<storage, read_write> corners: array<Corner>;
    var<storage, read_write> copies: array<Copy>;
    var<storage, read_write> order: array<array<u32, 3>, 2>;
    var<storage, read_write> draw: Draw;
    @compute @workgroup_size(1) fn fill() {
        for (var i = 0u; i < 4u; i++) { corners[i].place = vec2f(f32(i & 1u) * 0.5 - 1, f32(i >> 1u) * 2 - 1); }
        copies[0] = Copy(vec3f(1, 0, 0), 0);
        copies[1] = Copy(vec3f(0.2, 1, 0), 1);
        order = array(array(0u, 1u, 2u), array(2u, 1u, 3u));
        draw = Draw(6, 1, 0, 0, 0);
    }
    struct Shaded { @builtin(position) clip: vec4f, @location(0) tint: vec4f }
    @vertex fn place(@location(0) position: vec4f, @location(3) tint: vec4f, @location(1) shift: f32) -> Shaded {
        return Shaded(position + vec4f(shift, 0, 0, 0), tint);
    }
    @fragment fn shade(shaded: Shaded) -> @location(0) vec4f { return shaded.tint; }";

fn quads(fields: &str) -> passgraph::Loader {
    let sections = format!(
        r#"textures: {{{OUT}}},
        buffers: {{"corners": Buffer(count: 4), "copies": Buffer(count: 2), "order": Buffer(), "draw": Buffer()}},
        tick: [
            Compute(name: "fill", threads: 1),
            Render(name: "quads", targets: ["out"], {fields}, attributes: {{
                "position": "corners.place", "tint": Instance("copies.tint"), "shift": Instance("copies.shift"),
            }}),
        ]"#
    );
    loader(&sections, QUADS)
}

#[test]
fn vertices_instances_and_indices_come_from_buffers_that_a_compute_pass_wrote() {
    for fields in [r#"indices: "order""#, "topology: TriangleStrip"] {
        for mut simulation in on_each(quads(fields)) {
            for y in [0, 7] {
                assert_eq!(row(&mut simulation, y), [255, 255, 0, 0, 51, 51, 0, 0], "{fields}");
            }
            assert_eq!(pixel(&mut simulation, 4, 4), [51, 255, 0, 255]);
        }
    }
}

#[test]
fn an_indexed_draw_takes_its_counts_from_a_buffer() {
    for mut simulation in on_each(quads(r#"indices: "order", indirect: "draw""#)) {
        assert_eq!(row(&mut simulation, 3), [255, 255, 0, 0, 0, 0, 0, 0]);
    }
}

#[test]
fn the_winding_decides_which_side_is_culled() {
    for (winding, red) in [("Ccw", 255), ("Cw", 0)] {
        for mut simulation in on_each(quads(&format!(r#"indices: "order", cull: Back, front_face: {winding}"#))) {
            assert_eq!(pixel(&mut simulation, 0, 0)[0], red, "{winding}");
        }
    }
}

#[test]
fn a_vertex_shader_has_its_own_file_its_own_main_and_its_own_globals() {
    let sections = format!(
        r#"uniforms: {{"squeeze": F32(default: 0.5), "red": F32(default: 0.2)}},
        textures: {{{OUT}}},
        buffers: {{"corner": Buffer(file: "corners.csv")}},
        tick: [Render(name: "draw", vertex_shader: "v.wgsl", targets: ["out"])]"#
    );
    let vertex = "struct U { squeeze: f32, never_read: mat4x4f }
        @group(0) @binding(0) var<uniform> u: U;
        @vertex fn main(@location(0) corner: vec2f) -> @builtin(position) vec4f {
            return vec4f(corner.x * u.squeeze, corner.y, 0, 1);
        }";
    let fragment = "struct U { other: vec4u, red: f32 }
        var<uniform> u: U;
        @fragment fn main() -> @location(0) vec4f { return vec4f(u.red); }";
    let files = [("v.wgsl", vertex), ("corners.csv", "x,y\n-1,-1\n9,-1\n-1,9\n")];
    for mut simulation in on_each(loader_with(&sections, fragment, &files)) {
        assert_eq!(row(&mut simulation, 4), [0, 0, 51, 51, 51, 51, 51, 51]);
    }
}
