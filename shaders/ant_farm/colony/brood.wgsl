// The materials of the life cycle, as the uniforms of these names choose them.
//
// An egg becomes a larva when its lifetime ends. A nurse feeds the larva, which makes it a pupa. At the end of its own
// lifetime that becomes a callow, which a porter helps to hatch.

#import "../common/materials.wgsl"

override egg: u32;
override larva: u32;
override pupa: u32;
override callow: u32;
override remains: u32;

fn is_brood(material: u32) -> bool {
    return material == egg || material == larva || material == pupa || material == callow;
}

// Food, brood and the dead belong in a nest, and are not dug out of it.
fn is_belonging(cell: u32) -> bool {
    return is_edible(cell) || is_brood(material_of(cell)) || material_of(cell) == remains;
}
