// Makes the world from the seed. Each cell is a function of its place alone.

#import "terrain/arena.wgsl"
#import "terrain/bridge.wgsl"
#import "terrain/jars.wgsl"
#import "terrain/landscape.wgsl"
#import "terrain/meadow.wgsl"
#import "terrain/warren.wgsl"

var<storage, read_write> cells: array<u32>;
var<storage, read_write> scent: array<StoredScent>;

override TERRAIN_DOUBLE_BRIDGE: u32;
override TERRAIN_DISTRICTS: u32;
override TERRAIN_JARS: u32;
override TERRAIN_MEADOW: u32;

fn seeded_cell(place: vec2i) -> u32 {
    if params.terrain == TERRAIN_DOUBLE_BRIDGE { return bridge_cell(place); }
    if params.terrain == TERRAIN_DISTRICTS { return district_cell(place); }
    if params.terrain == TERRAIN_JARS && is_in_jar(place) { return jar_cell(place); }
    if params.terrain == TERRAIN_MEADOW { return meadow_cell(place); }
    if has_gravity() { return landscape_cell(place); }
    return arena_cell(place);
}

// A guess, on the stale side, that serves until the real air has spread down the tunnels.
fn first_air(place: vec2i) -> u32 {
    let offset = abs(place - entrance());
    let distance = select(offset.x + offset.y, place.y, params.terrain == TERRAIN_DISTRICTS);
    return FULL_SCENT - min(u32(distance) * 2u * STALE_PER_CELL, FULL_SCENT - 1u);
}

@compute @workgroup_size(32, 4)
fn terrain(@builtin(global_invocation_id) id: vec3u) {
    let place = vec2i(id.xy);
    if !is_inside(place) { return; }
    let cell = seeded_cell(place);
    cells[index_of(place)] = cell;
    if cell == tunnel() { scent[index_of(place)] = pack_scent(vec4u(0u, 0u, 0u, first_air(place))); }
}
