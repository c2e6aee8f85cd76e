// Marks out soil for the diggers. Each thread sounds one piece of work that starts where an ant stands, and the best
// is marked: a winding passage with a chamber at its end or, for a nest that is sealed, a new way out.
// One workgroup. The colonies take turns.

#import "../common/cells.wgsl"
#import "../common/geometry.wgsl"
#import "buffers.wgsl"

var<uniform> stats: Stats;
var<storage, read_write> signals: array<Signals, MOST_COLONIES>;

// A passage is a Bézier curve through these points. An exit has no chamber, and a `half_width` of 0.
struct Work { curve: array<vec2i, 4>, middle: vec2i, half_width: i32, height: i32 }

const PASSAGE_RADIUS = 2;
const STEPS = 64;
// The soil that is left between a new hollow and any other, and the world's edge.
const WALL = 5;
const MARGIN = 8;
// A chamber's floor lies this far below its door, so that nothing rolls out.
const FLOOR_DEPTH = 4;
const NURSERY_DEPTH = 2;

var<workgroup> best_score: atomic<u32>;
var<workgroup> chosen: Work;

fn between(start: vec2i, end: vec2i, step: i32) -> vec2i { return start * (STEPS - step) + end * step; }

fn point_on(work: Work, step: i32) -> vec2i {
    // It is worked out from the first point and rounded alike on both sides, so that left and right are the same.
    let a = work.curve[1] - work.curve[0];
    let b = work.curve[2] - work.curve[0];
    let c = work.curve[3] - work.curve[0];
    let middle = between(a, b, step);
    let sum = between(between(a * step, middle, step), between(middle, between(b, c, step), step), step);
    let scale = STEPS * STEPS * STEPS;
    return work.curve[0] + sign(sum) * ((abs(sum) + scale / 2) / scale);
}

// A dome over a shallow dish.
fn is_in_chamber(work: Work, offset: vec2i) -> bool {
    let across = offset.x * offset.x * UNIT / (work.half_width * work.half_width + work.half_width);
    if offset.y <= 0 { return across + offset.y * offset.y * UNIT / (work.height * work.height + work.height) < UNIT; }
    let down = offset.y * offset.y * UNIT / (FLOOR_DEPTH * FLOOR_DEPTH + 2 * FLOOR_DEPTH);
    return across + down * down / UNIT < UNIT;
}

// ---- Sounding ----

// From the top there is no soil, and a nest is laid out on open ground.
fn can_be_hollowed(place: vec2i) -> bool {
    let cell = cell_at(place);
    if !has_gravity() { return is_gas(grain_of(cell)); }
    return is_packed(grain_of(cell)) && can_be_dug(cell);
}

fn can_be_wall(place: vec2i) -> bool {
    return is_inside(place) && plot_zone(plot_at(place)) == WILD && (!has_gravity() || is_fixed(grain_at(place)));
}

fn is_chamber_sound(work: Work) -> bool {
    let reach = vec2i(work.half_width, work.height);
    if !is_inside(work.middle - reach - MARGIN) || !is_inside(work.middle + reach + MARGIN) { return false; }
    for (var angle = 0u; angle < TURN; angle += TURN / 24u) {
        let way = direction(angle);
        let radii = vec2i(work.half_width, select(work.height, FLOOR_DEPTH, way.y > 0));
        let rim = sign(way) * (abs(way) * radii / UNIT);
        if !can_be_wall(work.middle + rim + scaled(way, WALL)) || !can_be_wall(work.middle + rim) { return false; }
        if !can_be_hollowed(work.middle + scaled(rim, UNIT * 2 / 3)) { return false; }
    }
    return true;
}

// The passage has this many cells in which to get clear of the hollow that it starts from.
const THRESHOLD = 11;

