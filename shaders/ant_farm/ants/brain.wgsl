// The brain: a stack of rules, of which the first that applies wins. Each says whether it applied.
// With `life_cycle` each level has more duties, which duties.wgsl lists.

#import "duties.wgsl"
#import "habits.wgsl"
#import "physics.wgsl"
#import "spoil.wgsl"
#import "tunnelling.wgsl"

fn think() -> u32 {
    if fall() { return FALL; }
    if deposit() { return DEPOSIT; }
    if navigate() { return NAVIGATE; }
    if forage() { return FORAGE; }
    if dig() { return DIG; }
    if wander() { return WANDER; }
    return 0u;
}

// Strengths for a `Lean`.
const SLIGHTLY = 8;
const STEADILY = 20;
const FIRMLY = 32;
const HEADLONG = 96;

// Underground, a forager makes for the way out unless a trail is so strong that its food must be near.
const STRONG_TRAIL = 36000u;
// Ants that are off duty keep this many cells of tunnel between them and the outdoors.
const NEST_DEPTH = 32u;
// A digger that has given up retreats until this many ticks of being lost are left.
const RETREAT_ENDS = 112u;

// With nothing to hold on to, it drops and does not steer.
fn fall() -> bool {
    if life_cycle && collapse() { return true; }
    if has_grip() { return false; }
    ant.deed = IDLE;
    drop_down();
    return true;
}

// Food is handed over at the nest, and powder put down outdoors.
fn deposit() -> bool {
    if life_cycle { return deposit_duty(); }
    if ant.cargo == NO_CARGO { return false; }
    if carries_food() {
        if (senses.near.nest & reachable_sides()) == 0u { return false; }
        ant.change = DELIVER_CARGO;
        turn_round();
        return true;
    }
    return drop_spoil();
}

// Food goes home, by scent and the path vector. Powder goes up, towards fresh air.
fn navigate() -> bool {
    if life_cycle { return navigate_duty(); }
    if ant.cargo == NO_CARGO { return false; }
    if ant.lost > 0u { return squeeze_into_rubble(); }
    if carries_food() {
        head_home();
    } else if in_tunnel() {
        go(FRESH_AIR, Lean(vec2i(0, -1), SLIGHTLY));
    } else {
        go(NO_GUIDE, onward());
    }
    return true;
}

// An empty forager takes the food it touches, makes for food it feels, and otherwise follows its nose.
fn forage() -> bool {
    if life_cycle && forage_duty() { return true; }
    if ant.cargo != NO_CARGO || !ant.forager { return false; }
    let food = senses.near.food & reachable_sides();
    if food != 0u && work_at(side_ahead(food)) { return true; }
    ant.deed = IDLE;
    let food_ahead = senses.far.food & open_sides();
    if ant.lost > 0u {
        if !ant.alarmed { return false; }
        head_home();
    } else if food_ahead != 0u {
        go(NO_GUIDE, Lean(step_to(side_ahead(food_ahead)), HEADLONG));
    } else if in_tunnel() && !(is_deep() && smells_trail() && senses.scent[TO_FOOD] > STRONG_TRAIL) {
        let up_and_away = vec2i(clamp(-ant.home.x / 4, -SLIGHTLY, SLIGHTLY), -SLIGHTLY);
        go(FRESH_AIR, Lean(up_and_away, rough_length(up_and_away)));
    } else if smells_trail() {
        if on_surface() { go(TO_FOOD, onward()); } else { go(TO_FOOD, Lean(-ant.home, STEADILY)); }
    } else if smells_warning() && !on_surface() {
        go(TO_FOOD, Lean(ant.home, STEADILY));
    } else {
        return false;
    }
    return true;
}

// An empty digger goes underground and on to where the air is stalest, which is the end of a tunnel, and digs there.
fn dig() -> bool {
    if life_cycle { return dig_duty(); }
    if ant.cargo != NO_CARGO || ant.forager || !has_gravity() { return false; }
    if is_off_duty() && is_below(NEST_DEPTH) { return false; }
    let face = choose_face();
    if face != NO_FACE && work_at(face) { return true; }
    ant.deed = IDLE;
    if ant.lost > 0u { return leave_dead_end(); }
    if in_tunnel() { go(STALE_AIR, Lean()); } else { head_home(); }
    return true;
}

// A digger that has given up goes back the way it came, and does not stay in the others' way.
fn leave_dead_end() -> bool {
    if !is_below(NEST_DEPTH) || ant.lost < RETREAT_ENDS { return false; }
    go(FRESH_AIR, Lean());
    return true;
}

fn wander() -> bool {
    if life_cycle && wander_duty() { return true; }
    if !life_cycle && params.idle_share > 0.0 && in_tunnel() {
        go(NO_GUIDE, elbow_room());
    } else {
        go(NO_GUIDE, onward());
    }
    return true;
}

// Ants that are off duty fill a nest, so they lean away from their neighbours and spread evenly through it.
fn elbow_room() -> Lean {
    var away = vec2i(0);
    for (var side = 0u; side < 8u; side++) { away -= step_to(side) * crowd_at(side * EIGHTH_TURN); }
    return Lean(away, FIRMLY);
}

// Outdoors in the side view, the lean that keeps an ant going the same way along the ground.
fn onward() -> Lean {
    return Lean(select(-contour(), contour(), ant.clockwise), select(0, FIRMLY, on_surface()));
}

// How far to the side of home a nest's mouth may be.
const DOORSTEP = 14;

// The path vector leads where no trail does. On the surface it always leads, since the only choice is left or right.
fn head_home() {
    if !on_surface() {
        let by_scent = senses.scent[TO_HOME] > FAINT_TRAIL && rough_length(ant.home) > 3 * DOORSTEP;
        go(TO_HOME, Lean(ant.home, select(FIRMLY, STEADILY, by_scent)));
        return;
    }
    if abs(ant.home.x) > DOORSTEP { ant.clockwise = ant.home.x > 0; }
    go(TO_HOME, onward());
}

// Works at a neighbour until it comes free, which takes longer the harder it is. False if it never would.
fn work_at(side: u32) -> bool {
    let chance = materials[material_of(cell_at(here() + step_to(side)))].dig_chance;
    if chance == 0u { return false; }
    ant.toward = side;
    ant.heading = side * EIGHTH_TURN;
    ant.deed = select(WORK, TAKE, happens(by_caste(chance, life.strength)));
    return true;
}

// A loaded ant cannot dig, so when a cave-in has stopped it, it pushes in and burrows up.
fn squeeze_into_rubble() -> bool {
    let rubble = senses.near.loose & senses.near.underground & ~LOWER_SIDES;
    if !in_tunnel() || rubble == 0u || !one_in(8u) { return false; }
    move_to(middle_of(here() + step_to(side_ahead(rubble))));
    return true;
}
