//! Metal bounds the passes in a submission, and does not say when it stops one.

use crate::gpu::Gpu;
use crate::gpu::like_metal::{self, MOST_PASSES, PASSES, STOPS_NEXT_PASS};
use crate::runtime::{Pipeline, Simulation, block_on};

/// `tick` may use the entry points `add` and `paint`, and the textures `dot` and `stack`.
fn start(tick: &str) -> Simulation {
    start_on(&Gpu::new().unwrap(), tick)
}

fn start_on(gpu: &Gpu, tick: &str) -> Simulation {
    let ron = format!(
        r#"Pipeline(version: 1, defaults: (shader: "s.wgsl"), buffers: {{"count": Buffer()}}, tick: [{tick}], textures: {{
            "dot": Texture(format: R8Unorm, size: (1, 1)), "stack": Texture(format: R8Unorm, size: (1, 1), layers: 250),
        }})"#
    );
    let shader = "@group(0) @binding(0) var<storage, read_write> count: u32;
        @compute @workgroup_size(1) fn add() { count++; }
        @fragment fn paint() -> @location(0) f32 { return 1.0; }";
    let pipeline = Pipeline::memory("p.ron", [("p.ron", &*ron), ("s.wgsl", shader)]).load().unwrap();
    Simulation::new(gpu, pipeline, 0).unwrap()
}

#[test]
fn no_submission_holds_more_passes_than_metal_allows() {
    let dispatches = r#"Compute(name: "a", entry: "add", threads: 1), Compute(name: "b", entry: "add", threads: 1)"#;
    let mut timed = start(&format!(r#"Loop(name: "many", max: 1100, passes: [{dispatches}])"#));
    assert!(!block_on(timed.timed_ticks(1)).unwrap()[0].is_empty());
    assert_eq!(timed.read::<u32>("count").unwrap(), [2200]);
    assert_eq!(PASSES.take(), [2200, MOST_PASSES]);

    let draws = r#"Render(name: "paint", targets: ["dot"]), Clear(name: "wipe", resource: "stack", value: 1)"#;
    let mut batched = start(draws);
    batched.step(20).unwrap();
    assert_eq!(batched.read::<u8>("stack").unwrap(), [255; 250]);
    let [all, most] = PASSES.take();
    assert!(all == 20 * 251 && most <= MOST_PASSES, "{all} passes, {most} in a submission");
    const { assert!(3 * MOST_PASSES < 4096) };
}

#[test]
fn a_pass_that_the_system_stops_fails_the_run() {
    let gpu = like_metal::with_pass_counter();
    let mut simulation = start_on(&gpu, r#"Compute(name: "add", threads: 1), Render(name: "paint", targets: ["dot"])"#);
    simulation.step(600).unwrap();
    assert_eq!(simulation.read::<u32>("count").unwrap(), [600]);

    STOPS_NEXT_PASS.set(true);
    let error = simulation.step(1).and_then(|()| simulation.read::<u32>("count")).unwrap_err();
    assert!(error.to_string().contains("the system stopped") && error.to_string().contains("tick 600,"), "{error}");
}

#[test]
fn a_tick_that_may_be_slower_is_submitted_alone() {
    let mut simulation =
        start(r#"Compute(name: "add", threads: 1), Render(name: "paint", targets: ["dot"], when: "tick >= 3002")"#);
    simulation.step(3000).unwrap();
    PASSES.take();
    simulation.step(7).unwrap();
    // The first that draws is alone, so at most four ticks, of two passes each, are together.
    assert!(PASSES.take()[1] <= 8);
    assert_eq!(simulation.read::<u32>("count").unwrap(), [3007]);
}
