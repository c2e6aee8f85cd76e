// Where to put spoil down. It goes only where the ground is whole and gentle on both sides, so that it stays put and
// rolls into no hole. `merge` tamps down what has cohesion.

#import "../colony/brood.wgsl"
#import "senses.wgsl"

override fruit_plant: u32;

const DROP_CHANCE = CERTAIN / 8u;
const LEVEL_SIDES = 0x11u;
// How far to each side an ant looks. A loose grain slides to a hole from 8 cells away.
const APRON = 4;
const APRON_FOR_LOOSE = 11;
// Spoil is kept this far from the top of the world, so that ants can pass over it.
const HEADROOM = 4;
const LONGEST_SEARCH = 400u;

// With `life_cycle`, an ant settles for a steeper place each time that it has looked for this long. In a small world
// it has soon seen all that there is.
fn search_ticks() -> u32 { return min(world_width(), LONGEST_SEARCH); }

// What `steepest_rise` would be at the bottom of the world, if it had no limit.
const STEEPNESS = 22;
const STEEPNESS_WITH_LIFE_CYCLE = 10;

// The cells that a mound may rise in four. It is less the higher it gets, which rounds the mound off, and differs a
// little along the way. A living colony digs more, and spreads that wider for as long as there is room.
fn steepest_rise() -> i32 {
    let rise = here().y * UNIT / world_extent().y * select(STEEPNESS, STEEPNESS_WITH_LIFE_CYCLE, life_cycle);
    let unevenness = i32(hash2(params.seed, u32(here().x) / 8u) % u32(UNIT));
    return min(clamp((rise + unevenness) / UNIT, 1, select(4, 3, life_cycle)) + i32(life.laden / search_ticks()), 4);
}

// A plant needs room to bear, and foragers a way in beside it.
fn is_under_plant() -> bool {
    var found = false;
    for (var up = 0; up <= 10; up += 2) {
        for (var across = -3; across <= 3; across += 3) {
            found |= material_of(cell_at(here() + vec2i(across, -up))) == fruit_plant;
        }
    }
    return found;
}

// Food does not count while there is other room, so it is not buried, and leaves no pit when it is taken.
fn is_ground(place: vec2i) -> bool {
    let cell = cell_at(place);
    return is_firm(grain_of(cell)) && (!is_edible(cell) || life.laden > 2u * search_ticks());
}

// Where there is no level ground, the dead are laid anywhere that is this far to the side of home.
const MIDDEN_DISTANCE = 2 * APRON_FOR_LOOSE;

fn is_at_the_midden() -> bool {
    return life_cycle && ant.cargo == remains && life.laden > search_ticks() && abs(ant.home.x) > MIDDEN_DISTANCE;
}

fn is_place_for_spoil() -> bool {
    if !has_gravity() || is_at_the_midden() { return true; }
    if here().y < HEADROOM || (life_cycle && is_under_plant()) { return false; }
    let is_tamped = is_packed(grain_of(ant.cargo));
    let apron = select(APRON_FOR_LOOSE, APRON, is_tamped);
    let rise = select(2, steepest_rise(), is_tamped || life.laden > search_ticks());
    for (var across = -apron; across <= apron; across++) {
        if !is_ground(here() + vec2i(across, max((abs(across) * rise + 3) / 4, 1))) { return false; }
    }
    return true;
}

fn drop_spoil() -> bool {
    if in_tunnel() || material_of(senses.cell) != MATERIALS_AIR { return false; }
    // Hollows and steps are filled first, which keeps the mound smooth.
    let is_by_a_step = has_gravity() && (senses.near.firm & LEVEL_SIDES) != 0u;
    if !(is_by_a_step || happens(DROP_CHANCE)) || !is_place_for_spoil() { return false; }
    ant.deed = FILL;
    return true;
}
