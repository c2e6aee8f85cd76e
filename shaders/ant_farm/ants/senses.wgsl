// What an ant feels: its own cell, its eight neighbours, and eight cells at the tips of its legs and feelers.

#import "ant.wgsl"

var<storage> scent: array<StoredScent>;
var<storage> presence: array<Patch>;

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

fn scent_at(place: vec2i) -> StoredScent { return scent[layer_of(life.colony) + index_of(nearest_inside(place))]; }

fn far_step(side: u32) -> vec2i { return step_to(side) * (3 - i32(side & 1u)); }

// A cell's qualities are four bits apart, so that those of four sides fit in a word. All but the cell's own `LOOSE` and
// `UNDERGROUND` come from its material's `feel`.
fn qualities(place: vec2i) -> u32 {
    let cell = cells[index_of(nearest_inside(place))];
    return select(FEEL_FIRM_MASK, materials[material_of(cell)].feel | (cell & (LOOSE | UNDERGROUND)), is_inside(place));
}

// Near, and far.
fn qualities_at(side: u32) -> vec2u {
    return vec2u(qualities(here() + step_to(side)), qualities(here() + far_step(side))) << vec2u(side % 4u);
}

// `felt` has sides 0 to 3 in one word, and 4 to 7 in the other.
fn sides_with(felt: vec2u, quality: u32) -> u32 { return dot((felt / quality) & vec2u(0xfu), vec2u(1u, 16u)); }

fn ring_of(felt: vec2u) -> Ring {
    let powder = sides_with(felt, FEEL_POWDER_MASK);
    return Ring(
        sides_with(felt, FEEL_FIRM_MASK),
        sides_with(felt, FEEL_EDIBLE_MASK),
        sides_with(felt, FEEL_NEST_MASK),
        sides_with(felt, FEEL_HARMFUL_MASK),
        sides_with(felt, UNDERGROUND),
        powder,
        powder & (sides_with(felt, LOOSE) | ~sides_with(felt, FEEL_COHESIVE_MASK)),
    );
}

fn distant_walls_at(side: u32) -> vec2u {
    let walls = vec2u(qualities(here() + 2 * far_step(side)), qualities(here() + 3 * far_step(side)));
    return (walls & vec2u(FEEL_FIRM_MASK)) << vec2u(side);
}

// The sides are written out and not looped over: the offsets become constants, and the loads all start at once.
fn feel() {
    let first = qualities_at(0u) | qualities_at(1u) | qualities_at(2u) | qualities_at(3u);
    let second = qualities_at(4u) | qualities_at(5u) | qualities_at(6u) | qualities_at(7u);
    var smell = unpack_scent(scent_at(here()));
    if is_scout() { smell[REPELLENT] = 0u; }
    let near = ring_of(vec2u(first.x, second.x));
    senses = Senses(cell_at(here()), smell, near, ring_of(vec2u(first.y, second.y)), 0u, 0u);
    if !in_tunnel() || (senses.near.firm | senses.far.firm) != 0u { return; }

    let walls = distant_walls_at(0u) | distant_walls_at(1u) | distant_walls_at(2u) | distant_walls_at(3u)
        | distant_walls_at(4u) | distant_walls_at(5u) | distant_walls_at(6u) | distant_walls_at(7u);
    senses.farther = walls.x;
    senses.farthest = walls.y;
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
    let occupied = presence[patch_index(nearest_inside(place), world_width())].occupied;
    return i32(is_inside(place) & ((occupied & patch_bit(place)) != 0u));
}

// It feels for other ants in two cells that way. Counting a whole patch would tie its turns to the grid of patches.
fn crowd_at(angle: u32) -> i32 {
    return ants_at(here() + scaled(direction(angle), 2)) + ants_at(here() + scaled(direction(angle), 3));
}
