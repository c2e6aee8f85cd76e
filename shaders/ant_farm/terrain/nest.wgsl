// The nest that the side view starts with: a shaft down to the home chamber and, for each of `nest_levels`, a storey
// of galleries below it. Everything else is dug by the ants.

#import "land.wgsl"

const NO_NEST = EDGE;
const STOREY = 44;

fn home_depth() -> i32 { return min(world_extent().y / 7, 28) + 4; }
fn home_chamber() -> vec2i { return vec2i(clamp(world_extent().x / 20, 6, 30), 4 + 3 * i32(world_extent().y > 200)); }

// Four trunks, numbered -3, -1, 1 and 3, fan out from the home chamber. This is where one passes a storey.
fn junction(trunk: i32, storey: i32) -> vec2i {
    if storey == 0 { return vec2i(sign(trunk) * home_chamber().x * (abs(trunk) + 3) / 7, 1); }
    let key = u32(100 + storey * 16 + trunk);
    let spread = world_extent().x * storey / (7 * storey + 12);
    let depth = storey * (STOREY + 8 - abs(trunk) * 3) - abs(trunk) * 6;
    return vec2i(trunk * spread + seeded(key, 10), depth + seeded(key + 1u, 8));
}

// A gallery leaves a trunk at `start` and ends in a chamber.
fn is_in_gallery(offset: vec2i, start: vec2i, reach: vec2i, key: u32) -> bool {
    let end = start + reach + vec2i(seeded(key, 5), seeded(key + 1u, 3));
    let chamber = vec2i(16 + seeded(key + 2u, 4), 7 + seeded(key + 3u, 1));
    return is_near_line(offset, start, end, 3) || is_in_ellipse(offset - end - vec2i(sign(reach.x) * 10, -2), chamber);
}

fn is_in_storey(offset: vec2i, trunk: i32, storey: i32) -> bool {
    let top = junction(trunk, storey - 1);
    let bottom = junction(trunk, storey);
    if is_near_line(offset, top, bottom, select(3, 4, storey == 2)) { return true; }
    if storey == 1 && abs(trunk) == 3 {
        // A side entrance.
        return is_near_line(offset, bottom, vec2i(bottom.x * 5 / 4, -2 * home_depth()), 3);
    }
    // Galleries go left and right by turns. The outer trunks have room for a long one as well.
    let key = u32(1000 + storey * 128 + trunk * 16);
    let side = select(select(-1, 1, (storey & 1) == 1), -sign(trunk), abs(trunk) == 3);
    let start = select(bottom, (top + bottom) / 2, trunk == -1 && storey > 1);
    if is_in_gallery(offset, start, vec2i(side * (storey * 5 + 11), 7), key) { return true; }
    let outward = vec2i(sign(trunk) * (96 - storey * 16), 4);
    return abs(trunk) == 3 && is_in_gallery(offset, (top + 3 * bottom) / 4, outward, key + 4u);
}

fn is_in_storeys(offset: vec2i) -> bool {
    let storeys = min(i32(params.nest_levels), (world_extent().y * 6 / 10 - home_depth()) / STOREY);
    if storeys <= 0 {
        // Two tunnels have been begun, so that there is always an end to dig at.
        let start = vec2i(home_chamber().x - 2, 1);
        return is_near_line(vec2i(abs(offset.x), offset.y), start, start + min(world_extent().y / 8, 11), 2);
    }
    for (var part = 0; part < storeys * 4; part++) {
        if is_in_storey(offset, part % 4 * 2 - 3, part / 4 + 1) { return true; }
    }
    return false;
}

fn nest_cell(place: vec2i, entrance: vec2i) -> u32 {
    let offset = place - entrance - vec2i(0, home_depth());
    let chamber = home_chamber();
    let home = vec2i(chamber.x / 3 + 1, chamber.y);
    if is_in_ellipse(offset - vec2i(0, chamber.y + 2), home) { return MATERIALS_HOME | UNDERGROUND; }
    if is_in_ellipse(offset, chamber) { return tunnel(); }
    let shaft_radius = select(2, 4, params.nest_levels > 0u);
    if offset.y < 0 && abs(offset.x - wave(place.y, 11, 2, 20u)) <= shaft_radius { return tunnel(); }

    // Bending the space that the straight galleries lie in makes them wind.
    let bend = vec2i(noise(place, vec2i(40, 17), 21u), noise(place, vec2i(21, 40), 22u));
    let bent = offset + scaled(bend, min(rough_length(offset) / 5, 6));
    return select(NO_NEST, tunnel(), is_in_storeys(bent));
}
