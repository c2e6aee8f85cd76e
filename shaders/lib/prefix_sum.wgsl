// The passes of prefix_sum.ron: total each block of values, scan those totals, then scan within each block.

@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;
@group(0) @binding(2) var<storage, read_write> blocks: array<u32>;

const THREADS = 64u;
const RUN = 16u; // values that one thread adds up
const BLOCK = THREADS * RUN;

var<workgroup> partial: array<u32, THREADS>;

// The sum of `value` over the threads before this one. Every thread of the workgroup must call it.
fn sum_before(thread: u32, value: u32) -> u32 {
    var sum = value;
    for (var stride = 1u; stride < THREADS; stride *= 2u) {
        partial[thread] = sum;
        workgroupBarrier();
        if thread >= stride { sum += partial[thread - stride]; }
        workgroupBarrier();
    }
    return sum - value;
}

fn value_at(index: u32) -> u32 {
    if index >= arrayLength(&values) { return 0u; }
    return values[index];
}

fn run_total(first: u32) -> u32 {
    var total = 0u;
    for (var i = 0u; i < RUN; i++) { total += value_at(first + i); }
    return total;
}

@compute @workgroup_size(THREADS)
fn total_blocks(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_index) thread: u32) {
    let total = run_total(block.x * BLOCK + thread * RUN);
    let before = sum_before(thread, total);
    if thread == THREADS - 1u { blocks[block.x] = before + total; }
}

// One workgroup, whose threads share out the blocks however many there are.
@compute @workgroup_size(THREADS)
fn scan_blocks(@builtin(local_invocation_index) thread: u32) {
    let share = (arrayLength(&blocks) + THREADS - 1u) / THREADS;
    let first = thread * share;
    let end = min(first + share, arrayLength(&blocks));
    var total = 0u;
    for (var i = first; i < end; i++) { total += blocks[i]; }
    var sum = sum_before(thread, total);
    for (var i = first; i < end; i++) {
        let block_total = blocks[i];
        blocks[i] = sum;
        sum += block_total;
    }
}

@compute @workgroup_size(THREADS)
fn scan_values(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first = block.x * BLOCK + thread * RUN;
    var sum = blocks[block.x] + sum_before(thread, run_total(first));
    for (var i = first; i < min(first + RUN, arrayLength(&sums)); i++) {
        sums[i] = sum;
        sum += value_at(i);
    }
}
