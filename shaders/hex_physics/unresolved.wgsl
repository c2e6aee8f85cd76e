// Counts the pairs still closer than d. The lesser of any such pair is in a tile that is queued for `pick`.

#import "passgraph/reduce.wgsl"
#import "neighbors.wgsl"
#import "stats.wgsl"

@compute @workgroup_size(tile_size, tile_size)
fn count_unresolved(
    @builtin(workgroup_id) strip: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    var tiles = peek_tiles(strip, thread, PICK_QUEUE);
    if tiles == 0u { return; }
    var pairs = 0u;
    for (; tiles != 0u; tiles &= tiles - 1u) {
        let tile = first_tile(strip, tiles);
        load_places(tile, thread);
        let cell = tile_cell(tile, local);
        for (var close = close_neighbors(tile, local); close != 0u; close &= close - 1u) {
            pairs += u32(cell_outranks(cell_at(cell, bit_step(firstTrailingBit(close))), cell));
        }
    }
    let total = workgroup_sum(thread, pairs);
    if thread == 0u && total != 0u { atomicAdd(&stats.unresolved, total); }
}
