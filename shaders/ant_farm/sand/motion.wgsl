// Falling, sliding, flowing and mixing.

#import "block.wgsl"

const FREE_FALL_CHANCE = CERTAIN / 2u;
const SIFT_CHANCE = CERTAIN / 64u;
const ROLL_CHANCE = CERTAIN * 7u / 8u;
// How far a grain looks along a pile. Slopes are told apart to one cell in this many.
const SLOPE_REACH = 8u;

fn sink_chance(upper: u32, lower: u32) -> u32 {
    if !sinks_through(upper, lower) { return 0u; }
    if is_gas(lower) && !is_gas(upper) { return FREE_FALL_CHANCE; }
    if is_firm(upper) && is_firm(lower) { return select(0u, SIFT_CHANCE, is_powder(upper) && is_powder(lower)); }
    return min(flow_chance(upper), flow_chance(lower)) / 4u;
}

// The two grains, upper first, after their chance to change places.
fn after_sinking(upper: u32, lower: u32, rolled: u32) -> vec2u {
    let chance = sink_chance(upper, lower);
    unsettled |= chance != 0u;
    return select(vec2u(upper, lower), vec2u(lower, upper), rolled < chance);
}

// The threads on both sides of the boundary work this out from the same two cells and the same hash, so they agree.
// The roll is halved, which doubles the chance.
fn after_crossing(upper: u32, lower: u32, lower_place: vec2i) -> vec2u {
    return after_sinking(upper, lower, tick_hash(FOR_CROSSINGS, index_of(lower_place)) >> 17u);
}

// With swaps inside blocks alone, all that falls ends each tick in a bottom row, and so falls in horizontal bands.
// Here it always crosses into the next block, and `fall` then leaves it in either row with the same chance.
fn fall_between_blocks() {
    let top_left = after_crossing(block.above.x, block.grains.x, block.origin);
    let top_right = after_crossing(block.above.y, block.grains.y, block.origin + vec2i(1, 0));
    let bottom_left = after_crossing(block.grains.z, block.below.x, block.origin + vec2i(0, 2));
    let bottom_right = after_crossing(block.grains.w, block.below.y, block.origin + vec2i(1, 2));
    block.above = vec2u(top_left.x, top_right.x);
    block.grains = vec4u(top_left.y, top_right.y, bottom_left.x, bottom_right.x);
    block.below = vec2u(bottom_left.y, bottom_right.y);
}

fn fall() {
    let left = after_sinking(block.grains.x, block.grains.z, roll());
    let right = after_sinking(block.grains.y, block.grains.w, roll());
    block.grains = vec4u(left.x, right.x, left.y, right.y);
}

// What is in flight is no part of a slope.
fn lying_at(place: vec2i) -> u32 {
    let cell = cell_at(place);
    return select(grain_of(cell), GAS, is_flying(cell));
}

// Walks along the surface from `start`, and says whether it drops faster than the grain's angle of repose allows.
// For a liquid, any drop is enough.
fn is_too_steep(grain: u32, start: vec2i) -> bool {
    let slope = materials[material_of(grain)].slope;
    var walked = vec2u(1u, 0u);
    while walked.x <= SLOPE_REACH {
        let at = start + vec2i(i32(walked.x) * block.across, i32(walked.y));
        // A change this far down would not wake the tile.
        unsettled |= walked.y > SLOPE_REACH;
        let here = lying_at(at);
        let under = lying_at(at + vec2i(0, 1));
        if !displaces(grain, here) { return false; }
        if walked.y * 256u >= walked.x * slope { return true; }
        walked += select(vec2u(1u, 0u), vec2u(0u, 1u), displaces(grain, under));
    }
    return false;
}

fn may_slide(grain: u32, beside: u32, under: u32) -> bool {
    let supported = (!sinks_through(grain, under) | is_firm(under)) & !is_held(under);
    return !is_gas(grain) & displaces(grain, beside) & supported;
}

// A supported powder, liquid or broken solid moves to the other column, and down too if it can. The cell beside it
// must be open either way, so nothing squeezes between the corners of a diagonal wall.
fn slide() {
    let was = block.grains;
    let top_left = may_slide(was.x, was.y, was.z);
    let from_top = top_left || may_slide(was.y, was.x, was.w);
    if select(may_slide(was.w, was.z, block.below.y), !top_left, from_top) { mirror_block(); }
    let grains = block.grains;
    if !from_top && !may_slide(grains.z, grains.w, block.below.x) { return; }

    let grain = select(grains.z, grains.x, from_top);
    let downhill = from_top && displaces(grain, grains.w);
    let cover = select(grains.x, block.above.x, from_top);
    if is_powder(grain) && is_powder(cover) && !downhill { return; }
    // Where a liquid lies open and level it rests, and leaves the last of the levelling to pressure.
    let beside = select(grains.w, grains.y, from_top);
    let must_flow = is_liquid(grain) && (downhill || is_liquid(cover) || is_liquid(beside));
    if !must_flow && !is_too_steep(grain, block.origin + vec2i(0, i32(!from_top))) { return; }
    if !takes_chance(select(flow_chance(grain), ROLL_CHANCE, is_powder(grain))) { return; }
    block.grains = select(select(grains.xywz, grains.yxzw, from_top), grains.wyzx, downhill);
}

// `beyond` is the cell on the far side of the floater.
fn breaks_through(liquid: u32, floater: u32, beyond: vec2i) -> bool {
    return is_liquid(liquid) && is_firm(floater) && sinks_through(liquid, floater) && is_open(cell_at(beyond));
}

// A skin of what floats holds no liquid back from the side.
fn wash_aside() {
    let top = block.grains.xy;
    let onwards = breaks_through(top.x, top.y, block.origin + vec2i(2 * block.across, 0));
    let backwards = breaks_through(top.y, top.x, block.origin - vec2i(block.across, 0));
    if !onwards && !backwards { return; }
    if takes_chance(flow_chance(select(top.y, top.x, onwards)) / 2u) { block.grains = block.grains.yxzw; }
}

fn gases_mix(first: u32, second: u32, rarity: u32) -> bool {
    let both_free = is_gas(first) && is_gas(second) && !is_held(first | second);
    if !both_free || material_of(first) == material_of(second) { return false; }
    return takes_chance(min(flow_chance(first), flow_chance(second)) / rarity);
}

// With the four pairs written out and no loop, Chromium's software adapter never finishes compiling the pass.
fn mix_gases() {
    for (var number = 0u; number < 4u; number++) {
        let pair = pair_in_block(number);
        let first = grain_in(pair.x);
        let second = grain_in(pair.y);
        let is_against_gravity = has_gravity() && number >= 2u;
        if gases_mix(first, second, select(2u, 16u, is_against_gravity)) {
            block.grains = select(block.grains, vec4u(second), only(pair.x));
            block.grains = select(block.grains, vec4u(first), only(pair.y));
        }
    }
}
