// The table of object types, as the simulation sees it. The pipeline's schema says what each field means.

struct ObjectType {
    layer: u32,
    mass: u32,
    tags: u32,
    // In 256ths.
    fixed_stiffness: u32,
    fixed_cohesion: u32,
    // In 65,536ths.
    fixed_drag: u32,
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

@group(0) @binding(6) var<storage> types: array<ObjectType>;
@group(0) @binding(7) var<storage> touches: array<Touch>;

fn touch_rule(kind: u32, other: u32) -> Touch { return touches[kind * TYPES_MAX + other]; }
