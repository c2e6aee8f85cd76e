// Reductions of floats over a workgroup of any size. The order is a fixed tree, so the results repeat, and a NaN in
// any thread is the result. Every thread must call them, with its `local_invocation_index`, and gets the result.
// To reduce a whole buffer, use a `Reduce` pass.
#import "float.wgsl"

fn workgroup_sum_f32(thread: u32, value: f32) -> f32 {
    return fold_workgroup(thread, value, FOLD_SUM);
}

fn workgroup_min_f32(thread: u32, value: f32) -> f32 {
    return fold_workgroup(thread, value, FOLD_MIN);
}

fn workgroup_max_f32(thread: u32, value: f32) -> f32 {
    return fold_workgroup(thread, value, FOLD_MAX);
}

const FOLD_SUM = 0u;
const FOLD_MIN = 1u;
const FOLD_MAX = 2u;
const FOLD_WIDTH = 256u;

var<workgroup> fold_values: array<f32, FOLD_WIDTH>;
var<workgroup> fold_last_thread: atomic<u32>;
var<workgroup> fold_thread_count: u32;

fn fold_pair(a: f32, b: f32, operation: u32) -> f32 {
    // WGSL's `min` and `max` may drop a NaN, and a sum keeps it.
    if operation == FOLD_SUM || is_nan(a) || is_nan(b) { return a + b; }
    return select(max(a, b), min(a, b), operation == FOLD_MIN);
}

// WGSL has no builtin for the workgroup's size, so the threads find it out.
fn fold_count_threads(thread: u32) -> u32 {
    atomicMax(&fold_last_thread, thread);
    workgroupBarrier();
    if thread == 0u { fold_thread_count = atomicLoad(&fold_last_thread) + 1u; }
    return workgroupUniformLoad(&fold_thread_count);
}

fn fold_workgroup(thread: u32, value: f32, operation: u32) -> f32 {
    let threads = fold_count_threads(thread);
    if thread < FOLD_WIDTH { fold_values[thread] = value; }

    // Threads beyond the array's length take turns to fold their values into it.
    for (var turn = 1u; turn * FOLD_WIDTH < threads; turn++) {
        workgroupBarrier();
        let place = thread % FOLD_WIDTH;
        if thread / FOLD_WIDTH == turn { fold_values[place] = fold_pair(fold_values[place], value, operation); }
    }

    for (var half = FOLD_WIDTH / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if thread < half && thread + half < threads {
            fold_values[thread] = fold_pair(fold_values[thread], fold_values[thread + half], operation);
        }
    }
    return workgroupUniformLoad(&fold_values[0]);
}
