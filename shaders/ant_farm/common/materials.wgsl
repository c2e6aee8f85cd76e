// The material table, and what it says about a cell. The pipeline works out the integer fields from the rows.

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
    color: u32,
}

@group(0) @binding(1) var<storage> materials: array<Material>;

override MATERIALS_AIR: u32;
override TAGS_EDIBLE: u32;
override TAGS_NEST: u32;
override TAGS_HARMFUL: u32;

// A grain is a cell's content joined with its material's `bulk`: all that moving it takes, in one word.
const BEHAVIOR_BITS = 0x6000u;
const SOLID = 0x0000u;
const POWDER = 0x2000u;
const LIQUID = 0x4000u;
const GAS = 0x6000u;
const COHESIVE = 0x8000u;
// In `bulk` only: the material has a lifetime or reactions.
const LIVELY = 1u;

fn grain_of(cell: u32) -> u32 {
    return select(with_content(materials[material_of(cell)].bulk, cell), SOLID, cell == EDGE);
}

fn behavior_of(grain: u32) -> u32 { return grain & BEHAVIOR_BITS; }
// Ordered by density, with every gas below everything else.
fn weight_of(grain: u32) -> u32 { return grain >> 16u; }

fn is_powder(grain: u32) -> bool { return behavior_of(grain) == POWDER; }
fn is_gas(grain: u32) -> bool { return behavior_of(grain) == GAS; }
// Something to stand on, and not to walk through.
fn is_firm(grain: u32) -> bool { return behavior_of(grain) < LIQUID; }
fn is_packed(grain: u32) -> bool { return (grain & (BEHAVIOR_BITS | COHESIVE | LOOSE)) == (POWDER | COHESIVE); }
fn is_fixed(grain: u32) -> bool { return (behavior_of(grain) == SOLID) | is_packed(grain); }

fn is_lively(cell: u32) -> bool { return (materials[material_of(cell)].bulk & LIVELY) != 0u; }
fn has_tag(cell: u32, tag: u32) -> bool { return (materials[material_of(cell)].tags & tag) != 0u; }
fn is_edible(cell: u32) -> bool { return has_tag(cell, TAGS_EDIBLE); }

// The content of a cell that has just been poured, dropped or made.
fn fresh_content(material: u32) -> u32 { return material | select(0u, LOOSE, is_powder(grain_of(material))); }
