// Stars are born in the spiral arms, orbit in the galaxy's halo, and are born again. A fragment is one star.
// The galaxy lies around the origin, and has a radius of about 1.

#import "passgraph/hash.wgsl"
#import "passgraph/pipeline.wgsl"

struct Star { @location(0) position: vec4f, @location(1) velocity: vec4f }

const TAU = 6.2831853;
const CENTER = vec2f(1.2, 0.675); // of the camera's world
const CORE_RADIUS = 0.15;
const POINTER_MASS = 0.6; // the halo's is 1
const DISC_SCALE = 0.2;
const ARM_WINDING = 3.4; // radians each time the radius grows by a factor of e
const ARM_SPEED = 1.2; // radians in a unit of time
const ARM_WIDTH = 0.3; // radians
const STRAY_CHANCE = 0.35; // of being born anywhere, not in an arm

// Not every GL adapter can render to 32-bit floats, and a 16-bit one is too coarse for an orbit.
// So a texel holds a vector in xy, and in zw what was lost by rounding it.
fn to_texel(value: vec2f) -> vec4f { return vec4f(quantizeToF16(value), value - quantizeToF16(value)); }
fn from_texel(texel: vec4f) -> vec2f { return texel.xy + texel.zw; }

fn foreshortening() -> vec2f { return vec2f(1, cos(radians(params.tilt))); }
fn to_world(position: vec2f) -> vec2f { return CENTER + position * foreshortening(); }
fn from_world(point: vec2f) -> vec2f { return (point - CENTER) / foreshortening(); }

// Above 0, and at most 1.
fn roll(dice: u32, number: u32) -> f32 { return 1 - hash_unit(hash2(dice, number)); }
fn bell_curve(dice: u32) -> f32 { return sqrt(max(-2 * log(roll(dice, 0)), 0)) * cos(TAU * roll(dice, 1)); }

// Ticks since the star was born.
fn age(star: vec2u) -> u32 {
    return (hash_below(hash3(params.seed, star.x, star.y), params.lifetime) + params.tick) % params.lifetime;
}

// A star on a circular orbit.
fn born(star: vec2u) -> Star {
    let dice = hash4(params.seed, params.tick, star.x, star.y);
    let radius = 0.001 - DISC_SCALE * log(roll(dice, 0) * roll(dice, 1));
    let arm = TAU * f32(hash_below(dice, params.arms)) / f32(params.arms);
    let off_arm = select(ARM_WIDTH, TAU, roll(dice, 2) < STRAY_CHANCE) * bell_curve(hash2(dice, 3));
    let angle = arm + off_arm - ARM_WINDING * log(radius) + ARM_SPEED * params.time_step * f32(params.tick);
    let position = radius * vec2f(cos(angle), sin(angle));
    let turn_rate = inverseSqrt(dot(position, position) + CORE_RADIUS * CORE_RADIUS);
    return Star(to_texel(position), to_texel(turn_rate * vec2f(-position.y, position.x)));
}

@fragment
fn scatter(@builtin(position) pixel: vec4f) -> Star { return born(vec2u(pixel.xy)); }

// Towards a mass at `offset`, whose potential is ln(r² + CORE_RADIUS²) / 2: far orbits all have a speed of 1.
fn pull(offset: vec2f) -> vec2f { return offset / (dot(offset, offset) + CORE_RADIUS * CORE_RADIUS); }

// A leapfrog step (drift, kick, drift), under which orbits neither swell nor decay.
@fragment
fn orbit(@builtin(position) pixel: vec4f) -> Star {
    let star = vec2u(pixel.xy);
    if age(star) == params.lifetime - 1 { return born(star); }
    var velocity = from_texel(velocities_at(star));
    let midway = from_texel(positions_at(star)) + 0.5 * params.time_step * velocity;
    var acceleration = pull(-midway);
    if params.buttons != 0 { acceleration += POINTER_MASS * pull(from_world(params.pointer) - midway); }
    velocity += params.time_step * acceleration;
    return Star(to_texel(midway + 0.5 * params.time_step * velocity), to_texel(velocity));
}

// A frame adds up the stars' light, a point each, and then brings it into the screen's range.

struct Point { @builtin(position) position: vec4f, @location(0) color: vec3f }

const YOUNG = vec3f(0.5, 1.2, 3.6);
const OLD = vec3f(0.35, 0.25, 0.5);
const CORE = vec3f(1.6, 0.85, 0.4);
const SPACE = vec3f(0.001, 0.001, 0.004);
const TOTAL_LIGHT = 0.3;

@vertex
fn place(@builtin(vertex_index) vertex: u32) -> Point {
    let star = vec2u(vertex % params.side, vertex / params.side);
    let position = from_texel(positions_at(star));
    let clip = vec2f(2, -2) * (to_world(position) - params.camera_center) / params.camera_extent;
    let by_age = mix(YOUNG, OLD, smoothstep(0, 0.5, f32(age(star)) / f32(params.lifetime)));
    return Point(vec4f(clip, 0, 1), mix(CORE, by_age, smoothstep(0.05, 0.45, length(position))));
}

@fragment
fn shine(point: Point) -> @location(0) vec4f { return vec4f(point.color, 1); }

// The galaxy is equally bright whatever the number of stars, the zoom or the size of the screen.
@fragment
fn develop(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let pixels_per_unit = params.screen_size / params.camera_extent;
    let gain = params.exposure * TOTAL_LIGHT * pixels_per_unit.x * pixels_per_unit.y / f32(params.side * params.side);
    return vec4f(SPACE + 1 - exp(-gain * light_at(vec2i(pixel.xy)).rgb), 1);
}
