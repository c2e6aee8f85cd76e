// How the state is stored. The pipeline's `bit_fields` say where each field lies, and give the functions and constants
// that start with a word's name, such as `cell_material` and `CELL_LOOSE_MASK`.

#import "passgraph/pipeline.wgsl"
#import "sizes.wgsl"

const LOW_HALF = 0xffffu;

fn halves(word: u32) -> vec2u { return vec2u(word & LOW_HALF, word >> 16u); }
fn join_halves(pair: vec2u) -> u32 { return (pair.x & LOW_HALF) | (pair.y << 16u); }

// ---- `cells`: a word for each cell ----

const MATERIAL_BITS = CELL_MATERIAL_MASK;
const AGE_BITS = CELL_AGE_MASK;
const AGE_STEP = 1u << CELL_AGE_SHIFT;
const LOOSE = CELL_LOOSE_MASK;
const HAS_HEAT = CELL_HAS_HEAT_MASK;
const UNDERGROUND = CELL_UNDERGROUND_MASK;
// The bits that move with a grain. The other one belongs to the place.
const CONTENT_BITS = ~UNDERGROUND;

fn material_of(cell: u32) -> u32 { return cell_material(cell); }
fn is_underground(cell: u32) -> bool { return cell_underground(cell); }
fn with_content(cell: u32, content: u32) -> u32 { return (cell & ~CONTENT_BITS) | (content & CONTENT_BITS); }

// A cell is in one of five conditions, each of which has a number of its own in the same bits.
const RESTING = CELL_CONDITION_RESTING << CELL_CONDITION_SHIFT;
const COPYING = CELL_CONDITION_COPYING << CELL_CONDITION_SHIFT;
const FLYING = CELL_CONDITION_FLYING << CELL_CONDITION_SHIFT;
const BURSTING = CELL_CONDITION_BURSTING << CELL_CONDITION_SHIFT;
const WET = CELL_WET_MASK;
const TUMBLING = CELL_TUMBLING_MASK;
const EBBING = CELL_EBBING_MASK;
// The bits that say which condition it is, and all that go with a condition.
const CONDITION_KIND = CELL_CONDITION_MASK | WET;
const CONDITION_BITS = CONDITION_KIND | CELL_STRAIN_MASK | TUMBLING;

// The strain of what nothing holds up.
const UNSUPPORTED = CELL_STRAIN_MASK >> CELL_STRAIN_SHIFT;
// Pressures are in 32nds of a cell of depth, and speeds in 8ths of a cell a tick.
const PRESSURE_PER_CELL = 32;
const MOST_PRESSURE = i32(CELL_PRESSURE_MASK >> CELL_PRESSURE_SHIFT);
const SPEED_PER_CELL = 8;
const TOP_SPEED = 31;

// Never stored: what a look beyond the world's edge finds.
const EDGE = COPYING;

fn is_in_condition(cell: u32, kind: u32) -> bool { return (cell & CONDITION_KIND) == kind; }
fn is_flying(cell: u32) -> bool { return is_in_condition(cell, FLYING); }
fn is_bursting(cell: u32) -> bool { return is_in_condition(cell, BURSTING); }
fn is_wet(cell: u32) -> bool { return cell_wet(cell); }
fn is_ebbing(cell: u32) -> bool { return (cell & (WET | EBBING)) == (WET | EBBING); }

fn strain_of(cell: u32) -> u32 { return select(0u, cell_strain(cell), is_in_condition(cell, RESTING)); }
fn pressure_of(cell: u32) -> i32 { return select(0, i32(cell_pressure(cell)), is_wet(cell)); }
fn velocity_of(cell: u32) -> vec2i { return vec2i(cell_velocity_x(cell), cell_velocity_y(cell)); }

fn at_rest(cell: u32) -> u32 { return cell & ~CONDITION_BITS; }
fn with_strain(cell: u32, strain: u32) -> u32 { return cell_with_strain(at_rest(cell), strain); }
fn having_learnt(cell: u32, material: u32) -> u32 { return cell_with_learnt(at_rest(cell) | COPYING, material); }
fn with_burst(cell: u32, radius: u32) -> u32 { return cell_with_radius(at_rest(cell) | BURSTING, radius); }

