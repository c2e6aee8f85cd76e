// Ripples the pillars, and turns the view with the pointer.

#import "passgraph/color.wgsl"
#import "passgraph/hash.wgsl"
#import "field.wgsl"

@group(0) @binding(1) var<storage, read_write> pillars: array<Pillar>;
@group(0) @binding(2) var<storage, read_write> orbit: Orbit;

const LAMP_CHANCE = 0.07;
const RADIANS_PER_SCREEN = 3.0;
const MAX_PITCH = 0.3;

@compute @workgroup_size(8, 8)
fn raise(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= vec2u(params.side)) { return; }
    let dice = hash3(params.seed, id.x, id.y);
    let radius = length(pillar_center(id.xy));
    let wave = 0.5 + 0.5 * sin(7.0 * radius - 1.5 * params.time);
    let lamp = f32(hash_unit(dice) < LAMP_CHANCE);
    let emission = lamp * params.brightness * (0.15 + 0.85 * wave) * hsv(1.12 - 0.55 * radius, 0.75, 1.0);
    let height = 0.05 + 0.16 * wave + 0.06 * hash_unit(hash(dice)) + 0.05 * lamp;
    pillars[id.y * params.side + id.x] = Pillar(emission, height);
}

// With no camera in the pipeline, the pointer goes from 0 to 1 across the screen.
@compute @workgroup_size(1)
fn turn() {
    let drag = RADIANS_PER_SCREEN * (params.pointer - params.last_pointer);
    orbit = Orbit(orbit.yaw - drag.x, clamp(orbit.pitch + drag.y, -MAX_PITCH, MAX_PITCH));
}
