// Gray-Scott reaction-diffusion on a grid that wraps. A cell holds food in x and catalyst in y.

#import "passgraph/hash.wgsl"
#import "passgraph/integer.wgsl"

struct Params {
    columns: u32,
    rows: u32,
    feed: f32,
    kill: f32,
    tint: vec3f,
    seed: u32,
    pointer: vec2f,
    buttons: u32,
    camera_center: vec2f,
    camera_extent: vec2f,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> dish: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> next: array<vec2f>;

const DIFFUSION = vec2f(1.0, 0.5);
const STERILE = vec2f(1.0, 0.0);
const COLONY = vec2f(0.5, 0.5);
const PLOT_SIZE = 6u;
const COLONY_CHANCE = 0.02;
const LEFT_BUTTON = 1u;
const BRUSH_RADIUS = 6.0;

const BACKGROUND = vec3f(0.004, 0.012, 0.03);
const TOWARDS_LIGHT = vec3f(-0.48, -0.6, 0.64);
const RELIEF = 6.0;

fn in_world(cell: vec2u) -> bool { return cell.x < params.columns && cell.y < params.rows; }
fn index(cell: vec2u) -> u32 { return cell.y * params.columns + cell.x; }

fn at(cell: vec2i) -> vec2f {
    return dish[index(vec2u(wrap2(cell, vec2i(vec2u(params.columns, params.rows)))))];
}

// The nine-point stencil, which favours no direction as the five-point one does.
fn laplacian(cell: vec2i) -> vec2f {
    let sides = at(cell + vec2i(1, 0)) + at(cell - vec2i(1, 0)) + at(cell + vec2i(0, 1)) + at(cell - vec2i(0, 1));
    let corners = at(cell + vec2i(1, 1)) + at(cell - vec2i(1, 1)) + at(cell + vec2i(1, -1)) + at(cell - vec2i(1, -1));
    return 0.2 * sides + 0.05 * corners - at(cell);
}

@compute @workgroup_size(8, 8)
fn inoculate(@builtin(global_invocation_id) id: vec3u) {
    if !in_world(id.xy) { return; }
    let plot = id.xy / PLOT_SIZE;
    next[index(id.xy)] = select(STERILE, COLONY, hash_unit(hash3(params.seed, plot.x, plot.y)) < COLONY_CHANCE);
}

@compute @workgroup_size(8, 8)
fn react(@builtin(global_invocation_id) id: vec3u) {
    if !in_world(id.xy) { return; }
    let here = dish[index(id.xy)];
    let eaten = here.x * here.y * here.y;
    let reaction = vec2f(params.feed * (1.0 - here.x) - eaten, eaten - (params.feed + params.kill) * here.y);
    next[index(id.xy)] = saturate(here + DIFFUSION * laplacian(vec2i(id.xy)) + reaction);
}

@compute @workgroup_size(8, 8)
fn draw(@builtin(global_invocation_id) id: vec3u) {
    if in_world(id.xy) && distance(vec2f(id.xy) + 0.5, params.pointer) < BRUSH_RADIUS {
        next[index(id.xy)] = select(STERILE, COLONY, params.buttons == LEFT_BUTTON);
    }
}

// Interpolated between the four nearest cells.
fn catalyst(point: vec2f) -> f32 {
    let cell = vec2i(floor(point - 0.5));
    let along = fract(point - 0.5);
    let upper = mix(at(cell).y, at(cell + vec2i(1, 0)).y, along.x);
    let lower = mix(at(cell + vec2i(0, 1)).y, at(cell + vec2i(1, 1)).y, along.x);
    return mix(upper, lower, along.y);
}

// Lights the catalyst as if it were a height.
@fragment
fn show(@location(0) uv: vec2f) -> @location(0) vec4f {
    let point = params.camera_center + (uv - 0.5) * params.camera_extent;
    let height = catalyst(point);
    let slope = vec2f(catalyst(point + vec2f(1.0, 0.0)), catalyst(point + vec2f(0.0, 1.0))) - height;
    let light = saturate(dot(normalize(vec3f(-RELIEF * slope, 1.0)), TOWARDS_LIGHT));
    let body = smoothstep(0.12, 0.28, height);
    let color = mix(BACKGROUND, params.tint, body) * (0.1 + 1.2 * light * light);
    return vec4f(color + 0.5 * body * pow(light, 24.0), 1.0);
}
