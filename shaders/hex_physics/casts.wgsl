// The table of spells, and the spells that have been cast. Lengths are coarse units.

#import "world.wgsl"

struct Spell {
    shape: u32,
    reach: i32,
    half_width: i32,
    // The cosine of half a cone's angle, as a share of UNIT.
    cosine: i32,
    delay: u32,
    duration: u32,
    effect: u32,
    // Velocity units; for a force, times mass.
    forward: i32,
    outward: i32,
    swirl: i32,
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

// A uniform, since `forces` already has the eight storage buffers that WebGPU promises.
// Its length is the table's `max`.
var<uniform> spells: array<Spell, 256>;

// Ticks for which it has acted before this one; negative during its delay.
fn cast_age(casting: Cast) -> i32 { return i32(params.tick - casting.tick - spells[casting.spell].delay); }

fn is_acting(casting: Cast) -> bool { return u32(cast_age(casting)) < spells[casting.spell].duration; }

// Whether the place at `way` from a cast's origin is inside its shape.
fn covers(spell: Spell, direction: vec2i, way: vec2i) -> bool {
    let along = dot(way, direction);
    if spell.shape == SHAPE_RECTANGLE {
        let across = way.y * direction.x - way.x * direction.y;
        return along >= 0 && along < spell.reach * UNIT && abs(across) < spell.half_width * UNIT;
    }
    let distance = coarse_length(way);
    return distance < spell.reach && (spell.shape != SHAPE_CONE || along >= distance * spell.cosine);
}
