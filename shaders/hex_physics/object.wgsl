// An object, its units, and its packing into a cell's four words, which the pipeline's `bit_fields` lay out.
// Vectors are axial.

#import "passgraph/fixed.wgsl"
#import "passgraph/hex.wgsl"
#import "passgraph/pipeline.wgsl"

// Position units from a cell's centre to the next. That is √3/2 d, so d² is 4/3 of its square.
const PITCH = 8192;
// Squared lengths below these are closer than d, and within the √7/2 d that two rings are sure to hold.
const MERGE_DISTANCE_SQUARED = 89478486u;
const FORCE_RANGE_SQUARED = 156587350u;

// Velocities have this many more fraction bits than positions.
const VELOCITY_BITS = 4u;
// (√7/2 - 1)/2 d is 1527.09 position units. One is left for the rounding of a move.
const SPEED_LIMIT = 1526u << VELOCITY_BITS;

struct Object {
    // From the centre of its cell.
    offset: vec2i,
    velocity: vec2i,
    // Zero in an empty cell, as is everything else.
    mass: u32,
    // Its row in the table of types.
    kind: u32,
    timer: u32,
}

fn pack_velocity(velocity: vec2i) -> u32 { return motion_pack(velocity.x, velocity.y); }
fn unpack_velocity(word: u32) -> vec2i { return vec2i(motion_velocity_q(word), motion_velocity_r(word)); }

fn pack_object(object: Object) -> vec4u {
    let position = position_pack(object.offset.x, object.offset.y);
    let state = state_pack(object.kind, object.timer);
    return vec4u(position, pack_velocity(object.velocity), bulk_pack(object.mass), state);
}

fn unpack_object(words: vec4u) -> Object {
    let offset = vec2i(position_offset_q(words.x), position_offset_r(words.x));
    return Object(offset, unpack_velocity(words.y), bulk_mass(words.z), state_kind(words.w), state_timer(words.w));
}

// `object` as another type. A change restarts its timer.
fn with_kind(object: Object, kind: u32) -> Object {
    return Object(object.offset, object.velocity, object.mass, kind, select(0u, object.timer, kind == object.kind));
}

// `v` at no more than `length`, and within rounding of it. Components and `length` are below 2^15.
fn with_length(v: vec2i, length: u32) -> vec2i {
    return v * i32(length) / i32(integer_sqrt(hex_length_squared(v)) + 1u);
}
