// A Margolus automaton: each 2 x 2 block swaps only within itself, so no grain is lost or doubled.
//
// Few blocks have anything to do. So a workgroup leaves its tile alone while that sleeps. Otherwise it first copies the
// tile and lists the blocks that are restless, and then shares that list out evenly among its threads.

#import "common/calm.wgsl"
#import "sand/block.wgsl"
#import "sand/chemistry.wgsl"
#import "sand/cohesion.wgsl"
#import "sand/heat.wgsl"
#import "sand/motion.wgsl"
#import "sand/pressure.wgsl"
#import "sand/push.wgsl"
#import "sand/quiet.wgsl"
#import "sand/speed.wgsl"
#import "sand/support.wgsl"

var<storage, read_write> next_cells: array<u32>;
var<storage, read_write> next_heat: array<i32>;

// In blocks.
const TILE = vec2u(SAND_TILE / 2u);
// A GPU is quickest with many threads, and a software adapter with few.
override blocks_per_thread: u32;
override THREADS = TILE.x * TILE.y / blocks_per_thread;

// A software adapter pays for every branch, whether or not it is taken. So there a workgroup takes several tiles, side
// by side, and inert blocks have a list of their own, for which half of the rules are left out.
override tiles_per_group: u32;
override few_threads: bool;
override BLOCKS = TILE.x * TILE.y * tiles_per_group;

// With this off every block goes through the rules, which gives the same bits.
override SKIP_QUIET_BLOCKS: bool = true;
override skip_resting: bool;

// A bit for each of the workgroup's tiles.
var<workgroup> awake_tiles: u32;
// The blocks that are not quiet. Inert ones fill it from the end, and the others from the start.
var<workgroup> restless: array<u32, BLOCKS>;
var<workgroup> restless_count: atomic<u32>;
var<workgroup> inert_count: atomic<u32>;
var<workgroup> flight_work: array<atomic<u32>, tiles_per_group>;

// The grains move, and then each feels where it has come to. `inert` says that `is_inert` holds for all of the block's
// cells, and for those above and below it.
fn apply_rules(inert: bool) {
    if has_gravity() { fall_between_blocks(); }
    // The rules below treat left first. A mirror, half of the time, keeps that from favouring a side.
    if one_in(2u) { mirror_block(); }
    if has_gravity() {
        crumble_and_pack();
        fall();
        slide();
        wash_aside();
        open_to_the_sky();
    }
    mix_gases();

    gather_block();
    if !inert { push_and_blow(); }
    gather_speed();
    bear_weight();
    if inert { return; }
    feel_pressure();
    yield_to_pressure();
    spread_heat();
    age_and_react();
}

fn store(place: vec2i, cell: u32, gained: i32) {
    if !is_inside(place) { return; }
    next_cells[index_of(place)] = cell;
    next_heat[index_of(place)] = gained;
}

fn store_block(corner: vec2i, four: vec4u, gained: vec4i) {
    store(corner, four.x, gained.x);
    store(corner + vec2i(1, 0), four.y, gained.y);
    store(corner + vec2i(0, 1), four.z, gained.z);
    store(corner + vec2i(1, 1), four.w, gained.w);
}

fn add_to_list(at: vec2u, inert: bool) {
    if SKIP_QUIET_BLOCKS && few_threads && inert {
        restless[BLOCKS - 1u - atomicAdd(&inert_count, 1u)] = join_halves(at);
    } else {
        restless[atomicAdd(&restless_count, 1u)] = join_halves(at);
    }
}

// Goes down a column of blocks, so that each row of cells is loaded once.
fn copy_or_list(first: vec2u) {
    var above = row_at(block_corner(first) + vec2i(0, -1));
    var top = row_at(block_corner(first));
    for (var step = 0u; step < blocks_per_thread; step++) {
        let at = first + vec2u(0u, step);
        let corner = block_corner(at);
        let bottom = row_at(corner + vec2i(0, 1));
        let below = row_at(corner + vec2i(0, 2));
        if SKIP_QUIET_BLOCKS && is_quiet(above, top, bottom, below) {
            store_block(corner, vec4u(top.cells, bottom.cells), vec4i(0));
        } else if all(corner < world_extent()) {
            add_to_list(at, above.inert & top.inert & bottom.inert & below.inert);
        }
        above = bottom;
        top = below;
    }
}

