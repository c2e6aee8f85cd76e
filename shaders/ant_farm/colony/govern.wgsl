// Sums up the muster for each colony, and works out what follows from it: births, eggs, jobs and the need for room.
// One workgroup, with a thread for each colony.

#import "../common/ledger.wgsl"
#import "../common/newborn.wgsl"
#import "brood.wgsl"
#import "buffers.wgsl"
#import "castes.wgsl"

var<storage, read_write> ants: array<StoredAnt>;
var<uniform> stats: Stats;
var<storage, read_write> signals: array<Signals, MOST_COLONIES>;

var<private> colony: Colony;
var<private> signal: Signals;
var<workgroup> larders: array<u32, MOST_COLONIES>;

// `fraction` is in 65536ths.
fn part_of(whole: u32, fraction: u32) -> u32 { return (whole >> 8u) * (fraction >> 8u) + (((whole & 0xffu) * fraction) >> 16u); }

// ---- Counting ----

fn count_ants(id: u32) {
    colony.ants = 0u;
    for (var job = 0u; job < JOBS; job++) {
        colony.busy[job] = atomicExchange(&muster.of_colony[id].busy[job], 0u);
        colony.ants += colony.busy[job];
    }
}

fn count_nest(id: u32) {
    if atomicExchange(&muster.of_colony[id].inspected, 0u) == 0u { return; }
    colony.nest.volume = atomicExchange(&muster.of_colony[id].volume, 0u);
    colony.nest.backlog = atomicExchange(&muster.of_colony[id].backlog, 0u);
    colony.nest.faces = atomicExchange(&muster.of_colony[id].faces, 0u);
    colony.nest.stored = atomicExchange(&muster.of_colony[id].stored, 0u);
    colony.nest.brood = atomicExchange(&muster.of_colony[id].brood, 0u);
    colony.nest.store_floor = atomicExchange(&muster.of_colony[id].store_floor, 0u);
    colony.nest.nursery_floor = atomicExchange(&muster.of_colony[id].nursery_floor, 0u);
    colony.nest.planned_store_floor = atomicExchange(&muster.of_colony[id].planned_store_floor, 0u);
    colony.nest.planned_nursery_floor = atomicExchange(&muster.of_colony[id].planned_nursery_floor, 0u);
    signal.smells = 1u << OUTDOORS;
    for (var odour = 0u; odour < ODOURS; odour++) {
        colony.nest.sources[odour] = atomicExchange(&muster.of_colony[id].sources[odour], 0u);
        signal.smells |= u32(colony.nest.sources[odour] != 0u) << odour;
    }
}

// ---- The queen and her brood ----

// A colony that has had no queen for this long makes one of its workers queen.
const MOURNING_TICKS = 1500u;
// With full stores a queen lays an egg in so many ticks, and one more for each ant in so many.
const TICKS_PER_EGG = 240u;
const TICKS_PER_ANT = 40000u;
// The stores are full at this many grains for each ant.
const FULL_STORES = 2u;
// Brood that may lie round the queen when the nurseries are full.
const SPARE_BROOD = 8u;
// The grains that a queen has in her when she founds a nest.
const DOWRY = 8u;

fn find_queen(id: u32) {
    signal.queen = atomicExchange(&muster.of_colony[id].queen, 0u);
    let heir = atomicExchange(&muster.of_colony[id].heir, 0u);
    colony.queenless_for = select(0u, colony.queenless_for + 1u, signal.queen == 0u && heir != 0u);
    if colony.queenless_for >= MOURNING_TICKS {
        lives[heir - 1u].caste = CASTES_QUEEN;
        lives[heir - 1u].job = RESTING_JOB;
        lives[heir - 1u].age = 0u;
    }
    if signal.queen != 0u { signal.queen_place = place_of(unpack_ant(ants[signal.queen - 1u]).position); }
}

// From 0, while the stores are about half full or less, to `CERTAIN` when they are full. Half a grain is set aside for
// each of the brood, so that the colony does not outgrow its food before they hatch.
fn plenty() -> u32 {
    let full = max(min(FULL_STORES * colony.ants, colony.nest.store_floor * 4u / 5u), 6u);
    let low = (full - 6u) * 2u / 5u + colony.nest.brood / 2u;
    let spare = colony.nest.stored - min(low, colony.nest.stored);
    return min(spare * 256u / (full * 3u / 5u), 256u) * 256u;
}

// The grains that it takes to raise a worker: one for the egg, and one for the larva.
const COST_OF_REARING = 2u;
// A colony's income is its harvest, averaged over about so many ticks.
const MEMORY_TICKS = 4096u;
// A colony may always grow to this size, whatever its income.
const NUCLEUS = 12u;

// These two are for each worker, in 256ths, over 65,536 ticks: the young that must replace it, and the grains that it
// and they need. The colony's income is in the same unit.
fn turnover() -> u32 { return fixed(params.ageing) * NORMAL / castes[CASTES_WORKER].lifespan; }
fn upkeep() -> u32 { return fixed(params.appetite) * NORMAL / (MEAL / NORMAL) + COST_OF_REARING * turnover(); }

