// Integer noise for seeding.

#import "passgraph/hash.wgsl"
#import "object.wgsl"

fn corner_height(corner: vec2u, period: u32, key: u32) -> u32 {
    return hash3(key, corner.x % period, corner.y % period) >> 16u;
}

// Heights from 0 to 65,535 that slope evenly over a wrapped grid of triangles, `period` along a side.
// `point` is one of `across` along a side.
fn triangle_noise(point: vec2u, across: u32, period: u32, key: u32) -> u32 {
    let corner = point * period / across;
    let part = point * period % across * 256u / across;
    let upper = part.x + part.y > 256u;
    let weights = select(part, 256u - part.yx, upper);
    return (corner_height(corner + u32(upper), period, key) * (256u - weights.x - weights.y)
        + corner_height(corner + vec2u(1u, 0u), period, key) * weights.x
        + corner_height(corner + vec2u(0u, 1u), period, key) * weights.y) / 256u;
}

// Three octaves, stretched to cover 0 to 65,535 about evenly.
fn landscape(point: vec2u, across: u32, period: u32, key: u32) -> i32 {
    let sum = 4u * triangle_noise(point, across, period, key)
        + 2u * triangle_noise(point, across, 2u * period + 1u, key + 1u)
        + triangle_noise(point, across, 4u * period + 3u, key + 2u);
    return clamp(32768 + (i32(sum) - 7 * 32768) / 4, 0, 65535);
}

const DISC_RADIUS = 8192;

// A point of an axial disc, by rejection.
fn random_in_disc(key: u32) -> vec2i {
    for (var attempt = 0u; attempt < 32u; attempt++) {
        let point = unpack_halves(hash2(key, attempt)) / 3;
        if hex_length_squared(point) < u32(DISC_RADIUS * DISC_RADIUS) { return point; }
    }
    return vec2i(DISC_RADIUS / 2, 0);
}
