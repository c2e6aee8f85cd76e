// `Item` is defined in front of this text.
struct Parameters { items: u32, row: u32, unused: vec2u, read_at: u32, write_at: u32 }

@group(0) @binding(0) var<uniform> p: Parameters;
@group(0) @binding(1) var<storage> source: array<Item>;
@group(0) @binding(2) var<storage, read_write> copy: array<Item>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let item = id.y * p.row + id.x;
    if item < p.items { copy[p.write_at + item] = source[p.read_at + item]; }
}
