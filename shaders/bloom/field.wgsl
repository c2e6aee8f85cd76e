// What the scene's passes share. The field reaches from -1 to 1 in x and z, and y is up.

struct Params {
    side: u32,
    brightness: f32,
    seed: u32,
    time: f32,
    pointer: vec2f,
    last_pointer: vec2f,
    screen_size: vec2f,
}

struct Pillar {
    emission: vec3f,
    height: f32,
}

// Radians, added to the view's own.
struct Orbit {
    yaw: f32,
    pitch: f32,
}

@group(0) @binding(0) var<uniform> params: Params;

// In x and z.
fn pillar_center(cell: vec2u) -> vec2f { return 2.0 * (vec2f(cell) + 0.5) / f32(params.side) - 1.0; }
