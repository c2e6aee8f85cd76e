// The dye, which is finer than the grid and only goes where the fluid takes it.

#import "passgraph/color.wgsl"
#import "tank.wgsl"

@group(1) @binding(0) var dye: texture_2d<f32>;
@group(1) @binding(1) var next_dye: texture_storage_2d<rgba16float, write>;
@group(1) @binding(2) var bilinear: sampler;

const WATER = vec3f(0.002, 0.003, 0.008);
const HUES_PER_SECOND = 0.04;

fn dye_at(point: vec2f) -> vec3f { return textureSampleLevel(dye, bilinear, point / vec2f(tank()), 0.0).rgb; }
fn texel_center(texel: vec2u) -> vec2f { return (vec2f(texel) + 0.5) / f32(params.detail); }
fn ink(hue: f32) -> vec3f { return hsv(hue + HUES_PER_SECOND * params.time, 0.85, 1.0); }

@compute @workgroup_size(8, 8)
fn carry(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(dye)) { return; }
    let point = texel_center(id.xy);
    var color = (1.0 - params.fade) * dye_at(upstream(point));
    for (var number = 0u; number < JETS; number++) {
        color = mix(color, ink(0.5 + 0.25 * f32(number)), jet_strength(point, jet(number)));
    }
    textureStore(next_dye, id.xy, vec4f(color, 1.0));
}

@compute @workgroup_size(8, 8)
fn pour(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(dye)) { return; }
    let point = texel_center(id.xy);
    textureStore(next_dye, id.xy, vec4f(mix(dye_at(point), ink(0.25), nozzle(point, params.pointer)), 1.0));
}

@fragment
fn show(@location(0) uv: vec2f) -> @location(0) vec4f {
    let point = params.camera_center + (uv - 0.5) * params.camera_extent;
    let color = dye_at(point);
    // Thin dye is darkened, which brings out the filaments.
    let shown = WATER + color * sqrt(max(color.r, max(color.g, color.b)));
    return vec4f(select(vec3f(0.0), shown, in_tank(vec2i(floor(point)))), 1.0);
}
