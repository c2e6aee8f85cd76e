// A counting sort of the boids by cell, and the rules of flocking.

#import "passgraph/hash.wgsl"
#import "passgraph/integer.wgsl"
#import "boid.wgsl"

var<storage, read_write> counts: array<atomic<u32>>;

const SIGHT = 1; // at most one cell
const PERSONAL_SPACE = 0.45;
const POINTER_REACH = 8;
const POINTER_PULL = 0.3;
// The order of the boids within a cell differs from run to run, and a sum of floats would differ with it.
// Neighbours are summed as whole numbers of this unit instead.
const UNIT = 1.0 / 16384;

fn world() -> vec2f { return vec2f(counts_size()); }
fn cell_of(boid: Boid) -> vec2i { return wrap2(vec2i(floor(boid.position)), counts_size()); }
fn in_units(value: vec2f) -> vec2i { return vec2i(round(value / UNIT)); }

// The shortest way, which may cross an edge of the world.
fn way(start: vec2f, end: vec2f) -> vec2f { return end - start - world() * round((end - start) / world()); }

fn scatter(i: u32) -> Boid {
    let dice = hash2(params.seed, i);
    let angle = TAU * hash_unit(hash2(dice, 0));
    let place = vec2f(hash_unit(hash2(dice, 1)), hash_unit(hash2(dice, 2)));
    return Boid(place * world(), vec2f(cos(angle), sin(angle)));
}

// Counts the boid into its cell, and returns its rank there.
fn count(i: u32) -> u32 {
    let cell = cell_of(boids_at(i));
    return atomicAdd(&counts[cell.y * counts_size().x + cell.x], 1);
}

fn sort(i: u32) { sorted_set(starts_at(cell_of(boids_at(i))) + ranks_at(i), boids_at(i)); }

// Sums over the boids in sight, which include the one that is looking.
fn flocking(boid: Boid) -> vec2f {
    var seen = 0;
    var headings = vec2i();
    var offsets = vec2i();
    var crowding = vec2i();
    for (var around = 0; around < 9; around++) {
        let cell = cell_of(boid) + vec2i(around % 3, around / 3) - 1;
        let first = starts_at(cell);
        let end = first + counts_at(cell);
        for (var i = first; i < end; i++) {
            let other = sorted_at(i);
            let offset = way(boid.position, other.position);
            let gap = length(offset);
            if gap >= SIGHT { continue; }
            seen++;
            headings += in_units(other.heading);
            offsets += in_units(offset);
            crowding += in_units(offset / max(gap, UNIT) * saturate(1 - gap / PERSONAL_SPACE));
        }
    }
    let attraction = params.alignment * vec2f(headings) + params.cohesion * vec2f(offsets);
    return UNIT * (attraction / f32(seen) - params.separation * vec2f(crowding));
}

fn pointer_pull(boid: Boid) -> vec2f {
    let offset = way(boid.position, params.pointer);
    if params.buttons == 0 || length(offset) > POINTER_REACH { return vec2f(); }
    return select(-POINTER_PULL, POINTER_PULL, params.buttons == 1) * offset / max(length(offset), UNIT);
}

fn fly(i: u32) -> Boid {
    let boid = boids_at(i);
    let wish = boid.heading + flocking(boid) + pointer_pull(boid);
    let heading = select(boid.heading, normalize(wish), length(wish) > UNIT);
    let moved = boid.position + params.speed * heading;
    return Boid(moved - world() * floor(moved / world()), heading);
}
