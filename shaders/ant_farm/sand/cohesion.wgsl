// Packed powder holds a roof; loose powder packs again when it lies buried.

#import "block.wgsl"

const PACK_CHANCE = CERTAIN / 6u;

// What falls into a tunnel stays loose, which is how ants tell rubble from wall.
fn may_pack(grain: u32, cell: u32) -> bool {
    return is_powder(grain) & ((grain & (COHESIVE | LOOSE | HELD)) == (COHESIVE | LOOSE)) & !is_underground(cell);
}

// The top cell of the left column is in `column` 0, and that of the right in 1.
fn crumbles(column: u32) -> bool {
    let grain = block.grains[column];
    if !is_packed(grain) || is_firm(block.grains[column + 2u]) || !is_time_to_weather() { return false; }
    let outside = block.origin + vec2i(select(-1, 2, column == 1u) * block.across, 0);
    let beside = vec3u(grain_at(outside - vec2i(0, 1)), grain_at(outside), grain_at(outside + vec2i(0, 1)));
    let fixed = vec3(is_fixed(beside.x), is_fixed(beside.y), is_fixed(beside.z));
    return block.anchors[column] + dot(vec3u(fixed), vec3u(1u)) < materials[material_of(grain)].anchors;
}

fn lies_buried(column: u32) -> bool {
    let pressed = is_fixed(block.grains[column + 2u]) & is_powder(block.above[column]);
    return pressed & may_pack(block.grains[column], block.places[column]);
}

// It acts on the left column's top cell. The mirror and the shifting blocks bring every cell there in turn.
fn crumble_and_pack() {
    unsettled |= crumbles(1u) | lies_buried(1u);
    if crumbles(0u) {
        block.grains.x |= LOOSE;
    } else if lies_buried(0u) && takes_chance(PACK_CHANCE) {
        block.grains.x &= ~LOOSE;
        block.places.x |= UNDERGROUND;
    }
}

// A corner of tunnel that sticks out into the open air is no longer underground.
fn open_to_the_sky() {
    let open = (block.grains & vec4u(BEHAVIOR_BITS)) == vec4u(GAS);
    if is_time_to_weather() && all(open) && dot(block.places, vec4u(1u)) == UNDERGROUND { block.places = vec4u(0u); }
}
