// The books. Whatever makes or destroys matter says so here, and `stats` holds the real count against them.

#import "materials.wgsl"

// What ants die of.
const OF_HARM = 0u;
const OF_HUNGER = 1u;
const OF_AGE = 2u;
const OF_DROWNING = 3u;
const OF_HEAT = 4u;
const OF_FIGHTS = 5u;
const CAUSES = 6u;

struct Ledger {
    // How much of each material there should be: in the world, carried and delivered. Air is not counted.
    booked: array<atomic<u32>, 256>,
    delivered: array<atomic<u32>, 256>,
    dug: atomic<u32>,
    // While this is 0, `stats` starts the books from what it finds.
    opened: atomic<u32>,

    // For the life cycle. Settlers are the ants that were there when the books were opened, or that the brush woke,
    // less those that it erased. That may wrap below zero.
    settlers: atomic<u32>,
    born: atomic<u32>,
    died: array<atomic<u32>, CAUSES>,
    // Fruit that plants have borne.
    grown: atomic<u32>,
    ants_opened: atomic<u32>,
}

var<storage, read_write> ledger: Ledger;

fn book_change(before: u32, after: u32) {
    if before == after { return; }
    if before != MATERIALS_AIR { atomicSub(&ledger.booked[before], 1u); }
    if after != MATERIALS_AIR { atomicAdd(&ledger.booked[after], 1u); }
}
