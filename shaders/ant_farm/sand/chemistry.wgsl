// Lifetimes and reactions, as the table gives them.

#import "../common/ledger.wgsl"
#import "block.wgsl"

struct Reaction { found: u32, becomes: u32, other_becomes: u32, chance: f32 }

@group(1) @binding(1) var<storage> reactions: array<Reaction>;

override MATERIALS_MAX: u32;

fn reaction_index(grain: u32, other: u32) -> u32 { return material_of(grain) * MATERIALS_MAX + material_of(other); }

fn turned_into(grain: u32, material: u32) -> u32 {
    if material == material_of(grain) { return grain; }
    book_change(material_of(grain), material);
    return grain_of(fresh_content(material));
}

// Age goes up by chance, in 16 steps, so lives differ by about a quarter either way. A life of under 16 ticks takes
// several steps at once.
fn aged(grain: u32) -> u32 {
    let age_chance = materials[material_of(grain)].age_chance;
    if age_chance == 0u { return grain; }
    unsettled = true;
    dice = hash(dice);
    let age = (grain & AGE_BITS) + ((age_chance + (dice >> 8u)) >> 24u) * AGE_STEP;
    let newborn = grain & ~AGE_BITS;
    if age <= AGE_BITS { return newborn | age; }
    return turned_into(newborn, materials[material_of(grain)].leaves);
}

fn reacted(pair: vec2u) -> vec2u {
    let forward = reactions[reaction_index(pair.x, pair.y)].found != 0u;
    let backward = reactions[reaction_index(pair.y, pair.x)].found != 0u;
    if !forward && !backward { return pair; }
    unsettled = true;

    // Where each has a rule for the other, each rule gets its own roll, in a random order.
    var swapped = !forward || (backward && one_in(2u));
    for (var rule = 0u; rule < u32(forward) + u32(backward); rule++) {
        let ordered = select(pair, pair.yx, swapped);
        let reaction = reactions[reaction_index(ordered.x, ordered.y)];
        // Two neighbours share a block on every other tick, so this roll stands for two.
        let miss = CERTAIN - fixed(reaction.chance);
        if !happens(miss * (miss / 2u) / (CERTAIN / 2u)) {
            let made = vec2u(turned_into(ordered.x, reaction.becomes), turned_into(ordered.y, reaction.other_becomes));
            return select(made, made.yx, swapped);
        }
        swapped = !swapped;
    }
    return pair;
}

// Four quarter turns of the block bring each cell, and each pair of neighbours, to the top row.
fn age_and_react() {
    let four = block.grains;
    if !(is_lively(four.x) | is_lively(four.y) | is_lively(four.z) | is_lively(four.w)) { return; }
    for (var turn = 0u; turn < 4u; turn++) {
        var grains = block.grains;
        if block.places.x != EDGE {
            grains.x = aged(grains.x);
            if block.places.y != EDGE { grains = vec4u(reacted(grains.xy), grains.zw); }
        }
        block.grains = grains.ywxz;
        block.places = block.places.ywxz;
    }
}
