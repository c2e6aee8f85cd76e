// Positions are points of the camera's world.
fn $magnify() -> f32 { return $view.screen.x / $view.extent.x; }
fn $project(position: vec3f) -> vec3f {
    return vec3f(((position.xy - $view.center) / $view.extent + 0.5) * $view.screen, 0.5);
}
