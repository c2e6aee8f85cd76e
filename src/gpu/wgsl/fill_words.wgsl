// Repeats a pattern of `period` words over runs of `run` words, which start `stride` apart.
struct Parameters {
    items: u32, row: u32, unused: vec2u, first: u32, run: u32, stride: u32, period: u32, pattern: vec4u,
}

@group(0) @binding(0) var<uniform> p: Parameters;
@group(0) @binding(1) var<storage, read_write> words: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let item = id.y * p.row + id.x;
    if item >= p.items { return; }
    let within = item % p.run;
    words[p.first + item / p.run * p.stride + within] = p.pattern[within % p.period];
}
