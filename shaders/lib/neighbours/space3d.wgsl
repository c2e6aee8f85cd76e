// What the neighbour search needs to know of three dimensions.
#import "../float.wgsl"
#import "../hash.wgsl"

alias NeighbourVector = vec3f;
alias NeighbourCell = vec3i;

fn neighbour_is_finite(point: vec3f) -> bool {
    return is_finite3(point);
}

// Where the row of cells that holds this one starts among the buckets.
fn neighbour_row(cell: vec3i) -> u32 {
    return hash2(bitcast<u32>(cell.y), bitcast<u32>(cell.z));
}

// How many cells a block has, and the place in it of each.
fn neighbour_block_size(block: vec3i) -> i32 {
    return block.x * block.y * block.z;
}

fn neighbour_block_cell(block: vec3i, number: i32) -> vec3i {
    return vec3i(number % block.x, (number / block.x) % block.y, number / (block.x * block.y));
}
