// Packed powder holds a roof; loose powder packs again when it lies buried.

#import "../common/geometry.wgsl"
#import "block.wgsl"

const PACK_CHANCE = CERTAIN / 6u;

// Walls are most of what is not quiet, and seldom change. So they weather on two ticks in eight, one of each offset.
fn is_time_to_weather() -> bool { return world.tick % 8u < 2u; }

// What falls into a tunnel stays loose, which is how ants tell rubble from wall.
fn may_pack(grain: u32, cell: u32) -> bool {
    return is_powder(grain) & ((grain & (COHESIVE | LOOSE)) == (COHESIVE | LOOSE)) & !is_underground(cell);
}

fn anchors_round(place: vec2i) -> u32 {
    var anchors = 0u;
    for (var side = 0u; side < 8u; side++) { anchors += u32(is_fixed(grain_at(place + step_to(side)))); }
    return anchors;
}

// It looks at the left column's top cell. The mirror and the shifting blocks bring every cell there in turn.
fn crumble_and_pack() {
    let grain = block.grains.x;
    let under = block.grains.z;
    if is_packed(grain) && !is_firm(under) && is_time_to_weather() {
        if anchors_round(block.origin) < materials[material_of(grain)].anchors { block.grains.x |= LOOSE; }
    } else if is_fixed(under) && is_powder(block.above.x) && may_pack(grain, block.places.x) {
        if happens(PACK_CHANCE) {
            block.grains.x &= ~LOOSE;
            block.places.x |= UNDERGROUND;
        }
    }
}

// A corner of tunnel that sticks out into the open air is no longer underground.
fn open_to_the_sky() {
    let open = (block.grains & vec4u(BEHAVIOR_BITS)) == vec4u(GAS);
    if is_time_to_weather() && all(open) && dot(block.places, vec4u(1u)) == UNDERGROUND { block.places = vec4u(0u); }
}
