// An object, its units, and its packing into a cell's four words. Vectors are axial.

#import "passgraph/fixed.wgsl"
#import "passgraph/hex.wgsl"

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

fn pack_object(object: Object) -> vec4u {
    let state = object.kind | (object.timer << 16u);
    return vec4u(pack_halves(object.offset), pack_halves(object.velocity), object.mass, state);
}

fn unpack_object(words: vec4u) -> Object {
    return Object(unpack_halves(words.x), unpack_halves(words.y), words.z, words.w & 0xffu, words.w >> 16u);
}

// `object` as another type. A change restarts its timer.
fn with_kind(object: Object, kind: u32) -> Object {
    return Object(object.offset, object.velocity, object.mass, kind, select(0u, object.timer, kind == object.kind));
}

// `v` at no more than `length`, and within rounding of it. Components and `length` are below 2^15.
fn with_length(v: vec2i, length: u32) -> vec2i {
    return v * i32(length) / i32(integer_sqrt(hex_length_squared(v)) + 1u);
}
