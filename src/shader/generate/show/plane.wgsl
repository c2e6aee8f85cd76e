@fragment
fn $draw(@location(0) uv: vec2f) -> @location(0) vec4f {
    let share = $share(uv);
    if any(share < vec2f(0.0)) || any(share >= vec2f(1.0)) { discard; }
    let size = $SIZE.$AXES;
    let cell = min(vec2i(share * vec2f(size)), size - 1);
    return vec4f($shade($CELL), 1.0);
}
