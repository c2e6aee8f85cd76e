// What an ant keeps track of, whichever level of its brain is in charge.

#import "../colony/buffers.wgsl"
#import "physics.wgsl"

const DEATH_CHANCE = CERTAIN / 16u;
const ALARM_TICKS = 24u;
// An ant that gets no farther than this from its landmark in this many steps is going nowhere.
const PROGRESS = 14;
const PATIENCE = 40u;
const DIGGERS_PATIENCE = 28u;
const SHIFT_TICKS = 2048u;
const WHIM_TICKS = 1024u;
const FAINT_TRAIL = 48u;

const CLEAR_TRAIL = 2048u;
const FAINT_WARNING = 512u;
// Repellent outweighs this many times as much to-food scent.
const WARINESS = 4u;

fn smells_trail() -> bool { return senses.scent[TO_FOOD] > FAINT_TRAIL + WARINESS * senses.scent[REPELLENT]; }
fn smells_warning() -> bool { return WARINESS * senses.scent[REPELLENT] > FAINT_WARNING + senses.scent[TO_FOOD]; }

// While it is alarmed, the store holds repellent.
fn raise_alarm(ticks: u32) {
    ant.alarmed = true;
    ant.store = FULL_SCENT;
    ant.lost = ticks;
}

// Something harmful nearby raises the alarm. Touching it kills, in time: the slot goes back to the pool.
fn succumb() -> bool {
    let touching = senses.near.harmful != 0u || has_tag(senses.cell, TAGS_HARMFUL);
    if touching || senses.far.harmful != 0u {
        raise_alarm(ALARM_TICKS);
    }
    if !touching || !happens(DEATH_CHANCE) { return false; }
    ant.change = DIE_OF_HARM;
    return true;
}

fn take_heart() {
    ant.landmark = landmark_at(here());
    ant.stalled = 0u;
    ant.lost = 0u;
    ant.alarmed = false;
}

// `merge` has answered last tick's claim by changing the cargo, or has not.
fn finish_deed() {
    let took = ant.deed == TAKE && ant.cargo != NO_CARGO;
    if took || (ant.deed == FILL && ant.cargo == NO_CARGO) {
        turn_round();
        take_heart();
    }
    if took && carries_food() {
        ant.store = FULL_SCENT;
        if life_cycle && !is_nest_of(plot_at(here() + step_to(ant.toward)), life.colony) { life.news |= HARVESTED; }
    }
    if ant.deed != WORK { ant.deed = IDLE; }
}

// The store runs down, so a trail is strongest near where it began.
fn keep_store() {
    ant.store -= (ant.store * fixed(params.store_drain) + CERTAIN - 1u) >> 16u;
    if (senses.near.nest & reachable_sides()) != 0u {
        ant.home = vec2i(0);
        ant.store = FULL_SCENT;
        if ant.alarmed || ant.cargo != NO_CARGO { take_heart(); }
    }
}

// The farther the colony's forager ratio is from what it needs, the likelier an idle ant is to change jobs.
fn choose_job() {
    if !has_gravity() { ant.forager = true; }
    if !has_gravity() || ant.cargo != NO_CARGO || ant.deed == WORK { return; }
    let needed = fixed(params.forager_share) / select(1u, 4u, stats.food_left == 0u);
    let shortage = i32(needed) - i32(fixed(stats.forager_ratio));
    let will = to_taste(u32(abs(shortage)) / 64u, personality_will_to_forage(ant.personality));
    // Less than half an ant too many or too few cannot be mended.
    let matters = u32(abs(shortage)) > CERTAIN / 2u / max(stats.active_ants, 1u);
    if matters && happens(select(u32(abs(shortage)) / 32u - will, will, shortage > 0)) { ant.forager = shortage > 0; }
}

// Diggers work in shifts, which start at different times for different ants.
fn is_off_duty() -> bool {
    let shift = (params.tick + ant.personality) / SHIFT_TICKS;
    return ant.deed != WORK && (hash2(ant.personality, shift) >> 16u) < fixed(params.idle_share);
}

// Corners, dead ends, mills and trails to nothing all look alike from inside: no progress. The ant then gives up its
// goal for a while, and if it was following a trail to food, marks that with repellent.
fn watch_progress() {
    if ant.deed == WORK { return; }
    if ant.lost > 0u { ant.lost--; }
    if ant.alarmed && ant.lost == 0u {
        ant.alarmed = false;
        ant.store = 0u;
    }
    let travelled = (vec2i(landmark_at(here()) - ant.landmark) << vec2u(24u)) >> vec2u(24u);
    if !is_within(travelled, PROGRESS) {
        ant.landmark = landmark_at(here());
        ant.stalled = 0u;
    }
    // Time is counted in cells that it could have walked, so a slow ant is as patient as a quick one.
    if happens(fixed(params.ant_speed)) { ant.stalled++; }
    if ant.stalled < select(PATIENCE, DIGGERS_PATIENCE, ant.level == DIG && in_tunnel()) { return; }
    ant.stalled = 0u;
    ant.clockwise = one_in(2u);
    let led_here = ant.level == FORAGE && ant.forager && ant.lost == 0u && smells_trail() && senses.scent[TO_FOOD] > CLEAR_TRAIL;
    if led_here && (senses.near.food | senses.far.food) == 0u {
        raise_alarm(128u + roll_below(128u));
    } else {
        // Mostly a short while is enough. A digger needs longer, to get well away from a face that cannot be dug.
        ant.lost = select(24u + roll_below(64u), 128u + roll_below(128u), ant.level == DIG || one_in(4u));
    }
}

// An ant comes out of a tunnel on whichever hand it was walking, and turns back at the ends of the world.
// With `life_cycle` it chooses its side first, and `leave_nest` takes it there.
fn choose_hand() {
    let along = dot(contour(), direction(ant.heading));
    if in_tunnel() && along != 0 && !life_cycle { ant.clockwise = along > 0; }
    if one_in(WHIM_TICKS) && !(life_cycle && smells_trail()) { ant.clockwise = !ant.clockwise; }
    if here().x == 0 || here().x == world_extent().x - 1 { ant.clockwise = here().x == 0; }
}
