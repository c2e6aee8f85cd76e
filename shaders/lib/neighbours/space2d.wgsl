// What the neighbour search needs to know of two dimensions.
#import "../float.wgsl"
#import "../hash.wgsl"

alias NeighbourVector = vec2f;
alias NeighbourCell = vec2i;

fn neighbour_is_finite(point: vec2f) -> bool {
    return is_finite2(point);
}

// Where the row of cells that holds this one starts among the buckets.
fn neighbour_row(cell: vec2i) -> u32 {
    return hash(bitcast<u32>(cell.y));
}

// How many cells a block has, and the place in it of each.
fn neighbour_block_size(block: vec2i) -> i32 {
    return block.x * block.y;
}

fn neighbour_block_cell(block: vec2i, number: i32) -> vec2i {
    return vec2i(number % block.x, number / block.x);
}
