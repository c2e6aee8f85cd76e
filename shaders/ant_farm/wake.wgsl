// The ant brush: each dormant slot has a chance to wake under the pointer.

#import "colony/buffers.wgsl"
#import "colony/castes.wgsl"
#import "common/cells.wgsl"
#import "common/geometry.wgsl"
#import "common/ledger.wgsl"
#import "common/newborn.wgsl"
#import "common/pointer.wgsl"

var<storage> stats: Stats;
var<storage, read_write> ants: array<StoredAnt>;

@compute @workgroup_size(128)
fn wake(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= params.ant_budget || unpack_ant(ants[slot]).awake { return; }
    dice = hash2(tick_hash(FOR_HATCHING, slot), params.sample_index);
    let dormant = params.ant_budget - min(stats.active_ants, params.ant_budget);
    if hash_below(dice, dormant) >= params.brush_ants { return; }

    let place = stroke_end() + scaled(direction(roll()), i32(roll_below(params.brush_radius + 1u)));
    if is_firm(grain_at(place)) { return; }
    ants[slot] = newborn(slot, place, stats.door, params.forager_share);
    if life_cycle {
        lives[slot] = new_life(min(params.brush_colony, colonies - 1u), params.brush_caste);
        atomicAdd(&ledger.settlers, 1u);
    }
}
