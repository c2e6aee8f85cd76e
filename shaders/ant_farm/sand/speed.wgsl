// What sets a grain flying: a fall, a steep slope, pressure behind a hole, a conveyor or the wind.
// The `flight` pass moves it from then on.

#import "passgraph/fixed.wgsl"
#import "../common/calm.wgsl"
#import "block.wgsl"

// A grain that falls with this many clear cells below it starts to gather speed.
const CLEAR_DROP = 3;
const TAKE_OFF_CHANCE = CERTAIN / 4u;
// The top speed of an avalanche, for powders that pile no steeper than this. Steeper ones are slower, and from
// 45 degrees they only slide.
const TUMBLE_SPEED = 24u;
const GENTLE_SLOPE = 144u;
// It looks this far ahead, and wants the ground there to be so many cells lower than the angle of repose allows.
const TUMBLE_SIGHT = 8u;
const TUMBLE_MARGIN = 3u;
// A bank that is this thick, over a sheer drop this deep, gives way all at once.
const CLIFF = 10;
// Divided by a powder's slope, the square of the top speed with which it does. That spreads it about as far as its pile.
const CLIFF_THROW = 14500u;
// The top speed of a thin liquid that runs downhill.
const RUNNING_SPEED = 28u;
// The wind takes up whatever is no denser than this at once, and the rest less often.
const LIGHT_AS_CHAFF = 512u;

fn is_clear(place: vec2i) -> bool {
    let cell = cell_at(place);
    return is_open(cell) | is_flying(cell);
}

fn is_clear_down_to(place: vec2i, depth: i32) -> bool {
    for (var down = 1; down <= depth; down++) {
        if !is_clear(place + vec2i(0, down)) { return false; }
    }
    return true;
}

fn has_drop_below(place: vec2i) -> bool { return is_clear_down_to(place, CLEAR_DROP); }

// A jet is as fast as a fall from the surface, and what merely runs downhill is not much slower. Viscosity takes its share.
fn jet_speed(cell: u32) -> i32 {
    let speed = max(integer_sqrt(u32(pressure_of(cell)) / 4u), roll_below(RUNNING_SPEED));
    let flow = flow_chance(cell) >> 8u;
    return i32((speed * flow * flow) >> 16u);
}

// Whether the ground some way ahead lies below the powder's angle of repose.
fn is_steep_ahead(cell: u32, place: vec2i, way: i32) -> bool {
    let slope = materials[material_of(cell)].slope;
    let ahead = clamp(TUMBLE_SIGHT * 256u / slope, 1u, TUMBLE_SIGHT);
    let drop = min(ahead * slope / 256u + TUMBLE_MARGIN, u32(SAND_REACH));
    return is_clear_down_to(place + vec2i(way * i32(ahead), 0), i32(drop));
}

// An avalanche is quick, but has no momentum to speak of: each grain runs on only while the slope stays too steep. So
// the pile ends at its angle of repose.
fn tumbling(cell: u32, place: vec2i, way: i32) -> u32 {
    if way == 0 || !is_steep_ahead(cell, place, way) { return cell; }
    let slope = max(materials[material_of(cell)].slope, GENTLE_SLOPE);
    let fastest = TUMBLE_SPEED * GENTLE_SLOPE * GENTLE_SLOPE / (slope * slope);
    if fastest < u32(SPEED_PER_CELL) { return cell; }
    let speed = i32(fastest - roll_below(fastest / 2u));
    return with_velocity(cell, vec2i(way * speed, SPEED_PER_CELL * 3 / 2)) | TUMBLING;
}

fn is_loose_powder(cell: u32) -> bool {
    return is_powder(grain_of(cell)) & !is_fixed(grain_of(cell)) & !is_flying(cell) & !is_stuck(cell);
}

// `way` leads to the grain's neighbour in the block.
fn bursting_from_cliff(cell: u32, place: vec2i, way: i32) -> u32 {
    if !is_open(cell_at(place + vec2i(way, 0))) || !is_clear_down_to(place + vec2i(2 * way, 0), CLIFF) { return cell; }
    for (var behind = 2; behind <= CLIFF + 1; behind++) {
        if !is_loose_powder(cell_at(place - vec2i(way * behind, 0))) { return cell; }
    }
    // In quarters of a unit of speed, which are then rounded by chance.
    let fastest = integer_sqrt(16u * CLIFF_THROW / materials[material_of(cell)].slope);
    let speed = (fastest - roll_below(fastest * 2u / 3u) + roll_below(4u)) / 4u;
    return with_velocity(cell, vec2i(way * i32(speed), 0));
}

// `moved` is the step that the rules of motion have just given it.
fn after_step(cell: u32, place: vec2i, moved: vec2i) -> u32 {
    let grain = grain_of(cell);
    if moved.x == 0 {
        let takes_off = has_drop_below(place) && (is_solid(grain) || happens(TAKE_OFF_CHANCE));
        return select(cell, with_velocity(cell, vec2i(0, SPEED_PER_CELL)), takes_off);
    }
    if is_powder(grain) { return tumbling(cell, place, moved.x); }
    let speed = jet_speed(cell);
    return select(with_velocity(cell, moved * vec2i(speed, SPEED_PER_CELL / 2)), cell, speed == 0);
}

fn gather_speed() {
    if !has_gravity() { return; }
    for (var own = 0u; own < 4u; own++) {
        let place = place_in_block(own);
        let moved = place - source_of(block.grains[own]);
        let cell = block.cells[own];
        if is_gas(block.grains[own]) || is_bursting(cell) { continue; }
        if (cell & TUMBLING) != 0u {
            if !has_drop_below(place) { block.cells[own] = tumbling(cell, place, sign(velocity_of(cell).x)); }
        } else if any(moved != vec2i(0)) && is_clear(place) {
            block.cells[own] = after_step(cell, place, moved);
        }
        if is_loose_powder(cell) {
            let way = select(place_in_block(own ^ 1u).x - place.x, moved.x, moved.x != 0);
            block.cells[own] = bursting_from_cliff(block.cells[own], place, way);
        }
    }
}

fn is_wind(cell: u32) -> bool { return is_flying(cell) & is_gas(grain_of(cell)); }

// A material with `push` gives that velocity to the grains that touch it, and to the gas that it faces.
// Gas that flies is a wind, which passes its own velocity on to anything but air.
fn push_neighbor(own: u32, other: u32) {
    let pusher = block.cells[own];
    let cell = block.cells[other];
    let grain = grain_of(cell);
    if is_fixed(grain) || is_gap(cell) || is_bursting(cell) { return; }
    if has_trait(pusher, PUSHES) {
        let faces = dot(push_of(pusher), place_in_block(other) - place_in_block(own)) > 0;
        if faces || !is_gas(grain) { block.cells[other] = with_velocity(cell, push_of(pusher)); }
    } else if is_wind(pusher) && material_of(cell) != MATERIALS_AIR && !is_wind(cell) {
        let chance = CERTAIN * LIGHT_AS_CHAFF / max(density_of(grain), LIGHT_AS_CHAFF);
        if takes_chance(chance) { block.cells[other] = with_velocity(cell, velocity_of(pusher)); }
    }
}

fn push_and_blow() {
    let four = block.cells;
    let windy = is_wind(four.x) | is_wind(four.y) | is_wind(four.z) | is_wind(four.w);
    if !windy && (block_traits() & PUSHES) == 0u { return; }
    for (var turn = 0u; turn < 8u; turn++) {
        let pair = pair_in_block(turn / 2u);
        push_neighbor(pair[turn & 1u], pair[1u - (turn & 1u)]);
    }
}
