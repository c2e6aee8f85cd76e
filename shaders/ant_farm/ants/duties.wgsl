// With `life_cycle`: the duties that come under each level of the brain. Again the first that applies wins.

#import "habits.wgsl"
#import "nose.wgsl"
#import "spoil.wgsl"

fn deposit_duty() -> bool {
    return eat() || feed_larva() || feed_queen() || lay_egg() || help_to_hatch() || put_away() || throw_out();
}

fn navigate_duty() -> bool { return swim_for_air() || carry_food() || carry_brood() || carry_refuse(); }
fn forage_duty() -> bool { return fight() || run_errand() || raid() || patrol() || go_outdoors(); }
fn dig_duty() -> bool { return excavate(); }
fn wander_duty() -> bool { return hold_court() || go_indoors() || doze() || stroll(); }

// ---- What all of them need to know ----

// Grains that an ant can hold in its crop.
const FULL_CROP = 3u;
// It is lost for no longer than this, since odours seldom mislead.
const BRIEFLY_LOST = 24u;

fn is_hungry() -> bool {
    return life.crop == 0u && life.hunger >= select(MEAL, FAMISHED, life.job == FORAGER || is_queen());
}

fn must_share() -> bool { return signals[life.colony].needs_sharing != 0u && !is_queen(); }
fn carries_brood() -> bool { return ant.cargo != NO_CARGO && is_brood(ant.cargo); }
fn has_free_floor() -> bool { return is_free_floor(here(), senses.cell); }

fn take_stock() {
    plot_here = plot_at(here());
    odours_here = sniff(life.colony);
    overlook_stores();
    life.shut_in = select(0u, life.shut_in + 1u, in_tunnel() && !smells(OUTDOORS));
    life.laden = select(life.laden + u32(!in_tunnel()), 0u, ant.cargo == NO_CARGO);
    if signals[life.colony].settled != 0u { ant.home = signals[life.colony].heart - here(); }
    if is_near(HEART, 4u) { ant.store = FULL_SCENT; }
    if is_at_home() && ant.alarmed { take_heart(); }
    if !ant.alarmed { ant.lost = min(ant.lost, BRIEFLY_LOST); }
    // A hungry ant that smells no stores must find its own food.
    let wants_food = life.job == FORAGER || (is_hungry() && !smells(STORED_FOOD));
    ant.forager = wants_food && life.dead_for == 0u && life.shut_in <= TAMPING_TICKS;
    ant.deed = IDLE;
}

fn stand_still() {
    take_heart();
    plan.walks = false;
}

fn put_down() { ant.deed = FILL; }

// Takes what gives off an odour if that is at hand, and otherwise makes for it.
fn fetch_from(trail: Whiff) -> bool {
    if trail.level == 0u { return false; }
    if trail.level + 1u >= full_odour() {
        // Only soil that shares a side is dug, so that odours can follow.
        let sides = sides_with_odour(trail) & select(ALL_SIDES, STRAIGHT_SIDES, trail.odour == DIGGING);
        if sides != 0u && work_at(side_ahead(sides)) { return true; }
    }
    follow(trail);
    return true;
}

fn fetch(odour: u32) -> bool { return fetch_from(own_whiff(odour)); }

// ---- Under `fall` ----

// The dead drop to the floor, or float up to the air. `life` does the rest.
fn collapse() -> bool {
    if life.dead_for == 0u { return false; }
    if !has_gravity() || (is_gas(grain_of(senses.cell)) && !is_gas(grain_at(here() + vec2i(0, 1)))) {
        if ant.cargo != NO_CARGO { put_down(); }
    } else if is_gas(grain_of(senses.cell)) {
        drop_down();
    } else if !has_side(senses.near.firm, NORTH) {
        move_to(ant.position - vec2i(0, SUBCELLS / 4));
    }
    return true;
}

// ---- Under `deposit` ----

// Food goes into the crop: to still hunger, to feed others, or because the stores have no room.
fn eat() -> bool {
    if !carries_food() { return false; }
    let is_wanted = life.crop == 0u && (is_hungry() || life.job == NURSE || (must_share() && is_at_home()));
    let has_no_place = is_at_home() && !smells(STORE_ROOM) && life.crop < FULL_CROP;
    if !is_wanted && !has_no_place { return false; }
    ant.change = DELIVER_CARGO;
    life.crop++;
    return true;
}

fn feed_larva() -> bool {
    if ant.cargo != larva || life.crop == 0u { return false; }
    ant.change = PUPATE_CARGO;
    life.crop--;
    return true;
}

