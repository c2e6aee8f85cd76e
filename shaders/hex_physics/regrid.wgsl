// Brings each object in `moved` to the cell that holds its position. Objects that land in one cell merge.
// Every change to the world comes through here, so this is also what wakes tiles.

#import "merge.wgsl"
#import "tiles.wgsl"

var<storage> moved: array<vec4u>;
var<storage, read_write> cells: array<vec4u>;
var<storage, read_write> arrivals: array<u32>;

// Whether the thread's cell has an object that did not move.
var<private> has_resident: bool;

fn member_words(cell: vec3i, bit: u32) -> vec4u {
    if has_resident && bit == OWN_BIT { return cells[cell_index(cell)]; }
    return moved[cell_index(source_cell(cell, bit))];
}

fn land(cell: vec3i, group: u32) -> Object {
    if group == 0u { return Object(); }
    if countOneBits(group) == 1u { return member(cell, firstTrailingBit(group)); }
    var merged = merge_group(cell, group);
    // A hexagon holds the centroid of any points in it, but rounding can push that over a side.
    if !hex_holds(merged.offset, PITCH) { merged.offset = member(cell, greatest_member(cell, group)).offset; }
    return merged;
}

@compute @workgroup_size(tile_size, tile_size)
fn regrid(
    @builtin(workgroup_id) strip: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    var tiles = take_tiles(strip, thread, REGRID_QUEUE);
    if tiles == 0u { return; }
    var touched = 0u;
    var merges = 0u;
    for (; tiles != 0u; tiles &= tiles - 1u) {
        let tile = first_tile(strip, tiles);
        if !in_tile(tile, local) { continue; }
        let cell = tile_cell(tile, local);
        let index = cell_index(cell);
        let arrival = arrivals[index];
        if arrival == 0u { continue; }

        arrivals[index] = 0u;
        has_resident = !arrival_vacated(arrival) && unpack_object(cells[index]).mass != 0u;
        let group = arriving_group(arrival) | (u32(has_resident) << OWN_BIT);
        cells[index] = pack_object(land(cell, group));
        merges += max(countOneBits(group), 1u) - 1u;
        touched |= tiles_near(tile, local);
    }
    queue_touched(strip, thread, touched, FORCES_QUEUE | PICK_QUEUE);
    count_merges(thread, merges);
}
