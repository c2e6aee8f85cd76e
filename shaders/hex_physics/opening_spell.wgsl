// Casts the scene's spell in the middle of the screen.

#import "cast_spell.wgsl"
#import "scenes.wgsl"

@compute @workgroup_size(1)
fn cast_opening_spell() {
    let spell = scenes[params.scene].spell;
    if spells[spell].duration != 0u { cast_spell(spell, scene_center()); }
}
