//! The smaller mips of a texture that starts from a file.

use super::{assert_near, python};
use crate::inline::Project;

/// What a shader loads with the arguments `load`, for `i` of 0 and 1, once Python has run `save`.
fn seen(fields: &str, ty: &str, load: &str, save: &str) -> Vec<f32> {
    let sections = format!(
        r#"textures: {{"t": Texture({fields}, mips: All)}}, buffers: {{"seen": Buffer(count: 2)}},
        tick: [Compute(name: "look", over: "seen")]"#
    );
    let shader = format!(
        "var t: {ty};
        var<storage, read_write> seen: array<vec4f>;
        @compute @workgroup_size(1) fn look(@builtin(global_invocation_id) id: vec3u) {{
            let i = id.x;
            seen[i] = vec4f(textureLoad(t, {load}));
        }}"
    );
    let project = Project::new(&sections, &shader);
    python(&project, save);
    let mut simulation = project.start();
    simulation.step(1).unwrap();
    simulation.read("seen").unwrap()
}

fn reds(texels: &[f32]) -> [f32; 2] {
    [texels[0], texels[4]]
}

#[test]
fn srgb_is_averaged_in_linear_light() {
    let stripes = "Image.fromarray(np.array([[[255, 0, 255, 255], [0, 0, 255, 0]] * 2] * 4, 'u1')).save('t.png')";
    for format in ["Rgba8UnormSrgb", "Bgra8UnormSrgb", "Rgba8Unorm"] {
        let texels = seen(&format!(r#"format: {format}, file: "t.png""#), "texture_2d<f32>", "vec2u(), i + 1", stripes);
        assert_near(&texels, &[0.5, 0.0, 1.0, 0.5].repeat(2), 0.005, format);
    }
}

#[test]
fn an_odd_size_loses_no_texel() {
    let fields = r#"format: R32Float, file: "t.npy""#;
    let save = "np.save('t', np.array([[0, 0, 10, 0, 30]] * 2 + [[0, 0, 10, 0, 45]], 'f4'))";
    assert_near(&reds(&seen(fields, "texture_2d<f32>", "vec2u(i, 0), 1", save)), &[2.0, 16.0], 1e-6, "mip 1");
    assert_near(&reds(&seen(fields, "texture_2d<f32>", "vec2u(), 2", save)), &[9.0; 2], 1e-6, "the mean of all");
}

#[test]
fn layers_stay_apart_and_slices_merge() {
    let save = "np.save('t', np.arange(8, dtype='f4').reshape(2, 2, 2))";
    let layers = r#"format: R32Float, size: (2, 2), layers: 2, file: "t.npy""#;
    assert_eq!(reds(&seen(layers, "texture_2d_array<f32>", "vec2u(), i, 1", save)), [1.5, 5.5]);
    let volume = r#"format: R32Float, size: (2, 2, 2), file: "t.npy""#;
    assert_eq!(reds(&seen(volume, "texture_3d<f32>", "vec3u(), 1", save)), [3.5; 2]);
}

#[test]
fn integers_are_picked_and_not_blended() {
    let save = "np.save('t', np.array([[4, 9, 7, 0]]))";
    let texels = seen(r#"format: R32Uint, file: "t.npy""#, "texture_2d<u32>", "vec2u(i, 0), 1", save);
    assert_eq!(reds(&texels), [4.0, 7.0]);
}
