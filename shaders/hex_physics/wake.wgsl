// Queues the tiles that may change although nothing near them has. A thread takes one strip.

#import "passgraph/reduce.wgsl"
#import "laws.wgsl"
#import "spell_tiles.wgsl"
#import "stats.wgsl"
#import "tiles.wgsl"

var<storage> laws: Laws;
var<storage> casts: Casts;

// Each row of tiles is queued this often whatever happens.
const PATROL_TICKS = 64u;

fn tiles_under_spells(strip: vec3u) -> u32 {
    var found = 0u;
    for (var i = 0u; i < casts.count; i++) {
        for (var tiles = all_tiles(strip) & ~found; tiles != 0u; tiles &= tiles - 1u) {
            let tile = first_tile(strip, tiles);
            found |= u32(spell_may_touch(casts.list[i], tile)) << tile.column;
        }
    }
    return found;
}

// Returns the strip's tiles that are now awake.
fn wake_strip(strip: vec3u) -> u32 {
    var woken = all_tiles(strip) * (FORCES_QUEUE | PICK_QUEUE);
    if laws.changed == 0u && (params.tick + strip.y) % PATROL_TICKS != 0u {
        woken = tiles_under_spells(strip) * FORCES_QUEUE;
    }
    return tiles_in(atomicOr(&queues[strip_index(strip)], woken) | woken, strip, FORCES_QUEUE);
}

@compute @workgroup_size(8, 8)
fn wake(@builtin(global_invocation_id) strip: vec3u, @builtin(local_invocation_index) thread: u32) {
    var awake = 0u;
    if strip.x * STRIP < tiles_across() && strip.y < tiles_across() { awake = countOneBits(wake_strip(strip)); }
    let total = workgroup_sum(thread, awake);
    if thread == 0u { atomicAdd(&stats.tiles_awake, total); }
    if all(strip == vec3u(0u)) {
        atomicStore(&stats.tiles, tiles_across() * tiles_across() * params.layers);
        keep_queue_trust();
    }
}
