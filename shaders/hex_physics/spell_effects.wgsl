// What spells do to an object.

#import "casts.wgsl"
#import "types.wgsl"

override EFFECT_FORCE: u32;
override EFFECT_VELOCITY: u32;

var<storage> casts: Casts;

// An object, and the forces on it so far.
struct Pushed {
    object: Object,
    force: vec2i,
}

fn is_target(spell: Spell, kind: u32, layer: i32) -> bool {
    let has_tag = spell.affects == 0u || (spell.affects & types[kind].tags) != 0u;
    return has_tag && ((spell.in_layers >> u32(layer)) & 1u) != 0u;
}

// A spell's force or velocity at `way` from its origin.
fn spell_vector(spell: Spell, direction: vec2i, way: vec2i) -> vec2i {
    let outward = direction_of(way);
    return hex_from_xy(direction) * spell.forward / UNIT
        + hex_from_xy(outward) * spell.outward / UNIT
        + hex_from_xy(vec2i(-outward.y, outward.x)) * spell.swirl / UNIT;
}

// In casting order: a set velocity cancels the forces before it, and later spells see a change of type.
fn apply_spells(before: Pushed, cell: vec3i) -> Pushed {
    var pushed = before;
    for (var i = 0u; i < casts.count; i++) {
        let casting = casts.list[i];
        if !is_acting(casting) { continue; }
        let spell = spells[casting.spell];
        let way = coarse_way(casting.origin, coarse_place(cell.xy, pushed.object.offset));
        if !is_target(spell, pushed.object.kind, cell.z) || !covers(spell, casting.direction, way) { continue; }

        if spell.effect == EFFECT_FORCE {
            pushed.force += spell_vector(spell, casting.direction, way);
        } else if spell.effect == EFFECT_VELOCITY {
            pushed.object.velocity = spell_vector(spell, casting.direction, way);
            pushed.force = vec2i(0);
        } else {
            pushed.object = with_kind(pushed.object, spell.becomes);
        }
    }
    return pushed;
}
