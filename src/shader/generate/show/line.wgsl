// The height of the curve in pixels, `along` elements from the first one. The colour bar is its axis.
fn $curve(along: f32) -> f32 {
    let last = $SIZE - 1;
    let before = clamp(i32(along), 0, last);
    let value = mix($value(before), $value(min(before + 1, last)), saturate(along - f32(before)));
    return mix($bottom, $top, $level(value)) * $view.screen.y;
}
@fragment
fn $draw(@location(0) uv: vec2f) -> @location(0) vec4f {
    let share = $share(uv).x;
    if share < 0.0 || share >= 1.0 { discard; }
    let count = f32($SIZE);
    let along = share * count - 0.5;
    let per_pixel = count * $view.extent.x / ($view.world.x * $view.screen.x);
    let thickness = max(1.0, $view.screen.y / 400.0);
    // The line covers all that the curve does within its thickness, so that a steep part has no gaps.
    var highest = 3.0e38f;
    var lowest = -3.0e38f;
    for (var probe = 0; probe < 9; probe++) {
        let height = $curve(along + (f32(probe) / 4.0 - 1.0) * thickness * per_pixel);
        if !$finite(height) { return vec4f(1.0, 0.0, 1.0, 1.0); }
        highest = min(highest, height);
        lowest = max(lowest, height);
    }
    let y = uv.y * $view.screen.y;
    if y >= highest - thickness && y <= lowest + thickness { return vec4f(0.85, 0.85, 0.85, 1.0); }
    if y < lowest || uv.y > $bottom { discard; }
    return vec4f($shade(clamp(i32(share * count), 0, $SIZE - 1)), 1.0);
}
