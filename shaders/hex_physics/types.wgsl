// The table of object types, as the simulation sees it. The pipeline's schema says what each field means.

struct ObjectType {
    layer: u32,
    mass: u32,
    tags: u32,
    // Its stiffness and cohesion, as bit fields.
    strengths: u32,
    // In 65,536ths.
    drag: u32,
    timer_rate: i32,
    timer_limit: u32,
    timer_becomes: u32,
}

// What a neighbour does to an object each tick.
struct Touch {
    heat: i32,
    becomes: u32,
}

override TYPES_MAX: u32;

var<storage> types: array<ObjectType>;
var<storage> touches: array<Touch>;

fn touch_rule(kind: u32, other: u32) -> Touch { return touches[kind * TYPES_MAX + other]; }
