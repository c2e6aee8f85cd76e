// Counts objects, mass and momentum from every cell, awake or not. A workgroup takes one row of a layer.

#import "passgraph/reduce.wgsl"
#import "stats.wgsl"
#import "world.wgsl"

var<storage> cells: array<vec4u>;

const THREADS = 128u;

// The low word is summed in halves, so that no carry is lost.
fn workgroup_wide_sum(thread: u32, value: Wide) -> Wide {
    let bottom = workgroup_sum(thread, value.low & 0xffffu);
    let middle = workgroup_sum(thread, value.low >> 16u);
    return wide_add(Wide(bottom, workgroup_sum(thread, value.high)), Wide(middle << 16u, middle >> 16u));
}

// What to add to a total's high word, when adding `value` found `low_before` in its low word.
fn carry_up(value: Wide, low_before: u32) -> i32 { return i32(wide_add(value, Wide(low_before, 0u)).high); }

@compute @workgroup_size(THREADS)
fn census(@builtin(workgroup_id) row: vec3u, @builtin(local_invocation_index) thread: u32) {
    var objects = 0u;
    var mass = 0u;
    var moving = 0u;
    var q = Wide();
    var r = Wide();
    for (var column = thread; column < params.world_size; column += THREADS) {
        let object = unpack_object(cells[cell_index(vec3i(vec3u(column, row.xy)))]);
        objects += u32(object.mass != 0u);
        mass += object.mass;
        moving += u32(any(object.velocity != vec2i(0)));
        q = wide_add(q, wide_product(object.velocity.x, object.mass));
        r = wide_add(r, wide_product(object.velocity.y, object.mass));
        if !hex_holds(object.offset, PITCH) { atomicAdd(&stats.misplaced, 1u); }
    }
    objects = workgroup_sum(thread, objects);
    mass = workgroup_sum(thread, mass);
    moving = workgroup_sum(thread, moving);
    q = workgroup_wide_sum(thread, q);
    r = workgroup_wide_sum(thread, r);
    if thread != 0u { return; }

    atomicAdd(&stats.objects, objects);
    atomicAdd(&stats.mass, mass);
    atomicAdd(&stats.moving, moving);
    atomicAdd(&stats.momentum_q_high, carry_up(q, atomicAdd(&stats.momentum_q_low, q.low)));
    atomicAdd(&stats.momentum_r_high, carry_up(r, atomicAdd(&stats.momentum_r_low, r.low)));
}
