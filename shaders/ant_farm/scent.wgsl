// Diffusion and decay. Like the sand, scent moves within 2 x 2 blocks that shift each tick. That lets it be updated in
// place, and it passes only between open cells that share a side, so no wall leaks.

#import "colony/state.wgsl"
#import "common/cells.wgsl"

var<storage, read_write> scent: array<StoredScent>;

const STALE_PER_DIAGONAL = 11u;

// One cell of the block, with its channels as 0 if it cannot hold them.
struct Sample { pheromones: vec3u, fresh_air: u32, holds_scent: bool, holds_air: bool, in_tunnel: bool }

// Where this thread's colony has its scent.
var<private> layer: u32;

// Beyond the edge it is that of the block's other cell, and `sample_at` drops it.
fn scent_at(place: vec2i) -> StoredScent { return scent[layer + index_of(nearest_inside(place))]; }

fn sample_at(place: vec2i, words: StoredScent) -> Sample {
    let stored = unpack_scent(words);
    let cell = cell_at(place);
    let grain = grain_of(cell);
    let open = !is_firm(grain);
    let fresh_air = select(0u, select(FULL_SCENT, stored[FRESH_AIR], is_underground(cell)), open);
    let pheromones = select(vec3u(0u), stored.xyz, is_gas(grain));
    return Sample(pheromones, fresh_air, is_gas(grain), open, open & is_underground(cell));
}

// What flows from `other` into `own`, as a wrapping sum. A quarter of the difference at most, which evens them out.
fn inflow(own: Sample, other: Sample) -> vec3u {
    let diffusion = vec3f(params.to_food_diffusion, params.repellent_diffusion, params.to_home_diffusion);
    let rate = select(vec3u(0u), vec3u(diffusion * f32(CERTAIN / 4u)), own.holds_scent & other.holds_scent);
    let difference = other.pheromones - own.pheromones;
    // The high half of a negative difference is all ones. Adding it makes the shift round towards zero.
    return vec3u(vec3i(difference * rate + (difference >> vec3u(16u))) >> vec3u(16u));
}

// The rounding is dithered. Rounded down, a faint trail would last for ever; rounded up, it would go at once.
fn decayed(pheromones: vec3u, noise: u32) -> vec3u {
    let decay = vec3u(vec3f(params.to_food_decay, params.repellent_decay, params.to_home_decay) * f32(CERTAIN));
    let dither = (noise * vec3u(1u, 0x9e3779b1u, 0x85ebca6bu)) >> vec3u(16u);
    return pheromones - ((pheromones * decay + dither) >> vec3u(16u));
}

fn less(value: u32, loss: u32) -> u32 { return max(value, loss) - loss; }

// A tunnel's air goes slowly stale, unless a neighbour has better.
fn aired(own: Sample, beside: Sample, stacked: Sample, opposite: Sample) -> u32 {
    let straight = less(max(beside.fresh_air, stacked.fresh_air), STALE_PER_CELL);
    let diagonal = select(0u, less(opposite.fresh_air, STALE_PER_DIAGONAL), beside.holds_air | stacked.holds_air);
    return select(0u, max(less(own.fresh_air, 1u), max(straight, diagonal)), own.in_tunnel);
}

fn store(place: vec2i, pheromones: vec3u, fresh_air: u32) {
    dice = hash(dice);
    if is_inside(place) { scent[layer + index_of(place)] = pack_scent(vec4u(decayed(pheromones, dice), fresh_air)); }
}

// The block is  a b
//               c d
@compute @workgroup_size(16, 8)
fn spread_scent(@builtin(global_invocation_id) id: vec3u) {
    layer = layer_of(id.z);
    let corner = block_corner(id.xy);
    if any(corner >= world_extent()) { return; }
    let places = array(corner, corner + vec2i(1, 0), corner + vec2i(0, 1), corner + 1);
    let stored = array(scent_at(places[0]), scent_at(places[1]), scent_at(places[2]), scent_at(places[3]));
    if all((stored[0] | stored[1] | stored[2] | stored[3]) == StoredScent()) { return; }

    let a = sample_at(places[0], stored[0]);
    let b = sample_at(places[1], stored[1]);
    let c = sample_at(places[2], stored[2]);
    let d = sample_at(places[3], stored[3]);
    let b_to_a = inflow(a, b);
    let c_to_a = inflow(a, c);
    let b_to_d = inflow(d, b);
    let c_to_d = inflow(d, c);
    dice = tick_hash(FOR_SCENT, index_of(places[3]));
    store(places[0], a.pheromones + b_to_a + c_to_a, aired(a, b, c, d));
    store(places[1], b.pheromones - b_to_a - b_to_d, aired(b, a, d, c));
    store(places[2], c.pheromones - c_to_a - c_to_d, aired(c, d, a, b));
    store(places[3], d.pheromones + b_to_d + c_to_d, aired(d, c, b, a));
}
