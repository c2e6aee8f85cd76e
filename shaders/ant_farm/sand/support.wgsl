// Support and stickiness.
//
// A cell's strain is how far it reaches out from what holds it up. It takes the strain of the cell below for nothing,
// and that of a neighbour beside or above plus one. No loop of cells is free, so in an island the strain climbs until
// it passes the material's `span`, and the island breaks up from below.

#import "block.wgsl"
#import "motion.wgsl"

// Whether packed powder is taken to be held by the back wall, whatever its span.
override soil_is_pinned: bool;

struct Bearing {
    fixed: bool,
    // It is fixed, but only for as long as something holds it up.
    needs_support: bool,
    // It has broken off, and has not yet come to rest on anything.
    adrift: bool,
    // The strain that it hands to what stands on it.
    on_top: u32,
}

fn bearing_of(cell: u32) -> Bearing {
    let bulk = bulk_of(cell);
    let grain = grain_with(bulk, cell);
    let strain = strain_of(cell);
    let pinned = soil_is_pinned & is_powder(grain);
    let crumbled = (strain == UNSUPPORTED) & ((bulk & STICKY) == 0u);
    var bearing: Bearing;
    bearing.fixed = is_fixed(grain);
    bearing.needs_support = bearing.fixed & ((bulk & HAS_SPAN) != 0u) & is_in_condition(cell, RESTING) & !pinned;
    bearing.adrift = is_firm(grain) & !bearing.fixed & (is_solid(grain) | crumbled);
    let bears = is_firm(grain) & !is_flying(cell) & !bearing.adrift;
    bearing.on_top = select(UNSUPPORTED, select(0u, strain, bearing.needs_support), bears);
    return bearing;
}

// The strain that a cell hands to what hangs from it, at its side or below.
fn strain_hanging_from(place: vec2i) -> u32 {
    let bearing = bearing_of(cell_at(place));
    return select(UNSUPPORTED, bearing.on_top + 1u, bearing.fixed);
}

// Whether a cell keeps its strain. One that has the strain of the cell below looks for less only as walls weather.
fn is_steady(own: Bearing, under: Bearing) -> bool {
    return !own.needs_support | ((own.on_top == under.on_top) & ((own.on_top == 0u) | !is_time_to_weather()));
}

// `standing` is the strain that the cell below hands up.
fn supported(cell: u32, place: vec2i, standing: u32) -> u32 {
    let beside = min(strain_hanging_from(place - vec2i(1, 0)), strain_hanging_from(place + vec2i(1, 0)));
    let strain = min(standing, min(beside, strain_hanging_from(place - vec2i(0, 1))));
    if standing != UNSUPPORTED || strain <= materials[material_of(cell)].span { return with_strain(cell, strain); }
    return with_strain(cell | LOOSE, UNSUPPORTED);
}

fn has_drop_beside(place: vec2i, way: i32) -> bool {
    for (var down = 2; down >= 0; down--) {
        if is_firm(lying_at(place + vec2i(way, down))) { return false; }
    }
    return true;
}

// A solid that comes to rest is fixed again, and a powder is a pile like any other.
fn landed(cell: u32, place: vec2i, standing: u32) -> u32 {
    if is_powder(grain_of(cell)) { return at_rest(cell); }
    // On an edge it stays loose, to slip off. Otherwise a falling wall would stack up again as a spire.
    if has_drop_beside(place, -1) || has_drop_beside(place, 1) { return cell; }
    return with_strain(cell & ~LOOSE, select(0u, standing, has_trait(cell, HAS_SPAN)));
}

fn grip_on(cell: u32) -> u32 {
    if is_fixed(grain_of(cell)) { return 1u; }
    return select(UNSUPPORTED, strain_of(cell) + 1u, is_stuck(cell));
}

// Something sticky hangs from a roof, a wall or its own kind, up to `grip` cells out, and drips from its underside.
fn clinging(cell: u32, place: vec2i) -> u32 {
    let beside = min(grip_on(cell_at(place - vec2i(1, 0))), grip_on(cell_at(place + vec2i(1, 0))));
    let reach = min(beside, grip_on(cell_at(place - vec2i(0, 1))));
    let material = material_of(cell);
    if reach > materials[material].grip { return with_strain(cell, UNSUPPORTED); }
    let drips = is_open(cell_at(place + vec2i(0, 1))) && takes_chance(materials[material].drip_chance);
    return with_strain(cell, select(reach, UNSUPPORTED, drips));
}

fn has_bearing_to_check(cell: u32) -> bool {
    let bearing = bearing_of(cell);
    return bearing.needs_support | bearing.adrift;
}

fn bear_weight() {
    let four = block.cells;
    let top = has_bearing_to_check(four.x) | has_bearing_to_check(four.y);
    let bottom = has_bearing_to_check(four.z) | has_bearing_to_check(four.w);
    if !has_gravity() || !(top || bottom || (block.traits & STICKY) != 0u) { return; }
    for (var own = 0u; own < 4u; own++) {
        let cell = cell_in(own);
        let place = place_in_block(own);
        if is_flying(cell) || is_bursting(cell) { continue; }
        let bearing = bearing_of(cell);
        let under = bearing_of(cell_at(place + vec2i(0, 1)));
        if !is_steady(bearing, under) {
            set_cell(own, supported(cell, place, under.on_top));
        } else if bearing.adrift {
            let lies_still = under.on_top != UNSUPPORTED && all(source_of(grain_in(own)) == place);
            if lies_still { set_cell(own, landed(cell, place, under.on_top)); }
        } else if has_trait(cell, STICKY) && !bearing.fixed {
            set_cell(own, clinging(cell, place));
        }
    }
}
