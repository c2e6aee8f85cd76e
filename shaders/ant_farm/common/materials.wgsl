// The material table, and what it says about a cell. The pipeline works out the integer fields from the rows, and
// its `doc`s say what each one is.

#import "state.wgsl"

struct Material {
    bulk: u32,
    // What an ant feels: ants/senses.wgsl names the bits.
    feel: u32,
    tags: u32,
    slope: u32,
    anchors: u32,
    flow_chance: u32,
    dig_chance: u32,
    age_chance: u32,
    leaves: u32,

    made_at: i32,
    holds_temperature: u32,
    capacity: i32,
    resistance: u32,
    hot_limit: i32,
    hot_becomes: u32,
    cold_limit: i32,
    cold_becomes: u32,
    latent: i32,

    span: u32,
    grip: u32,
    drip_chance: u32,
    push_x: i32,
    push_y: i32,
    blast_radius: u32,
    toughness: u32,

    color: u32,
    second_color: u32,
    emission: f32,
    opacity: f32,
    hidden: u32,
    name: vec4u,
}

@group(0) @binding(1) var<storage> materials: array<Material>;

override MATERIALS_AIR: u32;
override TAGS_EDIBLE: u32;
override TAGS_NEST: u32;
override TAGS_HARMFUL: u32;

// A material's `bulk` has its traits in the low bits, then its behaviour, and its weight in the high half.
const LIVELY = 0x1u;
const RESTLESS = 0x2u;
const HAS_SPAN = 0x4u;
const STICKY = 0x8u;
const PUSHES = 0x10u;
const TRAIT_BITS = 0x1fffu;
const BEHAVIOR_BITS = 0x6000u;
const SOLID = 0x0000u;
const POWDER = 0x2000u;
const LIQUID = 0x4000u;
const GAS = 0x6000u;
const COHESIVE = 0x8000u;

fn bulk_of(cell: u32) -> u32 { return select(materials[material_of(cell)].bulk, SOLID, cell == EDGE); }
fn has_trait(cell: u32, wanted: u32) -> bool { return (bulk_of(cell) & wanted) != 0u; }

// A grain is a `bulk` with the cell's material and looseness in place of the traits: all that moving it takes.
fn grain_with(bulk: u32, cell: u32) -> u32 { return (bulk & ~TRAIT_BITS) | (cell & (MATERIAL_BITS | LOOSE)); }
fn grain_of(cell: u32) -> u32 { return grain_with(bulk_of(cell), cell); }

fn behavior_of(grain: u32) -> u32 { return grain & BEHAVIOR_BITS; }
// Ordered by density, in 1024ths, with every gas below everything else.
fn weight_of(grain: u32) -> u32 { return grain >> 16u; }
fn density_of(grain: u32) -> u32 { return weight_of(grain) & 0x7fffu; }

fn is_solid(grain: u32) -> bool { return behavior_of(grain) == SOLID; }
fn is_powder(grain: u32) -> bool { return behavior_of(grain) == POWDER; }
fn is_liquid(grain: u32) -> bool { return behavior_of(grain) == LIQUID; }
fn is_gas(grain: u32) -> bool { return behavior_of(grain) == GAS; }
// Something to stand on, and not to walk through.
fn is_firm(grain: u32) -> bool { return behavior_of(grain) < LIQUID; }
fn is_packed(grain: u32) -> bool { return (grain & (BEHAVIOR_BITS | COHESIVE | LOOSE)) == (POWDER | COHESIVE); }
fn is_fixed(grain: u32) -> bool { return ((grain & (BEHAVIOR_BITS | LOOSE)) == SOLID) | is_packed(grain); }

// The room that pressure has made in a liquid, on its way to the highest surface. It holds the gas that was displaced.
fn is_gap(cell: u32) -> bool { return is_wet(cell) & is_gas(grain_of(cell)); }
fn is_open(cell: u32) -> bool { return !is_wet(cell) & is_gas(grain_of(cell)); }

fn flow_chance(cell: u32) -> u32 { return materials[material_of(cell)].flow_chance; }
fn has_tag(cell: u32, tag: u32) -> bool { return (materials[material_of(cell)].tags & tag) != 0u; }
fn is_edible(cell: u32) -> bool { return has_tag(cell, TAGS_EDIBLE); }

fn can_be_dug(cell: u32) -> bool {
    let behavior = behavior_of(grain_of(cell));
    let safe = materials[material_of(cell)].dig_chance != 0u && !has_tag(cell, TAGS_HARMFUL);
    return safe && (behavior == POWDER || behavior == LIQUID);
}

fn push_of(cell: u32) -> vec2i {
    return vec2i(materials[material_of(cell)].push_x, materials[material_of(cell)].push_y);
}

// The content of a cell that has just been poured, dropped or made.
fn fresh_content(material: u32) -> u32 { return material | select(0u, LOOSE, is_powder(grain_of(material))); }
