// Work queues. The world is cut into square tiles, and a pass visits only those queued for it by an earlier pass.
// A workgroup has a thread for each cell of a tile, and walks a strip of eight tiles, so idle passes are short.
//
// The queues are true only while every change to the world goes through the passes that keep them. So a pass also
// visits each tile for which it does not trust its queue. The trust is a cache, which passgraph zeroes on any edit, and
// after any pass that changes the world without writing the cache.

#import "world.wgsl"

override tile_size: u32 = 16u;
// Tiles in a strip, and the set of them all.
const STRIP = 8u;
const WHOLE_STRIP = (1u << STRIP) - 1u;

// A word for each strip: a bit field for each queue, and in it a bit for each tile.
var<storage, read_write> queues: array<atomic<u32>>;
const_assert QUEUED_FORCES_MASK >> QUEUED_FORCES_SHIFT == WHOLE_STRIP;

// A queue is known by the bit of its first tile.
const FORCES_QUEUE = 1u << QUEUED_FORCES_SHIFT;
const REGRID_QUEUE = 1u << QUEUED_REGRID_SHIFT;
const PICK_QUEUE = 1u << QUEUED_PICK_SHIFT;
const ABSORB_QUEUE = 1u << QUEUED_ABSORB_SHIFT;

struct QueueTrust {
    // As a word of `queues`. A bit is set if the tile needs no visit unless it is queued.
    tiles: u32,
    // What `forces` was tuned to when it last took the strip.
    tuning: array<vec3u, 2>,
}

// One for each strip, which only the first thread of the strip's workgroup uses.
var<storage, read_write> queue_trust: array<QueueTrust>;

// A cell affects others up to two rings away.
const HALO = 2;

struct Tile {
    // Its first cell.
    origin: vec3i,
    size: vec2i,
    // Its place in its strip.
    column: u32,
}

fn tiles_across() -> u32 { return (params.world_size + tile_size - 1u) / tile_size; }

fn strip_index(strip: vec3u) -> u32 {
    return (strip.z * tiles_across() + strip.y) * ((tiles_across() + STRIP - 1u) / STRIP) + strip.x;
}

// The last tile of a row may be narrow, but never narrower than the halo, which so reaches only the next tile.
fn tile_start(tile: vec2u) -> vec2i {
    let start = min(tile * tile_size, vec2u(params.world_size - u32(HALO)));
    return vec2i(select(start, vec2u(params.world_size), tile == vec2u(tiles_across())));
}

fn tile_of(cell: vec3i) -> vec3u {
    let in_last = vec2u(cell.xy + HALO) >= vec2u(params.world_size);
    return vec3u(select(vec2u(cell.xy) / tile_size, vec2u(tiles_across() - 1u), in_last), u32(cell.z));
}

// The first of a set of tiles in `strip`.
fn first_tile(strip: vec3u, tiles: u32) -> Tile {
    let column = firstTrailingBit(tiles);
    let tile = vec2u(strip.x * STRIP + column, strip.y);
    let start = tile_start(tile);
    return Tile(vec3i(start, i32(strip.z)), tile_start(tile + 1u) - start, column);
}

fn all_tiles(strip: vec3u) -> u32 { return (1u << min(tiles_across() - strip.x * STRIP, STRIP)) - 1u; }

fn in_tile(tile: Tile, local: vec3u) -> bool { return all(vec2i(local.xy) < tile.size); }
fn tile_cell(tile: Tile, local: vec3u) -> vec3i { return tile.origin + vec3i(local); }

// `queue` may be several, joined with `|`.
fn queue_tile(tile: vec3u, queue: u32) {
    atomicOr(&queues[strip_index(vec3u(tile.x / STRIP, tile.yz))], queue << (tile.x % STRIP));
}

// The tiles that a strip's word has in `queue`; or all of them, if nothing is to be skipped.
fn tiles_in(word: u32, strip: vec3u, queue: u32) -> u32 {
    return select(all_tiles(strip), (word / queue) & all_tiles(strip), params.skip_resting != 0u);
}

// The strip's word of `queues`, as the first thread found it.
var<private> queued_word: u32;
// That, with the tiles that are not trusted.
var<workgroup> strip_word: u32;

// The strip's tiles to visit for `queue`, which is emptied.
// Every thread must call this, `peek_tiles` and `queue_touched`.
fn take_tiles(strip: vec3u, thread: u32, queue: u32) -> u32 {
    if thread == 0u {
        let index = strip_index(strip);
        let trusted = queue_trust[index].tiles;
        queued_word = atomicAnd(&queues[index], ~(queue * WHOLE_STRIP));
        strip_word = queued_word | ~trusted;
        queue_trust[index].tiles = trusted | (queue * WHOLE_STRIP);
    }
    return tiles_in(workgroupUniformLoad(&strip_word), strip, queue);
}

fn peek_tiles(strip: vec3u, thread: u32, queue: u32) -> u32 {
    if thread == 0u { strip_word = atomicLoad(&queues[strip_index(strip)]) | ~queue_trust[strip_index(strip)].tiles; }
    return tiles_in(workgroupUniformLoad(&strip_word), strip, queue);
}

// Makes the next `take_tiles` give these tiles, queued or not. Only the first thread may call it.
fn distrust_tiles(strip: vec3u, tiles: u32, queue: u32) { queue_trust[strip_index(strip)].tiles &= ~(tiles * queue); }

// For one thread of a pass that queues all that it changes, but takes no tiles. The write changes nothing, but it stops
// passgraph from zeroing the cache after the pass.
fn keep_queue_trust() { queue_trust[0].tiles |= 0u; }

// A set of tiles in and around a strip is a word: three rows of this many.
const SURROUND = STRIP + 2u;
var<workgroup> surround: atomic<u32>;

// Queues the tiles that any thread has `touched`, with one global atomic for each.
fn queue_touched(strip: vec3u, thread: u32, touched: u32, queue: u32) {
    if touched != 0u { atomicOr(&surround, touched); }
    workgroupBarrier();
    if thread < 3u * SURROUND && ((atomicLoad(&surround) >> thread) & 1u) != 0u {
        let beside = vec2u(strip.x * STRIP + thread % SURROUND, strip.y + thread / SURROUND);
        queue_tile(vec3u((beside + tiles_across() - 1u) % tiles_across(), strip.z), queue);
    }
}

// After `queue_touched`, the strip's own tiles among those that it queued.
fn touched_in_strip() -> u32 { return (atomicLoad(&surround) >> (SURROUND + 1u)) & WHOLE_STRIP; }

// The tiles within two rings of a thread's cell, for `queue_touched`.
fn tiles_near(tile: Tile, local: vec3u) -> u32 {
    let before = vec2i(local.xy) < vec2i(HALO);
    let after = vec2i(local.xy) + HALO >= tile.size;
    let row = (u32(before.x) | 2u | (u32(after.x) << 2u)) << tile.column;
    return select(0u, row, before.y) | (row << SURROUND) | select(0u, row << (2u * SURROUND), after.y);
}
