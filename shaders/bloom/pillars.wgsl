// Draws a box for each pillar, in perspective. The 36 vertices come from their index alone.

#import "field.wgsl"

@group(0) @binding(1) var<storage> pillars: array<Pillar>;
@group(0) @binding(2) var<storage> orbit: Orbit;

const YAW = 0.6;
const YAW_PER_SECOND = 0.1;
const PITCH = 0.6;
const EYE_DISTANCE = 2.0;
const FOCAL_LENGTH = 2.8; // in half heights of the screen
const NEAR = 0.1;

const FILL = 0.8; // of the space between the pillars' centres
const STONE = vec3f(0.035, 0.05, 0.1);
const TOWARDS_SUN = vec3f(0.48, 0.8, -0.36);

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) color: vec3f,
}

// The eye looks at the origin. Depth is 0 at NEAR and 1 at infinity.
fn project(point: vec3f) -> vec4f {
    let yaw = YAW + YAW_PER_SECOND * params.time + orbit.yaw;
    let pitch = PITCH + orbit.pitch;
    let back = vec3f(sin(yaw) * cos(pitch), sin(pitch), cos(yaw) * cos(pitch));
    let right = vec3f(cos(yaw), 0.0, -sin(yaw));
    let ahead = EYE_DISTANCE - dot(point, back);
    let across = dot(point, right) * params.screen_size.y / params.screen_size.x;
    return vec4f(FOCAL_LENGTH * vec2f(across, dot(point, cross(back, right))), ahead - NEAR, ahead);
}

fn face_normal(face: u32) -> vec3f {
    return select(1.0, -1.0, face >= 3u) * vec3f(vec3u(face % 3u) == vec3u(0u, 1u, 2u));
}

// A corner of the cube from -1 to 1. A face is two triangles, anticlockwise from outside.
fn cube_corner(normal: vec3f, number: u32) -> vec3f {
    var square = array(vec2f(-1, -1), vec2f(1, -1), vec2f(1, 1), vec2f(-1, -1), vec2f(1, 1), vec2f(-1, 1));
    let tangent = normal.zxy;
    return normal + square[number].x * tangent + square[number].y * cross(normal, tangent);
}

@vertex
fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Corner {
    let pillar = pillars[instance];
    let normal = face_normal(vertex / 6u);
    let corner = cube_corner(normal, vertex % 6u);
    let cell = vec2u(instance % params.side, instance / params.side);
    let ground = pillar_center(cell) + corner.xz * FILL / f32(params.side);
    let up = 0.5 + 0.5 * corner.y;
    let lit = STONE * (0.2 + saturate(dot(normal, TOWARDS_SUN))) + pillar.emission * (0.3 + 0.7 * normal.y);
    return Corner(project(vec3f(ground.x, up * pillar.height, ground.y)), up * lit);
}

@fragment
fn paint(corner: Corner) -> @location(0) vec4f { return vec4f(corner.color, 1.0); }
