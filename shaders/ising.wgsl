// A spin is 1 or -1, and the energy of two neighbours is minus their product.

#import "passgraph/hash.wgsl"
#import "passgraph/pipeline.wgsl"

const X = vec2i(1, 0);
const Y = vec2i(0, 1);

override START_ALIGNED: u32; // the index of that option of `start`

fn scatter(p: vec2u) -> i32 {
    return select(-1, 1, params.start == START_ALIGNED || hash_unit(hash3(params.seed, p.x, p.y)) < 0.5);
}

fn spin(p: vec2i) -> i32 { return spins_at(p); }

// The energy of the spin's four bonds. Each is shared with a neighbour, so only half of it counts as its own.
fn bonds(p: vec2i) -> i32 { return -spin(p) * (spin(p + X) + spin(p - X) + spin(p + Y) + spin(p - Y)); }
fn energy(p: vec2i) -> f32 { return f32(bonds(p)) / 2; }

// The colours of a checkerboard take turns, so that no two neighbours flip at once.
fn flip(p: vec2i) -> i32 {
    if u32(p.x + p.y) % 2 != params.round % 2 { return spin(p); }
    let dice = hash3(hash3(params.seed, params.tick, params.round), u32(p.x), u32(p.y));
    let cost = f32(-2 * bonds(p));
    return select(spin(p), -spin(p), hash_unit(dice) < exp(-cost / params.T));
}
