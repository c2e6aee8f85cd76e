// With `life_cycle`: what an ant knows of its own condition, and the odours of its nest.

#import "../colony/needs.wgsl"
#import "senses.wgsl"

// The colony and the odour that the guide `ODOUR` stands for, and its level where the ant is.
struct Whiff { colony: u32, odour: u32, level: u32 }

var<private> whiff: Whiff;
var<private> own_slot: u32;
var<private> plot_here: u32;
var<private> odours_here: Odours;

// The neighbours count too, since a cell that has just been dug has no odours yet.
fn sniff(colony: u32) -> Odours { return strongest(odours_at(here(), colony), odours_beside(here(), colony)); }

fn own_whiff(odour: u32) -> Whiff { return Whiff(life.colony, odour, level_of(odours_here, odour)); }
fn smells(odour: u32) -> bool { return level_of(odours_here, odour) != 0u; }
fn is_near(odour: u32, steps: u32) -> bool { return level_of(odours_here, odour) + steps >= full_odour(); }
fn is_at_home() -> bool { return is_nest_of(plot_here, life.colony); }
fn is_queen() -> bool { return signals[life.colony].queen == own_slot + 1u; }

// Follows an odour towards its source. An ant that has got nowhere for a while walks on at random.
fn follow(trail: Whiff) {
    whiff = trail;
    go(select(ODOUR, NO_GUIDE, ant.lost > 0u), Lean());
}

// False if there is no such odour here.
fn seek(odour: u32) -> bool {
    if !smells(odour) { return false; }
    follow(own_whiff(odour));
    return true;
}

// The neighbours in a colony's nest that give off an odour.
fn sides_with_odour(trail: Whiff) -> u32 {
    var sides = 0u;
    for (var side = 0u; side < 8u; side++) {
        let place = here() + step_to(side);
        let plot = plot_at(place);
        if is_nest_of(plot, trail.colony) && has_odour(needs_of(cell_at(place), plot), trail.odour) { sides |= 1u << side; }
    }
    return sides & reachable_sides();
}

// Foragers are blind to the food in their own nest.
fn overlook_stores() {
    for (var rest = senses.near.food | senses.far.food; rest != 0u; rest &= rest - 1u) {
        let side = firstTrailingBit(rest);
        if is_nest_of(plot_at(here() + step_to(side)), life.colony) { senses.near.food &= ~(1u << side); }
        if is_nest_of(plot_at(here() + far_step(side)), life.colony) { senses.far.food &= ~(1u << side); }
    }
}

// An ant that is in the air does not break the surface of a liquid: it walks on that as on a floor.
fn feel_for_water() {
    if !has_gravity() || !is_open(senses.cell) { return; }
    for (var side = 0u; side < 8u; side++) {
        senses.near.firm |= u32(is_liquid(grain_at(here() + step_to(side)))) << side;
    }
}
