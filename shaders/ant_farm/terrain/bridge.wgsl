// The double bridge: home on the left, food on the right, and two ways between. They leave each fork at the same angle,
// so only their lengths differ. The seed decides which is the long one.

#import "land.wgsl"

fn bridge_cell(place: vec2i) -> u32 {
    let size = world_extent();
    let unit = min(size.x, size.y * 4 / 3);
    let radius = max(unit / 48, 1);
    let fork = unit * 17 / 100;
    let shoulder = unit * 7 / 100;
    let room = size.x * 37 / 100;
    // The long way's two legs add this much each. The radius makes up for the corners that an ant cuts.
    let excess = i32(fixed(params.bridge_ratio) - CERTAIN);
    let detour = ((fork + shoulder * 2 / 5 + radius) * excess) >> 16u;

    // Folded about both middle lines, which leaves a quarter to describe.
    let long_side = select(-1, 1, (hash(params.seed) & 1u) == 0u);
    let offset = place - size / 2 + vec2i(0, long_side * (detour / 2));
    let at = abs(offset);
    let height = shoulder + select(0, detour, sign(offset.y) == long_side);

    let from_room = at - vec2i(room, 0);
    if offset.x < 0 && is_within(from_room, unit / 32) { return MATERIALS_HOME; }
    if offset.x > 0 && is_within(from_room - vec2i(unit / 50, 0), unit / 14) { return fresh_content(MATERIALS_FOOD); }
    let bend = vec2i(fork - shoulder, shoulder);
    let open = is_within(from_room, unit / 10)
        || is_near_line(at, vec2i(room, 0), vec2i(fork, 0), radius)
        || is_near_line(at, vec2i(fork, 0), bend, radius)
        || is_near_line(at, bend, vec2i(bend.x, height), radius)
        || is_near_line(at, vec2i(bend.x, height), vec2i(0, height), radius);
    return select(MATERIALS_ROCK, MATERIALS_AIR, open);
}
