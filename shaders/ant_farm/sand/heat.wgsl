// Conduction, convection and changes of state. What one cell gains another loses, so the total is exact.

#import "change.wgsl"

// Less than these does not flow. Otherwise the last unit would pass to and fro, and no tile would sleep again.
const LEAST_DIFFERENCE = 2u;
const LEAST_FLOW = 8u;
// Resistances are in 64ths, and heat in 64ths of a temperature's unit.
const FLOW_SCALE = 4096u;
const CONVECTS_FROM = 2 * DEGREE;

fn temperature_in_block(own: u32) -> i32 { return temperature_of(cell_in(own), heat_in(own)); }

// Warm liquid or gas changes places with its own kind: often upwards, and now and then sideways.
fn convects(first: u32, second: u32, difference: i32) -> bool {
    let cell = cell_in(first);
    let same_fluid = material_of(cell) == material_of(cell_in(second)) && !is_firm(grain_of(cell));
    if !same_fluid || !has_gravity() { return false; }
    if second == first + 2u { return -difference > CONVECTS_FROM && takes_chance(flow_chance(cell) / 2u); }
    return abs(difference) > CONVECTS_FROM && takes_chance(flow_chance(cell) / 8u);
}

// The heat that goes from `first` to `second`.
fn flow_between(first: u32, second: u32) -> i32 {
    let difference = temperature_in_block(first) - temperature_in_block(second);
    if u32(abs(difference)) < LEAST_DIFFERENCE { return 0; }
    if convects(first, second, difference) { return heat_in(first) - heat_in(second); }
    let resistance = materials[material_of(cell_in(first))].resistance
        + materials[material_of(cell_in(second))].resistance;
    let flow = u32(abs(difference)) * FLOW_SCALE / resistance;
    return select(0, sign(difference) * i32(flow), flow >= LEAST_FLOW);
}

// The latent heat of a change from `before` to `after`. A change that undoes another gives back what that took, and
// a row's own `latent_heat` belongs first to its hot change.
fn latent_heat_between(before: u32, after: u32, cooling: bool) -> i32 {
    let cold = select(before, after, cooling);
    let hot = select(after, before, cooling);
    let reversible = materials[cold].hot_becomes == hot && materials[hot].cold_becomes == cold;
    if !reversible { return materials[before].latent_heat; }
    return materials[select(hot, cold, materials[cold].latent_heat != 0 || has_hot_form(hot))].latent_heat;
}

// The new material starts at the temperature of the change, with whatever heat was left over.
fn change_state(own: u32) {
    let material = material_of(cell_in(own));
    let hot_at = materials[material].hot_at;
    let cold_at = materials[material].cold_at;
    let surplus = heat_in(own) - heat_to_reach(material, hot_at);
    let deficit = heat_to_reach(material, cold_at) - heat_in(own);
    if has_hot_form(material) && surplus >= 0 {
        let hot = materials[material].hot_becomes;
        let left_over = surplus - latent_heat_between(material, hot, false);
        if left_over < 0 { return; }
        burn_into(own, hot);
        set_heat_within_limits(own, heat_to_reach(hot, hot_at) + left_over);
    } else if has_cold_form(material) && deficit > 0 {
        let cold = materials[material].cold_becomes;
        let left_over = deficit - latent_heat_between(material, cold, true);
        if left_over <= 0 { return; }
        // A drop that sets in the air goes on falling.
        let before = cell_in(own);
        let falls = has_gravity() && !is_firm(grain_of(before)) && !is_wet(before) && !is_stuck(before);
        turn_into(own, cold);
        if falls && is_solid(grain_of(cold)) { set_cell(own, cell_in(own) | LOOSE); }
        set_heat_within_limits(own, heat_to_reach(cold, cold_at) - left_over);
    }
}

// Sources keep their temperature, and outdoor air may be replaced by fresh.
fn exchange_with_outside(own: u32) {
    let material = material_of(cell_in(own));
    let is_outdoor_air = material == MATERIALS_AIR && !is_underground(one_of(block.places, own));
    let is_replaced = is_outdoor_air && heat_in(own) != 0 && takes_chance(fixed(params.fresh_air));
    if is_replaced || materials[material].holds_temperature != 0u { set_heat(own, 0); }
}

fn spread_heat() {
    if all(block.heat == vec4i(0)) && (block.traits & RESTLESS) == 0u { return; }
    for (var number = 0u; number < 4u; number++) {
        let pair = pair_in_block(number);
        if is_beyond_edge(pair.x) || is_beyond_edge(pair.y) { continue; }
        let flow = flow_between(pair.x, pair.y);
        block.heat += select(vec4i(0), vec4i(flow), only(pair.y)) - select(vec4i(0), vec4i(flow), only(pair.x));
    }
    for (var own = 0u; own < 4u; own++) {
        if is_beyond_edge(own) { continue; }
        exchange_with_outside(own);
        change_state(own);
    }
}
