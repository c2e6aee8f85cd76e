// Lifetimes and reactions, as the table gives them.

#import "passgraph/fixed.wgsl"
#import "change.wgsl"
#import "heat.wgsl"

struct Reaction {
    found: u32,
    // Where the pair's next rule is, or 0.
    next: u32,
    becomes: u32,
    other_becomes: u32,
    chance: u32,
    side: u32,
    min_temperature: i32,
    max_temperature: i32,
    // What each of the two cells gains.
    heat: i32,
    copies: u32,
}

var<storage> reactions: array<Reaction>;

override MATERIALS_MAX: u32;
override SIDE_ANY: u32;
override SIDE_ABOVE: u32;
override SIDE_BELOW: u32;
override SIDE_BESIDE: u32;

// A rule's odds are its `chance` in these parts. Those of several outcomes add up to no more than `MOST_ODDS`.
const SURE = 0x10000000u;
const MOST_ODDS = 14u * SURE;
const NO_RULE = 0xffffffffu;

fn first_rule(cell: u32, other: u32) -> u32 {
    let rule = material_of(cell) * MATERIALS_MAX + material_of(other);
    return select(NO_RULE, rule, reactions[rule].found != 0u);
}

fn next_rule(rule: u32) -> u32 { return select(reactions[rule].next, NO_RULE, reactions[rule].next == 0u); }

// Two neighbours share a block on every other tick, so there are two rolls.
fn beats_odds(odds: u32) -> bool {
    unsettled |= odds != 0u;
    return min(long_roll(), long_roll()) / 16u < odds;
}

fn side_of(own: u32, other: u32) -> u32 {
    if own / 2u == other / 2u { return SIDE_BESIDE; }
    return select(SIDE_BELOW, SIDE_ABOVE, other < own);
}

fn applies(rule: u32, own: u32, other: u32) -> bool {
    let temperature = temperature_in_block(own);
    let in_range = temperature >= reactions[rule].min_temperature && temperature <= reactions[rule].max_temperature;
    let on_side = reactions[rule].side == SIDE_ANY || reactions[rule].side == side_of(own, other);
    let has_learnt = reactions[rule].copies != 0u && is_in_condition(cell_in(own), COPYING);
    return in_range && on_side && !has_learnt;
}

// The rule that fires, if any. The odds of all that apply add up, and each gets its share of the whole.
fn choose_rule(own: u32, other: u32) -> u32 {
    var chosen = NO_RULE;
    var total = 0u;
    for (var rule = first_rule(cell_in(own), cell_in(other)); rule != NO_RULE; rule = next_rule(rule)) {
        if !applies(rule, own, other) { continue; }
        // Learning is sure. The chance of such a rule is that of making a copy.
        let odds = select(reactions[rule].chance, SURE, reactions[rule].copies != 0u);
        total = min(total + odds, MOST_ODDS);
        let below_total = 2u * wide_product(i32(long_roll() / 2u), total).high;
        if below_total < odds { chosen = rule; }
    }
    if chosen == NO_RULE || !beats_odds(total) { return NO_RULE; }
    return chosen;
}

fn can_learn(cell: u32) -> bool { return is_fixed(grain_of(cell)) && is_in_condition(cell, RESTING); }

// Whether a rule of `own` fired.
fn reacts(own: u32, other: u32) -> bool {
    let rule = choose_rule(own, other);
    if rule == NO_RULE { return false; }
    let reaction = reactions[rule];
    let learnt = material_of(cell_in(other));
    burn_into(own, reaction.becomes);
    burn_into(other, reaction.other_becomes);
    if reaction.heat != 0 {
        set_heat_within_limits(own, heat_in(own) + reaction.heat);
        set_heat_within_limits(other, heat_in(other) + reaction.heat);
    }
    if reaction.copies != 0u && can_learn(cell_in(own)) && learnt != MATERIALS_AIR {
        set_cell(own, having_learnt(cell_in(own), learnt));
    }
    return true;
}

fn odds_of_copying(cell: u32, learnt: u32) -> u32 {
    for (var rule = first_rule(cell, learnt); rule != NO_RULE; rule = next_rule(rule)) {
        if reactions[rule].copies != 0u { return reactions[rule].chance; }
    }
    return 0u;
}

// A cell that has learnt a material teaches it to its own kind, and makes it out of air.
fn copy_into(own: u32, other: u32) {
    let cell = cell_in(own);
    let neighbor = cell_in(other);
    let learnt = cell_learnt(cell);
    if material_of(neighbor) == material_of(cell) && can_learn(neighbor) {
        set_cell(other, having_learnt(neighbor, learnt));
    } else if material_of(neighbor) == MATERIALS_AIR && beats_odds(odds_of_copying(cell, learnt)) {
        turn_into(other, learnt);
    }
}

// Age goes up by chance, in 16 steps, so lives differ by about a quarter either way. A life of under 16 ticks takes
// several steps at once.
fn grow_older(own: u32) {
    let cell = cell_in(own);
    let age_chance = materials[material_of(cell)].age_chance;
    if age_chance == 0u { return; }
    unsettled = true;
    let age = (cell & AGE_BITS) + ((age_chance + (long_roll() >> 8u)) >> 24u) * AGE_STEP;
    set_cell(own, (cell & ~AGE_BITS) | select(0u, age, age <= AGE_BITS));
    if age > AGE_BITS { burn_into(own, materials[material_of(cell)].leaves); }
}

// An explosive that a blast has reached ends as heat would end it, or else as age would.
fn go_off_if_struck(own: u32) {
    let cell = cell_in(own);
    if !is_bursting(cell) || cell_radius(cell) != 0u { return; }
    let material = material_of(cell);
    set_cell(own, at_rest(cell));
    burn_into(own, select(materials[material].leaves, materials[material].hot_becomes, has_hot_form(material)));
}

fn age_and_react() {
    if (block.traits & LIVELY) == 0u { return; }
    for (var own = 0u; own < 4u; own++) {
        if is_beyond_edge(own) { continue; }
        go_off_if_struck(own);
        grow_older(own);
    }
    // The pairs start anywhere, and so do the two cells of each, so that no side and no row comes first.
    let shuffle = roll();
    for (var number = 0u; number < 4u; number++) {
        let pair = pair_in_block(number ^ (shuffle & 3u));
        if is_beyond_edge(pair.x) || is_beyond_edge(pair.y) { continue; }
        for (var turn = 0u; turn < 2u; turn++) {
            let swapped = ((turn ^ (shuffle >> (2u + number))) & 1u) != 0u;
            let own = select(pair.x, pair.y, swapped);
            let other = select(pair.y, pair.x, swapped);
            if is_in_condition(cell_in(own), COPYING) { copy_into(own, other); }
            if reacts(own, other) { break; }
        }
    }
}
