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
