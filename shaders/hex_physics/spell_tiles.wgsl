// Which tiles a spell may act on.

#import "casts.wgsl"
#import "tiles.wgsl"

// By a circle around the spell, so it holds whichever way the spell is aimed.
fn spell_may_touch(casting: Cast, tile: Tile) -> bool {
    let spell = spells[casting.spell];
    let center = tile.origin.xy * COARSE_PITCH + (tile.size - 1) * (COARSE_PITCH / 2);
    let corner = vec2i(spell.reach, select(0, spell.half_width, spell.shape == SHAPE_RECTANGLE));
    let reach = coarse_length(corner) + i32(tile_size + 1u) * COARSE_PITCH;
    return cast_age(casting) >= 0 && coarse_length(coarse_way(casting.origin, center)) < reach;
}
