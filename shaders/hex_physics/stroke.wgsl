// The stretch that the brush covers in one pointer sample, in coarse units.

#import "world.wgsl"

struct Stroke {
    end: vec2i,
    // From `end` back to the sample before.
    direction: vec2i,
    length: i32,
    radius: i32,
    // Whether the world's mass stays below 2^32 if the whole stroke is filled.
    has_room: u32,
}

fn in_stroke(stroke: Stroke, place: vec2i) -> bool {
    let way = coarse_way(stroke.end, place);
    let along = clamp(dot(way, stroke.direction) / UNIT, 0, stroke.length);
    return coarse_length(way - stroke.direction * along / UNIT) < stroke.radius;
}
