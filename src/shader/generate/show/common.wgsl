struct $View {
    center: vec2f,
    extent: vec2f,
    screen: vec2f,
    world: vec2f,
    range: vec2f,
    slice: f32,
    low: vec3f,
    high: vec3f,
    camera: mat4x4f,
    inverse_camera: mat4x4f,
    // How many halves of the screen's height a unit takes, at a distance of one.
    focus: f32,
}
// What a measurement gives for an element that must not count.
const $ignored = -3.0e38f;
fn $finite(value: f32) -> bool { return (bitcast<u32>(value) & 0x7f800000u) != 0x7f800000u; }
// The point of the camera's world at `uv`, as a share of the world's size.
fn $share(uv: vec2f) -> vec2f { return ($view.center + (uv - 0.5) * $view.extent) / $view.world; }
// The linear colour for a level from 0 to 1.
fn $color(level: f32) -> vec3f {
    var stops = array($STOPS);
    let along = saturate(level) * $LAST;
    let stop = min(u32(along), u32($LAST) - 1u);
    let srgb = mix(unpack4x8unorm(stops[stop]).zyx, unpack4x8unorm(stops[stop + 1u]).zyx, along - f32(stop));
    return select(pow((srgb + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb <= vec3f(0.04045));
}
