// Draws the world: materials in their table colours, the backdrop where there is air, and the scent.

#import "screen/backdrop.wgsl"

struct Look { scent_glow: f32, terrain: u32, seed_world: u32 }

@group(1) @binding(1) var<uniform> look: Look;
@group(1) @binding(2) var<storage> scent: array<StoredScent>;

override TERRAIN_JARS: u32;

const GRAIN_VARIATION = 0.04;

fn backdrop(point: vec2f, cell: u32) -> vec3f {
    if !has_gravity() { return arena_floor(point); }
    if is_underground(cell) { return tunnel_wall(point); }
    return sky(point, select(1.0, select(0.27, 0.53, look.terrain == TERRAIN_JARS), look.seed_world != 0u));
}

fn grain_color(place: vec2i, cell: u32) -> vec3f {
    let brightness = 1.0 + GRAIN_VARIATION * (2.0 * hash_unit(hash(index_of(place))) - 1.0);
    return srgb_to_linear(unpack4x8unorm(materials[material_of(cell)].color).rgb * brightness);
}

fn with_trails(color: vec3f, place: vec2i) -> vec3f {
    let level = sqrt(vec3f(unpack_scent(scent[index_of(place)]).xyz) / f32(FULL_SCENT)) * look.scent_glow;
    var tinted = mix(color, rgb(0x3f8fe0u), 0.22 * level[TO_HOME] * level[TO_HOME]);
    tinted = mix(tinted, rgb(0x8fe85au), 0.42 * level[TO_FOOD] * sqrt(level[TO_FOOD]));
    return mix(tinted, rgb(0xb45cffu), 0.4 * level[REPELLENT] * level[REPELLENT]);
}

@fragment
fn screen(@location(0) uv: vec2f) -> @location(0) vec4f {
    let point = world_point(uv);
    let place = vec2i(floor(point));
    if !is_inside(place) { return vec4f(rgb(0x141110u), 1.0); }
    let cell = cell_at(place);
    if !is_gas(grain_of(cell)) { return vec4f(grain_color(place, cell), 1.0); }

    let behind = with_trails(backdrop(point, cell), place);
    // A gas thins out as it ages.
    let opacity = select(1.0 - 0.7 * f32(cell & AGE_BITS) / f32(AGE_BITS), 0.0, material_of(cell) == MATERIALS_AIR);
    return vec4f(mix(behind, grain_color(place, cell), opacity), 1.0);
}
