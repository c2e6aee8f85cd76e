// Moves a user's workgroup counts into the arguments, unless a loop has ended or they are over the limit.
struct Parameters { argument: u32, first: u32, limit: u32, pass_id: u32 }

@group(0) @binding(0) var<uniform> p: Parameters;
@group(0) @binding(1) var<storage> words: array<u32>;
@group(0) @binding(2) var<storage, read_write> arguments: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> control: array<vec4u>;

@compute @workgroup_size(1)
fn main() {
    if arguments[p.argument].x == 0u { return; }
    var counts = vec3u(words[p.first], words[p.first + 1u], words[p.first + 2u]);
    let largest = max(counts.x, max(counts.y, counts.z));
    if largest > p.limit {
        control[0].x = p.pass_id;
        control[0].y = largest;
        counts = vec3u(0u);
    }
    arguments[p.argument] = vec4u(counts, 0u);
}
