// What moves the fluid: its own momentum, the jets and the pointer.

#import "tank.wgsl"

const MAX_STIR_SPEED = 4.0;

@compute @workgroup_size(8, 8)
fn advect(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if !in_tank(cell) { return; }
    let left_side = vec2f(cell) + vec2f(0.0, 0.5);
    let top_side = vec2f(cell) + vec2f(0.5, 0.0);
    let carried = vec2f(velocity_at(upstream(left_side)).x, velocity_at(upstream(top_side)).y);
    set_flow(cell, (1.0 - params.fade) * carried);
}

// Around the cell's top left corner.
fn spin(cell: vec2i) -> f32 { return flow(cell).y - flow(cell - X).y - flow(cell).x + flow(cell - Y).x; }

// Vorticity confinement: gives eddies back the spin that interpolation smears away.
fn confinement(cell: vec2i) -> vec2f {
    let inwards = vec2f(abs(spin(cell + X)) - abs(spin(cell - X)), abs(spin(cell + Y)) - abs(spin(cell - Y)));
    return params.swirl * spin(cell) * vec2f(inwards.y, -inwards.x) / (length(inwards) + 1e-5);
}

@compute @workgroup_size(8, 8)
fn push(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if !in_tank(cell) { return; }
    var pushed = flow(cell) + confinement(cell);
    for (var number = 0u; number < JETS; number++) {
        let source = jet(number);
        pushed = mix(pushed, source.velocity, jet_strength(vec2f(cell) + 0.5, source));
    }
    set_flow(cell, pushed);
}

@compute @workgroup_size(8, 8)
fn stir(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if !in_tank(cell) { return; }
    let drag = clamp(params.pointer - params.last_pointer, vec2f(-MAX_STIR_SPEED), vec2f(MAX_STIR_SPEED));
    set_flow(cell, mix(flow(cell), drag, nozzle(vec2f(cell) + 0.5, params.pointer)));
}
