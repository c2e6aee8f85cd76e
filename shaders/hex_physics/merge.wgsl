// Turns a group of objects into one. A group is a set of bits, as in `arrivals.wgsl`, and the importing shader
// supplies `fn member_words(cell: vec3i, bit: u32) -> vec4u`, which reads one of them.

#import "passgraph/reduce.wgsl"
#import "arrivals.wgsl"
#import "stats.wgsl"
#import "types.wgsl"

struct MergeRule {
    found: u32,
    becomes: u32,
}

var<storage> merge_rules: array<MergeRule>;

// Either type's row may hold the rule. With none, the heavier type stays.
fn merged_kind(heavier: u32, lighter: u32) -> u32 {
    let rule = merge_rules[heavier * TYPES_MAX + lighter];
    if rule.found != 0u { return rule.becomes; }
    let reverse = merge_rules[lighter * TYPES_MAX + heavier];
    return select(heavier, reverse.becomes, reverse.found != 0u);
}

// With its offset measured from `cell`.
fn member(cell: vec3i, bit: u32) -> Object {
    var object = unpack_object(member_words(cell, bit));
    object.offset += source_step(bit) * PITCH;
    return object;
}

fn greatest_member(cell: vec3i, group: u32) -> u32 {
    var best = 0u;
    var best_mass = 0u;
    var best_index = 0u;
    for (var rest = group; rest != 0u; rest &= rest - 1u) {
        let bit = firstTrailingBit(rest);
        let mass = member(cell, bit).mass;
        let index = cell_index(source_cell(cell, bit));
        if outranks(mass, index, best_mass, best_index) {
            best = bit;
            best_mass = mass;
            best_index = index;
        }
    }
    return best;
}

// A sum of vectors, each times a mass.
struct Moment {
    q: Wide,
    r: Wide,
}

fn add_moment(sum: Moment, v: vec2i, mass: u32) -> Moment {
    return Moment(wide_add(sum.q, wide_product(v.x, mass)), wide_add(sum.r, wide_product(v.y, mass)));
}

fn mean(sum: Moment, mass: u32) -> vec2i { return vec2i(wide_round_div(sum.q, mass), wide_round_div(sum.r, mass)); }

// Types fold from the greatest member to the least. Sums are taken relative to the greatest, so that rounding does
// not depend on where the group is or how fast it goes.
fn merge_group(cell: vec3i, group: u32) -> Object {
    let first = greatest_member(cell, group);
    let leader = member(cell, first);
    var merged = leader;
    var offsets = Moment();
    var velocities = Moment();
    for (var rest = group ^ (1u << first); rest != 0u;) {
        let bit = greatest_member(cell, rest);
        rest ^= 1u << bit;
        let other = member(cell, bit);
        offsets = add_moment(offsets, other.offset - leader.offset, other.mass);
        velocities = add_moment(velocities, other.velocity - leader.velocity, other.mass);
        merged = with_kind(merged, merged_kind(merged.kind, other.kind));
        merged.mass += other.mass;
    }
    merged.offset += mean(offsets, merged.mass);
    merged.velocity += mean(velocities, merged.mass);
    return merged;
}

// Every thread must call this. Any merge keeps `overlap` going.
fn count_merges(thread: u32, merges: u32) {
    let total = workgroup_sum(thread, merges);
    if thread == 0u && total != 0u {
        atomicAdd(&stats.merges, total);
        atomicAdd(&stats.round_merges, total);
    }
}
