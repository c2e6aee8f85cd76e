// The first ants of each colony, for `hatch`.

#import "../common/cells.wgsl"
#import "buffers.wgsl"
#import "castes.wgsl"
#import "sites.wgsl"

// A colony that starts with more ants than this has been there a while, so they are of all ages.
const YOUNG_COLONY = 50u;

// The slots are dealt out to the colonies in turn, and the first of each is its queen.
fn founder(slot: u32, count: u32) -> Life {
    if slot < colonies { return new_life(slot, CASTES_QUEEN); }
    var life = new_life(slot % colonies, CASTES_WORKER);
    if count > YOUNG_COLONY * colonies {
        life = new_life(slot % colonies, roll_caste());
        life.age = castes[life.caste].lifespan / 1024u * roll_below(768u);
        life.hunger = MEAL / 256u * roll_below(256u);
    }
    return life;
}

// The first colony starts at the world's nest, if there is one.
fn needs_nest_site(slot: u32, door: vec2i) -> bool { return slot % colonies != 0u || door.x < 0; }

// On the ground in the colony's column, passing over whatever hangs in the sky. From the top, in the middle row.
fn nest_site(colony: u32) -> vec2i {
    var place = nearest_inside(vec2i(nest_column(colony) + roll_within(3), 0));
    if !has_gravity() { return vec2i(place.x, world_extent().y / 2); }
    while place.y < world_extent().y - 1 && !is_underground(cell_at(place + vec2i(0, 1))) { place.y++; }
    while place.y > 0 && is_firm(grain_at(place)) { place.y--; }
    return place;
}
