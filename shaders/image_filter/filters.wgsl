// The filters. They work on linear colour, repeat the picture's edge pixels beyond it, and leave alpha as it is.

#import "passgraph/color.wgsl"
#import "passgraph/pipeline.wgsl"

const X = vec2i(1, 0);
const Y = vec2i(0, 1);
const SIGMAS_IN_RADIUS = 2.5;

fn color_at(pixel: vec2i) -> vec3f { return linear_at(pixel).rgb; }
fn with_alpha(pixel: vec2i, color: vec3f) -> vec4f { return vec4f(color, picture_at(pixel).a); }

// An Rgba8UnormSrgb texture would do this by itself, but some adapters only approximate it, which Sharpen magnifies.
fn decode(pixel: vec2i) -> vec4f { return with_alpha(pixel, srgb_to_linear(picture_at(pixel).rgb)); }

// A Gaussian blur along one axis, of what the pass binds to `source`.
// One across and then one down cost far less than a square of samples.
fn gaussian(pixel: vec2i, axis: vec2i) -> vec3f {
    let radius = i32(params.radius);
    var total = vec4f();
    for (var i = -radius; i <= radius; i++) {
        let sigmas = SIGMAS_IN_RADIUS * f32(i) / f32(radius);
        total += exp(-0.5 * sigmas * sigmas) * vec4f(source_at(pixel + i * axis).rgb, 1);
    }
    return total.rgb / total.w;
}

fn streak(pixel: vec2i) -> vec4f { return vec4f(gaussian(pixel, X), 1); }

@fragment
fn blur(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy);
    return with_alpha(pixel, gaussian(pixel, Y));
}

// An unsharp mask: adds more of what a blur takes away.
@fragment
fn sharpen(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy);
    return with_alpha(pixel, color_at(pixel) + params.amount * (color_at(pixel) - gaussian(pixel, Y)));
}

// Sobel's estimate of the change in colour from one pixel to the next along `axis`.
fn slope(pixel: vec2i, axis: vec2i) -> vec3f {
    let ahead = color_at(pixel + axis - axis.yx) + 2 * color_at(pixel + axis) + color_at(pixel + axis + axis.yx);
    let behind = color_at(pixel - axis - axis.yx) + 2 * color_at(pixel - axis) + color_at(pixel - axis + axis.yx);
    return (ahead - behind) / 8;
}

@fragment
fn edges(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy);
    let across = slope(pixel, X);
    let down = slope(pixel, Y);
    return with_alpha(pixel, params.amount * sqrt(across * across + down * down));
}

struct Square { mean: vec3f, variance: f32 }

// The square that has `pixel` as a corner and lies towards `diagonal`.
fn square(pixel: vec2i, diagonal: vec2i) -> Square {
    let side = i32(params.radius) + 1;
    var total = vec4f();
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
