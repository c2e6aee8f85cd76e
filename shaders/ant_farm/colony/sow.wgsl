// Gives a seeded world a plant for each of its `food_piles`. Only the crown is made of cells: ants pass before the stalk.

#import "../common/materials.wgsl"
#import "sites.wgsl"

var<storage, read_write> cells: array<u32>;

override fruit_plant: u32;

// Three round lobes, of which the middle one is the highest.
fn is_in_crown(offset: vec2i) -> bool {
    let radii = crown_radii();
    let lobe = radii.x / 2;
    let side_lobe = vec2i(abs(offset.x) - (radii.x - lobe), offset.y - (radii.y - lobe));
    return is_within(side_lobe, lobe) || is_within(offset + vec2i(0, 1), radii.y);
}

@compute @workgroup_size(32, 4)
fn sow(@builtin(global_invocation_id) id: vec3u) {
    let place = vec2i(id.xy);
    if !is_inside(place) || cells[index_of(place)] != MATERIALS_AIR { return; }
    for (var plant = 0u; plant < params.food_piles; plant++) {
        if is_in_crown(place - crown_of(plant, params.food_piles)) { cells[index_of(place)] = fruit_plant; }
    }
}
