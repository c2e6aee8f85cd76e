// Moves what flies, by up to four cells a tick, and carries out blasts.
//
// A workgroup owns a tile, and changes it in place. Nothing leaves its tile in one tick, but the tiles lie somewhere
// else in each, so no edge shows. Most tiles have nothing to do, which `sand` has already found out.

#import "flight/blast.wgsl"
#import "flight/path.wgsl"
#import "flight/tile.wgsl"

var<storage, read_write> heat: array<i32>;

override skip_resting: bool;

var<workgroup> tile_work: u32;
// For a cell that flies: the condition that it will be in, and the number of the cell that it makes for.
// For a cell of gas: the best ticket of those that make for it.
var<workgroup> plans: array<atomic<u32>, TILE_CELLS>;

// A tile overlaps two of the sand's each way.
fn work_in_tile(group: vec2u) -> u32 {
    let first = min(max(group, vec2u(1u)) - 1u, sand_tiles() - 1u);
    let last = min(group, sand_tiles() - 1u);
    let upper = atomicLoad(&calm[flight_tile(first)]) & atomicLoad(&calm[flight_tile(vec2u(last.x, first.y))]);
    let lower = atomicLoad(&calm[flight_tile(last)]) & atomicLoad(&calm[flight_tile(vec2u(first.x, last.y))]);
    return ~(upper & lower) | select(0u, SOMETHING_BURSTS, any_blast_is_due() | !skip_resting);
}

fn ticket(number: u32) -> u32 { return (tick_hash(FOR_CLAIMS, index_of(place_in_tile(number))) << 10u) | number; }

fn make_plan(number: u32) {
    let place = place_in_tile(number);
    dice = tick_hash(FOR_FLIGHT, index_of(place));
    let path = fly(cell_at(place), place);
    let goal = number_in_tile(path.end);
    atomicStore(&plans[number], (path.cell & CONDITION_BITS) | goal);
    if goal != number { atomicMax(&plans[goal], ticket(number)); }
}

// The grain changes places with the gas at its goal, unless another has the better claim.
fn carry_out_plan(number: u32) {
    let plan = atomicLoad(&plans[number]);
    let goal = plan % TILE_CELLS;
    if goal != number && atomicLoad(&plans[goal]) != ticket(number) { return; }
    let start = place_in_tile(number);
    let end = place_in_tile(goal);
    let cell = cells[index_of(start)];
    let displaced = cells[index_of(end)];
    let gained = heat[index_of(start)];
    cells[index_of(start)] = with_content(cell, displaced);
    cells[index_of(end)] = with_content(displaced, at_rest(cell) | (plan & CONDITION_BITS));
    heat[index_of(start)] = heat[index_of(end)];
    heat[index_of(end)] = gained;
    disturb(min(start, end), max(start, end));
}

@compute @workgroup_size(flight_threads)
fn flight(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    open_tile(group.xy, thread);
    if thread == 0u { tile_work = work_in_tile(group.xy); }
    let work = workgroupUniformLoad(&tile_work);
    if work == 0u { return; }
    if (work & SOMETHING_BURSTS) != 0u { explode(group.xy); }

    let flying = own_cells_in(FLYING);
    for (var rest = flying; !is_empty(rest); rest = without_first(rest)) { make_plan(first_own_cell(rest)); }
    workgroupBarrier();
    storageBarrier();
    for (var rest = flying; !is_empty(rest); rest = without_first(rest)) { carry_out_plan(first_own_cell(rest)); }
}
