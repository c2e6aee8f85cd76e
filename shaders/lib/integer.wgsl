// Division for grids. WGSL's own `/` and `%` round toward zero, which is wrong on the negative side of an edge.

// `value` brought into 0 to `size` - 1, for a `size` above zero.
fn wrap(value: i32, size: i32) -> i32 {
    if value >= 0 { return i32(u32(value) % u32(size)); }
    return size - 1 - i32(u32(~value) % u32(size));
}

fn wrap2(value: vec2i, size: vec2i) -> vec2i { return vec2i(wrap(value.x, size.x), wrap(value.y, size.y)); }

// The quotient rounded down, for a `divisor` above zero.
fn floor_div(value: i32, divisor: i32) -> i32 {
    if value >= 0 { return i32(u32(value) / u32(divisor)); }
    return ~i32(u32(~value) / u32(divisor));
}

// The quotient rounded towards zero; 0 if `divisor` is 0.
fn safe_div(value: i32, divisor: i32) -> i32 {
    if divisor == 0 { return 0; }
    let size = i32(u32(abs(value)) / u32(abs(divisor)));
    return select(size, -size, (value < 0) != (divisor < 0));
}
