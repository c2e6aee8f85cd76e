//! A pipeline with one table, `t`, whose shader copies a table's words into `seen`.

use passgraph::{Diagnostic, Error, Loader, Severity, Simulation};

use crate::inline::{loader_with, start_on, words};
use crate::support::gpu;

/// `table` is what stands in `Table(…)`. The shader binds `bound` as an array of structs with the given `fields`.
pub fn reading(table: &str, bound: &str, fields: &str, files: &[(&str, &str)]) -> Loader {
    let sections = format!(
        r#"tables: {{"t": Table({table})}}, buffers: {{"seen": Buffer(count: 256)}},
        tick: [Compute(name: "copy", threads: 1, bind: {{"source": "{bound}"}})]"#
    );
    let shader = format!(
        "struct Element {{ {fields} }}
        var<storage> source: array<Element>;
        var<storage, read_write> seen: array<Element>;
        @compute @workgroup_size(1) fn copy() {{
            for (var i = 0u; i < min(arrayLength(&source), 256u); i++) {{ seen[i] = source[i]; }}
        }}"
    );
    loader_with(&sections, &shader, files)
}

pub fn started(loader: Loader) -> Simulation {
    let mut simulation = start_on(gpu(), loader);
    simulation.step(1).unwrap();
    simulation
}

/// What the shader saw, as structs of `N` words.
pub fn seen<const N: usize>(loader: Loader) -> Vec<[u32; N]> {
    words(&mut started(loader), "seen").as_chunks().0.to_vec()
}

/// Errors and warnings alike.
pub fn messages(loader: Loader) -> Vec<Diagnostic> {
    match loader.load() {
        Ok(pipeline) => pipeline.warnings().to_vec(),
        Err(Error::Invalid(diagnostics)) => diagnostics,
        Err(other) => panic!("{other}"),
    }
}

#[track_caller]
pub fn assert_quiet(loader: Loader) {
    let found: Vec<_> = messages(loader).iter().map(Diagnostic::to_string).collect();
    assert!(found.is_empty(), "{}", found.join("\n"));
}

/// There is one message, which `says` this and points at `place`, written `file:line`.
#[track_caller]
pub fn assert_one(loader: Loader, severity: Severity, place: &str, says: &str) {
    let found = messages(loader);
    let shown = found.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n");
    assert!(found.len() == 1 && shown.contains(says), "expected one message with `{says}`:\n{shown}");
    let span = &found[0].spans[0];
    assert!(format!("{}:{}", span.file, span.line).ends_with(place), "expected it at {place}:\n{shown}");
    assert_eq!(found[0].severity, severity, "{shown}");
}
