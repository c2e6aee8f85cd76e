// The cells of the districts: an open plain from above, and from the side, soil that is riddled with tunnels.

#import "arena.wgsl"
#import "districts.wgsl"
#import "landscape.wgsl"

// Tunnels follow the lines where noise is near zero. Two such sets of lines cross, which joins them up.
fn is_in_warren(place: vec2i) -> bool {
    return abs(noise(place, vec2i(40, 24), 40u)) < 26 || abs(noise(place, vec2i(24, 44), 41u)) < 26;
}

fn district_cell(place: vec2i) -> u32 {
    let district = min(place / district_size(), district_grid() - 1);
    let radius = max(district_size().y / 28, 2);
    let depth = place.y - world_extent().y / 32;
    let below = select(0u, UNDERGROUND, has_gravity() && depth >= 0);
    let from_home = place - district_home(district);
    if is_within(from_home, radius) { return MATERIALS_HOME | below; }
    if is_within(from_home, radius + 5) { return MATERIALS_AIR | below; }
    for (var pile = 1u; pile <= params.food_piles; pile++) {
        let middle = place_in_district(district, pile, 84);
        let apart = !is_within(middle - district_home(district), radius * 6);
        if apart && is_in_blob(place, middle, radius * 2) { return fresh_content(MATERIALS_FOOD) | below; }
    }
    if below == 0u || is_in_warren(place) { return MATERIALS_AIR | below; }
    return soil_at(place, depth) | UNDERGROUND;
}
