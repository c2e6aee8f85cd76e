// Draws a stalk under each plant of a seeded world, and leaves and flowers on its crown, for as long as that stands.

#import "paint.wgsl"
#import "sites.wgsl"

override fruit_plant: u32;
override fruit: u32;

struct Plant {
    @builtin(position) clip: vec4f,
    @location(0) point: vec2f,
    @location(1) @interpolate(flat) crown: vec2f,
    @location(2) @interpolate(flat) number: u32,
}

@vertex
fn place_plant(@builtin(vertex_index) corner: u32, @builtin(instance_index) number: u32) -> Plant {
    var plant: Plant;
    let crown = crown_of(number, params.food_piles);
    if material_of(cell_at(crown)) != fruit_plant { return plant; }
    let reach = f32(crown_radii().x) * 1.7;
    let bottom = select(f32(crown.y) + reach, f32(world_extent().y) * 0.6, has_gravity());
    plant.crown = vec2f(crown) + 0.5;
    plant.point = mix(plant.crown - reach, vec2f(plant.crown.x + reach, bottom), vec2f(vec2u(corner & 1u, corner >> 1u)));
    plant.clip = vec4f(clip_point(plant.point), 0.0, 1.0);
    plant.number = number;
    return plant;
}

// A pointed leaf that grows from `root` towards `angle`.
fn leaf(point: vec2f, root: vec2f, angle: f32, size: f32) -> f32 {
    let way = vec2f(cos(angle), sin(angle));
    let offset = point - root - way * size * 0.5;
    let local = vec2f(dot(offset, way), abs(offset.x * way.y - offset.y * way.x));
    return distance(local, vec2f(0.0, -0.42 * size)) - 0.66 * size;
}

// Lengths from here on are in half-widths of the crown, measured from its middle.
fn stalk_x(depth: f32, number: u32) -> f32 { return 0.16 * sin(depth * 1.3) * select(-1.0, 1.0, number % 2u == 0u); }

fn paint_stalk(at: vec2f, number: u32, pixel: f32) -> vec4f {
    let stalk = max(abs(at.x - stalk_x(at.y, number)) - 0.045 - 0.012 * at.y, -at.y);
    var color = painted(vec4f(0.0), vec4f(rgb(0x4f7a34u), 1.0), stalk, pixel);
    for (var node = 0; node < 5; node++) {
        let depth = 1.15 + 0.62 * f32(node);
        let angle = select(-0.55, -2.6, node % 2 == 0) + 0.06 * sin(f32(params.tick) * 0.015 + depth);
        let blade = leaf(at, vec2f(stalk_x(depth, number), depth), angle, 0.85);
        color = painted(color, vec4f(rgb(0x4c9440u), 1.0), blade, pixel);
    }
    return color;
}

const CROWN_LEAVES = 44u;
const CROWN_FRUITS = 13u;

// Things that are spread evenly over the crown, like the seeds of a sunflower.
fn spot(index: u32, count: u32) -> vec2f {
    let angle = f32(index) * 2.39996;
    return vec2f(cos(angle), 0.6 * sin(angle)) * sqrt(1.0 - f32(index) / f32(count));
}

fn paint_crown(under: vec4f, at: vec2f, number: u32, pixel: f32) -> vec4f {
    var color = under;
    for (var index = 0u; index < CROWN_LEAVES; index++) {
        let luck = unpack4x8unorm(hash3(params.seed, number, index));
        let root = spot(index, CROWN_LEAVES) * 0.82;
        let blade = leaf(at, root, atan2(root.y, root.x) + luck.x - 0.5, 0.5 + 0.16 * luck.y);
        color = painted(color, vec4f(color_of(fruit_plant) * (0.8 + 1.1 * luck.z - 0.7 * root.y), 1.0), blade, pixel);
    }
    for (var index = 0u; index < CROWN_FRUITS; index++) {
        let berry = distance(at, spot(index + number % 2u, CROWN_FRUITS + 1u) * 0.95 + vec2f(0.0, 0.08)) - 0.085;
        color = painted(color, vec4f(color_of(fruit) * (1.0 - 9.0 * berry), 1.0), berry, pixel);
    }
    return color;
}

@fragment
fn paint_plant(plant: Plant) -> @location(0) vec4f {
    let cell = cell_at(vec2i(floor(plant.point)));
    let is_sky = material_of(cell) == MATERIALS_AIR && !is_underground(cell) && cell != EDGE;
    if !is_sky && material_of(cell) != fruit_plant { return vec4f(0.0); }
    let scale = f32(crown_radii().x);
    let at = (plant.point - plant.crown) / scale;
    let pixel = cells_per_pixel() / scale;
    var color = vec4f(0.0);
    if has_gravity() { color = paint_stalk(at, plant.number, pixel); }
    if at.y < 1.3 { color = paint_crown(color, at, plant.number, pixel); }
    return color;
}
