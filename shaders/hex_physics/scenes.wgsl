// The table of scenes: how a world starts.

#import "world.wgsl"

struct Scene {
    arrangement: u32,
    patch_size: u32,
    center_size: i32,
    // In 65,536ths.
    center_height: i32,
    grain: u32,
    spell: u32,
}

var<storage> scenes: array<Scene>;

// The coarse place in the middle of the screen.
fn scene_center() -> vec2i { return vec2i(1, 2) * i32(params.world_size) * COARSE_PITCH / 4; }
