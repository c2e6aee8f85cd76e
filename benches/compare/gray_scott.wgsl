#import "passgraph/pipeline.wgsl"

fn inoculate(p: vec2i) -> vec2f { return select(vec2f(1, 0), vec2f(0.5), all(p < vec2i(8))); }

fn react(p: vec2i) -> vec2f {
    let here = dish_at(p);
    let sides = dish_at(p + vec2i(1, 0)) + dish_at(p - vec2i(1, 0)) + dish_at(p + vec2i(0, 1)) + dish_at(p - vec2i(0, 1));
    let corners = dish_at(p + 1) + dish_at(p - 1) + dish_at(p + vec2i(1, -1)) + dish_at(p + vec2i(-1, 1));
    let eaten = here.x * here.y * here.y;
    let reaction = vec2f(params.feed * (1 - here.x) - eaten, eaten - (params.feed + params.kill) * here.y);
    return here + vec2f(1, 0.5) * (0.2 * sides + 0.05 * corners - here) + reaction;
}
