// Paints the shapes of the chosen scene over the world, in the order of their rows.

#import "terrain/land.wgsl"

struct Shape { scene: u32, shape: u32, material: u32, start: vec2f, end: vec2f, radius: u32, ragged: u32, hidden: u32 }

var<storage> scenery: array<Shape>;
var<storage, read_write> cells: array<u32>;

override SCENERY_COUNT: u32;
override SHAPE_BOX: u32;
override SHAPE_LINE: u32;

// Shapes are placed on a stage of this size, which is stretched to fit the world.
const STAGE = vec2i(320, 180);

// A triangle that stands on the bottom of the box.
fn is_in_heap(place: vec2i, first: vec2i, last: vec2i) -> bool {
    let size = last - first + 1;
    return abs(2 * place.x - first.x - last.x) * size.y <= (place.y - first.y + 1) * size.x;
}

fn covers(shape: Shape, on_stage: vec2i) -> bool {
    let roughness = vec2i(noise(on_stage, vec2i(9), 50u), noise(on_stage, vec2i(9), 51u)) * i32(shape.ragged);
    let place = nearest_on_stage(on_stage + ((roughness + UNIT / 2) >> vec2u(8u)));
    let start = vec2i(shape.start);
    let end = vec2i(shape.end);
    if shape.shape == SHAPE_LINE { return is_near_line(place, start, end, i32(shape.radius)); }
    let first = min(start, end);
    let last = max(start, end);
    return all(place >= first) && all(place <= last) && (shape.shape == SHAPE_BOX || is_in_heap(place, first, last));
}

fn nearest_on_stage(place: vec2i) -> vec2i { return clamp(place, vec2i(0), STAGE - 1); }

// Soil is laid down packed, and what is then hollowed out of it is a tunnel.
fn laid_over(cell: u32, material: u32) -> u32 {
    if is_packed(grain_of(material)) { return material | UNDERGROUND; }
    return with_content(cell, fresh_content(material));
}

@compute @workgroup_size(32, 4)
fn paint_scenery(@builtin(global_invocation_id) id: vec3u) {
    let place = vec2i(id.xy);
    if !is_inside(place) { return; }
    var cell = cells[index_of(place)];
    for (var row = 0u; row < SCENERY_COUNT; row++) {
        let shape = scenery[row];
        if shape.scene != params.scene || shape.hidden != 0u { continue; }
        if covers(shape, place * STAGE / world_extent()) { cell = laid_over(cell, shape.material); }
    }
    cells[index_of(place)] = cell;
}
