// Folds the ants' marks into the world. A thread for each ant: cells that no ant touches cost nothing.

#import "colony/brood.wgsl"
#import "colony/state.wgsl"
#import "common/calm.wgsl"
#import "common/claims.wgsl"
#import "common/ledger.wgsl"

var<storage, read_write> ants: array<StoredAnt>;
var<storage, read_write> marks: array<vec2u>;
var<storage, read_write> cells: array<u32>;
var<storage, read_write> scent: array<array<atomic<u32>, 2>>;

// Brings a channel up to the mark's level: the highest wins in any order, and no crowd can overflow it.
// An ant with food also wipes out repellent, since it is proof that the trail is good. That is on even ticks, and
// repellent is laid on odd ones, so the order of the two never matters.
fn marked(word: u32, mark: Mark) -> u32 {
    let odd_tick = (params.tick & 1u) != 0u;
    let pair = halves(word);
    if mark.channel == REPELLENT { return join_halves(vec2u(pair.x, max(pair.y, select(0u, mark.level, odd_tick)))); }
    let wipes = mark.channel == TO_FOOD && mark.level != 0u && !odd_tick;
    return join_halves(vec2u(max(pair.x, mark.level), select(pair.y, 0u, wipes)));
}

fn lay_scent(mark: Mark) {
    let index = layer_of(mark.colony) + index_of(mark.place);
    let word = word_of_channel(mark.channel);
    var seen = atomicLoad(&scent[index][word]);
    while marked(seen, mark) != seen {
        let swap = atomicCompareExchangeWeak(&scent[index][word], seen, marked(seen, mark));
        if swap.exchanged { break; }
        seen = swap.old_value;
    }
}

// The cell is looked at afresh, so matter is kept even if other passes have been moved in between.
fn exchange(slot: u32, mark: Mark) {
    let place = claimed_place(mark);
    let index = index_of(place);
    let cell = cells[index];
    let material = material_of(cell);
    var ant = unpack_ant(ants[slot]);
    let is_bailed = life_cycle && is_liquid(grain_of(cell));
    let portable = (is_powder(grain_of(cell)) || is_edible(cell) || is_bailed) && materials[material].dig_chance != 0u;
    if mark.deed == TAKE && ant.cargo == NO_CARGO && portable {
        ant.cargo = material;
        cells[index] = with_content(cell, MATERIALS_AIR);
        if !is_belonging(cell) && !is_bailed { atomicAdd(&ledger.dug, 1u); }
    } else if mark.deed == FILL && material == MATERIALS_AIR {
        // From the side, soil is tamped down, so that the mound stands and nothing slides back into the nest.
        let is_tamped = has_gravity() && is_packed(grain_of(ant.cargo));
        cells[index] = select(with_content(cell, fresh_content(ant.cargo)), ant.cargo | UNDERGROUND, is_tamped);
        ant.cargo = NO_CARGO;
    }
    ants[slot] = pack_ant(ant);
    disturb(place, place);
}

fn make_change(slot: u32) {
    var ant = unpack_ant(ants[slot]);
    if ant.change == NO_CHANGE { return; }
    var cargo = NO_CARGO;
    if ant.change == PUPATE_CARGO { cargo = pupa; }
    if ant.change == LAY_EGG { cargo = egg; }
    if ant.change == DELIVER_CARGO {
        atomicAdd(&ledger.delivered[ant.cargo], 1u);
    } else {
        book_change(ant.cargo, cargo);
    }
    ant.cargo = cargo;
    if ant.change == DIE_OF_HARM {
        atomicAdd(&ledger.died[OF_HARM], 1u);
        ant = Ant();
    }
    ant.change = NO_CHANGE;
    ants[slot] = pack_ant(ant);
}

@compute @workgroup_size(128)
fn merge(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= arrayLength(&ants) || marks[slot].y == 0u { return; }
    let mark = unpack_mark(marks[slot]);
    marks[slot] = vec2u(0u);
    // Asked for first and looked at last, so that a GPU waits for this and the scent at once.
    var best = 0u;
    if has_claim(mark) { best = atomicLoad(&presence[patch_index(claimed_place(mark), world_width())].claim); }
    lay_scent(mark);
    if has_claim(mark) && best == ticket(slot) { exchange(slot, mark); }
    if mark.has_change { make_change(slot); }
}
