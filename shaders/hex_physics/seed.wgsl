// Fills the world from a jittered triangular lattice. A thread takes one lattice point of one layer.

#import "passgraph/reduce.wgsl"
#import "noise.wgsl"
#import "scenes.wgsl"
#import "stats.wgsl"
#import "types.wgsl"

// A type, and the heights of a scene at which it is found.
struct Band {
    scene: u32,
    places: u32,
    weight: u32,
    // In 65,536ths, as heights are.
    low: i32,
    high: i32,
    chance: u32,
}

override BANDS_COUNT: u32;
override ARRANGEMENT_PLANETS: u32;
override LAYER_OBJECT: u32;
override LAYER_AIR: u32;

var<storage> bands: array<Band>;
var<storage, read_write> cells: array<vec4u>;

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
    let radius = scenes[params.scene].center_size * COARSE_PITCH;
    let nearness = max(radius - coarse_length(coarse_way(scene_center(), place)), 0);
    return height + (scenes[params.scene].center_height - height) * nearness / max(radius, 1);
}

fn field_site(point: vec3u, place: vec2i, key: u32) -> Site {
    let period = max(params.world_size / scenes[params.scene].patch_size, 1u);
    // The ground and what stands on it share a landscape. The air has its own.
    let landscape_key = hash2(params.seed, u32(point.z == LAYER_AIR));
    let height = landscape(point.xy, u32(params.seeds_across), period, landscape_key);
    let grain = (i32(hash2(key, 0u) >> 17u) - 16384) * i32(scenes[params.scene].grain) / 32768;
    return Site(clamp(level_center(height, place) + grain, 0, 65535), random_in_disc(hash2(key, 1u)));
}

// Two discs in the object layer, on course for a glancing blow, between layers that stand still.
// Heights run from crust to core: 0 to 1/2 on the left, 1/2 to 1 on the right.
fn planet_site(field: Site, place: vec2i, layer: u32) -> Site {
    if layer != LAYER_OBJECT { return Site(field.height, vec2i(0)); }
    let size = i32(params.world_size) * COARSE_PITCH;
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
        let holds = band.scene == params.scene && height >= band.low && height < band.high;
        if !holds || types[band.places].layer != layer { continue; }
        if (hash3(key, id, 0u) >> 16u) >= band.chance { continue; }
        total += band.weight;
        if hash_below(hash3(key, id, 1u), total) < band.weight { kind = band.places; }
    }
    return kind;
}

// Returns the mass placed.
fn seed_point(point: vec3u) -> u32 {
    let across = u32(params.seeds_across);
    if any(point.xy >= vec2u(across)) { return 0u; }
    // The lattice is a little too fine for `fill`, so points are left out at even intervals.
    let used = u32(params.seeds_used);
    let number = point.y * across + point.x;
    if ((number * used + hash2(params.seed, point.z)) & 0xffffu) >= used { return 0u; }

    let key = hash3(params.seed, point.z, number);
    let spacing = i32(params.world_size) * PITCH / params.seeds_across;
    let jitter = clamp((spacing - CLEARANCE) / 2, 0, 8 * PITCH);
    let spot = lattice_point(point.xy, across, random_in_disc(hash2(key, 2u)) * jitter / DISC_RADIUS);
    let place = coarse_place(spot.cell, spot.offset);
    var site = field_site(point, place, key);
    if scenes[params.scene].arrangement == ARRANGEMENT_PLANETS { site = planet_site(site, place, point.z); }
    let kind = choose_kind(point.z, site.height, hash2(key, 3u));
    if kind == NO_KIND { return 0u; }

    let velocity = with_length(site.heading, SPEED_LIMIT * params.start_speed / 65536u);
    let mass = min(types[kind].mass, u32(params.heaviest_seed));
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
