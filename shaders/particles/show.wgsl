// Adds up the stars' light, a point each, then brings it into the screen's range.

#import "galaxy.wgsl"

@group(0) @binding(2) var light: texture_2d<f32>;

struct Point {
    @builtin(position) position: vec4f,
    @location(0) color: vec3f,
}

const YOUNG = vec3f(0.5, 1.2, 3.6);
const OLD = vec3f(0.35, 0.25, 0.5);
const CORE = vec3f(1.6, 0.85, 0.4);
const SPACE = vec3f(0.001, 0.001, 0.004);
const TOTAL_LIGHT = 0.3;

@vertex
fn place(@builtin(vertex_index) star: u32) -> Point {
    let texel = vec2u(star % params.side, star / params.side);
    let position = from_texel(textureLoad(positions, texel, 0));
    let clip = vec2f(2.0, -2.0) * (to_world(position) - params.camera_center) / params.camera_extent;
    let by_age = mix(YOUNG, OLD, smoothstep(0.0, 0.5, f32(age(texel)) / f32(params.lifetime)));
    return Point(vec4f(clip, 0.0, 1.0), mix(CORE, by_age, smoothstep(0.05, 0.45, length(position))));
}

@fragment
fn shine(point: Point) -> @location(0) vec4f { return vec4f(point.color, 1.0); }

// The galaxy is equally bright whatever the number of stars, the zoom or the size of the screen.
@fragment
fn develop(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let pixels_per_unit = params.screen_size / params.camera_extent;
    let gain = params.exposure * TOTAL_LIGHT * pixels_per_unit.x * pixels_per_unit.y / f32(params.side * params.side);
    return vec4f(SPACE + 1.0 - exp(-gain * textureLoad(light, vec2u(pixel.xy), 0).rgb), 1.0);
}
