// Adds each ant to the square that it is in, so that `perils` can tell who is among strangers.

#import "buffers.wgsl"

var<storage> ants: array<StoredAnt>;

@compute @workgroup_size(128)
fn join_melee(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= arrayLength(&ants) { return; }
    let ant = unpack_ant(ants[slot]);
    if !ant.awake || lives[slot].dead_for != 0u { return; }
    let strength = max(lives[slot].strength / STRENGTH_STEP, 1u);
    atomicAdd(&melee[melee_index(place_of(ant.position), lives[slot].colony % colonies)], band_pack(1u, strength));
}
