// What the passes share. Lengths are in cells.

struct Params {
    population: u32,
    columns: u32,
    rows: u32,
    speed: f32,
    alignment: f32,
    cohesion: f32,
    separation: f32,
    seed: u32,
    pointer: vec2f,
    buttons: u32,
    camera_center: vec2f,
    camera_extent: vec2f,
}

struct Boid {
    position: vec2f,
    heading: vec2f, // of length 1
}

@group(0) @binding(0) var<uniform> params: Params;

const TAU = 6.2831853;
// From a boid's middle to its beak.
const BODY_RADIUS = 0.25;
