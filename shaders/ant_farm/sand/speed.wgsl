// What sets a grain flying: a fall, a steep slope, or pressure behind a hole.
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
// Divided by a powder's slope, the square of the top speed with which it does. That spreads it about as far as
// its pile will reach.
const CLIFF_THROW = 11000u;
// The top speed of a thin liquid that runs downhill.
const RUNNING_SPEED = 28u;

fn is_clear(place: vec2i) -> bool {
    let cell = cell_at(place);
    return is_open(cell) | is_flying(cell);
}

// It looks from the bottom up, since that is where it most often finds something.
fn has_drop_below(place: vec2i, depth: i32) -> bool {
    for (var down = depth; down > 0; down--) {
        if !is_clear(place + vec2i(0, down)) { return false; }
    }
    return true;
}

// A jet is as fast as a fall from the surface, and what merely runs downhill is not much slower.
// Viscosity takes its share.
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
    return has_drop_below(place + vec2i(way * i32(ahead), 0), i32(drop));
}

// An avalanche is quick, but has no momentum to speak of: each grain runs on only while the slope stays too steep. So
// the pile ends at its angle of repose.
fn tumbling(cell: u32, place: vec2i, way: i32) -> u32 {
    let slope = max(materials[material_of(cell)].slope, GENTLE_SLOPE);
    let fastest = TUMBLE_SPEED * GENTLE_SLOPE * GENTLE_SLOPE / (slope * slope);
    if way == 0 || fastest < u32(SPEED_PER_CELL) || !is_steep_ahead(cell, place, way) { return cell; }
    let speed = i32(fastest - roll_below(fastest / 2u));
    return with_velocity(cell, vec2i(way * speed, SPEED_PER_CELL * 3 / 2)) | TUMBLING;
}

fn is_loose_powder(cell: u32) -> bool {
    return is_powder(grain_of(cell)) & !is_fixed(grain_of(cell)) & !is_flying(cell) & !is_stuck(cell);
}

// `way` is the side on which the drop would be.
fn bursting_from_cliff(cell: u32, place: vec2i, way: i32) -> u32 {
    if !has_drop_below(place + vec2i(2 * way, 0), CLIFF) || !is_open(cell_at(place + vec2i(way, 0))) { return cell; }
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
        let takes_off = has_drop_below(place, CLEAR_DROP) && (is_solid(grain) || happens(TAKE_OFF_CHANCE));
        return select(cell, with_velocity(cell, vec2i(0, SPEED_PER_CELL)), takes_off);
    }
    if is_firm(grain) { return tumbling(cell, place, moved.x); }
    let speed = jet_speed(cell);
    return select(with_velocity(cell, moved * vec2i(speed, SPEED_PER_CELL / 2)), cell, speed == 0);
}

// Powder in a tunnel only trickles. Most of what moves in an ant's world is that, so `flight` is mostly idle there.
fn may_gather_speed(own: u32) -> bool {
    let grain = grain_in(own);
    let moved = place_in_block(own) - source_of(grain);
    let trickles = is_powder(grain) & is_underground(one_of(block.places, own));
    let faces_air = is_powder(grain) & is_gas(grain_in(own ^ 1u)) & !is_held(grain);
    let starts = !trickles & ((moved.x != 0) | (moved.y > 0) | faces_air);
    let tumbles = (cell_in(own) & TUMBLING) != 0u;
    return !is_gas(grain) & !is_fixed(grain) & !is_bursting(cell_in(own)) & (starts | tumbles);
}

fn with_speed(own: u32) -> u32 {
    let place = place_in_block(own);
    let moved = place - source_of(grain_in(own));
    var cell = cell_in(own);
    if (cell & TUMBLING) != 0u {
        if has_drop_below(place, CLEAR_DROP) { return cell; }
        return tumbling(cell, place, sign(velocity_of(cell).x));
    }
    if any(moved != vec2i(0)) && is_clear(place) { cell = after_step(cell, place, moved); }
    if !is_powder(grain_in(own)) { return cell; }
    return bursting_from_cliff(cell, place, select(place_in_block(own ^ 1u).x - place.x, moved.x, moved.x != 0));
}

fn gather_speed() {
    if !has_gravity() { return; }
    let may = vec4(may_gather_speed(0u), may_gather_speed(1u), may_gather_speed(2u), may_gather_speed(3u));
    for (var rest = dot(vec4u(may), vec4u(1u, 2u, 4u, 8u)); rest != 0u; rest &= rest - 1u) {
        let own = firstTrailingBit(rest);
        set_cell(own, with_speed(own));
    }
}
