// Temperatures, for any pass that wants to read them.
//
// A cell's word of `heat` is what it has gained since it was made, so zeros are a world in which everything is at its
// material's `temperature`. The unit is 1/4096 of what warms a cell of `heat_capacity` 1 by a degree.

#import "cells.wgsl"

var<storage> heat: array<i32>;

// Temperatures are in 64ths of a degree above -273 °C.
const DEGREE = 64;
const FREEZING = 273 * DEGREE;
const HOTTEST = FREEZING + 10000 * DEGREE;

fn heat_at(place: vec2i, cell: u32) -> i32 {
    if (cell & HAS_HEAT) == 0u { return 0; }
    return heat[index_of(place)];
}

fn has_hot_form(material: u32) -> bool { return materials[material].hot_becomes != material; }
fn has_cold_form(material: u32) -> bool { return materials[material].cold_becomes != material; }

// What a material must gain to come to `temperature`.
fn heat_to_reach(material: u32, temperature: i32) -> i32 {
    return (temperature - materials[material].temperature) * materials[material].heat_capacity;
}

// While a cell takes in or gives off its latent heat, it stays at the temperature of the change.
fn temperature_of(cell: u32, gained: i32) -> i32 {
    let material = material_of(cell);
    let held = max(gained - heat_to_reach(material, 0), 0);
    var temperature = held / materials[material].heat_capacity;
    if has_hot_form(material) { temperature = min(temperature, materials[material].hot_at); }
    if has_cold_form(material) { temperature = max(temperature, materials[material].cold_at); }
    return temperature;
}

fn temperature_at(place: vec2i) -> i32 {
    let cell = cell_at(place);
    return temperature_of(cell, heat_at(place, cell));
}

fn in_celsius(temperature: i32) -> f32 { return f32(temperature - FREEZING) * (1.0 / f32(DEGREE)); }
