// Draws the wrapped world. Each pixel looks at the 19 cells around it in each layer, from the ground up.

#import "passgraph/hash.wgsl"
#import "casts.wgsl"
#import "looks.wgsl"

override LOOK_LIQUID: u32;
override LOOK_FLAME: u32;
override LOOK_VAPOR: u32;
override LAYER_GROUND: u32;

var<storage> cells: array<vec4u>;
var<storage> types: array<Appearance>;
var<storage> casts: Casts;
var<storage> spell_colors: array<vec4f>;

const PITCH_IN_D = 0.8660254;
const BACKGROUND = vec3f(0.004, 0.006, 0.014);
const GRID_COLOR = vec3f(0.5, 0.6, 0.7);
// A velocity is drawn as the way travelled in this many ticks.
const ARROW_TICKS = 8.0;

struct Pixel {
    cell: vec2i,
    // Axial, in pitches from the cell's centre.
    offset: vec2f,
    width: f32,
}

fn in_d(position_units: vec2i) -> vec2f { return hex_to_point(vec2f(position_units)) * (PITCH_IN_D / f32(PITCH)); }

// An object shades towards what its timer will make of it, and swells a little with what it has absorbed.
fn sight(object: Object, way: vec2f, blur: f32) -> Sighting {
    let now = types[object.kind];
    let next = types[now.timer_becomes];
    let age = saturate(f32(object.timer) / f32(max(now.timer_limit, 1u)));
    let change = age * age * 0.8;
    let swell = clamp(1.0 + 0.08 * log2(f32(object.mass) / f32(now.mass)), 1.0, 1.3);
    let radius = max(0.53 * now.size * swell, 0.01);
    let color = mix(now.color, next.color, change) * params.daylight;
    // Light fades steadily, but kindles only at the end.
    let kindling = select(age, change * age, next.emission > now.emission);
    let light = mix(now.color * now.emission, next.color * next.emission, kindling);
    return Sighting(way, radius, color, light, mix(now.opacity, next.opacity, change), blur);
}

fn flicker(index: u32) -> f32 {
    let phase = hash_unit(hash(index));
    return 0.5 + 0.5 * sin(params.time * (9.0 + 8.0 * phase) + 40.0 * phase);
}

fn arrow_cover(way: vec2f, velocity: vec2i, blur: f32) -> f32 {
    let arrow = in_d(velocity) * ARROW_TICKS / f32(1u << VELOCITY_BITS);
    let along = saturate(dot(way, arrow) / max(dot(arrow, arrow), 1e-6));
    return saturate((mix(0.09, 0.03, along) - distance(way, arrow * along)) / blur + 0.5);
}

fn layer_over(below: vec3f, pixel: Pixel, layer: u32) -> vec3f {
    var canvas = Canvas();
    var arrows = 0.0;
    for (var bit = 0u; bit < BLOCK * BLOCK; bit++) {
        let step = bit_step(bit);
        if hex_ring(step) > 2 { continue; }
        let index = cell_index(cell_at(vec3i(pixel.cell, i32(layer)), step));
        let object = unpack_object(cells[index]);
        let way = hex_to_point(pixel.offset - vec2f(step)) * PITCH_IN_D - in_d(object.offset);
        if object.mass == 0u || length(way) > FURTHEST { continue; }

        let seen = sight(object, way, pixel.width);
        let look = types[object.kind].look;
        if look == LOOK_LIQUID {
            add_drop(&canvas, seen);
        } else if look == LOOK_FLAME {
            add_flame(&canvas, seen, flicker(index));
        } else if look == LOOK_VAPOR {
            add_vapor(&canvas, seen);
        } else if layer == LAYER_GROUND {
            add_bed(&canvas, seen);
            add_ball(&canvas, seen, 0.3);
        } else {
            add_ball(&canvas, seen, 1.0);
        }
        if params.show_velocities != 0u { arrows = max(arrows, arrow_cover(way, object.velocity, pixel.width)); }
    }
    return mix(canvas_over(below, canvas, pixel.width), vec3f(0.9), arrows);
}

// The lines fade as the cells shrink to a few pixels.
fn grid_cover(pixel: Pixel) -> f32 {
    let line = saturate(1.0 - hex_side_distance(pixel.offset) * PITCH_IN_D / pixel.width);
    return 0.5 * line * (1.0 - smoothstep(0.1, 0.35, pixel.width));
}

// A spell is a faint patch with a bright rim, dimmer during its delay.
fn spell_light(pixel: Pixel) -> vec3f {
    let place = pixel.cell * COARSE_PITCH + vec2i(pixel.offset * f32(COARSE_PITCH));
    let rim = i32(max(2.0 * pixel.width / PITCH_IN_D, 0.1) * f32(COARSE_PITCH));
    var light = vec3f(0.0);
    for (var i = 0u; i < casts.count; i++) {
        let casting = casts.list[i];
        let spell = spells[casting.spell];
        let way = coarse_way(casting.origin, place);
        if !covers(spell, casting.direction, way) { continue; }
        var inside = true;
        for (var corner = 0; corner < 4; corner++) {
            let aside = (vec2i(corner & 1, corner >> 1u) * 2 - 1) * rim;
            inside = inside && covers(spell, casting.direction, way + aside);
        }
        let color = spell_colors[casting.spell];
        light += color.rgb * color.a * select(0.5, 0.04, inside) * select(0.4, 1.0, is_acting(casting));
    }
    return light;
}

fn draw(texel: vec2i) -> vec4f {
    let size = vec2f(picture_size());
    let uv = (vec2f(texel) + 0.5) / size;
    let point = hex_from_point((params.camera_center + (uv - 0.5) * params.camera_extent) / PITCH_IN_D);
    let cell = hex_round(point);
    let width = params.camera_extent.x / size.x;
    let pixel = Pixel(wrap2(cell, vec2i(i32(params.world_size))), point - vec2f(cell), width);

    var color = BACKGROUND;
    for (var layer = 0u; layer < params.layers; layer++) { color = layer_over(color, pixel, layer); }
    if params.show_grid != 0u { color = mix(color, GRID_COLOR, grid_cover(pixel)); }
    return vec4f(color + spell_light(pixel), 1.0);
}
