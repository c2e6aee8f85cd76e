// Begins a tick, in one workgroup: zeroes the counts, drops spent spells, and notices changes to the laws.

#import "passgraph/hash.wgsl"
#import "passgraph/reduce.wgsl"
#import "cast_spell.wgsl"
#import "laws.wgsl"
#import "stats.wgsl"
#import "types.wgsl"

// The uniforms of the forces as they were set, where `params` has them in fixed point.
struct Tuning {
    rest_distance: f32,
    repulsion: f32,
    attraction: f32,
    adhesion: f32,
    viscosity: f32,
    damping: f32,
}

override TYPES_COUNT: u32;
override SPELLS_COUNT: u32;
const THREADS = 64u;

var<uniform> tuning: Tuning;
var<storage, read_write> laws: Laws;

fn zero_counts() {
    atomicStore(&stats.objects, 0u);
    atomicStore(&stats.mass, 0u);
    atomicStore(&stats.moving, 0u);
    atomicStore(&stats.misplaced, 0u);
    atomicStore(&stats.unresolved, 0u);
    atomicStore(&stats.momentum_q_low, 0u);
    atomicStore(&stats.momentum_q_high, 0);
    atomicStore(&stats.momentum_r_low, 0u);
    atomicStore(&stats.momentum_r_high, 0);
    atomicStore(&stats.tiles, 0u);
    atomicStore(&stats.tiles_awake, 0u);
    atomicStore(&stats.tiles_searched, 0u);
}

// A cast stays for one tick after its last, to wake what it was holding still.
fn drop_spent_casts() {
    var kept = 0u;
    for (var i = 0u; i < casts.count; i++) {
        let casting = casts.list[i];
        if cast_age(casting) <= i32(spells[casting.spell].duration) {
            casts.list[kept] = casting;
            kept += 1u;
        } else if i + 1u == casts.count {
            casts.aiming = 0u;
        }
    }
    casts.count = kept;
}

fn hash_type(kind: u32) -> u32 {
    let row = types[kind];
    var hashed = hash4(kind, row.layer, strengths_stiffness(row.strengths), strengths_cohesion(row.strengths));
    hashed = hash4(hash2(hashed, row.drag), u32(row.timer_rate), row.timer_limit, row.timer_becomes);
    for (var other = 0u; other < TYPES_COUNT; other++) {
        let rule = touch_rule(kind, other);
        hashed = hash3(hashed, u32(rule.heat), rule.becomes);
    }
    return hashed;
}

// An edit can move a spell off what it was holding still.
fn hash_spell(id: u32) -> u32 {
    let row = spells[id];
    let shape = hash4(row.shape, u32(row.reach), u32(row.half_width), u32(row.cosine));
    return hash4(id, shape, row.delay, row.duration);
}

fn hash_uniforms() -> u32 {
    let a = bitcast<vec3u>(vec3f(tuning.rest_distance, tuning.repulsion, tuning.attraction));
    let b = bitcast<vec3u>(vec3f(tuning.adhesion, tuning.viscosity, tuning.damping));
    return hash4(hash3(a.x, a.y, a.z), b.x, b.y, b.z);
}

@compute @workgroup_size(THREADS)
fn prepare(@builtin(local_invocation_index) thread: u32) {
    var rows = 0u;
    for (var kind = thread; kind < TYPES_COUNT; kind += THREADS) { rows += hash_type(kind); }
    for (var id = thread; id < SPELLS_COUNT; id += THREADS) { rows += hash_spell(id); }
    let fingerprint = workgroup_sum(thread, rows) + hash_uniforms();
    if thread != 0u { return; }

    laws = Laws(fingerprint, u32(fingerprint != laws.fingerprint));
    zero_counts();
    drop_spent_casts();
}
