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
    // Where `grains.x` is, and the step in x to `grains.y`: -1 when mirrored.
    origin: vec2i,
    across: i32,
}

var<private> block: Block;

fn grains_of(four: vec4u) -> vec4u {
    return vec4u(grain_of(four.x), grain_of(four.y), grain_of(four.z), grain_of(four.w));
}

fn open_block(corner: vec2i, four: vec4u, around: vec4u) {
    let others = grains_of(around);
    block = Block(grains_of(four), four & vec4u(~CONTENT_BITS), others.xy, others.zw, corner, 1);
}

fn mirror_block() {
    let origin = block.origin + vec2i(block.across, 0);
    block = Block(block.grains.yxwz, block.places.yxwz, block.above.yx, block.below.yx, origin, -block.across);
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
