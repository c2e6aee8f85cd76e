// Applies forces, reactions and spells, and moves each object. It keeps its cell until `regrid`.

#import "motion.wgsl"
#import "neighbors.wgsl"
#import "reactions.wgsl"
#import "send.wgsl"
#import "spell_effects.wgsl"

@group(1) @binding(0) var<uniform> tick: u32;

var<workgroup> bodies: array<Body, SLOTS>;

fn load_bodies(tile: Tile, thread: u32) {
    workgroupBarrier();
    for (var slot = thread; slot < SLOTS; slot += THREADS) { bodies[slot] = body_of(load_slot(tile, slot)); }
    workgroupBarrier();
}

fn advance(object: Object, cell: vec3i, slot: u32) -> Object {
    let body = bodies[slot];
    let place = places[slot];
    var force = vec2i(0);
    var exposure = Exposure();
    for (var near = neighbors_within(slot, FORCE_RANGE_SQUARED); near != 0u; near &= near - 1u) {
        let other_slot = slot_at(slot, bit_step(firstTrailingBit(near)));
        let other = bodies[other_slot];
        force += pair_force(body, other, places[other_slot] - place);
        exposure = expose(exposure, body.kind, other.kind);
    }

    let drag = drag_of(object.kind);
    var next = react(object, exposure);
    next.velocity = slow_down(next.velocity, drag);
    let pushed = apply_spells(Pushed(next, force), cell, tick);
    next = pushed.object;
    next.velocity = limit_speed(next.velocity + round_div2(pushed.force, next.mass), drag);
    next.offset += shift_toward_zero2(next.velocity, VELOCITY_BITS);
    return next;
}

// Whether anything changed.
fn update_cell(cell: vec3i, slot: u32) -> bool {
    let words = cells[cell_index(cell)];
    let object = unpack_object(words);
    if object.mass == 0u { return false; }

    let next = advance(object, cell, slot);
    // An object that has become a type of another layer goes there, in a tick in which it keeps its cell.
    let layer = types[next.kind].layer;
    if layer != u32(cell.z) && layer < world.layers && hex_holds(next.offset, PITCH) {
        send_to_layer(cell, next, layer);
        return true;
    }
    if all(pack_object(next) == words) { return false; }
    send_object(cell, next);
    return true;
}

@compute @workgroup_size(tile_size, tile_size)
fn forces(
    @builtin(workgroup_id) strip: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    var touched = 0u;
    for (var tiles = take_tiles(strip, thread, FORCES_QUEUE); tiles != 0u; tiles &= tiles - 1u) {
        let tile = first_tile(strip, tiles);
        load_bodies(tile, thread);
        if in_tile(tile, local) && update_cell(tile_cell(tile, local), own_slot(local)) {
            touched |= tiles_near(tile, local);
        }
    }
    queue_touched(strip, thread, touched, REGRID_QUEUE);
}
