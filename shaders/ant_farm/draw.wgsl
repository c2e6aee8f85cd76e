// The brush. It covers the whole line from the last sample to this one, so a stroke has no gaps.

#import "common/calm.wgsl"
#import "common/geometry.wgsl"
#import "common/ledger.wgsl"
#import "common/pointer.wgsl"
#import "common/world.wgsl"

@group(1) @binding(1) var<uniform> brush: u32;
@group(1) @binding(2) var<storage, read_write> cells: array<u32>;

@compute @workgroup_size(32, 4)
fn draw(@builtin(global_invocation_id) id: vec3u) {
    let place = vec2i(id.xy);
    if !is_inside(place) || !is_near_line(place, stroke_start(), stroke_end(), i32(hand.brush_radius)) { return; }
    let cell = cells[index_of(place)];
    let material = select(brush, MATERIALS_AIR, (hand.buttons & RIGHT_BUTTON) != 0u);
    if material == material_of(cell) { return; }
    book_change(material_of(cell), material);
    cells[index_of(place)] = with_content(cell, fresh_content(material));
    disturb(place, place);
}
