// Fills or copies one mip level. `texel` and `store` are defined in front of this text.
struct Parameters { size: vec4u, value: vec4u }

@group(0) @binding(0) var<uniform> p: Parameters;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if all(id < p.size.xyz) { store(id, texel(id)); }
}
