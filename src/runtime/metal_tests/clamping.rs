//! Metal clamps an index that is out of range, where other back ends read zero and drop the write. No shipped pipeline
//! may depend on which.

use crate::gpu::{Gpu, like_metal};
use crate::runtime::{Loader, Pipeline, Simulation, Snapshot};
use crate::source::builtin_names;

fn gpus() -> [Gpu; 2] {
    [Gpu::new().unwrap(), like_metal::with_clamping()]
}

/// The state and the picture, after a stroke that leaves the world on both sides.
fn outcome(gpu: &Gpu, loader: &Loader) -> (Snapshot, Vec<u8>) {
    let mut simulation = Simulation::new(gpu, loader.clone().load().unwrap(), 1).unwrap();
    for point in [[-3.0, -3.0], [0.5, 0.5], [9999.0, 9999.0]] {
        simulation.pointer(point, 1).unwrap();
        simulation.step(4).unwrap();
    }
    let picture = simulation.screenshot([53, 37]).unwrap();
    (simulation.snapshot().unwrap(), picture)
}

#[test]
fn a_shader_with_no_bounds_check_is_caught() {
    let ron = r#"Pipeline(version: 1, buffers: {"a": Buffer(count: 5)}, tick: [Compute(name: "a", shader: "s.wgsl", over: "a")])"#;
    let shader = "@group(0) @binding(0) var<storage, read_write> a: array<atomic<u32>>;
        @compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) { atomicAdd(&a[id.x], 1u); }";
    let loader = Pipeline::memory("p.ron", [("p.ron", ron), ("s.wgsl", shader)]);
    let [dropped, clamped] = gpus().map(|gpu| outcome(&gpu, &loader));
    assert!(dropped != clamped);
}

#[test]
fn shipped_pipelines_give_the_same_when_indices_are_clamped() {
    // No size is a whole number of workgroups.
    let sizes = [
        ("size", 37),
        ("side", 13),
        ("n", 19),
        ("steps", 3),
        ("columns", 37),
        ("rows", 19),
        ("population", 301),
        ("ant_budget", 77),
        ("world_size", 50),
    ];
    let gpus = gpus();
    let mut different = Vec::new();
    for name in builtin_names() {
        let mut loader = Pipeline::builtin(&name);
        let pipeline = loader.clone().load().unwrap();
        for (uniform, size) in sizes {
            if pipeline.model().uniform(uniform).is_ok() {
                loader = loader.set(uniform, size);
            }
        }
        if outcome(&gpus[0], &loader) != outcome(&gpus[1], &loader) {
            different.push(name);
        }
    }
    assert!(different.is_empty(), "{different:?}");
}
