// The block that this thread works on. Its four cells are numbered 0 to 3 in reading order.
//
//     above.x   above.y
//     grains.x  grains.y
//     grains.z  grains.w
//     below.x   below.y
//
// The rules of motion shuffle `grains`, which are small. `gather_block` then fetches the cell and the heat that each
// one stands for, and the other rules work on those.

#import "../common/heat.wgsl"

struct Block {
    grains: vec4u,
    // The bits of the four cells that stay where they are, or `EDGE`.
    places: vec4u,
    // Other threads own these.
    above: vec2u,
    below: vec2u,
    // For `grains.x` and `grains.y`: how many of the five neighbours drawn here were fixed at the start of the tick.
    anchors: vec2u,
    // Where `grains.x` is, and the step in x to `grains.y`: -1 when mirrored.
    origin: vec2i,
    across: i32,

    cells: vec4u,
    heat: vec4i,
    // Those that any of the four had when they were gathered. Most rules look here first, and find nothing to do.
    traits: u32,
}

var<private> block: Block;
// Whether other dice might have changed the block. If not, and these did not, its tile may sleep.
var<private> unsettled: bool;

// A grain in a block also says which of the eight cells drawn above it started the tick in.
const SOURCE_SHIFT = 8u;
// What flies, and a gap in a liquid, move by rules of their own.
const HELD = 0x800u;

// A cell of the block is picked and set without indexing the variable, which a GPU would have to keep in memory.
fn only(own: u32) -> vec4<bool> { return vec4u(own) == vec4u(0u, 1u, 2u, 3u); }

fn one_of(four: vec4u, own: u32) -> u32 {
    let row = select(four.xy, four.zw, own >= 2u);
    return select(row.x, row.y, (own & 1u) != 0u);
}

fn grain_in(own: u32) -> u32 { return one_of(block.grains, own); }
fn cell_in(own: u32) -> u32 { return one_of(block.cells, own); }
fn heat_in(own: u32) -> i32 { return i32(one_of(vec4u(block.heat), own)); }
fn set_cell(own: u32, cell: u32) { block.cells = select(block.cells, vec4u(cell), only(own)); }
fn set_heat(own: u32, gained: i32) { block.heat = select(block.heat, vec4i(gained), only(own)); }

// A rule rolls with this and not with `happens`, and only once nothing but luck stands in its way.
fn takes_chance(chance: u32) -> bool {
    unsettled |= chance != 0u;
    return happens(chance);
}

// Walls are most of what is not quiet, and seldom change. So they weather on two ticks in eight, one of each offset.
fn is_time_to_weather() -> bool { return params.tick % 8u < 2u; }

fn is_held(grain: u32) -> bool { return (grain & HELD) != 0u; }

// Something sticky that has a grip on a wall or a roof.
fn is_stuck(cell: u32) -> bool {
    let has_grip = is_in_condition(cell, RESTING) & (strain_of(cell) != UNSUPPORTED);
    let bulk = bulk_of(cell);
    return ((bulk & STICKY) != 0u) & has_grip & !is_fixed(grain_with(bulk, cell));
}

// The grains of a row, of which `first` is the left one's number among the eight.
fn grains_of(row: vec2u, first: u32) -> vec2u { return vec2u(numbered(row.x, first), numbered(row.y, first + 1u)); }

fn numbered(cell: u32, source: u32) -> u32 {
    let grain = select(grain_of(cell), SOLID, is_stuck(cell));
    return grain | (source << SOURCE_SHIFT) | select(0u, HELD, is_flying(cell) | is_gap(cell));
}

