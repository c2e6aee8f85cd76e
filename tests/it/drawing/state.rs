use super::{OUT, on_each, pixel, row};
use crate::inline::{Project, loader, run};

/// `shape` covers the target from its left edge to `edge`, in pixels, at the depth `z`.
const SHAPES: &str = "
    struct U { edge: f32, z: f32, color: vec4f }
    var<uniform> u: U;
    @vertex fn shape(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        let right = u.edge / 4 - 1;
        return vec4f(array(vec2f(right, -9), vec2f(right, 9), vec2f(-19, 0))[i], u.z, 1);
    }
    @fragment fn paint() -> @location(0) vec4f { return u.color; }";

fn shape(name: &str, edge: f32, z: f32, red: f32, fields: &str) -> String {
    let set = format!(r#"{{"u.edge": {edge}, "u.z": {z}, "u.color": ({red}, 0.4, 0, 0.5)}}"#);
    format!(r#"Render(name: "{name}", vertex: "shape", targets: ["out"], set: {set}, {fields}),"#)
}

fn drawn(depth_format: &str, passes: &[String]) -> impl Iterator<Item = passgraph::Simulation> + use<> {
    let depth = format!(r#""z": Texture(format: {depth_format}, size: (8, 8), transient: true)"#);
    let textures = format!("{OUT}, {}", if depth_format.is_empty() { "" } else { &depth });
    on_each(loader(&format!("textures: {{{textures}}}, tick: [{}]", passes.concat()), SHAPES))
}

fn assert_near<const N: usize>(found: [u8; N], expected: [u8; N]) {
    assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1), "{found:?} is not {expected:?}");
}

#[test]
fn a_half_covered_pixel_is_half_as_bright_and_the_rest_of_the_target_is_kept() {
    let passes = [shape("ground", 8.0, 0.0, 0.2, ""), shape("edge", 3.5, 0.0, 1.0, "samples: 4")];
    for mut simulation in drawn("", &passes) {
        assert_near(row(&mut simulation, 2), [255, 255, 255, 153, 51, 51, 51, 51]);
    }
}

#[test]
fn samples_and_their_depths_last_from_one_pass_to_the_next() {
    let near = shape("near", 3.5, 0.2, 1.0, r#"samples: 4, clear: 0, depth: "z""#);
    let far = shape("far", 6.0, 0.8, 0.2, r#"samples: 4, depth: (target: "z", clear: None)"#);
    for mut simulation in drawn("Depth32Float", &[near, far]) {
        assert_near(row(&mut simulation, 2), [255, 255, 255, 153, 51, 51, 0, 0]);
    }
}

#[test]
fn a_write_between_two_multisampled_passes_is_seen_by_the_second() {
    let first = shape("first", 8.0, 0.0, 1.0, "samples: 4");
    let between = shape("between", 6.0, 0.0, 0.2, "");
    let second = shape("second", 2.0, 0.0, 0.6, "samples: 4");
    for mut simulation in drawn("", &[first, between, second]) {
        assert_near(row(&mut simulation, 2), [153, 153, 51, 51, 51, 51, 255, 255]);
    }
}

#[test]
fn a_multisampled_depth_reaches_its_texture() {
    let pass = shape("near", 3.0, 0.25, 1.0, r#"samples: 4, depth: "z""#);
    let sections = format!(r#"textures: {{{OUT}, "z": Texture(format: Depth32Float, size: (8, 8))}}, frame: [{pass}]"#);
    let mut simulation = run(&sections, SHAPES, 0);
    simulation.screenshot([8, 8]).unwrap();
    assert_eq!(simulation.read::<f32>("z").unwrap()[2..4], [0.25, 1.0]);
}

#[test]
fn a_stencil_masks_a_later_pass() {
    for samples in [1, 4] {
        let mark = format!(r#"samples: {samples}, write_mask: "", depth: "z", stencil: (pass: Replace, reference: 7)"#);
        let test = format!(
            r#"samples: {samples}, depth: (target: "z", clear: None, compare: Always),
            stencil: (compare: Equal, reference: 0)"#
        );
        let passes = [shape("mark", 3.0, 0.0, 1.0, &mark), shape("fill", 6.0, 0.0, 0.2, &test)];
        for mut simulation in drawn("Depth24PlusStencil8", &passes) {
            assert_eq!(row(&mut simulation, 2), [0, 0, 0, 51, 51, 51, 0, 0], "{samples} samples");
        }
    }
}

#[test]
fn a_bias_wins_a_tie_of_depths() {
    for (bias, red) in [(0, 255), (-16, 51)] {
        let second = format!(r#"depth: (target: "z", clear: None, bias: {bias})"#);
        let passes = [shape("first", 8.0, 0.5, 1.0, r#"depth: "z""#), shape("second", 8.0, 0.5, 0.2, &second)];
        for mut simulation in drawn("Depth32Float", &passes) {
            assert_eq!(pixel(&mut simulation, 3, 3)[0], red, "bias {bias}");
        }
    }
}

#[test]
fn a_viewport_moves_the_picture_and_a_scissor_cuts_it() {
    for (fields, upper, lower) in [
        ("viewport: (4, 0, 4, 4)", [0, 0, 0, 0, 255, 255, 0, 0], [0; 8]),
        ("scissor: (1, 4, 100, 100)", [0; 8], [0, 255, 255, 255, 0, 0, 0, 0]),
        ("viewport: (0, 0, 0, 8), clear: 0.2", [51; 8], [51; 8]),
    ] {
        for mut simulation in drawn("", &[shape("half", 4.0, 0.0, 1.0, fields)]) {
            assert_eq!([row(&mut simulation, 1), row(&mut simulation, 6)], [upper, lower], "{fields}");
        }
    }
}

#[test]
fn any_factors_blend_and_a_mask_keeps_channels() {
    let blend = "blend: Blend(color: (Constant, One, ReverseSubtract), alpha: (One, Zero)), blend_constant: 0.5";
    let fields = format!(r#"clear: (1, 1, 1, 1), {blend}, write_mask: "ra""#);
    for mut simulation in drawn("", &[shape("darken", 8.0, 0.0, 0.4, &fields)]) {
        assert_near(pixel(&mut simulation, 3, 3), [204, 255, 255, 128]);
    }
}

#[test]
fn a_target_that_is_masked_whole_needs_no_output() {
    let sections = format!(
        r#"textures: {{{OUT}}}, buffers: {{"pixels": Buffer()}}, tick: [Render(name: "count", targets: ["out"], write_mask: "")]"#
    );
    let shader = "var<storage, read_write> pixels: atomic<u32>;\n@fragment fn count() { atomicAdd(&pixels, 1); }";
    assert_eq!(run(&sections, shader, 1).read::<u32>("pixels").unwrap(), [64]);
}

#[test]
fn colour_that_is_encoded_already_is_shown_as_it_is() {
    let shader = "@fragment fn grey() -> @location(0) vec4f { return vec4f(128.0 / 255); }";
    for (screen, level) in [("Linear", 188), ("Encoded", 128)] {
        let sections = format!(r#"screen: {screen}, frame: [Render(name: "grey", targets: ["screen"])]"#);
        assert_eq!(run(&sections, shader, 0).screenshot([2, 2]).unwrap()[0], level);
    }
}

#[test]
fn six_pictures_make_a_cube_and_a_sampler_can_be_held_to_a_mip() {
    let sections = r#"textures: {"sky": Texture(file: ["0.png", "1.png", "2.png", "3.png", "4.png", "5.png"],
            format: Rgba8Unorm, mips: All)},
        samplers: {"blurred": Sampler(lod: (1, 1), mag_filter: Nearest)},
        buffers: {"seen": Buffer()},
        tick: [Compute(name: "look", threads: 1)]"#;
    let shader = "var sky: texture_cube<f32>;
        var blurred: sampler;
        var<storage, read_write> seen: array<u32, 3>;
        fn red(way: vec3f) -> u32 { return u32(round(255 * textureSampleLevel(sky, blurred, way, 0).r)); }
        @compute @workgroup_size(1) fn look() { seen = array(red(vec3f(1, 0, 0)), red(vec3f(0, -1, 0)), red(vec3f(0, 0, 1))); }";
    let project = Project::new(sections, shader);
    for face in 0..6u8 {
        let picture = image::GrayImage::from_fn(2, 2, |x, _| image::Luma([20 * face + 100 * x as u8]));
        picture.save(project.path(&format!("{face}.png"))).unwrap();
    }
    for mut simulation in on_each(passgraph::Pipeline::find(project.path("p.ron"))) {
        assert_eq!(simulation.read::<u32>("seen").unwrap(), [50, 110, 130]);
    }
}
