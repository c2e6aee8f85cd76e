//! Runaway files are refused with the limit that they pass, as is what the adapter cannot do.

use passgraph::{Gpu, Loader, Pipeline, Simulation};

use crate::inline::{Project, diagnostics, loader, loader_with};
use crate::support::software_gpus;

const CLEAR: &str = r#"Clear(name: "clear", resource: "word")"#;
const WORD: &str = r#"buffers: {"word": Buffer()}"#;

#[track_caller]
fn refused(loader: Loader, says: &str) {
    let found = diagnostics(loader.load());
    assert!(found.iter().any(|it| it.message.contains(says)), "expected: {says}\n{}", found[0]);
}

#[test]
fn text_has_limits() {
    refused(Pipeline::memory("p.ron", [("p.ron", " ".repeat(17 << 20))]), "limit of 16 MiB");
    refused(loader(&format!("rate: {}", "[".repeat(100_000)), ""), "nested deeper than the limit");
    refused(loader(&format!(r#"checks: {{"c": "{}1"}}"#, "1 + ".repeat(100_000)), ""), "more than 512 terms");
    refused(loader(&format!(r#"checks: {{"c": "{}"}}"#, "(".repeat(100_000)), ""), "more than 512 terms");
    let shader = format!("fn long(x: u32) -> u32 {{ return x{}; }}", " + x".repeat(100_000));
    refused(loader(r#"tick: [Compute(name: "a", threads: 1)]"#, &shader), "more than 1024 operators");
}

#[test]
fn depth_has_limits() {
    let chain = |kind: &str, text: fn(usize) -> String| {
        (0..40).map(|at| (format!("{at}.{kind}"), text(at + 1))).collect::<Vec<_>>()
    };
    let imports = chain("wgsl", |next| format!("#import \"{next}.wgsl\""));
    let imports: Vec<_> = imports.iter().map(|(name, text)| (&**name, &**text)).collect();
    refused(
        loader_with(r#"tick: [Compute(name: "a", threads: 1)]"#, "#import \"0.wgsl\"", &imports),
        "deeper than the limit of 32",
    );
    let includes = chain("ron", |next| format!(r#"(version: 1, tick: [Include(name: "a", file: "{next}.ron")])"#));
    refused(Pipeline::memory("0.ron", includes), "deeper than the limit of 32");
    let loops = (0..17).fold(CLEAR.to_owned(), |inner, at| format!(r#"Loop(name: "{at}", max: 1, passes: [{inner}])"#));
    refused(loader(&format!("{WORD}, tick: [{loops}]"), ""), "deeper than the limit of 16");
}

#[test]
fn includes_that_multiply_are_stopped() {
    let file = |at: usize| {
        let include = |name| format!(r#"Include(name: "{name}", file: "{}.ron")"#, at + 1);
        let passes = if at < 30 { [include("a"), include("b")].join(",") } else { String::new() };
        (format!("{at}.ron"), format!("(version: 1, tick: [{passes}])"))
    };
    refused(Pipeline::memory("0.ron", (0..=30).map(file)), "limit of 16384 includes");
}

#[test]
fn work_and_memory_have_limits() {
    let repeat = |name: &str, max: u32, inner: &str| format!(r#"Loop(name: "{name}", max: {max}, passes: [{inner}])"#);
    refused(loader(&format!("{WORD}, tick: [{}]", repeat("a", 65_537, CLEAR)), ""), "at most 65536");
    let nested = repeat("a", 65_536, &repeat("b", 65_536, &repeat("c", 65_536, CLEAR)));
    refused(loader(&format!("{WORD}, tick: [{nested}]"), ""), "limit of 262144 dispatches");
    let huge = r#"textures: {"sky": Texture(format: Rgba32Float, size: (4000000000, 4000000000, 4000000000))}"#;
    refused(loader(huge, ""), "`sky` takes");
    let many: String =
        (0..20).map(|at| format!(r#""t{at}": Texture(format: Rgba32Float, size: (16384, 16384)),"#)).collect();
    refused(loader(&format!("textures: {{{many}}}"), ""), "over the limit of 65536 MiB");
}

#[test]
fn data_has_limits() {
    let table =
        |max: u32, fields: &str| format!(r#"tables: {{"t": Table(files: [], max: {max}, fields: {{{fields}}})}}"#);
    refused(loader(&table(65_537, ""), ""), "65536");
    refused(loader(&table(1025, r#""r": Rules(fields: {})"#), ""), "1024");
    refused(loader(r#"buffers: {"long": Buffer(count: 5000000, readback: true)}"#, ""), "16 MiB");

    let project = Project::new(r#"buffers: {"big": Buffer(file: "big.npy")}"#, "");
    std::fs::File::create(project.path("big.npy")).unwrap().set_len((2 << 30) + 1).unwrap();
    refused(Pipeline::file(project.path("p.ron")), "limit of 2048 MiB");
}

#[test]
fn the_adapters_limits_are_reported_at_their_lines() {
    let refused_by = |gpu: &Gpu, sections: &str, shader: &str, says: &str| {
        let found = diagnostics(Simulation::new(gpu, loader(sections, shader).load().unwrap(), 0));
        assert!(found[0].message.contains(says) && !found[0].spans.is_empty(), "expected: {says}\n{}", found[0]);
    };
    let pass = format!(r#"{WORD}, tick: [Compute(name: "a", threads: 1)]"#);
    let shader = |size: &str, body: &str| {
        format!("var<storage, read_write> word: u32;\n@compute @workgroup_size({size}) fn main() {{ {body} }}")
    };
    for gpu in software_gpus() {
        refused_by(
            gpu,
            r#"textures: {"wide": Texture(format: R8Unorm, size: (100000, 1))}"#,
            "",
            "a side of `wide` is 100000, over",
        );
        refused_by(gpu, r#"buffers: {"long": Buffer(count: 4000000000)}"#, "", "the size of `long` in bytes");
        refused_by(gpu, &pass, &shader("128, 128", "word = 1u;"), "the workgroup size of \"a\" is 16384");
    }
    let [_, gl] = software_gpus();
    refused_by(gl, &pass, &shader("1", "word = u32(u64(word) << 3u);"), "this adapter cannot run the shader");
    let padded = "struct Wide { @size(32) a: u32, b: u32 }\nvar<storage, read_write> word: Wide;\n@compute @workgroup_size(1) fn main() { word.b = 1u; }";
    refused_by(gl, &pass, padded, "OpenGL ignores @align and @size");
}
