//! What the site declares for every program. Only the parts that this one names are written.

use std::collections::HashSet;

use super::SCREEN_SIZE;
use super::metadata::Metadata;
use super::preprocessor::Program;
use crate::shader::tokens::{Kind, text_at, tokenize};

/// What declares `SCREEN_WIDTH` and `SCREEN_HEIGHT`.
pub const IMPORT_OF_SIZES: &str =
    "// This declares SCREEN_WIDTH and SCREEN_HEIGHT.\n#import \"passgraph/pipeline.wgsl\"";
pub const CHANNELS: [&str; 2] = ["channel0", "channel1"];
/// Each with the fields of its `Sampler`.
pub const SAMPLERS: [(&str, &str); 6] = [
    ("nearest", "filter: Nearest"),
    ("bilinear", "filter: Linear, mip_filter: Nearest"),
    ("trilinear", "filter: Linear"),
    ("nearest_repeat", "filter: Nearest, address: Repeat"),
    ("bilinear_repeat", "filter: Linear, mip_filter: Nearest, address: Repeat"),
    ("trilinear_repeat", "filter: Linear, address: Repeat"),
];

const KEY_DOWN: &str = "
// Whether the key with this key code is held.
fn keyDown(code: u32) -> bool {
    let word = code / 32u;
    return extractBits(_keyboard[word / 4u][word % 4u], code % 32u, 1u) == 1u;
}";
const PASS_LOAD: &str = "
fn passLoad(layer: i32, texel: vec2i, mip: i32) -> vec4f { return textureLoad(pass_in, texel, layer, mip); }";
const PASS_STORE: &str = "
fn passStore(layer: i32, texel: vec2i, value: vec4f) { textureStore(pass_out, texel, layer, value); }";
const PASS_SAMPLE: &str = "
fn passSampleLevelBilinearRepeat(layer: i32, uv: vec2f, mip: f32) -> vec4f {
    return textureSampleLevel(pass_in, bilinear, fract(uv), layer, mip);
}";
const WIDE_PASS_SAMPLE: &str = "
// Not every adapter can filter 32-bit floats, so this weighs the four nearest texels itself.
fn passSampleLevelBilinearRepeat(layer: i32, uv: vec2f, mip: f32) -> vec4f {
    let size = vec2i(textureDimensions(pass_in));
    let place = fract(uv) * vec2f(size) - 0.5;
    var total = vec4f();
    for (var corner = 0; corner < 4; corner++) {
        let texel = floor(place) + vec2f(vec2i(corner % 2, corner / 2));
        let weights = 1.0 - abs(place - texel);
        total += weights.x * weights.y * textureLoad(pass_in, (vec2i(texel) + size) % size, layer, 0);
    }
    return total;
}";

struct Declaration {
    name: String,
    text: String,
}

/// Each comes before those that name it.
fn declarations(metadata: &Metadata) -> Vec<Declaration> {
    let mut list = Vec::new();
    let mut add = |name: &str, text: &str| list.push(Declaration { name: name.into(), text: text.into() });
    for (alias, scalar) in [("int", "i32"), ("uint", "u32"), ("float", "f32"), ("bool", "bool")] {
        if alias != scalar {
            add(alias, &format!("alias {alias} = {scalar};"));
        }
        for lanes in 2..=4 {
            add(&format!("{alias}{lanes}"), &format!("alias {alias}{lanes} = vec{lanes}<{scalar}>;"));
        }
    }
    for shape in ["2x2", "2x3", "2x4", "3x2", "3x3", "3x4", "4x2", "4x3", "4x4"] {
        add(&format!("float{shape}"), &format!("alias float{shape} = mat{shape}f;"));
    }
    add("Time", "struct Time { elapsed: f32, delta: f32, frame: u32 }");
    add("time", "var<uniform> time: Time;");
    add("Mouse", "struct Mouse { pos: vec2i, zoom: f32, click: i32, start: vec2i, delta: vec2i }");
    add("mouse", "var<uniform> mouse: Mouse;");
    add("DispatchInfo", "struct DispatchInfo { id: u32 }");
    add("dispatch", "var<uniform> dispatch: DispatchInfo;");
    let sliders: String = metadata.sliders.iter().map(|slider| format!("    {}: f32,\n", slider.name)).collect();
    add("Custom", &format!("struct Custom {{\n{}}}", if sliders.is_empty() { "    _dummy: f32,\n" } else { &sliders }));
    add("custom", "var<uniform> custom: Custom;");
    add("_keyboard", "var<uniform> _keyboard: array<vec4u, 2>;");
    add("screen", "var screen: texture_storage_2d<rgba16float, write>;");
    add("pass_in", "var pass_in: texture_2d_array<f32>;");
    let format = if metadata.has_wide_layers { "rgba32float" } else { "rgba16float" };
    add("pass_out", &format!("var pass_out: texture_storage_2d_array<{format}, write>;"));
    for channel in CHANNELS {
        add(channel, &format!("var {channel}: texture_2d<f32>;"));
    }
    for (sampler, _) in SAMPLERS {
        add(sampler, &format!("var {sampler}: sampler;"));
    }
    add("assert", "\n// The site ignores these too.\nfn assert(index: i32, holds: bool) {}");
    add("keyDown", KEY_DOWN);
    add("passLoad", PASS_LOAD);
    add("passStore", PASS_STORE);
    add("passSampleLevelBilinearRepeat", if metadata.has_wide_layers { WIDE_PASS_SAMPLE } else { PASS_SAMPLE });
    list
}

pub fn words_of(text: &str) -> impl Iterator<Item = String> {
    tokenize(text).into_iter().filter(|token| token.kind == Kind::Word).map(|token| token.text.to_owned())
}

/// The names that a text declares outside functions.
fn declared_names(text: &str) -> HashSet<&str> {
    let tokens = tokenize(text);
    let mut names = HashSet::new();
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "{" => depth += 1,
            "}" => depth -= 1,
            "fn" | "struct" | "alias" | "const" if depth == 0 => _ = names.insert(text_at(&tokens, index + 1)),
            _ => {}
        }
    }
    names
}

/// `sizes` declares the size of the screen, in case the program names it.
pub fn write(program: &Program, metadata: &Metadata, sizes: &str) -> String {
    let declared = declared_names(&program.text);
    let mut named: HashSet<_> = words_of(&program.text).collect();
    let mut lines = Vec::new();
    for Declaration { name, text } in declarations(metadata).into_iter().rev() {
        if named.contains(&name) && !declared.contains(&*name) {
            named.extend(words_of(&text));
            lines.push(text);
        }
    }
    if SCREEN_SIZE.iter().any(|&name| named.contains(name)) {
        lines.push(format!("{sizes}\n"));
    }
    lines.push("// What compute.toys declares for this program. pipeline.ron says what fills each global.\n".into());
    lines.reverse();
    lines.join("\n") + "\n"
}
