// Shows the picture to the left of a line and the result to its right.

struct Params {
    pointer: vec2f,
    screen_size: vec2f,
    camera_center: vec2f,
    camera_extent: vec2f,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var linear: texture_2d<f32>;
@group(0) @binding(2) var result: texture_2d<f32>;
@group(0) @binding(3) var bilinear: sampler;
@group(0) @binding(4) var<storage> divider: f32;
@group(0) @binding(5) var<storage, read_write> next_divider: f32;

const BACKGROUND = vec3f(0.01);
const LINE = vec3f(1.0);

fn size() -> vec2f { return vec2f(textureDimensions(linear)); }

@compute @workgroup_size(1)
fn slide() { next_divider = params.pointer.x - 0.5 * size().x; }

@fragment
fn compare(@location(0) uv: vec2f) -> @location(0) vec4f {
    let point = params.camera_center + (uv - 0.5) * params.camera_extent;
    if any(point < vec2f(0.0)) || any(point > size()) { return vec4f(BACKGROUND, 1.0); }
    let pixels_past_line = (point.x - 0.5 * size().x - divider) * params.screen_size.x / params.camera_extent.x;
    if abs(pixels_past_line) < 1.0 { return vec4f(LINE, 1.0); }
    let before = textureSampleLevel(linear, bilinear, point / size(), 0.0);
    let after = textureSampleLevel(result, bilinear, point / size(), 0.0);
    let color = select(before, after, pixels_past_line > 0.0);
    return vec4f(mix(BACKGROUND, color.rgb, color.a), 1.0);
}
