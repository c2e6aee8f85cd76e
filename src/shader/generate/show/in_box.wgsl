// Positions lie in a flat box that fills most of the screen, with y up.
fn $magnify(position: vec3f) -> f32 {
    let fit = 0.42 * $view.screen / $half().xy;
    let world = $view.world / $view.extent * $view.screen;
    let zoom = min(world.x, world.y) / min($view.screen.x, $view.screen.y);
    return min(fit.x, fit.y) * zoom;
}
fn $project(position: vec3f) -> vec4f {
    let middle = (0.5 * $view.world - $view.center) / $view.extent * 2.0;
    let offset = (position - $middle()).xy * $magnify(position) / $view.screen * 2.0;
    return vec4f(middle * vec2f(1.0, -1.0) + offset, 0.5, 1.0);
}
