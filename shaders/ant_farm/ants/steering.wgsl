// Turns a plan into a heading. Each way that the ant could go gets a score, and it turns towards the best.

#import "physics.wgsl"

// The pull of going straight on, and the most that chance and scent can add, in the units of `Plan.lean`.
const MOMENTUM = 18;
const WHIM = 8;
const STRONGEST_PULL = 32;
const DREAD = 128;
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
    let fresh_air = i32(select(FULL_SCENT, pair.y, underground));
    switch plan.guide {
        case TO_FOOD: { return loudness(pair.x + FAINT_SCENT) - loudness(pair.y + FAINT_REPELLENT); }
        case TO_HOME: { return loudness(pair.x + FAINT_SCENT); }
        case FRESH_AIR: { return fresh_air; }
        case STALE_AIR: { return -fresh_air; }
        default: { return 0; }
    }
}

fn best_side(sides: u32) -> u32 {
    let word = u32(plan.guide != TO_FOOD);
    let appeal_here = appeal(select(senses.scent.xy, senses.scent.zw, word == 1u), is_underground(senses.cell));
    // It sniffs at arm's length where it can. On the surface, the trail is only where it can walk.
    let distant = select(~senses.far.firm, 0u, on_surface());
    let underground = (senses.far.underground & distant) | (senses.near.underground & ~distant);
    let lean = plan.lean + scaled(direction(ant.heading), MOMENTUM);
    // To-home scent is laid by every ant that searches, so it is trusted less.
    let limit = select(STRONGEST_PULL, STRONGEST_PULL / 2, plan.guide == TO_HOME);
    var best = vec2i(0, -0x10000);
    for (var side = 0u; side < 8u; side++) {
        let place = nearest_inside(here() + select(step_to(side), far_step(side), has_side(distant, side)));
        let gain = appeal(halves(scent[index_of(place)][word]), has_side(underground, side)) - appeal_here;
        let score = UNIT * clamp(gain, -limit, limit) + roll_within(UNIT * WHIM)
            + dot(lean, direction(side * EIGHTH_TURN))
            - select(0, UNIT * DREAD, has_side(senses.far.harmful, side));
        if has_side(sides, side) && score > best.y { best = vec2i(i32(side), score); }
    }
    return u32(best.x);
}

fn turn_from_crowd() -> i32 {
    let excess = crowd_at(ant.heading - EIGHTH_TURN) - crowd_at(ant.heading + EIGHTH_TURN);
    return excess * i32(fixed(settings.crowd_avoidance) / 4u);
}

fn steer() {
    var turn = roll_within(i32(to_taste(fixed(settings.restlessness), RESTLESSNESS) / 8u)) + turn_from_crowd();
    let sides = walkable_sides();
    let has_aim = plan.guide != NO_GUIDE || any(plan.lean != vec2i(0)) || senses.far.harmful != 0u;
    if has_aim && sides != 0u {
        let wanted = turn_between(ant.heading, best_side(sides) * EIGHTH_TURN);
        // Turning back by degrees would only walk it into the wall, which would turn it forward again.
        turn += select(safe_div(wanted, 2), wanted, abs(wanted) > SHARP_TURN);
    }
    ant.heading = turned(ant.heading, turn);
}
