// A square map of the types that are on top, which the viewer's fill and eyedropper look at.

#import "world.wgsl"

var<storage> cells: array<vec4u>;

// No type has this id.
const NOTHING = 0xffffffffu;
// In pitches. This closes the gaps between objects that lie side by side.
const OBJECT_REACH = 0.9;

// The type of the object that is nearest to an axial point, if one is within reach.
fn kind_near(point: vec2f, layer: i32) -> u32 {
    let rounded = hex_round(point);
    let cell = vec3i(wrap2(rounded, vec2i(i32(params.world_size))), layer);
    var kind = NOTHING;
    var nearest = OBJECT_REACH;
    for (var bit = 0u; bit < BLOCK * BLOCK; bit++) {
        let step = bit_step(bit);
        if hex_ring(step) > 1 { continue; }
        let object = unpack_object(cells[cell_index(cell_at(cell, step))]);
        let place = vec2f(rounded + step) + vec2f(object.offset) / f32(PITCH);
        let distance = length(hex_to_point(point - place));
        if object.mass != 0u && distance < nearest {
            kind = object.kind;
            nearest = distance;
        }
    }
    return kind;
}

fn survey(p: vec2i) -> u32 {
    let world_in_pitches = f32(params.world_size) * vec2f(1, sqrt(3) / 2);
    let point = hex_from_point((vec2f(p) + 0.5) / vec2f(kinds_on_top_size()) * world_in_pitches);
    var on_top = NOTHING;
    for (var layer = 0; layer < i32(params.layers); layer++) {
        let kind = kind_near(point, layer);
        if kind != NOTHING { on_top = kind; }
    }
    return on_top;
}
