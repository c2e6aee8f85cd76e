// Which tiles `sand` and `census` may skip. A pass that changes a cell calls `disturb`. One that does not import this
// file may change cells all the same: every tile then wakes after it.

#import "passgraph/sleep.wgsl"
#import "world.wgsl"

// The sand's tiles, and below them as many again for the census.
@group(0) @binding(5) var<storage, read_write> calm: array<atomic<u32>>;

// In cells. The pipeline's counts of workgroups follow from these.
const SAND_TILE = 32u;
const CENSUS_TILE = 64u;
// How far a block of sand looks to either side and down. It looks one cell up.
const SAND_REACH = 11;

// Blocks overhang the edges, which may take one more tile.
fn sand_tiles() -> vec2u { return vec2u(world_extent()) / SAND_TILE + 1u; }
fn sand_tile(tile: vec2u) -> u32 { return tile.y * sand_tiles().x + tile.x; }
fn census_tile(tile: vec2u) -> u32 { return sand_tile(tile + vec2u(0u, sand_tiles().y)); }

// The cells from `first` to `last` have changed.
fn disturb(first: vec2i, last: vec2i) {
    let seen_from = vec4(first - SAND_REACH, last + vec2i(SAND_REACH, 2));
    let sand = vec4u(clamp(seen_from, vec4i(0), world_extent().xyxy)) / SAND_TILE;
    wake_tiles(sand.xy, sand.zw, sand_tiles().x);
    // A nest looks at the cell above it.
    let census = vec4u(vec4(nearest_inside(first), nearest_inside(last + vec2i(0, 1)))) / CENSUS_TILE;
    let below_sand = vec2u(0u, sand_tiles().y);
    wake_tiles(census.xy + below_sand, census.zw + below_sand, sand_tiles().x);
}
