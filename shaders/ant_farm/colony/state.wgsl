// How the state of the life cycle is stored. The pipeline's `bit_fields` say what the packed words hold.

#import "../common/world.wgsl"

override life_cycle: bool;
override colonies: u32;

const MOST_COLONIES = 4u;

// What `tick_hash` is asked for.
const FOR_LIVES = 20u;
const FOR_BIRTHS = 21u;
const FOR_WORKS = 22u;
const FOR_FRUIT = 23u;
const FOR_PERILS = 24u;

// A caste's size, speed, strength and leanings are in 256ths of a worker's.
const NORMAL = 256u;

// ---- `lives`: what the life cycle adds to each slot of the pool. Zeros are a young, fed worker of colony 0 ----

const RESTING_JOB = 0u;
const FORAGER = 1u;
const DIGGER = 2u;
const NURSE = 3u;
const PORTER = 4u;
const GUARD = 5u;
const JOBS = 6u;

// The hunger that one grain stills. A worker gains `NORMAL` each tick.
const MEAL = 8000u * NORMAL;
// From here on, an ant leaves whatever it is doing to eat.
const FAMISHED = MEAL * 3u / 2u;

// What an ant has done that `life` has yet to report, a bit each.
const FED_QUEEN = NEWS_FED_QUEEN_MASK;
const LAID_EGG = NEWS_LAID_EGG_MASK;
const HARVESTED = NEWS_HARVESTED_MASK;

struct Life {
    colony: u32,
    caste: u32,
    job: u32,
    age: u32,
    hunger: u32,
    // Grains that it has swallowed and can still share.
    crop: u32,
    // The breath that it has used under water.
    submerged: u32,
    // Ticks spent with no smell of the outdoors, and outdoors with a load.
    shut_in: u32,
    laden: u32,
    // The strength of the strangers that it is among.
    foes: u32,
    // Ticks since it died, and of what. The slot is free once the body is a cell.
    dead_for: u32,
    cause: u32,
    has_shed_load: u32,
    // Copied from its caste, which saves `ants` a binding.
    speed: u32,
    strength: u32,
    // 1 while it stands still.
    still: u32,
    news: u32,
}

// `value`, from a quarter less to a quarter more as an ant's constitution has it.
fn by_constitution(ant: Ant, value: u32) -> u32 {
    return value / 4u * 3u + value / 2u / 256u * (hash(ant.personality) & 0xffu);
}

// ---- `ground`: a word for each cell, with what the colonies know of it ----

const WILD = PLOT_ZONE_WILD;
const PASSAGE = PLOT_ZONE_PASSAGE;
const CHAMBER = PLOT_ZONE_CHAMBER;
// The floors of chambers, where food and brood are kept.
const STORE = PLOT_ZONE_STORE;
const NURSERY = PLOT_ZONE_NURSERY;

const KEPT_OPEN = PLOT_KEPT_OPEN_MASK;
const PASSABLE = PLOT_PASSABLE_MASK;

fn owned_plot(zone: u32, colony: u32) -> u32 { return plot_with_owner(plot_with_zone(0u, zone), colony); }
fn is_nest_of(plot: u32, colony: u32) -> bool { return plot_zone(plot) != WILD && plot_owner(plot) == colony; }

// ---- `odours`: eight 16-bit levels for each cell and colony. Each falls by 1 with every step from its source ----

// An odour's number is that of its bit in a plot's `sources`. The heart is the queen's seat.
const HEART = countTrailingZeros(PLOT_SOURCES_HEART);
const OUTDOORS = countTrailingZeros(PLOT_SOURCES_OUTDOORS);
// Soil, rubble or water that is in the way.
const DIGGING = countTrailingZeros(PLOT_SOURCES_DIGGING);
const STORED_FOOD = countTrailingZeros(PLOT_SOURCES_STORED_FOOD);
// Free places on the floors of stores and nurseries.
const STORE_ROOM = countTrailingZeros(PLOT_SOURCES_STORE_ROOM);
const CRADLE = countTrailingZeros(PLOT_SOURCES_CRADLE);
// Larvae, and a queen who wants food.
const MOUTHS = countTrailingZeros(PLOT_SOURCES_MOUTHS);
// The dead, brood that is ready to hatch, and anything that lies in the wrong place.
const CHORES = countTrailingZeros(PLOT_SOURCES_CHORES);
const ODOURS = 8u;

