//! What the adapter cannot do is refused at its line.

use passgraph::{Gpu, Simulation};

use super::WORD;
use crate::inline::{diagnostics, loader};
use crate::support::software_gpus;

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
