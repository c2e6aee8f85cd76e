// Conway's Game of Life. Each entry point is a pass of the pipeline.

#import "passgraph/hash.wgsl"
#import "passgraph/integer.wgsl"

// Filled by name, from the pipeline's uniforms and the builtins.
struct Params {
    size: u32,
    density: f32,
    tint: vec3f,
    seed: u32,
    pointer: vec2f,
    last_pointer: vec2f,
    buttons: u32,
    camera_center: vec2f,
    camera_extent: vec2f,
}

struct Census {
    alive: atomic<u32>,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var cells: texture_2d<u32>;
@group(0) @binding(2) var next: texture_storage_2d<r32uint, write>;
@group(0) @binding(3) var<storage, read_write> census: Census;

const LEFT_BUTTON = 1u;
const BRUSH_RADIUS = 1.5;
const BACKGROUND = vec3f(0.003, 0.005, 0.01);

fn survives(neighbors: u32) -> bool { return neighbors == 2u || neighbors == 3u; }
fn is_born(neighbors: u32) -> bool { return neighbors == 3u; }

fn in_world(cell: vec2u) -> bool { return all(cell < vec2u(params.size)); }

fn is_alive(cell: vec2i) -> bool {
    return textureLoad(cells, wrap2(cell, vec2i(i32(params.size))), 0).r != 0u;
}

fn set_alive(cell: vec2u, alive: bool) { textureStore(next, cell, vec4u(u32(alive))); }

fn live_neighbors(cell: vec2i) -> u32 {
    var total = 0u;
    for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) {
            if x != 0 || y != 0 { total += u32(is_alive(cell + vec2i(x, y))); }
        }
    }
    return total;
}

@compute @workgroup_size(8, 8)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    if !in_world(id.xy) { return; }
    set_alive(id.xy, hash_unit(hash3(params.seed, id.x, id.y)) < params.density);
}

@compute @workgroup_size(8, 8)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    if !in_world(id.xy) { return; }
    let cell = vec2i(id.xy);
    let neighbors = live_neighbors(cell);
    set_alive(id.xy, select(is_born(neighbors), survives(neighbors), is_alive(cell)));
}

@compute @workgroup_size(8, 8)
fn count(@builtin(global_invocation_id) id: vec3u) {
    if in_world(id.xy) && is_alive(vec2i(id.xy)) { atomicAdd(&census.alive, 1u); }
}

// The distance from a point to the line that the pointer has just moved along.
fn distance_to_stroke(point: vec2f) -> f32 {
    let stroke = params.pointer - params.last_pointer;
    let along = dot(point - params.last_pointer, stroke) / max(dot(stroke, stroke), 1e-6);
    return distance(point, params.last_pointer + saturate(along) * stroke);
}

@compute @workgroup_size(8, 8)
fn draw(@builtin(global_invocation_id) id: vec3u) {
    if in_world(id.xy) && distance_to_stroke(vec2f(id.xy) + 0.5) < BRUSH_RADIUS {
        set_alive(id.xy, params.buttons == LEFT_BUTTON);
    }
}

// Live cells are rounded squares. Dead ones glow faintly with their live neighbours.
@fragment
fn show(@location(0) uv: vec2f) -> @location(0) vec4f {
    let point = params.camera_center + (uv - 0.5) * params.camera_extent;
    let cell = vec2i(floor(point));
    let glow = 0.015 * f32(live_neighbors(cell));
    let shape = 1.0 - smoothstep(0.45, 0.7, length(fract(point) - 0.5));
    let light = select(glow, max(shape, glow), is_alive(cell));
    return vec4f(BACKGROUND + light * params.tint, 1.0);
}
