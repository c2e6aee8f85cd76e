// What a cell of a nest asks of the ants. `inspect` turns this into odours, and an ant asks again when it gets there.

#import "../common/cells.wgsl"
#import "brood.wgsl"
#import "buffers.wgsl"

fn odour_bit(odour: u32, wanted: bool) -> u32 { return u32(wanted) << odour; }
fn has_odour(bits: u32, odour: u32) -> bool { return ((bits >> odour) & 1u) != 0u; }

fn can_be_dug(cell: u32) -> bool {
    let behavior = behavior_of(grain_of(cell));
    let safe = materials[material_of(cell)].dig_chance != 0u && !has_tag(cell, TAGS_HARMFUL);
    return safe && (behavior == POWDER || behavior == LIQUID);
}

// A grain that is put here stays here.
fn is_free_floor(place: vec2i, cell: u32) -> bool {
    return material_of(cell) == MATERIALS_AIR && (!has_gravity() || is_firm(grain_at(place + vec2i(0, 1))));
}

// The odours of what lies in a cell of a nest.
fn needs_of(cell: u32, plot: u32) -> u32 {
    let colony = owner_of(plot);
    let material = material_of(cell);
    let smells = nests[colony].smells;
    if is_edible(cell) {
        let misplaced = zone_of(plot) != STORE && has_odour(smells, STORE_ROOM);
        let portable = materials[material].dig_chance != 0u;
        return odour_bit(STORED_FOOD, portable) | odour_bit(CHORES, misplaced && portable);
    }
    if is_brood(material) {
        let misplaced = zone_of(plot) != NURSERY && has_odour(smells, CRADLE);
        let ready = material == callow && nests[colony].may_hatch != 0u;
        return odour_bit(MOUTHS, material == larva) | odour_bit(CHORES, misplaced || ready);
    }
    if material == remains { return odour_bit(CHORES, true); }
    let wanted = (plot & KEPT_OPEN) != 0u || nests[colony].crowded != 0u;
    return odour_bit(DIGGING, wanted && has_gravity() && can_be_dug(cell));
}
