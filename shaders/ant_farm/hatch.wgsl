// Wakes the first ants, by trying places at random until one suits.

#import "colony/founders.wgsl"
#import "common/cells.wgsl"
#import "common/geometry.wgsl"
#import "common/newborn.wgsl"
#import "terrain/districts.wgsl"

var<storage> stats: Stats;
var<storage, read_write> ants: array<StoredAnt>;

override ANTS_START_HOME: u32;
override TERRAIN_DISTRICTS: u32;
override fruit_plant: u32;

const TRIES = 4096u;
const NEST_RANGE = 20;

fn has_districts() -> bool { return params.is_seeded != 0u && params.terrain == TERRAIN_DISTRICTS; }

var<private> is_queen: bool;

fn starts_at_home() -> bool { return (params.ants_start == ANTS_START_HOME || is_queen) && stats.door.x >= 0; }

// Neighbouring slots share a district, so the threads of a workgroup read memory that lies close together.
fn district_of_slot(slot: u32, count: u32) -> vec2i {
    let grid = vec2u(district_grid());
    let number = slot / ((count + grid.x * grid.y - 1u) / (grid.x * grid.y));
    return vec2i(vec2u(number % grid.x, number / grid.x));
}

fn some_place(district: vec2i, home: vec2i) -> vec2i {
    if starts_at_home() { return home + vec2i(roll_within(NEST_RANGE), roll_within(NEST_RANGE)); }
    let size = vec2u(select(world_extent(), district_size(), has_districts()));
    return vec2i(size) * district + vec2i(vec2u(roll_below(size.x), roll_below(size.y)));
}

// From 0, for a place that is taken, to 3 for one that is just what was asked for.
fn suitability(place: vec2i, slot: u32) -> u32 {
    let cell = cell_at(place);
    if !is_gas(grain_of(cell)) { return 0u; }
    var touches = vec2(false);
    for (var side = 0u; side < 8u; side += 2u) {
        let neighbour = cell_at(place + step_to(side));
        if life_cycle && material_of(neighbour) == fruit_plant { return 0u; }
        touches |= vec2(is_firm(grain_of(neighbour)) && neighbour != EDGE, has_tag(neighbour, TAGS_NEST));
    }
    let held = touches.x || !has_gravity();
    // Where the food is outdoors, so are the foragers.
    let at_work = !is_underground(cell) || has_districts() || !is_born_forager(slot, params.forager_share);
    return 1u + u32(held) + u32(select(held && at_work, touches.y, starts_at_home()));
}

@compute @workgroup_size(64)
fn hatch(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    let count = min(params.ants_start_count, params.ant_budget);
    if slot >= count { return; }
    dice = tick_hash(FOR_HATCHING, slot);
    is_queen = life_cycle && slot < colonies;
    let district = select(vec2i(0), district_of_slot(slot, count), has_districts());
    let home = select(stats.door, district_home(district), has_districts());

    var place = nearest_inside(home);
    var best = 0u;
    for (var tries = 0u; tries < TRIES && best < 3u; tries++) {
        let tried = some_place(district, home);
        let score = suitability(tried, slot);
        if score > best { place = tried; }
        best = max(best, score);
    }
    if life_cycle {
        lives[slot] = founder(slot, count);
        if needs_nest_site(slot, stats.door) && (params.ants_start == ANTS_START_HOME || slot < colonies) {
            place = nest_site(slot % colonies);
        }
    }
    ants[slot] = newborn(slot, place, home, params.forager_share);
}
