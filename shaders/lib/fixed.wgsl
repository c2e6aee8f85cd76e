// Fixed-point and two-word arithmetic in 32-bit integers, with the same bits on every adapter.
// Everything here rounds a number and its negative alike. A plain `>>` rounds down, which makes a simulation drift.

// `value` / 2^`bits`, rounded towards zero.
fn shift_toward_zero(value: i32, bits: u32) -> i32 {
    return (value + ((value >> 31u) & i32((1u << bits) - 1u))) >> bits;
}

fn shift_toward_zero2(value: vec2i, bits: u32) -> vec2i {
    return vec2i(shift_toward_zero(value.x, bits), shift_toward_zero(value.y, bits));
}

// `value` / `divisor` to the nearest whole number, halves away from zero, for a `divisor` above zero.
fn round_div(value: i32, divisor: u32) -> i32 {
    let size = i32((u32(abs(value)) + divisor / 2u) / divisor);
    return select(size, -size, value < 0);
}

fn round_div2(value: vec2i, divisor: u32) -> vec2i {
    return vec2i(round_div(value.x, divisor), round_div(value.y, divisor));
}

// The square root, rounded down.
fn integer_sqrt(value: u32) -> u32 {
    // Adapters differ in the last bits of a float's root, so it is only a guess, within one of the answer.
    var root = min(u32(sqrt(f32(value))), 0xffffu);
    if root * root > value { root -= 1u; }
    if value - root * root > 2u * root { root += 1u; }
    return root;
}

// Two signed 16-bit numbers in one word, x lowest.
fn pack_halves(pair: vec2i) -> u32 { return (u32(pair.x) & 0xffffu) | (u32(pair.y) << 16u); }
fn unpack_halves(word: u32) -> vec2i { return vec2i(i32(word << 16u), i32(word)) >> vec2u(16u); }

// A signed 64-bit number in two's complement. `Wide()` is zero.
struct Wide {
    low: u32,
    high: u32,
}

fn wide_add(a: Wide, b: Wide) -> Wide {
    let low = a.low + b.low;
    return Wide(low, a.high + b.high + u32(low < a.low));
}

fn wide_negate(a: Wide) -> Wide { return wide_add(Wide(~a.low, ~a.high), Wide(1u, 0u)); }

// The whole product of a signed and an unsigned word.
fn wide_product(value: i32, weight: u32) -> Wide {
    let a = vec2u(u32(value) & 0xffffu, u32(value) >> 16u);
    let b = vec2u(weight & 0xffffu, weight >> 16u);
    let first = a.y * b.x + ((a.x * b.x) >> 16u);
    let second = a.x * b.y + (first & 0xffffu);
    let high = a.y * b.y + (first >> 16u) + (second >> 16u);
    // Read as unsigned, a negative `value` is 2^32 too large.
    return Wide(u32(value) * weight, high - select(0u, weight, value < 0));
}

// As `round_div`. The quotient must fit in an `i32`.
fn wide_round_div(value: Wide, divisor: u32) -> i32 {
    let negative = i32(value.high) < 0;
    var size = value;
    if negative { size = wide_negate(value); }
    let quotient = i32(wide_quotient(wide_add(size, Wide(divisor / 2u, 0u)), divisor));
    return select(quotient, -quotient, negative);
}

// Unsigned long division, rounded down, for `value.high` below `divisor`.
fn wide_quotient(value: Wide, divisor: u32) -> u32 {
    if value.high == 0u { return value.low / divisor; }
    var remainder = value.high;
    // The dividend's bits leave at the top as the quotient's come in at the bottom.
    var bits = value.low;
    for (var i = 0u; i < 32u; i++) {
        let overflows = remainder >= 0x80000000u;
        remainder = (remainder << 1u) | (bits >> 31u);
        bits <<= 1u;
        if overflows || remainder >= divisor {
            remainder -= divisor;
            bits |= 1u;
        }
    }
    return bits;
}
