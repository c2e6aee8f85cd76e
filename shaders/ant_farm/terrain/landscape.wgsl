// The side view: rolling ground in layers, with food on it, stones in it, and a nest under the middle.

#import "land.wgsl"
#import "nest.wgsl"

fn mean_ground() -> i32 { return world_extent().y * select(26, 52, params.terrain == TERRAIN_JARS) / 100; }

fn ground_level(x: i32) -> i32 {
    let size = world_extent();
    return mean_ground() + wave(x, size.x / 5, size.y / 40, 1u) + wave(x, size.x / 17, size.y / 200, 2u);
}

fn entrance() -> vec2i {
    let x = world_extent().x / 2 + seeded(0u, world_extent().x / 24);
    return vec2i(x, ground_level(x));
}

// The height of a heap, at `distance` from its middle, with a slope of 3 in 5 and a blunt top.
fn heap(distance: i32, radius: i32) -> i32 { return min(radius - abs(distance), radius * 9 / 10) * 3 / 5; }

// The piles stand left and right by turns, each pair nearer the nest than the last.
fn food_height(x: i32) -> i32 {
    let width = world_extent().x;
    var height = 0;
    for (var pile = 0u; pile < params.food_piles; pile++) {
        let pairs = i32(params.food_piles + 1u) / 2;
        let distance = width * (39 - 18 * i32(pile / 2u) / pairs) / 100 + seeded(10u + pile, width / 40);
        let middle = width / 2 + select(-distance, distance, ((pile ^ hash(params.seed)) & 1u) == 0u);
        height = max(height, heap(x - middle, max(width / 21, 5) + seeded(30u + pile, width / 100)));
    }
    return height;
}

// Sand has drifted against both ends of the world.
fn dune_height(x: i32) -> i32 {
    let width = world_extent().x;
    return max(width / 11 - min(x, width - 1 - x), 0) / 4;
}

// The spoil of the nest that the world starts with, round a crater.
fn mound_height(x: i32) -> i32 {
    let radius = min(i32(params.nest_levels) * 16, world_extent().x / 10);
    let distance = abs(x - entrance().x);
    return max(min(heap(distance, radius), distance / 3 + radius / 4), 0);
}

// At most one stone to each square of a grid, and more of them deeper down.
fn is_in_stone(place: vec2i, side: i32, layer: u32) -> bool {
    let square = place / side;
    let chosen = vec4i(bytes(hash4(params.seed, layer, u32(square.x), u32(square.y))));
    let middle = square * side + side * (chosen.xy + 256) / 768;
    let radius = side * (chosen.z + 96) / 1100 + 1;
    let offset = place - middle;
    let tilted = offset + vec2i(0, floor_div(offset.x * (chosen.x - 128) + 128, 300));
    let below_topsoil = middle.y > mean_ground() + world_extent().y / 12 + radius;
    let present = chosen.w < 100 * middle.y / world_extent().y;
    return below_topsoil && present && is_in_ellipse(tilted, vec2i(radius, radius * 2 / 3 + 1));
}

fn is_stone(place: vec2i) -> bool {
    let size = world_extent();
    if place.y >= size.y - 1 - size.y / 36 - wave(place.x, 37, size.y / 40, 3u) { return true; }
    return is_in_stone(place, 34, 4u) || (is_in_stone(place, 13, 5u) && speckle(place / 13, 6u) > 60);
}

// The layers fold with the ground, and fade into each other grain by grain.
fn soil_at(place: vec2i, depth: i32) -> u32 {
    let size = world_extent();
    let fold = noise(place, max(size / vec2i(5, 7), vec2i(1)), 8u) * 2 + noise(place, vec2i(44, 5), 9u) / 2;
    let grit = speckle(place, 10u) * abs(speckle(place, 11u)) / (2 * UNIT);
    let share = depth * 1000 / (size.y - mean_ground());
    let level = share + (((fold + grit) * min(share + 40, 300)) >> 11u) + (grit >> 3u);
    if level < 55 { return params.topsoil; }
    if level < 400 { return params.soil; }
    if level < 450 || (level > 530 && level < 760) { return params.subsoil; }
    if level < 530 { return params.soil; }
    return params.deep_soil;
}

fn landscape_cell(place: vec2i) -> u32 {
    let depth = place.y - ground_level(place.x);
    let mound = mound_height(place.x);
    if depth >= -mound {
        let nest = nest_cell(place, entrance());
        if nest != NO_NEST { return nest; }
        if depth < 0 { return select(params.soil, params.subsoil, speckle(place, 12u) > UNIT / 3) | UNDERGROUND; }
        return select(soil_at(place, depth), MATERIALS_ROCK, is_stone(place)) | UNDERGROUND;
    }
    let dune = mound + dune_height(place.x);
    if depth >= -dune { return fresh_content(MATERIALS_SAND); }
    if depth >= -dune - food_height(place.x) {
        let clumps = speckle(place / 2, 13u) + speckle(place, 14u);
        return fresh_content(select(MATERIALS_FOOD, params.other_food, clumps > 40));
    }
    return MATERIALS_AIR;
}
