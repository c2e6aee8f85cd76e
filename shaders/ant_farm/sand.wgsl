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
#import "sand/speed.wgsl"
#import "sand/support.wgsl"

@group(1) @binding(0) var<storage, read_write> next_cells: array<u32>;
@group(1) @binding(2) var<storage, read_write> next_heat: array<i32>;

// In blocks.
const TILE = vec2u(SAND_TILE / 2u);
// A GPU is quickest with many threads, and a software adapter with few.
override blocks_per_thread: u32;
override THREADS = TILE.x * TILE.y / blocks_per_thread;

// With this off every block goes through the rules, which gives the same bits.
override SKIP_QUIET_BLOCKS: bool = true;
override skip_resting: bool;

var<workgroup> tile_is_awake: u32;
var<workgroup> restless: array<u32, TILE.x * TILE.y>;
var<workgroup> restless_count: atomic<u32>;

fn apply_rules() {
    if has_gravity() { fall_between_blocks(); }
    // The rules below treat left first. A mirror, half of the time, keeps that from favouring a side.
    if one_in(2u) { mirror_block(); }
    if has_gravity() {
        crumble_and_pack();
        fall();
        slide();
        open_to_the_sky();
    }
    mix_gases();

    gather_block();
    gather_speed();
    bear_weight();
    feel_pressure();
    yield_to_pressure();
    push_and_blow();
    spread_heat();
    age_and_react();
}

fn pair_at(left: vec2i) -> vec2u { return vec2u(cell_at(left), cell_at(left + vec2i(1, 0))); }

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

// Two cells side by side, and what is true of both.
struct Row { cells: vec2u, left: Bearing, right: Bearing, inert: bool, fixed: bool, fixed_or_air: bool, settled: bool }

// It is at room temperature and at rest, and of a material that does nothing by itself.
fn is_inert(cell: u32) -> bool {
    return !has_trait(cell, RESTLESS) & (((cell & (HAS_HEAT | CONDITION_KIND)) == RESTING) | (cell == EDGE));
}

fn row_at(left: vec2i) -> Row {
    let pair = pair_at(left);
    let grains = vec2u(grain_of(pair.x), grain_of(pair.y));
    let fixed = vec2(is_fixed(grains.x), is_fixed(grains.y));
    let air = (grains & vec2u(BEHAVIOR_BITS | MATERIAL_BITS)) == vec2u(GAS | MATERIALS_AIR);
    let inert = is_inert(pair.x) & is_inert(pair.y);
    let settled = (pair.x == pair.y) & !may_pack(grains.x, pair.x);
    return Row(pair, bearing_of(pair.x), bearing_of(pair.y), inert, all(fixed), all(fixed | air), settled);
}

fn is_row_steady(row: Row, under: Row) -> bool { return is_steady(row.left, under.left) & is_steady(row.right, under.right); }

// No rule applies to an inert and steady block that is all fixed, or is the same all through, or is a bare wall.
fn is_quiet(above: Row, top: Row, bottom: Row, below: Row) -> bool {
    let same = top.settled & all(vec4u(above.cells, bottom.cells) == top.cells.xxxx) & all(below.cells == top.cells);
    let wall = above.fixed_or_air & top.fixed_or_air & bottom.fixed_or_air & below.fixed_or_air & !is_time_to_weather();
    let calm = top.inert & bottom.inert & is_row_steady(top, bottom) & is_row_steady(bottom, below);
    return SKIP_QUIET_BLOCKS & calm & ((top.fixed & bottom.fixed) | same | wall);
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
        if is_quiet(above, top, bottom, below) {
            store_block(corner, vec4u(top.cells, bottom.cells), vec4i(0));
        } else if all(corner < world_extent()) {
            restless[atomicAdd(&restless_count, 1u)] = join_halves(at);
        }
        above = bottom;
        top = below;
    }
}

fn heat_in_block(corner: vec2i, four: vec4u) -> vec4i {
    return vec4i(
        heat_at(corner, four.x),
        heat_at(corner + vec2i(1, 0), four.y),
        heat_at(corner + vec2i(0, 1), four.z),
        heat_at(corner + vec2i(1, 1), four.w),
    );
}

fn needs_flight(four: vec4u) -> bool {
    let kinds = four & vec4u(CONDITION_KIND);
    return any((kinds == vec4u(FLYING)) | (kinds == vec4u(BURSTING)));
}

fn advance(tile: vec2u, corner: vec2i) {
    dice = tick_hash(FOR_BLOCKS, index_of(corner + 1));
    let four = vec4u(pair_at(corner), pair_at(corner + vec2i(0, 1)));
    open_block(corner, four, vec4u(pair_at(corner + vec2i(0, -1)), pair_at(corner + vec2i(0, 2))));
    apply_rules();
    close_block();
    store_block(corner, block.cells, block.heat);

    if needs_flight(block.cells) {
        wake_tile(grounded_tile(tile));
        unsettled = true;
    }
    if any(block.cells != four) || any(block.heat != heat_in_block(corner, four)) {
        wake_sand(corner, corner + 1);
    } else if unsettled {
        wake_tile(sand_tile(tile));
    }
    if (any_bits(block.cells ^ four) & MATERIAL_BITS) != 0u { wake_census(corner, corner + 1); }
}

// The rules differ with the blocks' offset, and with whether walls weather.
fn phase() -> u32 { return (world.tick & 1u) + 2u * u32(has_gravity() && is_time_to_weather()); }

@compute @workgroup_size(THREADS)
fn sand(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let tile = group.xy;
    if thread == 0u && (!skip_resting || tile_needs_visit(sand_tile(tile), phase())) {
        tile_is_awake = 1u;
        atomicAdd(&calm[visit_counter()], 1u);
        atomicStore(&calm[grounded_tile(tile)], 1u);
    }
    // The last visit to a sleeping tile changed nothing, so `next_cells` and `next_heat` hold it already.
    if skip_resting && workgroupUniformLoad(&tile_is_awake) == 0u { return; }

    copy_or_list(tile * TILE + vec2u(thread % TILE.x, thread / TILE.x * blocks_per_thread));
    // The second barrier puts the first thread's word that nothing flies before any other's that something does.
    workgroupBarrier();
    storageBarrier();
    let count = atomicLoad(&restless_count);
    for (var entry = thread; entry < count; entry += THREADS) { advance(tile, block_corner(halves(restless[entry]))); }
}
