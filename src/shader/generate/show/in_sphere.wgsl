// The box is turned upright, and fitted into the unit sphere of the orbit camera's scene.
fn $turn() -> mat3x3f { return $TURN; }
fn $project(position: vec3f) -> vec4f {
    return $view.camera * vec4f($turn() * (position - $middle()) / length($half()), 1.0);
}
fn $magnify(position: vec3f) -> f32 {
    return 0.5 * $view.screen.y * $view.focus / $project(position).w / length($half());
}
