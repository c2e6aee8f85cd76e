// Hexagonal grids in axial coordinates (q, r): q runs along x, and r at 60 degrees to it, towards y.
// Cells have their corners along y. The integer functions give the same bits on every adapter.

#import "passgraph/integer.wgsl"

// Steps from a cell to the one at `step`: 1 for its six neighbours, 2 for the twelve around those.
fn hex_ring(step: vec2i) -> i32 { return max(max(abs(step.x), abs(step.y)), abs(step.x + step.y)); }

// The square of a vector's length. Exact while it is below 2^32.
fn hex_length_squared(v: vec2i) -> u32 { return u32(v.x * (v.x + v.y) + v.y * v.y); }

// A point's reach towards the cell's three pairs of sides; each side lies at plus or minus the pitch.
fn hex_sides(point: vec2i) -> vec3i {
    return vec3i(2 * point.x + point.y, point.x + 2 * point.y, point.x - point.y);
}

// Whether the cell at the origin holds `point`, on a grid whose centres are `pitch` apart.
// Cells are half-open: each has three of its six sides, so every point is in exactly one.
fn hex_holds(point: vec2i, pitch: i32) -> bool {
    return all(vec3u(hex_sides(point) + pitch) < vec3u(2u * u32(pitch)));
}

// The cell that holds `point`.
fn hex_cell(point: vec2i, pitch: i32) -> vec2i {
    if hex_holds(point, pitch) { return vec2i(0); }
    let sides = hex_sides(point);
    let bands = vec3i(floor_div(sides.x, pitch), floor_div(sides.y, pitch), floor_div(sides.z, pitch));
    return vec2i(floor_div(bands.x + bands.z + 2, 3), floor_div(bands.y - bands.z + 1, 3));
}

// The shortest vector that leads to the same place as `v`, in a world that wraps at `period` along q and r.
fn hex_shortest(v: vec2i, period: i32) -> vec2i { return v - hex_cell(v, period) * period; }

// Axial to Cartesian and back in whole numbers of the same unit, for components within ±65,536.
// The factors are √3/2 and 1/√3.
fn hex_to_xy(v: vec2i) -> vec2i { return vec2i((2 * v.x + v.y) / 2, v.y * 14189 / 16384); }
fn hex_from_xy(v: vec2i) -> vec2i { return vec2i(v.x - v.y * 9459 / 16384, v.y * 9459 / 8192); }

// The same in floats, for drawing.
fn hex_to_point(v: vec2f) -> vec2f { return vec2f(v.x + 0.5 * v.y, 0.8660254 * v.y); }
fn hex_from_point(v: vec2f) -> vec2f { return vec2f(v.x - 0.57735027 * v.y, 1.1547005 * v.y); }

// The cell that holds an axial point, on a grid of pitch 1.
fn hex_round(point: vec2f) -> vec2i {
    let corner = floor(point);
    return vec2i(corner) + hex_cell(vec2i((point - corner) * 4096.0), 4096);
}

// The distance to the nearest side from an axial point in the cell at the origin, on a grid of pitch 1.
fn hex_side_distance(point: vec2f) -> f32 {
    let sides = abs(vec3f(2.0 * point.x + point.y, point.x + 2.0 * point.y, point.x - point.y));
    return 0.5 * (1.0 - max(max(sides.x, sides.y), sides.z));
}
