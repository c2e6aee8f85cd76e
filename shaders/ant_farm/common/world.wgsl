// The world's shape, and the random numbers of a tick.

#import "passgraph/hash.wgsl"
#import "passgraph/pipeline.wgsl"
#import "state.wgsl"

override VIEW_SIDE: u32;
// The size as constants, which is quicker; or 0 where compiling again for each size would take longer than it saves.
override fixed_width: u32;
override fixed_height: u32;

fn world_extent() -> vec2i {
    if fixed_width != 0u { return vec2i(vec2u(fixed_width, fixed_height)); }
    return vec2i(i32(params.world_size), params.world_height);
}

fn world_width() -> u32 { return u32(world_extent().x); }
fn is_inside(place: vec2i) -> bool { return all(vec2u(place) < vec2u(world_extent())); }
fn nearest_inside(place: vec2i) -> vec2i { return clamp(place, vec2i(0), world_extent() - 1); }
fn index_of(place: vec2i) -> u32 { return u32(place.y) * world_width() + u32(place.x); }
fn has_gravity() -> bool { return params.view == VIEW_SIDE; }

// The top left cell of a 2 x 2 block. The blocks shift by (1, 1) on odd ticks, and then overhang the edges.
fn block_corner(block: vec2u) -> vec2i { return vec2i(block * 2u) - i32(params.tick & 1u); }

// Chances are in 65536ths.
const CERTAIN = 0x10000u;

// Scaling by a power of two is exact, so every adapter gets the same number.
fn fixed(fraction: f32) -> u32 { return u32(fraction * f32(CERTAIN)); }

// A hash of this run, this tick, a purpose and a cell or an ant.
fn tick_hash(purpose: u32, subject: u32) -> u32 { return hash4(params.seed, params.tick, purpose, subject); }

const FOR_BLOCKS = 0u;
const FOR_CROSSINGS = 1u;
const FOR_SCENT = 2u;
const FOR_ANTS = 3u;
const FOR_CLAIMS = 4u;
const FOR_HATCHING = 5u;
const FOR_FLIGHT = 6u;
const FOR_FLIGHT_TILES = 7u;
// Left for passes of your own.
const FOR_GUESTS = 100u;

var<private> dice: u32;

// The next 32 random bits, once `dice` has been given a hash.
fn long_roll() -> u32 {
    dice = hash(dice);
    return dice;
}

fn roll() -> u32 { return long_roll() >> 16u; }

fn happens(chance: u32) -> bool { return roll() < chance; }
fn one_in(times: u32) -> bool { return happens(CERTAIN / times); }
fn roll_below(limit: u32) -> u32 { return (roll() * limit) >> 16u; }
// From -`reach` to `reach`.
fn roll_within(reach: i32) -> i32 { return i32(roll_below(u32(2 * reach + 1))) - reach; }
