// Shows the picture to the left of a line and the result to its right.

#import "passgraph/pipeline.wgsl"

var linear: texture_2d<f32>;
var result: texture_2d<f32>;
var bilinear: sampler;

const BACKGROUND = vec3f(0.01);
const LINE = vec3f(1);

fn size() -> vec2f { return vec2f(picture_size()); }

@compute @workgroup_size(1)
fn slide() { divider_set(params.pointer.x - 0.5 * size().x); }

@fragment
fn compare(@location(0) uv: vec2f) -> @location(0) vec4f {
    let point = params.camera_center + (uv - 0.5) * params.camera_extent;
    if any(point < vec2f()) || any(point > size()) { return vec4f(BACKGROUND, 1); }
    let pixels_past_line = (point.x - 0.5 * size().x - divider_at()) * params.screen_size.x / params.camera_extent.x;
    if abs(pixels_past_line) < 1 { return vec4f(LINE, 1); }
    let before = textureSampleLevel(linear, bilinear, point / size(), 0);
    let after = textureSampleLevel(result, bilinear, point / size(), 0);
    let color = select(before, after, pixels_past_line > 0);
    return vec4f(mix(BACKGROUND, color.rgb, color.a), 1);
}
