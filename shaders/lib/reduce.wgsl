// Reductions over a workgroup, so that one thread touches a global atomic instead of all of them.
// Every thread of the workgroup must call them, with its `local_invocation_index`; every thread gets the result.

var<workgroup> reduce_cell: atomic<u32>;

fn reduce_begin(thread: u32) {
    workgroupBarrier();
    if thread == 0u { atomicStore(&reduce_cell, 0u); }
    workgroupBarrier();
}

fn reduce_end() -> u32 {
    workgroupBarrier();
    return atomicLoad(&reduce_cell);
}

fn workgroup_sum(thread: u32, value: u32) -> u32 {
    reduce_begin(thread);
    if value != 0u { atomicAdd(&reduce_cell, value); }
    return reduce_end();
}

fn workgroup_max(thread: u32, value: u32) -> u32 {
    reduce_begin(thread);
    if value != 0u { atomicMax(&reduce_cell, value); }
    return reduce_end();
}
