// Walks through the cells around a point.
#import "grid.wgsl"

@group(0) @binding(0) var<storage> neighbours: NeighbourGrid;

struct NeighbourSearch {
    // The neighbour that `next_neighbour` found last. In a box that wraps, `offset` leads to its nearest image.
    index: u32,
    offset: NeighbourVector,
    distance: f32,

    // The rest is the search's own.
    centre: NeighbourVector,
    left_out: u32,
    // The block of cells to look in, and how many of them are still to come.
    corner: NeighbourCell,
    block: NeighbourCell,
    cells_left: i32,
    // The cell that is being looked in, and the slots that are left of its bucket.
    cell: NeighbourCell,
    slot: u32,
    end: u32,
}

// A search for all the particles that are closer to a point than the radius.
fn neighbours_near(point: NeighbourVector) -> NeighbourSearch {
    let space = neighbours.space;
    var search: NeighbourSearch;
    search.centre = point;
    search.left_out = 0xffffffffu;
    if neighbour_has_cell(space, point) {
        search.corner = neighbour_cell(space, point) - 1;
        // In a box of fewer than three cells, three in a row would be one of them twice.
        search.block = select(NeighbourCell(3), min(space.cells, NeighbourCell(3)), space.cells > NeighbourCell(0));
        search.cells_left = neighbour_block_size(search.block);
    }
    return search;
}

// A search around a particle, which leaves out the particle itself.
fn neighbours_of(index: u32) -> NeighbourSearch {
    var search = neighbours_near(neighbours.slots[neighbours.slots[index].place].position);
    search.left_out = index;
    return search;
}

// Moves on to the next neighbour, and says whether there was one.
fn next_neighbour(search: ptr<function, NeighbourSearch>) -> bool {
    let space = neighbours.space;
    while (*search).slot < (*search).end || (*search).cells_left > 0 {
        if (*search).slot == (*search).end {
            neighbour_open_next_cell(search);
            continue;
        }
        let position = neighbours.slots[(*search).slot].position;
        let index = neighbours.slots[(*search).slot].index;
        (*search).slot++;
        if index == (*search).left_out || !neighbour_has_cell(space, position) { continue; }

        let offset = neighbour_shortest(space, position - (*search).centre);
        let distance = length(offset);
        // Other cells share the bucket. Their particles are found when their own cell's turn comes.
        if distance < space.radius && all(neighbour_cell(space, position) == (*search).cell) {
            (*search).index = index;
            (*search).offset = offset;
            (*search).distance = distance;
            return true;
        }
    }
    return false;
}

fn neighbour_open_next_cell(search: ptr<function, NeighbourSearch>) {
    (*search).cells_left--;
    let cell = (*search).corner + neighbour_block_cell((*search).block, (*search).cells_left);
    (*search).cell = neighbour_wrap(neighbours.space, cell);
    let bucket = neighbour_bucket((*search).cell, arrayLength(&neighbours.slots));
    (*search).slot = neighbours.slots[bucket].first;
    (*search).end = neighbours.slots[bucket].end;
}

fn neighbour_shortest(space: NeighbourSpace, offset: NeighbourVector) -> NeighbourVector {
    let divisor = select(NeighbourVector(1.0), space.period, space.period > NeighbourVector(0.0));
    return offset - space.period * round(offset / divisor);
}
