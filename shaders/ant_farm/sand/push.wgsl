// Belts, fans and wind: what sets a grain flying from outside.

#import "block.wgsl"

// The wind takes up whatever is no denser than this at once, and the rest less often.
const LIGHT_AS_CHAFF = 512u;

fn is_wind(cell: u32) -> bool { return is_flying(cell) & is_gas(grain_of(cell)); }

// A material with `push` gives that velocity to the grains that touch it, and to the gas that it faces.
// Gas that flies is a wind, which passes its own velocity on to anything but air.
fn push_neighbor(own: u32, other: u32) {
    let pusher = cell_in(own);
    let cell = cell_in(other);
    let grain = grain_of(cell);
    if is_fixed(grain) || is_gap(cell) || is_bursting(cell) { return; }
    if has_trait(pusher, PUSHES) {
        let faces = dot(push_of(pusher), place_in_block(other) - place_in_block(own)) > 0;
        if faces || !is_gas(grain) { set_cell(other, with_velocity(cell, push_of(pusher))); }
    } else if is_wind(pusher) && material_of(cell) != MATERIALS_AIR && !is_wind(cell) {
        let chance = CERTAIN * LIGHT_AS_CHAFF / max(density_of(grain), LIGHT_AS_CHAFF);
        if takes_chance(chance) { set_cell(other, with_velocity(cell, velocity_of(pusher))); }
    }
}

// What lies on a grain that is being carried or lifted goes with it, a little slower. So a belt moves a whole heap.
fn carry_load(upper: u32, lower: u32) {
    let load = cell_in(upper);
    let carrier = cell_in(lower);
    let velocity = velocity_of(carrier);
    let is_carried = is_flying(carrier) && (carrier & TUMBLING) == 0u && velocity.y <= 0 && !is_wind(carrier);
    let is_free = !is_fixed(grain_of(load)) && !is_gas(grain_of(load)) && !is_flying(load) && !is_bursting(load);
    let passed_on = velocity - sign(velocity);
    if is_carried && is_free && any(passed_on != vec2i(0)) { set_cell(upper, with_velocity(load, passed_on)); }
}

fn push_and_blow() {
    let any_flies = any((block.cells & vec4u(CONDITION_KIND)) == vec4u(FLYING));
    if !any_flies && (block.traits & PUSHES) == 0u { return; }
    for (var turn = 0u; turn < 8u; turn++) {
        let own = ordered_pair(turn).x;
        let other = ordered_pair(turn).y;
        push_neighbor(own, other);
        if has_gravity() && own == other + 2u { carry_load(other, own); }
    }
}
