// What `census` counts and `stats` sums up.

struct Tally {
    lying: array<atomic<u32>, 256>,
    carried: array<atomic<u32>, 256>,
    awake: atomic<u32>,
    foragers: atomic<u32>,
    // The complement of the door's index, so that the highest value is the first door and 0 is none.
    door: atomic<u32>,
    // How many times `census` has added to this since `stats` emptied it: 1, unless one of them is switched off.
    counts: atomic<u32>,
}

var<storage, read_write> tally: Tally;
