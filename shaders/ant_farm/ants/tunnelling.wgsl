// Where to dig. There is no plan of the nest: an ant sounds the soil round a cell, and digs it only if little of that
// is hollow. That is so at the end of a tunnel and not along its walls, so tunnels grow longer and not wider, and keep
// away from each other. Where a tunnel meets a soft spot, the spot is dug out, and a branch may start from it. An ant
// that has found no end to dig at starts a new branch along a seam.

#import "senses.wgsl"

const NO_FACE = 8u;
// Ants sound the soil on every fourth tick, all on the same one, so that a GPU skips it on the other three.
const SOUNDING_PERIOD = 4u;
const SOUNDINGS = 16u;
const INNER_RADIUS = 5;
const OUTER_RADIUS = 13;
const MOST_HOLLOW_INSIDE = 4u;
const MOST_HOLLOW_OUTSIDE = 2u;

// Soft spots lie at most one to each square of this side.
const SPOT_SPACING = 24u;
const SPOT_REACH = 8;

fn is_soft_spot(place: vec2i) -> bool {
    let square = vec2u(place) / SPOT_SPACING;
    let chosen = hash3(params.seed, square.x, square.y);
    if (chosen >> 16u) >= fixed(params.branching) { return false; }
    let offset = place - vec2i(square * SPOT_SPACING + SPOT_SPACING / 2u);
    // A crack, within 45 degrees of level.
    let along = direction(turned(0u, i32(chosen % QUARTER_TURN) - i32(EIGHTH_TURN)));
    return abs(dot(offset, along)) < SPOT_REACH * UNIT && abs(offset.x * along.y - offset.y * along.x) < 2 * UNIT;
}

// Open air counts for so much that no tunnel comes near the surface.
fn hollowness(place: vec2i) -> u32 {
    let cell = cell_at(place);
    let grain = grain_of(cell);
    return select(select(SOUNDINGS, 1u, is_underground(cell)), 0u, is_fixed(grain));
}

fn four_ways(place: vec2i, reach: vec2i) -> u32 {
    let across = vec2i(-reach.y, reach.x);
    return hollowness(place + reach) + hollowness(place + across)
        + hollowness(place - reach) + hollowness(place - across);
}

fn is_tunnel_end(place: vec2i) -> bool {
    // The soundings are turned by the place and not by chance, or asking often enough would get a yes anywhere.
    let first = hash2(params.seed, index_of(place));
    var hollow = vec2u(0u);
    for (var sounding = 0u; sounding < SOUNDINGS / 4u; sounding++) {
        let way = direction(first + sounding * (TURN / SOUNDINGS));
        hollow += vec2u(four_ways(place, scaled(way, INNER_RADIUS)), four_ways(place, scaled(way, OUTER_RADIUS)));
        let outer_limit = MOST_HOLLOW_OUTSIDE + select(0u, 2u, hollow.x < MOST_HOLLOW_INSIDE - 1u);
        if hollow.x > MOST_HOLLOW_INSIDE || hollow.y > outer_limit { return false; }
    }
    return true;
}

// Nothing is dug within `MARGIN` of the world's edge.
const MARGIN = 6;
const BORDERLAND = 14;

// Near an edge a tunnel may only go on towards it, so that it ends there and does not turn to run along it.
fn keeps_off_edges(face: vec2i) -> bool {
    if !is_inside(face - MARGIN) || !is_inside(face + MARGIN) { return false; }
    let inward = vec2i(face < vec2i(BORDERLAND)) - vec2i(face >= world_extent() - BORDERLAND);
    if all(inward == vec2i(0)) { return true; }
    let behind = face + inward * INNER_RADIUS;
    let aside = 2 * vec2i(-inward.y, inward.x);
    return hollowness(behind) + hollowness(behind + aside) + hollowness(behind - aside) != 0u;
}

// Seams slope down to the left and to the right. They let ants agree on where a branch starts, and how wide it is.
const SEAM_SPACING = 32u;
const SEAM_WIDTH = 4u;
const SEAM_SOUNDINGS = 4;

// `hand` is 1 for the seams that slope down to the right, and -1 for the others.
fn is_in_seam(place: vec2i, hand: i32) -> bool {
    let along = u32(select(world_extent().x - place.x, place.x, hand < 0));
    let bend = sine((u32(place.x) + params.seed) * (TURN / 48u)) / (UNIT / 2);
    return (u32(place.y + bend + 2) + along / 2u + params.seed * 5u) % SEAM_SPACING < SEAM_WIDTH;
}

// Whether a branch could go on from `place` without breaking into anything.
fn is_solid_ahead(place: vec2i, hand: i32) -> bool {
    for (var sounding = 1; sounding <= SEAM_SOUNDINGS; sounding++) {
        let ahead = place + vec2i(4 * hand, 2) * sounding;
        let aside = vec2i(-hand, 2) * min(sounding + 1, 4);
        if hollowness(ahead) + hollowness(ahead + aside) + hollowness(ahead - aside) != 0u { return false; }
    }
    return true;
}

fn starts_branch(face: vec2i) -> bool {
    let hand = select(-1, 1, (params.tick & SOUNDING_PERIOD) == 0u);
    return is_in_seam(face, hand) && is_solid_ahead(face, hand);
}

// Diggers that find no way underground sink shafts near home. They agree on where: in every sixth column this wide.
const SHAFT_WIDTH = 4u;
const SHAFT_DEPTH = 16u;
const SHAFT_RANGE = 24;
const SHUT_OUT = 15u;
// It is patient, or ants that are only slow to climb down the mound would riddle it with shafts.
const SOUNDINGS_PER_SHUT_OUT = 16u;

fn is_deep() -> bool { return is_below(SHAFT_DEPTH); }

fn starts_shaft() -> bool {
    if is_deep() || abs(ant.home.x) > SHAFT_RANGE { return false; }
    let from_edge = min(here().x, world_extent().x - 1 - here().x);
    if from_edge < min(BORDERLAND, world_extent().x / 5) { return false; }
    if one_in(SOUNDINGS_PER_SHUT_OUT) { ant.shut_out = min(ant.shut_out + 1u, SHUT_OUT); }
    return ant.shut_out == SHUT_OUT && (u32(here().x) / SHAFT_WIDTH + params.seed) % 6u == 0u;
}

// The neighbour to dig, if any. Only those that share a side are dug, so that air and scent can follow.
fn choose_face() -> u32 {
    if is_deep() { ant.shut_out = 0u; }
    let soil = senses.near.powder & ~senses.near.food & STRAIGHT_SIDES;
    if soil == 0u { return NO_FACE; }
    if ant.deed == WORK && has_side(soil, ant.toward) { return ant.toward; }
    let rubble = soil & senses.near.loose & senses.near.underground;
    if rubble != 0u { return side_ahead(rubble); }
    if params.tick % SOUNDING_PERIOD != 0u { return NO_FACE; }
    if has_side(soil, SOUTH) && starts_shaft() { return SOUTH; }
    if !in_tunnel() { return NO_FACE; }

    let side = nearest_side(soil, turned(ant.heading, roll_within(i32(EIGHTH_TURN))));
    let face = here() + step_to(side);
    if !keeps_off_edges(face) { return NO_FACE; }
    if ant.lost > 0u && starts_branch(face) { return side; }
    if is_deep() && is_soft_spot(face) { return side; }
    if countOneBits(senses.far.firm) >= 4u && is_tunnel_end(face) { return side; }
    return NO_FACE;
}
