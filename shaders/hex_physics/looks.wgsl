// How each look of object is shaded. Floats are fine here: nothing drawn flows back into the simulation.
// Lengths are in d, and colours are linear.

struct Appearance {
    color: vec3f,
    look: u32,
    size: f32,
    opacity: f32,
    emission: f32,
    mass: u32,
    timer_limit: u32,
    timer_becomes: u32,
}

// One object, as seen from a pixel.
struct Sighting {
    // From the object to the pixel.
    way: vec2f,
    radius: f32,
    color: vec3f,
    light: vec3f,
    opacity: f32,
    // A pixel's width.
    blur: f32,
}

// What the objects of one layer add up to at a pixel. Each colour is weighted by its fourth component.
struct Canvas {
    bed: vec4f,
    balls: vec4f,
    ball_cover: f32,
    liquid: vec4f,
    liquid_slope: vec2f,
    liquid_opacity: f32,
    vapor: vec4f,
    flames: vec3f,
    shadow: f32,
}

const TO_SUN = vec3f(-0.42, -0.52, 0.74);
const SHADOW_SHIFT = vec2f(0.16, 0.2);
// Nothing is drawn further from an object than two rings are sure to reach.
const FURTHEST = 1.32;
// The strength of the liquid's field at its shore.
const SHORE = 0.3;

fn gleam(normal: vec3f) -> f32 { return pow(max(dot(normal, normalize(TO_SUN + vec3f(0.0, 0.0, 1.0))), 0.0), 40.0); }

// One at the object, falling smoothly to zero at `reach`.
fn falloff(way: vec2f, reach: f32) -> f32 { return max(1.0 - dot(way, way) / (reach * reach), 0.0); }

// `relief` is 1 for a sphere and 0 for a flat disc. Where balls overlap, the higher surface shows.
fn add_ball(canvas: ptr<function, Canvas>, seen: Sighting, relief: f32) {
    let shadow = 1.0 - smoothstep(seen.radius * 0.6, seen.radius + 0.3, length(seen.way - SHADOW_SHIFT));
    (*canvas).shadow = max((*canvas).shadow, shadow * relief * seen.opacity);
    let cover = saturate((seen.radius - length(seen.way)) / seen.blur + 0.5) * seen.opacity;
    if cover == 0.0 { return; }

    let height = falloff(seen.way, seen.radius);
    let normal = vec3f(seen.way / seen.radius, sqrt(height));
    let lit = mix(0.8, 0.3 + 0.85 * max(dot(normal, TO_SUN), 0.0), relief);
    let color = seen.color * lit + seen.light + 0.25 * sqrt(seen.color) * relief * relief * gleam(normal);
    (*canvas).balls += vec4f(color, 1.0) * cover * exp(8.0 * height);
    (*canvas).ball_cover += cover;
}

// The ground's colour also spreads into the gaps between its objects.
fn add_bed(canvas: ptr<function, Canvas>, seen: Sighting) {
    (*canvas).bed += vec4f(seen.color * 0.55, 1.0) * falloff(seen.way, min(2.0 * seen.radius, FURTHEST)) * seen.opacity;
}

// Drops add to one field, so that neighbours join up.
fn add_drop(canvas: ptr<function, Canvas>, seen: Sighting) {
    let reach = min(seen.radius * 2.4, FURTHEST);
    let near = falloff(seen.way, reach);
    (*canvas).liquid += vec4f(seen.color + seen.light, 1.0) * near * near * near;
    (*canvas).liquid_opacity += seen.opacity * near * near * near;
    (*canvas).liquid_slope += seen.way * near * near * 6.0 / (reach * reach);
}

fn add_flame(canvas: ptr<function, Canvas>, seen: Sighting, flicker: f32) {
    let near = falloff(seen.way, min(seen.radius * (1.7 + 0.7 * flicker), FURTHEST));
    let core = pow(near, 8.0) * flicker * length(seen.light) * vec3f(0.6, 0.5, 0.1);
    (*canvas).flames += (seen.light * near * near + core) * (0.5 + 0.5 * flicker);
}

fn add_vapor(canvas: ptr<function, Canvas>, seen: Sighting) {
    let near = falloff(seen.way, FURTHEST);
    (*canvas).vapor += vec4f(seen.color + seen.light, 1.0) * near * near * seen.opacity;
}

fn average(weighted: vec4f) -> vec3f { return weighted.rgb / max(weighted.a, 1e-6); }

fn liquid_over(below: vec3f, canvas: Canvas, blur: f32) -> vec3f {
    let depth = canvas.liquid.a - SHORE;
    let cover = saturate(depth / (blur * max(length(canvas.liquid_slope), 0.5)) + 0.5);
    // The surface curves at the shore, and only ripples further in.
    let normal = normalize(vec3f(canvas.liquid_slope * mix(0.7, 0.3, saturate(depth * 3.0)), 1.0));
    let body = average(canvas.liquid);
    let color = body * (0.35 + 0.65 * max(dot(normal, TO_SUN), 0.0)) + 0.35 * length(body) * gleam(normal);
    return mix(below, color, cover * canvas.liquid_opacity / canvas.liquid.a);
}

fn canvas_over(below: vec3f, canvas: Canvas, blur: f32) -> vec3f {
    var color = mix(below, average(canvas.bed), saturate(4.0 * canvas.bed.a)) * (1.0 - 0.6 * canvas.shadow);
    if canvas.liquid.a > 0.0 { color = liquid_over(color, canvas, blur); }
    color = mix(color, average(canvas.balls), min(canvas.ball_cover, 1.0)) + canvas.flames;
    return mix(color, average(canvas.vapor), 1.0 - exp(-canvas.vapor.a));
}
