// The grid that sort.wgsl fills and search.wgsl reads.
//
// Space is cut into cells no narrower than the radius, so a point's neighbours lie in its own cell or the ones that
// touch it. The cells are hashed into as many buckets as there are particles, so space needs no bounds.

struct NeighbourSpace {
    // The size of the box along each axis that wraps, and 0 along the others.
    period: NeighbourVector,
    // How many cells fill that box, and 0 along an axis that does not wrap.
    cells: NeighbourCell,
    cells_per_unit: NeighbourVector,
    radius: f32,
}

// Three lists of one length lie side by side, so that a search takes only one of a shader's bindings.
struct NeighbourSlot {
    // The particles, sorted by bucket and then by index.
    position: NeighbourVector,
    index: u32,
    // For each bucket, the slots that hold its particles.
    first: u32,
    end: u32,
    // For each particle, the slot that holds it.
    place: u32,
}

struct NeighbourGrid {
    space: NeighbourSpace,
    slots: array<NeighbourSlot>,
}

// A point that is not finite, or that is a billion cells away, is in no cell and is nobody's neighbour.
fn neighbour_has_cell(space: NeighbourSpace, point: NeighbourVector) -> bool {
    return neighbour_is_finite(point) && all(abs(point * space.cells_per_unit) < NeighbourVector(1e9));
}

fn neighbour_wrap(space: NeighbourSpace, cell: NeighbourCell) -> NeighbourCell {
    let cells = max(space.cells, NeighbourCell(1));
    let wrapped = (cell % cells + cells) % cells;
    return select(cell, wrapped, space.cells > NeighbourCell(0));
}

fn neighbour_cell(space: NeighbourSpace, point: NeighbourVector) -> NeighbourCell {
    return neighbour_wrap(space, NeighbourCell(floor(point * space.cells_per_unit)));
}

// The cells of a row get buckets that follow each other, so that their particles are close in memory too.
fn neighbour_bucket(cell: NeighbourCell, buckets: u32) -> u32 {
    return (neighbour_row(cell) + bitcast<u32>(cell.x)) % buckets;
}
