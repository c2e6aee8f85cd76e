// The colour of a cell, and the light that it gives.

#import "passgraph/color.wgsl"
#import "../common/heat.wgsl"

const GRAIN_VARIATION = 0.04;

fn age_of(cell: u32) -> f32 { return f32(cell & AGE_BITS) / f32(AGE_BITS); }

// What has a lifetime fades to its second colour. Anything else is speckled with it, and on a belt the specks run.
fn grain_color(place: vec2i, cell: u32) -> vec3f {
    let material = material_of(cell);
    let travel = push_of(cell) * i32(params.tick % 0x10000u) / SPEED_PER_CELL;
    let speckle = unpack4x8unorm(hash2(u32(place.x - travel.x), u32(place.y - travel.y)));
    let second = unpack4x8unorm(materials[material].second_color);
    let share = select(speckle.x * speckle.x, age_of(cell), materials[material].age_chance != 0u);
    let color = mix(unpack4x8unorm(materials[material].color).rgb, second.rgb, share * second.a);
    return srgb_to_linear(color * (1.0 + GRAIN_VARIATION * (2.0 * speckle.y - 1.0)));
}

// Dull red from 450 °C, through orange, to white at 2,000. A gas is too thin to glow, and a row with `emission` has
// said how it looks.
fn incandescence(place: vec2i, cell: u32) -> vec3f {
    if is_gas(grain_of(cell)) || materials[material_of(cell)].emission > 0.0 { return vec3f(0.0); }
    let level = saturate((in_celsius(temperature_at(place)) - 450.0) / 1550.0);
    return vec3f(saturate(level * 2.5), 0.8 * level * level, 0.5 * pow(level, 5.0));
}

fn light_from(place: vec2i) -> vec3f {
    let cell = cell_at(place);
    let emission = materials[material_of(cell)].emission;
    if cell == EDGE { return vec3f(0.0); }
    if emission > 0.0 { return emission * grain_color(place, cell); }
    if (cell & HAS_HEAT) == 0u && !has_trait(cell, RESTLESS) { return vec3f(0.0); }
    return incandescence(place, cell);
}
