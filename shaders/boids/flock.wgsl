// A counting sort of the boids by cell, and the rules of flocking.

#import "passgraph/hash.wgsl"
#import "passgraph/integer.wgsl"
#import "boid.wgsl"

@group(1) @binding(0) var<storage, read_write> boids: array<Boid>;
@group(1) @binding(1) var<storage, read_write> counts: array<atomic<u32>>;
@group(1) @binding(2) var<storage> starts: array<u32>;
@group(1) @binding(3) var<storage, read_write> ranks: array<u32>;
@group(1) @binding(4) var<storage, read_write> sorted: array<Boid>;

const SIGHT = 1.0; // at most one cell
const PERSONAL_SPACE = 0.45;
const LEFT_BUTTON = 1u;
const POINTER_REACH = 8.0;
const POINTER_PULL = 0.3;
// The order of the boids within a cell differs from run to run, and a sum of floats would differ with it.
// Neighbours are summed as whole numbers of this unit instead.
const UNIT = 1.0 / 16384.0;

fn world() -> vec2f { return vec2f(vec2u(params.columns, params.rows)); }

fn cell_index(point: vec2f) -> u32 {
    let cell = vec2u(wrap2(vec2i(floor(point)), vec2i(world())));
    return cell.y * params.columns + cell.x;
}

// The shortest way, which may cross an edge of the world.
fn way(start: vec2f, end: vec2f) -> vec2f { return end - start - world() * round((end - start) / world()); }

fn in_units(value: vec2f) -> vec2i { return vec2i(round(value / UNIT)); }

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.population { return; }
    let dice = hash2(params.seed, id.x);
    let angle = TAU * hash_unit(hash2(dice, 0u));
    let place = vec2f(hash_unit(hash2(dice, 1u)), hash_unit(hash2(dice, 2u)));
    boids[id.x] = Boid(place * world(), vec2f(cos(angle), sin(angle)));
}

@compute @workgroup_size(64)
fn count(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.population { return; }
    ranks[id.x] = atomicAdd(&counts[cell_index(boids[id.x].position)], 1u);
}

@compute @workgroup_size(64)
fn sort(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.population { return; }
    sorted[starts[cell_index(boids[id.x].position)] + ranks[id.x]] = boids[id.x];
}

// Sums over the boids in sight, which include the one that is looking.
struct Neighbors {
    count: u32,
    headings: vec2i,
    offsets: vec2i,
    crowding: vec2i,
}

fn notice(seen: ptr<function, Neighbors>, boid: Boid, other: Boid) {
    let offset = way(boid.position, other.position);
    let gap = length(offset);
    if gap >= SIGHT { return; }
    (*seen).count += 1u;
    (*seen).headings += in_units(other.heading);
    (*seen).offsets += in_units(offset);
    (*seen).crowding += in_units(offset / max(gap, UNIT) * saturate(1.0 - gap / PERSONAL_SPACE));
}

fn flocking(boid: Boid) -> vec2f {
    var seen = Neighbors();
    for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) {
            let cell = cell_index(floor(boid.position) + vec2f(vec2i(x, y)));
            let end = starts[cell] + atomicLoad(&counts[cell]);
            for (var i = starts[cell]; i < end; i++) { notice(&seen, boid, sorted[i]); }
        }
    }
    let attraction = params.alignment * vec2f(seen.headings) + params.cohesion * vec2f(seen.offsets);
    return UNIT * (attraction / f32(seen.count) - params.separation * vec2f(seen.crowding));
}

fn pointer_pull(boid: Boid) -> vec2f {
    let offset = way(boid.position, params.pointer);
    if params.buttons == 0u || length(offset) > POINTER_REACH { return vec2f(0.0); }
    return select(-POINTER_PULL, POINTER_PULL, params.buttons == LEFT_BUTTON) * offset / max(length(offset), UNIT);
}

@compute @workgroup_size(64)
fn fly(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.population { return; }
    let boid = boids[id.x];
    let wish = boid.heading + flocking(boid) + pointer_pull(boid);
    let heading = select(boid.heading, normalize(wish), length(wish) > UNIT);
    let moved = boid.position + params.speed * heading;
    boids[id.x] = Boid(moved - world() * floor(moved / world()), heading);
}
