// `Item` is defined in front of this text.
@group(0) @binding(0) var<storage, read_write> items: array<Item>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let item = id.y * groups.x * 256u + id.x;
    if item < arrayLength(&items) { items[item] = Item(); }
}
