// What `pick` tells `absorb`: for each cell, the set of neighbours that picked its object.

// Also set if its object picked another.
const PICKED_ANOTHER = 0x80000000u;

@group(0) @binding(12) var<storage, read_write> claims: array<atomic<u32>>;
