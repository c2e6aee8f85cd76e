// Fills the world from a jittered triangular lattice. A thread takes one lattice point of one layer.

#import "passgraph/reduce.wgsl"
#import "noise.wgsl"
#import "scenes.wgsl"
#import "stats.wgsl"
#import "types.wgsl"

// The pipeline works these out from its uniforms.
struct Start {
    seed: u32,
    // Lattice points along a side, and the share of them that are used, in 65,536ths.
    across: u32,
    used: u32,
    // As a share of the speed limit, in 65,536ths.
    speed: u32,
    // The most that an object may weigh, so that the world's total stays below 2^32.
    heaviest: u32,
}

// A type, and the heights of a scene at which it is found.
struct Band {
    scene: u32,
    places: u32,
    weight: u32,
    fixed_low: i32,
    fixed_high: i32,
    fixed_chance: u32,
}

override BANDS_COUNT: u32;
override ARRANGEMENT_PLANETS: u32;
override LAYER_OBJECT: u32;
override LAYER_AIR: u32;

@group(1) @binding(0) var<uniform> start: Start;
@group(1) @binding(1) var<storage> bands: array<Band>;
@group(1) @binding(2) var<storage, read_write> cells: array<vec4u>;

// Jitter leaves lattice neighbours at least this far apart: 1.1 d.
const CLEARANCE = 10405;
const NO_KIND = 0xffffffffu;

// What a scene has at one place. A negative height is empty space.
struct Site {
    height: i32,
    heading: vec2i,
}

// Eases the landscape to the scene's own height in the middle, so that the opening spell finds what it needs.
fn level_center(height: i32, place: vec2i) -> i32 {
    let radius = scenes[scene].center_size * COARSE_PITCH;
    let nearness = max(radius - coarse_length(coarse_way(scene_center(), place)), 0);
    return height + (scenes[scene].fixed_center_height - height) * nearness / max(radius, 1);
}

fn field_site(point: vec3u, place: vec2i, key: u32) -> Site {
    let period = max(world.world_size / scenes[scene].patch_size, 1u);
    // The ground and what stands on it share a landscape. The air has its own.
    let height = landscape(point.xy, start.across, period, hash2(start.seed, u32(point.z == LAYER_AIR)));
    let grain = (i32(hash2(key, 0u) >> 17u) - 16384) * i32(scenes[scene].fixed_grain) / 32768;
    return Site(clamp(level_center(height, place) + grain, 0, 65535), random_in_disc(hash2(key, 1u)));
}

// Two discs in the object layer, on course for a glancing blow, between layers that stand still.
// Heights run from crust to core: 0 to 1/2 on the left, 1/2 to 1 on the right.
fn planet_site(field: Site, place: vec2i, layer: u32) -> Site {
    if layer != LAYER_OBJECT { return Site(field.height, vec2i(0)); }
    let size = i32(world.world_size) * COARSE_PITCH;
    for (var planet = 0; planet < 2; planet++) {
        let side = 2 * planet - 1;
        let center = scene_center() + side * vec2i(size * 21 / 100, -size * 6 / 100);
        // In 1,024ths of the world, and then of the radius.
        let way = hex_shortest(place - center, size) * 1024 / size;
        let depth = 1024 - i32(integer_sqrt(hex_length_squared(way * 6)));
        if depth > 0 {
            return Site(planet * 32768 + min(depth * 24 + field.height / 8, 32767), vec2i(-side * DISC_RADIUS, 0));
        }
    }
    return Site(-1, vec2i(0));
}

// One of the scene's types for this layer and height, by weight.
fn choose_kind(layer: u32, height: i32, key: u32) -> u32 {
    var kind = NO_KIND;
    var total = 0u;
    for (var id = 0u; id < BANDS_COUNT; id++) {
        let band = bands[id];
        let holds = band.scene == scene && height >= band.fixed_low && height < band.fixed_high;
        if !holds || types[band.places].layer != layer { continue; }
        if (hash3(key, id, 0u) >> 16u) >= band.fixed_chance { continue; }
        total += band.weight;
        if hash_below(hash3(key, id, 1u), total) < band.weight { kind = band.places; }
    }
    return kind;
}

// Returns the mass placed.
fn seed_point(point: vec3u) -> u32 {
    if any(point.xy >= vec2u(start.across)) { return 0u; }
    // The lattice is a little too fine for `fill`, so points are left out at even intervals.
    let number = point.y * start.across + point.x;
    if ((number * start.used + hash2(start.seed, point.z)) & 0xffffu) >= start.used { return 0u; }

    let key = hash3(start.seed, point.z, number);
    let spacing = i32(world.world_size) * PITCH / i32(start.across);
    let jitter = clamp((spacing - CLEARANCE) / 2, 0, 8 * PITCH);
    let spot = lattice_point(point.xy, start.across, random_in_disc(hash2(key, 2u)) * jitter / DISC_RADIUS);
    let place = coarse_place(spot.cell, spot.offset);
    var site = field_site(point, place, key);
    if scenes[scene].arrangement == ARRANGEMENT_PLANETS { site = planet_site(site, place, point.z); }
    let kind = choose_kind(point.z, site.height, hash2(key, 3u));
    if kind == NO_KIND { return 0u; }

    let velocity = with_length(site.heading, SPEED_LIMIT * start.speed / 65536u);
    let mass = min(types[kind].mass, start.heaviest);
    cells[cell_index(vec3i(spot.cell, i32(point.z)))] = pack_object(Object(spot.offset, velocity, mass, kind, 0u));
    return mass;
}

@compute @workgroup_size(8, 8)
fn seed(@builtin(global_invocation_id) point: vec3u, @builtin(local_invocation_index) thread: u32) {
    let placed = seed_point(point);
    let mass = workgroup_sum(thread, placed);
    let objects = workgroup_sum(thread, u32(placed != 0u));
    if thread == 0u {
        atomicAdd(&stats.mass_placed, mass);
        atomicAdd(&stats.objects_placed, objects);
    }
}
