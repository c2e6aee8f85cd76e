// The table of scenes: how a world starts.

#import "world.wgsl"

struct Scene {
    arrangement: u32,
    patch_size: u32,
    center_size: i32,
    // In 65,536ths.
    fixed_center_height: i32,
    fixed_grain: u32,
    spell: u32,
}

@group(0) @binding(13) var<storage> scenes: array<Scene>;
@group(0) @binding(14) var<uniform> scene: u32;

// The coarse place in the middle of the screen.
fn scene_center() -> vec2i { return vec2i(1, 2) * i32(world.world_size) * COARSE_PITCH / 4; }
