// Angles, lengths and the eight neighbours, in integers. y points down, and angles turn from +x towards +y.

#import "passgraph/integer.wgsl"

const TURN = 0x10000u;
const HALF_TURN = 0x8000u;
const QUARTER_TURN = 0x4000u;
const EIGHTH_TURN = 0x2000u;
// The length of a direction.
const UNIT = 256;

// A parabola with one correction, within 1 of UNIT * sin. Opposite angles give exactly opposite values.
fn sine(angle: u32) -> i32 {
    let along = angle % HALF_TURN;
    let parabola = (along * (HALF_TURN - along)) >> 16u;
    let size = i32((parabola * (12698u + ((parabola * 3686u) >> 12u)) + 0x20000u) >> 18u);
    return select(size, -size, (angle & HALF_TURN) != 0u);
}

fn direction(angle: u32) -> vec2i { return vec2i(sine(angle + QUARTER_TURN), sine(angle)); }
fn turned(angle: u32, by: i32) -> u32 { return (angle + u32(by)) % TURN; }
// The shorter way round.
fn turn_between(start: u32, end: u32) -> i32 { return i32((end - start) << 16u) >> 16u; }

// `vector` * `length` / UNIT, rounded alike on both sides of zero so that nothing drifts.
fn scaled(vector: vec2i, length: i32) -> vec2i { return sign(vector) * ((abs(vector) * length + UNIT / 2) / UNIT); }

// Within 7% of the length.
fn rough_length(vector: vec2i) -> i32 {
    let size = abs(vector);
    return max(size.x, size.y) + min(size.x, size.y) * 3 / 8;
}

fn with_length(vector: vec2i, length: i32) -> vec2i {
    return sign(vector) * (abs(vector) * length / max(rough_length(vector), 1));
}

fn square_root(value: u32) -> u32 {
    var root = 0u;
    for (var bit = 0x8000u; bit != 0u; bit >>= 1u) {
        if (root | bit) * (root | bit) <= value { root |= bit; }
    }
    return root;
}

fn is_within(offset: vec2i, radius: i32) -> bool { return dot(offset, offset) <= radius * radius + radius; }

// Whether `place` is within `radius` of the line from `start` to `end`.
fn is_near_line(place: vec2i, start: vec2i, end: vec2i, radius: i32) -> bool {
    if any(place < min(start, end) - radius) || any(place > max(start, end) + radius) { return false; }
    let line = end - start;
    let offset = place - start;
    if dot(offset, line) <= 0 { return is_within(offset, radius); }
    if dot(offset, line) >= dot(line, line) { return is_within(place - end, radius); }
    let length = i32(square_root(u32(dot(line, line))));
    return abs(offset.x * line.y - offset.y * line.x) <= radius * length + length / 2;
}

// The neighbours are numbered by their angle in eighths of a turn. A set of them is a byte.
const SOUTH = 2u;
const NORTH = 6u;
const ALL_SIDES = 0xffu;
const STRAIGHT_SIDES = 0x55u;
const DIAGONAL_SIDES = 0xaau;
const EASTERN_SIDES = 0x83u;
const LOWER_SIDES = 0x0eu;
const WESTERN_SIDES = 0x38u;
const UPPER_SIDES = 0xe0u;

fn step_to(side: u32) -> vec2i {
    let at = vec2u(side);
    let forward = (vec2u(EASTERN_SIDES, LOWER_SIDES) >> at) & vec2u(1u);
    return vec2i(forward) - vec2i((vec2u(WESTERN_SIDES, UPPER_SIDES) >> at) & vec2u(1u));
}

// The inverse of `step_to`: a hexadecimal digit for each step, in reading order, with the middle left out.
fn side_of_step(step: vec2i) -> u32 {
    let order = u32(step.y * 3 + step.x + 4);
    return (0x12304765u >> (4u * (order - u32(order > 4u)))) & 7u;
}

fn has_side(sides: u32, side: u32) -> bool { return ((sides >> side) & 1u) != 0u; }
fn rotated(sides: u32, by: u32) -> u32 { return ((sides << by) | (sides >> (8u - by))) & ALL_SIDES; }
// The sides that are `by` eighths of a turn, either way, from one of `sides`.
fn beside(sides: u32, by: u32) -> u32 { return rotated(sides, by) | rotated(sides, 8u - by); }

// The one of `sides`, which must not be empty, that takes the least turning from `angle`.
fn nearest_side(sides: u32, angle: u32) -> u32 {
    let before = angle / EIGHTH_TURN;
    let onward = rotated(sides, 7u - before);
    let after = (before + 1u + firstTrailingBit(onward)) % 8u;
    let behind = (before + 1u + firstLeadingBit(onward)) % 8u;
    let shorter = (after * EIGHTH_TURN - angle) % TURN < (angle - behind * EIGHTH_TURN) % TURN;
    return select(behind, after, shorter);
}
