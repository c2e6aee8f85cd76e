// Untouched ground, with no nest and no food on it. From the top it is a bare floor.

#import "landscape.wgsl"

fn meadow_cell(place: vec2i) -> u32 {
    let depth = place.y - ground_level(place.x);
    if depth < 0 || !has_gravity() { return MATERIALS_AIR; }
    return select(soil_at(place, depth), MATERIALS_ROCK, is_stone(place)) | UNDERGROUND;
}
