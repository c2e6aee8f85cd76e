// Stable fluids. Lengths are in cells and times in ticks.
// The grid is staggered: a cell's velocity is the flow through its left side in x, and through its top in y.

#import "passgraph/color.wgsl"
#import "passgraph/pipeline.wgsl"

const X = vec2i(1, 0);
const Y = vec2i(0, 1);

// Nothing flows through the walls: `walled` closes the left and top ones, and `flow` the other two.
fn walled(cell: vec2i, velocity: vec2f) -> vec2f { return select(velocity, vec2f(), cell == vec2i()); }
fn flow(cell: vec2i) -> vec2f { return select(velocity_at(cell), vec2f(), cell >= velocity_size()); }

fn flow_between(point: vec2f) -> vec2f {
    let cell = vec2i(floor(point));
    let along = fract(point);
    return mix(mix(flow(cell), flow(cell + X), along.x), mix(flow(cell + Y), flow(cell + X + Y), along.x), along.y);
}

fn current(point: vec2f) -> vec2f {
    return vec2f(flow_between(point - vec2f(0, 0.5)).x, flow_between(point - vec2f(0.5, 0)).y);
}

// Where the fluid that is now at `point` was a tick ago.
fn upstream(point: vec2f) -> vec2f { return point - current(point); }

fn advect(cell: vec2i) -> vec2f {
    let left_side = vec2f(cell) + vec2f(0, 0.5);
    let top_side = vec2f(cell) + vec2f(0.5, 0);
    return walled(cell, (1 - params.fade) * vec2f(current(upstream(left_side)).x, current(upstream(top_side)).y));
}

// Forces: the jets, the eddies and the pointer.

const TAU = 6.2831853;
const JETS = 3;
const NOZZLE_RADIUS = 0.035; // of the tank's height
const MAX_STIR = vec2f(4);

struct Jet { center: vec2f, velocity: vec2f }

// The jets circle the tank slowly, and sway as they aim at its middle.
fn jet(number: i32) -> Jet {
    let bearing = TAU * f32(number) / JETS + 0.1 * params.time;
    let aim = bearing + 0.6 * sin(1.7 * params.time + 2 * f32(number));
    let center = vec2f(velocity_size()) * (0.5 + 0.38 * vec2f(cos(bearing), sin(bearing)));
    return Jet(center, -params.jet_speed * vec2f(cos(aim), sin(aim)));
}

// 1 in the middle of a nozzle, falling to 0 at its rim.
fn nozzle(point: vec2f, center: vec2f) -> f32 {
    return 1 - smoothstep(0.5, 1, distance(point, center) / (NOZZLE_RADIUS * f32(params.rows)));
}

fn jet_strength(point: vec2f, source: Jet) -> f32 { return f32(params.jet_speed > 0) * nozzle(point, source.center); }

// Around the cell's top left corner.
fn spin(cell: vec2i) -> f32 { return flow(cell).y - flow(cell - X).y - flow(cell).x + flow(cell - Y).x; }

// Vorticity confinement: gives eddies back the spin that interpolation smears away.
fn confinement(cell: vec2i) -> vec2f {
    let inwards = vec2f(abs(spin(cell + X)) - abs(spin(cell - X)), abs(spin(cell + Y)) - abs(spin(cell - Y)));
    return params.swirl * spin(cell) * vec2f(inwards.y, -inwards.x) / (length(inwards) + 1e-5);
}

fn push(cell: vec2i) -> vec2f {
    var pushed = flow(cell) + confinement(cell);
    for (var number = 0; number < JETS; number++) {
        let source = jet(number);
        pushed = mix(pushed, source.velocity, jet_strength(vec2f(cell) + 0.5, source));
    }
    return walled(cell, pushed);
}

fn stir(cell: vec2i) -> vec2f {
    let drag = clamp(params.pointer - params.last_pointer, -MAX_STIR, MAX_STIR);
    return walled(cell, mix(flow(cell), drag, nozzle(vec2f(cell) + 0.5, params.pointer)));
}

// Pressure, which stops the fluid from piling up anywhere.

struct Solver { unsettled: atomic<u32> } // cells outside the tolerance
var<storage, read_write> solver: Solver;

// Which colour of the chessboard `relax` updates. A cell's neighbours are of the other.
override PARITY: i32;
// Overshooting each correction, by a factor below 2, takes far fewer rounds.
const OVER_RELAXATION = 1.8;

fn diverge(cell: vec2i) -> f32 { return flow(cell + X).x - flow(cell).x + flow(cell + Y).y - flow(cell).y; }

// What would still flow out of the cell if the pressure were applied now.
fn residual(cell: vec2i) -> f32 {
    let around = pressure_at(cell - X) + pressure_at(cell + X) + pressure_at(cell - Y) + pressure_at(cell + Y);
    return divergence_at(cell) - (around - 4 * pressure_at(cell));
}

fn relax(cell: vec2i) -> f32 {
    if (cell.x + cell.y) % 2 != PARITY { return pressure_at(cell); }
    return pressure_at(cell) - OVER_RELAXATION * residual(cell) / 4;
}

fn measure(cell: vec2i) {
    if abs(residual(cell)) > params.tolerance { atomicAdd(&solver.unsettled, 1); }
}

fn project(cell: vec2i) -> vec2f {
    let gradient = pressure_at(cell) - vec2f(pressure_at(cell - X), pressure_at(cell - Y));
    return walled(cell, flow(cell) - gradient);
}

// Dye, which is finer than the grid and only goes where the fluid takes it.

var dye: texture_2d<f32>;
var bilinear: sampler;

const WATER = vec3f(0.002, 0.003, 0.008);
const HUES_PER_SECOND = 0.04;

fn color(point: vec2f) -> vec3f { return textureSampleLevel(dye, bilinear, point / vec2f(velocity_size()), 0).rgb; }
fn texel_center(texel: vec2i) -> vec2f { return (vec2f(texel) + 0.5) / f32(params.detail); }
fn ink(hue: f32) -> vec3f { return hsv(hue + HUES_PER_SECOND * params.time, 0.85, 1); }

fn carry(texel: vec2i) -> vec4f {
    let point = texel_center(texel);
    var carried = (1 - params.fade) * color(upstream(point));
    for (var number = 0; number < JETS; number++) {
        carried = mix(carried, ink(0.5 + 0.25 * f32(number)), jet_strength(point, jet(number)));
    }
    return vec4f(carried, 1);
}

fn pour(texel: vec2i) -> vec4f {
    let point = texel_center(texel);
    return vec4f(mix(color(point), ink(0.25), nozzle(point, params.pointer)), 1);
}

@fragment
fn show(@location(0) uv: vec2f) -> @location(0) vec4f {
    let point = params.camera_center + (uv - 0.5) * params.camera_extent;
    if any(point < vec2f()) || any(point >= vec2f(velocity_size())) { return vec4f(0, 0, 0, 1); }
    let seen = color(point);
    // Thin dye is darkened, which brings out the filaments.
    return vec4f(WATER + seen * sqrt(max(seen.r, max(seen.g, seen.b))), 1);
}
