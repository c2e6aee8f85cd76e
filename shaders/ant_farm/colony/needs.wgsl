// What a cell of a nest asks of the ants. `inspect` turns this into odours, and an ant asks again when it gets there.

#import "../common/cells.wgsl"
#import "brood.wgsl"
#import "buffers.wgsl"
#import "signals.wgsl"

fn odour_bit(odour: u32, wanted: bool) -> u32 { return u32(wanted) << odour; }
fn has_odour(bits: u32, odour: u32) -> bool { return ((bits >> odour) & 1u) != 0u; }

// The diggers have yet to come to this cell.
fn is_due_to_be_dug(place: vec2i) -> bool {
    let plot = plot_at(place);
    let is_marked = plot_zone(plot) != WILD && (plot & KEPT_OPEN) == 0u && signals[plot_owner(plot)].crowded != 0u;
    return is_marked && can_be_dug(cell_at(place)) && !is_belonging(cell_at(place));
}

// A grain that is put here stays here, and is in nobody's way.
// `inspect` may be writing the plot below, but it changes none of the bits that count here while that cell is firm.
@diagnostic(off, passgraph.race)
fn is_free_floor(place: vec2i, cell: u32) -> bool {
    if material_of(cell) != MATERIALS_AIR { return false; }
    let below = place + vec2i(0, 1);
    return !has_gravity() || (is_firm(grain_at(below)) && !is_due_to_be_dug(below));
}

const TIDYING_TICKS = 1024u;

// Porters go to the nearest chore, and food that they put back on a heap often slides off again. So they tidy it only
// half of the time, or they would never come to the dead in a far corner.
fn is_time_to_tidy() -> bool { return params.tick / TIDYING_TICKS % 2u == 0u; }

// The odours of what lies in a cell of a nest.
fn needs_of(cell: u32, plot: u32) -> u32 {
    let colony = plot_owner(plot);
    let material = material_of(cell);
    let smells = signals[colony].smells;
    if is_edible(cell) {
        let misplaced = plot_zone(plot) != STORE && has_odour(smells, STORE_ROOM) && is_time_to_tidy();
        let portable = materials[material].dig_chance != 0u;
        return odour_bit(STORED_FOOD, portable) | odour_bit(CHORES, misplaced && portable);
    }
    if is_brood(material) {
        let misplaced = plot_zone(plot) != NURSERY && has_odour(smells, CRADLE);
        let ready = material == callow && signals[colony].may_hatch != 0u;
        return odour_bit(MOUTHS, material == larva) | odour_bit(CHORES, misplaced || ready);
    }
    if material == remains { return odour_bit(CHORES, true); }
    let wanted = (plot & KEPT_OPEN) != 0u || signals[colony].crowded != 0u;
    return odour_bit(DIGGING, wanted && has_gravity() && can_be_dug(cell));
}
