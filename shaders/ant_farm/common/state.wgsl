// How the state is stored. All packing and unpacking is here; docs/ant-farm.md has the same layout as tables.

const LOW_HALF = 0xffffu;

fn halves(word: u32) -> vec2u { return vec2u(word & LOW_HALF, word >> 16u); }
fn signed_halves(word: u32) -> vec2i { return vec2i(i32(word << 16u), i32(word)) >> vec2u(16u); }
fn join_halves(pair: vec2u) -> u32 { return (pair.x & LOW_HALF) | (pair.y << 16u); }

// ---- `cells`: a word for each cell ----

const MATERIAL_BITS = 0xffu;
// The age counts to 16 over a material's lifetime.
const AGE_STEP = 0x100u;
const AGE_BITS = 0xf00u;
// A powder that has been dug, poured or has crumbled, or a solid that has broken off. Nothing holds what is loose.
const LOOSE = 0x1000u;
// The cell's word of `heat` counts. Without this it is at its material's `temperature`, so a pass that knows nothing
// of heat can write cells.
const HAS_HEAT = 0x2000u;
// Bit 14 is free, and moves with the grain.
// Packed soil is here, or once was: an open cell with this flag is a tunnel, and one without it is outdoors.
const UNDERGROUND = 0x10000u;
// The bits that move with a grain. The other one belongs to the place.
const CONTENT_BITS = ~UNDERGROUND;

fn material_of(cell: u32) -> u32 { return cell & MATERIAL_BITS; }
fn is_underground(cell: u32) -> bool { return (cell & UNDERGROUND) != 0u; }
fn with_content(cell: u32, content: u32) -> u32 { return (cell & ~CONTENT_BITS) | (content & CONTENT_BITS); }

// Bits 15 and 17 to 31 are the cell's condition. The top three say which of five it is in, and the rest hold a number.
const CONDITION_BITS = 0xfffe0000u | TUMBLING;
const CONDITION_KIND = 0xe0000000u;
const CONDITION_SHIFT = 17u;
// At rest. The number is its strain: how far it reaches out from what holds it up.
const RESTING = 0x00000000u;
// It makes copies. The number is the material that it has learnt.
const COPYING = 0x20000000u;
// The number is its velocity.
const FLYING = 0x40000000u;
// Of a flying powder: it is in an avalanche, and soon loses its sideways speed unless the slope keeps it going.
const TUMBLING = 0x8000u;
// It is exploding. The number is the radius, or 0 for an explosive that another has just set off.
const BURSTING = 0x60000000u;
// It is part of a body of liquid. The number is its pressure, and takes bit 29 too.
const WET = 0x80000000u;
// Of a wet cell: its pressure fell in the last tick.
const EBBING = 0x40000000u;

// The strain of what nothing holds up.
const UNSUPPORTED = 0xfffu;
// Pressures are in 32nds of a cell of depth, and speeds in 8ths of a cell a tick.
const PRESSURE_PER_CELL = 32;
const MOST_PRESSURE = 0x1fff;
const SPEED_PER_CELL = 8;
const TOP_SPEED = 31;

// Never stored: what a look beyond the world's edge finds.
const EDGE = COPYING;

fn is_in_condition(cell: u32, kind: u32) -> bool { return (cell & CONDITION_KIND) == kind; }
fn is_flying(cell: u32) -> bool { return is_in_condition(cell, FLYING); }
fn is_bursting(cell: u32) -> bool { return is_in_condition(cell, BURSTING); }
fn is_wet(cell: u32) -> bool { return (cell & WET) != 0u; }
fn is_ebbing(cell: u32) -> bool { return (cell & (WET | EBBING)) == (WET | EBBING); }

