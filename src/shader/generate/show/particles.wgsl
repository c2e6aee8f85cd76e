fn $placed(position: vec3f) -> bool { return $finite(position.x) && $finite(position.y) && $finite(position.z); }
struct $Sprite {
    @builtin(position) clip: vec4f,
    // From -1 to 1 across the disc.
    @location(0) corner: vec2f,
    @location(1) color: vec3f,
}
@vertex
fn $sprite(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> $Sprite {
    let size = $SIZE;
    let index = i32(instance);
    let p = $CELL;
    let position = $position(p);
    if !$placed(position) { return $Sprite(vec4f(2.0, 2.0, 2.0, 1.0), vec2f(), vec3f()); }
    let corner = vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 2.0 - 1.0;
    let radius = max($RADIUS, 0.75);
    let center = $project(position);
    let offset = corner * radius / $view.screen * vec2f(2.0, -2.0) * center.w;
    return $Sprite(center + vec4f(offset, 0.0, 0.0), corner, $shade(p));
}
@fragment
fn $draw(sprite: $Sprite) -> @location(0) vec4f {
    let squared = dot(sprite.corner, sprite.corner);
    if squared > 1.0 { discard; }
    let normal = vec3f(sprite.corner, sqrt(1.0 - squared));
    let light = 0.3 + 0.7 * saturate(dot(normal, vec3f(-0.35, -0.45, 0.82)));
    return vec4f(sprite.color * light, 1.0);
}
