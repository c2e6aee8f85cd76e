//! What passes `check` runs, or is refused at its own line.

use super::start;
use crate::inline::{diagnostics, loader, start_on, words};
use crate::support::software_gpus;

#[test]
fn one_layer_is_sampled_and_drawn_for_many_ticks() {
    let sections = r#"textures: {"a": Texture(format: R32Uint, size: (1, 1), layers: 5)}, tick: [
        Render(name: "count", bind: {"old": View(texture: "a", layer: 1)}, targets: [View(texture: "a", layer: 1)]),
        Render(name: "follow", bind: {"old": View(texture: "a", layer: 1)}, targets: [View(texture: "a", layer: 3)]),
    ]"#;
    let shader = "var old: texture_2d<u32>;\n@fragment fn main() -> @location(0) u32 { return textureLoad(old, vec2u(), 0).x + 1u; }";
    for gpu in software_gpus() {
        let mut simulation = start_on(gpu, loader(sections, shader));
        simulation.step(100).unwrap();
        assert_eq!(words(&mut simulation, "a"), [0, 100, 0, 101, 0]);
    }
}

#[test]
fn a_flat_value_comes_from_a_triangles_first_vertex() {
    let sections = r#"textures: {"a": Texture(format: R32Uint, size: (1, 1))},
        tick: [Render(name: "draw", vertex: "corner", fragment: "paint", vertices: 6, targets: ["a"], cull: Front)]"#;
    let shader = "struct Corner { @builtin(position) position: vec4f, @location(0) @interpolate(flat) index: u32 }
        @vertex fn corner(@builtin(vertex_index) index: u32) -> Corner {
            return Corner(vec4f(array(vec2f(-1, -1), vec2f(-1, 3), vec2f(3, -1))[index % 3u], 0, 1), index);
        }
        @fragment fn paint(corner: Corner) -> @location(0) u32 { return corner.index; }";
    for gpu in software_gpus() {
        let mut simulation = start_on(gpu, loader(sections, shader));
        simulation.step(1).unwrap();
        assert_eq!(words(&mut simulation, "a"), [3]);
    }
}

#[test]
fn sampling_clamps_to_the_edge_when_asked_to() {
    let sections = r#"textures: {"a": Texture(format: R8Unorm, size: (2, 1))}, buffers: {"seen": Buffer()},
        samplers: {"wrapping": Sampler(address: Repeat)}, tick: [Compute(name: "look", threads: 1)]"#;
    let shader = "var a: texture_2d<f32>;\nvar wrapping: sampler;\nvar<storage, read_write> seen: vec2f;
        @compute @workgroup_size(1) fn main() {
            seen = vec2f(textureSampleBaseClampToEdge(a, wrapping, vec2f(1)).x, textureSampleLevel(a, wrapping, vec2f(1), 0).x);
        }";
    for gpu in software_gpus() {
        let mut simulation = start_on(gpu, loader(sections, shader));
        simulation.write("a", &[0u8, 255]).unwrap();
        simulation.step(1).unwrap();
        let seen = simulation.read::<f32>("seen").unwrap();
        assert!(seen[0] == 1.0 && (seen[1] - 0.5).abs() < 0.01, "{seen:?}");
    }
}

#[test]
fn a_volume_is_updated_in_place_until_a_loop_ends() {
    let sections = r#"textures: {"a": Texture(format: R32Uint, size: (1, 1, 3))}, buffers: {"again": Buffer()},
        tick: [Loop(name: "rise", max: 9, while: "again", passes: [Compute(name: "add", over: "a")])]"#;
    let shader = "var a: texture_storage_3d<r32uint, read_write>;\nvar<storage, read_write> again: atomic<u32>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
            let next = textureLoad(a, vec3i(id)).x + id.z;
            textureStore(a, id, vec4u(next));
            if id.z == 1u && next < 4u { atomicStore(&again, 1u); }
        }";
    for gpu in software_gpus() {
        let mut simulation = start_on(gpu, loader(sections, shader));
        simulation.step(1).unwrap();
        assert_eq!(words(&mut simulation, "a"), [0, 4, 8]);
    }
}

#[test]
fn a_cube_must_be_six_square_layers() {
    let shader = "var sky: texture_cube<f32>;\nvar linear: sampler;
        @fragment fn main() -> @location(0) vec4f { return textureSample(sky, linear, vec3f(1)); }";
    for size in ["(4, 4), layers: 5", "(4, 4), layers: 12", "(4, 2), layers: 6"] {
        let sections = format!(
            r#"textures: {{"sky": Texture(format: Rgba8Unorm, size: {size})}}, samplers: {{"linear": Sampler()}},
            frame: [Render(name: "show", targets: ["screen"])]"#
        );
        let found = diagnostics(loader(&sections, shader).load());
        assert!(found[0].message.contains("a cube is 6 square layers"), "{}", found[0]);
    }
}

