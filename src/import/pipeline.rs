//! The RON that runs a program as the site does.

use super::arithmetic::Number;
use super::metadata::{Metadata, Slider};
use super::prelude::{CHANNELS, SAMPLERS};
use super::preprocessor::{Count, EntryPoint, Program};
use super::survey::Survey;
use super::{SCREEN_SIZE, SHADER_FILE};
use crate::model::{Builtin, ScreenView};
use crate::syntax::value::Value;

/// The size of each of the site's buffers.
const STORAGE_BYTES: &str = "128 * 1024 * 1024";
/// What each field of the site's uniforms is set to.
const FIELDS: [(&str, &str, &str); 9] = [
    ("time", "elapsed", r#""time""#),
    ("time", "delta", r#""time_step""#),
    ("time", "frame", r#""tick""#),
    (
        "mouse",
        "pos",
        r#"(
                "floor(if(drags > 0, drag_pointer.x, SCREEN_WIDTH / 2))",
                "floor(if(drags > 0, drag_pointer.y, SCREEN_HEIGHT / 2))",
            )"#,
    ),
    ("mouse", "zoom", r#""pow(1.05, clamp(wheel, -1000, 1000))""#),
    ("mouse", "click", r#""if(buttons == 2, 3, min(buttons, 1))""#),
    ("mouse", "start", r#"("floor(drag_start.x)", "floor(drag_start.y)")"#),
    (
        "mouse",
        "delta",
        r#"(
                "if(buttons > 0, round(pointer.x - last_pointer.x), 0)",
                "if(buttons > 0, round(pointer.y - last_pointer.y), 0)",
            )"#,
    ),
    ("dispatch", "id", r#""round""#),
];

struct Writer<'a> {
    program: &'a Program,
    metadata: &'a Metadata,
    survey: &'a Survey,
    /// The names of the texture that the program calls `screen`, and of its four layers.
    image: String,
    layers: String,
}

pub fn write(program: &Program, metadata: &Metadata, survey: &Survey) -> String {
    let free = |name: &str| unique(name, |name| program.storage.iter().any(|buffer| buffer == name));
    let writer = Writer { program, metadata, survey, image: free("image"), layers: free("layers") };
    let author = metadata.author.as_ref().map_or(String::new(), |author| format!(", by {}", quoted(author)));
    let mut lines = vec![
        format!("// {}{author}, imported from compute.toys.", quoted(&metadata.title)),
        "Pipeline(".into(),
        "    version: 1,".into(),
        format!("    title: {},", quoted(&metadata.title)),
    ];
    lines.extend(section(1, "uniforms: {", writer.uniforms(), "}"));
    lines.push(r#"    sizes: {"pixels": ("SCREEN_WIDTH", "SCREEN_HEIGHT")},"#.into());
    lines.extend(section(1, "textures: {", writer.textures(), "}"));
    lines.extend(section(1, "buffers: {", writer.buffers(), "}"));
    let samplers = SAMPLERS.iter().filter(|(name, _)| survey.uses(name));
    lines.extend(section(
        1,
        "samplers: {",
        samplers.map(|(name, fields)| format!("\"{name}\": Sampler({fields})")),
        "}",
    ));
    lines.push("    defaults: (".into());
    lines.push(format!("        shader: \"{SHADER_FILE}\","));
    lines.extend(section(2, "bind: {", writer.bindings(), "}"));
    lines.extend(section(2, "set: {", writer.settings(), "}"));
    lines.push("    ),".into());
    lines.extend(section(1, "tick: [", program.entries.iter().map(|entry| writer.pass(entry)), "]"));
    lines.push(format!("    frame: [Show(over: \"{}\", colors: Rgb)],", writer.image));
    let ui = [
        r#"window_size: ("SCREEN_WIDTH", "SCREEN_HEIGHT")"#,
        r#"camera: (world: ("SCREEN_WIDTH", "SCREEN_HEIGHT"), pan: false, zoom: false)"#,
    ];
    lines.extend(section(1, "ui: (", ui.map(String::from), ")"));
    lines.push(")\n".into());
    lines.join("\n")
}

/// An entry on each line, or nothing if there are none.
fn section(depth: usize, head: &str, entries: impl IntoIterator<Item = String>, tail: &str) -> Option<String> {
    let indent = "    ".repeat(depth);
    let body: String = entries.into_iter().map(|entry| format!("{indent}    {entry},\n")).collect();
    (!body.is_empty()).then(|| format!("{indent}{head}\n{body}{indent}{tail},"))
}

fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

fn unique(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = name.to_owned();
    while is_taken(&name) {
        name.push('_');
    }
    name
}

impl Writer<'_> {
    fn sliders(&self) -> impl Iterator<Item = &Slider> {
        self.metadata.sliders.iter().filter(|slider| self.survey.reads("custom", &slider.name))
    }

    /// The name of its uniform, which must not hide anything that the pipeline's expressions name.
    fn uniform_of(&self, slider: &Slider) -> String {
        let is_a_slider =
            |name: &str| name != slider.name && self.metadata.sliders.iter().any(|other| other.name == name);
        let is_built_in = |name: &str| Builtin::names().any(|builtin| builtin == name) || SCREEN_SIZE.contains(&name);
        unique(&slider.name, |name| is_built_in(name) || is_a_slider(name) || ["pixels", &self.image].contains(&name))
    }

    fn uniforms(&self) -> Vec<String> {
        let mut uniforms = Vec::new();
        for slider in self.sliders() {
            let [low, high] = slider.range();
            uniforms.push(format!(
                "\"{}\": F32(default: {:?}, range: ({low:?}, {high:?}))",
                self.uniform_of(slider),
                slider.value
            ));
        }
        for (name, length) in SCREEN_SIZE.iter().zip(ScreenView::default().screen) {
            uniforms
                .push(format!("\"{name}\": U32(default: {length}, constant: true, reset: true, group: \"Window\")"));
        }
        uniforms
    }

    fn textures(&self) -> Vec<String> {
        let mut textures = vec![format!("\"{}\": Texture(format: Rgba16Float, size: \"pixels\")", self.image)];
        if self.survey.uses("pass_in") || self.survey.uses("pass_out") {
            let format = if self.metadata.has_wide_layers { "Rgba32Float" } else { "Rgba16Float" };
            textures.push(format!("\"{}\": Texture(format: {format}, size: \"pixels\", layers: 4)", self.layers));
        }
        for (channel, picture) in
            CHANNELS.iter().zip(&self.metadata.pictures).filter(|(name, _)| self.survey.uses(name))
        {
            textures.push(match picture {
                Some(picture) => format!("\"{channel}\": Texture(file: {}, mips: All)", quoted(&picture.path)),
                None => format!("\"{channel}\": Texture(format: Rgba8UnormSrgb, size: (128, 128))"),
            });
        }
        textures
    }

    fn buffers(&self) -> Vec<String> {
        let mut buffers = Vec::new();
        for name in self.program.storage.iter().filter(|name| self.survey.uses(name)) {
            let size =
                if self.survey.has_fixed_size(name) { String::new() } else { format!("bytes: \"{STORAGE_BYTES}\"") };
            buffers.push(format!("\"{name}\": Buffer({size})"));
        }
        buffers
    }

    /// With both of the layers' globals bound to one texture, a pass reads what the passes before it have left.
    fn bindings(&self) -> Vec<String> {
        let pairs = [("screen", &self.image), ("pass_in", &self.layers), ("pass_out", &self.layers)];
        let used = pairs.iter().filter(|(global, _)| self.survey.uses(global));
        used.map(|(global, texture)| format!("\"{global}\": \"{texture}\"")).collect()
    }

    fn settings(&self) -> Vec<String> {
        let read = FIELDS.iter().filter(|(global, field, _)| self.survey.reads(global, field));
        let mut settings: Vec<_> =
            read.map(|(global, field, value)| format!("\"{global}.{field}\": {value}")).collect();
        if self.survey.uses("_keyboard") {
            settings.push(r#""_keyboard": "keys""#.into());
        }
        for slider in self.sliders().filter(|slider| self.uniform_of(slider) != slider.name) {
            settings.push(format!("\"custom.{}\": \"{}\"", slider.name, self.uniform_of(slider)));
        }
        settings
    }

    fn pass(&self, entry: &EntryPoint) -> String {
        let launch = match (&entry.launch.workgroups, entry.workgroup) {
            (Some(counts), _) => {
                format!("workgroups: ({})", counts.each_ref().map(|count| self.count(count)).join(", "))
            }
            (None, [Some(_), Some(_)]) => format!("over: \"{}\"", self.image),
            // The site takes a side that it cannot read to be 1.
            (None, sides) => {
                let [width, height] = sides.map(|side| side.unwrap_or(1));
                format!("workgroups: (\"ceil(SCREEN_WIDTH / {width})\", \"ceil(SCREEN_HEIGHT / {height})\")")
            }
        };
        let name = &entry.name;
        match &entry.launch.dispatches {
            None | Some(Count { value: Number::Whole(1), name: None }) => {
                format!("Compute(name: \"{name}\", {launch})")
            }
            Some(Count { value: Number::Whole(0), .. }) => {
                format!("Compute(name: \"{name}\", {launch}, when: \"tick == 0\")")
            }
            Some(count) => {
                let rounds = self.count(count);
                format!("Loop(name: \"repeat {name}\", max: {rounds}, passes: [Compute(name: \"{name}\", {launch})])")
            }
        }
    }

    /// By the name of its `const`, unless that would mean something else in an expression.
    fn count(&self, count: &Count) -> String {
        let is_taken = |name: &str| {
            let mut others = self.sliders().map(|slider| self.uniform_of(slider)).chain(Builtin::names());
            others.any(|other| other == name) || ["pixels", &self.image, &self.layers].contains(&name)
        };
        match (&count.name, &count.value) {
            (Some(name), _) if !is_taken(name) => quoted(name),
            (_, Number::Varying(expression)) => quoted(expression),
            (_, number) => number.to_string(),
        }
    }
}
