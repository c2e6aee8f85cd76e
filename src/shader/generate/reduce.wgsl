var<workgroup> $totals: array<$TYPE, 256>;
fn $combine(a: $TYPE, b: $TYPE) -> $TYPE { return $COMBINE; }
fn $count() -> u32 {
    let size = $SIZE;
    return u32($COUNT);
}
// Up to 256 workgroups get one element for each thread. Beyond that, each thread gets more, up to 16.
fn $groups() -> u32 {
    let at_one_each = ($count() + 255u) / 256u;
    let at_most_each = ($count() + 4095u) / 4096u;
    return select(select(at_one_each, 256u, at_one_each > 256u), at_most_each, at_most_each > 256u);
}
fn $element(index: i32) -> $TYPE {
    let size = $SIZE;
    return $TYPE($CALL($CELL));
}
// Folds the values of the workgroup's first `live` threads. The result is that of thread 0.
fn $tree(thread: u32, live: u32, own: $TYPE) -> $TYPE {
    var total = own;
    $totals[thread] = own;
    for (var level = 0u; level < 8u; level++) {
        let stride = 128u >> level;
        workgroupBarrier();
        if thread < stride && thread + stride < live {
            total = $combine(total, $totals[thread + stride]);
            $totals[thread] = total;
        }
    }
    return total;
}
@compute @workgroup_size(256)
fn $reduce(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    var own = $TYPE();
    for (var run = 0u; run < 16u; run++) {
        let index = (run * $groups() + group.x) * 256u + thread;
        if index >= $count() { break; }
        let value = $element(i32(index));
        own = select($combine(own, value), value, run == 0u);
    }
    let total = $tree(thread, $count() - group.x * 256u, own);
    if thread == 0u { $partials[group.x] = total; }
}
@compute @workgroup_size(256)
fn $finish(@builtin(local_invocation_index) thread: u32) {
    var own = $TYPE();
    for (var block = 0u; block < 256u; block++) {
        let first = block * 4096u + thread;
        if first >= $groups() { break; }
        var part = $folded[first];
        for (var run = 1u; run < 16u; run++) {
            let index = first + run * 256u;
            if index >= $groups() { break; }
            part = $combine(part, $folded[index]);
        }
        own = select($combine(own, part), part, block == 0u);
    }
    let total = $tree(thread, $groups(), own);
    if thread != 0u { return; }
    let outcome = $OUTCOME;
    $STORE
}
