// Sums the census up into `stats`, holds it against the ledger, and empties it. One workgroup, a thread a material.

#import "colony/books.wgsl"
#import "common/activity.wgsl"
#import "common/calm.wgsl"
#import "common/ledger.wgsl"
#import "common/tally.wgsl"
#import "common/world.wgsl"

var<storage, read_write> stats: Stats;

struct Sums { lying: atomic<u32>, carried: atomic<u32>, total: atomic<u32>, booked: atomic<u32> }

const FOOD = 0u;
const INEDIBLE_POWDER = 1u;

var<workgroup> sums: array<Sums, 2>;
var<workgroup> all_delivered: atomic<u32>;
var<workgroup> unbalanced: atomic<u32>;

// The loads come first, so that a GPU waits for them all at once.
fn add_material(material: u32, counted_once: bool) {
    let lying = atomicLoad(&tally.lying[material]);
    let carried = atomicLoad(&tally.carried[material]);
    let delivered = atomicLoad(&ledger.delivered[material]);
    var booked = atomicLoad(&ledger.booked[material]);
    let opened = atomicLoad(&ledger.opened) != 0u;
    let edible = is_edible(material);
    let powder = is_powder(grain_of(material));
    let total = lying + carried + delivered;
    atomicStore(&tally.lying[material], 0u);
    atomicStore(&tally.carried[material], 0u);
    if counted_once & !opened {
        booked = total;
        atomicStore(&ledger.booked[material], total);
    }
    if (total | booked) == 0u { return; }

    if total != booked { atomicAdd(&unbalanced, 1u); }
    atomicAdd(&all_delivered, delivered);
    if !edible && !powder { return; }
    let kind = select(INEDIBLE_POWDER, FOOD, edible);
    atomicAdd(&sums[kind].lying, lying);
    atomicAdd(&sums[kind].carried, carried);
    atomicAdd(&sums[kind].total, total);
    atomicAdd(&sums[kind].booked, booked);
}

// Divided in integers, since adapters round a division of floats differently.
fn ratio(part: u32, whole: u32) -> f32 {
    let excess = max(firstLeadingBit(whole | 1u), 14u) - 14u;
    return f32(((part >> excess) << 16u) / max(whole >> excess, 1u)) * (1.0 / f32(CERTAIN));
}

fn summary(awake: u32, foragers: u32, door: u32, dug: u32) -> Stats {
    var next: Stats;
    next.active_ants = awake;
    next.budget = params.ant_budget;
    next.foragers = foragers;
    next.forager_ratio = ratio(foragers, awake);
    next.delivered = atomicLoad(&all_delivered);
    next.dug = dug;
    next.food_left = atomicLoad(&sums[FOOD].lying);
    next.food_carried = atomicLoad(&sums[FOOD].carried);
    next.food_total = atomicLoad(&sums[FOOD].total);
    next.food_booked = atomicLoad(&sums[FOOD].booked);
    next.powder_carried = atomicLoad(&sums[INEDIBLE_POWDER].carried);
    next.powder_total = atomicLoad(&sums[INEDIBLE_POWDER].total);
    next.powder_booked = atomicLoad(&sums[INEDIBLE_POWDER].booked);
    next.unbalanced = atomicLoad(&unbalanced);
    next.door = select(vec2i(vec2u(~door % world_width(), ~door / world_width())), vec2i(-1), door == 0u);
    if life_cycle { return with_life_cycle(next); }
    return next;
}

const ACTIVITY_TICKS = 8u;

fn sum_up_activity(visits: u32) {
    activity.visits += visits;
    if params.tick % ACTIVITY_TICKS != ACTIVITY_TICKS - 1u { return; }
    activity.tiles_awake = f32(activity.visits) / f32(ACTIVITY_TICKS * sand_tiles().x * sand_tiles().y);
    activity.visits = 0u;
}

@compute @workgroup_size(256)
fn sum_up(@builtin(local_invocation_index) material: u32) {
    let counted_once = atomicLoad(&tally.counts) == 1u;
    let awake = atomicLoad(&tally.awake);
    let foragers = atomicLoad(&tally.foragers);
    let door = atomicLoad(&tally.door);
    let dug = atomicLoad(&ledger.dug);
    add_material(material, counted_once);
    // The last thread has no more to do, so this delays nothing.
    if material == 255u { sum_up_activity(atomicExchange(&calm[visit_counter()], 0u)); }
    storageBarrier();
    workgroupBarrier();
    if material != 0u { return; }

    atomicStore(&tally.counts, 0u);
    atomicStore(&tally.awake, 0u);
    atomicStore(&tally.foragers, 0u);
    atomicStore(&tally.door, 0u);
    if counted_once {
        stats = summary(awake, foragers, door, dug);
        atomicStore(&ledger.opened, 1u);
    }
}
