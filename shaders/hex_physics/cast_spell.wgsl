// Adding to the list of casts, from one thread.

#import "casts.wgsl"

var<storage, read_write> casts: Casts;

// It points along x until it is aimed. Returns false, and does nothing, if the list is full.
fn cast_spell(spell: u32, origin: vec2i) -> bool {
    if casts.count == MAX_CASTS { return false; }
    casts.list[casts.count] = Cast(origin, vec2i(UNIT, 0), spell, params.tick);
    casts.count += 1u;
    return true;
}
