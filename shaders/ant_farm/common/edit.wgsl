// The cells, for passes that change them in place.

#import "calm.wgsl"
#import "ledger.wgsl"

var<storage, read_write> cells: array<u32>;

fn cell_at(place: vec2i) -> u32 {
    if !is_inside(place) { return EDGE; }
    return cells[index_of(place)];
}

// Makes a cell of `material` in place of what is there, books both in the ledger, and wakes the tiles round it.
// No two threads may put the same cell.
fn put(place: vec2i, material: u32) {
    let cell = cell_at(place);
    if cell == EDGE || material == material_of(cell) { return; }
    book_change(material_of(cell), material);
    cells[index_of(place)] = with_content(cell, fresh_content(material));
    disturb(place, place);
}
