// Under the stroke: gives the brush's type to what is there, fills the gaps with more of it, or erases.

#import "send.wgsl"
#import "stats.wgsl"
#import "stroke.wgsl"
#import "types.wgsl"

var<storage> stroke: Stroke;
var<storage> cells: array<vec4u>;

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

// A type whose layer is not running goes in the highest that is.
fn brush_layer() -> i32 { return i32(min(types[params.brush].layer, params.layers - 1u)); }

fn is_brushed(cell: vec3i) -> bool {
    let object = unpack_object(cells[cell_index(cell)]);
    return object.mass != 0u && in_stroke(stroke, coarse_place(cell.xy, object.offset));
}

// A thread takes one cell. The object keeps its mass.
@compute @workgroup_size(8, 8)
fn repaint(@builtin(global_invocation_id) id: vec3u) {
    if all(id == vec3u(0u)) { keep_queue_trust(); }
    let cell = vec3i(vec2i(id.xy), brush_layer());
    if any(id.xy >= vec2u(params.world_size)) || !is_brushed(cell) { return; }
    send_object(cell, with_kind(unpack_object(cells[cell_index(cell)]), params.brush));
    queue_tile(tile_of(cell), REGRID_QUEUE);
}

// A thread takes one lattice point.
@compute @workgroup_size(8, 8)
fn paint(@builtin(global_invocation_id) point: vec3u) {
    if all(point == vec3u(0u)) { keep_queue_trust(); }
    let across = u32(params.paint_across);
    if any(point.xy >= vec2u(across)) || stroke.has_room == 0u { return; }
    let spot = lattice_point(point.xy, across, vec2i(0));
    let mass = types[params.brush].mass;
    let cell = vec3i(spot.cell, brush_layer());
    if !in_stroke(stroke, coarse_place(spot.cell, spot.offset)) || !is_clear(cell, spot.offset) { return; }
    send_object(cell, Object(spot.offset, vec2i(0), mass, params.brush, 0u));
    record(cell, 1u, mass);
}

fn erase(cell: vec3i) {
    if all(cell == vec3i(0)) { keep_queue_trust(); }
    if !is_brushed(cell) { return; }
    remove_object(cell);
    record(cell, 0xffffffffu, 0u - unpack_object(cells[cell_index(cell)]).mass);
}
