// The table of castes. The pipeline works out these integer fields from the rows.

#import "state.wgsl"

struct Caste {
    build: u32,
    pace: u32,
    might: u32,
    lifespan: u32,
    will_to_forage: u32,
    will_to_dig: u32,
    will_to_nurse: u32,
    will_to_fight: u32,
    births_in_peace: u32,
    births_with_rivals: u32,
    color: u32,
}

@group(2) @binding(6) var<storage> castes: array<Caste>;

override CASTES_WORKER: u32;
override CASTES_QUEEN: u32;
override CASTES_COUNT: u32;

fn births_of(caste: u32) -> u32 {
    return select(castes[caste].births_in_peace, castes[caste].births_with_rivals, colonies > 1u);
}

// A caste for a young ant, by the rows' shares.
fn roll_caste() -> u32 {
    var total = 0u;
    for (var caste = 0u; caste < CASTES_COUNT; caste++) { total += births_of(caste); }
    var rolled = roll_below(total);
    for (var caste = 0u; caste < CASTES_COUNT; caste++) {
        if rolled < births_of(caste) { return caste; }
        rolled -= births_of(caste);
    }
    return CASTES_WORKER;
}

fn new_life(colony: u32, caste: u32) -> Life {
    var life: Life;
    life.colony = colony;
    life.caste = caste;
    life.speed = castes[caste].pace;
    life.strength = castes[caste].might;
    return life;
}
