// Which tiles `sand`, `flight` and `census` may skip. A pass that changes a cell calls `disturb`. One that does not
// import this file may change cells all the same: every tile then wakes after it.

#import "passgraph/sleep.wgsl"
#import "world.wgsl"

// Four grids of one size: the sand's tiles, the census's, the flight's, and a count of visits.
var<storage, read_write> calm: array<atomic<u32>>;

// How far a block of sand looks, in any direction.
const SAND_REACH = 11;

const SOMETHING_FLIES = 1u;
const SOMETHING_BURSTS = 2u;

// Blocks overhang the edges, which may take one more tile.
fn sand_tiles() -> vec2u { return vec2u(world_extent()) / SAND_TILE + 1u; }
fn sand_tile(tile: vec2u) -> u32 { return tile.y * sand_tiles().x + tile.x; }
fn census_tile(tile: vec2u) -> u32 { return sand_tile(tile + vec2u(0u, sand_tiles().y)); }
// The complement of what `sand` found in this tile for `flight` to do, so that 0 is everything.
fn flight_tile(tile: vec2u) -> u32 { return sand_tile(tile + vec2u(0u, 2u * sand_tiles().y)); }
fn visit_counter() -> u32 { return sand_tile(vec2u(0u, 3u * sand_tiles().y)); }

fn wake_sand(first: vec2i, last: vec2i) {
    let seen_from = vec4(first - SAND_REACH, last + SAND_REACH);
    let tiles = vec4u(clamp(seen_from, vec4i(0), world_extent().xyxy)) / SAND_TILE;
    wake_tiles(tiles.xy, tiles.zw, sand_tiles().x);
}

// Wakes one of the grids whose tiles look no farther than their own cells.
fn wake_grid(grid: u32, tile_size: u32, first: vec2i, last: vec2i) {
    let tiles = vec4u(vec4(nearest_inside(first), nearest_inside(last))) / tile_size;
    let start = vec2u(0u, grid * sand_tiles().y);
    wake_tiles(tiles.xy + start, tiles.zw + start, sand_tiles().x);
}

// A nest looks at the cell above it.
fn wake_census(first: vec2i, last: vec2i) { wake_grid(1u, CENSUS_TILE, first, last + vec2i(0, 1)); }

// The cells from `first` to `last` have changed.
fn disturb(first: vec2i, last: vec2i) {
    wake_sand(first, last);
    wake_census(first, last);
    wake_grid(2u, SAND_TILE, first, last);
}
