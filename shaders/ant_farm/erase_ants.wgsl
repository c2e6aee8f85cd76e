// The eraser takes the ants under its stroke. Their slots go back to the pool, and what they carry is lost.

#import "colony/buffers.wgsl"
#import "common/geometry.wgsl"
#import "common/ledger.wgsl"
#import "common/pointer.wgsl"

var<storage, read_write> ants: array<StoredAnt>;

@compute @workgroup_size(128)
fn erase_ants(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= arrayLength(&ants) { return; }
    let ant = unpack_ant(ants[slot]);
    let is_hit = is_near_line(place_of(ant.position), stroke_start(), stroke_end(), i32(params.brush_radius));
    if !ant.awake || !is_hit { return; }
    book_change(ant.cargo, MATERIALS_AIR);
    ants[slot] = StoredAnt();
    if life_cycle {
        lives[slot] = Life();
        atomicSub(&ledger.settlers, 1u);
    }
}
