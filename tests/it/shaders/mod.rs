//! WGSL: what runs, what is refused, and what is warned of.

mod browser;
mod directives;
mod growth;
mod launches;
mod messages;
mod pointers;
mod rewrites;

use passgraph::{Diagnostic, Loader};

use crate::inline::{loader, start_on};
use crate::support::software_gpus;

const SECTIONS: &str = r#"buffers: {"out": Buffer()}, tick: [Compute(name: "go", threads: 1)]"#;

/// The line of a [`kernel`] that its body starts on, if its declarations take one line.
const BODY_LINE: usize = 4;

/// A shader of one thread. `u`, `i` and `f` are 1, and `yes` is true, but no compiler can know that.
fn kernel(declarations: &str, body: &str) -> String {
    format!(
        "/* declarations */ {declarations}
        var<storage, read_write> out: array<f32, 4>;
        @compute @workgroup_size(1) fn go(@builtin(global_invocation_id) id: vec3u) {{ \
            let u = id.x + 1; let i = i32(u); let f = f32(u); let yes = u > 0; out[3] = 0;
            /* body */ {body}
        }}"
    )
}

/// Runs a [`kernel`] on Vulkan and OpenGL, and compares the start of `out`.
#[track_caller]
fn gives(declarations: &str, body: &str, expected: &[f32]) {
    for (gpu, name) in software_gpus().into_iter().zip(["Vulkan", "OpenGL"]) {
        let mut simulation = start_on(gpu, loader(SECTIONS, &kernel(declarations, body)));
        simulation.step(1).unwrap();
        let out: Vec<f32> = simulation.read("out").unwrap();
        assert_eq!(&out[..expected.len()], expected, "on {name}:\n{body}");
    }
}

/// The warnings of a pipeline that loads, of those that say `about`.
#[track_caller]
fn warnings(loader: Loader, about: &str) -> Vec<Diagnostic> {
    let pipeline = loader.load().unwrap_or_else(|error| panic!("{error}"));
    pipeline.warnings().iter().filter(|warning| warning.message.contains(about)).cloned().collect()
}