fn number_of(cell: u32) -> u32 { return (cell & ~CONDITION_KIND) >> CONDITION_SHIFT; }
fn strain_of(cell: u32) -> u32 { return select(0u, number_of(cell), is_in_condition(cell, RESTING)); }
fn pressure_of(cell: u32) -> i32 { return select(0, i32(cell >> CONDITION_SHIFT) & MOST_PRESSURE, is_wet(cell)); }
// Six signed bits each, x lowest.
fn velocity_of(cell: u32) -> vec2i { return vec2i(i32(cell << 9u), i32(cell << 3u)) >> vec2u(26u); }

fn in_condition(cell: u32, kind: u32, number: u32) -> u32 {
    return (cell & ~CONDITION_BITS) | kind | (number << CONDITION_SHIFT);
}

fn at_rest(cell: u32) -> u32 { return cell & ~CONDITION_BITS; }
fn with_strain(cell: u32, strain: u32) -> u32 { return in_condition(cell, RESTING, strain); }

fn with_pressure(cell: u32, pressure: i32) -> u32 {
    return in_condition(cell, WET, u32(clamp(pressure, 0, MOST_PRESSURE)));
}

fn with_velocity(cell: u32, velocity: vec2i) -> u32 {
    let bits = vec2u(clamp(velocity, vec2i(-TOP_SPEED), vec2i(TOP_SPEED))) & vec2u(0x3fu);
    return in_condition(cell, FLYING, bits.x | (bits.y << 6u));
}

// ---- `scent`: four 16-bit channels for each cell, paired so that an ant needs one word of each place it sniffs ----

alias StoredScent = vec2u;

const TO_FOOD = 0u;
const REPELLENT = 1u;
const TO_HOME = 2u;
// Not a pheromone: it falls with the distance along the tunnels from outdoors, and is stored only in them.
const FRESH_AIR = 3u;
const FULL_SCENT = 0xffffu;
// What fresh air loses from one cell to the next.
const STALE_PER_CELL = 8u;

fn unpack_scent(stored: StoredScent) -> vec4u { return vec4u(halves(stored.x), halves(stored.y)); }
fn pack_scent(scent: vec4u) -> StoredScent { return StoredScent(join_halves(scent.xy), join_halves(scent.zw)); }
fn word_of_channel(channel: u32) -> u32 { return channel >> 1u; }

// ---- `presence`: a patch for each 8 x 4 cells, with a bit for each cell that holds an ant, and the best claim ----

struct Patch { occupied: u32, claim: u32 }

const PATCH_SIZE = vec2u(8u, 4u);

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

// Positions are in 256ths of a cell.
const SUBCELL_BITS = 8u;
const SUBCELLS = 256;

// The levels of the brain, and the state of an ant that is inside something.
const FALL = 1u;
const DEPOSIT = 2u;
const NAVIGATE = 3u;
const FORAGE = 4u;
const DIG = 5u;
const WANDER = 6u;
const BURIED = 7u;

// Deeds. Working at a cell comes before taking it; taking and filling need a claim.
const IDLE = 0u;
const WORK = 1u;
const TAKE = 2u;
const FILL = 3u;

// Changes that the ledger must hear of. An ant asks for one, and waits until `merge` has made and booked it.
const NO_CHANGE = 0u;
const DELIVER_CARGO = 1u;
const LOSE_CARGO = 2u;
const PUPATE_CARGO = 3u;
const LAY_EGG = 4u;
const DIE_OF_HARM = 5u;

// Air's id, so that an ant of zeros carries nothing.
const NO_CARGO = 0u;

struct Ant {
    position: vec2i,
    heading: u32,
    // The heading, smoothed.
    facing: u32,
    // Path integration: the cells from here to where it last touched home.
    home: vec2i,
    cargo: u32,
    awake: bool,
    forager: bool,
    // It lays repellent for as long as it is lost.
    alarmed: bool,
    // The way it goes round what it walks on, outdoors. On level ground, clockwise is east.
    clockwise: bool,
    // 0 to 15: how long a digger has been near home without finding a way underground.
    shut_out: u32,
    // The level of the brain that acted last.
    level: u32,
    deed: u32,
    // The neighbour that it works at or takes.
    toward: u32,
    change: u32,
    store: u32,
    // The low bytes of the cell from which its progress is measured.
    landmark: vec2u,
    // Ticks spent near the landmark, and inside something.
    stalled: u32,
    buried: u32,
    // Ticks left of ignoring its goal, and of having no grip.
    lost: u32,
    slipping: u32,
    // A byte each for pace, restlessness, willingness to forage and looks.
    personality: u32,
}

