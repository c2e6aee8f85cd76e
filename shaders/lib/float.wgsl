// Tests for NaN and infinity. They look at the bits, because a shader compiler may take `x != x` to be false.

// The bits of infinity. With the sign left out, every NaN is above them and every finite number below.
const FLOAT_INFINITY_BITS = 0x7f800000u;
const FLOAT_WITHOUT_SIGN = 0x7fffffffu;

fn is_nan(value: f32) -> bool {
    return (bitcast<u32>(value) & FLOAT_WITHOUT_SIGN) > FLOAT_INFINITY_BITS;
}

fn is_infinite(value: f32) -> bool {
    return (bitcast<u32>(value) & FLOAT_WITHOUT_SIGN) == FLOAT_INFINITY_BITS;
}

fn is_finite(value: f32) -> bool {
    return (bitcast<u32>(value) & FLOAT_WITHOUT_SIGN) < FLOAT_INFINITY_BITS;
}

// Whether every part of a vector is finite.
fn is_finite2(value: vec2f) -> bool {
    return is_finite(value.x) && is_finite(value.y);
}

fn is_finite3(value: vec3f) -> bool {
    return is_finite2(value.xy) && is_finite(value.z);
}

fn is_finite4(value: vec4f) -> bool {
    return is_finite2(value.xy) && is_finite2(value.zw);
}
