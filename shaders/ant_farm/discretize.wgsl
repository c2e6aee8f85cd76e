// From ants to cells: where each one is, what scent it lays there, and which cell it claims.

#import "colony/buffers.wgsl"
#import "common/claims.wgsl"
#import "common/materials.wgsl"

var<storage> ants: array<StoredAnt>;
var<storage, read_write> marks: array<vec2u>;

// The channel, and the level that the ant brings it up to.
fn scent_laid(ant: Ant) -> vec2u {
    if ant.level == FALL || ant.level == BURIED { return vec2u(0u); }
    if ant.alarmed { return vec2u(REPELLENT, (ant.store * fixed(params.repellent_strength)) >> 16u); }
    // A lost ant would lead others astray.
    if ant.lost > 0u { return vec2u(0u); }
    let level = (ant.store * fixed(params.trail_strength)) >> 16u;
    let has_food = ant.cargo != NO_CARGO && ant.change == NO_CHANGE && is_edible(ant.cargo);
    return vec2u(select(TO_HOME, TO_FOOD, has_food), level);
}

@compute @workgroup_size(128)
fn discretize(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= arrayLength(&ants) { return; }
    let ant = unpack_ant(ants[slot]);
    let place = place_of(ant.position);
    if !ant.awake || !is_inside(place) { return; }

    if ant.change == DIE_OF_HARM {
        marks[slot] = pack_mark(Mark(place, TO_HOME, 0u, IDLE, 0u, 0u, true));
        return;
    }
    let laid = scent_laid(ant);
    var mark = Mark(place, laid.x, laid.y, ant.deed, ant.toward, 0u, ant.change != NO_CHANGE);
    if life_cycle { mark.colony = lives[slot].colony % colonies; }
    marks[slot] = pack_mark(mark);
    atomicOr(&presence[patch_index(place, world_width())].occupied, patch_bit(place));
    if has_claim(mark) { atomicMax(&presence[patch_index(claimed_place(mark), world_width())].claim, ticket(slot)); }
}
