// Slime mould agents and their trail, in a world that wraps.

#import "passgraph/color.wgsl"
#import "passgraph/hash.wgsl"
#import "passgraph/integer.wgsl"
#import "passgraph/pipeline.wgsl"

struct Agent {
    position: vec2f,
    heading: vec2f, // of length 1
}

var<storage, read_write> visits: array<atomic<u32>>;

const TAU = 6.2831853;
const BRUSH_RADIUS = 20;
const BAIT = 100.0;
// A trail stronger than this puts agents off, so that the network does not collapse into a few thick veins.
const CROWDED = 8;
// The strength of trail that is shown halfway up the colour map.
const MID_TONE = 2.5;

fn scent(point: vec2f) -> f32 { return trail_at(vec2i(floor(point))); }
fn rotate(v: vec2f, angle: f32) -> vec2f { return cos(angle) * v + sin(angle) * vec2f(-v.y, v.x); }

fn scatter(i: u32) -> Agent {
    let dice = hash2(params.seed, i);
    let place = vec2f(hash_unit(hash2(dice, 0)), hash_unit(hash2(dice, 1)));
    return Agent(place * vec2f(trail_size()), rotate(vec2f(1, 0), TAU * hash_unit(hash2(dice, 2))));
}

fn sense(agent: Agent, side: f32) -> f32 {
    return scent(agent.position + params.reach * rotate(agent.heading, side * radians(params.sensor_angle)));
}

// -1 for left, 0 for straight on, 1 for right.
fn best_side(agent: Agent) -> f32 {
    let left = sense(agent, -1);
    let right = sense(agent, 1);
    return select(sign(right - left), 0, sense(agent, 0) >= max(left, right));
}

fn crawl(i: u32) -> Agent {
    let agent = agents_at(i);
    let whim = 2 * hash_unit(hash3(params.seed, params.tick, i)) - 1;
    let liking = select(1.0, -1.0, scent(agent.position) > CROWDED);
    let turn = liking * best_side(agent) * params.turn_angle + whim * params.wobble;
    let heading = normalize(rotate(agent.heading, radians(turn)));
    let moved = agent.position + params.speed * heading;
    let cell = wrap2(vec2i(floor(moved)), visits_size());
    atomicAdd(&visits[cell.y * visits_size().x + cell.x], 1);
    return Agent(vec2f(cell) + fract(moved), heading);
}

// Blurs the trail and adds to it. Deposits are scaled so that its mean tends to 1, whatever the population.
fn spread(cell: vec2i) -> f32 {
    var total = 0.0;
    for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) { total += trail_at(cell + vec2i(x, y)); }
    }
    let deposit = f32(visits_at(cell)) * f32(params.columns * params.rows) / f32(params.population);
    return mix(total / 9, deposit, params.fade);
}

fn draw(cell: vec2i) {
    let paint = select(0, BAIT, params.buttons == 1);
    if distance(vec2f(cell) + 0.5, params.pointer) < BRUSH_RADIUS { trail_set(cell, paint); }
}

@fragment
fn show(@location(0) uv: vec2f) -> @location(0) vec4f {
    let strength = scent(params.camera_center + (uv - 0.5) * params.camera_extent);
    return vec4f(heat_map(1 - exp2(-strength / MID_TONE)), 1);
}