fn bytes(word: u32) -> vec4u { return (vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu); }
fn join_bytes(four: vec4u) -> u32 { return four.x | (four.y << 8u) | (four.z << 16u) | (four.w << 24u); }

fn unpack_ant(stored: StoredAnt) -> Ant {
    let status = bytes(stored.mind.x);
    let timers = bytes(stored.mind.z);
    var ant: Ant;
    ant.position = vec2i(stored.body.xy);
    ant.heading = halves(stored.body.z).x;
    ant.facing = halves(stored.body.z).y;
    ant.home = signed_halves(stored.body.w);
    ant.cargo = status.x;
    ant.awake = (status.y & 1u) != 0u;
    ant.forager = (status.y & 2u) != 0u;
    ant.alarmed = (status.y & 4u) != 0u;
    ant.clockwise = (status.y & 8u) != 0u;
    ant.shut_out = status.y >> 4u;
    ant.level = status.z;
    ant.deed = status.w & 3u;
    ant.toward = (status.w >> 2u) & 7u;
    ant.change = status.w >> 5u;
    ant.store = halves(stored.mind.y).x;
    ant.landmark = bytes(stored.mind.y).zw;
    ant.stalled = timers.x;
    ant.buried = timers.y;
    ant.lost = timers.z;
    ant.slipping = timers.w;
    ant.personality = stored.mind.w;
    return ant;
}

fn pack_ant(ant: Ant) -> StoredAnt {
    let flags = u32(ant.awake) | (u32(ant.forager) << 1u) | (u32(ant.alarmed) << 2u) | (u32(ant.clockwise) << 3u)
        | (ant.shut_out << 4u);
    return StoredAnt(
        vec4u(vec2u(ant.position), join_halves(vec2u(ant.heading, ant.facing)), join_halves(vec2u(ant.home))),
        vec4u(
            join_bytes(vec4u(ant.cargo, flags, ant.level, ant.deed | (ant.toward << 2u) | (ant.change << 5u))),
            ant.store | join_bytes(vec4u(0u, 0u, ant.landmark)),
            join_bytes(vec4u(ant.stalled, ant.buried, ant.lost, ant.slipping)),
            ant.personality,
        ),
    );
}

fn place_of(position: vec2i) -> vec2i { return position >> vec2u(SUBCELL_BITS); }
fn middle_of(place: vec2i) -> vec2i { return place * SUBCELLS + SUBCELLS / 2; }
fn landmark_at(place: vec2i) -> vec2u { return vec2u(place) & vec2u(0xffu); }

// ---- `marks`: what each ant does to the world this tick ----

struct Mark { place: vec2i, channel: u32, level: u32, deed: u32, toward: u32, colony: u32, has_change: bool }

fn pack_mark(mark: Mark) -> vec2u {
    let rest = mark.channel | (mark.deed << 2u) | (mark.toward << 4u) | (mark.colony << 7u)
        | (u32(mark.has_change) << 9u);
    return vec2u(join_halves(vec2u(mark.place)), join_halves(vec2u(mark.level, rest)));
}

fn unpack_mark(stored: vec2u) -> Mark {
    let rest = halves(stored.y).y;
    var mark: Mark;
    mark.place = vec2i(halves(stored.x));
    mark.level = halves(stored.y).x;
    mark.channel = rest & 3u;
    mark.deed = (rest >> 2u) & 3u;
    mark.toward = (rest >> 4u) & 7u;
    mark.colony = (rest >> 7u) & 3u;
    mark.has_change = (rest >> 9u) != 0u;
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
