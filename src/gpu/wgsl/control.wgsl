// Runs between the rounds of a loop; `plan/loops.rs` explains how.
const COUNT = 0u;
const BEGIN = 1u;
const END_ROUND = 2u;
const END_LAST_ROUND = 3u;
const END_CHUNK = 4u;
const THREADS = 64u;

struct Parameters {
    action: u32,
    // This dispatch's own argument, which is zero if the loop, or one around it, has ended.
    gate: u32,
    record: u32,
    serial: u32,
    // The index of the field's word, or the rounds to count.
    value: vec4u,
    first_copy: u32,
    end: u32,
    // A bit for each copy that must run if the loop ends here.
    misplaced: u32,
}

struct Record { rounds: u32, hit_max: u32, rounds_serial: u32, hit_serial: u32 }

@group(0) @binding(0) var<uniform> p: Parameters;
@group(0) @binding(1) var<storage, read_write> words: array<u32>;
@group(0) @binding(2) var<storage, read_write> arguments: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> records: array<Record>;

var<workgroup> ends: bool;

// Keeps the counts and the field, and says whether the recorded rounds end here.
fn decide() -> bool {
    if arguments[p.gate].x == 0u { return false; }
    var record = records[p.record];
    if record.rounds_serial != p.serial { record.rounds = 0u; }
    record.rounds_serial = p.serial;
    var ending = false;
    if p.action == COUNT {
        record.rounds += p.value.x;
    } else if p.action == BEGIN {
        words[p.value.x] = 0u;
    } else {
        record.rounds++;
        let again = words[p.value.x] != 0u;
        ending = !again || p.action != END_ROUND;
        if again && p.action != END_LAST_ROUND {
            words[p.value.x] = 0u;
            // The CPU reads this to learn that another chunk is wanted.
            arguments[p.gate].w = u32(p.action == END_CHUNK);
        } else if again && record.hit_serial != p.serial {
            record.hit_max++;
            record.hit_serial = p.serial;
        }
    }
    records[p.record] = record;
    return ending;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    if thread == 0u { ends = decide(); }
    workgroupBarrier();
    if !ends { return; }
    for (var at = p.gate + 1u + thread; at < p.end; at += THREADS) {
        if at < p.first_copy || (arguments[at].w & p.misplaced) == 0u { arguments[at] = vec4u(0u); }
    }
}