fn with_pressure(cell: u32, pressure: i32) -> u32 {
    return cell_with_pressure(at_rest(cell) | WET, u32(clamp(pressure, 0, MOST_PRESSURE)));
}

fn with_velocity(cell: u32, velocity: vec2i) -> u32 {
    let limited = clamp(velocity, vec2i(-TOP_SPEED), vec2i(TOP_SPEED));
    return cell_with_velocity_y(cell_with_velocity_x(at_rest(cell) | FLYING, limited.x), limited.y);
}

// ---- `scent`: four 16-bit channels for each cell, paired so that an ant needs one word of each place it sniffs ----

alias StoredScent = vec2u;

const TO_FOOD = MARK_CHANNEL_TO_FOOD;
const REPELLENT = MARK_CHANNEL_REPELLENT;
const TO_HOME = MARK_CHANNEL_TO_HOME;
const FRESH_AIR = MARK_CHANNEL_FRESH_AIR;
const FULL_SCENT = 0xffffu;
// What fresh air loses from one cell to the next.
const STALE_PER_CELL = 8u;

fn unpack_scent(stored: StoredScent) -> vec4u {
    let outward = vec2u(outward_to_food(stored.x), outward_repellent(stored.x));
    return vec4u(outward, inward_to_home(stored.y), inward_fresh_air(stored.y));
}

fn pack_scent(scent: vec4u) -> StoredScent {
    return StoredScent(outward_pack(scent[TO_FOOD], scent[REPELLENT]), inward_pack(scent[TO_HOME], scent[FRESH_AIR]));
}

fn word_of_channel(channel: u32) -> u32 { return channel >> 1u; }

// ---- `presence`: an element for each patch, with a bit for each cell that holds an ant, and the best claim ----

struct Patch { occupied: u32, claim: u32 }

fn patch_index(place: vec2i, world_width: u32) -> u32 {
    let at = vec2u(place) / PATCH_SIZE;
    return at.y * ((world_width + PATCH_SIZE.x - 1u) / PATCH_SIZE.x) + at.x;
}

fn patch_bit(place: vec2i) -> u32 {
    let within = vec2u(place) % PATCH_SIZE;
    return 1u << (within.y * PATCH_SIZE.x + within.x);
}

// ---- `ants`: 32 bytes for each slot of the pool ----

struct StoredAnt { body: vec4u, mind: vec4u }

// Positions are in parts of a cell, of which there are so many along its side.
const SUBCELLS = i32(1u << COORDINATE_CELL_SHIFT);

// The levels of the brain, and the state of an ant that is inside something.
const FALL = STATUS_LEVEL_FALL;
const DEPOSIT = STATUS_LEVEL_DEPOSIT;
const NAVIGATE = STATUS_LEVEL_NAVIGATE;
const FORAGE = STATUS_LEVEL_FORAGE;
const DIG = STATUS_LEVEL_DIG;
const WANDER = STATUS_LEVEL_WANDER;
const BURIED = STATUS_LEVEL_BURIED;

// Deeds. Working at a cell comes before taking it; taking and filling need a claim.
const IDLE = STATUS_DEED_IDLE;
const WORK = STATUS_DEED_WORK;
const TAKE = STATUS_DEED_TAKE;
const FILL = STATUS_DEED_FILL;

// Changes that the ledger must hear of. An ant asks for one, and waits until `merge` has made and booked it.
const NO_CHANGE = STATUS_CHANGE_NOTHING;
const DELIVER_CARGO = STATUS_CHANGE_DELIVER_CARGO;
const LOSE_CARGO = STATUS_CHANGE_LOSE_CARGO;
const PUPATE_CARGO = STATUS_CHANGE_PUPATE_CARGO;
const LAY_EGG = STATUS_CHANGE_LAY_EGG;
const DIE_OF_HARM = STATUS_CHANGE_DIE_OF_HARM;

// Air's id, so that an ant of zeros carries nothing.
const NO_CARGO = 0u;

// An ant, unpacked. The pipeline's `bit_fields` say what each field means.
struct Ant {
    position: vec2i,
    heading: u32,
    facing: u32,
    home: vec2i,
    cargo: u32,
    awake: bool,
    forager: bool,
    alarmed: bool,
    clockwise: bool,
    shut_out: u32,
    level: u32,
    deed: u32,
    toward: u32,
    change: u32,
    store: u32,
    landmark: vec2u,
    stalled: u32,
    buried: u32,
    lost: u32,
    slipping: u32,
    personality: u32,
}

