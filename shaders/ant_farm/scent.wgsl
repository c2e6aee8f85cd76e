// Diffusion and decay. Like the sand, scent moves within 2 x 2 blocks that shift each tick. That lets it be updated in
// place, and it passes only between open cells that share a side, so no wall leaks.

#import "common/cells.wgsl"

struct Settings {
    to_food_diffusion: f32,
    repellent_diffusion: f32,
    to_home_diffusion: f32,
    to_food_decay: f32,
    repellent_decay: f32,
    to_home_decay: f32,
}

@group(1) @binding(0) var<uniform> settings: Settings;
@group(1) @binding(1) var<storage, read_write> scent: array<StoredScent>;

const STALE_PER_DIAGONAL = 11u;

// One cell of the block, with its channels as 0 if it cannot hold them.
struct Sample { pheromones: vec3u, fresh_air: u32, holds_scent: bool, holds_air: bool, in_tunnel: bool }

fn scent_at(place: vec2i) -> vec4u {
    return select(vec4u(0u), unpack_scent(scent[index_of(nearest_inside(place))]), is_inside(place));
}

fn sample_at(place: vec2i, stored: vec4u) -> Sample {
    let cell = cell_at(place);
    let grain = grain_of(cell);
    let open = !is_firm(grain);
    let fresh_air = select(0u, select(FULL_SCENT, stored[FRESH_AIR], is_underground(cell)), open);
    return Sample(select(vec3u(0u), stored.xyz, is_gas(grain)), fresh_air, is_gas(grain), open, open & is_underground(cell));
}

// What flows from `other` into `own`, as a wrapping sum. A quarter of the difference at most, which evens them out.
fn inflow(own: Sample, other: Sample) -> vec3u {
    let diffusion = vec3f(settings.to_food_diffusion, settings.repellent_diffusion, settings.to_home_diffusion);
    let difference = max(own.pheromones, other.pheromones) - min(own.pheromones, other.pheromones);
    let flow = (difference * vec3u(diffusion * f32(CERTAIN / 4u))) >> vec3u(16u);
    return select(vec3u(0u), select(flow, vec3u(0u) - flow, own.pheromones > other.pheromones), own.holds_scent & other.holds_scent);
}

// The rounding is dithered. Rounded down, a faint trail would last for ever; rounded up, it would go at once.
fn decayed(pheromones: vec3u, noise: u32) -> vec3u {
    let decay = vec3u(vec3f(settings.to_food_decay, settings.repellent_decay, settings.to_home_decay) * f32(CERTAIN));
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

fn update(place: vec2i, own: Sample, beside: Sample, stacked: Sample, opposite: Sample) {
    let mixed = own.pheromones + inflow(own, beside) + inflow(own, stacked);
    let next = vec4u(decayed(mixed, tick_hash(FOR_SCENT, index_of(place))), aired(own, beside, stacked, opposite));
    if is_inside(place) { scent[index_of(place)] = pack_scent(next); }
}

@compute @workgroup_size(32, 4)
fn spread_scent(@builtin(global_invocation_id) id: vec3u) {
    let a = block_corner(id.xy);
    let b = a + vec2i(1, 0);
    let c = a + vec2i(0, 1);
    let d = a + vec2i(1, 1);
    let stored = array(scent_at(a), scent_at(b), scent_at(c), scent_at(d));
    if all((stored[0] | stored[1] | stored[2] | stored[3]) == vec4u(0u)) { return; }

    let top_left = sample_at(a, stored[0]);
    let top_right = sample_at(b, stored[1]);
    let bottom_left = sample_at(c, stored[2]);
    let bottom_right = sample_at(d, stored[3]);
    update(a, top_left, top_right, bottom_left, bottom_right);
    update(b, top_right, top_left, bottom_right, bottom_left);
    update(c, bottom_left, bottom_right, top_left, top_right);
    update(d, bottom_right, bottom_left, top_right, top_left);
}