fn stored_heat(corner: vec2i, four: vec4u) -> vec4i {
    return vec4i(
        heat_at(corner, four.x),
        heat_at(corner + vec2i(1, 0), four.y),
        heat_at(corner + vec2i(0, 1), four.z),
        heat_at(corner + vec2i(1, 1), four.w),
    );
}

fn work_for_flight(four: vec4u) -> u32 {
    let kinds = four & vec4u(CONDITION_KIND);
    let flies = select(0u, SOMETHING_FLIES, any(kinds == vec4u(FLYING)));
    return flies | select(0u, SOMETHING_BURSTS, any(kinds == vec4u(BURSTING)));
}

fn advance(at: vec2u, inert: bool) {
    let tile = at / TILE;
    let corner = block_corner(at);
    dice = tick_hash(FOR_BLOCKS, index_of(corner + 1));
    let four = vec4u(pair_at(corner), pair_at(corner + vec2i(0, 1)));
    open_block(corner, four, vec4u(pair_at(corner + vec2i(0, -1)), pair_at(corner + vec2i(0, 2))));
    apply_rules(inert);
    close_block();
    store_block(corner, block.cells, block.heat);

    if work_for_flight(block.cells) != 0u {
        atomicOr(&flight_work[tile.x % tiles_per_group], work_for_flight(block.cells));
        unsettled = true;
    }
    if any(block.cells != four) || any(block.heat != stored_heat(corner, four)) {
        wake_sand(corner, corner + 1);
    } else if unsettled {
        wake_tile(sand_tile(tile));
    }
    if (any_bits(block.cells ^ four) & MATERIAL_BITS) != 0u { wake_census(corner, corner + 1); }
}

// The rules differ with the blocks' offset, and with whether walls weather.
fn phase() -> u32 { return (params.tick & 1u) + 2u * u32(has_gravity() && is_time_to_weather()); }

fn find_awake_tiles(first: vec2u) -> u32 {
    var found = 0u;
    for (var nth = 0u; nth < tiles_per_group && first.x + nth < sand_tiles().x; nth++) {
        if !skip_resting || tile_needs_visit(sand_tile(first + vec2u(nth, 0u)), phase()) { found |= 1u << nth; }
    }
    if found != 0u { atomicAdd(&calm[visit_counter()], countOneBits(found)); }
    return found;
}

// It skips sleeping tiles, whose two copies are equal.
@diagnostic(off, passgraph.overwrites)
@compute @workgroup_size(THREADS)
fn sand(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first = vec2u(group.x * tiles_per_group, group.y);
    if thread == 0u { awake_tiles = find_awake_tiles(first); }
    // The last visit to a sleeping tile changed nothing, so `next_cells` and `next_heat` hold it already.
    let awake = workgroupUniformLoad(&awake_tiles);
    if awake == 0u { return; }

    for (var rest = awake; rest != 0u; rest &= rest - 1u) {
        let tile = first + vec2u(firstTrailingBit(rest), 0u);
        copy_or_list(tile * TILE + vec2u(thread % TILE.x, thread / TILE.x * blocks_per_thread));
    }
    workgroupBarrier();
    let count = atomicLoad(&restless_count);
    for (var entry = thread; entry < count; entry += THREADS) { advance(halves(restless[entry]), false); }
    if few_threads {
        let start = BLOCKS - atomicLoad(&inert_count);
        for (var entry = start + thread; entry < BLOCKS; entry += THREADS) { advance(halves(restless[entry]), true); }
    }
    workgroupBarrier();
    if thread < tiles_per_group && ((awake >> thread) & 1u) != 0u {
        atomicStore(&calm[flight_tile(first + vec2u(thread, 0u))], ~atomicLoad(&flight_work[thread]));
    }
}
