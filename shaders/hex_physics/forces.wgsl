// Applies forces, reactions and spells, and moves each object. It keeps its cell until `regrid`.

#import "motion.wgsl"
#import "neighbors.wgsl"
#import "reactions.wgsl"
#import "send.wgsl"
#import "spell_effects.wgsl"
#import "spell_tiles.wgsl"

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
    let pushed = apply_spells(Pushed(next, force), cell);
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
    if layer != u32(cell.z) && layer < params.layers && hex_holds(next.offset, PITCH) {
        send_to_layer(cell, next, layer);
        return true;
    }
    if all(pack_object(next) == words) { return false; }
    send_object(cell, next);
    return true;
}

var<workgroup> spelled_tiles: atomic<u32>;

// Finds `spelled_tiles` from the casts themselves, since one may be newer than `wake`'s look at them.
fn find_spelled_tiles(strip: vec3u, thread: u32) {
    if casts.count == 0u { return; }
    for (var pair = thread; pair < casts.count * STRIP; pair += THREADS) {
        let bit = (1u << (pair % STRIP)) & all_tiles(strip);
        if bit != 0u && spell_may_touch(casts.list[pair / STRIP], first_tile(strip, bit)) {
            atomicOr(&spelled_tiles, bit);
        }
    }
    workgroupBarrier();
}

// Whether the strip last ran under another tuning, which the pipeline may work out from the tick.
fn note_tuning(strip: vec3u) -> bool {
    let now = tuning_words();
    let before = queue_trust[strip_index(strip)].tuning;
    queue_trust[strip_index(strip)].tuning = now;
    return any(now[0] != before[0]) || any(now[1] != before[1]);
}

@compute @workgroup_size(tile_size, tile_size)
fn forces(
    @builtin(workgroup_id) strip: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    find_spelled_tiles(strip, thread);
    if thread == 0u {
        distrust_tiles(strip, select(atomicLoad(&spelled_tiles), WHOLE_STRIP, note_tuning(strip)), FORCES_QUEUE);
    }

    var tiles = take_tiles(strip, thread, FORCES_QUEUE);
    if tiles == 0u { return; }
    var touched = 0u;
    for (; tiles != 0u; tiles &= tiles - 1u) {
        let tile = first_tile(strip, tiles);
        load_bodies(tile, thread);
        if in_tile(tile, local) && update_cell(tile_cell(tile, local), own_slot(local)) {
            touched |= tiles_near(tile, local);
        }
    }
    queue_touched(strip, thread, touched, REGRID_QUEUE);
    // A tile is known to rest only once a visit with no spell has changed nothing in it.
    if thread == 0u { distrust_tiles(strip, atomicLoad(&spelled_tiles) | touched_in_strip(), FORCES_QUEUE); }
}
