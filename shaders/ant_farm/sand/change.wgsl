// One material turning into another.

#import "../common/ledger.wgsl"
#import "block.wgsl"

// Turns a cell of the block into `material`, at that material's own temperature.
fn turn_into(own: u32, material: u32) {
    let before = cell_in(own);
    if material == material_of(before) { return; }
    book_change(material_of(before), material);
    var cell = fresh_content(material);
    // A beam that chars is no better held up than it was.
    if is_solid(grain_of(before)) && is_solid(grain_of(cell)) {
        cell = with_strain(cell | (before & LOOSE), strain_of(before));
    }
    if is_bursting(before) && cell_radius(before) != 0u { cell = with_burst(cell, cell_radius(before)); }
    set_cell(own, cell);
    set_heat(own, 0);
}

// The same, and if the cell was an explosive, it goes off.
fn burn_into(own: u32, material: u32) {
    let before = material_of(cell_in(own));
    let radius = materials[before].blast_radius;
    turn_into(own, material);
    if radius != 0u && material != before { set_cell(own, with_burst(cell_in(own), radius)); }
}

// No cell gets colder than -273 °C, or so hot that its heat would overflow.
fn set_heat_within_limits(own: u32, gained: i32) {
    let material = material_of(cell_in(own));
    let least = heat_to_reach(material, 0) - materials[material].latent_heat;
    let most = heat_to_reach(material, HOTTEST) + materials[material].latent_heat;
    set_heat(own, select(clamp(gained, least, most), 0, materials[material].holds_temperature != 0u));
}