// `around` has the row above and the row below.
fn open_block(corner: vec2i, four: vec4u, around: vec4u) {
    let own = vec4u(grains_of(four.xy, 2u), grains_of(four.zw, 4u));
    block.grains = own;
    block.places = select(four & vec4u(UNDERGROUND), four, four == vec4u(EDGE));
    block.above = grains_of(around.xy, 0u);
    block.below = grains_of(around.zw, 6u);
    let shared_anchors = u32(is_fixed(block.above.x)) + u32(is_fixed(block.above.y))
        + u32(is_fixed(own.z)) + u32(is_fixed(own.w));
    block.anchors = shared_anchors + vec2u(vec2(is_fixed(own.y), is_fixed(own.x)));
    block.origin = corner;
    block.across = 1;
    unsettled = false;
}

// Only before `gather_block`.
fn mirror_block() {
    block.grains = block.grains.yxwz;
    block.places = block.places.yxwz;
    block.above = block.above.yx;
    block.below = block.below.yx;
    block.anchors = block.anchors.yx;
    block.origin.x += block.across;
    block.across = -block.across;
}

fn place_in_block(own: u32) -> vec2i { return block.origin + vec2i(i32(own & 1u) * block.across, i32(own >> 1u)); }
fn is_beyond_edge(own: u32) -> bool { return one_of(block.places, own) == EDGE; }

// Where a grain was at the start of the tick.
fn source_of(grain: u32) -> vec2i {
    let source = (grain >> SOURCE_SHIFT) & 7u;
    let top_left = block.origin + vec2i(min(block.across, 0), -1);
    return top_left + vec2i(vec2u(source & 1u, source >> 1u));
}

// The cell that a grain stands for, as cohesion has left it. What has just crumbled holds nothing up.
fn cell_of(grain: u32) -> u32 {
    let cell = cell_at(source_of(grain));
    if !is_powder(grain) || ((grain ^ cell) & LOOSE) == 0u { return cell; }
    return with_strain(cell ^ LOOSE, select(UNSUPPORTED, 0u, is_packed(grain)));
}

fn gather_block() {
    let grains = block.grains;
    let four = vec4u(cell_of(grains.x), cell_of(grains.y), cell_of(grains.z), cell_of(grains.w));
    block.cells = four & vec4u(CONTENT_BITS);
    block.traits = bulk_of(four.x) | bulk_of(four.y) | bulk_of(four.z) | bulk_of(four.w);
    block.heat = vec4i(
        heat_at(source_of(grains.x), four.x),
        heat_at(source_of(grains.y), four.y),
        heat_at(source_of(grains.z), four.z),
        heat_at(source_of(grains.w), four.w),
    );
}

// The bits that any of `four` has.
fn any_bits(four: vec4u) -> u32 { return four.x | four.y | four.z | four.w; }

// The four pairs of cells that share a side: the two rows, and then the two columns with the upper cell first.
fn pair_in_block(number: u32) -> vec2u {
    let line = number & 1u;
    return select(vec2u(line, line + 2u), vec2u(2u * line, 2u * line + 1u), number < 2u);
}

// The same pairs, each both ways round, numbered 0 to 7.
fn ordered_pair(number: u32) -> vec2u {
    let pair = pair_in_block(number / 2u);
    return select(pair, pair.yx, (number & 1u) != 0u);
}

// Leaves `cells` and `heat` as they are to be stored.
fn close_block() {
    let flags = select(vec4u(0u), vec4u(HAS_HEAT), block.heat != vec4i(0));
    let four = block.places | (block.cells & vec4u(~HAS_HEAT)) | flags;
    block.cells = select(four, four.yxwz, block.across < 0);
    block.heat = select(block.heat, block.heat.yxwz, block.across < 0);
}

fn is_movable(grain: u32) -> bool { return !is_fixed(grain) & !is_held(grain); }

fn sinks_through(upper: u32, lower: u32) -> bool {
    return is_movable(upper) & is_movable(lower) & (weight_of(upper) > weight_of(lower));
}

// Sideways, a grain pushes only lighter liquids and gases out of its way.
fn displaces(grain: u32, other: u32) -> bool { return sinks_through(grain, other) & !is_firm(other); }
