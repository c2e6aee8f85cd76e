// Places and erases objects under the stroke.

#import "send.wgsl"
#import "stats.wgsl"
#import "stroke.wgsl"
#import "types.wgsl"

struct Params {
    brush: u32,
    // Points along a side of the lattice on which objects are placed.
    across: u32,
}

@group(1) @binding(0) var<uniform> params: Params;
@group(1) @binding(1) var<storage> stroke: Stroke;
@group(1) @binding(2) var<storage> cells: array<vec4u>;

// Nothing is placed within 1.08 d of another object, so painting does not start merges.
const CLEARANCE_SQUARED = 104367705u;

fn is_clear(cell: vec3i, offset: vec2i) -> bool {
    for (var bit = 0u; bit < BLOCK * BLOCK; bit++) {
        let step = bit_step(bit);
        let other = unpack_object(cells[cell_index(cell_at(cell, step))]);
        if other.mass != 0u && hex_length_squared(step * PITCH + other.offset - offset) < CLEARANCE_SQUARED {
            return false;
        }
    }
    return true;
}

// Both are negative, as two's complement, for an object that is erased.
fn record(cell: vec3i, objects: u32, mass: u32) {
    atomicAdd(&stats.objects_placed, objects);
    atomicAdd(&stats.mass_placed, mass);
    // The next sample may come before the next census.
    atomicAdd(&stats.objects, objects);
    atomicAdd(&stats.mass, mass);
    queue_tile(tile_of(cell), REGRID_QUEUE);
}

// A thread takes one lattice point. A type whose layer is not running goes in the highest that is.
@compute @workgroup_size(8, 8)
fn paint(@builtin(global_invocation_id) point: vec3u) {
    if any(point.xy >= vec2u(params.across)) || stroke.has_room == 0u { return; }
    let spot = lattice_point(point.xy, params.across, vec2i(0));
    let row = types[params.brush];
    let cell = vec3i(spot.cell, i32(min(row.layer, world.layers - 1u)));
    if !in_stroke(stroke, coarse_place(spot.cell, spot.offset)) || !is_clear(cell, spot.offset) { return; }
    send_object(cell, Object(spot.offset, vec2i(0), row.mass, params.brush, 0u));
    record(cell, 1u, row.mass);
}

// A thread takes one cell of one layer.
@compute @workgroup_size(8, 8)
fn erase(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= vec2u(world.world_size)) { return; }
    let cell = vec3i(id);
    let object = unpack_object(cells[cell_index(cell)]);
    if object.mass == 0u || !in_stroke(stroke, coarse_place(cell.xy, object.offset)) { return; }
    remove_object(cell);
    record(cell, 0xffffffffu, 0u - object.mass);
}
