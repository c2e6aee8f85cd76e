// Reads a pointer sample, in one thread. The right button casts a spell, and aims it while it is held.
// The pointer's places and the brush's radius are in coarse units.

#import "cast_spell.wgsl"
#import "stats.wgsl"
#import "stroke.wgsl"
#import "types.wgsl"

var<storage, read_write> stroke: Stroke;

const LEFT = 1u;
const RIGHT = 2u;
const LONGEST_STROKE = 256 * COARSE_PITCH;

fn has_room(length: i32) -> bool {
    // The brush's lattice has less than one point to a square of one pitch.
    let width = 2u * params.brush_radius / u32(COARSE_PITCH) + 2u;
    let most_objects = width * (width + u32(length / COARSE_PITCH));
    return most_objects <= ~atomicLoad(&stats.mass) / types[params.brush].mass;
}

fn trace_stroke() {
    let dragged = (params.last_buttons & LEFT) != 0u;
    let back = select(vec2i(0), coarse_way(params.place, params.last_place), dragged);
    let length = min(coarse_length(back), LONGEST_STROKE);
    stroke = Stroke(params.place, direction_of(back), length, i32(params.brush_radius), u32(has_room(length)));
}

fn cast_and_aim() {
    if (params.buttons & RIGHT) == 0u {
        casts.aiming = 0u;
    } else if (params.last_buttons & RIGHT) == 0u {
        casts.aiming = u32(cast_spell(params.spell, params.place));
    } else if casts.aiming != 0u {
        let way = coarse_way(casts.list[casts.count - 1u].origin, params.place);
        if coarse_length(way) >= COARSE_PITCH { casts.list[casts.count - 1u].direction = direction_of(way); }
    }
}

@compute @workgroup_size(1)
fn read_pointer() {
    trace_stroke();
    cast_and_aim();
}
