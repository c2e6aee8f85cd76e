// Positions are points of the camera's world.
fn $magnify(position: vec3f) -> f32 { return $view.screen.x / $view.extent.x; }
fn $project(position: vec3f) -> vec4f {
    return vec4f((position.xy - $view.center) / $view.extent * vec2f(2.0, -2.0), 0.5, 1.0);
}
