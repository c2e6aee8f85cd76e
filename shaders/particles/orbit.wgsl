// Stars are born in the spiral arms, orbit in the galaxy's halo, and are born again. A fragment is one star.

#import "passgraph/hash.wgsl"
#import "galaxy.wgsl"

@group(0) @binding(2) var velocities: texture_2d<f32>;

struct Star {
    @location(0) position: vec4f,
    @location(1) velocity: vec4f,
}

const TAU = 6.2831853;
const CORE_RADIUS = 0.15;
const POINTER_MASS = 0.6; // the halo's is 1
const DISC_SCALE = 0.2;
const ARM_WINDING = 3.4; // radians each time the radius grows by a factor of e
const ARM_SPEED = 1.2; // radians in a unit of time
const ARM_WIDTH = 0.3; // radians
const STRAY_CHANCE = 0.35; // of being born anywhere, not in an arm

// Towards a mass at `offset`, whose potential is ln(r² + CORE_RADIUS²) / 2: far orbits all have a speed of 1.
fn pull(offset: vec2f) -> vec2f { return offset / (dot(offset, offset) + CORE_RADIUS * CORE_RADIUS); }

// Above 0, and at most 1.
fn roll(dice: u32, number: u32) -> f32 { return 1.0 - hash_unit(hash2(dice, number)); }

fn bell_curve(dice: u32) -> f32 { return sqrt(max(-2.0 * log(roll(dice, 0u)), 0.0)) * cos(TAU * roll(dice, 1u)); }

// A star on a circular orbit.
fn born(texel: vec2u) -> Star {
    let dice = hash4(params.seed, params.tick, texel.x, texel.y);
    let radius = 0.001 - DISC_SCALE * log(roll(dice, 0u) * roll(dice, 1u));
    let arm = TAU * f32(hash_below(dice, params.arms)) / f32(params.arms);
    let off_arm = select(ARM_WIDTH, TAU, roll(dice, 2u) < STRAY_CHANCE) * bell_curve(hash2(dice, 3u));
    let angle = arm + off_arm - ARM_WINDING * log(radius) + ARM_SPEED * params.time_step * f32(params.tick);
    let position = radius * vec2f(cos(angle), sin(angle));
    let turn_rate = inverseSqrt(dot(position, position) + CORE_RADIUS * CORE_RADIUS);
    return Star(to_texel(position), to_texel(turn_rate * vec2f(-position.y, position.x)));
}

@fragment
fn scatter(@builtin(position) pixel: vec4f) -> Star { return born(vec2u(pixel.xy)); }

// A leapfrog step (drift, kick, drift), under which orbits neither swell nor decay.
@fragment
fn orbit(@builtin(position) pixel: vec4f) -> Star {
    let texel = vec2u(pixel.xy);
    if age(texel) == params.lifetime - 1u { return born(texel); }
    var position = from_texel(textureLoad(positions, texel, 0));
    var velocity = from_texel(textureLoad(velocities, texel, 0));

    position += 0.5 * params.time_step * velocity;
    var acceleration = pull(-position);
    if params.buttons != 0u { acceleration += POINTER_MASS * pull(from_world(params.pointer) - position); }
    velocity += params.time_step * acceleration;
    position += 0.5 * params.time_step * velocity;
    return Star(to_texel(position), to_texel(velocity));
}
