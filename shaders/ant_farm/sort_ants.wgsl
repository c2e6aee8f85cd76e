// Chooses which thread of `ants` moves which ant. Any order gives the same bits, but a GPU is quicker when neighbouring
// threads have ants that are near each other and doing the same thing. A workgroup sorts a run of slots by counting.

#import "common/state.wgsl"

var<storage> ants: array<StoredAnt>;
// For each thread, its own number xor its ant's slot. So zeros are an order too.
var<storage, read_write> order: array<u32>;

const THREADS = 256u;
const KEYS_PER_THREAD = 8u;

var<workgroup> next_rank: array<atomic<u32>, THREADS * KEYS_PER_THREAD>;
var<workgroup> totals: array<u32, THREADS>;

fn key_of(slot: u32) -> u32 {
    let ant = unpack_ant(ants[slot]);
    let place = vec2u(place_of(ant.position)) % 256u;
    let task = select(select(0u, 1u, ant.forager), 2u, ant.cargo != NO_CARGO);
    return task * 512u + (place.y / 32u * 8u + place.x / 32u) * 8u + place.y % 32u / 4u;
}

// Turns the count of each key into the rank of its first ant.
fn rank_keys(thread: u32) {
    let first = thread * KEYS_PER_THREAD;
    for (var key = first; key < first + KEYS_PER_THREAD; key++) { totals[thread] += atomicLoad(&next_rank[key]); }
    workgroupBarrier();
    var rank = 0u;
    for (var earlier = 0u; earlier < thread; earlier++) { rank += totals[earlier]; }
    for (var key = first; key < first + KEYS_PER_THREAD; key++) { rank += atomicExchange(&next_rank[key], rank); }
}

@compute @workgroup_size(THREADS)
fn sort_ants(@builtin(workgroup_id) run: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first = run.x * SORTED_RUN;
    let end = min(first + SORTED_RUN, params.ant_budget);
    for (var slot = first + thread; slot < end; slot += THREADS) { atomicAdd(&next_rank[key_of(slot)], 1u); }
    workgroupBarrier();
    rank_keys(thread);
    workgroupBarrier();
    for (var slot = first + thread; slot < end; slot += THREADS) {
        let mover = first + atomicAdd(&next_rank[key_of(slot)], 1u);
        order[mover] = mover ^ slot;
    }
}
