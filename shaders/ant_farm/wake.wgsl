// The ant brush: each dormant slot has a chance to wake under the pointer.

#import "colony/buffers.wgsl"
#import "colony/castes.wgsl"
#import "common/cells.wgsl"
#import "common/geometry.wgsl"
#import "common/ledger.wgsl"
#import "common/newborn.wgsl"
#import "common/pointer.wgsl"

struct Settings {
    ant_budget: u32,
    brush_ants: u32,
    brush_colony: u32,
    brush_caste: u32,
    forager_share: f32,
    sample_index: u32,
}

@group(1) @binding(1) var<uniform> settings: Settings;
@group(1) @binding(2) var<storage> stats: Stats;
@group(1) @binding(3) var<storage, read_write> ants: array<StoredAnt>;

@compute @workgroup_size(128)
fn wake(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= settings.ant_budget || unpack_ant(ants[slot]).awake { return; }
    dice = hash2(tick_hash(FOR_HATCHING, slot), settings.sample_index);
    let dormant = settings.ant_budget - min(stats.active_ants, settings.ant_budget);
    if hash_below(dice, dormant) >= settings.brush_ants { return; }

    let place = stroke_end() + scaled(direction(roll()), i32(roll_below(hand.brush_radius + 1u)));
    if is_firm(grain_at(place)) { return; }
    ants[slot] = newborn(slot, place, stats.door, settings.forager_share);
    if life_cycle {
        lives[slot] = new_life(min(settings.brush_colony, colonies - 1u), settings.brush_caste);
        atomicAdd(&ledger.settlers, 1u);
    }
}
