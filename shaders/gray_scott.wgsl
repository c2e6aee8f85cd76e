// Gray-Scott reaction-diffusion. A cell of the dish holds food in x and catalyst in y.

#import "passgraph/hash.wgsl"
#import "passgraph/pipeline.wgsl"

const X = vec2i(1, 0);
const Y = vec2i(0, 1);
const DIFFUSION = vec2f(1, 0.5);
const STERILE = vec2f(1, 0);
const COLONY = vec2f(0.5, 0.5);
const PLOT_SIZE = 6;
const COLONY_CHANCE = 0.02;
const BRUSH_RADIUS = 6;

fn inoculate(p: vec2u) -> vec2f {
    let plot = p / PLOT_SIZE;
    return select(STERILE, COLONY, hash_unit(hash3(params.seed, plot.x, plot.y)) < COLONY_CHANCE);
}

// The nine-point stencil, which favours no direction as the five-point one does.
fn laplacian(p: vec2i) -> vec2f {
    let sides = dish_at(p + X) + dish_at(p - X) + dish_at(p + Y) + dish_at(p - Y);
    let corners = dish_at(p + X + Y) + dish_at(p - X - Y) + dish_at(p + X - Y) + dish_at(p - X + Y);
    return 0.2 * sides + 0.05 * corners - dish_at(p);
}

fn react(p: vec2i) -> vec2f {
    let here = dish_at(p);
    let eaten = here.x * here.y * here.y;
    let reaction = vec2f(params.feed * (1 - here.x) - eaten, eaten - (params.feed + params.kill) * here.y);
    return saturate(here + DIFFUSION * laplacian(p) + reaction);
}

fn draw(p: vec2i) {
    let paint = select(STERILE, COLONY, params.buttons == 1);
    if distance(vec2f(p) + 0.5, params.pointer) < BRUSH_RADIUS { dish_set(p, paint); }
}

const BACKGROUND = vec3f(0.004, 0.012, 0.03);
const TOWARDS_LIGHT = vec3f(-0.48, -0.6, 0.64);
const RELIEF = 6;

// Interpolated between the four nearest cells.
fn catalyst(point: vec2f) -> f32 {
    let p = vec2i(floor(point - 0.5));
    let along = fract(point - 0.5);
    let upper = mix(dish_at(p).y, dish_at(p + X).y, along.x);
    let lower = mix(dish_at(p + Y).y, dish_at(p + X + Y).y, along.x);
    return mix(upper, lower, along.y);
}

// Lights the catalyst as if it were a height.
@fragment
fn show(@location(0) uv: vec2f) -> @location(0) vec4f {
    let point = params.camera_center + (uv - 0.5) * params.camera_extent;
    let height = catalyst(point);
    let slope = vec2f(catalyst(point + vec2f(X)), catalyst(point + vec2f(Y))) - height;
    let light = saturate(dot(normalize(vec3f(-RELIEF * slope, 1)), TOWARDS_LIGHT));
    let body = smoothstep(0.12, 0.28, height);
    let color = mix(BACKGROUND, params.tint.rgb, body) * (0.1 + 1.2 * light * light);
    return vec4f(color + 0.5 * body * pow(light, 24), 1);
}
