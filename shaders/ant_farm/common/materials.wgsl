// The material table, and what it says about a cell. The pipeline gives the fields in integers, and its `doc`s say what
// each one is.

#import "state.wgsl"

struct Material {
    bulk: u32,
    feel: u32,
    tags: u32,
    slope: u32,
    anchors: u32,
    flow_chance: u32,
    dig_chance: u32,
    age_chance: u32,
    leaves: u32,

    temperature: i32,
    holds_temperature: u32,
    heat_capacity: i32,
    resistance: u32,
    hot_at: i32,
    hot_becomes: u32,
    cold_at: i32,
    cold_becomes: u32,
    latent_heat: i32,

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

var<storage> materials: array<Material>;

override MATERIALS_AIR: u32;
override TAGS_EDIBLE: u32;
override TAGS_NEST: u32;
override TAGS_HARMFUL: u32;

// A material's `bulk` has its traits in the low bits, then its behaviour, and its weight in the high half.
const LIVELY = BULK_IS_LIVELY_MASK;
const RESTLESS = BULK_IS_RESTLESS_MASK;
const HAS_SPAN = BULK_HAS_SPAN_MASK;
const STICKY = BULK_STICKY_MASK;
const PUSHES = BULK_PUSHES_MASK;
const TRAIT_BITS = (1u << BULK_BEHAVIOR_SHIFT) - 1u;
const BEHAVIOR_BITS = BULK_BEHAVIOR_MASK;
const SOLID = BULK_BEHAVIOR_SOLID << BULK_BEHAVIOR_SHIFT;
const POWDER = BULK_BEHAVIOR_POWDER << BULK_BEHAVIOR_SHIFT;
const LIQUID = BULK_BEHAVIOR_LIQUID << BULK_BEHAVIOR_SHIFT;
const GAS = BULK_BEHAVIOR_GAS << BULK_BEHAVIOR_SHIFT;
const COHESIVE = BULK_COHESIVE_MASK;

fn bulk_of(cell: u32) -> u32 { return select(materials[material_of(cell)].bulk, SOLID, cell == EDGE); }
fn has_trait(cell: u32, wanted: u32) -> bool { return (bulk_of(cell) & wanted) != 0u; }

// A grain is a `bulk` with the cell's material and looseness in place of the traits: all that moving it takes.
fn grain_with(bulk: u32, cell: u32) -> u32 { return (bulk & ~TRAIT_BITS) | (cell & (MATERIAL_BITS | LOOSE)); }
fn grain_of(cell: u32) -> u32 { return grain_with(bulk_of(cell), cell); }

fn behavior_of(grain: u32) -> u32 { return grain & BEHAVIOR_BITS; }
// Ordered by density, in 1024ths, with every gas below everything else.
fn weight_of(grain: u32) -> u32 { return grain >> BULK_DENSITY_SHIFT; }
fn density_of(grain: u32) -> u32 { return bulk_density(grain); }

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
