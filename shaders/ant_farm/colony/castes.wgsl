// The table of castes. The pipeline gives the fields in integers.

#import "state.wgsl"

struct Caste {
    size: u32,
    speed: u32,
    strength: u32,
    lifespan: u32,
    forages: u32,
    digs: u32,
    nurses: u32,
    fights: u32,
    share: u32,
    only_with_rivals: u32,
    color: u32,
}

var<storage> castes: array<Caste>;

override CASTES_WORKER: u32;
override CASTES_QUEEN: u32;
override CASTES_COUNT: u32;

fn births_of(caste: u32) -> u32 {
    return select(0u, castes[caste].share, colonies > 1u || castes[caste].only_with_rivals == 0u);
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
    life.speed = castes[caste].speed;
    life.strength = castes[caste].strength;
    return life;
}