const FEEDING_REACH = 3;

fn feed_queen() -> bool {
    if life.crop == 0u || signals[life.colony].queen_wants_food == 0u { return false; }
    if !is_within(signals[life.colony].queen_place - here(), FEEDING_REACH) { return false; }
    life.news |= FED_QUEEN;
    life.crop--;
    turn_round();
    return true;
}

// The queen keeps within so many steps of the heart.
const COURT = 5u;

fn lay_egg() -> bool {
    if !is_queen() || ant.cargo != NO_CARGO || signals[life.colony].may_lay == 0u || !is_near(HEART, COURT) { return false; }
    ant.change = LAY_EGG;
    life.news |= LAID_EGG;
    return true;
}

// It holds the callow until `govern` has found that a slot.
fn help_to_hatch() -> bool { return ant.cargo == callow && signals[life.colony].may_hatch != 0u; }

// Food goes on the floor of a store, and brood on that of a nursery or, failing that, by the queen.
fn put_away() -> bool {
    if ant.cargo == NO_CARGO { return false; }
    var is_its_place = is_at_home() && plot_zone(plot_here) == STORE && carries_food();
    if carries_brood() {
        let has_no_cradle = !smells(CRADLE) && (is_near(HEART, COURT) || !smells(HEART));
        is_its_place = (is_at_home() && plot_zone(plot_here) == NURSERY) || has_no_cradle || is_queen();
    }
    if !is_its_place || (!has_free_floor() && !is_queen()) { return false; }
    put_down();
    return true;
}

// An ant that has been shut in for this long presses its load into the wall, so that it can dig on.
const TAMPING_TICKS = 200u;
// One that has found no place outdoors in so many searches scatters it, which happens only when a small world is full.
const MOST_SEARCHES = 4u;

// Spoil and the dead are left outdoors. Water is spread out there, and dries.
fn throw_out() -> bool {
    if ant.cargo == NO_CARGO || carries_food() || carries_brood() { return false; }
    let is_outdoors = plot_zone(plot_here) == WILD && !in_tunnel();
    let dries = is_outdoors && !is_firm(grain_of(ant.cargo));
    if (dries || life.shut_in > TAMPING_TICKS || life.laden > MOST_SEARCHES * search_ticks()) && one_in(16u) {
        ant.change = LOSE_CARGO;
        return true;
    }
    return is_outdoors && !dries && drop_spoil();
}

// ---- Under `navigate` ----

fn swim_for_air() -> bool {
    if life.submerged == 0u || is_open(senses.cell) { return false; }
    if in_tunnel() { go(FRESH_AIR, Lean(vec2i(0, -1), FIRMLY)); } else { go(NO_GUIDE, onward()); }
    return true;
}

fn carry_food() -> bool {
    if !carries_food() { return false; }
    // It will go out again on the side where it found this.
    if on_surface() && smells(STORE_ROOM) && abs(ant.home.x) > DOORSTEP { ant.clockwise = ant.home.x < 0; }
    // With the stores full it may hold this for a long time, so it leaves its job to another.
    if is_at_home() && !smells(STORE_ROOM) { life.job = RESTING_JOB; }
    if !seek(STORE_ROOM) && !go_indoors() { go(NO_GUIDE, Lean()); }
    return true;
}

fn carry_brood() -> bool {
    if !carries_brood() { return false; }
    if !seek(CRADLE) && !seek(HEART) { go(NO_GUIDE, onward()); }
    return true;
}

// It goes out on either side, and not into strangers' land.
fn carry_refuse() -> bool {
    if ant.cargo == NO_CARGO { return false; }
    if !is_near(OUTDOORS, PORCH) { ant.clockwise = one_in(2u); }
    if life.foes != 0u && on_surface() { ant.clockwise = ant.home.x > 0; }
    if !leave_nest() { go(NO_GUIDE, onward()); }
    return true;
}

// Within so many steps of the outdoors, it is in the mouth of the nest.
const PORCH = 10u;

// In the mouth it crosses to the side on which it means to go on.
fn leave_nest() -> bool {
    if !(in_tunnel() || plot_zone(plot_here) != WILD) || !seek(OUTDOORS) { return false; }
    if has_gravity() && is_near(OUTDOORS, PORCH) { plan.lean = Lean(vec2i(select(-1, 1, ant.clockwise), 0), FIRMLY); }
    return true;
}

// ---- Under `forage` ----

// It makes up its mind again after so many ticks.
const BOUT_TICKS = 32u;

