// The filters. They work on linear colour, repeat the picture's edge pixels beyond it, and leave alpha as it is.

#import "passgraph/color.wgsl"

struct Params {
    radius: u32,
    amount: f32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var linear: texture_2d<f32>;
@group(0) @binding(3) var streaked: texture_2d<f32>;

const X = vec2i(1, 0);
const Y = vec2i(0, 1);
const SIGMAS_IN_RADIUS = 2.5;

fn inside(pixel: vec2i) -> vec2i { return clamp(pixel, vec2i(0), vec2i(textureDimensions(picture)) - 1); }
fn color_at(pixel: vec2i) -> vec3f { return textureLoad(linear, inside(pixel), 0).rgb; }
fn with_alpha(pixel: vec2i, color: vec3f) -> vec4f { return vec4f(color, textureLoad(picture, pixel, 0).a); }

// An Rgba8UnormSrgb texture would do this by itself, but some adapters only approximate it, which Sharpen magnifies.
@fragment
fn decode(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let stored = textureLoad(picture, vec2i(position.xy), 0);
    return vec4f(srgb_to_linear(stored.rgb), stored.a);
}

// A Gaussian blur along one axis. One across and then one down cost far less than a square of samples.
fn gaussian(source: texture_2d<f32>, pixel: vec2i, axis: vec2i) -> vec3f {
    let radius = i32(params.radius);
    var total = vec4f(0.0);
    for (var i = -radius; i <= radius; i++) {
        let sigmas = SIGMAS_IN_RADIUS * f32(i) / f32(radius);
        total += exp(-0.5 * sigmas * sigmas) * vec4f(textureLoad(source, inside(pixel + i * axis), 0).rgb, 1.0);
    }
    return total.rgb / total.w;
}

@fragment
fn streak(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return vec4f(gaussian(linear, vec2i(position.xy), X), 1.0);
}

@fragment
fn blur(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy);
    return with_alpha(pixel, gaussian(streaked, pixel, Y));
}

// An unsharp mask: adds more of what a blur takes away.
@fragment
fn sharpen(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy);
    return with_alpha(pixel, color_at(pixel) + params.amount * (color_at(pixel) - gaussian(streaked, pixel, Y)));
}

// Sobel's estimate of the change in colour from one pixel to the next along `axis`.
fn slope(pixel: vec2i, axis: vec2i) -> vec3f {
    let ahead = color_at(pixel + axis - axis.yx) + 2.0 * color_at(pixel + axis) + color_at(pixel + axis + axis.yx);
    let behind = color_at(pixel - axis - axis.yx) + 2.0 * color_at(pixel - axis) + color_at(pixel - axis + axis.yx);
    return (ahead - behind) / 8.0;
}

@fragment
fn edges(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy);
    let across = slope(pixel, X);
    let down = slope(pixel, Y);
    return with_alpha(pixel, params.amount * sqrt(across * across + down * down));
}

struct Square {
    mean: vec3f,
    variance: f32,
}

// The square that has `pixel` as a corner and lies towards `diagonal`.
fn square(pixel: vec2i, diagonal: vec2i) -> Square {
    let side = i32(params.radius) + 1;
    var total = vec4f(0.0);
    for (var y = 0; y < side; y++) {
        for (var x = 0; x < side; x++) {
            let color = color_at(pixel + diagonal * vec2i(x, y));
            total += vec4f(color, dot(color, color));
        }
    }
    let mean = total / f32(side * side);
    return Square(mean.rgb, mean.w - dot(mean.rgb, mean.rgb));
}

fn calmer(a: Square, b: Square) -> Square {
    if b.variance < a.variance { return b; }
    return a;
}

// Kuwahara's filter: the mean of the calmest of four squares, which flattens detail but keeps edges.
@fragment
fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy);
    let upper = calmer(square(pixel, -X - Y), square(pixel, X - Y));
    let lower = calmer(square(pixel, Y - X), square(pixel, X + Y));
    return with_alpha(pixel, calmer(upper, lower).mean);
}
