// The brush. It covers the whole line from the last sample to this one, so a stroke has no gaps.

#import "common/edit.wgsl"
#import "common/geometry.wgsl"
#import "common/pointer.wgsl"

@compute @workgroup_size(32, 4)
fn draw(@builtin(global_invocation_id) id: vec3u) {
    let place = vec2i(id.xy);
    if !is_near_line(place, stroke_start(), stroke_end(), i32(params.brush_radius)) { return; }
    put(place, select(params.brush, MATERIALS_AIR, (params.buttons & RIGHT_BUTTON) != 0u));
}
