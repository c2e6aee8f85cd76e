// How a pass changes the world: it reads `cells`, writes the changed objects to `moved`, and tells the cells they
// now belong in. `regrid` then brings them back. The caller queues the tiles of its own layer for it.

#import "arrivals.wgsl"
#import "tiles.wgsl"

var<storage, read_write> moved: array<vec4u>;
var<storage, read_write> arrivals: array<atomic<u32>>;

fn remove_object(cell: vec3i) { atomicOr(&arrivals[cell_index(cell)], ARRIVAL_VACATED_MASK); }

// Replaces the object in `cell`. Its offset may lead up to two rings away.
fn send_object(cell: vec3i, object: Object) {
    let index = cell_index(cell);
    moved[index] = pack_object(object);
    let stays = hex_holds(object.offset, PITCH);
    atomicOr(&arrivals[index], ARRIVAL_VACATED_MASK | select(0u, 1u << OWN_BIT, stays));
    if !stays {
        let step = hex_cell(object.offset, PITCH);
        atomicOr(&arrivals[cell_index(cell_at(cell, step))], 1u << step_bit(-step));
    }
}

// Sends an object whose offset is within its cell to the same cell of another layer.
fn send_to_layer(cell: vec3i, object: Object, layer: u32) {
    let destination = vec3i(cell.xy, i32(layer));
    moved[cell_index(cell)] = pack_object(object);
    remove_object(cell);
    atomicOr(&arrivals[cell_index(destination)], 1u << (FIRST_LAYER_BIT + u32(cell.z)));
    queue_tile(tile_of(destination), REGRID_QUEUE);
}
