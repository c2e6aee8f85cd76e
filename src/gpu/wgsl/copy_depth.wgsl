// Copies one layer of a depth texture. `load` is defined in front of this text.
@group(0) @binding(0) var<uniform> layer: vec4u;

@fragment
fn main(@builtin(position) position: vec4f) -> @builtin(frag_depth) f32 {
    return load(vec3u(vec2u(position.xy), layer.x), 0u).x;
}
