// Draws the world: materials in their table colours, the backdrop where there is air, the scent, and the light.

#import "screen/backdrop.wgsl"
#import "screen/labels.wgsl"
#import "screen/shine.wgsl"

var<storage> scent: array<StoredScent>;
var glow: texture_2d<f32>;
var smoothly: sampler;

override TERRAIN_JARS: u32;

fn backdrop(point: vec2f, cell: u32) -> vec3f {
    if !has_gravity() { return arena_floor(point); }
    if is_underground(cell) { return tunnel_wall(point); }
    return sky(point, select(1.0, select(0.27, 0.53, params.terrain == TERRAIN_JARS), params.is_seeded != 0u));
}

fn with_trails(color: vec3f, place: vec2i) -> vec3f {
    let level = sqrt(vec3f(unpack_scent(scent[index_of(place)]).xyz) / f32(FULL_SCENT)) * params.scent_glow;
    var tinted = mix(color, rgb(0x3f8fe0u), 0.22 * level[TO_HOME] * level[TO_HOME]);
    tinted = mix(tinted, rgb(0x8fe85au), 0.42 * level[TO_FOOD] * sqrt(level[TO_FOOD]));
    return mix(tinted, rgb(0xb45cffu), 0.4 * level[REPELLENT] * level[REPELLENT]);
}

// A gap is drawn as the nearest of the liquid that it is in.
fn shown_cell(place: vec2i) -> u32 {
    let cell = cell_at(place);
    if !is_gap(cell) { return cell; }
    var ways = array(vec2i(0, -1), vec2i(-1, 0), vec2i(1, 0), vec2i(0, 1));
    for (var tried = 0; tried < 12; tried++) {
        let near = cell_at(place + ways[tried % 4] * (1 + tried / 4));
        if is_liquid(grain_of(near)) { return with_content(cell, near); }
    }
    return cell;
}

// A gas thins out as it ages.
fn opacity_of(cell: u32) -> f32 {
    if material_of(cell) == MATERIALS_AIR { return 0.0; }
    return materials[material_of(cell)].opacity * select(1.0, 1.0 - 0.7 * age_of(cell), is_gas(grain_of(cell)));
}

// Air shows the backdrop, with a jar's label and a faint streak where the wind blows.
fn scene_behind(point: vec2f, cell: u32) -> vec3f {
    var color = with_trails(backdrop(point, cell), vec2i(floor(point)));
    let has_jars = params.is_seeded != 0u && params.terrain == TERRAIN_JARS;
    if has_jars { color = mix(color, rgb(0x1c2430u), label_ink(point)); }
    return mix(color, vec3f(1.0), select(0.0, 0.08, is_flying(cell)));
}

fn lit(point: vec2f, cell: u32) -> vec3f {
    let place = vec2i(floor(point));
    let lamplight = textureSampleLevel(glow, smoothly, point / vec2f(textureDimensions(glow) * GLOW_TEXEL), 0.0).rgb;
    let sunlight = pow(vec3f(max(params.daylight, 0.001)), vec3f(1.5, 1.4, 1.1));
    let light = sunlight + lamplight * (5.0 - 4.5 * params.daylight);
    let own_light = vec3f(min(2.0 * materials[material_of(cell)].emission, 1.0));
    var color = grain_color(place, cell) * select(light, max(sunlight, own_light), own_light.x > 0.0);
    color = mix(color, incandescence(place, cell), incandescence(place, cell).r);

    let opacity = opacity_of(cell);
    if opacity == 1.0 { return color; }
    // The backdrop is far off, so a lamp lights it less than it does the haze in front.
    let behind = scene_behind(point, cell) * (sunlight * sunlight + 0.3 * lamplight) + 0.35 * lamplight;
    return mix(behind, color, opacity);
}

// Room temperature is dark. Blue is colder, and red, yellow and white are ever hotter, on a scale of logarithms.
fn heat_picture(place: vec2i, cell: u32) -> vec3f {
    let excess = in_celsius(temperature_at(place)) - 20.0;
    let level = log2(1.0 + abs(excess) / 8.0) / 8.0;
    let tint = select(heat_map(saturate(level)), vec3f(0.05, 0.4, 1.6) * level, excess < 0.0);
    let outline = dot(grain_color(place, cell), vec3f(0.03)) + 0.012;
    return tint * select(1.0, 0.6, is_gas(grain_of(cell))) + outline * opacity_of(cell);
}

@fragment
fn screen(@location(0) uv: vec2f) -> @location(0) vec4f {
    let point = world_point(uv);
    let place = vec2i(floor(point));
    if !is_inside(place) { return vec4f(rgb(0x141110u), 1.0); }
    if params.show_heat != 0u { return vec4f(heat_picture(place, shown_cell(place)), 1.0); }
    return vec4f(lit(point, shown_cell(place)), 1.0);
}
