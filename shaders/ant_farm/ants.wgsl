// One tick in the life of an ant. It reads the world and changes only itself: `discretize` and `merge` do the rest.

#import "ants/ant.wgsl"
#import "ants/brain.wgsl"
#import "ants/habits.wgsl"
#import "ants/physics.wgsl"
#import "ants/senses.wgsl"
#import "ants/steering.wgsl"

var<storage, read_write> ants: array<StoredAnt>;
var<storage> order: array<u32>;

// Threads that run together wait for each other's branches. So while a GPU has room, few ants share a workgroup.
override ant_threads: u32;
override sorts_ants: bool;

fn live() {
    feel();
    if life_cycle { feel_for_water(); }
    if succumb() { return; }
    finish_deed();
    if is_buried() {
        ant.level = BURIED;
        dig_out();
        return;
    }
    ant.buried = 0u;
    keep_store();
    if !life_cycle { choose_job(); }
    choose_hand();
    watch_progress();
    if life_cycle { take_stock(); }
    ant.level = think();
    if plan.walks {
        let walkable = walkable_sides();
        steer(walkable);
        walk(walkable);
    }
    turn_body();
}

@compute @workgroup_size(ant_threads)
fn move_ants(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&ants) { return; }
    var slot = id.x;
    if sorts_ants { slot ^= order[id.x]; }
    ant = unpack_ant(ants[slot]);
    if !ant.awake || ant.change != NO_CHANGE { return; }
    dice = tick_hash(FOR_ANTS, slot);
    if life_cycle {
        own_slot = slot;
        life = lives[slot];
        life.colony %= colonies;
    }
    live();
    if life_cycle {
        life.still = u32(!plan.walks && ant.deed == IDLE);
        lives[slot] = life;
    }
    ants[slot] = pack_ant(ant);
}
