// The ant that this thread moves, and what it means to do.

#import "../colony/state.wgsl"
#import "../common/cells.wgsl"
#import "../common/geometry.wgsl"

var<uniform> stats: Stats;

// What a walking ant steers by: a channel of scent, or one of these.
const STALE_AIR = 4u;
const NO_GUIDE = 5u;
const ODOUR = 6u;

// A direction, of any length, and how much the ant wants to go that way. A clear trail pulls with about 24.
struct Lean { toward: vec2i, strength: i32 }

struct Plan { walks: bool, guide: u32, lean: Lean }

var<private> ant: Ant;
var<private> plan: Plan;
// Zeros without `life_cycle`.
var<private> life: Life;

fn here() -> vec2i { return place_of(ant.position); }
fn go(guide: u32, lean: Lean) { plan = Plan(true, guide, lean); }
fn turn_round() { ant.heading = turned(ant.heading, i32(HALF_TURN)); }

// The one of `sides` that takes the least turning. Chance settles a tie, or ants would all be left-handed.
fn side_ahead(sides: u32) -> u32 { return nearest_side(sides, turned(ant.heading, roll_within(64))); }

fn carries_food() -> bool { return ant.cargo != NO_CARGO && is_edible(ant.cargo); }

// `value`, from a quarter less to a quarter more as `leaning`, a field of the ant's personality, has it.
fn to_taste(value: u32, leaning: u32) -> u32 { return value * (384u + leaning) / 512u; }

// `value`, times one of its caste's traits.
fn by_caste(value: u32, caste_trait: u32) -> u32 { return select(value, value * caste_trait / NORMAL, life_cycle); }

// The most restless eighth of the ants take no notice of repellent, so a trail that is closed is still tried.
fn is_scout() -> bool { return personality_restlessness(ant.personality) >= 224u; }

// Every move goes through here, so the path vector stays true.
fn move_to(position: vec2i) {
    ant.home -= place_of(position) - here();
    ant.position = position;
}