fn bytes(word: u32) -> vec4u { return (vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu); }

fn unpack_ant(stored: StoredAnt) -> Ant {
    let status = stored.mind.x;
    let memory = stored.mind.y;
    let timers = stored.mind.z;
    var ant: Ant;
    ant.position = vec2i(stored.body.xy);
    ant.heading = angles_heading(stored.body.z);
    ant.facing = angles_facing(stored.body.z);
    ant.home = vec2i(homeward_x(stored.body.w), homeward_y(stored.body.w));
    ant.cargo = status_cargo(status);
    ant.awake = status_awake(status);
    ant.forager = status_forager(status);
    ant.alarmed = status_alarmed(status);
    ant.clockwise = status_clockwise(status);
    ant.shut_out = status_shut_out(status);
    ant.level = status_level(status);
    ant.deed = status_deed(status);
    ant.toward = status_toward(status);
    ant.change = status_change(status);
    ant.store = memory_store(memory);
    ant.landmark = vec2u(memory_landmark_x(memory), memory_landmark_y(memory));
    ant.stalled = timers_stalled(timers);
    ant.buried = timers_buried(timers);
    ant.lost = timers_lost(timers);
    ant.slipping = timers_slipping(timers);
    ant.personality = stored.mind.w;
    return ant;
}

fn pack_ant(ant: Ant) -> StoredAnt {
    let body = vec4u(vec2u(ant.position), angles_pack(ant.heading, ant.facing), homeward_pack(ant.home.x, ant.home.y));
    let status = status_pack(
        ant.cargo, ant.awake, ant.forager, ant.alarmed, ant.clockwise,
        ant.shut_out, ant.level, ant.deed, ant.toward, ant.change,
    );
    let memory = memory_pack(ant.store, ant.landmark.x, ant.landmark.y);
    let timers = timers_pack(ant.stalled, ant.buried, ant.lost, ant.slipping);
    return StoredAnt(body, vec4u(status, memory, timers, ant.personality));
}

fn place_of(position: vec2i) -> vec2i { return position >> vec2u(COORDINATE_CELL_SHIFT); }
fn middle_of(place: vec2i) -> vec2i { return place * SUBCELLS + SUBCELLS / 2; }
fn landmark_at(place: vec2i) -> vec2u { return vec2u(place) & vec2u(0xffu); }

// ---- `marks`: what each ant does to the world this tick ----

struct Mark { place: vec2i, channel: u32, level: u32, deed: u32, toward: u32, colony: u32, has_change: bool }

fn pack_mark(mark: Mark) -> vec2u {
    let rest = mark_pack(mark.level, mark.channel, mark.deed, mark.toward, mark.colony, mark.has_change);
    return vec2u(site_pack(u32(mark.place.x), u32(mark.place.y)), rest);
}

fn unpack_mark(stored: vec2u) -> Mark {
    var mark: Mark;
    mark.place = vec2i(vec2u(site_x(stored.x), site_y(stored.x)));
    mark.level = mark_level(stored.y);
    mark.channel = mark_channel(stored.y);
    mark.deed = mark_deed(stored.y);
    mark.toward = mark_toward(stored.y);
    mark.colony = mark_colony(stored.y);
    mark.has_change = mark_has_change(stored.y);
    return mark;
}

// ---- `stats` ----

struct Stats {
    active_ants: u32,
    budget: u32,
    foragers: u32,
    forager_ratio: f32,
    delivered: u32,
    dug: u32,
    food_left: u32,
    food_carried: u32,
    food_total: u32,
    food_booked: u32,
    powder_carried: u32,
    powder_total: u32,
    powder_booked: u32,
    // Materials whose count differs from the ledger's.
    unbalanced: u32,
    // The first open cell on top of a nest; -1 if there is none.
    door: vec2i,

    // These stay 0 without `life_cycle`.
    born: u32,
    died: u32,
    brood: u32,
    stored: u32,
    grown: u32,
    // The ants that there should be, by the ledger.
    ants_booked: u32,
    colony_ants: vec4u,
}
