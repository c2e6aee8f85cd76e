//! `Loader::analyse`: what is known of files that have mistakes.

use passgraph::{Analysis, Pipeline};

const RON: &str = r#"Pipeline(
    version: 1,
    uniforms: {"side": U32(default: 4)},
    buffers: {"cells": Buffer(count: "side"), "wrong": Buffer(count: "sid")},
    tick: [Compute(name: "fill", shader: "s.wgsl", over: "cells")],
)"#;

const WGSL: &str = "var<storage, read_write> cells: array<u32>;
@compute @workgroup_size(4) fn fill(@builtin(global_invocation_id) id: vec3u) { cells[id.x] = 1u; }";

fn analyse(ron: &str, wgsl: &str) -> Analysis {
    Pipeline::memory("p.ron", [("p.ron", ron), ("s.wgsl", wgsl)]).analyse()
}

#[test]
fn a_pipeline_with_an_error_still_has_its_declarations_and_references() {
    let analysis = analyse(RON, WGSL);
    assert!(analysis.diagnostics[0].message.contains("`sid`"), "{:?}", analysis.diagnostics);
    let description = analysis.description.unwrap();
    assert_eq!(description.uniforms[0].name, "side");
    assert_eq!(description.passes[0].writes, ["cells"]);

    let mut links = Vec::new();
    for reference in &analysis.references {
        let used = &reference.used;
        let declared = &reference.declared;
        links.push(format!("{}:{} {}:{}", used.file, used.line, declared.file, declared.line));
    }
    for link in ["p.ron:4 p.ron:3", "p.ron:5 p.ron:4", "s.wgsl:1 p.ron:4", "p.ron:5 s.wgsl:2"] {
        assert!(links.iter().any(|found| found == link), "{link} is not among {links:?}");
    }
}

/// An editor asks after every key.
#[test]
fn any_one_character_may_be_missing() {
    let ron = RON.replace("\"sid\"", "2");
    let without = |text: &str, at: usize| format!("{}{}", &text[..at], &text[at + 1..]);
    let mut described_despite_errors = 0;
    let in_ron = (0..ron.len()).map(|at| analyse(&without(&ron, at), WGSL));
    let in_wgsl = (0..WGSL.len()).map(|at| analyse(&ron, &without(WGSL, at)));
    for analysis in in_ron.chain(in_wgsl) {
        let has_errors = analysis.diagnostics.iter().any(|it| it.severity == passgraph::Severity::Error);
        assert!(has_errors || analysis.description.is_some());
        if has_errors && analysis.description.is_some() {
            described_despite_errors += 1;
        }
    }
    assert!(described_despite_errors > 200, "{described_despite_errors}");
}
