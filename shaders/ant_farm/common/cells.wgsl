// The cells, for passes that only read them.

#import "world.wgsl"
#import "materials.wgsl"

var<storage> cells: array<u32>;

// It loads without a branch, so that a GPU can have several loads under way at once.
fn cell_at(place: vec2i) -> u32 {
    let cell = cells[index_of(nearest_inside(place))];
    return select(EDGE, cell, is_inside(place));
}

fn grain_at(place: vec2i) -> u32 { return grain_of(cell_at(place)); }
