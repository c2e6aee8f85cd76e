// Bloom: keep what is brighter than white, blur it, and add it back.

#import "passgraph/pipeline.wgsl"

var light: texture_2d<f32>;
var source: texture_2d<f32>;
var smoothly: sampler;

const THRESHOLD = 0.9;
const BLUR_TAPS = 14;
// Colours below this are shown as they are; brighter ones are eased towards white.
const KNEE = 0.7;

fn light_at(uv: vec2f) -> vec3f { return textureSampleLevel(light, smoothly, uv, 0.0).rgb; }

@fragment
fn gather(@location(0) uv: vec2f) -> @location(0) vec4f {
    let pixel = fwidth(uv);
    var sum = vec3f(0.0);
    for (var i = 0u; i < 9u; i++) {
        let color = light_at(uv + (vec2f(vec2u(i % 3u, i / 3u)) - 1.0) * pixel / 3.0);
        let brightest = max(max(color.r, color.g), max(color.b, THRESHOLD));
        sum += color * (1.0 - THRESHOLD / brightest);
    }
    return vec4f(sum / 9.0, 1.0);
}

// A sharp core with a long tail.
fn blur(uv: vec2f, axis: vec2f) -> vec4f {
    let step = axis / vec2f(textureDimensions(light));
    var sum = vec4f(0.0);
    for (var i = -BLUR_TAPS; i <= BLUR_TAPS; i++) {
        sum += vec4f(light_at(uv + f32(i) * step), 1.0) * (exp(-0.22 * abs(f32(i))) - 0.04);
    }
    return sum / sum.a;
}

@fragment
fn blur_across(@location(0) uv: vec2f) -> @location(0) vec4f { return blur(uv, vec2f(1.0, 0.0)); }

@fragment
fn blur_down(@location(0) uv: vec2f) -> @location(0) vec4f { return blur(uv, vec2f(0.0, 1.0)); }

@fragment
fn show(@location(0) uv: vec2f) -> @location(0) vec4f {
    let color = textureSampleLevel(source, smoothly, uv, 0.0).rgb + params.glow * light_at(uv);
    let excess = max(color - KNEE, vec3f(0.0));
    return vec4f(color - excess + (1.0 - KNEE) * (1.0 - exp(-excess / (1.0 - KNEE))), 1.0);
}
