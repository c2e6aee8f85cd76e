// The top view: home in the middle, food in a ring round it, and stones between.

#import "land.wgsl"

fn is_in_blob(place: vec2i, middle: vec2i, radius: i32) -> bool {
    let offset = place - middle;
    if any(abs(offset) > vec2i(2 * radius)) { return false; }
    let ragged = noise(place, vec2i(max(radius, 2)), 30u) * radius / 4 + radius * UNIT;
    return is_within(offset * 4, ragged / (UNIT / 4));
}

fn arena_home_radius() -> i32 { return clamp(world_extent().y / 28, 2, 12); }
fn arena_food_radius() -> i32 { return max(world_extent().y / 22, 2); }

fn arena_food(pile: u32) -> vec2i {
    let size = world_extent();
    let angle = turned(hash(params.seed) + pile * TURN / params.food_piles, seeded(10u + pile, 2000));
    let way = direction(angle) * size * (37 + seeded(30u + pile, 4));
    return size / 2 + vec2i(safe_div(way.x, 100 * UNIT), safe_div(way.y, 100 * UNIT));
}

// At most one stone to each square of a grid, clear of its sides and of home and food, so that nothing is walled off.
fn is_arena_stone(place: vec2i) -> bool {
    let side = max(world_extent().y / 7, 12);
    let square = place / side;
    let key = 1000u + u32(square.y * 64 + square.x) * 4u;
    let middle = square * side + side / 2 + vec2i(seeded(key, side / 6), seeded(key + 1u, side / 6));
    var clear = !is_within(middle - world_extent() / 2, arena_home_radius() + side);
    for (var pile = 0u; pile < params.food_piles; pile++) {
        clear &= !is_within(middle - arena_food(pile), arena_food_radius() + side / 2);
    }
    return clear && seeded(key + 2u, 2) > 0 && is_in_blob(place, middle, side / 6 + seeded(key + 3u, side / 16));
}

fn arena_cell(place: vec2i) -> u32 {
    if is_within(place - world_extent() / 2, arena_home_radius()) { return MATERIALS_HOME; }
    for (var pile = 0u; pile < params.food_piles; pile++) {
        if is_in_blob(place, arena_food(pile), arena_food_radius()) { return fresh_content(MATERIALS_FOOD); }
    }
    return select(MATERIALS_AIR, MATERIALS_ROCK, is_arena_stone(place));
}
