// The block that this thread works on.
//
//     above.x   above.y
//     grains.x  grains.y
//     grains.z  grains.w
//     below.x   below.y

#import "../common/cells.wgsl"

struct Block {
    grains: vec4u,
    // The bits of the four cells that stay where they are.
    places: vec4u,
    // Other threads own these.
    above: vec2u,
    below: vec2u,
    // For `grains.x` and `grains.y`: how many of the five neighbours drawn here were fixed at the start of the tick.
    anchors: vec2u,
    // Where `grains.x` is, and the step in x to `grains.y`: -1 when mirrored.
    origin: vec2i,
    across: i32,
}

var<private> block: Block;
// Whether other dice might have changed the block. If not, and these did not, its tile may sleep.
var<private> unsettled: bool;

// A rule rolls with this and not with `happens`, and only once nothing but luck stands in its way.
fn takes_chance(chance: u32) -> bool {
    unsettled |= chance != 0u;
    return happens(chance);
}

fn grains_of(four: vec4u) -> vec4u {
    return vec4u(grain_of(four.x), grain_of(four.y), grain_of(four.z), grain_of(four.w));
}

fn open_block(corner: vec2i, four: vec4u, around: vec4u) {
    let own = grains_of(four);
    let others = grains_of(around);
    let shared_anchors = u32(is_fixed(others.x)) + u32(is_fixed(others.y))
        + u32(is_fixed(own.z)) + u32(is_fixed(own.w));
    let anchors = shared_anchors + vec2u(vec2(is_fixed(own.y), is_fixed(own.x)));
    block = Block(own, four & vec4u(~CONTENT_BITS), others.xy, others.zw, anchors, corner, 1);
    unsettled = false;
}

fn mirror_block() {
    let was = block;
    let origin = was.origin + vec2i(was.across, 0);
    block = Block(was.grains.yxwz, was.places.yxwz, was.above.yx, was.below.yx, was.anchors.yx, origin, -was.across);
}

fn close_block() -> vec4u {
    let four = block.places | (block.grains & vec4u(CONTENT_BITS));
    return select(four, four.yxwz, block.across < 0);
}

fn sinks_through(upper: u32, lower: u32) -> bool {
    return !is_fixed(upper) & !is_fixed(lower) & (weight_of(upper) > weight_of(lower));
}

// Sideways, a grain pushes only lighter liquids and gases out of its way.
fn displaces(grain: u32, other: u32) -> bool { return sinks_through(grain, other) & !is_firm(other); }
