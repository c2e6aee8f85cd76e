// Positions are points of the orbit camera's scene.
fn $project(position: vec3f) -> vec4f { return $view.camera * vec4f(position, 1.0); }
fn $magnify(position: vec3f) -> f32 { return 0.5 * $view.screen.y * $view.focus / $project(position).w; }