// Among strangers a guard nearly always stands and bites, and others half of the time. `perils` decides who dies.
fn fight() -> bool {
    if life.foes == 0u { return false; }
    let nerve = hash2(ant.personality, params.tick / BOUT_TICKS) % 8u;
    if nerve >= select(3u, 7u, life.job == GUARD || is_at_home()) { return false; }
    ant.heading = turned(ant.heading, roll_within(i32(EIGHTH_TURN)));
    ant.deed = WORK;
    return true;
}

// The hungry go to the stores. A nurse fills her crop there and takes it to a mouth, and a porter sees to chores.
fn run_errand() -> bool {
    var odour = ODOURS;
    if is_hungry() {
        odour = STORED_FOOD;
    } else if life.job == NURSE || (must_share() && life.crop > 0u) {
        odour = select(MOUTHS, STORED_FOOD, life.crop == 0u);
    } else if life.job == PORTER {
        odour = CHORES;
    }
    return odour != ODOURS && fetch(odour);
}

fn raid() -> bool {
    if life.job != GUARD || signals[life.colony].raiding == 0u { return false; }
    let victim = signals[life.colony].raiding - 1u;
    return fetch_from(Whiff(victim, STORED_FOOD, level_of(sniff(victim), STORED_FOOD)));
}

// Guards walk up and down outside, half of the way to the next nest.
fn patrol() -> bool {
    if life.job != GUARD || ant.forager { return false; }
    if leave_nest() { return true; }
    let has_strayed = rough_length(ant.home) > world_extent().x / i32(2u * colonies);
    if has_strayed { ant.clockwise = ant.home.x > 0; }
    if !has_strayed || !seek(HEART) { go(NO_GUIDE, onward()); }
    return true;
}

// Once it is outdoors, a forager does as it does without the life cycle.
fn go_outdoors() -> bool { return ant.forager && senses.near.food == 0u && leave_nest(); }

// ---- Under `dig` ----

// A queen with so many ants leaves the first chamber to them, and is at hand to lay as soon as it is open.
const RETINUE = 8u;

// Whoever is cut off from the heart of the nest, or from the outdoors, helps to dig.
fn excavate() -> bool {
    let waits = is_queen() && stats.colony_ants[life.colony] >= RETINUE;
    let is_cut_off = (!smells(HEART) && !waits) || life.shut_in > TAMPING_TICKS;
    return (life.job == DIGGER || is_cut_off) && !(is_hungry() && ant.forager) && fetch(DIGGING);
}

// ---- Under `wander` ----

fn hold_court() -> bool {
    if !is_queen() || ant.forager { return false; }
    if !is_near(HEART, 1u) { return seek(HEART); }
    if params.tick % 512u < 8u { go(NO_GUIDE, Lean()); } else { stand_still(); }
    return true;
}

// An ant in a hollow that does not smell of its nest goes back outdoors, and tries again from there.
fn go_indoors() -> bool {
    if is_at_home() && (!has_gravity() || !is_near(OUTDOORS, PORCH)) { return false; }
    if ant.forager && ant.cargo == NO_CARGO { return false; }
    if seek(HEART) { return true; }
    if in_tunnel() { return leave_nest(); }
    head_home();
    return true;
}

const NAP_TICKS = 256u;
// Nobody dozes within so many steps of the heart, which is busy enough.
const HUBBUB = 14u;

// A number that changes from one nap to the next.
fn mood() -> u32 { return hash2(ant.personality, (params.tick + ant.personality) / NAP_TICKS); }

// It dozes in a chamber, where it has some room.
fn doze() -> bool {
    if !is_at_home() || plot_zone(plot_here) == PASSAGE || is_near(HEART, HUBBUB) || mood() % 4u == 0u { return false; }
    let has_room = crowd_at(ant.heading) + crowd_at(ant.heading + HALF_TURN) == 0;
    if life.still == 0u && !(has_room && one_in(12u)) { return false; }
    stand_still();
    return true;
}

// More often down than up, so that the deep chambers are lived in too. It keeps out of the diggers' way.
fn stroll() -> bool {
    if !is_at_home() || plot_zone(plot_here) != PASSAGE { return false; }
    if is_near(DIGGING, HUBBUB) && !is_near(OUTDOORS, 3u * PORCH) { return seek(HEART); }
    go(NO_GUIDE, Lean(direction(mood() >> 16u) + vec2i(0, select(0, UNIT / 3, has_gravity())), SLIGHTLY));
    return true;
}
