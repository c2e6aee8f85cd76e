// A square grid of knots, each tied to its eight neighbours by springs that obey Hooke's law.
// The cloth collides with the ball, but not with itself.

#import "passgraph/noise.wgsl"
#import "passgraph/pipeline.wgsl"

struct Knot { position: vec3f, velocity: vec3f }

const WIDTH = 1.6;
const RAIL = vec3f(0, 0.9, -0.4); // the middle of the pinned edge
const BALL = vec3f(0.3, 0, -0.05); // its centre
const GRAVITY = vec3f(0, -9.8, 0);
const AIR_DRAG = 2.5; // the acceleration for each unit of the wind's speed through the cloth
const DASHPOT = 0.1; // calms the shortest waves
const FRICTION = 0.6; // against the ball
const THICKNESS = 0.015; // keeps the flat triangles outside the ball
const TO_LIGHT = vec3f(0.8, 0.48, 0.36);

// The cloth starts level, in pleats that take up the slack between the pins.
fn spread(p: vec2i) -> Knot {
    let along = params.spacing * vec2f(p);
    let pleat = abs(sin(radians(180.0) * f32(p.x) / f32(params.pin_gap)));
    let sag = 0.3 * sqrt(2 * params.gather) * f32(params.pin_gap) * params.spacing * pleat;
    return Knot(RAIL + vec3f((along.x - WIDTH / 2) * (1 - params.gather), -sag, along.y), vec3f());
}

// Two triangles for each square of the grid, wound the same way.
fn weave(i: u32) -> array<u32, 3> {
    let square = i / 2;
    let corner = square / (params.side - 1) * params.side + square % (params.side - 1);
    let below = corner + params.side;
    if i % 2 == 0 { return array(corner, below, corner + 1); }
    return array(corner + 1, below, below + 1);
}

fn face(p: vec2i) -> vec3f {
    let across = knots_at(p + vec2i(1, 0)).position - knots_at(p - vec2i(1, 0)).position;
    let down = knots_at(p + vec2i(0, 1)).position - knots_at(p - vec2i(0, 1)).position;
    let normal = cross(down, across);
    return normal / max(length(normal), 1e-12);
}

// The acceleration from the spring between the knot at `p` and the one `offset` from it.
fn spring(knot: Knot, p: vec2i, offset: vec2i) -> vec3f {
    if any(p + offset < vec2i()) || any(p + offset >= knots_size()) { return vec3f(); }
    let other = knots_at(p + offset);
    let span = distance(other.position, knot.position);
    let direction = (other.position - knot.position) / max(span, 1e-9);
    let stretch = span - params.spacing * length(vec2f(offset));
    let parting = dot(other.velocity - knot.velocity, direction);
    let frequency = sqrt(params.stiffness) / params.spacing;
    return frequency * (frequency * stretch + DASHPOT * parting) * direction;
}

// One step of semi-implicit Euler. Each knot reads its neighbours' old state and writes only its own.
fn pull(p: vec2i) -> Knot {
    let knot = knots_at(p);
    if p.y == 0 && (u32(p.x) % params.pin_gap == 0 || p.x == knots_size().x - 1) { return knot; }

    var acceleration = GRAVITY - params.damping * knot.velocity;
    var thread = vec2i(1, 0);
    for (var quarter = 0; quarter < 4; quarter++) {
        let next = vec2i(-thread.y, thread.x);
        acceleration += spring(knot, p, thread) + params.shear * spring(knot, p, thread + next);
        thread = next;
    }
    let gust = 1 + 1.5 * gradient_noise2(vec2f(knot.position.x - params.time, 0.7 * params.time), params.seed);
    let air = params.wind * gust * vec3f(0, 0, 1) - knot.velocity;
    acceleration += AIR_DRAG * dot(air, normals_at(p)) * normals_at(p);

    let step_time = params.time_step / f32(params.substeps);
    let velocity = knot.velocity + step_time * acceleration;
    return outside_ball(Knot(knot.position + step_time * velocity, velocity));
}

// A knot that has entered the ball goes back to its surface, and slides along that against Coulomb friction.
fn outside_ball(knot: Knot) -> Knot {
    let reach = params.ball_radius + THICKNESS;
    if params.ball_radius == 0 || distance(knot.position, BALL) >= reach { return knot; }
    let normal = normalize(knot.position - BALL);
    let impact = max(-dot(knot.velocity, normal), 0);
    let sliding = knot.velocity + impact * normal;
    return Knot(BALL + reach * normal, sliding * max(1 - FRICTION * impact / max(length(sliding), 1e-9), 0));
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) uv: vec2f,
}

fn grid_uv(index: u32) -> vec2f {
    return vec2f(vec2u(index % params.side, index / params.side)) / f32(params.side - 1);
}

@vertex
fn place_cloth(@builtin(vertex_index) index: u32, @location(0) position: vec4f, @location(1) normal: vec3f) -> Surface {
    return Surface(params.view_projection * position, normal, grid_uv(index));
}

@vertex
fn place_ball(@builtin(vertex_index) index: u32) -> Surface {
    let angles = radians(vec2f(360, 180)) * grid_uv(index);
    let normal = vec3f(sin(angles.y) * sin(angles.x), cos(angles.y), sin(angles.y) * cos(angles.x));
    return Surface(params.view_projection * vec4f(BALL + params.ball_radius * normal, 1), normal, vec2f());
}

// The light wraps round to faces that are turned away from it, as it does through thin fabric.
fn lit(color: vec3f, normal: vec3f) -> vec4f {
    let wrapped = 0.5 + 0.5 * dot(normalize(normal), TO_LIGHT);
    return vec4f(color * (vec3f(0.06, 0.07, 0.1) + wrapped * wrapped * wrapped), 1);
}

// Red in front and blue behind, with two golden bands near the hem.
@fragment
fn shade_cloth(surface: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let dye = select(vec3f(0.1, 0.3, 0.8), vec3f(0.75, 0.04, 0.07), is_front);
    let band = 1 - smoothstep(0.02, 0.025, abs(abs(surface.uv.y - 0.88) - 0.04));
    return lit(mix(dye, vec3f(1, 0.65, 0.2), band), select(-surface.normal, surface.normal, is_front));
}

@fragment
fn shade_ball(surface: Surface) -> @location(0) vec4f { return lit(vec3f(0.75, 0.8, 0.85), surface.normal); }
