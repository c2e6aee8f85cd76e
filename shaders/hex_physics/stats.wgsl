// What is read back to the CPU.

struct Stats {
    // Counted from `cells` at the end of each tick.
    objects: atomic<u32>,
    mass: atomic<u32>,
    moving: atomic<u32>,
    // Objects whose offset lies outside their cell.
    misplaced: atomic<u32>,
    // Pairs still closer than d.
    unresolved: atomic<u32>,
    // Mass times velocity along each axis: high × 2^32 + low.
    momentum_q_low: atomic<u32>,
    momentum_q_high: atomic<i32>,
    momentum_r_low: atomic<u32>,
    momentum_r_high: atomic<i32>,

    // Objects absorbed so far, and since the last round of `overlap` began.
    merges: atomic<u32>,
    round_merges: atomic<u32>,
    // What seeding and the brush have put in, less what was erased.
    objects_placed: atomic<u32>,
    mass_placed: atomic<u32>,

    // Tiles in the world; those queued for `forces` this tick; and those queued for `pick`, over all rounds.
    tiles: atomic<u32>,
    tiles_awake: atomic<u32>,
    tiles_searched: atomic<u32>,
}

var<storage, read_write> stats: Stats;
