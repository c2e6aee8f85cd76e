// What a hollow that no ant marked out is good for. The importer supplies `cell_at`.

#import "../common/materials.wgsl"
#import "brood.wgsl"
#import "state.wgsl"

const WIDEST_BASIN = 40;
const NARROWEST_BASIN = 7;
const DEEPEST_BASIN = 5;
const HEADROOM = 6;
const SMALLEST_CHAMBER = vec2i(18, 9);

fn is_wall(place: vec2i) -> bool {
    let cell = cell_at(place);
    return is_firm(grain_of(cell)) && !is_belonging(cell);
}

// The open cells in a line from `place`, not counting that, up to `most`.
fn open_run(place: vec2i, step: vec2i, most: i32) -> i32 {
    var run = 0;
    while run < most && !is_wall(place + step * (run + 1)) { run++; }
    return run;
}

// Things can be kept in a dip that would hold water, if there is room to walk over them.
fn is_basin(middle: vec2i, left: i32, right: i32) -> bool {
    if right - left < NARROWEST_BASIN || right - left >= WIDEST_BASIN { return false; }
    for (var x = left; x <= right; x++) {
        if !is_wall(vec2i(x, middle.y + DEEPEST_BASIN)) { return false; }
    }
    return open_run(middle, vec2i(0, -1), HEADROOM) == HEADROOM;
}

fn zone_of_hollow(place: vec2i) -> u32 {
    let left = place.x - open_run(place, vec2i(-1, 0), WIDEST_BASIN);
    let right = place.x + open_run(place, vec2i(1, 0), WIDEST_BASIN);
    let middle = vec2i((left + right) / 2, place.y);
    if is_basin(middle, left, right) {
        let district = vec2u(middle) / 48u;
        return select(STORE, NURSERY, (district.x + district.y) % 3u == 0u);
    }
    let height = open_run(place, vec2i(0, -1), SMALLEST_CHAMBER.y) + open_run(place, vec2i(0, 1), SMALLEST_CHAMBER.y);
    return select(PASSAGE, CHAMBER, all(vec2i(right - left, height) >= SMALLEST_CHAMBER));
}
