// The box's least corner and its greatest.
fn $corners() -> mat2x3f { return $CORNERS; }
fn $middle() -> vec3f { return 0.5 * ($corners()[0] + $corners()[1]); }
fn $half() -> vec3f { return 0.5 * abs($corners()[1] - $corners()[0]); }
// The twelve edges of the box: four along each axis.
@vertex
fn $edge(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    let bits = vec3u(vertex, vertex >> 1u, vertex >> 2u) & vec3u(1u);
    var turns = array(bits, bits.zxy, bits.yzx);
    return $project(mix($corners()[0], $corners()[1], vec3f(turns[vertex >> 3u])));
}
@fragment
fn $ink() -> @location(0) vec4f { return vec4f(0.12, 0.12, 0.12, 1.0); }
