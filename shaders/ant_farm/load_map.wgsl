// Makes the world from a picture, stretched to fit. Each pixel becomes the material nearest to it in colour.

#import "common/materials.wgsl"
#import "common/world.wgsl"

var map: texture_2d<f32>;
var<storage, read_write> cells: array<u32>;

override MATERIALS_COUNT: u32;

// An open cell is a tunnel if packed soil lies no farther above it than this.
const HIGHEST_ROOF = 32;

fn material_in_picture(place: vec2i) -> u32 {
    let pixel = (vec2u(place) * 2u + 1u) * textureDimensions(map) / (vec2u(world_extent()) * 2u);
    let color = vec4i(round(textureLoad(map, pixel, 0) * 255.0));
    if color.a < 128 { return MATERIALS_AIR; }
    var nearest = vec2u(MATERIALS_AIR, 0xffffffffu);
    for (var material = 0u; material < MATERIALS_COUNT && nearest.y != 0u; material++) {
        let difference = color.rgb - vec3i(bytes(materials[material].color).rgb);
        let distance = u32(dot(difference, difference));
        if distance < nearest.y { nearest = vec2u(material, distance); }
    }
    return nearest.x;
}

// Until a file is given, `map` is one transparent pixel.
fn has_picture() -> bool { return any(textureDimensions(map) != vec2u(1u)) || textureLoad(map, vec2u(0u), 0).a != 0.0; }

@compute @workgroup_size(32, 4)
fn load_map(@builtin(global_invocation_id) id: vec3u) {
    let place = vec2i(id.xy);
    if !is_inside(place) || !has_picture() { return; }
    var cell = material_in_picture(place);
    var overhead = cell;
    for (var up = 1; up <= min(place.y, HIGHEST_ROOF) && !is_firm(grain_of(overhead)); up++) {
        overhead = material_in_picture(place - vec2i(0, up));
    }
    cells[index_of(place)] = cell | select(0u, UNDERGROUND, is_packed(grain_of(overhead)));
}
