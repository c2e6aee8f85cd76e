// The laws of motion: the force between two objects, drag, and the speed limit.

#import "object.wgsl"
#import "types.wgsl"

// The pipeline works these out from its uniforms.
struct Tuning {
    rest_distance_squared: i32,
    // In 256ths.
    repulsion: u32,
    attraction: u32,
    adhesion: u32,
    damping: u32,
    // In 2^GAIN_BITS ths.
    viscosity: i32,
}

@group(0) @binding(8) var<uniform> tuning: Tuning;

// Every field, so that `forces` can tell when one changes.
fn tuning_words() -> array<vec3u, 2> {
    let first = vec3u(u32(tuning.rest_distance_squared), tuning.repulsion, tuning.attraction);
    return array(first, vec3u(tuning.adhesion, tuning.damping, u32(tuning.viscosity)));
}

const GAIN_BITS = 13u;
// Forces grow with the lighter mass of a pair, up to this. It keeps the sum of 18 within a word.
const HEAVIEST = 1024u;
// An object with any drag stops below two position units a tick. At one, a tightly held object can rattle for ever
// between two positions.
const STOP_SPEED = 2u << VELOCITY_BITS;

// What its neighbours need to know of an object, small enough for one read of shared memory.
struct Body {
    velocity: u32,
    kind: u32,
    weight: u32,
    // Stiffness and cohesion.
    strengths: u32,
}

fn body_of(object: Object) -> Body {
    let stiffness = types[object.kind].fixed_stiffness * tuning.repulsion / 256u;
    // Halved, so that the strongest cohesion cannot pull two objects from rest into a merge.
    let cohesion = types[object.kind].fixed_cohesion * tuning.attraction / 512u;
    return Body(pack_halves(object.velocity), object.kind, min(object.mass, HEAVIEST), stiffness | (cohesion << 16u));
}

fn pair_stiffness(a: Body, b: Body) -> u32 { return ((a.strengths + b.strengths) & 0xffffu) / 2u; }

fn pair_cohesion(a: Body, b: Body) -> u32 {
    return (min(a.strengths, b.strengths) >> 16u) * select(tuning.adhesion, 256u, a.kind == b.kind) / 256u;
}

// The force on `a` from `b`, which lies at `way` from it. Swapping them negates it exactly.
// The curve is straight in the distance squared, so it needs no root: it pushes inside the rest distance, pulls most
// half way from there to the end of the range, and is zero at both.
fn pair_force(a: Body, b: Body, way: vec2i) -> vec2i {
    let distance_squared = i32(hex_length_squared(way));
    let stretch = min(distance_squared - tuning.rest_distance_squared, i32(FORCE_RANGE_SQUARED) - distance_squared);
    let colliding = stretch < 0;
    // Both objects work out the same `gain`, so it may round down.
    let gain = ((stretch >> 14u) * i32(select(pair_cohesion(a, b), pair_stiffness(a, b), colliding))) >> 6u;
    let slip = unpack_halves(b.velocity) - unpack_halves(a.velocity);
    let pull = way * gain + slip * select(0, tuning.viscosity, colliding);
    return shift_toward_zero2(pull, GAIN_BITS) * i32(min(a.weight, b.weight));
}

// The share of its velocity that a type loses each tick, in 65,536ths.
fn drag_of(kind: u32) -> u32 { return min(types[kind].fixed_drag * tuning.damping / 256u, 65536u); }

fn slow_down(velocity: vec2i, drag: u32) -> vec2i { return shift_toward_zero2(velocity * i32(65536u - drag), 16u); }

fn limit_speed(velocity: vec2i, drag: u32) -> vec2i {
    let largest = u32(max(abs(velocity.x), abs(velocity.y)));
    if largest >= 0x8000u {
        return with_length(shift_toward_zero2(velocity, firstLeadingBit(largest) - 14u), SPEED_LIMIT);
    }
    if hex_length_squared(velocity) > SPEED_LIMIT * SPEED_LIMIT { return with_length(velocity, SPEED_LIMIT); }
    return select(velocity, vec2i(0), drag != 0u && largest < STOP_SPEED);
}
