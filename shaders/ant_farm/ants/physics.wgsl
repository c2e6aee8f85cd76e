// Gripping, walking, falling, and getting out from inside things.

#import "senses.wgsl"

const SLIP_TICKS = 6u;
const BURIED_LIMIT = 200u;

// The neighbours that it can hold on to. The world's edges are solid, but only the floor gives any grip.
fn footholds() -> u32 {
    let place = here();
    let west = select(0u, WESTERN_SIDES, place.x == 0);
    let east = select(0u, EASTERN_SIDES, place.x == world_extent().x - 1);
    let north = select(0u, UPPER_SIDES, place.y == 0);
    return senses.near.firm & (~(west | east | north) | select(0u, LOWER_SIDES, place.y == world_extent().y - 1));
}

// In a tunnel or chamber an ant can also walk on the back wall, as far as 9 cells from the other walls.
fn is_braced() -> bool { return in_tunnel() && (senses.far.firm | senses.farther | senses.farthest) != 0u; }

// An ant that hangs from a wall or a roof now and then lets go, so that it cannot be stranded there.
fn has_grip() -> bool {
    if !has_gravity() || has_side(senses.near.firm, SOUTH) {
        ant.slipping = 0u;
        return true;
    }
    if happens(fixed(params.slip_chance)) { ant.slipping = SLIP_TICKS; }
    if ant.slipping > 0u {
        ant.slipping--;
        return false;
    }
    // Once it is falling, only a touch can stop it.
    return footholds() != 0u || (ant.level != FALL && is_braced());
}

// A cell a tick, and a quarter of that through a liquid.
fn drop_down() {
    move_to(ant.position + vec2i(0, select(SUBCELLS / 4, SUBCELLS, is_gas(grain_of(senses.cell)))));
}

// The neighbours that it can step to and still have a grip.
fn walkable_sides() -> u32 {
    let safe = open_sides() & ~senses.near.harmful;
    if !has_gravity() { return safe; }
    let holds = footholds();
    let touching = beside(holds, 1u) | (beside(holds, 2u) & STRAIGHT_SIDES);
    let well_braced = (holds | senses.far.firm | senses.farther) != 0u;
    let braced = select(senses.farthest | beside(senses.farthest, 1u), ALL_SIDES, well_braced);
    return safe & (touching | (braced & senses.near.underground));
}

// The direction of the surface that it holds, going clockwise round what is under it.
fn contour() -> vec2i {
    let holds = footholds();
    let inward = vec2i(vec2u(countOneBits(holds & EASTERN_SIDES), countOneBits(holds & LOWER_SIDES)))
        - vec2i(vec2u(countOneBits(holds & WESTERN_SIDES), countOneBits(holds & UPPER_SIDES)));
    return vec2i(inward.y, -inward.x);
}

// Steps along its heading; where that leads into a wall or off it, along the wall instead.
fn walk(walkable: u32) {
    if walkable == 0u { return; }
    let own_speed = to_taste(fixed(params.ant_speed), personality_pace(ant.personality));
    var pace = i32(min(by_caste(own_speed, life.speed), CERTAIN) >> 8u);
    if life_cycle && life.submerged != 0u { pace /= 2; }
    var next = ant.position + scaled(direction(ant.heading), pace);
    let step = place_of(next) - here();
    if any(step != vec2i(0)) && !has_side(walkable, side_of_step(step)) {
        let side = side_ahead(walkable);
        ant.heading = side * EIGHTH_TURN;
        next = ant.position + scaled(direction(ant.heading), pace);
        if any(place_of(next) != here()) {
            let corner = (here() + step_to(side)) * SUBCELLS;
            next = clamp(next, corner, corner + SUBCELLS - 1);
        }
    }
    move_to(next);
}

// The body swings after the heading, which jumps about on rough ground.
fn turn_body() { ant.facing = turned(ant.facing, safe_div(turn_between(ant.facing, ant.heading), 4)); }

fn is_buried() -> bool { return is_firm(grain_of(senses.cell)) || open_sides() == 0u; }

// Pushed out into an open neighbour if there is one. If not, it burrows through powder, upwards where there is an up.
fn dig_out() {
    let way_out = turned(select(ant.heading, NORTH * EIGHTH_TURN, has_gravity()), roll_within(i32(EIGHTH_TURN) / 2));
    let exits = open_sides();
    ant.buried++;
    if exits != 0u {
        move_to(middle_of(here() + step_to(nearest_side(exits, way_out))));
    } else if ant.buried >= BURIED_LIMIT {
        return_home();
    } else if senses.near.powder != 0u {
        let next = here() + step_to(nearest_side(senses.near.powder, way_out));
        if happens(4u * materials[material_of(cell_at(next))].dig_chance) { move_to(middle_of(next)); }
    }
    ant.buried = min(ant.buried, BURIED_LIMIT);
}

// To the first of these that is open: where it last touched home, the nest's door, the top of the world, or anywhere.
fn return_home() {
    var place = here() + ant.home;
    if is_firm(grain_at(place)) { place = stats.door; }
    if is_firm(grain_at(place)) { place = vec2i(here().x, 0); }
    for (var tries = 0u; tries < 256u && is_firm(grain_at(place)); tries++) {
        place = vec2i(vec2u(roll_below(u32(world_extent().x)), roll_below(u32(world_extent().y))));
    }
    if is_firm(grain_at(place)) { return; }
    ant.position = middle_of(place);
    ant.home = vec2i(0);
    ant.buried = 0u;
}
