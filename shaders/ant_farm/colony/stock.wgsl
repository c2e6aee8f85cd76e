// A nest that the seed has dug is an old one, so it starts with stores and brood. It is the first colony's.
// What this pass puts down is no wall to it, so the order of its threads does not matter.

#import "../common/edit.wgsl"
#import "buffers.wgsl"
#import "hollows.wgsl"

override fruit: u32;

@compute @workgroup_size(32, 4)
fn stock(@builtin(global_invocation_id) id: vec3u) {
    let place = vec2i(id.xy);
    if cell_at(place) != (MATERIALS_AIR | UNDERGROUND) { return; }
    let zone = zone_of_hollow(place);
    set_plot(place, owned_plot(zone, 0u) | KEPT_OPEN);

    dice = tick_hash(FOR_FRUIT, index_of(place));
    if zone == STORE {
        cells[index_of(place)] = fresh_content(fruit) | UNDERGROUND;
    } else if zone == NURSERY && one_in(2u) {
        cells[index_of(place)] = fresh_content(select(egg, pupa, one_in(2u))) | (roll() & AGE_BITS) | UNDERGROUND;
    }
}
