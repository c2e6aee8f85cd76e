// Where the nests and the plants of a seeded world stand.

#import "../common/geometry.wgsl"
#import "state.wgsl"

// `part` of `parts` of the way across, leaving a little at each end. It is the same from either side.
fn across_meadow(part: u32, parts: u32) -> i32 {
    let offset = world_extent().x * 21 * (2 * i32(part) - i32(parts));
    return world_extent().x / 2 + sign(offset) * (abs(offset) / (50 * i32(parts)));
}

fn nest_column(colony: u32) -> i32 { return across_meadow(2u * colony + 1u, 2u * colonies); }

fn crown_radii() -> vec2i {
    let half_width = clamp(world_extent().x / 40, 4, 14);
    return vec2i(half_width, half_width / 2 + 1);
}

// Round a single nest the plants stand left and right by turns. Among rivals they are evenly spaced.
fn crown_of(plant: u32, plants: u32) -> vec2i {
    var x = across_meadow(plant, max(plants, 2u) - 1u);
    if plants == 1u { x = across_meadow(1u, 2u); }
    if colonies == 1u {
        let pairs = (plants + 1u) / 2u;
        let inwards = plant / 2u;
        x = across_meadow(select(inwards, 4u * pairs - inwards, plant % 2u == 1u), 4u * pairs);
    }
    if !has_gravity() { return vec2i(x, world_extent().y * select(1, 3, plant % 2u == 1u) / 4); }
    return vec2i(x, max(world_extent().y * i32(6u + hash2(params.seed, plant) % 4u) / 100, crown_radii().y + 2));
}
