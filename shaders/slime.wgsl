// Slime mould agents and their trail, in a world that wraps.

#import "passgraph/color.wgsl"
#import "passgraph/hash.wgsl"
#import "passgraph/integer.wgsl"

struct Params {
    population: u32,
    columns: u32,
    rows: u32,
    speed: f32,
    reach: f32,
    sensor_angle: f32,
    turn_angle: f32,
    wobble: f32,
    fade: f32,
    seed: u32,
    tick: u32,
    pointer: vec2f,
    buttons: u32,
    camera_center: vec2f,
    camera_extent: vec2f,
}

struct Agent {
    position: vec2f,
    heading: vec2f, // of length 1
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> agents: array<Agent>;
@group(0) @binding(2) var<storage, read_write> visits: array<atomic<u32>>;
@group(0) @binding(3) var trail: texture_2d<f32>;
@group(0) @binding(4) var next: texture_storage_2d<r32float, write>;

const TAU = 6.2831853;
const LEFT_BUTTON = 1u;
const BRUSH_RADIUS = 20.0;
const BAIT = 100.0;
// A trail stronger than this puts agents off, so that the network does not collapse into a few thick veins.
const CROWDED = 8.0;
// The strength of trail that is shown halfway up the colour map.
const MID_TONE = 2.5;

fn world() -> vec2u { return vec2u(params.columns, params.rows); }
fn cell_at(point: vec2f) -> vec2u { return vec2u(wrap2(vec2i(floor(point)), vec2i(world()))); }
fn index(cell: vec2u) -> u32 { return cell.y * params.columns + cell.x; }
fn trail_at(point: vec2f) -> f32 { return textureLoad(trail, cell_at(point), 0).r; }

fn rotate(v: vec2f, angle: f32) -> vec2f { return cos(angle) * v + sin(angle) * vec2f(-v.y, v.x); }

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.population { return; }
    let dice = hash2(params.seed, id.x);
    let position = vec2f(world()) * vec2f(hash_unit(hash2(dice, 0u)), hash_unit(hash2(dice, 1u)));
    agents[id.x] = Agent(position, rotate(vec2f(1.0, 0.0), TAU * hash_unit(hash2(dice, 2u))));
}

fn sense(agent: Agent, side: f32) -> f32 {
    return trail_at(agent.position + params.reach * rotate(agent.heading, side * radians(params.sensor_angle)));
}

// -1 for left, 0 for straight on, 1 for right.
fn best_side(agent: Agent) -> f32 {
    let left = sense(agent, -1.0);
    let right = sense(agent, 1.0);
    if sense(agent, 0.0) >= max(left, right) { return 0.0; }
    return sign(right - left);
}

@compute @workgroup_size(64)
fn crawl(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.population { return; }
    let agent = agents[id.x];
    let whim = 2.0 * hash_unit(hash3(params.seed, params.tick, id.x)) - 1.0;
    let liking = select(1.0, -1.0, trail_at(agent.position) > CROWDED);
    let turn = liking * best_side(agent) * params.turn_angle + whim * params.wobble;
    let heading = normalize(rotate(agent.heading, radians(turn)));
    let moved = agent.position + params.speed * heading;
    let cell = cell_at(moved);
    agents[id.x] = Agent(vec2f(cell) + fract(moved), heading);
    atomicAdd(&visits[index(cell)], 1u);
}

fn blurred_trail(point: vec2f) -> f32 {
    var total = 0.0;
    for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) {
            total += trail_at(point + vec2f(vec2i(x, y)));
        }
    }
    return total / 9.0;
}

// Deposits are scaled so that the trail's mean tends to 1, whatever the population.
@compute @workgroup_size(8, 8)
fn spread(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= world()) { return; }
    let deposit = f32(atomicLoad(&visits[index(id.xy)])) * f32(params.columns * params.rows) / f32(params.population);
    textureStore(next, id.xy, vec4f(mix(blurred_trail(vec2f(id.xy)), deposit, params.fade)));
}

@compute @workgroup_size(8, 8)
fn draw(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < world()) && distance(vec2f(id.xy) + 0.5, params.pointer) < BRUSH_RADIUS {
        textureStore(next, id.xy, vec4f(select(0.0, BAIT, params.buttons == LEFT_BUTTON)));
    }
}

@fragment
fn show(@location(0) uv: vec2f) -> @location(0) vec4f {
    let strength = trail_at(params.camera_center + (uv - 0.5) * params.camera_extent);
    return vec4f(heat_map(1.0 - exp2(-strength / MID_TONE)), 1.0);
}
