// Draws the brood larger than its cells, so that it can be told apart, and the trails of rivals in their colours.

#import "brood.wgsl"
#import "paint.wgsl"
#import "state.wgsl"

var ground: texture_2d<u32>;
var<storage> scent: array<StoredScent>;

fn brood_radii(material: u32) -> vec2f {
    if material == egg { return vec2f(0.85, 0.6); }
    return select(vec2f(1.35, 0.75), vec2f(1.15, 0.65), material == larva);
}

fn paint_brood(under: vec4f, point: vec2f, place: vec2i) -> vec4f {
    let material = material_of(cell_at(place));
    if !is_brood(material) { return under; }
    let angle = 2.4 * hash_unit(hash(index_of(place))) - 1.2;
    let way = vec2f(cos(angle), sin(angle));
    let offset = point - vec2f(place) - 0.5;
    let distance = ellipse(vec2f(dot(offset, way), offset.x * way.y - offset.y * way.x), vec2f(0.0), brood_radii(material));
    let outlined = painted(under, vec4f(rgb(0x5a3c22u), 0.85), distance - 0.15, cells_per_pixel());
    return painted(outlined, vec4f(color_of(material) * (0.85 - 0.3 * distance), 1.0), distance, cells_per_pixel());
}

fn paint_trails(place: vec2i) -> vec4f {
    var color = vec4f(0.0);
    for (var colony = 0u; colony < colonies && colonies > 1u; colony++) {
        let level = f32(unpack_scent(scent[layer_of(colony) + index_of(place)])[TO_FOOD]) / f32(FULL_SCENT);
        color = mix(color, vec4f(colony_color(colony), 1.0), 0.4 * params.scent_glow * sqrt(level));
    }
    return color;
}

@fragment
fn paint_nests(@location(0) uv: vec2f) -> @location(0) vec4f {
    let point = world_point(uv);
    let place = vec2i(floor(point));
    if !is_inside(place) { return vec4f(0.0); }
    var color = paint_trails(place);
    if plot_zone(textureLoad(ground, place, 0).x) == WILD { return color; }
    for (var near = 0; near < 9; near++) { color = paint_brood(color, point, place + vec2i(near % 3, near / 3) - 1); }
    return color;
}
