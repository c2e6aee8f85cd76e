// Lets a pass skip the tiles of a grid in which nothing can happen. Declare a word for each tile, in the shader and in
// the pipeline. A word of 0 is awake, so every tile wakes when the cache is zeroed.
//
//     var<storage, read_write> calm: array<atomic<u32>>;
//     "calm": Buffer(count: ("ceil(width(cells) / 32)", "ceil(height(cells) / 32)"), cache: ["cells"])
//
// Whatever changes a cell wakes every tile that reads it. One thread of each tile asks whether it needs a visit.

const SLEEP_NOTICED = 0x80000000u;

fn wake_tile(tile: u32) { atomicStore(&calm[tile], 0u); }

// A rectangle, `last` included, of a grid that is `across` tiles wide.
fn wake_tiles(first: vec2u, last: vec2u, across: u32) {
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) { wake_tile(y * across + x); }
    }
}

// Whether the tile was woken since this was last asked. For a pass that does not itself wake the tiles it asks about.
fn tile_was_woken(tile: u32) -> bool { return atomicExchange(&calm[tile], SLEEP_NOTICED) < SLEEP_NOTICED; }

// False once the tile has had a visit in this `phase`, from 0 to 30, with no waking since. Rules that are the same in
// every tick have one phase. The first visit after a waking does not count: it may have run beside the waker.
fn tile_needs_visit(tile: u32, phase: u32) -> bool {
    let visited = atomicLoad(&calm[tile]);
    if visited < SLEEP_NOTICED {
        atomicStore(&calm[tile], SLEEP_NOTICED);
        return true;
    }
    if (visited & (1u << phase)) != 0u { return false; }
    atomicOr(&calm[tile], 1u << phase);
    return true;
}
