// Each hexadecimal digit is a row of four pixels. The glyphs are 0 to 9, the point, the minus sign and `e`.
fn $glyph(index: u32) -> u32 {
    var glyphs = array(
        0x6999996u, 0x2622227u, 0x691248fu, 0xe11611eu, 0x999f111u, 0xf8e1196u, 0x688e996u,
        0xf122444u, 0x6996996u, 0x6997116u, 0x0000066u, 0x0007000u, 0x0069f87u,
    );
    return glyphs[index];
}
// A label's glyphs, from its last to its first.
struct $Label {
    glyphs: array<u32, 16>,
    count: u32,
}
fn $prepend(label: ptr<function, $Label>, glyph: u32) {
    (*label).glyphs[(*label).count] = glyph;
    (*label).count += 1u;
}
// Writes a whole number, with a point before its last `decimals` digits.
fn $digits(label: ptr<function, $Label>, number: i32, decimals: i32) {
    var rest = u32(abs(number));
    for (var place = 0; place < 9; place++) {
        if place == decimals && place > 0 { $prepend(label, 10u); }
        $prepend(label, rest % 10u);
        rest /= 10u;
        if rest == 0u && place >= decimals { break; }
    }
    if number < 0 { $prepend(label, 11u); }
}
fn $decade(value: f32) -> i32 { return i32(floor(log2(max(value, 1.0e-37)) * 0.30103 + 1.0e-5)); }
// All labels share their exponent and their decimals, of which there are enough to tell them apart.
fn $label(value: f32, ends: vec2f) -> $Label {
    let largest = $decade(max(abs(ends.x), abs(ends.y)));
    let exponent = select(0, largest, largest < -3 || largest > 5);
    let last_place = max($decade(abs(ends.y - ends.x)) - 2, largest - 6);
    let decimals = clamp(exponent - last_place, 0, 8);
    var label: $Label;
    if exponent != 0 {
        $digits(&label, exponent, 0);
        $prepend(&label, 12u);
    }
    $digits(&label, i32(round(value / pow(10.0, f32(exponent)) * pow(10.0, f32(decimals)))), decimals);
    return label;
}
// The colour bar stands at the right edge, with five labels to its left. Lengths are in pixels of the glyphs.
@fragment
fn $bar(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let zoom = max(1.0, round(min($view.screen.x, $view.screen.y) / 360.0));
    let from_right = ($view.screen.x - pixel.x) / zoom;
    if from_right > 104.0 { discard; }
    let bottom = $bottom * $view.screen.y / zoom;
    let height = ($bottom - $top) * $view.screen.y / zoom;
    let level = (bottom - pixel.y / zoom) / height;
    if from_right >= 7.0 && from_right < 19.0 && abs(level - 0.5) * height <= 0.5 * height + 1.0 {
        let is_inside = from_right >= 8.0 && from_right < 18.0 && abs(level - 0.5) <= 0.5;
        return vec4f(select(vec3f(0.5), $color(level), is_inside), 1.0);
    }

    let mark = clamp(round(level * 4.0), 0.0, 4.0) / 4.0;
    let row = i32(floor(pixel.y / zoom) - floor(bottom - mark * height)) + 3;
    if from_right < 19.0 || row < -1 || row > 7 { discard; }
    if from_right < 22.0 {
        if row != 3 { discard; }
        return vec4f(vec3f(0.5), 1.0);
    }
    let ends = $ends();
    var label = $label(mix(ends.x, ends.y, mark), ends);
    let column = u32(from_right - 22.0);
    if column > label.count * 5u { discard; }
    // The first of each five columns is the gap beside a glyph.
    let is_in_glyph = column % 5u > 0u && row >= 0 && row < 7;
    if is_in_glyph && (($glyph(label.glyphs[column / 5u]) >> (u32(6 - row) * 4u + column % 5u - 1u)) & 1u) == 1u {
        return vec4f(0.85, 0.85, 0.85, 1.0);
    }
    return vec4f(0.0, 0.0, 0.0, 0.85);
}
