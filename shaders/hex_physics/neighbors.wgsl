// A tile and its two-ring halo in shared memory, and the search for an object's neighbours there.

#import "tiles.wgsl"

var<storage> cells: array<vec4u>;

override SPAN: u32 = tile_size + 2u * u32(HALO);
override SLOTS: u32 = SPAN * SPAN;
override THREADS: u32 = tile_size * tile_size;

// Positions, from the centre of the first slot's cell.
var<workgroup> places: array<vec2i, SLOTS>;

// An empty cell gets this offset, which is out of every neighbour's range, so that the search needs no branch.
// It is also small enough that no distance squared overflows.
const NOWHERE = vec2i(PITCH * 9 / 2, 0);

// Fills one slot, and returns what is there.
fn load_slot(tile: Tile, slot: u32) -> Object {
    let spot = vec2i(vec2u(slot % SPAN, slot / SPAN));
    let object = unpack_object(cells[cell_index(cell_at(tile.origin, spot - HALO))]);
    places[slot] = spot * PITCH + select(object.offset, NOWHERE, object.mass == 0u);
    return object;
}

fn load_places(tile: Tile, thread: u32) {
    workgroupBarrier();
    for (var slot = thread; slot < SLOTS; slot += THREADS) { load_slot(tile, slot); }
    workgroupBarrier();
}

fn own_slot(local: vec3u) -> u32 { return (local.y + u32(HALO)) * SPAN + local.x + u32(HALO); }
fn slot_at(slot: u32, step: vec2i) -> u32 { return u32(i32(slot) + step.y * i32(SPAN) + step.x); }

struct Search {
    slot: u32,
    place: vec2i,
    limit: u32,
}

fn probe(search: Search, q: i32, r: i32) -> u32 {
    let way = places[slot_at(search.slot, vec2i(q, r))] - search.place;
    return select(0u, 1u << step_bit(vec2i(q, r)), hex_length_squared(way) < search.limit);
}

// The set of neighbours whose distance squared is below `limit`. Written out, so that every step is a constant.
fn neighbors_within(slot: u32, limit: u32) -> u32 {
    let s = Search(slot, places[slot], limit);
    return probe(s, 0, -2) | probe(s, 1, -2) | probe(s, 2, -2)
        | probe(s, -1, -1) | probe(s, 0, -1) | probe(s, 1, -1) | probe(s, 2, -1)
        | probe(s, -2, 0) | probe(s, -1, 0) | probe(s, 1, 0) | probe(s, 2, 0)
        | probe(s, -2, 1) | probe(s, -1, 1) | probe(s, 0, 1) | probe(s, 1, 1)
        | probe(s, -2, 2) | probe(s, -1, 2) | probe(s, 0, 2);
}

// The set of objects closer than d to the one in a thread's cell; empty if there is none.
fn close_neighbors(tile: Tile, local: vec3u) -> u32 {
    let slot = own_slot(local);
    let is_empty = all(places[slot] == (vec2i(local.xy) + HALO) * PITCH + NOWHERE);
    if !in_tile(tile, local) || is_empty { return 0u; }
    return neighbors_within(slot, MERGE_DISTANCE_SQUARED);
}

fn cell_outranks(cell: vec3i, other: vec3i) -> bool {
    let index = vec2u(cell_index(cell), cell_index(other));
    return outranks(unpack_object(cells[index.x]).mass, index.x, unpack_object(cells[index.y]).mass, index.y);
}
