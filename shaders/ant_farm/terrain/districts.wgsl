// A large world cut into districts, each with a home of its own.

#import "../common/world.wgsl"

const DISTRICT_SIDE = 256;

fn district_grid() -> vec2i { return max(world_extent() / DISTRICT_SIDE, vec2i(1)); }
fn district_size() -> vec2i { return world_extent() / district_grid(); }

// A place in the middle `percent` of a district, fixed by the seed and `key`.
fn place_in_district(district: vec2i, key: u32, percent: i32) -> vec2i {
    let chosen = vec2i(bytes(hash4(params.seed, key, u32(district.x), u32(district.y))).xy);
    return district * district_size() + district_size() * (128 * (100 - percent) + chosen * percent) / 25600;
}

fn district_home(district: vec2i) -> vec2i { return place_in_district(district, 0u, 40); }
