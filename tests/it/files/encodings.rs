//! Files as people's editors really save them.

use passgraph::Pipeline;

use crate::inline::{Project, diagnostics, words};

const SECTIONS: &str = "// Größe: 大きさ\n\tuniforms: {\"gain\": F32(default: 2, doc: \"×2\")},
    buffers: {\"größe\": Buffer()},\n tick: [Compute(name: \"足す\", shader: \"my shaders\\\\add it.wgsl\", threads: 1)]";
const SHADER: &str =
    "// ±\n#import \"..\\s.wgsl\"\n@compute @workgroup_size(1)\nfn main() {\n\tgröße += u32(gain);\n}\n";
const GLOBALS: &str = "var<uniform> gain: f32;\nvar<storage, read_write> größe: u32;";

#[test]
fn every_common_encoding_runs_alike() {
    let encodings: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let project = Project::new(SECTIONS, GLOBALS);
        project.write("my shaders/add it.wgsl", encode(SHADER));
        for name in ["p.ron", "s.wgsl"] {
            project.write(name, encode(&project.read(name)));
        }
        let mut simulation = project.start();
        simulation.step(3).unwrap();
        assert_eq!(words(&mut simulation, "größe"), [6]);
    }
}

#[test]
fn what_cannot_be_read_is_named_as_the_cause() {
    let cases: [(&[u8], &str); 6] = [
        (b"// ok\n// caf\xe9\nPipeline(version: 1)", "line 2 is not UTF-8"),
        (b"\xff\xfe\0\0P\0\0\0", "UTF-32"),
        (b"P\0i\0p\0e\0", "UTF-16 with no byte-order mark"),
        (b"\xff\xfe\n\0\0\xd8", "line 2 is not UTF-16"),
        (b" // nothing", "the file is empty"),
        (br#"Pipeline(version: 1, defaults: (shader: "shaders\life.wgsl"))"#, "a single `\\` starts an escape"),
    ];
    for (bytes, cause) in cases {
        let found = diagnostics(Pipeline::memory("p.ron", [("p.ron", bytes)]).load());
        assert!(found[0].to_string().contains(cause), "{}", found[0]);
    }
}
