// What an ant feels: its own cell, its eight neighbours, and eight cells at the tips of its legs and feelers.

#import "ant.wgsl"

@group(1) @binding(3) var<storage> scent: array<StoredScent>;
@group(1) @binding(4) var<storage> presence: array<Patch>;

// Each field is a set of sides.
struct Ring { firm: u32, food: u32, nest: u32, harmful: u32, underground: u32, powder: u32, loose: u32 }

struct Senses {
    cell: u32,
    scent: vec4u,
    near: Ring,
    far: Ring,
    // The sides that are firm at two and three times that distance. Felt only in a tunnel, when nothing nearer is.
    farther: u32,
    farthest: u32,
}

var<private> senses: Senses;

fn far_step(side: u32) -> vec2i { return step_to(side) * (3 - i32(side & 1u)); }

// A cell's qualities, one in the lowest bit of each byte, so that shifting by the side and joining makes the sets.
fn qualities(cell: u32) -> vec2u {
    let grain = grain_of(cell);
    let tags = materials[material_of(cell)].tags;
    let tagged = vec3u((vec3u(tags) & vec3u(TAGS_EDIBLE, TAGS_NEST, TAGS_HARMFUL)) != vec3u(0u));
    let soil = vec3u(vec3(is_underground(cell), is_powder(grain), is_powder(grain) & !is_packed(grain)));
    return vec2u(join_bytes(vec4u(u32(is_firm(grain)), tagged)), join_bytes(vec4u(soil, 0u)));
}

fn ring_of(joined: vec2u) -> Ring {
    let first = bytes(joined.x);
    let second = bytes(joined.y);
    return Ring(first.x, first.y, first.z, first.w, second.x, second.y, second.z);
}

fn feel() {
    var near = vec2u(0u);
    var far = vec2u(0u);
    for (var side = 0u; side < 8u; side++) {
        near |= qualities(cell_at(here() + step_to(side))) << vec2u(side);
        far |= qualities(cell_at(here() + far_step(side))) << vec2u(side);
    }
    let smell = unpack_scent(scent[index_of(nearest_inside(here()))]);
    senses = Senses(cell_at(here()), smell, ring_of(near), ring_of(far), 0u, 0u);
    if !in_tunnel() || (senses.near.firm | senses.far.firm) != 0u { return; }
    for (var side = 0u; side < 8u; side++) {
        senses.farther |= u32(is_firm(grain_at(here() + 2 * far_step(side)))) << side;
        senses.farthest |= u32(is_firm(grain_at(here() + 3 * far_step(side)))) << side;
    }
}

fn in_tunnel() -> bool { return has_gravity() && is_underground(senses.cell); }
fn is_below(cells_of_tunnel: u32) -> bool {
    return in_tunnel() && senses.scent[FRESH_AIR] < FULL_SCENT - cells_of_tunnel * STALE_PER_CELL;
}

fn on_surface() -> bool { return has_gravity() && !is_underground(senses.cell); }

// The neighbours that are not behind the meeting corners of two firm cells.
fn reachable_sides() -> u32 {
    let firm = senses.near.firm;
    return ALL_SIDES & ~(DIAGONAL_SIDES & rotated(firm, 1u) & rotated(firm, 7u));
}

fn open_sides() -> u32 { return reachable_sides() & ~senses.near.firm; }

fn ants_at(place: vec2i) -> i32 {
    let occupied = presence[patch_index(nearest_inside(place), world.world_size)].occupied;
    return i32(is_inside(place) & ((occupied & patch_bit(place)) != 0u));
}

// It feels for other ants in two cells that way. Counting a whole patch would tie its turns to the grid of patches.
fn crowd_at(angle: u32) -> i32 {
    return ants_at(here() + scaled(direction(angle), 2)) + ants_at(here() + scaled(direction(angle), 3));
}
