// Where the objects that land in a cell come from. A group of them is a set of bits, placed as in the cell's `arrival`
// word: first the block of cells around it, and then the same cell in each layer.

#import "world.wgsl"

const FIRST_LAYER_BIT = ARRIVAL_FROM_LAYERS_SHIFT;
const_assert ARRIVAL_FROM_CELLS_MASK == (1u << (BLOCK * BLOCK)) - 1u;

fn arriving_group(arrival: u32) -> u32 { return arrival & (ARRIVAL_FROM_CELLS_MASK | ARRIVAL_FROM_LAYERS_MASK); }

fn source_cell(cell: vec3i, bit: u32) -> vec3i {
    if bit >= FIRST_LAYER_BIT { return vec3i(cell.xy, i32(bit - FIRST_LAYER_BIT)); }
    return cell_at(cell, bit_step(bit));
}

fn source_step(bit: u32) -> vec2i { return select(bit_step(bit), vec2i(0), bit >= FIRST_LAYER_BIT); }
