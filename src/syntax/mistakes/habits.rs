//! Words that people bring from other tools, and what does that job here.
//!
//! The nearest spelling is often something else altogether: `reads` is near `threads`, and `Rgb8Unorm` near `Rg8Unorm`.

/// What to say about a field that a record does not have.
pub enum FieldHabit {
    /// It is this field under another name, and its value can be read as that field's.
    Means(&'static str),
    Advice(&'static str),
}

/// Other names for a field. Each group counts only in a record that has the field.
const SYNONYMS: [(&str, &[&str]); 22] = [
    ("size", &["count", "length", "len", "extent", "resolution", "dimensions"]),
    ("count", &["size", "length", "len"]),
    ("default", &["value", "initial", "init"]),
    ("doc", &["description", "desc", "help", "tooltip", "label", "comment"]),
    ("options", &["values", "choices", "variants"]),
    ("title", &["name"]),
    ("rate", &["fps", "tps", "tick_rate"]),
    ("uniforms", &["params", "parameters"]),
    ("textures", &["images"]),
    ("tick", &["passes", "update", "step", "steps", "compute"]),
    ("frame", &["render", "draw"]),
    ("init", &["setup", "start"]),
    ("file", &["path", "source", "image"]),
    ("shader", &["file", "path", "source"]),
    ("entry", &["entry_point"]),
    ("fragment", &["entry", "entry_point"]),
    ("workgroups", &["dispatch", "groups"]),
    ("when", &["if", "condition", "enabled"]),
    ("passes", &["body", "steps"]),
    ("resource", &["target", "buffer", "texture"]),
    ("from", &["src", "source"]),
    ("to", &["dst", "dest", "destination", "target"]),
];

/// `record` is the name of the record, and `known` are its fields.
pub fn field(record: &str, typed: &str, known: &[&str]) -> Option<FieldHabit> {
    let advice = match (record, typed) {
        ("Loop", "count" | "times" | "iterations" | "rounds") => return Some(FieldHabit::Means("max")),
        ("Pipeline", "resources") => "declare each under `textures`, `buffers` or `samplers`",
        ("Pipeline", "overlay" | "keys" | "camera" | "plots") => "that is a field of `ui`: write `ui: (…)` around it",
        ("Texture", "width" | "height") => "write `size: (width, height)`",
        ("Buffer", "width" | "height") => "write `count: (width, height)`",
        ("Texture" | "Buffer", "usage") => "remove it: usage flags follow from the passes",
        ("Texture" | "Buffer", "double_buffered" | "ping_pong" | "pingpong") => {
            "remove it: a pass that reads a resource through one global and writes it through another is double-buffered"
        }
        ("Texture", "readback") => "only a buffer comes back; `--dump` writes a texture to a file",
        ("Buffer", "type" | "format" | "stride" | "dtype") => {
            "write the element's WGSL type, as in `of: \"vec2f\"`; or remove it, and the shaders give the type"
        }
        ("Buffer" | "Texture", "boundary" | "boundaries" | "wrap" | "periodic") => {
            "write `edges: Wrap`, `edges: Clamp` or `edges: Zero`"
        }
        ("Map" | "Reduce", "function" | "fn") => return Some(FieldHabit::Means("entry")),
        ("Map" | "Reduce", "threads" | "workgroups") => {
            "write `over`: there is one call for each element of a resource"
        }
        ("Show", "colormap" | "cmap" | "colours") => return Some(FieldHabit::Means("colors")),
        ("Compute" | "Render", "reads" | "writes" | "inputs" | "outputs") => {
            "remove it: reads and writes follow from the shader, and `bind` gives a global a resource of another name"
        }
        ("Defaults", "shaders" | "folder" | "directory" | "dir") => return Some(FieldHabit::Means("shader_folder")),
        ("Compute", "workgroup_size") => "remove it: the shader says that, in `@workgroup_size`",
        (_, "before") if known.contains(&"after") => "move the pass up, or give the other one `after`",
        (_, "min" | "max") if known.contains(&"range") => "write `range: (min, max)`",
        _ => {
            let meant = SYNONYMS.iter().find(|(field, others)| known.contains(field) && others.contains(&typed));
            return meant.map(|(field, _)| FieldHabit::Means(field));
        }
    };
    Some(FieldHabit::Advice(advice))
}

/// What to say about an unknown keyword, where `what` is the kind of keyword that was expected.
pub fn keyword(what: &str, typed: &str) -> Option<&'static str> {
    let typed = typed.to_lowercase();
    let has_three_channels =
        typed.strip_prefix("rgb").is_some_and(|rest| rest.starts_with(['8', '3']) || rest.starts_with("16"));
    Some(match (what, &*typed) {
        ("uniform type" | "field type", "int" | "integer" | "uint" | "u8" | "u16" | "u64" | "i64" | "usize") => {
            "a whole number is a `U32`, or an `I32` if it may be negative; both have 32 bits"
        }
        ("uniform type" | "field type", "float" | "double" | "number" | "f16") => {
            "a number with a fraction is an `F32`, which has 32 bits, or an `F64`"
        }
        ("kind of edges", "periodic" | "repeat" | "torus") => "write `Wrap`",
        ("reduction", "average" | "avg") => "write `Mean`",
        ("kind of pass", "swap") => "remove it: a pass that reads and writes one resource is double-buffered for you",
        ("texture format", _) if has_three_channels => "no such format has three channels; write `Rgba` for `Rgb`",
        ("texture format", "r8float" | "rg8float" | "rgba8float") => {
            "floats have 16 or 32 bits; for 8 bits that a shader reads as 0 to 1, write `Unorm` for `Float`"
        }
        _ => return None,
    })
}

/// The field that a value with no name is most likely meant for.
pub fn first_field(record: &str) -> Option<&'static str> {
    Some(match record {
        "Texture" => "format",
        "Buffer" => "count",
        "Sampler" => "filter",
        "Choice" | "Tags" => "options",
        "Row" => "table",
        "Check" => "test",
        "U32" | "I32" | "F32" | "F64" | "Bool" | "Vec2" | "Vec3" | "Vec4" | "Mat4" | "Color" => "default",
        "Show" => "value",
        "Compute" | "Render" | "Map" | "Reduce" | "Clear" | "Copy" | "Loop" | "Include" => "name",
        _ => return None,
    })
}
