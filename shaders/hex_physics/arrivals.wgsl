// The word that tells `regrid` what happens to a cell. Its low bits are the set of nearby cells, the cell itself
// included, whose object in `moved` now belongs here.

#import "world.wgsl"

// Three more bits: the object comes from the same place in the ground, object or air layer.
const FIRST_LAYER_BIT = BLOCK * BLOCK;
// The object that `cells` holds here is out of date.
const VACATED = 0x80000000u;

fn source_cell(cell: vec3i, bit: u32) -> vec3i {
    if bit >= FIRST_LAYER_BIT { return vec3i(cell.xy, i32(bit - FIRST_LAYER_BIT)); }
    return cell_at(cell, bit_step(bit));
}

fn source_step(bit: u32) -> vec2i { return select(bit_step(bit), vec2i(0), bit >= FIRST_LAYER_BIT); }
