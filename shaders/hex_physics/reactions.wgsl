// Neighbour and timer reactions.

#import "object.wgsl"
#import "types.wgsl"

// What all of an object's neighbours do to it.
struct Exposure {
    heat: i32,
    // One more than the type it turns into, or zero. Where neighbours disagree, the highest id wins.
    change: u32,
}

fn expose(exposure: Exposure, kind: u32, other: u32) -> Exposure {
    let rule = touch_rule(kind, other);
    let change = select(rule.becomes + 1u, 0u, rule.becomes == kind);
    return Exposure(exposure.heat + rule.heat, max(exposure.change, change));
}

fn react(object: Object, exposure: Exposure) -> Object {
    if exposure.change != 0u { return with_kind(object, exposure.change - 1u); }
    let limit = types[object.kind].timer_limit;
    if limit == 0u { return object; }

    var next = object;
    next.timer = u32(max(i32(object.timer) + types[object.kind].timer_rate + exposure.heat, 0));
    if next.timer >= limit {
        next.kind = types[object.kind].timer_becomes;
        next.timer = 0u;
    }
    return next;
}
