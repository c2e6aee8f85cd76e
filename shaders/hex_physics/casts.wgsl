// The table of spells, and the spells that have been cast. Lengths are coarse units.

#import "world.wgsl"

struct Spell {
    shape: u32,
    fixed_reach: i32,
    fixed_half_width: i32,
    // The cosine of half a cone's angle, as a share of UNIT.
    fixed_cosine: i32,
    delay: u32,
    duration: u32,
    effect: u32,
    // Velocity units; for a force, times mass.
    fixed_forward: i32,
    fixed_outward: i32,
    fixed_swirl: i32,
    becomes: u32,
    affects: u32,
    in_layers: u32,
    // The elements of a uniform array lie a multiple of 16 bytes apart.
    _padding_1: u32,
    _padding_2: u32,
    _padding_3: u32,
}

struct Cast {
    origin: vec2i,
    direction: vec2i,
    spell: u32,
    // The first tick after it was cast.
    tick: u32,
}

const MAX_CASTS = 64u;

// Oldest first.
struct Casts {
    list: array<Cast, MAX_CASTS>,
    count: u32,
    // Whether the pointer is still aiming the newest.
    aiming: u32,
}

override SHAPE_RECTANGLE: u32;
override SHAPE_CONE: u32;

// A uniform, since `forces` already has the eight storage buffers that WebGPU promises. Its length is the table's `max`.
@group(0) @binding(9) var<uniform> spells: array<Spell, 256>;

// Ticks for which it has acted before `tick`; negative during its delay.
fn cast_age(casting: Cast, tick: u32) -> i32 { return i32(tick - casting.tick - spells[casting.spell].delay); }

fn is_acting(casting: Cast, tick: u32) -> bool { return u32(cast_age(casting, tick)) < spells[casting.spell].duration; }

// Whether the place at `way` from a cast's origin is inside its shape.
fn covers(spell: Spell, direction: vec2i, way: vec2i) -> bool {
    let along = dot(way, direction);
    if spell.shape == SHAPE_RECTANGLE {
        let across = way.y * direction.x - way.x * direction.y;
        return along >= 0 && along < spell.fixed_reach * UNIT && abs(across) < spell.fixed_half_width * UNIT;
    }
    let distance = coarse_length(way);
    return distance < spell.fixed_reach && (spell.shape != SHAPE_CONE || along >= distance * spell.fixed_cosine);
}
