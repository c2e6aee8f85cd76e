//! Uniforms that are worked out from others.

use crate::inline::{diagnostics, loader, loader_with, ron, run, start_on, words};
use crate::support::{gpu, software_gpus};

const SECTIONS: &str = r#"
    uniforms: {
        "area": Computed("side * side"),
        "side": U32(default: 2),
        "later": Computed("area + tick"),
        "hidden": Computed("10 * count(cells)"),
    },
    buffers: {"cells": Buffer(count: "area")},
    tick: [Compute(name: "fill", threads: "area", when: "later > 4")]"#;

const SHADER: &str = "override hidden: u32;
    var<uniform> later: f32;
    var<storage, read_write> cells: array<u32>;
    @compute @workgroup_size(1) fn fill(@builtin(global_invocation_id) id: vec3u) { cells[id.x] = hidden + u32(later); }";

#[test]
fn it_fills_sizes_conditions_fields_and_overrides_and_follows_its_inputs() {
    let mut simulation = run(SECTIONS, SHADER, 1);
    assert_eq!(words(&mut simulation, "cells"), [0; 4]);
    simulation.step(1).unwrap();
    assert_eq!(words(&mut simulation, "cells"), [45; 4]);
    simulation.set("side", 3).unwrap();
    simulation.step(1).unwrap();
    assert_eq!((words(&mut simulation, "cells"), simulation.value("area").unwrap()), (vec![101; 9], 9.0));
    assert!(simulation.set("area", 1).unwrap_err().to_string().contains("it is `Computed`"));
    assert!(diagnostics(loader(SECTIONS, SHADER).set("area", 1).load())[0].message.contains("it is `Computed`"));
}

#[test]
fn a_failed_check_gives_its_value() {
    let sections = format!(r#"{SECTIONS}, checks: {{"early": "later < 6"}}"#);
    let mut simulation = run(&sections, SHADER, 0);
    let error = simulation.step(5).and_then(|()| simulation.report()).unwrap_err();
    assert!(error.to_string().contains("later = 6"), "{error}");
}

#[test]
fn an_including_file_may_compute_what_the_included_one_declares() {
    let inner = ron(r#"uniforms: {"side": U32(default: 2)}, buffers: {"cells": Buffer(count: "side")}"#);
    let outer = r#"uniforms: {"side": Computed("2 + 3")}, tick: [Include(name: "in", file: "in.ron")]"#;
    let mut simulation = start_on(gpu(), loader_with(outer, "", &[("in.ron", &inner)]));
    assert_eq!(words(&mut simulation, "in/cells").len(), 5);
}

#[test]
fn mistakes_are_told() {
    let doubling: String = (0..12).map(|at| format!(r#""d{at}": Computed("d{0} + d{0}"),"#, at + 1)).collect();
    let doubling = format!(r#"{doubling} "d12": U32(), "side":"#);
    for (from, to, says) in [
        ("side * side", "side * later", "cycle: area -> later -> area"),
        ("side * side", "side * tick", "`tick`"),
        ("side * side", "side + software_adapter", "a size cannot depend on `software_adapter`"),
        (r#""side":"#, r#""unnamed": Computed("sied"), "side":"#, "did you mean `side`?"),
        ("buffers:", r#"presets: {"p": {"area": 1}}, buffers:"#, "cannot set `area`: it is `Computed`"),
        (r#""side":"#, &doubling, "more than 2048 terms"),
    ] {
        let found = diagnostics(loader(&SECTIONS.replace(from, to), SHADER).load());
        assert!(found.iter().any(|it| it.to_string().contains(says)), "expected: {says}\n{}", found[0]);
    }
    let found = diagnostics(
        loader(SECTIONS, &SHADER.replace("later: f32", "later: vec2f").replace("(later)", "(later.x)")).load(),
    );
    assert!(found[0].message.contains("Computed"), "{}", found[0]);
}

#[test]
fn a_shader_can_be_tuned_for_the_adapter() {
    let sections = r#"buffers: {"seen": Buffer()},
        tick: [Compute(name: "a", threads: 1, constants: {"TUNED": "1 + software_adapter"})]"#;
    let shader = "override TUNED: u32;
        var<uniform> software_adapter: u32;
        var<storage, read_write> seen: vec2u;
        @compute @workgroup_size(1) fn a() { seen = vec2u(TUNED, software_adapter); }";
    for gpu in software_gpus() {
        let software = u32::from(gpu.device().adapter_info().device_type == wgpu::DeviceType::Cpu);
        let mut simulation = start_on(gpu, loader(sections, shader));
        for _ in 0..2 {
            simulation.step(1).unwrap();
            assert_eq!(words(&mut simulation, "seen"), [1 + software, software]);
            simulation.reload().unwrap();
        }
    }
}
