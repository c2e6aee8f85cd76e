// The books. Whatever makes or destroys matter says so here, and `stats` holds the real count against them.

#import "materials.wgsl"

struct Ledger {
    // How much of each material there should be: in the world, carried and delivered. Air is not counted.
    booked: array<atomic<u32>, 256>,
    delivered: array<atomic<u32>, 256>,
    dug: atomic<u32>,
    // While this is 0, `stats` starts the books from what it finds.
    opened: atomic<u32>,
}

@group(0) @binding(3) var<storage, read_write> ledger: Ledger;

fn book_change(before: u32, after: u32) {
    if before == after { return; }
    if before != MATERIALS_AIR { atomicSub(&ledger.booked[before], 1u); }
    if after != MATERIALS_AIR { atomicAdd(&ledger.booked[after], 1u); }
}