// Odours 0 to 3 are the low halves of the words, and 4 to 7 the high halves. Each word is a layer of the texture.
alias Odours = vec4u;

// The level at a source, which is enough to carry across the world.
fn full_odour() -> u32 { return u32(world_extent().x + 2 * world_extent().y); }
fn level_of(levels: Odours, odour: u32) -> u32 { return (levels[odour % 4u] >> (odour / 4u * 16u)) & LOW_HALF; }

fn strongest(a: Odours, b: Odours) -> Odours {
    let low = vec4u(LOW_HALF);
    return max(a & low, b & low) | max(a & ~low, b & ~low);
}

// `scent` has a layer for each colony, one below the other.
fn layer_of(colony: u32) -> u32 { return select(0u, colony * world_width() * u32(world_extent().y), life_cycle); }

// ---- `signals`: what every ant of a colony knows. Most passes bind it as a uniform, so its size is a multiple of 16 ----

struct Signals {
    heart: vec2i,
    queen_place: vec2i,
    // The queen's slot plus 1, or 0 if there is none.
    queen: u32,
    // A bit for each odour that has a source.
    smells: u32,
    // The colony that its guards are raiding, plus 1.
    raiding: u32,
    // Grains that the queen has been fed.
    royal_crop: u32,
    // The rest are 0 or 1.
    settled: u32,
    crowded: u32,
    wants_chamber: u32,
    wants_exit: u32,
    queen_wants_food: u32,
    may_lay: u32,
    may_hatch: u32,
    // Mouths want feeding and the stores are all but empty, so any ant that has food takes it to them.
    needs_sharing: u32,
}

// ---- `nests`: each colony's counts, as `govern` leaves them ----

struct Colony {
    // Those that are alive, with the queen.
    ants: u32,
    born: u32,
    queenless_for: u32,
    // The queen's progress towards the next egg, in 65536ths.
    egg_due: u32,
    // The recent harvest, in 256ths of a grain for each 65,536 ticks.
    income: u32,
    nest: NestCount,
    // For each job, the ants that have it and the ants that it needs.
    busy: array<u32, JOBS>,
    needed: array<u32, JOBS>,
}

// What `inspect` finds, in cells.
struct NestCount {
    volume: u32,
    // Soil that is marked out and not yet dug, and how much of that can be got at.
    backlog: u32,
    faces: u32,
    stored: u32,
    brood: u32,
    // Floor for food and brood: what is open, and that with what is still to be dug.
    store_floor: u32,
    nursery_floor: u32,
    planned_store_floor: u32,
    planned_nursery_floor: u32,
    sources: array<u32, ODOURS>,
}

// ---- `muster`: what ants and cells report during a tick. `govern` and `mark_out` empty it ----

const SCOUTS = 64u;

struct ColonyMuster {
    busy: array<atomic<u32>, JOBS>,
    shut_in: atomic<u32>,
    // Slots plus 1. The highest wins.
    queen: atomic<u32>,
    heir: atomic<u32>,
    midwife: atomic<u32>,
    // Grains taken from outside the nest.
    harvested: atomic<u32>,
    // Grains given to the queen, her meals, and her eggs.
    fed: atomic<u32>,
    dined: atomic<u32>,
    laid: atomic<u32>,

    volume: atomic<u32>,
    backlog: atomic<u32>,
    faces: atomic<u32>,
    stored: atomic<u32>,
    brood: atomic<u32>,
    store_floor: atomic<u32>,
    nursery_floor: atomic<u32>,
    planned_store_floor: atomic<u32>,
    planned_nursery_floor: atomic<u32>,
    sources: array<atomic<u32>, ODOURS>,
    inspected: atomic<u32>,

    // The indices, plus 1, of cells where ants stand that could begin new work.
    scouts: array<atomic<u32>, SCOUTS>,
}

struct Muster {
    // The complement of the first dormant slot, or 0 if the pool is empty.
    free_slot: atomic<u32>,
    of_colony: array<ColonyMuster, MOST_COLONIES>,
}

// ---- `melee`: for each colony and square of cells, its ants and their strength ----

// Strength is summed in these steps, so that a crowd does not overflow it.
const STRENGTH_STEP = NORMAL / 4u;

fn melee_index(place: vec2i, colony: u32) -> u32 {
    let square = vec2u(nearest_inside(place)) / MELEE_SQUARE;
    let across = (world_width() + MELEE_SQUARE - 1u) / MELEE_SQUARE;
    return (square.y * across + square.x) * colonies + colony;
}
