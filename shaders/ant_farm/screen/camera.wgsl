// From the world to the screen and back. Drawing may use floats: nothing here reaches the simulation.

#import "passgraph/color.wgsl"
#import "../common/cells.wgsl"

fn world_point(uv: vec2f) -> vec2f { return params.camera_center + (uv - 0.5) * params.camera_extent; }

fn clip_point(point: vec2f) -> vec2f {
    return (point - params.camera_center) / params.camera_extent * vec2f(2.0, -2.0);
}

fn cells_per_pixel() -> f32 { return params.camera_extent.y / params.screen_size.y; }

// 0xrrggbb, as linear colour.
fn rgb(code: u32) -> vec3f { return srgb_to_linear(unpack4x8unorm(code).bgr); }
fn color_of(cell: u32) -> vec3f { return srgb_to_linear(unpack4x8unorm(materials[material_of(cell)].color).rgb); }