// Full stores do not tempt a queen to lay for many more ants than the harvest feeds. Eggs are cheap and their upkeep comes
// later, so the colony would overshoot and then starve. A young queen lays her first eggs from her own reserves.
fn urge_to_lay() -> u32 {
    if colony.born == 0u && colony.nest.brood < DOWRY { return CERTAIN; }
    let fed = colony.income / max(upkeep(), 1u);
    let is_overgrown = upkeep() != 0u && colony.ants + colony.nest.brood / 2u > fed + fed / 4u + NUCLEUS;
    return select(plenty(), 0u, is_overgrown);
}

// In 65536ths. However low the stores are, the queen lays four eggs for each five lifetimes of food that are brought in.
// Otherwise a hungry colony would raise no young, and would then die of old age all at once.
fn eggs_per_grain() -> u32 {
    let lifetimes = turnover() * 4096u / max(upkeep(), 1u) * 16u;
    return part_of(lifetimes * 4u / 5u, min(fixed(params.fertility), CERTAIN));
}

fn pace_laying(id: u32) {
    let laid = atomicExchange(&muster.of_colony[id].laid, 0u);
    let spent = laid + atomicExchange(&muster.of_colony[id].dined, 0u);
    let fed = signal.royal_crop + atomicExchange(&muster.of_colony[id].fed, 0u);
    signal.royal_crop = select(fed - min(spent, fed), DOWRY, signal.settled == 0u);
    signal.queen_wants_food = u32(signal.queen != 0u && signal.royal_crop < 3u + colony.ants / 50u);
    signal.needs_sharing = u32(colony.nest.sources[MOUTHS] != 0u && colony.nest.stored <= colony.ants / 8u);

    let harvest = min(atomicExchange(&muster.of_colony[id].harvested, 0u), 0xffu);
    colony.income += harvest * (CERTAIN * NORMAL / MEMORY_TICKS) - colony.income / MEMORY_TICKS;
    let rate = CERTAIN / TICKS_PER_EGG + min(colony.ants, 0xffffu) * CERTAIN / TICKS_PER_ANT;
    let from_stores = part_of(part_of(rate, urge_to_lay()), fixed(params.fertility));
    let progress = from_stores + harvest * eggs_per_grain();
    colony.egg_due = min(colony.egg_due - min(laid * CERTAIN, colony.egg_due) + progress, 4u * CERTAIN);

    let has_cradle = colony.nest.brood < colony.nest.nursery_floor + SPARE_BROOD;
    let has_slot = stats.active_ants + stats.brood < params.ant_budget + SPARE_BROOD;
    signal.may_lay = u32(colony.egg_due >= CERTAIN && signal.royal_crop > 0u && has_cradle && has_slot);
}

// One ant is born in a tick, so the colonies take turns to be asked first.
fn next_to_give_birth() -> u32 {
    for (var turn = 0u; turn < colonies; turn++) {
        let id = (params.tick + turn) % colonies;
        if atomicLoad(&muster.of_colony[id].midwife) != 0u { return id; }
    }
    return MOST_COLONIES;
}

// The callow that the midwife holds wakes as an ant.
fn give_birth(id: u32, midwife_slot: u32, slot: u32) {
    var midwife = unpack_ant(ants[midwife_slot]);
    book_change(midwife.cargo, MATERIALS_AIR);
    midwife.cargo = NO_CARGO;
    ants[midwife_slot] = pack_ant(midwife);

    dice = tick_hash(FOR_BIRTHS, slot);
    var young = unpack_ant(newborn(slot, place_of(midwife.position), signal.heart, 0.0));
    young.personality = hash(dice);
    ants[slot] = pack_ant(young);
    lives[slot] = new_life(id, roll_caste());
    atomicAdd(&ledger.born, 1u);
    colony.born++;
}

// ---- Room ----

// A nest is crowded while it has less floor than this, however few its ants.
const LEAST_STORE_FLOOR = 20u;
const LEAST_NURSERY_FLOOR = 8u;
// No more is marked out while this many cells, and one for each ant, wait to be dug.
const BACKLOG = 100u;

// Each generation wears some of the nest out, so a colony that has stopped growing still digs now and then.
fn room_wanted() -> u32 { return params.room_per_ant * colony.ants + params.room_per_birth * colony.born; }

fn judge_room(id: u32) {
    let nest = colony.nest;
    let lacks_stores = nest.store_floor < max(LEAST_STORE_FLOOR, colony.ants / 2u);
    let lacks_nurseries = nest.nursery_floor < max(LEAST_NURSERY_FLOOR, nest.brood);
    // A nest that is sealed has only one thing to dig.
    let is_sealed = atomicExchange(&muster.of_colony[id].shut_in, 0u) > colony.ants / 4u;
    signal.crowded = u32(colony.ants > 0u && !is_sealed && (nest.volume < room_wanted() || lacks_stores || lacks_nurseries));
    let wants_more = nest.volume + nest.backlog < room_wanted() && nest.backlog < BACKLOG + colony.ants;
    signal.wants_chamber = u32(signal.crowded != 0u && (wants_more || nest.faces + nest.sources[DIGGING] == 0u));
    signal.wants_exit = u32(is_sealed && nest.sources[DIGGING] == 0u);
}

