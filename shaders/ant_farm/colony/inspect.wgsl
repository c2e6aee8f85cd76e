// Looks over every cell: where ants can walk, what gives off an odour, and how much each nest holds. A hollow that no
// ant dug joins the nest whose heart it smells of.

#import "../common/geometry.wgsl"
#import "hollows.wgsl"
#import "needs.wgsl"

const HEART_RADIUS = 5;
const QUEEN_RADIUS = 2;

// Outdoors, that is only along the surface of the ground or of a liquid.
fn is_passable(place: vec2i, cell: u32) -> bool {
    if !is_open(cell) || has_tag(cell, TAGS_HARMFUL) { return false; }
    if !has_gravity() || is_underground(cell) { return true; }
    var has_hold = place.y == world_extent().y - 1;
    for (var side = 0u; side < 8u; side++) { has_hold |= !is_gas(grain_at(nearest_inside(place + step_to(side)))); }
    return has_hold;
}

fn is_exposed(place: vec2i) -> bool {
    var exposed = false;
    for (var side = 0u; side < 8u; side += 2u) { exposed |= is_open(cell_at(place + step_to(side))); }
    return exposed;
}

fn adopted(place: vec2i) -> u32 {
    var plot = WILD;
    var nearest = 0u;
    for (var colony = 0u; colony < colonies; colony++) {
        let level = odour_at(place, colony, HEART);
        if level > nearest { plot = owned_plot(PASSAGE, colony); }
        nearest = max(nearest, level);
    }
    if plot == WILD { return WILD; }
    return owned_plot(zone_of_hollow(place), plot_owner(plot));
}

fn count_room(place: vec2i, cell: u32, plot: u32) {
    let colony = plot_owner(plot);
    let open = is_gas(grain_of(cell)) || is_belonging(cell);
    let to_be_dug = !open && (plot & KEPT_OPEN) == 0u && can_be_dug(cell);
    if open { atomicAdd(&muster.of_colony[colony].volume, 1u); }
    if to_be_dug { atomicAdd(&muster.of_colony[colony].backlog, 1u); }
    if to_be_dug && is_exposed(place) { atomicAdd(&muster.of_colony[colony].faces, 1u); }
    if is_edible(cell) { atomicAdd(&muster.of_colony[colony].stored, 1u); }
    if is_brood(material_of(cell)) { atomicAdd(&muster.of_colony[colony].brood, 1u); }
    if plot_zone(plot) == STORE {
        if open { atomicAdd(&muster.of_colony[colony].store_floor, 1u); }
        if open || to_be_dug { atomicAdd(&muster.of_colony[colony].planned_store_floor, 1u); }
    } else if plot_zone(plot) == NURSERY {
        if open { atomicAdd(&muster.of_colony[colony].nursery_floor, 1u); }
        if open || to_be_dug { atomicAdd(&muster.of_colony[colony].planned_nursery_floor, 1u); }
    }
}

fn sources_in_nest(place: vec2i, cell: u32, plot: u32) -> u32 {
    if !is_gas(grain_of(cell)) {
        if !is_exposed(place) { return 0u; }
        return needs_of(cell, plot);
    }
    let colony = plot_owner(plot);
    let free = is_free_floor(place, cell);
    let by_queen = signals[colony].queen_wants_food != 0u && is_within(place - signals[colony].queen_place, QUEEN_RADIUS);
    return odour_bit(STORE_ROOM, free && plot_zone(plot) == STORE)
        | odour_bit(CRADLE, free && plot_zone(plot) == NURSERY)
        | odour_bit(MOUTHS, by_queen)
        | odour_bit(HEART, is_within(place - signals[colony].heart, HEART_RADIUS));
}

// A nest that was there before the ants is adopted outwards from its heart.
fn seat_at(place: vec2i) -> u32 {
    for (var colony = 0u; colony < colonies; colony++) {
        if signals[colony].settled != 0u && is_within(place - signals[colony].heart, HEART_RADIUS) {
            return owned_plot(CHAMBER, colony);
        }
    }
    return adopted(place);
}

@compute @workgroup_size(32, 4)
fn inspect(@builtin(global_invocation_id) id: vec3u) {
    let place = vec2i(id.xy);
    if !is_inside(place) { return; }
    if id.y == 0u && id.x < colonies { atomicStore(&muster.of_colony[id.x].inspected, 1u); }
    let cell = cell_at(place);
    let before = plot_at(place);
    let passable = is_passable(place, cell);
    if before == 0u && !passable { return; }

    var plot = before & (PLOT_ZONE_MASK | PLOT_OWNER_MASK | KEPT_OPEN);
    let in_tunnel = has_gravity() && is_underground(cell);
    if plot_zone(plot) == WILD && passable && in_tunnel { plot = seat_at(place); }
    var sources = odour_bit(OUTDOORS, passable && !in_tunnel);
    if plot_zone(plot) != WILD {
        if passable { plot |= KEPT_OPEN; }
        count_room(place, cell, plot);
        sources = sources_in_nest(place, cell, plot);
        for (var rest = sources; rest != 0u; rest &= rest - 1u) {
            atomicAdd(&muster.of_colony[plot_owner(plot)].sources[firstTrailingBit(rest)], 1u);
        }
    }
    set_plot(place, plot_with_sources(plot_with_passable(plot, passable), sources));

    // `odours` skips such a cell, so it is wiped here.
    if !passable && sources == 0u && before >= PASSABLE {
        for (var colony = 0u; colony < colonies; colony++) { set_odours(place, colony, Odours()); }
    }
}
