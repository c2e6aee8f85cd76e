// One tick of a grain's flight.

#import "tile.wgsl"

// A liquid that lands faster than this splashes.
const SPLASH_SPEED = 10;
const SKIM_FRICTION = CERTAIN / 4u;
const LONGEST_QUEUE = 8;

// Where it ends, and the cell with its new condition.
struct Path { end: vec2i, cell: u32 }

fn halved(speed: i32) -> i32 { return sign(speed) * (abs(speed) / 2); }
fn slowed(velocity: vec2i) -> vec2i { return velocity - sign(velocity); }

// Gravity and drag add or take a unit on every other tick, which is 1/16 of a cell a tick each tick.
fn accelerated(velocity: vec2i, falls: bool) -> vec2i {
    if !has_gravity() { return slowed(velocity); }
    if (params.tick & 1u) == 0u { return velocity; }
    return select(slowed(velocity), velocity + vec2i(0, 1), falls);
}

// Fractions of a cell are rounded by chance. All solids round alike, so that a slab stays together.
fn whole_steps(velocity: vec2i, grain: u32) -> vec2i {
    let chosen = select(long_roll(), hash(params.tick), is_solid(grain));
    return (abs(velocity) + vec2i(halves(chosen) % u32(SPEED_PER_CELL))) / SPEED_PER_CELL;
}

fn is_obstacle(cell: u32) -> bool { return !is_open(cell) & !is_flying(cell); }

// A belt carries it on. Otherwise a liquid splashes and skims, and anything else soon stops.
fn after_touching_down(cell: u32, velocity: vec2i, ground: u32) -> u32 {
    if has_trait(ground, PUSHES) { return with_velocity(cell, push_of(ground)); }
    var along = halved(velocity.x);
    if is_liquid(grain_of(cell)) && !has_trait(cell, STICKY) {
        let splash = select(0, roll_within(velocity.y / 2), velocity.y > SPLASH_SPEED);
        let speed = select(velocity, slowed(velocity), happens(SKIM_FRICTION)).x + splash;
        along = sign(speed) * i32((u32(abs(speed)) * flow_chance(cell) + CERTAIN / 2u) >> 16u);
    }
    return select(with_velocity(cell, vec2i(along, 0)) | (cell & TUMBLING), at_rest(cell), along == 0);
}

// A grain in a crowd that all flies one way goes to the front, if that is near. So the crowd moves as a whole, and does
// not wait for a hole to work its way back. This is `start` if there is no room.
fn head_of_queue(start: vec2i, reached: vec2i, velocity: vec2i) -> vec2i {
    let step = sign(velocity) * select(vec2i(0, 1), vec2i(1, 0), abs(velocity.x) > abs(velocity.y));
    for (var ahead = 1; ahead <= LONGEST_QUEUE; ahead++) {
        let place = reached + step * ahead;
        if !is_in_tile(place) || is_obstacle(cell_at(place)) { break; }
        if !is_flying(cell_at(place)) { return place; }
    }
    return start;
}

// The velocity after running into `obstacle` by `step`. The speed of a fall is kept for the landing. What rises against
// something loose keeps some, with which `sand` lets it lift that.
fn after_collision(velocity: vec2i, step: vec2i, obstacle: u32, falls: bool) -> vec2i {
    if falls && step.y > 0 { return velocity; }
    if falls && step.y < 0 && !is_fixed(grain_of(obstacle)) { return vec2i(velocity.x, -(abs(velocity.y) * 3 / 4)); }
    return velocity * (1 - abs(step));
}

// It passes others that fly, and ends in the last gas on its way. Solids pass only their own kind.
fn fly(cell: u32, start: vec2i) -> Path {
    let grain = grain_of(cell);
    if is_fixed(grain) { return Path(start, at_rest(cell)); }
    let falls = has_gravity() && !is_gas(grain);
    var velocity = accelerated(velocity_of(cell), falls);
    let heading = sign(velocity);
    let length = whole_steps(velocity, grain);

    var left = length;
    var at = start;
    var end = start;
    while any(left != vec2i(0)) {
        let axis = next_step(left, length);
        let next = at + axis * heading;
        if !is_in_tile(next) { break; }
        let there = cell_at(next);
        if is_obstacle(there) {
            // A heap that is all in flight comes to rest several layers at a time.
            let is_on_heap = falls && next.y > at.y && at.y != start.y && at.x == start.x && all(end == start);
            if is_on_heap { return Path(start, at_rest(cell)); }
            velocity = after_collision(velocity, next - at, there, falls);
            left *= 1 - axis;
            continue;
        }
        if is_flying(there) && is_solid(grain) && material_of(there) != material_of(cell) { break; }
        left -= axis;
        at = next;
        if !is_flying(there) { end = at; }
    }

    if any(at != start) && all(end == start) && !is_solid(grain) { end = head_of_queue(start, at, velocity); }

    let tumbling = cell & TUMBLING;
    if tumbling != 0u { velocity.x = halved(velocity.x); }
    let below = end + vec2i(0, 1);
    if falls && velocity.y >= 0 && is_in_tile(below) && is_obstacle(cell_at(below)) {
        // In a crowd there is no room to skim.
        if at.x != start.x && end.x == start.x { velocity.x = 0; }
        return Path(end, after_touching_down(cell, velocity, cell_at(below)));
    }
    let has_stopped = !falls && all(velocity == vec2i(0));
    return Path(end, select(with_velocity(cell, velocity) | tumbling, at_rest(cell), has_stopped));
}
