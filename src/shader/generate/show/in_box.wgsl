// The largest of each of these gives a corner of the box.
fn $unchanged(p: $INDEX) -> vec3f {
    let position = $position(p);
    return select(vec3f($ignored), position, $placed(position));
}
fn $negated(p: $INDEX) -> vec3f {
    let position = $position(p);
    return select(vec3f($ignored), -position, $placed(position));
}
// Widens measured bounds to round numbers, so that the box does not tremble with its outermost particles.
fn $rounded(low: vec3f, high: vec3f) -> mat2x3f {
    let sides = high - low;
    let longest = max(sides.x, max(sides.y, sides.z));
    let unit = exp2(floor(log2(select(1.0, longest, longest > 1.0e-30))) - 2.0);
    let first = floor(low / unit);
    return mat2x3f(first * unit, max(ceil(high / unit), first + 1.0) * unit);
}
// The box's least corner and its greatest.
fn $corners() -> mat2x3f { return $CORNERS; }
// From the data's axes to the screen's: right, down and away.
fn $turn() -> mat3x3f { return $TURN; }
// Half of the room that the box takes along each of the screen's axes.
fn $reach() -> vec3f {
    let half = abs($corners()[1] - $corners()[0]) * 0.5;
    return abs($turn()[0]) * half.x + abs($turn()[1]) * half.y + abs($turn()[2]) * half.z;
}
// Pixels for each unit of the data.
fn $magnify() -> f32 {
    let fit = 0.42 * $view.screen / $reach().xy;
    let world = $view.world / $view.extent * $view.screen;
    let zoom = min(world.x, world.y) / min($view.screen.x, $view.screen.y);
    return min(fit.x, fit.y) * zoom;
}
// A pixel, and a depth from 0 to 1.
fn $project(position: vec3f) -> vec3f {
    let middle = ((0.5 * $view.world - $view.center) / $view.extent + 0.5) * $view.screen;
    let turned = $turn() * (position - 0.5 * ($corners()[0] + $corners()[1]));
    return vec3f(middle + turned.xy * $magnify(), clamp(0.5 + 0.1 * turned.z / length($reach()), 0.0, 0.999));
}
// The twelve edges of the box: four along each axis.
@vertex
fn $edge(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    let bits = vec3u(vertex, vertex >> 1u, vertex >> 2u) & vec3u(1u);
    var turns = array(bits, bits.zxy, bits.yzx);
    return $clip($project(mix($corners()[0], $corners()[1], vec3f(turns[vertex >> 3u]))));
}
@fragment
fn $ink() -> @location(0) vec4f { return vec4f(0.12, 0.12, 0.12, 1.0); }
