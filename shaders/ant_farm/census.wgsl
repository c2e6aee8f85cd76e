// Counts every cell and every ant. A workgroup sums in its own memory, and then adds to the tally once.

#import "common/cells.wgsl"
#import "common/tally.wgsl"

@group(1) @binding(0) var<uniform> ant_budget: u32;
@group(1) @binding(1) var<storage> ants: array<StoredAnt>;

// A thread for each material. The pipeline's count of workgroups follows from these three numbers.
const THREADS = 256u;
const CELLS_PER_THREAD = 16u;
const ANTS_PER_THREAD = 4u;

var<workgroup> lying: array<atomic<u32>, THREADS>;
var<workgroup> carried: array<atomic<u32>, THREADS>;
var<workgroup> awake: atomic<u32>;
var<workgroup> foragers: atomic<u32>;

// 16 materials, a byte each. Those past the end of the world are air.
fn load_batch(first: u32) -> vec4u {
    let count = u32(world_extent().x * world_extent().y);
    var batch = vec4u(0u);
    for (var byte = 0u; byte < 4u; byte++) {
        let indices = first + (vec4u(0u, 1u, 2u, 3u) + byte * 4u) * THREADS;
        let at = min(indices, vec4u(count - 1u));
        let four = vec4u(cells[at.x], cells[at.y], cells[at.z], cells[at.w]) & vec4u(MATERIAL_BITS);
        batch |= select(vec4u(0u), four, indices == at) << vec4u(byte * 8u);
    }
    return batch;
}

// 1 in each byte that is not 0.
fn nonzero_bytes(words: vec4u) -> vec4u {
    return ((((words & vec4u(0x7f7f7f7fu)) + 0x7f7f7f7fu) | words) >> vec4u(7u)) & vec4u(0x01010101u);
}

fn note_doors(first: u32, nests: vec4u) {
    for (var rest = dot(nests, vec4u(1u, 2u, 4u, 8u)); rest != 0u; rest &= rest - 1u) {
        let bit = firstTrailingBit(rest);
        let index = first + (bit / 8u * 4u + bit % 8u) * THREADS;
        let above = max(index, world.world_size) - world.world_size;
        if index >= world.world_size && !is_firm(grain_of(cells[above])) { atomicMax(&tally.door, ~above); }
    }
}

// A batch holds few different materials, so it is counted a material at a time, with one atomic for each.
fn count_cells(first: u32) {
    var batch = load_batch(first);
    while any(batch != vec4u(0u)) {
        let word = max(max(batch.x, batch.y), max(batch.z, batch.w));
        let material = word >> (firstLeadingBit(word) & 24u);
        let matches = nonzero_bytes(batch ^ vec4u(material * 0x01010101u)) ^ vec4u(0x01010101u);
        atomicAdd(&lying[material], dot(countOneBits(matches), vec4u(1u)));
        if has_tag(material, TAGS_NEST) { note_doors(first, matches); }
        batch -= matches * material;
    }
}

fn count_ants(first: u32) {
    var found = vec2u(0u);
    for (var slot = first; slot < min(first + ANTS_PER_THREAD * THREADS, ant_budget); slot += THREADS) {
        let ant = unpack_ant(ants[slot]);
        found += vec2u(u32(ant.awake), u32(ant.awake & ant.forager));
        if ant.cargo != NO_CARGO { atomicAdd(&carried[ant.cargo], 1u); }
    }
    if found.x != 0u {
        atomicAdd(&awake, found.x);
        atomicAdd(&foragers, found.y);
    }
}

@compute @workgroup_size(THREADS)
fn census(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    count_cells(group.x * CELLS_PER_THREAD * THREADS + thread);
    count_ants(group.x * ANTS_PER_THREAD * THREADS + thread);
    workgroupBarrier();

    let found = vec2u(atomicLoad(&lying[thread]), atomicLoad(&carried[thread]));
    if found.x != 0u { atomicAdd(&tally.lying[thread], found.x); }
    if found.y != 0u { atomicAdd(&tally.carried[thread], found.y); }
    if thread != 0u { return; }
    if group.x == 0u { atomicAdd(&tally.counts, 1u); }
    if atomicLoad(&awake) != 0u {
        atomicAdd(&tally.awake, atomicLoad(&awake));
        atomicAdd(&tally.foragers, atomicLoad(&foragers));
    }
}