fn is_passage_sound(work: Work) -> bool {
    for (var step = 0; step <= STEPS; step += 2) {
        let point = point_on(work, step);
        if !is_inside(point - MARGIN) || !is_inside(point + MARGIN) { return false; }
        if !can_be_hollowed(point) && is_firm(grain_at(point)) { return false; }
        let is_clear_of_start = !is_within(point - work.curve[0], THRESHOLD);
        // It may leave a chamber over the rim of its floor, but must not cut into that.
        let berth = PASSAGE_RADIUS + select(0, 2, point.y > work.curve[0].y + 1 || is_clear_of_start);
        for (var side = 0u; side < 8u; side++) {
            let way = direction(side * EIGHTH_TURN);
            if has_gravity() && plot_zone(plot_at(point + scaled(way, berth))) >= STORE { return false; }
            if is_clear_of_start && !can_be_wall(point + scaled(way, PASSAGE_RADIUS + WALL - 1)) { return false; }
        }
    }
    return true;
}

// ---- Proposals. A score of 0 is no proposal ----

// The passage sets out along `heading`, and comes in level at the chamber's door, which is `reach` away.
fn passage_and_chamber(start: vec2i, heading: vec2i, reach: vec2i, hand: i32, half_width: i32) -> Work {
    let door = start + reach;
    let bend = rough_length(reach) / 2;
    let curve = array(start, start + scaled(heading, bend), door - vec2i(hand * bend * 2 / 3, 0), door + vec2i(2 * hand, 0));
    return Work(curve, door + vec2i(hand * half_width, PASSAGE_RADIUS), half_width, 3 + half_width / 4);
}

fn first_chamber(start: vec2i) -> Work {
    let hand = select(-1, 1, one_in(2u));
    let reach = vec2i(hand * (4 + i32(roll_below(3u))), 13 + world_extent().y / 64 + i32(roll_below(4u)));
    return passage_and_chamber(start, vec2i(0, UNIT), reach, hand, 8);
}

// A larger colony digs larger chambers, and farther apart.
fn next_chamber(start: vec2i, ants: u32) -> Work {
    let hand = select(-1, 1, one_in(2u));
    let growth = i32(min(ants / 60u, 6u));
    var reach = vec2i(hand * (10 + i32(roll_below(u32(22 + 3 * growth)))), i32(roll_below(u32(28 + 2 * growth))));
    if !has_gravity() && one_in(2u) { reach.y = -reach.y; }
    let heading = direction(roll_below(3u * EIGHTH_TURN)) * vec2i(hand, 1);
    return passage_and_chamber(start, heading, reach, hand, 10 + growth + i32(roll_below(5u)));
}

// Nearer the heart is better, which keeps the nest compact.
fn score_of_chamber(work: Work, id: u32) -> u32 {
    if !is_chamber_sound(work) || !is_passage_sound(work) { return 0u; }
    let nearness = odour_at(work.curve[0], id, HEART);
    return 1u + roll_below(64u) + nearness / 2u + u32(abs(work.middle.x - work.curve[0].x));
}

const LONGEST_EXIT = 96;

// Straight up to the open air, at a slant. The shortest is best.
fn way_out(start: vec2i, work: ptr<function, Work>) -> u32 {
    let way = direction(turned(NORTH * EIGHTH_TURN, roll_within(i32(EIGHTH_TURN))));
    for (var length = 1; length < LONGEST_EXIT; length++) {
        let end = start + scaled(way, length);
        let cell = cell_at(end);
        if is_firm(grain_of(cell)) && !can_be_dug(cell) { return 0u; }
        if is_gas(grain_of(cell)) && !is_underground(cell) {
            (*work).curve = array(start, start + scaled(way, length / 3), start + scaled(way, length * 2 / 3), end);
            return u32(LONGEST_EXIT - length);
        }
    }
    return 0u;
}

fn propose(id: u32, start: vec2i, work: ptr<function, Work>) -> u32 {
    if signals[id].wants_exit != 0u { return way_out(start, work); }
    if signals[id].settled == 0u {
        if has_gravity() && !is_firm(grain_at(start + vec2i(0, 1))) { return 0u; }
        *work = first_chamber(start);
    } else if signals[id].wants_chamber != 0u {
        *work = next_chamber(start, nests[id].ants);
    } else {
        return 0u;
    }
    return score_of_chamber(*work, id);
}

// ---- Marking ----

fn mark(place: vec2i, plot: u32) {
    let is_right_stuff = is_firm(grain_at(place)) == has_gravity();
    let before = plot_at(place);
    if is_inside(place) && is_right_stuff && plot_zone(before) == WILD { set_plot(place, before | plot); }
}

