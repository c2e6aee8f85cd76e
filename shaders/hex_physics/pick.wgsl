// The scatter half of a merge: each object picks the greatest (mass, cell index) closer than d, itself included.

#import "claims.wgsl"
#import "neighbors.wgsl"
#import "stats.wgsl"

// The step to the greatest of the object in `cell` and its `close` neighbours.
fn choose(cell: vec3i, close: u32) -> vec2i {
    var best = vec2i(0);
    for (var rest = close; rest != 0u; rest &= rest - 1u) {
        let step = bit_step(firstTrailingBit(rest));
        if cell_outranks(cell_at(cell, step), cell_at(cell, best)) { best = step; }
    }
    return best;
}

fn stake_claim(cell: vec3i, step: vec2i) {
    let chosen = cell_at(cell, step);
    atomicOr(&claims[cell_index(chosen)], claim_pack(1u << step_bit(-step), false));
    atomicOr(&claims[cell_index(cell)], CLAIM_PICKED_ANOTHER_MASK);
    queue_tile(tile_of(chosen), ABSORB_QUEUE);
    // If the chosen one picked another, this object must pick again, whether or not anything near it changes.
    queue_tile(tile_of(cell), ABSORB_QUEUE | PICK_QUEUE);
}

@compute @workgroup_size(tile_size, tile_size)
fn pick(
    @builtin(workgroup_id) strip: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    var tiles = take_tiles(strip, thread, PICK_QUEUE);
    // Only the queued tiles count, so that `stats` is the same after a reload or a load as in an unbroken run.
    let queued = tiles_in(queued_word, strip, PICK_QUEUE);
    if thread == 0u && queued != 0u { atomicAdd(&stats.tiles_searched, countOneBits(queued)); }
    for (; tiles != 0u; tiles &= tiles - 1u) {
        let tile = first_tile(strip, tiles);
        load_places(tile, thread);
        let cell = tile_cell(tile, local);
        let step = choose(cell, close_neighbors(tile, local));
        if any(step != vec2i(0)) { stake_claim(cell, step); }
    }
}
