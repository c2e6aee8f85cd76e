//! Random edits of `everything.ron` that a user might make. Nearly all leave it valid, so that they reach the GPU.

use fastrand::Rng;

/// Formats that every adapter can clear and copy, of each kind of channel.
const FORMATS: &str = "R8Unorm R8Uint Rg8Snorm R16Float R16Sint Rg16Float R32Uint R32Sint R32Float Rg32Uint Rgba8Unorm \
    Rgba8UnormSrgb Rgba8Snorm Bgra8Unorm Rgb10a2Unorm Rgb10a2Uint Rgba16Uint Rgba16Float Rgba32Float";

/// Text of the fixture, and what may stand in its place.
#[rustfmt::skip]
const ALTERNATIVES: &[(&str, &[&str])] = &[
    ("default: 8", &["default: 4", "default: 5", "default: 13", "default: 64"]),
    ("size: Screen", &["size: (3, 5)", r#"size: ("ceil(screen_size.x / 2)", "screen_size.y")"#, "size: Screen, mips: All"]),
    ("Depth32Float", &["Depth16Unorm", "Depth24Plus"]),
    ("Rgba16Float", &["Rgba8Unorm", "Rgba8UnormSrgb", "Bgra8Unorm", "Rg16Float", "Rgb10a2Unorm"]),
    ("layers: 3, mips: 2", &["layers: 3", "layers: 4, mips: All", "layers: 6, mips: 3"]),
    (r#"count: "2 * side""#, &["count: 1", "count: (3, 5)", r#"count: ("side", 2, 2)"#, r#"count: "count(field)""#]),
    ("Buffer(transient: true)", &["Buffer()", "Buffer(readback: true)", r#"Buffer(cache: ["field"])"#]),
    ("filter: Linear, address: Repeat", &["filter: Nearest", "mip_filter: Nearest, address: (MirrorRepeat, ClampToEdge)"]),
    (r#"indirect: "groups""#, &[r#"over: "movers""#, "threads: 1", r#"workgroups: "tick""#, r#"over: "kinds""#]),
    (r#"max: 5, while: "totals.again""#, &["max: 2", r#"max: "tick""#, r#"max: 1, while: "totals.again""#]),
    (r#"{"SIDE": 4}"#, &[r#"{"SIDE": 1}"#, r#"{"SIDE": 2}, overwrites: true"#, r#"{}, when: "round != 1""#]),
    ("blend: Add", &["blend: Replace", "blend: Alpha", "blend: Min", "topology: LineStrip", "cull: Front"]),
    (r#"depth: "depth""#, &[r#"depth: (target: "depth", compare: Always, write: false)"#, "vertices: 7"]),
    (r#""movers.place""#, &[r#""movers.drift""#, r#""movers[0].place""#, r#""totals.again""#]),
];

/// The lists that passes are added to. The last is the body of the `while` loop.
const LISTS: [&str; 5] = ["init: [", "tick: [", "input: [", "frame: [", "passes: ["];

pub fn edit(rng: &mut Rng, original: &str) -> String {
    let mut text = original.to_owned();
    for (from, choices) in ALTERNATIVES {
        assert!(original.contains(from), "the fixture has no `{from}`");
        if rng.u8(..4) == 0 {
            text = text.replacen(from, pick(rng, choices), 1);
        }
    }
    for pair in 0..rng.usize(..3) {
        let list = pick(rng, &LISTS);
        let name = format!("added{pair}");
        let (section, declaration, view) = if rng.u8(..3) == 0 { buffer(rng) } else { texture(rng, list) };
        let declarations = format!(r#""{name}a": {declaration}, "{name}b": {declaration},"#);
        text = text.replacen(section, &format!("{section}{declarations}"), 1);
        // A space before it tells `passes: [` in the fixture from those that are added.
        text = text.replacen(&format!(" {list}"), &format!(" {list}{}", passes(rng, &name, &view)), 1);
    }
    text
}

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// The start of the section, a declaration, and how a pass names the resource, with `@` for its name.
type Added = (&'static str, String, String);

fn buffer(rng: &mut Rng) -> Added {
    let count = pick(rng, &["1", "3", "1025", "(2, 3)", r#""side""#]);
    let role = pick(rng, &["", "transient: true", "readback: true", "cache: true"]);
    ("buffers: {", format!("Buffer(count: {count}, {role})"), r#""@""#.into())
}

fn texture(rng: &mut Rng, list: &str) -> Added {
    let format = match list {
        "passes: [" => pick(rng, &["R32Uint", "R32Float", "Rg32Uint", "Rgba8Unorm", "Rgba16Float"]),
        _ => pick(rng, &FORMATS.split_whitespace().collect::<Vec<_>>()),
    };
    let shapes = [
        ("size: (1, 1)", r#""@""#),
        (r#"size: ("side", 3)"#, r#""@""#),
        ("size: (5, 4, 3)", r#""@""#),
        ("size: (5, 4, 3), mips: 2", r#"View("@", 1)"#),
        ("size: (9, 4), mips: All", r#""@""#),
        ("size: (9, 4), mips: All", r#"View("@", "tick % 4")"#),
        ("size: (2, 2), layers: 1", r#""@""#),
        ("size: (4, 4), layers: 3, mips: 2", r#"View("@", All, "(tick + round) % 3")"#),
    ];
    let (shape, view) = shapes[rng.usize(..shapes.len())];
    let transient = rng.u8(..4) == 0;
    ("textures: {", format!("Texture(format: {format}, {shape}, transient: {transient})"), view.into())
}

/// Fills one of a pair of resources and copies it to the other, perhaps in a loop.
fn passes(rng: &mut Rng, name: &str, view: &str) -> String {
    let first = view.replace('@', &format!("{name}a"));
    let second = view.replace('@', &format!("{name}b"));
    let value = test(rng, 2);
    let when = test(rng, 2);
    let passes = format!(
        r#"Clear(name: "{name} clear", resource: {first}, value: "{value}"),
        Copy(name: "{name} copy", from: {first}, to: {second}, when: "{when}"),"#
    );
    match rng.u8(..4) {
        0 => format!(r#"Loop(name: "{name} loop", max: {},passes: [{passes}]),"#, rng.u8(1..4)),
        _ => passes,
    }
}

/// An expression that is 0 or 1.
fn test(rng: &mut Rng, depth: u32) -> String {
    match rng.u8(..if depth == 0 { 2 } else { 5 }) {
        0 => format!("{} {} {}", number(rng, depth), pick(rng, &["<", "<=", "==", "!=", ">"]), number(rng, depth)),
        1 => pick(rng, &["true", "mode == 'Calm'", "kind != 'quick'", "isfinite(1 / tick)"]).into(),
        2 => format!("!({})", test(rng, depth - 1)),
        _ => format!("{} {} {}", test(rng, depth - 1), pick(rng, &["&&", "||"]), test(rng, depth - 1)),
    }
}

fn number(rng: &mut Rng, depth: u32) -> String {
    let leaves = "0 1 0.5 -3 1e300 18446744073709551615 pi tick round time side tint.x count(movers)";
    match rng.u8(..if depth == 0 { 1 } else { 4 }) {
        0 => pick(rng, &leaves.split(' ').collect::<Vec<_>>()).into(),
        1 => format!("{}({})", pick(rng, &["abs", "floor", "sqrt", "log", "exp"]), number(rng, depth - 1)),
        2 => format!("{}({}, {})", pick(rng, &["min", "max", "pow"]), number(rng, depth - 1), number(rng, depth - 1)),
        _ => {
            format!("({} {} {})", number(rng, depth - 1), pick(rng, &["+", "-", "*", "/", "%"]), number(rng, depth - 1))
        }
    }
}
