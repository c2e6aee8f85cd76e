// The name of each jar's material, under the jar.

#import "../terrain/shelves.wgsl"
#import "camera.wgsl"

// Three dots wide and five high, with a hexadecimal digit for each row from the top.
var<private> letters: array<u32, 26> = array(
    0x25755, 0x65656, 0x34443, 0x65556, 0x74647, 0x74644, 0x34553, 0x55755, 0x72227, 0x11152, 0x55655, 0x44447, 0x57755,
    0x65555, 0x25552, 0x65644, 0x25563, 0x65655, 0x34216, 0x72222, 0x55557, 0x55552, 0x55775, 0x55255, 0x55222, 0x71247,
);
var<private> digits: array<u32, 10> = array(
    0x75557, 0x26227, 0x61247, 0x61216, 0x55711, 0x74616, 0x34757, 0x71222, 0x75757, 0x75716,
);

const UNDERSCORE = 0x5fu;
const NAME_BYTES = 16u;
// A letter with the space after it and below it, in dots.
const LETTER = vec2i(4, 6);
const CELLS_PER_DOT = 0.7;

fn glyph_of(code: u32) -> u32 {
    let letter = (code | 0x20u) - 0x61u;
    let digit = code - 0x30u;
    if letter < 26u { return letters[letter]; }
    if digit < 10u { return digits[digit]; }
    return 0u;
}

fn byte_of(name: vec4u, position: u32) -> u32 { return bytes(name[position / 4u])[position % 4u]; }

// A name takes two lines if it has an underscore. This is where a line starts and ends.
fn line_of(name: vec4u, line: i32) -> vec2u {
    var length = 0u;
    var split = NAME_BYTES;
    while length < NAME_BYTES && byte_of(name, length) != 0u {
        if byte_of(name, length) == UNDERSCORE { split = min(split, length); }
        length++;
    }
    return select(vec2u(min(split + 1u, length), length), vec2u(0u, min(split, length)), line == 0);
}

// `point` is in dots from the top of the label's middle.
fn has_ink(name: vec4u, point: vec2f) -> bool {
    if point.y < 0.0 || point.y >= f32(2 * LETTER.y) { return false; }
    let line = line_of(name, i32(point.y) / LETTER.y);
    let width = i32(line.y - line.x) * LETTER.x - 1;
    let at = vec2i(floor(point + vec2f(f32(width) / 2.0, 0.0)));
    if at.x < 0 || at.x >= width { return false; }
    let within = vec2u(at % LETTER);
    let glyph = glyph_of(byte_of(name, line.x + u32(at.x / LETTER.x)));
    return all(within < vec2u(3u, 5u)) && ((glyph >> (18u - 4u * within.y - within.x)) & 1u) != 0u;
}

// How much of a pixel the label covers. It goes with the lid, so a jar that has been erased has none.
fn label_ink(point: vec2f) -> f32 {
    let jar = jar_at(vec2i(floor(point)));
    let top = vec2f(jar.middle) + vec2f(0.5, f32(JAR_REACH.y) + 2.0);
    if !jar.exists || point.y < top.y - 1.0 { return 0.0; }
    let material = material_in_jar(jar);
    if material == NO_MATERIAL || material_of(cell_at(jar.middle - JAR_REACH)) != params.jar_wall { return 0.0; }
    var ink = 0.0;
    for (var sample = 0u; sample < 4u; sample++) {
        let offset = (vec2f(vec2u(sample & 1u, sample >> 1u)) - 0.5) * 0.5 * cells_per_pixel();
        ink += f32(has_ink(materials[material].name, (point + offset - top) / CELLS_PER_DOT)) / 4.0;
    }
    return ink;
}
