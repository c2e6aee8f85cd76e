// Bloom. Each filter's weights add up to 1, so light is moved about but none is added.

#import "passgraph/pipeline.wgsl"

var source: texture_2d<f32>;
var bilinear: sampler;

fn tap(uv: vec2f, texels: vec2f) -> vec3f {
    return textureSampleLevel(source, bilinear, uv + texels / vec2f(textureDimensions(source)), 0).rgb;
}

// The mean of four bilinear samples, each `reach` texels away in both x and y.
fn blur(uv: vec2f, reach: f32) -> vec3f {
    let upper = tap(uv, vec2f(-reach, -reach)) + tap(uv, vec2f(reach, -reach));
    let lower = tap(uv, vec2f(-reach, reach)) + tap(uv, vec2f(reach, reach));
    return 0.25 * (upper + lower);
}

// Weighs four texels 1, 3, 3, 1 along each axis.
@fragment
fn shrink(@location(0) uv: vec2f) -> @location(0) vec4f { return vec4f(blur(uv, 0.75), 1); }

// Alpha blending mixes this into the finer mip.
@fragment
fn enlarge(@location(0) uv: vec2f) -> @location(0) vec4f { return vec4f(blur(uv, 0.5), params.spread); }

@fragment
fn develop(@builtin(position) pixel: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    let light = mix(scene_at(vec2i(pixel.xy)).rgb, blur(uv, 0.5), params.bloom);
    return vec4f(1 - exp(-light), 1);
}