// Brood needs about a third as much floor as food does. The first chamber is half of each.
fn is_for_brood(work: Work, offset: vec2i, id: u32) -> bool {
    if signals[id].settled == 0u { return offset.x * (work.middle.x - work.curve[0].x) > 0; }
    let nest = nests[id].nest;
    return nest.planned_nursery_floor < max(nest.planned_store_floor / 3u, nest.brood + nest.brood / 2u);
}

fn zone_in_chamber(work: Work, offset: vec2i, id: u32) -> u32 {
    if !has_gravity() {
        // Things are laid in rows with aisles between, or the first would wall the rest of the floor off.
        return select(CHAMBER, select(STORE, NURSERY, is_for_brood(work, offset, id)), (offset.y & 1) == 0);
    }
    if is_for_brood(work, offset, id) {
        return select(CHAMBER, NURSERY, offset.y > 0 && !is_in_chamber(work, offset + vec2i(0, NURSERY_DEPTH)));
    }
    // Food is heaped higher in the middle.
    let heap = clamp((work.half_width - abs(offset.x) - 6) / 2, 0, work.height - 4);
    return select(CHAMBER, STORE, offset.y > -heap);
}

fn mark_chamber(work: Work, id: u32, column: i32) {
    if work.half_width == 0 || abs(column) > work.half_width { return; }
    for (var row = -work.height; row <= FLOOR_DEPTH; row++) {
        let offset = vec2i(column, row);
        if is_in_chamber(work, offset) { mark(work.middle + offset, owned_plot(zone_in_chamber(work, offset, id), id)); }
    }
}

// The soil that keeps things from rolling off a chamber's floor.
fn is_rim(place: vec2i) -> bool {
    var found = false;
    for (var near = 0; near < 14; near++) {
        found |= plot_zone(plot_at(place + vec2i(near % 7 - 3, -(near / 7)))) >= STORE;
    }
    return found && has_gravity();
}

// Where the steps overlap, their threads write the same word.
@diagnostic(off, passgraph.race)
fn mark_passage(work: Work, id: u32, step: i32) {
    let plot = owned_plot(PASSAGE, id) | select(0u, KEPT_OPEN, work.half_width == 0);
    for (var y = -PASSAGE_RADIUS; y <= PASSAGE_RADIUS; y++) {
        for (var x = -PASSAGE_RADIUS; x <= PASSAGE_RADIUS; x++) {
            let place = point_on(work, step) + vec2i(x, y);
            if is_within(vec2i(x, y), PASSAGE_RADIUS) && !is_rim(place) { mark(place, plot); }
        }
    }
}

// The first colony moves into the nest that the world has, if that is underground.
fn can_move_in(id: u32) -> bool {
    return id == 0u && signals[id].settled == 0u && has_gravity() && is_underground(cell_at(stats.door));
}

@compute @workgroup_size(SCOUTS)
fn mark_out(@builtin(local_invocation_index) thread: u32) {
    let id = params.tick / MARKING_PERIOD % colonies;
    let scout = atomicExchange(&muster.of_colony[id].scouts[thread], 0u);
    let moves_in = can_move_in(id);
    dice = tick_hash(FOR_WORKS, thread);
    var work: Work;
    var score = 0u;
    if scout != 0u && !moves_in {
        score = propose(id, vec2i(vec2u((scout - 1u) % world_width(), (scout - 1u) / world_width())), &work);
    }
    if score != 0u { atomicMax(&best_score, score * SCOUTS + thread); }
    workgroupBarrier();
    let best = atomicLoad(&best_score);
    if best != 0u && best % SCOUTS == thread { chosen = work; }
    textureBarrier();
    workgroupBarrier();

    if best != 0u { mark_chamber(chosen, id, i32(thread) - i32(SCOUTS / 2u)); }
    textureBarrier();
    if best != 0u { mark_passage(chosen, id, i32(thread) + 1); }
    storageBarrier();
    if thread == 0u && signals[id].settled == 0u && (best != 0u || moves_in) {
        signals[id].heart = select(chosen.middle, stats.door, moves_in);
        signals[id].settled = 1u;
    }
}
