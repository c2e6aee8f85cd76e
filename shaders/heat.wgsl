#import "passgraph/pipeline.wgsl"

fn start(p: vec2i) -> f32 { return f32(distance(vec2f(p), vec2f(heat_size()) / 2) < 30); }

fn diffuse(p: vec2i) -> f32 {
    let across = heat_at(p + vec2i(1, 0)) + heat_at(p - vec2i(1, 0));
    let down = heat_at(p + vec2i(0, 1)) + heat_at(p - vec2i(0, 1));
    return mix(heat_at(p), (across + down) / 4, params.spread);
}

fn total(p: vec2i) -> f32 { return heat_at(p); }

fn warm(p: vec2i) -> f32 { return select(heat_at(p), 1, distance(vec2f(p), params.pointer) < 8); }
