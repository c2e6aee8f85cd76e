// What happens to an ant whatever it does: it ages, hungers, changes jobs and dies. It also reports to the muster.

#import "../common/ledger.wgsl"
#import "brood.wgsl"
#import "buffers.wgsl"
#import "castes.wgsl"
#import "signals.wgsl"

var<storage, read_write> ants: array<StoredAnt>;

var<private> ant: Ant;
var<private> life: Life;

fn here() -> vec2i { return place_of(ant.position); }
fn is_at_home() -> bool { return is_nest_of(plot_at(here()), life.colony); }

// ---- The body ----

const STARVED = MEAL * 9u / 4u;

fn grow_older() {
    life.age += (fixed(params.ageing) + roll()) >> 16u;
    life.hunger += (castes[life.caste].size * (fixed(params.appetite) >> 8u)) >> 8u;
}

// It lives on what it has swallowed before it looks for more, but goes hungry for as long as it can if that is to be
// shared. The queen lives on what she has been fed.
fn digest(slot: u32) {
    if life.hunger < MEAL { return; }
    if life.crop > 0u {
        if signals[life.colony].needs_sharing != 0u && life.hunger < FAMISHED { return; }
        life.crop--;
        life.hunger -= MEAL;
    } else if signals[life.colony].queen == slot + 1u && signals[life.colony].royal_crop >= 2u {
        atomicAdd(&muster.of_colony[life.colony].dined, 1u);
        life.hunger -= MEAL;
    }
}

const ALIVE = 0xffu;

fn cause_of_death() -> u32 {
    if life.hunger > by_constitution(ant, STARVED) { return OF_HUNGER; }
    if life.age > by_constitution(ant, castes[life.caste].lifespan) { return OF_AGE; }
    return ALIVE;
}

// The dead lie on their backs for a while. One that finds nowhere to lie is lost.
const LYING_IN_STATE = 90u;
const LONGEST_DEATH = 600u;

// It puts its load down, then takes its own remains as a load and puts those down. Then its slot is free.
fn pass_away() {
    life.dead_for++;
    if life.dead_for >= LONGEST_DEATH || (ant.cargo == NO_CARGO && life.has_shed_load != 0u) {
        book_change(ant.cargo, MATERIALS_AIR);
        atomicAdd(&ledger.died[life.cause], 1u);
        ant = Ant();
        life = Life();
    } else if ant.cargo == NO_CARGO && life.dead_for >= LYING_IN_STATE {
        book_change(MATERIALS_AIR, remains);
        ant.cargo = remains;
        life.has_shed_load = 1u;
    }
}

// ---- Jobs ----

// An ant thinks about its job once in so many ticks, and leaves one that still needs it on one such tick in `LOYALTY`.
const JOB_TICKS = 32u;
const LOYALTY = 24u;

fn will_for(job: u32) -> u32 {
    switch job {
        case FORAGER: { return castes[life.caste].forages; }
        case DIGGER: { return castes[life.caste].digs; }
        case GUARD: { return castes[life.caste].fights; }
        default: { return castes[life.caste].nurses; }
    }
}

fn share_of(part: u32, whole: u32) -> u32 { return min(min(part, 0xffffu) * CERTAIN / max(whole, 1u), CERTAIN); }

// Ants leave a job that has too many, and those at rest take up one that has too few, each by its caste's leanings.
fn choose_job() {
    if ant.cargo != NO_CARGO || !one_in(JOB_TICKS) { return; }
    let colony = life.colony;
    if life.job != RESTING_JOB {
        let busy = nests[colony].busy[life.job];
        let surplus = share_of(busy - min(nests[colony].needed[life.job], busy), busy);
        let boredom = select(0u, CERTAIN / LOYALTY, is_at_home());
        if happens((surplus / 2u + boredom) * NORMAL / max(will_for(life.job), NORMAL / 8u)) { life.job = RESTING_JOB; }
        return;
    }
    let job = FORAGER + roll_below(JOBS - FORAGER);
    let needed = nests[colony].needed[job];
    let vacancies = needed - min(nests[colony].busy[job], needed);
    if happens(share_of(vacancies, nests[colony].busy[RESTING_JOB]) * will_for(job) / NORMAL) { life.job = job; }
}

// ---- The muster ----

// An ant that has not smelt the outdoors for this long calls for a new way out.
const SEALED_TICKS = 600u;

fn report_news() {
    if (life.news & FED_QUEEN) != 0u { atomicAdd(&muster.of_colony[life.colony].fed, 1u); }
    if (life.news & LAID_EGG) != 0u { atomicAdd(&muster.of_colony[life.colony].laid, 1u); }
    if (life.news & HARVESTED) != 0u { atomicAdd(&muster.of_colony[life.colony].harvested, 1u); }
    life.news = 0u;
}

fn report(slot: u32) {
    let colony = life.colony;
    atomicAdd(&muster.of_colony[colony].busy[life.job], 1u);
    let is_sealed_in = life.shut_in >= SEALED_TICKS;
    // The queen counts for the whole colony.
    let voice = select(1u, nests[colony].ants, life.caste == CASTES_QUEEN);
    if is_sealed_in { atomicAdd(&muster.of_colony[colony].shut_in, voice); }
    if life.caste == CASTES_QUEEN { atomicMax(&muster.of_colony[colony].queen, slot + 1u); }
    if signals[colony].queen == 0u { atomicMax(&muster.of_colony[colony].heir, slot + 1u); }
    if ant.cargo == callow { atomicMax(&muster.of_colony[colony].midwife, slot + 1u); }

    let has_work = select(signals[colony].wants_chamber != 0u, is_sealed_in, signals[colony].wants_exit != 0u) && is_at_home();
    if (has_work || signals[colony].settled == 0u) && one_in(4u) {
        atomicMax(&muster.of_colony[colony].scouts[roll_below(SCOUTS)], index_of(nearest_inside(here())) + 1u);
    }
}

fn live(slot: u32) {
    life.speed = castes[life.caste].speed;
    life.strength = castes[life.caste].strength;
    grow_older();
    digest(slot);
    let cause = cause_of_death();
    if cause != ALIVE {
        life.cause = cause;
        life.dead_for = 1u;
        return;
    }
    choose_job();
    report(slot);
}

@compute @workgroup_size(128)
fn tend_life(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= arrayLength(&ants) { return; }
    ant = unpack_ant(ants[slot]);
    if !ant.awake {
        if atomicLoad(&muster.free_slot) < ~slot { atomicMax(&muster.free_slot, ~slot); }
        return;
    }
    life = lives[slot];
    dice = tick_hash(FOR_LIVES, slot);
    life.colony %= colonies;
    report_news();
    if life.dead_for == 0u { live(slot); } else { pass_away(); }
    ants[slot] = pack_ant(ant);
    lives[slot] = life;
}
