// Fruit grows under the cells of `fruit_plant`. A thread owns a column of the world.

#import "../common/edit.wgsl"
#import "../common/geometry.wgsl"
#import "state.wgsl"

override fruit_plant: u32;
override fruit: u32;

// A plant bears no more over a heap that is this deep.
const DEEPEST_HEAP = 7;

// 1 plus `swing` times `lean`, in 256ths. `lean` is from -UNIT to UNIT.
fn swung(swing: f32, lean: i32) -> u32 { return u32(UNIT * UNIT + i32(swing * f32(UNIT)) * lean) / u32(UNIT); }

fn fruit_chance(x: i32) -> u32 {
    let usual = fixed(params.food_supply) / 8u * FRUITING_PERIOD / 125u;
    let season = sine((params.tick % params.year_ticks) * 1024u / params.year_ticks * (TURN / 1024u));
    // The middle third of the world is on neither side.
    let side = i32(3 * x >= 2 * world_extent().x) - i32(3 * x < world_extent().x);
    return usual * swung(params.seasons, season) / 256u * swung(params.food_bias, side * UNIT) / 256u;
}

fn is_over_heap(start: vec2i) -> bool {
    var depth = 0;
    for (var place = start; is_inside(place) && depth < DEEPEST_HEAP && has_gravity(); place.y++) {
        let cell = cells[index_of(place)];
        if is_edible(cell) { depth++; } else if is_firm(grain_of(cell)) { break; }
    }
    return depth == DEEPEST_HEAP;
}

@compute @workgroup_size(64)
fn bear_fruit(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= world_width() { return; }
    dice = tick_hash(FOR_FRUIT, id.x);
    var above = MATERIALS_AIR;
    for (var place = vec2i(i32(id.x), 0); place.y < world_extent().y; place.y++) {
        let cell = cells[index_of(place)];
        let may_bear = above == fruit_plant && material_of(cell) == MATERIALS_AIR;
        above = material_of(cell);
        if may_bear && happens(fruit_chance(place.x)) && !is_over_heap(place) {
            put(place, fruit);
            atomicAdd(&ledger.grown, 1u);
        }
    }
}
