// What every kind of terrain is made from: the base materials, and noise in integers.

#import "../common/geometry.wgsl"
#import "../common/materials.wgsl"
#import "../common/world.wgsl"

override MATERIALS_SAND: u32;
override MATERIALS_ROCK: u32;
override MATERIALS_FOOD: u32;
override MATERIALS_HOME: u32;

fn tunnel() -> u32 { return MATERIALS_AIR | UNDERGROUND; }

// From -`reach` to `reach`, fixed by the seed and `key`.
fn seeded(key: u32, reach: i32) -> i32 { return i32(hash_below(hash2(params.seed, key), u32(2 * reach + 1))) - reach; }

// From -UNIT to UNIT, and unrelated from one place to the next. Each `layer` is a different pattern.
fn speckle(place: vec2i, layer: u32) -> i32 {
    return i32(hash4(params.seed, layer, u32(place.x), u32(place.y)) >> 23u) - UNIT;
}

// From -UNIT to UNIT, and smooth over `scale` cells. `place` must not be negative.
fn noise(place: vec2i, scale: vec2i, layer: u32) -> i32 {
    let corner = place / scale;
    let along = (place - corner * scale) * UNIT / scale;
    let eased = along * along * (3 * UNIT - 2 * along) / (UNIT * UNIT);
    let left = vec2i(speckle(corner, layer), speckle(corner + vec2i(0, 1), layer));
    let right = vec2i(speckle(corner + vec2i(1, 0), layer), speckle(corner + 1, layer));
    let rows = left * (UNIT - eased.x) + right * eased.x;
    return (rows.x * (UNIT - eased.y) + rows.y * eased.y) >> 16u;
}

// A line that wanders up to `height` either way over `length` cells.
fn wave(along: i32, length: i32, height: i32, layer: u32) -> i32 {
    return (noise(vec2i(along, 0), vec2i(max(length, 1), 1), layer) * height + UNIT / 2) >> 8u;
}

fn is_in_ellipse(offset: vec2i, radii: vec2i) -> bool {
    return all(abs(offset) <= radii) && is_within(offset * radii.yx, radii.x * radii.y + min(radii.x, radii.y) / 3);
}
