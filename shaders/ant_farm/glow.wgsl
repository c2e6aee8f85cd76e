// The light of glowing and hot things. It is gathered into a small picture of the world, and blurred each way.

#import "screen/shine.wgsl"

var glow: texture_2d<f32>;
var next_glow: texture_storage_2d<rgba16float, write>;

// In texels.
const REACH = 12;

@compute @workgroup_size(16, 8)
fn gather_glow(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(next_glow)) { return; }
    var light = vec3f(0.0);
    for (var n = 0u; n < GLOW_TEXEL * GLOW_TEXEL; n++) {
        light += light_from(vec2i(id.xy * GLOW_TEXEL + vec2u(n % GLOW_TEXEL, n / GLOW_TEXEL)));
    }
    // The root lets a lone spark be seen, and keeps a lake of lava from blinding.
    let mean = light / f32(GLOW_TEXEL * GLOW_TEXEL);
    textureStore(next_glow, id.xy, vec4f(mean * inverseSqrt(length(mean) + 0.02), 1.0));
}

fn blur(texel: vec2u, step: vec2i) {
    let size = textureDimensions(glow);
    if any(texel >= size) { return; }
    var light = vec3f(0.0);
    for (var along = -REACH; along <= REACH; along++) {
        let at = clamp(vec2i(texel) + step * along, vec2i(0), vec2i(size) - 1);
        let nearness = 1.0 - f32(abs(along)) / f32(REACH + 1);
        light += textureLoad(glow, at, 0).rgb * (0.5 * nearness * nearness + pow(nearness, 12.0));
    }
    textureStore(next_glow, texel, vec4f(light / 6.0, 1.0));
}

@compute @workgroup_size(16, 8)
fn spread_glow_across(@builtin(global_invocation_id) id: vec3u) { blur(id.xy, vec2i(1, 0)); }

@compute @workgroup_size(16, 8)
fn spread_glow_down(@builtin(global_invocation_id) id: vec3u) { blur(id.xy, vec2i(0, 1)); }
