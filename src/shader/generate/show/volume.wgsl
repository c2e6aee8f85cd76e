// The place in the volume that is seen at a point of the screen, at a depth from 0 to 1.
fn $unproject(uv: vec2f, depth: f32) -> vec3f {
    let point = $view.inverse_camera * vec4f((uv - 0.5) * vec2f(2.0, -2.0), depth, 1.0);
    return transpose($turn()) * point.xyz / point.w * length($half()) + $middle();
}
// Each cell along the ray glows with its colour, and hides some of what is behind it.
@fragment
fn $draw(@location(0) uv: vec2f) -> @location(0) vec4f {
    let size = vec3f($SIZE);
    let origin = $unproject(uv, 0.0);
    let direction = normalize($unproject(uv, 0.9) - origin);
    let slope = select(direction, vec3f(1.0e-9), abs(direction) < vec3f(1.0e-9));
    let nearer = min(-origin / slope, (size - origin) / slope);
    let farther = max(-origin / slope, (size - origin) / slope);
    let start = max(max(nearer.x, nearer.y), max(nearer.z, 0.0));
    let through = min(min(farther.x, farther.y), farther.z) - start;
    if through <= 0.0 { discard; }
    let steps = clamp(i32(2.0 * through), 1, 512);
    let stride = through / f32(steps);
    let thickness = 16.0 * stride / max(size.x, max(size.y, size.z));
    var light = vec4f();
    for (var taken = 0; taken < steps && light.a < 0.99; taken++) {
        let p = vec3i(clamp(origin + direction * (start + (f32(taken) + 0.5) * stride), vec3f(), size - 1.0));
        let color = $shade(p);
        let density = saturate($DENSITY);
        light += (1.0 - light.a) * (1.0 - exp(-density * density * thickness)) * vec4f(color, 1.0);
    }
    return light;
}
