//! `float.wgsl` and `reduce_float.wgsl`.

use crate::inline::{loader, start_on, words};
use crate::support::software_gpus;

#[test]
fn nan_and_infinity_are_told_apart_on_both_back_ends() {
    let sections = r#"buffers: {"values": Buffer(count: 8), "kinds": Buffer(count: 8)},
        tick: [Compute(name: "sort", threads: 8)]"#;
    let shader = r#"#import "passgraph/float.wgsl"
        var<storage> values: array<vec2f>;
        var<storage, read_write> kinds: array<u32>;
        @compute @workgroup_size(8) fn sort(@builtin(local_invocation_index) i: u32) {
            let x = values[i].x * values[i].y;
            let vectors = u32(is_finite4(vec4f(0, 0, 0, x))) + u32(is_finite3(vec3f(0, 0, x))) + u32(is_finite2(vec2f(x, 0)));
            kinds[i] = u32(is_nan(x)) + 10 * u32(is_infinite(x)) + 100 * u32(is_finite(x)) + 1000 * vectors;
        }"#;
    let factors = [
        [0.0, 1.0],
        [f32::MAX, -1.0],
        [f32::MAX, 2.0],
        [f32::NEG_INFINITY, 1.0],
        [f32::INFINITY, 0.0],
        [f32::NAN, 1.0],
        [-f32::NAN, 1.0],
        [f32::MIN_POSITIVE, 0.5],
    ];
    for gpu in software_gpus() {
        let mut simulation = start_on(gpu, loader(sections, shader));
        simulation.write("values", &factors).unwrap();
        simulation.step(1).unwrap();
        assert_eq!(words(&mut simulation, "kinds"), [3100, 3100, 10, 10, 1, 1, 1, 3100]);
    }
}

#[test]
fn every_thread_of_any_workgroup_gets_the_sum_the_least_and_the_most() {
    for gpu in software_gpus() {
        for threads in [1, 100, 600] {
            let sections = format!(
                r#"buffers: {{"values": Buffer(count: {threads}), "results": Buffer(count: {threads})}},
                tick: [Compute(name: "fold", workgroups: 1)]"#
            );
            let shader = format!(
                r#"#import "passgraph/reduce_float.wgsl"
                var<storage> values: array<f32>;
                var<storage, read_write> results: array<vec4f>;
                @compute @workgroup_size({threads}) fn fold(@builtin(local_invocation_index) i: u32) {{
                    let x = values[i];
                    results[i] = vec4f(workgroup_sum_f32(i, x), workgroup_min_f32(i, x), workgroup_max_f32(i, -x), 0);
                }}"#
            );
            let mut simulation = start_on(gpu, loader(&sections, &shader));
            assert_eq!(simulation.pipeline().warnings().len(), 0);

            // Quarters add up exactly. The least value is in the last thread, and no unused place may count as zero.
            let mut values: Vec<f32> = (0..threads).rev().map(|index| 2.0 + index as f32 / 4.0).collect();
            simulation.write("values", &values).unwrap();
            simulation.step(1).unwrap();
            let expected = [values.iter().sum(), 2.0, -2.0, 0.0];
            assert_eq!(simulation.read::<[f32; 4]>("results").unwrap(), vec![expected; threads]);

            values[threads - 1] = f32::NAN;
            simulation.write("values", &values).unwrap();
            simulation.step(1).unwrap();
            assert!(simulation.read::<f32>("results").unwrap()[..3].iter().all(|result| result.is_nan()));
        }
    }
}
