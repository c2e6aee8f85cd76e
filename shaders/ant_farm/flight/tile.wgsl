// The tile that this workgroup owns. Its cells are numbered in reading order, and dealt out to the threads in turn.

#import "../common/edit.wgsl"

// At least 8, so that a `CellSet` has room for one thread's cells.
override flight_threads: u32;

const TILE_CELLS = SAND_TILE * SAND_TILE;
override CELLS_PER_THREAD = TILE_CELLS / flight_threads;

// Each column of a tile is raised by up to this many cells. A level floor would gather what falls into a visible line.
const RAGGED = 3u;

var<private> tile_corner: vec2i;
// Two bits for each column, which repeat after 16.
var<private> raised_columns: u32;
var<private> this_thread: u32;

// How far up and to the left of the sand's tiles these lie. With a column's rise, it is from 1 to 31 cells.
fn tile_shift(tick: u32) -> vec2i {
    let chosen = halves(hash3(params.seed, tick, FOR_FLIGHT_TILES));
    return vec2i(chosen % (SAND_TILE - vec2u(1u, 1u + RAGGED)) + 1u);
}

fn flight_tiles() -> vec2u { return sand_tiles() + 1u; }

fn open_tile(group: vec2u, thread: u32) {
    tile_corner = vec2i(group * SAND_TILE) - tile_shift(params.tick);
    raised_columns = tick_hash(FOR_FLIGHT_TILES, 0u);
    this_thread = thread;
}

fn rise_of(column: i32) -> vec2i { return vec2i(0, i32((raised_columns >> (u32(column & 15) * 2u)) & RAGGED)); }
fn within_tile(place: vec2i) -> vec2u { return vec2u(place - tile_corner + rise_of(place.x - tile_corner.x)); }

fn is_in_tile(place: vec2i) -> bool { return all(within_tile(place) < vec2u(SAND_TILE)); }
fn number_in_tile(place: vec2i) -> u32 { return dot(within_tile(place), vec2u(1u, SAND_TILE)); }

fn place_in_tile(number: u32) -> vec2i {
    let within = vec2i(vec2u(number % SAND_TILE, number / SAND_TILE));
    return tile_corner + within - rise_of(within.x);
}

// The number of this thread's `nth` cell.
fn own_cell(nth: u32) -> u32 { return nth * flight_threads + this_thread; }

// A bit for each of this thread's cells.
alias CellSet = vec4u;

fn only_cell(nth: u32) -> CellSet {
    return select(CellSet(), CellSet(1u << (nth % 32u)), vec4u(nth / 32u) == vec4u(0u, 1u, 2u, 3u));
}

fn is_empty(own_cells: CellSet) -> bool { return all(own_cells == CellSet()); }

fn first_in(own_cells: CellSet) -> u32 {
    let firsts = select(firstTrailingBit(own_cells) + vec4u(0u, 32u, 64u, 96u), vec4u(128u), own_cells == CellSet());
    return min(min(firsts.x, firsts.y), min(firsts.z, firsts.w));
}

fn first_own_cell(own_cells: CellSet) -> u32 { return own_cell(first_in(own_cells)); }
fn without_first(own_cells: CellSet) -> CellSet { return own_cells & ~only_cell(first_in(own_cells)); }

fn own_cells_in(kind: u32) -> CellSet {
    var found = CellSet();
    for (var nth = 0u; nth < CELLS_PER_THREAD; nth++) {
        found |= select(CellSet(), only_cell(nth), is_in_condition(cell_at(place_in_tile(own_cell(nth))), kind));
    }
    return found;
}

// A line is walked a side at a time, so that nothing slips between the corners of a diagonal wall. `length` is the
// whole line's steps each way, and `left` those still to go. This is the next one.
fn next_step(left: vec2i, length: vec2i) -> vec2i {
    let behind_in_x = (2 * left.x - 1) * length.y > (2 * left.y - 1) * length.x;
    return select(vec2i(0, 1), vec2i(1, 0), left.y == 0 || (left.x != 0 && behind_in_x));
}
