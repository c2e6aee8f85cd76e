// The laws of motion: the force between two objects, drag, and the speed limit.
// The uniforms that multiply a type's stiffness, cohesion and drag are in 256ths.

#import "object.wgsl"
#import "types.wgsl"

// All the uniforms that this file reads, so that `forces` can tell when one changes.
fn tuning_words() -> array<vec3u, 2> {
    let first = vec3u(u32(params.rest_distance_squared), params.repulsion, params.attraction);
    return array(first, vec3u(params.adhesion, params.damping, params.viscosity));
}

// The fraction bits of a pair's gain, and of `params.viscosity`.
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
    // Its type's, times the uniforms.
    strengths: u32,
}

fn body_of(object: Object) -> Body {
    let strengths = types[object.kind].strengths;
    let stiffness = strengths_stiffness(strengths) * params.repulsion / 256u;
    // Halved, so that the strongest cohesion cannot pull two objects from rest into a merge.
    let cohesion = strengths_cohesion(strengths) * params.attraction / 512u;
    let weight = min(object.mass, HEAVIEST);
    return Body(pack_velocity(object.velocity), object.kind, weight, strengths_pack(stiffness, cohesion));
}

// The mean. The field has room for the sum, so whole words can be added.
fn pair_stiffness(a: Body, b: Body) -> u32 { return strengths_stiffness(a.strengths + b.strengths) / 2u; }

// The lesser. It is the upper field, so whole words can be compared.
fn pair_cohesion(a: Body, b: Body) -> u32 {
    return strengths_cohesion(min(a.strengths, b.strengths)) * select(params.adhesion, 256u, a.kind == b.kind) / 256u;
}

// The force on `a` from `b`, which lies at `way` from it. Swapping them negates it exactly.
// The curve is straight in the distance squared, so it needs no root: it pushes inside the rest distance, pulls most
// half way from there to the end of the range, and is zero at both.
fn pair_force(a: Body, b: Body, way: vec2i) -> vec2i {
    let distance_squared = i32(hex_length_squared(way));
    let stretch = min(distance_squared - params.rest_distance_squared, i32(FORCE_RANGE_SQUARED) - distance_squared);
    let colliding = stretch < 0;
    // Both objects work out the same `gain`, so it may round down.
    let gain = ((stretch >> 14u) * i32(select(pair_cohesion(a, b), pair_stiffness(a, b), colliding))) >> 6u;
    let slip = unpack_velocity(b.velocity) - unpack_velocity(a.velocity);
    let pull = way * gain + slip * select(0, i32(params.viscosity), colliding);
    return shift_toward_zero2(pull, GAIN_BITS) * i32(min(a.weight, b.weight));
}

// The share of its velocity that a type loses each tick, in 65,536ths.
fn drag_of(kind: u32) -> u32 { return min(types[kind].drag * params.damping / 256u, 65536u); }

fn slow_down(velocity: vec2i, drag: u32) -> vec2i { return shift_toward_zero2(velocity * i32(65536u - drag), 16u); }

fn limit_speed(velocity: vec2i, drag: u32) -> vec2i {
    let largest = u32(max(abs(velocity.x), abs(velocity.y)));
    if largest >= 0x8000u {
        return with_length(shift_toward_zero2(velocity, firstLeadingBit(largest) - 14u), SPEED_LIMIT);
    }
    if hex_length_squared(velocity) > SPEED_LIMIT * SPEED_LIMIT { return with_length(velocity, SPEED_LIMIT); }
    return select(velocity, vec2i(0), drag != 0u && largest < STOP_SPEED);
}
