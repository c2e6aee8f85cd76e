// The grid and the jets, which every pass shares. Lengths are in cells and times in ticks.
// The grid is staggered: a cell's velocity is the flow through its left side in x, and through its top in y.

struct Params {
    columns: u32,
    rows: u32,
    detail: u32,
    jet_speed: f32,
    swirl: f32,
    fade: f32,
    tolerance: f32,
    time: f32,
    pointer: vec2f,
    last_pointer: vec2f,
    camera_center: vec2f,
    camera_extent: vec2f,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> velocity: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> next_velocity: array<vec2f>;

const TAU = 6.2831853;
const X = vec2i(1, 0);
const Y = vec2i(0, 1);
const JETS = 3u;
const NOZZLE_RADIUS = 0.035; // of the tank's height

fn tank() -> vec2i { return vec2i(vec2u(params.columns, params.rows)); }
fn in_tank(cell: vec2i) -> bool { return all(cell >= vec2i(0)) && all(cell < tank()); }

// Outside the tank, that of the nearest cell inside.
fn index(cell: vec2i) -> i32 {
    let inside = clamp(cell, vec2i(0), tank() - 1);
    return inside.y * tank().x + inside.x;
}

// Nothing flows through the walls: `set_flow` closes the left and top ones, and `flow` the other two.
fn set_flow(cell: vec2i, value: vec2f) { next_velocity[index(cell)] = select(value, vec2f(0.0), cell == vec2i(0)); }
fn flow(cell: vec2i) -> vec2f { return select(velocity[index(cell)], vec2f(0.0), cell >= tank()); }

fn interpolated_flow(point: vec2f) -> vec2f {
    let cell = vec2i(floor(point));
    let along = fract(point);
    return mix(mix(flow(cell), flow(cell + X), along.x), mix(flow(cell + Y), flow(cell + X + Y), along.x), along.y);
}

fn velocity_at(point: vec2f) -> vec2f {
    return vec2f(interpolated_flow(point - vec2f(0.0, 0.5)).x, interpolated_flow(point - vec2f(0.5, 0.0)).y);
}

// Where the fluid that is now at `point` was a tick ago.
fn upstream(point: vec2f) -> vec2f { return point - velocity_at(point); }

// 1 in the middle of a nozzle, falling to 0 at its rim.
fn nozzle(point: vec2f, center: vec2f) -> f32 {
    return 1.0 - smoothstep(0.5, 1.0, distance(point, center) / (NOZZLE_RADIUS * f32(params.rows)));
}

struct Jet {
    center: vec2f,
    velocity: vec2f,
}

// The jets circle the tank slowly, and sway as they aim at its middle.
fn jet(number: u32) -> Jet {
    let bearing = TAU * f32(number) / f32(JETS) + 0.1 * params.time;
    let aim = bearing + 0.6 * sin(1.7 * params.time + 2.0 * f32(number));
    let center = vec2f(tank()) * (0.5 + 0.38 * vec2f(cos(bearing), sin(bearing)));
    return Jet(center, -params.jet_speed * vec2f(cos(aim), sin(aim)));
}

fn jet_strength(point: vec2f, source: Jet) -> f32 {
    return select(0.0, nozzle(point, source.center), params.jet_speed > 0.0);
}
