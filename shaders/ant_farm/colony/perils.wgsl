// What the world does to an ant: it drowns, burns or is bitten.

#import "../common/heat.wgsl"
#import "../common/ledger.wgsl"
#import "buffers.wgsl"

var<storage> ants: array<StoredAnt>;

var<private> ant: Ant;
var<private> life: Life;

fn here() -> vec2i { return place_of(ant.position); }
fn is_at_home() -> bool { return is_nest_of(plot_at(here()), life.colony); }

const BREATH = 1024u;
// A tick under water takes this much of its `BREATH`, and a tick in the air gives as much back.
const GULP = 10u;
// An ant dies in this many ticks, on average, of a fight with its equal.
const FIGHT_TICKS = 2048u;
const HOME_ADVANTAGE = 4u;

fn breathe() {
    let in_liquid = is_liquid(grain_at(here())) || is_gap(cell_at(here()));
    let wading = has_gravity() && is_open(cell_at(here() - vec2i(0, 1)));
    life.submerged = select(max(life.submerged, GULP) - GULP, life.submerged + GULP, in_liquid && !wading);
}

// The strangers' strength is shared out among the friends in the square, so numbers tell.
fn is_killed() -> bool {
    life.foes = 0u;
    if colonies == 1u { return false; }
    for (var colony = 0u; colony < colonies; colony++) {
        if colony != life.colony { life.foes += band_strength(atomicLoad(&melee[melee_index(here(), colony)])); }
    }
    if life.foes == 0u { return false; }
    let friends = max(band_ants(atomicLoad(&melee[melee_index(here(), life.colony)])), 1u);
    let defence = friends * max(life.strength / STRENGTH_STEP, 1u) * select(1u, HOME_ADVANTAGE, is_at_home());
    return happens(fixed(params.ferocity) / FIGHT_TICKS * life.foes / defence);
}

// Above this temperature, each degree adds to the chance of dying in a tick.
const BEARABLE = FREEZING + 55 * DEGREE;
const CHANCE_PER_DEGREE = CERTAIN / 2048u;

// It feels the air that it is in, and what it stands on.
fn is_overheated() -> bool {
    var temperature = temperature_at(here());
    if is_inside(here() + vec2i(0, 1)) { temperature = max(temperature, temperature_at(here() + vec2i(0, 1))); }
    return temperature > BEARABLE && happens(u32((temperature - BEARABLE) / DEGREE) * CHANCE_PER_DEGREE);
}

fn die_of(cause: u32) {
    life.cause = cause;
    life.dead_for = 1u;
}

@compute @workgroup_size(128)
fn perils(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= arrayLength(&ants) { return; }
    ant = unpack_ant(ants[slot]);
    if !ant.awake { return; }
    life = lives[slot];
    if life.dead_for != 0u { return; }
    life.colony %= colonies;
    dice = tick_hash(FOR_PERILS, slot);
    breathe();
    if is_killed() {
        die_of(OF_FIGHTS);
    } else if is_overheated() {
        die_of(OF_HEAT);
    } else if life.submerged > by_constitution(ant, BREATH) {
        die_of(OF_DROWNING);
    }
    lives[slot] = life;
}
