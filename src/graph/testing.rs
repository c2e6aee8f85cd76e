//! Small models for the tests of the graph and the plan.

use crate::diagnostic::Problems;
use crate::model::{self, Model, Settings};
use crate::source::{FilePath, Root, Sources};

const SHADER: &str = "
    @group(0) @binding(0) var<storage> input: array<u32>;
    @group(0) @binding(1) var<storage, read_write> output: array<u32>;
    @group(0) @binding(2) var<uniform> value: u32;
    @compute @workgroup_size(1) fn mix() { output[0] = input[1]; }
    @compute @workgroup_size(1) fn store() { output[0] = value; }
    @fragment fn paint() -> @location(0) u32 { return input[0]; }";

/// A model with these steps in `tick`. It has the buffers `a` to `d`, the transients `t` to `v`, a `cache` that watches
/// `d`, and a texture to draw into.
#[track_caller]
pub fn model(tick: &str) -> Model {
    let buffers = ["a", "b", "c", "d"].map(|name| format!(r#""{name}": Buffer(count: 4),"#)).concat();
    let transients = ["t", "u", "v"].map(|name| format!(r#""{name}": Buffer(count: 4, transient: true),"#)).concat();
    let ron = format!(
        r#"Pipeline(version: 1, defaults: (shader: "s.wgsl"),
            buffers: {{{buffers} {transients} "cache": Buffer(count: 4, cache: ["d"])}},
            textures: {{"picture": Texture(format: R32Uint, size: (1, 1)), "canvas": Texture(format: R32Uint, size: (1, 1))}},
            frame: [{}], tick: [{tick}])"#,
        // A buffer gets its type from a shader that binds it.
        ["a", "b", "c", "d", "cache"].map(|name| draw(name).replace("picture", "canvas")).concat()
            + &["t", "u", "v"].map(|name| copy("a", name)).concat()
    );
    let files = [("p.ron", ron.as_str()), ("s.wgsl", SHADER)].map(|(path, text)| (path.into(), text.as_bytes().into()));
    let mut sources = Sources::in_memory(files);
    let mut problems = Problems::default();
    let model = model::build(&mut sources, &FilePath::new(Root::Memory, "p.ron"), &Settings::default(), &mut problems);
    assert_eq!(problems.errors(), 0, "{:#?}", problems.render(&sources));
    model.expect("there are no errors")
}

/// A pass called `from>to`, which replaces all of `to`.
pub fn copy(from: &str, to: &str) -> String {
    mix(from, to, &format!(r#"overwrites: ["{to}"]"#))
}

/// A pass called `from>to` with more `fields`. It may leave some of `to` as it was.
pub fn mix(from: &str, to: &str, fields: &str) -> String {
    let bind = format!(r#"bind: {{"input": "{from}", "output": "{to}"}}"#);
    format!(r#"Compute(name: "{from}>{to}", entry: "mix", over: "{to}", {bind}, {fields}),"#)
}

/// A pass called `store`, which writes an expression's value to `a`.
pub fn store(expression: &str) -> String {
    format!(
        r#"Compute(name: "store", entry: "store", threads: 1, bind: {{"output": "a"}}, set: {{"value": "{expression}"}}),"#
    )
}

/// A pass called `draw from`, which renders.
pub fn draw(from: &str) -> String {
    format!(r#"Render(name: "draw {from}", targets: ["picture"], bind: {{"input": "{from}"}}),"#)
}

pub fn repeat(name: &str, fields: &str, passes: &[String]) -> String {
    format!(r#"Loop(name: "{name}", {fields}, passes: [{}]),"#, passes.concat())
}
