// Counts every cell and every ant. A workgroup sums a tile and some ants in its own memory, and then adds to the tally
// once. A tile in which no cell has changed gives its last count again.

#import "common/calm.wgsl"
#import "common/cells.wgsl"
#import "common/tally.wgsl"

const MATERIALS = 256u;

struct TileCount { lying: array<u32, MATERIALS>, door: u32 }

var<storage> ants: array<StoredAnt>;
var<storage, read_write> tile_counts: array<TileCount>;

override census_threads: u32;
override THREADS = census_threads;
override skip_resting: bool;

// A batch is a column of 16 cells.
const BATCH = 16u;
const BATCHES = CENSUS_TILE * CENSUS_TILE / BATCH;

var<workgroup> tile_has_changed: u32;
var<workgroup> lying: array<atomic<u32>, MATERIALS>;
var<workgroup> carried: array<atomic<u32>, MATERIALS>;
var<workgroup> door: atomic<u32>;
var<workgroup> awake: atomic<u32>;
var<workgroup> foragers: atomic<u32>;

// 16 materials, a byte each. Those beyond the world's edge are air.
fn load_batch(top: vec2u) -> vec4u {
    let last = vec2u(world_extent()) - 1u;
    var batch = vec4u(0u);
    for (var byte = 0u; byte < 4u; byte++) {
        let rows = top.y + vec4u(0u, 1u, 2u, 3u) + byte * 4u;
        let at = min(rows, last.yyyy) * world_width() + min(top.x, last.x);
        let four = vec4u(cells[at.x], cells[at.y], cells[at.z], cells[at.w]) & vec4u(MATERIAL_BITS);
        batch |= select(vec4u(0u), four, rows <= last.yyyy) << vec4u(byte * 8u);
    }
    return select(vec4u(0u), batch, top.x <= last.x);
}

// 1 in each byte that is not 0.
fn nonzero_bytes(words: vec4u) -> vec4u {
    return ((((words & vec4u(0x7f7f7f7fu)) + 0x7f7f7f7fu) | words) >> vec4u(7u)) & vec4u(0x01010101u);
}

// `nests` has a 1 in the byte of each cell that is of this material.
fn note_doors(top: vec2u, nests: vec4u, material: u32) {
    let nibbles = dot(nests, vec4u(1u, 2u, 4u, 8u));
    let rows = dot(bytes(nibbles), vec4u(0x1u, 0x10u, 0x100u, 0x1000u));
    let covered = select(0u, rows << 1u, is_firm(grain_of(material)));
    for (var rest = rows & ~covered; rest != 0u; rest &= rest - 1u) {
        let above = vec2i(top) + vec2i(0, i32(firstTrailingBit(rest)) - 1);
        if !is_firm(grain_at(above)) { atomicMax(&door, ~index_of(above)); }
    }
}

// A batch holds few different materials, so it is counted a material at a time, with one atomic for each.
fn count_cells(top: vec2u) {
    var batch = load_batch(top);
    while any(batch != vec4u(0u)) {
        let word = max(max(batch.x, batch.y), max(batch.z, batch.w));
        let material = word >> (firstLeadingBit(word) & 24u);
        let matches = nonzero_bytes(batch ^ vec4u(material * 0x01010101u)) ^ vec4u(0x01010101u);
        atomicAdd(&lying[material], dot(countOneBits(matches), vec4u(1u)));
        if has_tag(material, TAGS_NEST) { note_doors(top, matches, material); }
        batch -= matches * material;
    }
}

fn count_ants(first: u32, stride: u32) {
    var found = vec2u(0u);
    for (var slot = first; slot < arrayLength(&ants); slot += stride) {
        let ant = unpack_ant(ants[slot]);
        found += vec2u(u32(ant.awake), u32(ant.awake & ant.forager));
        if ant.cargo != NO_CARGO { atomicAdd(&carried[ant.cargo], 1u); }
    }
    if found.x != 0u {
        atomicAdd(&awake, found.x);
        atomicAdd(&foragers, found.y);
    }
}

// With many ants in a small world, there are workgroups below the last row of tiles.
@compute @workgroup_size(THREADS)
fn census(
    @builtin(workgroup_id) tile: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let group = tile.y * groups.x + tile.x;
    let corner = tile.xy * CENSUS_TILE;
    let has_tile = is_inside(vec2i(corner));
    var last_door = 0u;
    if thread == 0u && has_tile {
        last_door = tile_counts[group].door;
        tile_has_changed = u32(tile_was_woken(census_tile(tile.xy)) || !skip_resting);
    }
    count_ants(group * THREADS + thread, groups.x * groups.y * THREADS);
    let afresh = workgroupUniformLoad(&tile_has_changed) != 0u;
    for (var batch = thread; afresh && batch < BATCHES; batch += THREADS) {
        count_cells(corner + vec2u(batch % CENSUS_TILE, batch / CENSUS_TILE * BATCH));
    }
    workgroupBarrier();

    for (var material = thread; material < MATERIALS; material += THREADS) {
        var found = vec2u(atomicLoad(&lying[material]), atomicLoad(&carried[material]));
        if afresh {
            tile_counts[group].lying[material] = found.x;
        } else if has_tile {
            found.x = tile_counts[group].lying[material];
        }
        if found.x != 0u { atomicAdd(&tally.lying[material], found.x); }
        if found.y != 0u { atomicAdd(&tally.carried[material], found.y); }
    }
    if thread != 0u { return; }
    let best_door = select(last_door, atomicLoad(&door), afresh);
    if afresh { tile_counts[group].door = best_door; }
    if best_door != 0u { atomicMax(&tally.door, best_door); }
    if group == 0u { atomicAdd(&tally.counts, 1u); }
    if atomicLoad(&awake) != 0u {
        atomicAdd(&tally.awake, atomicLoad(&awake));
        atomicAdd(&tally.foragers, atomicLoad(&foragers));
    }
}
