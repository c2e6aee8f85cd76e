use super::{run, run_on};
use crate::inline::words;
use crate::support::software_gpus;

#[test]
fn each_reduction_is_right_at_the_sizes_where_its_tree_changes() {
    let sections = r#"
        uniforms: {"n": U32(default: 1)},
        buffers: {"cells": Buffer(count: "n", of: "u32")},
        tick: [
            Reduce(name: "sum", entry: "odd", over: "cells", op: Sum),
            Reduce(name: "mean", entry: "is_early", over: "cells", op: Mean),
            Reduce(name: "least", entry: "signed", over: "cells", op: Min),
            Reduce(name: "most", entry: "negative", over: "cells", op: Max),
        ]"#;
    // A zero from a thread that has no element would show in `least.x` and in `most`.
    let shader = "
        fn odd(i: u32) -> u32 { return 2 * i + 1; }
        fn is_early(i: i32) -> bool { return i < 100; }
        fn signed(i: i32) -> vec3i { return vec3i(i + 5, -i, 7); }
        fn negative(i: i32) -> f32 { return f32(i - cells_size()); }";
    let [vulkan, gl] = software_gpus();
    for (gpu, sizes) in [(vulkan, &[1_u32, 257, 65_537, 1_050_003][..]), (gl, &[70_001])] {
        let mut sim = run_on(gpu, sections, shader, 0);
        for &n in sizes {
            sim.set("n", n).unwrap();
            sim.step(1).unwrap();
            assert_eq!(words(&mut sim, "sum"), [n.wrapping_mul(n)]);
            assert!((sim.value("mean").unwrap() * f64::from(n) - f64::from(n.min(100))).abs() < 1e-4, "{n}");
            assert_eq!(sim.read::<i32>("least").unwrap(), [5, 1 - n as i32, 7]);
            assert_eq!(sim.value("most").unwrap(), -1.0);
        }
    }
}

#[test]
fn a_float_sum_stays_accurate_and_is_the_same_on_both_back_ends() {
    let sections = r#"buffers: {"cells": Buffer(count: (128, 96, 96), of: "u32")}, tick: [Reduce(name: "sum", over: "cells", op: Sum)]"#;
    let shader = "fn sum(p: vec3i) -> f32 { return select(0.1, 0.7, p.z == 95 && p.y == 3); }";
    let [vulkan, gl] = software_gpus().map(|gpu| run_on(gpu, sections, shader, 1).value("sum").unwrap());
    let exact = f64::from(128 * 96 * 96 - 128) * f64::from(0.1_f32) + 128.0 * f64::from(0.7_f32);
    // One running sum in f32 would be out by about a hundredth.
    assert!((vulkan / exact - 1.0).abs() < 1e-6, "{vulkan} is not {exact}");
    assert_eq!(vulkan, gl);
}

#[test]
fn one_nan_anywhere_shows_in_min_and_max() {
    let sections = r#"
        uniforms: {"place": I32(default: -1), "bits": U32(default: 2143289344)},
        buffers: {"cells": Buffer(count: 600, of: "u32")},
        tick: [Reduce(name: "least", entry: "f", over: "cells", op: Min), Reduce(name: "most", entry: "f", over: "cells", op: Max)]"#;
    let shader = "fn f(i: i32) -> f32 { return select(f32(i), bitcast<f32>(params.bits), i == params.place); }";
    let mut sim = run(sections, shader, 1);
    assert_eq!([sim.value("least").unwrap(), sim.value("most").unwrap()], [0.0, 599.0]);
    for place in [0, 129, 599] {
        sim.set("place", place).unwrap();
        sim.step(1).unwrap();
        assert!(sim.value("least").unwrap().is_nan() && sim.value("most").unwrap().is_nan(), "{place}");
    }
}

#[test]
fn results_go_into_fields_feed_later_passes_and_have_a_start() {
    let sections = r#"
        buffers: {"cells": Buffer(count: (4, 2), of: "f32"), "stats": Buffer(of: "Stats", readback: true)},
        init: [Map(name: "number", over: "cells"), Reduce(name: "mean", entry: "cell", over: "cells", op: Mean)],
        tick: [
            Map(name: "level", over: "cells"),
            Reduce(name: "mean", entry: "cell", over: "cells", op: Mean),
            Reduce(name: "corner", over: "cells", op: Max, into: "stats.corner"),
            Reduce(name: "peak", entry: "cell", over: "cells", op: Max, into: "stats.peaks[1]", when: "tick == 0"),
        ],
        checks: {"the mean is kept": "mean == start(mean)"}"#;
    let shader = "
        struct Stats { before: u32, corner: vec2u, peaks: array<f32, 2> }
        fn number(p: vec2i) -> f32 { return f32(p.x); }
        fn cell(p: vec2i) -> f32 { return cells_at(p); }
        fn level(p: vec2i) -> f32 { return (cells_at(p) + mean_at()) / 2; }
        fn corner(p: vec2u) -> vec2u { return p; }";
    let mut sim = run(sections, shader, 2);
    let stats = &sim.report().unwrap().readback["stats"];
    assert_eq!(*stats, serde_json::json!({"before": 0, "corner": [3, 1], "peaks": [0.0, 2.25]}));
    assert_eq!(sim.read::<f32>("cells").unwrap()[..4], [1.125, 1.375, 1.625, 1.875]);
}