#[test]
fn every_face_of_a_cube_has_its_smaller_mips() {
    let sections = r#"buffers: {"faces": Buffer(count: 6)}, samplers: {"linear": Sampler()},
        textures: {"sky": Texture(format: Rgba16Float, size: (4, 4), layers: 6, mips: All)},
        init: [Clear(name: "light", resource: "sky", value: 1)], tick: [Compute(name: "look", threads: 6)]"#;
    let shader = "var sky: texture_cube<f32>;\nvar linear: sampler;\nvar<storage, read_write> faces: array<vec2f>;
        @compute @workgroup_size(6) fn look(@builtin(local_invocation_index) face: u32) {
            var towards = vec3f();
            towards[face / 2u] = 1 - 2 * f32(face % 2u);
            faces[face] = vec2f(textureSampleLevel(sky, linear, towards, 1).r, textureSampleLevel(sky, linear, towards, 2).r);
        }";
    for gpu in software_gpus() {
        let mut simulation = start(gpu, loader(sections, shader)).unwrap();
        simulation.step(1).unwrap();
        assert_eq!(simulation.read::<f32>("faces").unwrap(), [1.0; 12]);
    }
}

/// Each of these runs on Vulkan. Another back end may refuse it, in these words.
#[test]
fn what_opengl_cannot_do_is_refused_with_its_cause() {
    let sections = r#"textures: {
            "a": Texture(format: Rgba8Unorm, size: (2, 2)),
            "one": Texture(format: Rgba8Unorm, size: (2, 2), layers: 1),
            "two": Texture(format: Rgba8Unorm, size: (2, 2), layers: 2),
            "shadow": Texture(format: Depth32Float, size: (2, 2)),
        },
        samplers: {"near": Sampler(filter: Nearest), "soft": Sampler(), "less": Sampler(compare: Less)},
        frame: [Render(name: "show", targets: ["screen"])]"#;
    let globals = "var a: texture_2d<f32>;\nvar one: texture_2d_array<f32>;\nvar two: texture_2d_array<f32>;
        var shadow: texture_depth_2d;\nvar near: sampler;\nvar soft: sampler;\nvar less: sampler_comparison;
        fn layers(stack: texture_2d_array<f32>) -> f32 { return f32(textureNumLayers(stack)); }";
    let cases = [
        ("textureSample(a, near, uv).x + textureSample(a, soft, uv).x", "sampled with only one sampler"),
        ("textureSampleCompare(shadow, less, uv, 0.5) + textureLoad(shadow, vec2u(), 0)", "as `texture_2d<f32>`"),
        ("layers(one) + layers(two)", "pass the count as an argument"),
    ];
    for (value, cause) in cases {
        let shader = format!(
            "{globals}\n@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {{ return vec4f({value}); }}"
        );
        for gpu in software_gpus() {
            let is_gl = gpu.device().adapter_info().backend == passgraph::wgpu::Backend::Gl;
            match start(gpu, loader(sections, &shader)) {
                Ok(mut simulation) => assert!(!is_gl && simulation.screenshot([2, 2]).is_ok(), "{value}"),
                Err(message) => assert!(is_gl && message.contains(cause), "{value}: {message}"),
            }
        }
    }
}

#[test]
fn a_stage_with_too_many_bytes_of_uniforms_is_refused() {
    let sections = r#"buffers: {"seen": Buffer()}, tick: [Loop(name: "many", max: 20000, passes: [Compute(name: "a", threads: 1)])]"#;
    let shader = "struct Big { round: u32, _room: array<vec4f, 4000> }\nvar<uniform> big: Big;\nvar<storage, read_write> seen: u32;
        @compute @workgroup_size(1) fn main() { seen = big.round; }";
    let found = diagnostics(loader(sections, shader).load());
    assert!(found[0].message.contains("MiB of uniform values") && !found[0].spans.is_empty(), "{}", found[0]);
}

#[test]
fn too_many_values_between_the_stages_are_refused() {
    let sections = r#"frame: [Render(name: "show", vertex: "corner", fragment: "paint", targets: ["screen"])]"#;
    let shader = "struct Corner { @builtin(position) position: vec4f, @location(900) far: f32 }
        @vertex fn corner() -> Corner { return Corner(); }
        @fragment fn paint(corner: Corner) -> @location(0) vec4f { return vec4f(corner.far); }";
    for gpu in software_gpus() {
        let message = start(gpu, loader(sections, shader)).unwrap_err();
        assert!(message.contains("between the stages of \"show\" is 901, over this adapter's limit"), "{message}");
    }
}
