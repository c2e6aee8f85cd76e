// Finds the pressure that stops the fluid from piling up anywhere, and applies it.

#import "tank.wgsl"

struct Solver {
    unsettled: atomic<u32>, // cells outside the tolerance
}

@group(1) @binding(0) var<storage, read_write> divergence: array<f32>;
@group(1) @binding(1) var<storage, read_write> pressure: array<f32>;
@group(1) @binding(2) var<storage, read_write> solver: Solver;

// Which colour of the chessboard `relax` updates. A cell's neighbours are of the other, so it can work in place.
override PARITY: u32;

// Overshooting each correction, by a factor below 2, takes far fewer rounds.
const OVER_RELAXATION = 1.8;

fn pressure_at(cell: vec2i) -> f32 { return pressure[index(cell)]; }

// What would still flow out of the cell if the pressure were applied now.
fn residual(cell: vec2i) -> f32 {
    let around = pressure_at(cell - X) + pressure_at(cell + X) + pressure_at(cell - Y) + pressure_at(cell + Y);
    return divergence[index(cell)] - (around - 4.0 * pressure_at(cell));
}

@compute @workgroup_size(8, 8)
fn diverge(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if !in_tank(cell) { return; }
    divergence[index(cell)] = flow(cell + X).x - flow(cell).x + flow(cell + Y).y - flow(cell).y;
}

@compute @workgroup_size(8, 8)
fn relax(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if !in_tank(cell) || (id.x + id.y) % 2u != PARITY { return; }
    pressure[index(cell)] -= OVER_RELAXATION * residual(cell) / 4.0;
}

@compute @workgroup_size(8, 8)
fn measure(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if in_tank(cell) && abs(residual(cell)) > params.tolerance { atomicAdd(&solver.unsettled, 1u); }
}

@compute @workgroup_size(8, 8)
fn project(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if !in_tank(cell) { return; }
    let gradient = pressure_at(cell) - vec2f(pressure_at(cell - X), pressure_at(cell - Y));
    set_flow(cell, flow(cell) - gradient);
}
