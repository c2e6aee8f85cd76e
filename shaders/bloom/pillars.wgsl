// A rippling field of pillars, drawn in perspective. It reaches from -1 to 1 in x and z, and y is up.

#import "passgraph/color.wgsl"
#import "passgraph/hash.wgsl"
#import "passgraph/pipeline.wgsl"

struct Pillar { emission: vec3f, height: f32 }
struct Orbit { yaw: f32, pitch: f32 } // radians, added to the view's own
struct Corner { @builtin(position) position: vec4f, @location(0) color: vec3f }

const LAMP_CHANCE = 0.07;
const FILL = 0.8; // of the space between the pillars' centres
const STONE = vec3f(0.035, 0.05, 0.1);
const TOWARDS_SUN = vec3f(0.48, 0.8, -0.36);
const SQUARE = array(vec2f(-1, -1), vec2f(1, -1), vec2f(1, 1), vec2f(-1, -1), vec2f(1, 1), vec2f(-1, 1));

const YAW = 0.6;
const YAW_PER_SECOND = 0.1;
const PITCH = 0.6;
const MAX_PITCH = 0.3;
const RADIANS_PER_SCREEN = 3;
const EYE_DISTANCE = 2;
const FOCAL_LENGTH = 2.8; // in half heights of the screen
const NEAR = 0.1;

// In x and z.
fn pillar_center(cell: vec2u) -> vec2f { return 2 * (vec2f(cell) + 0.5) / f32(params.side) - 1; }

fn raise(cell: vec2u) -> Pillar {
    let dice = hash3(params.seed, cell.x, cell.y);
    let radius = length(pillar_center(cell));
    let wave = 0.5 + 0.5 * sin(7 * radius - 1.5 * params.time);
    let lamp = f32(hash_unit(dice) < LAMP_CHANCE);
    let emission = lamp * params.brightness * (0.15 + 0.85 * wave) * hsv(1.12 - 0.55 * radius, 0.75, 1);
    return Pillar(emission, 0.05 + 0.16 * wave + 0.06 * hash_unit(hash(dice)) + 0.05 * lamp);
}

// With no camera in the pipeline, the pointer goes from 0 to 1 across the screen.
@compute @workgroup_size(1)
fn turn() {
    let drag = RADIANS_PER_SCREEN * (params.pointer - params.last_pointer);
    orbit_set(Orbit(orbit_at().yaw - drag.x, clamp(orbit_at().pitch + drag.y, -MAX_PITCH, MAX_PITCH)));
}

// The eye looks at the origin. Depth is 0 at NEAR and 1 at infinity.
fn project(point: vec3f) -> vec4f {
    let yaw = YAW + YAW_PER_SECOND * params.time + orbit_at().yaw;
    let pitch = PITCH + orbit_at().pitch;
    let back = vec3f(sin(yaw) * cos(pitch), sin(pitch), cos(yaw) * cos(pitch));
    let right = vec3f(cos(yaw), 0, -sin(yaw));
    let ahead = EYE_DISTANCE - dot(point, back);
    let across = dot(point, right) * params.screen_size.y / params.screen_size.x;
    return vec4f(FOCAL_LENGTH * vec2f(across, dot(point, cross(back, right))), ahead - NEAR, ahead);
}

fn face_normal(face: u32) -> vec3f { return select(1.0, -1.0, face >= 3) * vec3f(vec3u(face % 3) == vec3u(0, 1, 2)); }

// A corner of the cube from -1 to 1. A face is two triangles, anticlockwise from outside.
fn cube_corner(normal: vec3f, number: u32) -> vec3f {
    let tangent = normal.zxy;
    return normal + SQUARE[number].x * tangent + SQUARE[number].y * cross(normal, tangent);
}

// A box's 36 vertices come from their index alone.
@vertex
fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Corner {
    let cell = vec2u(instance % params.side, instance / params.side);
    let pillar = pillars_at(cell);
    let normal = face_normal(vertex / 6);
    let corner = cube_corner(normal, vertex % 6);
    let ground = pillar_center(cell) + corner.xz * FILL / f32(params.side);
    let up = 0.5 + 0.5 * corner.y;
    let lit = STONE * (0.2 + saturate(dot(normal, TOWARDS_SUN))) + pillar.emission * (0.3 + 0.7 * normal.y);
    return Corner(project(vec3f(ground.x, up * pillar.height, ground.y)), up * lit);
}

@fragment
fn paint(corner: Corner) -> @location(0) vec4f { return vec4f(corner.color, 1); }
