// The largest of these over all elements holds both the least value and the greatest.
fn $extremes(p: $INDEX) -> vec2f {
    if $IS_HIDDEN { return vec2f($ignored); }
    let value = $value(p);
    return select(vec2f($ignored), vec2f(-value, value), $finite(value));
}
// The values at the two ends of the colour bar, which always differ.
fn $ends() -> vec2f {
    let ends = $ENDS;
    if ends.y <= $ignored { return vec2f(0.0, 1.0); }
    if ends.x != ends.y { return ends; }
    return ends + vec2f(-0.5, 0.5) * select(abs(ends.x), 1.0, ends.x == 0.0);
}
fn $level(value: f32) -> f32 {
    let ends = $ends();
    return (value - ends.x) / (ends.y - ends.x);
}
// No colour map holds magenta, so it stands for NaN and infinity.
fn $shade(p: $INDEX) -> vec3f {
    let value = $value(p);
    return select(vec3f(1.0, 0.0, 1.0), $color($level(value)), $finite(value));
}
// The colour bar runs between these shares of the screen's height.
const $top = 0.1;
const $bottom = 0.9;