// ---- Jobs ----

// Twice `forager_share` forage while the stores are low, and half of it when they are full.
fn foragers_needed() -> u32 {
    if colony.nest.sources[STORE_ROOM] == 0u && signal.needs_sharing == 0u { return 0u; }
    let usual = part_of(colony.ants, fixed(params.forager_share));
    let few = select(0u, 2u, params.forager_share > 0.0);
    let surplus = colony.nest.stored > (FULL_STORES + 1u) * colony.ants + 8u;
    return select(few + 2u * usual - part_of(usual * 3u / 2u, plenty()), usual / 4u, surplus);
}

// Digging eases off as the nest nears the size that its ants want.
fn diggers_needed() -> u32 {
    let work = colony.nest.sources[DIGGING];
    let most = part_of(colony.ants, CERTAIN - fixed(params.idle_share)) * 2u / 3u;
    var needed = 2u * work;
    if signal.crowded != 0u && work != 0u {
        let lacking = room_wanted() - min(colony.nest.volume, room_wanted());
        // Rubble and water are cleared in any case, and a colony that has lost its stores is in a hurry.
        let rubble = work - min(colony.nest.faces, work);
        let hurry = select(0u, colony.ants / 6u * 2u, colony.nest.store_floor < LEAST_STORE_FLOOR);
        needed = min(4u + lacking / 6u + 2u * rubble + hurry, 16u * work);
    }
    return min(needed, most + select(0u, 4u, params.idle_share < 1.0));
}

fn share_out_jobs() {
    let sources = colony.nest.sources;
    let has_food = sources[STORED_FOOD] != 0u;
    colony.needed[RESTING_JOB] = 0u;
    colony.needed[FORAGER] = foragers_needed();
    colony.needed[DIGGER] = diggers_needed();
    colony.needed[NURSE] = select(0u, 1u + colony.ants / 12u, has_food && (sources[MOUTHS] != 0u || colony.ants > 24u));
    colony.needed[PORTER] = min(sources[CHORES], 1u + colony.ants / 10u) + colony.ants / 40u;
    colony.needed[GUARD] = select(0u, colony.ants / 8u, colonies > 1u);

    // With too few ants, foraging and digging go short alike.
    let kept = colony.needed[NURSE] + colony.needed[PORTER] + colony.needed[GUARD] + 1u + colony.ants / 8u;
    let hands = max(colony.ants - min(kept, colony.ants), 1u);
    let staffed = min(hands * 256u / max(colony.needed[FORAGER] + colony.needed[DIGGER], 1u), 256u);
    colony.needed[FORAGER] = (colony.needed[FORAGER] * staffed + 255u) / 256u;
    colony.needed[DIGGER] = (colony.needed[DIGGER] * staffed + 255u) / 256u;
}

// A raid may begin once in `RAID_PERIOD` ticks, if there are guards enough and the neighbour has stores.
const RAID_PERIOD = 6000u;
const RAID_TICKS = 1500u;
const RAIDING_PARTY = 8u;

fn plan_raid(id: u32) {
    let luck = hash3(params.seed, params.tick / RAID_PERIOD, id);
    let victim = (id + 1u + (luck >> 8u) % max(colonies - 1u, 1u)) % colonies;
    let is_time = luck % 3u == 0u && params.tick % RAID_PERIOD < RAID_TICKS;
    let is_worth_it = victim != id && larders[victim] > 0u && colony.needed[GUARD] >= RAIDING_PARTY;
    signal.raiding = select(0u, victim + 1u, is_time && is_worth_it);
}

@compute @workgroup_size(MOST_COLONIES)
fn govern(@builtin(local_invocation_index) id: u32) {
    colony = nests[id];
    signal = signals[id];
    larders[id] = colony.nest.stored;
    let free_slot = atomicLoad(&muster.free_slot);
    let gives_birth = free_slot != 0u && next_to_give_birth() == id;
    storageBarrier();
    workgroupBarrier();
    if id >= colonies { return; }

    if id == 0u { atomicStore(&muster.free_slot, 0u); }
    let midwife = atomicExchange(&muster.of_colony[id].midwife, 0u);
    count_ants(id);
    count_nest(id);
    find_queen(id);
    if gives_birth { give_birth(id, midwife - 1u, ~free_slot); }
    signal.may_hatch = u32(free_slot != 0u);
    pace_laying(id);
    judge_room(id);
    share_out_jobs();
    plan_raid(id);
    nests[id] = colony;
    signals[id] = signal;
}
