// Turns a plan into a heading. Each way that the ant could go gets a score, and it turns towards the best.

#import "nose.wgsl"
#import "physics.wgsl"

// The pull of going straight on, and the most that chance and scent can add, in the units of `Lean.strength`.
const MOMENTUM = 18;
const WHIM = 8;
const STRONGEST_PULL = 32;
const DREAD = 128;
const OUT_OF_THE_QUESTION = -0x100000;
// Scent that is much fainter than this goes unnoticed.
const FAINT_SCENT = 64u;
const FAINT_REPELLENT = 1024u;
const SHARP_TURN = 20000;

const PULL_PER_DOUBLING = 40u;

// An ant notices ratios, so it follows a faint trail as surely as a strong one.
fn loudness(level: u32) -> i32 {
    let doublings = firstLeadingBit(level);
    return i32(doublings * PULL_PER_DOUBLING + ((level * PULL_PER_DOUBLING) >> doublings));
}

// How much the ant likes a place, from the word of scent that holds its guide.
fn appeal(pair: vec2u, underground: bool) -> i32 {
    let wary = (plan.guide == TO_FOOD) & !is_scout();
    let trail = loudness(pair.x + FAINT_SCENT) - select(0, loudness(pair.y + FAINT_REPELLENT), wary);
    let freshness = i32(select(FULL_SCENT, pair.y, underground));
    let air = freshness * (i32(plan.guide == FRESH_AIR) - i32(plan.guide == STALE_AIR));
    return select(air, trail, (plan.guide == TO_FOOD) | (plan.guide == TO_HOME));
}

fn dreaded_sides() -> u32 {
    let harmful = senses.near.harmful | senses.far.harmful;
    return harmful | beside(harmful, 1u) | beside(senses.near.harmful, 2u);
}

// What the scores of all sides have in common.
struct Choice { sides: u32, distant: u32, underground: u32, appeal_here: i32, lean: vec2i }

// The score, with the side in its lowest three bits so that the highest one names the best side.
fn score(choice: Choice, side: u32) -> i32 {
    let smell = scent_at(here() + select(step_to(side), far_step(side), has_side(choice.distant, side)));
    let pair = halves(select(smell.y, smell.x, plan.guide == TO_FOOD));
    let gain = appeal(pair, has_side(choice.underground, side)) - choice.appeal_here;
    // To-home scent is laid by every ant that searches, so it is trusted less.
    let limit = select(STRONGEST_PULL, STRONGEST_PULL / 2, plan.guide == TO_HOME);
    let total = UNIT * (clamp(gain, -limit, limit) - select(0, DREAD, has_side(dreaded_sides(), side)))
        + dot(choice.lean, direction(side * EIGHTH_TURN))
        + roll_within(UNIT * WHIM);
    return select(OUT_OF_THE_QUESTION, total, has_side(choice.sides, side)) * 8 + i32(side);
}

fn best_side(sides: u32, lean: vec2i) -> u32 {
    // It sniffs at arm's length where it can. On the surface, the trail is only where it can walk.
    let distant = select(~senses.far.firm, 0u, on_surface());
    let choice = Choice(
        sides,
        distant,
        (senses.far.underground & distant) | (senses.near.underground & ~distant),
        appeal(select(senses.scent.zw, senses.scent.xy, plan.guide == TO_FOOD), is_underground(senses.cell)),
        lean + scaled(direction(ant.heading), MOMENTUM),
    );
    let straight = max(max(score(choice, 0u), score(choice, 2u)), max(score(choice, 4u), score(choice, 6u)));
    let diagonal = max(max(score(choice, 1u), score(choice, 3u)), max(score(choice, 5u), score(choice, 7u)));
    return u32(max(straight, diagonal)) % 8u;
}

// The pull of each step nearer to an odour's source.
const PULL_PER_STEP = 26;

fn best_side_by_odour(sides: u32, lean: vec2i) -> u32 {
    let level_here = i32(whiff.level) - 1;
    let pull = lean + scaled(direction(ant.heading), MOMENTUM);
    var best = OUT_OF_THE_QUESTION * 8;
    for (var side = 0u; side < 8u; side++) {
        let gain = i32(odour_at(here() + step_to(side), whiff.colony, whiff.odour)) - level_here;
        let total = UNIT * clamp(gain * PULL_PER_STEP, -STRONGEST_PULL, STRONGEST_PULL)
            + dot(pull, direction(side * EIGHTH_TURN))
            + roll_within(UNIT * WHIM);
        if has_side(sides, side) { best = max(best, total * 8 + i32(side)); }
    }
    return u32(best) % 8u;
}

fn side_to_take(sides: u32, lean: vec2i) -> u32 {
    if life_cycle && plan.guide == ODOUR { return best_side_by_odour(sides, lean); }
    return best_side(sides, lean);
}

fn turn_from_crowd() -> i32 {
    let excess = crowd_at(ant.heading - EIGHTH_TURN) - crowd_at(ant.heading + EIGHTH_TURN);
    return excess * i32(fixed(params.crowd_avoidance) / 4u);
}

fn steer(sides: u32) {
    let restlessness = to_taste(fixed(params.restlessness), personality_restlessness(ant.personality));
    var turn = roll_within(i32(restlessness / 8u)) + turn_from_crowd();
    let lean = with_length(plan.lean.toward, plan.lean.strength);
    let has_aim = plan.guide != NO_GUIDE || any(lean != vec2i(0)) || dreaded_sides() != 0u;
    if has_aim && sides != 0u {
        let wanted = turn_between(ant.heading, side_to_take(sides, lean) * EIGHTH_TURN);
        // Turning back by degrees would only walk it into the wall, which would turn it forward again.
        turn += select(safe_div(wanted, 2), wanted, abs(wanted) > SHARP_TURN);
    }
    ant.heading = turned(ant.heading, turn);
}
