// Pressure, which makes connected vessels level.
//
// A wet cell's head is its height plus its pressure. It takes the greatest head in sight along its row and column, less
// a little, so a body of liquid learns the height of its highest surface. A lower surface then moves out into the gas
// and leaves a gap. Gaps climb towards greater head, and open at the high surface. So every move is a swap of two cells
// that share a side: nothing is lost, and nothing passes a wall.
//
// When a high surface goes, the cells that learnt its head would go on telling each other of it. But none of them is
// told as much as before. So a cell whose pressure falls is soon marked as ebbing, loses much more, and moves nothing.

#import "../common/geometry.wgsl"
#import "block.wgsl"

// In cells.
const SIGHT = 8;
// What a head loses each time it is passed on.
const STEADY_LOSS = 1;
const EBBING_LOSS = 16;
// Small falls come with every ripple, so it takes several to start an ebb.
const EBB_CHANCE = CERTAIN / 8u;
const NO_HEAD = -0x10000;

// The chance to rise grows by this much for each unit of pressure, up to a limit that leaves gaps room to get away.
const RISE_PER_PRESSURE = 64u;
const MOST_RISE_CHANCE = CERTAIN / 8u;
const SPREAD_CHANCE = CERTAIN / 2u;
// A gap that meets a queue may give up and become a bubble. That is how a narrow pipe limits the flow.
const GIVE_UP_CHANCE = CERTAIN / 16u;

// The greatest head in sight, as the pressure that it would give here, and the side on which it lies.
struct Head { pressure: i32, side: u32 }

// For each gap of the block, the side that it wants to move to.
var<private> uphill: vec4u;

fn greatest_head(place: vec2i) -> Head {
    var best = Head(NO_HEAD, NORTH);
    var nearest = 0;
    for (var turn = 0u; turn < 4u; turn++) {
        // North comes first, and the mirror decides between east and west.
        let side = (NORTH + u32(8 + 2 * block.across) * turn) % 8u;
        let step = step_to(side);
        for (var distance = 1; distance <= SIGHT; distance++) {
            let cell = cell_at(place + step * distance);
            if !is_wet(cell) { break; }
            let pressure = pressure_of(cell) - step.y * distance * PRESSURE_PER_CELL;
            if pressure > best.pressure || (pressure == best.pressure && distance < nearest) {
                best = Head(pressure, side);
                nearest = distance;
            }
        }
    }
    return best;
}

// A body of liquid is wet from the ground up, so there is no pressure in what is still falling.
fn belongs_to_body(cell: u32, place: vec2i) -> bool {
    if !has_gravity() { return false; }
    if is_gap(cell) { return !is_open(cell_at(place - vec2i(0, 1))); }
    if !is_liquid(grain_of(cell)) || is_flying(cell) || is_bursting(cell) || is_stuck(cell) { return false; }
    let under = cell_at(place + vec2i(0, 1));
    if is_open(under) || is_flying(under) { return false; }
    return is_wet(cell_at(place)) || is_wet(under) || is_firm(grain_of(under)) || is_stuck(under);
}

fn dried(cell: u32) -> u32 { return with_strain(cell, select(0u, UNSUPPORTED, has_trait(cell, STICKY))); }

// `before` is what was in this place at the start of the tick.
fn pressed(cell: u32, before: u32, head: Head) -> u32 {
    let pressure = clamp(head.pressure - select(STEADY_LOSS, EBBING_LOSS, is_ebbing(before)), 0, MOST_PRESSURE);
    let fall = pressure_of(before) - pressure;
    let ebbs = fall > 0 && (is_ebbing(before) || fall >= EBBING_LOSS || happens(EBB_CHANCE));
    return with_pressure(cell, pressure) | select(0u, EBBING, ebbs);
}

fn feel_pressure() {
    if ((block.traits & RESTLESS) | (any_bits(block.cells) & WET)) == 0u { return; }
    for (var own = 0u; own < 4u; own++) {
        let cell = cell_in(own);
        let place = place_in_block(own);
        if belongs_to_body(cell, place) {
            let head = greatest_head(place);
            let has_arrived = is_gap(cell) && head.pressure <= 0;
            set_cell(own, select(pressed(cell, cell_at(place), head), dried(cell), has_arrived));
            uphill = select(uphill, vec4u(head.side), only(own));
        } else if is_wet(cell) {
            set_cell(own, dried(cell));
        }
    }
}

// The two cells change places. `own` keeps its pressure, and `other` gets the one given.
fn swap_in_body(own: u32, other: u32, other_pressure: i32) {
    let cell = cell_in(own);
    let gained = heat_in(own);
    set_cell(own, with_pressure(cell_in(other), pressure_of(cell)));
    set_cell(other, with_pressure(cell, other_pressure));
    set_heat(own, heat_in(other));
    set_heat(other, gained);
}

// A gap goes uphill if it can. Otherwise it may step aside, which spreads a queue over the width of a pipe.
fn gap_moves(own: u32, other: u32) -> bool {
    let next = cell_in(other);
    let step = place_in_block(other) - place_in_block(own);
    let way = step_to(one_of(uphill, own));
    let ahead = place_in_block(own) + way;
    if !is_wet(next) { return false; }
    if any(ahead != place_in_block(other)) {
        let is_across = dot(step, way) == 0;
        if !is_across || is_gap(next) || !is_gap(cell_at(ahead)) || !takes_chance(CERTAIN / 2u) { return false; }
    } else if is_gap(next) {
        if takes_chance(GIVE_UP_CHANCE) { set_cell(own, dried(cell_in(own))); }
        return false;
    }
    swap_in_body(own, other, pressure_of(next));
    return true;
}

// A surface moves only to a place that is lower than the highest one, so a level body rests.
fn surface_advances(own: u32, other: u32) -> bool {
    let cell = cell_in(own);
    let next = cell_in(other);
    let rise = place_in_block(own).y - place_in_block(other).y;
    let excess = pressure_of(cell) - rise * PRESSURE_PER_CELL;
    if rise < 0 || excess <= 0 || !is_open(next) || !is_in_condition(next, RESTING) { return false; }
    // Under the open sky a liquid spreads by sliding, and a bubble is left to rise.
    if rise == 0 && is_open(cell_at(place_in_block(own) - vec2i(0, 1))) { return false; }
    if is_liquid(grain_at(place_in_block(other) - vec2i(0, 1))) { return false; }
    let rise_chance = min(u32(excess + PRESSURE_PER_CELL / 2) * RISE_PER_PRESSURE, MOST_RISE_CHANCE);
    let flow = flow_chance(cell) >> 8u;
    let chance = (select(SPREAD_CHANCE, rise_chance, rise > 0) * flow * flow + LOW_HALF) >> 16u;
    if !takes_chance(chance) { return false; }
    swap_in_body(own, other, excess);
    return true;
}

fn yield_to_pressure() {
    if (any_bits(block.cells) & WET) == 0u { return; }
    // A bit for each cell that has moved.
    var moved = 0u;
    for (var turn = 0u; turn < 8u; turn++) {
        let own = ordered_pair(turn).x;
        let other = ordered_pair(turn).y;
        let both = (1u << own) | (1u << other);
        let cell = cell_in(own);
        if (moved & both) != 0u || !is_wet(cell) || is_ebbing(cell) { continue; }
        if is_gap(cell) {
            if gap_moves(own, other) { moved |= both; }
        } else if surface_advances(own, other) {
            moved |= both;
        }
    }
}
