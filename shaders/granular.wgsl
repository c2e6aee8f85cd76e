// Spheres that press on each other with a spring and a dashpot, and rub with a dashpot that Coulomb's law limits.

#import "passgraph/neighbours3d.wgsl"
#import "passgraph/pipeline.wgsl"
#import "passgraph/random.wgsl"

struct Grain {
    velocity: vec3f,
    contacts: u32, // with other grains
    spin: vec3f, // radians in a unit of time, about each axis
    floor_load: f32,
}

const RADIUS = 0.5;
const INERTIA = 0.4 * RADIUS * RADIUS;
const SPACING = 1.1; // at the start
const WALL_NORMALS = array(vec3f(0, -1, 0), vec3f(-1, 0, 0), vec3f(0, 0, -1), vec3f(1, 0, 0), vec3f(0, 0, 1));

// A loose column, held above a corner of the floor. Each grain is a little out of line, so that it topples.
fn stack(i: u32) -> vec3f {
    let across = u32(0.6 * params.side / SPACING);
    let place = vec3u(i % across, i / (across * across) + 4, i / across % across);
    return SPACING * vec3f(place) + RADIUS + (SPACING - 2 * RADIUS) * hash_unit3(hash2(params.seed, i));
}

// The force on a grain. `normal` leads from its centre to the contact, and `approach` is the velocity of its surface
// there, less that of the other surface. `mass` is the reduced mass: 1/2 for two grains, and 1 against a wall.
fn contact_force(normal: vec3f, overlap: f32, approach: vec3f, mass: f32) -> vec3f {
    let damping = 2 * params.damping_ratio * sqrt(params.stiffness * mass);
    let pressing = params.stiffness * overlap + damping * dot(approach, normal);
    let slip = approach - dot(approach, normal) * normal;
    let drag = min(0.25 * sqrt(params.stiffness * mass), params.friction * max(pressing, 0) / max(length(slip), 1e-9));
    return -pressing * normal - drag * slip;
}

fn collide(i: u32) -> Grain {
    let grain = grains_at(i);
    var force = params.gravity;
    var torque = vec3f();

    var contacts = 0u;
    var search = neighbours_of(i);
    while next_neighbour(&search) {
        let other = grains_at(search.index);
        let normal = search.offset / max(search.distance, 1e-9);
        let approach = grain.velocity - other.velocity + RADIUS * cross(grain.spin + other.spin, normal);
        let push = contact_force(normal, 2 * RADIUS - search.distance, approach, 0.5);
        force += push;
        torque += RADIUS * cross(normal, push);
        contacts++;
    }

    // The first three walls pass through the origin, and the very first is the floor.
    var floor_load = 0.0;
    for (var wall = 0; wall < 5; wall++) {
        let normal = WALL_NORMALS[wall];
        let overlap = dot(position_at(i), normal) + RADIUS - select(params.side, 0, wall < 3);
        if overlap <= 0 { continue; }
        let push = contact_force(normal, overlap, grain.velocity + RADIUS * cross(grain.spin, normal), 1);
        force += push;
        torque += RADIUS * cross(normal, push);
        if wall == 0 { floor_load = push.y; }
    }

    let velocity = grain.velocity + params.time_step * force;
    return Grain(velocity, contacts, grain.spin + params.time_step * torque / INERTIA, floor_load);
}

fn travel(i: u32) -> vec3f { return position_at(i) + params.time_step * grains_at(i).velocity; }

fn contacts(i: u32) -> u32 { return grains_at(i).contacts; }
fn floor_load(i: u32) -> f32 { return grains_at(i).floor_load; }
