// Conway's Game of Life. The import declares `params`, `cells_at` and `cells_set` from the pipeline.

#import "passgraph/hash.wgsl"
#import "passgraph/pipeline.wgsl"

const BRUSH_RADIUS = 1.5;
const BACKGROUND = vec3f(0.003, 0.005, 0.01);

fn survives(neighbors: u32) -> bool { return neighbors == 2u || neighbors == 3u; }
fn is_born(neighbors: u32) -> bool { return neighbors == 3u; }
fn is_alive(cell: vec2i) -> bool { return cells_at(cell) != 0; }

fn live_neighbors(cell: vec2i) -> u32 {
    var total = 0u;
    for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) {
            if x != 0 || y != 0 { total += u32(is_alive(cell + vec2i(x, y))); }
        }
    }
    return total;
}

fn scatter(cell: vec2u) -> u32 { return u32(hash_unit(hash3(params.seed, cell.x, cell.y)) < params.density); }

fn advance(cell: vec2i) -> u32 {
    let neighbors = live_neighbors(cell);
    return u32(select(is_born(neighbors), survives(neighbors), is_alive(cell)));
}

struct Census { alive: atomic<u32> }
var<storage, read_write> census: Census;

fn count(cell: vec2i) {
    if is_alive(cell) { atomicAdd(&census.alive, 1); }
}

// Paints the cells near the line that the pointer has just moved along.
fn draw(cell: vec2i) {
    let stroke = params.pointer - params.last_pointer;
    let offset = vec2f(cell) + 0.5 - params.last_pointer;
    let nearest = stroke * saturate(dot(offset, stroke) / max(dot(stroke, stroke), 1e-6));
    if distance(offset, nearest) < BRUSH_RADIUS { cells_set(cell, u32(params.buttons == 1)); }
}

// Live cells are rounded squares. Dead ones glow faintly with their live neighbours.
@fragment
fn show(@location(0) uv: vec2f) -> @location(0) vec4f {
    let point = params.camera_center + (uv - 0.5) * params.camera_extent;
    let cell = vec2i(floor(point));
    let glow = 0.015 * f32(live_neighbors(cell));
    let shape = 1 - smoothstep(0.45, 0.7, length(fract(point) - 0.5));
    let light = select(glow, max(shape, glow), is_alive(cell));
    return vec4f(BACKGROUND + light * params.tint.rgb, 1);
}
