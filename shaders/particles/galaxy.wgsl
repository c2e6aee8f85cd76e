// What the passes share. The galaxy lies around the origin, and has a radius of about 1.

#import "passgraph/hash.wgsl"

struct Params {
    side: u32,
    time_step: f32,
    lifetime: u32,
    arms: u32,
    tilt: f32,
    exposure: f32,
    seed: u32,
    tick: u32,
    pointer: vec2f,
    buttons: u32,
    screen_size: vec2f,
    camera_center: vec2f,
    camera_extent: vec2f,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var positions: texture_2d<f32>;

// The middle of the camera's world.
const CENTER = vec2f(1.2, 0.675);

// Not every GL adapter can render to 32-bit floats, and a 16-bit one is too coarse for an orbit.
// So a texel holds a vector in xy, and in zw what was lost by rounding it.
fn to_texel(value: vec2f) -> vec4f {
    let rounded = quantizeToF16(value);
    return vec4f(rounded, value - rounded);
}

fn from_texel(texel: vec4f) -> vec2f { return texel.xy + texel.zw; }

// Ticks since the star was born.
fn age(star: vec2u) -> u32 {
    return (hash_below(hash3(params.seed, star.x, star.y), params.lifetime) + params.tick) % params.lifetime;
}

fn foreshortening() -> vec2f { return vec2f(1.0, cos(radians(params.tilt))); }
fn to_world(position: vec2f) -> vec2f { return CENTER + position * foreshortening(); }
fn from_world(point: vec2f) -> vec2f { return (point - CENTER) / foreshortening(); }
