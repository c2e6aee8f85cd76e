// The wrapped grid. A cell is (q, r, layer).

#import "object.wgsl"

// Spells and the brush measure the whole world, in coarse units: this many from a cell's centre to the next.
const COARSE_PITCH = 64;

fn cell_index(cell: vec3i) -> u32 {
    return (u32(cell.z) * params.world_size + u32(cell.y)) * params.world_size + u32(cell.x);
}

// The cell at `step` from `cell`, for a step of less than a world.
fn cell_at(cell: vec3i, step: vec2i) -> vec3i {
    let size = vec2i(i32(params.world_size));
    let place = cell.xy + step;
    return vec3i(select(select(place, place - size, place >= size), place + size, place < vec2i(0)), cell.z);
}

// A set of cells near another is a word, with a bit for each cell of the 5 × 5 block around it.
const BLOCK = 5u;
const OWN_BIT = 12u;

fn step_bit(step: vec2i) -> u32 { return u32(step.y + 2) * BLOCK + u32(step.x + 2); }
fn bit_step(bit: u32) -> vec2i { return vec2i(vec2u(bit % BLOCK, bit / BLOCK)) - 2; }

// The order that settles who absorbs whom: by mass, then by cell index.
fn outranks(mass: u32, index: u32, other_mass: u32, other_index: u32) -> bool {
    return mass > other_mass || (mass == other_mass && index > other_index);
}

fn coarse_place(cell: vec2i, offset: vec2i) -> vec2i { return cell * COARSE_PITCH + offset / (PITCH / COARSE_PITCH); }

// The shortest way between two coarse places, as a Cartesian vector. A way of over 512 cells is cut short,
// so that its length squared fits a word; no spell or brush reaches that far.
fn coarse_way(start: vec2i, end: vec2i) -> vec2i {
    let way = hex_shortest(end - start, i32(params.world_size) * COARSE_PITCH);
    return hex_to_xy(clamp(way, vec2i(-512 * COARSE_PITCH), vec2i(512 * COARSE_PITCH)));
}

fn coarse_length(way: vec2i) -> i32 { return i32(integer_sqrt(u32(way.x * way.x) + u32(way.y * way.y))); }

// Directions are Cartesian vectors of this length.
const UNIT = 4096;

// Zero for a way of no length.
fn direction_of(way: vec2i) -> vec2i { return way * UNIT / max(coarse_length(way), 1); }

// Point (i, j) of the triangular lattice with `across` points along each side of the world.
struct LatticePoint {
    cell: vec2i,
    offset: vec2i,
}

fn lattice_point(point: vec2u, across: u32, nudge: vec2i) -> LatticePoint {
    let scaled = point * params.world_size;
    let offset = vec2i(scaled % across * u32(PITCH) / across) + nudge;
    let step = hex_cell(offset, PITCH);
    return LatticePoint(wrap2(vec2i(scaled / across) + step, vec2i(i32(params.world_size))), offset - step * PITCH);
}
