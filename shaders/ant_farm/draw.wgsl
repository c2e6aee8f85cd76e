// The brush. It covers the whole line from the last sample to this one, so a stroke has no gaps.

#import "common/edit.wgsl"
#import "common/geometry.wgsl"
#import "common/pointer.wgsl"

@group(1) @binding(1) var<uniform> brush: u32;

@compute @workgroup_size(32, 4)
fn draw(@builtin(global_invocation_id) id: vec3u) {
    let place = vec2i(id.xy);
    if !is_near_line(place, stroke_start(), stroke_end(), i32(hand.brush_radius)) { return; }
    put(place, select(brush, MATERIALS_AIR, (hand.buttons & RIGHT_BUTTON) != 0u));
}
