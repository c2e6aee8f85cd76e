// Reads a pointer sample, in one thread. The right button casts a spell, and aims it while it is held.

#import "cast_spell.wgsl"
#import "stats.wgsl"
#import "stroke.wgsl"
#import "types.wgsl"

struct Sample {
    // The pipeline turns the pointer and the brush's radius into coarse units.
    place: vec2i,
    last_place: vec2i,
    radius: i32,
    buttons: u32,
    last_buttons: u32,
    tick: u32,
    brush: u32,
    spell: u32,
}

@group(1) @binding(0) var<uniform> input: Sample;
@group(1) @binding(1) var<storage, read_write> stroke: Stroke;

const LEFT = 1u;
const RIGHT = 2u;
const LONGEST_STROKE = 256 * COARSE_PITCH;

fn has_room(length: i32) -> bool {
    // The brush's lattice has less than one point to a square of one pitch.
    let width = u32(2 * input.radius / COARSE_PITCH) + 2u;
    let most_objects = width * (width + u32(length / COARSE_PITCH));
    return most_objects <= ~atomicLoad(&stats.mass) / types[input.brush].mass;
}

fn trace_stroke() {
    let dragged = (input.last_buttons & LEFT) != 0u;
    let back = select(vec2i(0), coarse_way(input.place, input.last_place), dragged);
    let length = min(coarse_length(back), LONGEST_STROKE);
    stroke = Stroke(input.place, direction_of(back), length, input.radius, u32(has_room(length)));
}

fn cast_and_aim() {
    if (input.buttons & RIGHT) == 0u {
        casts.aiming = 0u;
    } else if (input.last_buttons & RIGHT) == 0u {
        casts.aiming = u32(cast_spell(input.spell, input.place, input.tick));
    } else if casts.aiming != 0u {
        let way = coarse_way(casts.list[casts.count - 1u].origin, input.place);
        if coarse_length(way) >= COARSE_PITCH { casts.list[casts.count - 1u].direction = direction_of(way); }
    }
}

@compute @workgroup_size(1)
fn read_pointer() {
    trace_stroke();
    cast_and_aim();
}
