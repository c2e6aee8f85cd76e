// Which blocks no rule applies to, so that they need only be copied. Most are such.

#import "cohesion.wgsl"
#import "support.wgsl"

fn pair_at(left: vec2i) -> vec2u { return vec2u(cell_at(left), cell_at(left + vec2i(1, 0))); }

// Two cells side by side, and what is true of both.
struct Row { cells: vec2u, inert: bool, needs_support: bool, fixed: bool, fixed_or_air: bool, settled: bool }

// It is at room temperature and at rest, and of a material that does nothing by itself.
fn is_inert(cell: u32) -> bool {
    return !has_trait(cell, RESTLESS) & (((cell & (HAS_HEAT | CONDITION_KIND)) == RESTING) | (cell == EDGE));
}

fn row_at(left: vec2i) -> Row {
    let pair = pair_at(left);
    let grains = vec2u(grain_of(pair.x), grain_of(pair.y));
    let fixed = vec2(is_fixed(grains.x), is_fixed(grains.y));
    let air = (grains & vec2u(BEHAVIOR_BITS | MATERIAL_BITS)) == vec2u(GAS | MATERIALS_AIR);
    let inert = is_inert(pair.x) & is_inert(pair.y);
    let settled = (pair.x == pair.y) & !may_pack(grains.x, pair.x);
    let needs_support = bearing_of(pair.x).needs_support | bearing_of(pair.y).needs_support;
    return Row(pair, inert, needs_support, all(fixed), all(fixed | air), settled);
}

fn is_row_steady(row: Row, under: Row) -> bool {
    let unstrained = row.fixed & under.fixed & ((any_bits(vec4u(row.cells, under.cells)) & CONDITION_BITS) == 0u);
    if !row.needs_support || unstrained { return true; }
    return is_steady(bearing_of(row.cells.x), bearing_of(under.cells.x))
        & is_steady(bearing_of(row.cells.y), bearing_of(under.cells.y));
}

// No rule applies to an inert and steady block that is all fixed, or is the same all through, or is a bare wall.
fn is_quiet(above: Row, top: Row, bottom: Row, below: Row) -> bool {
    let same = top.settled & all(vec4u(above.cells, bottom.cells) == top.cells.xxxx) & all(below.cells == top.cells);
    let wall = above.fixed_or_air & top.fixed_or_air & bottom.fixed_or_air & below.fixed_or_air & !is_time_to_weather();
    let calm = top.inert & bottom.inert & is_row_steady(top, bottom) & is_row_steady(bottom, below);
    return calm & ((top.fixed & bottom.fixed) | same | wall);
}
