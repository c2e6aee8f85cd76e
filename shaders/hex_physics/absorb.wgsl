// The gather half of a merge: objects that picked themselves absorb those that picked them.

#import "claims.wgsl"
#import "merge.wgsl"
#import "send.wgsl"

var<storage> cells: array<vec4u>;

fn member_words(cell: vec3i, bit: u32) -> vec4u { return cells[cell_index(source_cell(cell, bit))]; }

fn absorb_group(cell: vec3i, others: u32) {
    send_object(cell, merge_group(cell, others | (1u << OWN_BIT)));
    for (var rest = others; rest != 0u; rest &= rest - 1u) { remove_object(source_cell(cell, firstTrailingBit(rest))); }
}

@compute @workgroup_size(tile_size, tile_size)
fn absorb(
    @builtin(workgroup_id) strip: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    var tiles = take_tiles(strip, thread, ABSORB_QUEUE);
    if tiles == 0u { return; }
    var touched = 0u;
    var merges = 0u;
    for (; tiles != 0u; tiles &= tiles - 1u) {
        let tile = first_tile(strip, tiles);
        if !in_tile(tile, local) { continue; }
        let cell = tile_cell(tile, local);
        let claim = atomicLoad(&claims[cell_index(cell)]);
        if claim == 0u { continue; }

        atomicStore(&claims[cell_index(cell)], 0u);
        if claim_picked_another(claim) { continue; }
        let others = claim_picked_by(claim);
        absorb_group(cell, others);
        merges += countOneBits(others);
        touched |= tiles_near(tile, local);
    }
    queue_touched(strip, thread, touched, REGRID_QUEUE);
    count_merges(thread, merges);
}
